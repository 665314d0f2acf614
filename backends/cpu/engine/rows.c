#include "backends/cpu/engine/rows.h"

#include "backends/common/sizes.h"
#include "backends/cpu/engine/special_maps.h"
#include "backends/cpu/engine/trace.h"

#include <limits.h>

enum {
    LONG_ROW_BYTES = 192,  /* Shorter rows, in all operands together, are cheaper to pack than to give a call each. */
    SHORT_INDEXED_ROW = 6, /* From this length, a call for each row beats a loop that cannot be vectorised. */
    SHORT_ADDRESSED_ROW = 16, /* The same holds for a function that is given the elements' addresses. */
    WIDE_VECTOR_ROW = 256     /* In a shorter row, vectors of 512 bits leave too many elements over. */
};

/* Returns whether an arg or the target of a node has such rows. */
static bool has_long_rows(const impel_expr *node, const impel_expr *e)
{
    return is_laid_out(e) && goes_by_rows(e) &&
           smaller(row_axis(e)->extent, LONG_ROW_BYTES) * e->type.size * (node->arg_count + 1U) >= LONG_ROW_BYTES;
}

static bool is_used_in_place(const impel_expr *node, const impel_expr *e)
{
    return has_long_rows(node, e) && row_stride(e) == (int64_t)e->type.size;
}

/* Returns whether an arg is a coordinate or an address that grows by `stride` along each row. */
static bool counts_along_rows(const impel_expr *arg, int64_t stride)
{
    const impel_expr *leaf = leaf_in(arg);
    if (!leaf || is_laid_out(leaf) || !goes_by_rows(leaf) || row_stride(leaf) != stride ||
        row_axis(leaf)->extent < (leaf->kind == IMPEL_EXPR_GATHER ? SHORT_ADDRESSED_ROW : SHORT_INDEXED_ROW))
        return false;
    uint64_t span = 0;
    const uint64_t lowest = impel_axes_lowest(impel_places_axes(impel_expr_places(leaf)), &span);
    return leaf == arg || (impel_type_traits(arg->type)->is_integer && (arg->type.size == 4 || arg->type.size == 8) &&
                           lowest <= INT32_MAX && span <= INT32_MAX - lowest);
}

static bool suits_rows(const impel_special_map *map, const impel_expr *call)
{
    for (size_t k = 0; k < call->arg_count; k++) {
        const impel_expr *arg = call->args[k];
        const impel_parameter *parameter = &call->function->parameters[k];
        if (map->uniform >> k & 1 && !is_bound(arg) && !counts_along_rows(arg, 0) &&
            !(has_long_rows(call, arg) && row_stride(arg) == 0))
            return false;
        if (map->consecutive >> k & 1 && !is_consecutive(arg, parameter) &&
            !counts_along_rows(arg, arg->type.kind == IMPEL_POINTER ? parameter->target.size : 1))
            return false;
    }
    return map->loop[0] != NULL;
}

static const impel_special_map *first_suiting(const impel_special_map *maps, size_t count, const impel_expr *call)
{
    for (size_t m = 0; m < count; m++)
        if (suits_rows(&maps[m], call))
            return &maps[m];
    return NULL;
}

bool row_map_of(const impel_expr *e, const impel_expr *target, row_map *map)
{
    const impel_definition *f = e->kind == IMPEL_EXPR_CALL ? e->function : NULL;
    if (impel_expr_places(e) || (!f && e->kind != IMPEL_EXPR_BUILTIN && e->kind != IMPEL_EXPR_CAST) ||
        (target && !is_used_in_place(e, target)))
        return false;
    const impel_special_map *grid =
        f ? first_suiting(f->grid_maps, sizeof f->grid_maps / sizeof *f->grid_maps, e) : NULL;
    *map = (row_map){.e = e, .target = target, .special = grid, .has_coordinates = grid != NULL};
    if (f && !grid)
        map->special = first_suiting(f->special_maps, sizeof f->special_maps / sizeof *f->special_maps, e);
    bool gains = target != NULL;
    for (size_t k = 0; k < e->arg_count; k++) {
        const bool one_value = takes_one_value(map->special, k), in_place = is_used_in_place(e, e->args[k]);
        gains |= one_value ? leaf_in(e->args[k]) != NULL : in_place;
        map->arrays |= (unsigned)(!one_value && !in_place) << k;
    }
    return gains;
}

/* An operand is something that the loop is given, and that changes from call to call. */
typedef struct operand {
    row_cursor places;
    size_t k;      /* It is this arg, or the results if that is the number of args. */
    bool is_value; /* The loop is given the place itself, and not what lies there. */
} operand;

static void start_line(operand *o, size_t k, uint64_t at, uint64_t stride)
{
    o->places.at = at;
    o->places.stride = stride;
    o->places.left = SIZE_MAX;
    o->k = k;
    o->is_value = false;
}

