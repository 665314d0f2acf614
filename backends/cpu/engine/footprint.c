#include "backends/cpu/engine/footprint.h"

#include "backends/cpu/engine/fusion.h"
#include "backends/cpu/engine/rows.h"
#include "backends/cpu/engine/special_maps.h"

static void add_cost(footprint *f, const impel_expr *e)
{
    f->costly = true;
    if (e->kind != IMPEL_EXPR_CALL && e->kind != IMPEL_EXPR_BUILTIN)
        return;
    f->relaxed |= e->kind == IMPEL_EXPR_CALL && e->function->math == IMPEL_MATH_FAST;
    if (f->timed_count < MAX_TIMED_NODES)
        f->timed[f->timed_count] = e;
    f->timed_count++;
}

/* The args of a leaf are never evaluated. A periodic one has a second buffer, of two tiles. */
static void add_leaf(footprint *f, const impel_expr *e)
{
    const size_t second = is_periodic(e) ? 2 * e->type.size : 0;
    f->has_axes = true;
    f->nodes++;
    f->bytes += second;
    f->idle_bytes += second;
}

/* Takes note of a call that is a loop over coordinates, and returns the special loop that it runs by rows, if any. */
static const impel_special_map *add_row_map(footprint *f, const impel_expr *e)
{
    row_map rows;
    if (e->arg_count == 0 || !leaf_in(e->args[0]) || !row_map_of(e, NULL, &rows))
        return NULL;
    f->has_indexed_loop |= rows.has_coordinates;
    return rows.special;
}

static inline void add_input(footprint *f, const impel_expr *e)
{
    for (size_t k = 0; k < f->input_count; k++)
        if (is_same_array(e, f->inputs[k]))
            return;
    if (f->input_count < MAX_PREFETCHED_INPUTS)
        f->inputs[f->input_count++] = e;
}

static void add_computation(footprint *f, const impel_expr *e, bool read_in_order);

/* Most nodes have no args, and those are added without a call. */
static inline void add_node(footprint *f, const impel_expr *e, bool read_in_order)
{
    if (!e || footprint_has(f, e))
        return;
    f->seen[e->id / 64] |= (uint64_t)1 << e->id % 64;
    f->nodes++;
    f->bytes += e->type.size;
    if (e->arg_count || e->kind == IMPEL_EXPR_CALL)
        add_computation(f, e, read_in_order);
    else if (!impel_expr_contiguous(e))
        f->costly |= e->kind == IMPEL_EXPR_MEMORY && e->stride;
    else if (read_in_order)
        add_input(f, e);
}

static __attribute__((noinline)) void add_computation(footprint *f, const impel_expr *e, bool read_in_order)
{
    if (impel_expr_places(e)) {
        add_leaf(f, e);
        return;
    }
    f->loop_count += e->kind == IMPEL_EXPR_CALL || e->kind == IMPEL_EXPR_BUILTIN || e->kind == IMPEL_EXPR_CAST;
    if (is_costly(e))
        add_cost(f, e);
    const impel_special_map *special = special_map_of(e, read_in_order);
    f->has_indexed_loop |= special && special->consecutive & 1 && e->args[0]->kind == IMPEL_EXPR_INDEX;
    if (e->kind == IMPEL_EXPR_CALL && read_in_order && !special)
        special = add_row_map(f, e);
    const bool fused = is_fused(e);
    f->fusions += fused;
    for (size_t k = 0; k < e->arg_count; k++) {
        const bool is_new = !footprint_has(f, e->args[k]), inner = fused && has_instruction(e->args[k]);
        if (is_new && (inner || (special ? takes_one_value(special, k) : is_single(e, k))))
            f->idle_bytes += e->args[k]->type.size;
        f->loop_count -= is_new && inner;
        add_node(f, e->args[k], read_in_order && (e->kind != IMPEL_EXPR_GATHER || k == 1));
    }
}

void footprint_add(footprint *f, const impel_expr *e)
{
    add_node(f, e, true);
}

void footprint_add_tuple(footprint *f, const impel_tuple *tuple)
{
    for (size_t c = 0; c < tuple->count; c++)
        footprint_add(f, tuple->column[c]);
}

void footprint_add_operator(footprint *f, const impel_expr *op)
{
    if (op->kind == IMPEL_EXPR_CALL)
        add_cost(f, op);
}

void footprint_add_sink(footprint *f, const impel_sink *sink)
{
    for (size_t s = 0; s < sink->count; s++) {
        add_node(f, sink->store[s].target, false);
        footprint_add(f, sink->store[s].value);
    }
}