/* Starts an operand for arg k, or else sets in[k] for good and returns false. */
static bool start_operand(operand *o, const row_map *map, size_t k, size_t first, const void **in)
{
    const impel_expr *arg = map->e->args[k];
    if (map->arrays >> k & 1) {
        start_line(o, k, (uintptr_t)in[k], arg->type.size);
        return !impel_expr_uniform(arg);
    }
    if (is_bound(arg)) {
        in[k] = arg->kind == IMPEL_EXPR_CONSTANT ? arg->data : (const void *)&arg->data;
        return false;
    }
    start_line(o, k, arg->offset + (uint64_t)arg->stride * first, (uint64_t)arg->stride);
    if (leaf_in(arg))
        cursor_start(&o->places, leaf_in(arg), first);
    o->is_value = !is_laid_out(arg);
    return true;
}

/* These are the calls of a loop for some lines of one length. From each to the next, everything that the loop is given
 * grows by a fixed pitch. */
typedef struct line_calls {
    impel_map_loop *loop;
    unsigned uniform;
    size_t arg_count, value_count;
    const void *addresses[IMPEL_MAX_PARAMETERS + 1]; /* The results' address follows those of the args. */
    uint64_t address_pitches[IMPEL_MAX_PARAMETERS + 1];
    uint64_t values[IMPEL_MAX_PARAMETERS], value_pitches[IMPEL_MAX_PARAMETERS];
} line_calls;

static void give(line_calls *calls, const operand *o, size_t size, size_t n)
{
    if (!o->is_value) {
        calls->addresses[o->k] = (const void *)o->places.at;
        calls->address_pitches[o->k] = line_pitch(&o->places, n);
        return;
    }
    uint64_t *value = &calls->values[calls->value_count];
    *value = o->places.at;
    calls->value_pitches[calls->value_count++] = line_pitch(&o->places, n);
    calls->addresses[o->k] = (char *)value + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof *value - size : 0);
}

static void run_lines(line_calls *calls, size_t lines, size_t n)
{
    for (const size_t args = calls->arg_count, values = calls->value_count; lines; lines--) {
        calls->loop(n, IMPEL_ADDRESS_(calls->addresses[args]), calls->addresses, calls->uniform);
        for (size_t k = 0; k <= args; k++)
            calls->addresses[k] = (const void *)((uintptr_t)calls->addresses[k] + calls->address_pitches[k]);
        for (size_t k = 0; k < values; k++)
            calls->values[k] += calls->value_pitches[k];
    }
}

/* The choice goes by whole rows, so that it does not depend on where a chunk cuts them. */
static impel_map_loop *loop_for_rows(const row_map *map)
{
    const impel_expr *e = map->e;
    if (e->kind != IMPEL_EXPR_CALL)
        return map_loop_in(loops->narrow, e);
    size_t shortest = map->target ? row_axis(map->target)->extent : SIZE_MAX;
    for (size_t k = 0; k < e->arg_count; k++)
        if (!(map->arrays >> k & 1) && leaf_in(e->args[k]))
            shortest = smaller(shortest, row_axis(leaf_in(e->args[k]))->extent);
    const loop_table *table = shortest < WIDE_VECTOR_ROW ? loops->narrow : loops;
    return (map->special ? map->special->loop : e->function->map)[table->function_variant];
}

void row_map_run(const row_map *map, size_t first, size_t count, const void **in, void *out)
{
    const impel_expr *e = map->e;
    if (map->has_coordinates)
        TRACE_PATH("map by rows, with coordinates");
    else
        TRACE_PATH("map by rows");
    line_calls calls;
    calls.loop = loop_for_rows(map);
    calls.uniform = map->special ? 0 : singles_of(e);
    calls.arg_count = e->arg_count;
    operand operands[IMPEL_MAX_PARAMETERS + 1], *end = operands + 1;
    start_line(operands, e->arg_count, (uintptr_t)out, e->type.size);
    if (map->target)
        cursor_start(&operands->places, map->target, first);
    for (size_t k = 0; k < e->arg_count; k++) {
        calls.addresses[k] = map->arrays >> k & 1 ? in[k] : NULL;
        calls.address_pitches[k] = 0;
        end += start_operand(end, map, k, first, calls.addresses);
    }
    while (count) {
        size_t n = smaller(count, INT_MAX);
        for (const operand *o = operands; o < end; o++)
            n = smaller(n, o->places.left);
        size_t lines = count / n;
        calls.value_count = 0;
        for (const operand *o = operands; o < end; o++) {
            lines = even_lines(&o->places, lines, n);
            give(&calls, o, o->is_value ? e->args[o->k]->type.size : 0, n);
        }
        run_lines(&calls, lines, n);
        count -= lines * n;
        for (operand *o = operands; o < end && count; o++)
            cursor_skip_lines(&o->places, lines, n);
    }
}
