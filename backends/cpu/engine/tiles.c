#include "backends/cpu/engine/tiles.h"

#include "backends/cpu/engine/fusion.h"
#include "backends/cpu/engine/special_maps.h"
#include "backends/cpu/engine/trace.h"
#include "backends/cpu/tuning/tuning.h"

#include <assert.h>
#include <string.h>

size_t engine_size(const impel_job *job, const footprint *f, size_t length)
{
    const size_t fusions = length * sizeof(uint64_t) >= FUSED_BLOCK_BYTES ? f->fusions : 0;
    return whole_lines(job->expression_count * sizeof(node_buffer)) + whole_lines(f->bytes * length) + 64 * f->nodes +
           fusions * sizeof(fusion);
}

void engine_start(tile_engine *t, const impel_job *job, const footprint *f, size_t length, void *memory)
{
    const size_t buffers = job->expression_count * sizeof(node_buffer);
    assert(length >= 2);
    t->length = length;
    t->buffers = memset(memory, 0, buffers);
    t->spare = (char *)memory + whole_lines(buffers);
    t->stamp = t->flagged.stamp = t->rectangle.stamp = 0;
    t->precomputed = NULL;
    t->maps = loops;
    t->prefetches.first = t->prefetches.count = 0;
    t->report = job->report;
    t->faulted = t->non_temporal = false;
    t->has_axes = f->has_axes;
}

bool report_fault(tile_engine *t, impel_fault fault)
{
    uint64_t none = 0;
    t->faulted = true;
    return __atomic_compare_exchange_n(&t->report->faulted, &none, fault, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static void gather(tile_engine *t, const impel_expr *e, const window *w, void *out)
{
    const raw_positions at = raw_positions_of(t, e, w);
    checked_gather_loop *loop = at.narrow ? loops->moves->gather32 : loops->moves->gather64;
    if (at.list && loop(w->count, e->type.size, out, e->args[0]->data, at.list, at.limit)) {
        TRACE_PATH(at.narrow ? "gather, 32-bit positions" : "gather, 64-bit positions");
        return;
    }
    const window source = gathered(t, e, w);
    evaluate(t, e->args[0], &source, out);
}

void apply_by_rows(tile_engine *t, const row_map *map, const window *w, void *out)
{
    const void *in[IMPEL_MAX_PARAMETERS];
    for (size_t k = 0; k < map->e->arg_count; k++) {
        const impel_expr *arg = map->e->args[k];
        if (map->arrays >> k & 1)
            in[k] = !map->special && is_single(map->e, k) ? arg->data : evaluate(t, arg, w, NULL);
    }
    if (!t->faulted)
        row_map_run(map, w->first, w->count, in, out);
}

static void apply_fused(tile_engine *t, const impel_expr *e, const window *w, void *out)
{
    node_buffer *s = &t->buffers[e->id];
    if (!s->fused) {
        TRACE_PATH("map, fused");
        s->fused = (void *)t->spare;
        t->spare += sizeof *s->fused;
        fuse(s->fused, e);
    }
    fusion *f = s->fused;
    for (size_t k = 0; k < f->instruction_count; k++)
        if (f->leaves[k])
            f->instructions[k].operand = impel_expr_contiguous(f->leaves[k]) && !w->list
                                             ? element_at(f->leaves[k], w->first)
                                             : evaluate(t, f->leaves[k], w, NULL);
    prefetch_one_step(&t->prefetches);
    if (!t->faulted)
        (*t->maps->fused)[e->type.kind](w->count, out, f->instructions);
}

static void apply(tile_engine *t, const impel_expr *e, const window *w, void *out)
{
    const bool fused = t->buffers[e->id].fused || (t->length * e->type.size >= FUSED_BLOCK_BYTES && is_fused(e));
    if (fused && w->count * e->type.size >= FUSED_BLOCK_BYTES) {
        apply_fused(t, e, w, out);
        return;
    }
    row_map rows;
    if (t->has_axes && !w->list && row_map_of(e, NULL, &rows)) {
        apply_by_rows(t, &rows, w, out);
        return;
    }
    const impel_special_map *special = special_map_of(e, !w->list);
    const void *in[IMPEL_MAX_PARAMETERS];
    unsigned singles = 0, contiguous = 0;
    bool repeats = !w->list && !t->buffers[e->id].broadcast && !fused;
    for (size_t k = 0; k < e->arg_count; k++) {
        const impel_expr *arg = e->args[k];
        if (special ? takes_one_value(special, k) : is_single(e, k)) {
            in[k] = arg->data;
            singles |= 1U << k;
            repeats &= arg->kind == IMPEL_EXPR_CONSTANT;
        } else if (impel_expr_contiguous(arg) && !w->list) {
            in[k] = element_at(arg, w->first);
            contiguous |= 1U << k;
        } else {
            in[k] = evaluate(t, arg, w, NULL);
        }
    }
    if (t->faulted)
        return;
    prefetch_one_step(&t->prefetches);
    impel_map_loop *loop = special ? special->loop[loops->function_variant] : map_loop_in(t->maps, e);
    if (repeats)
        t->buffers[e->id].call =
            (loop_call){loop, (uint16_t)singles, (uint16_t)contiguous, special ? 0 : (uint16_t)singles};
    if (special)
        special_map_run(special, e, w->first, w->count, out, in);
    else
        loop(w->count, out, in, singles);
}

static void pack(tile_engine *t, const impel_expr *e, const window *w, char *out)
{
    impel_struct layout = {0};
    memset(out, 0, w->count * e->type.size); /* The padding would otherwise leak old scratch. */
    for (size_t k = 0; k < e->arg_count; k++) {
        const impel_type member = e->args[k]->type;
        const size_t offset = impel_struct_add(&layout, member);
        loops->moves->strided(w->count, member.size, out + offset, e->type.size, evaluate(t, e->args[k], w, NULL),
                              member.size);
    }
}

static void choose(tile_engine *t, const impel_expr *e, const window *w, void *out)
{
    const unsigned char *flags = evaluate(t, e->args[0], w, NULL);
    const void *if_set = evaluate(t, e->args[1], w, NULL);
    const void *if_clear = evaluate(t, e->args[2], w, NULL);
    if (!t->faulted)
        loops->flags->choose(w->count, e->type.size, out, flags, if_set, if_clear);
}

/* Returns a periodic leaf's values from a buffer that is filled only once, or NULL if the window does not allow it. */
static const void *periodic_part(tile_engine *t, const impel_expr *e, const window *w)
{
    if (w->list || !is_periodic(e) || row_axis(e)->extent > t->length || w->count > t->length)
        return NULL;
    const size_t period = row_axis(e)->extent, width = e->type.size;
    node_buffer *s = &t->buffers[e->args[0]->id];
    if (!s->buffer) {
        TRACE_PATH("axes, one row repeated");
        s->buffer = t->spare;
        t->spare += whole_lines(2 * t->length * width);
        read_leaf(e, 0, t->length + period, NULL, s->buffer);
    }
    return (const char *)s->buffer + w->first % period * width;
}

static void load(tile_engine *t, const impel_expr *e, const window *w, void *out)
{
    const size_t width = e->type.size;
    flagged_positions *f = &t->flagged;
    patch found;
    if (has_patch(t, e, w, &found)) {
        loops->rectangle(t->rectangle.shape.lines, t->rectangle.shape.columns, width, dense_patch(t, e, out), found);
    } else if (e->kind != IMPEL_EXPR_MEMORY) {
        read_leaf(e, w->first, w->count, list_of(t, w), out);
    } else if (w->stamp == f->stamp && impel_expr_contiguous(e)) {
        TRACE_PATH("flagged elements, packed");
        loops->flags->compress(f->count, width, out, element_at(e, f->first), f->flags);
        if (f->packed_count < MAX_PREFETCHED_INPUTS && out == t->buffers[e->id].buffer)
            f->packed[f->packed_count++] = e;
    } else if (w->list) {
        loops->moves->gather(w->count, width, out, e->data, e->stride, list_of(t, w));
    } else {
        loops->moves->strided(w->count, width, out, (ptrdiff_t)width, element_at(e, w->first), e->stride);
    }
}

static void compute(tile_engine *t, const impel_expr *e, const window *w, void *out)
{
    const size_t width = e->type.size;
    switch (impel_expr_places(e) ? IMPEL_EXPR_MEMORY : e->kind) {
    case IMPEL_EXPR_MEMORY:
        load(t, e, w, out);
        break;
    case IMPEL_EXPR_ADDRESS:
    case IMPEL_EXPR_INDEX: /* An ADDRESS keeps its pointer in a union with `offset`. */
        loops->moves->progression(w->count, width, out, e->offset + (uint64_t)e->stride * w->first, (uint64_t)e->stride,
                                  list_of(t, w));
        break;
    case IMPEL_EXPR_CONSTANT:
        loops->moves->strided(w->count, width, out, (ptrdiff_t)width, e->data, 0);
        break;
    case IMPEL_EXPR_GATHER:
        gather(t, e, w, out);
        break;
    case IMPEL_EXPR_PACK:
        pack(t, e, w, out);
        break;
    case IMPEL_EXPR_FIELD: {
        const char *whole = evaluate(t, e->args[0], w, NULL);
        loops->moves->strided(w->count, width, out, (ptrdiff_t)width, whole + e->offset, e->args[0]->type.size);
        break;
    }
    case IMPEL_EXPR_CHOOSE:
        choose(t, e, w, out);
        break;
    default:
        apply(t, e, w, out);
    }
}

static const void *precomputed_values(const precomputed_columns *known, const impel_expr *e, const window *w)
{
    const size_t at = w->first - known->first;
    for (size_t c = 0; c < known->count && !w->list && at < known->n && w->count <= known->n - at; c++)
        if (known->node[c] == e)
            return known->values[c] + at * e->type.size;
    return NULL;
}

/* Returns the flagged elements of `e` if another node of the same memory has packed them, and otherwise NULL. */
static const void *packed_twin(const tile_engine *t, const impel_expr *e)
{
    for (size_t k = 0; k < t->flagged.packed_count; k++) {
        const node_buffer *twin = &t->buffers[t->flagged.packed[k]->id];
        if (is_same_array(e, t->flagged.packed[k]) && twin->stamp == t->flagged.stamp)
            return twin->buffer;
    }
    return NULL;
}

/* Returns the values of `e` if they need no work, and otherwise NULL. */
static const void *existing_values(tile_engine *t, const impel_expr *e, const window *w)
{
    node_buffer *s = &t->buffers[e->id];
    if (e->kind == IMPEL_EXPR_OPERAND)
        return t->operand[e->side][e->column];
    if (impel_expr_contiguous(e) && !w->list)
        return element_at(e, w->first);
    if (s->broadcast || s->stamp == w->stamp)
        return s->result;
    const void *packed = w->stamp == t->flagged.stamp ? packed_twin(t, e) : NULL;
    if (packed)
        return packed;
    const void *known = t->precomputed ? precomputed_values(t->precomputed, e, w) : NULL;
    if (known || !t->has_axes || (e->kind != IMPEL_EXPR_MEMORY && !is_laid_out(e)))
        return known;
    const void *part = contiguous_part(t, e, w);
    return part ? part : periodic_part(t, e, w);
}

/* A CHECK has no buffer of its own. It hands on the values of its first arg. */
static const void *check(tile_engine *t, const impel_expr *e, const window *w, void *into)
{
    const void *bad = evaluate(t, e->args[1], w, NULL);
    if (!t->faulted && memchr(bad, true, w->count))
        report_fault(t, (impel_fault)e->operation);
    return evaluate(t, e->args[0], w, into);
}

static __attribute__((noinline)) const void *evaluate_any(tile_engine *t, const impel_expr *e, const window *w,
                                                          void *into)
{
    if (e->kind == IMPEL_EXPR_CHECK)
        return check(t, e, w, into);
    const void *found = existing_values(t, e, w);
    if (found && into)
        memcpy(into, found, w->count * e->type.size);
    if (found)
        return into ? into : found;
    assert(into || e->type.kind == IMPEL_VOID || w->count <= t->length);
    void *out = into ? into : buffer_of(t, e);
    if (t->faulted)
        return out;
    node_buffer *s = &t->buffers[e->id];
    s->broadcast = !into && !s->stamp && impel_expr_uniform(e);
    const window whole = s->broadcast ? window_at(t, 0, t->length, NULL) : *w;
    compute(t, e, &whole, out);
    s->result = out;
    s->stamp = w->stamp;
    return out;
}

static __attribute__((noinline)) const void *repeat_call(tile_engine *t, const impel_expr *e, const window *w,
                                                         void *into)
{
    node_buffer *s = &t->buffers[e->id];
    assert(into || e->type.kind == IMPEL_VOID || w->count <= t->length);
    const void *in[IMPEL_MAX_PARAMETERS];
    for (size_t k = 0; k < e->arg_count; k++) {
        const impel_expr *arg = e->args[k];
        in[k] = s->call.singles >> k & 1      ? arg->data
                : s->call.contiguous >> k & 1 ? element_at(arg, w->first)
                                              : evaluate(t, arg, w, NULL);
    }
    void *out = into ? into : buffer_of(t, e);
    s->result = out;
    s->stamp = w->stamp;
    prefetch_one_step(&t->prefetches);
    if (!t->faulted && w->count)
        s->call.loop(w->count, out, in, s->call.uniform);
    return out;
}

/* The two ways are not inlined, so that neither pays for the other's registers. */
const void *evaluate(tile_engine *t, const impel_expr *e, const window *w, void *into)
{
    const node_buffer *s = &t->buffers[e->id];
    if (e->kind == IMPEL_EXPR_OPERAND && !into)
        return t->operand[e->side][e->column];
    return s->call.loop && s->stamp != w->stamp && !w->list ? repeat_call(t, e, w, into) : evaluate_any(t, e, w, into);
}

void read_span(tile_engine *t, const impel_tuple *tuple, size_t first, size_t count, void *const *buffers, bool borrow,
               const void **columns)
{
    bool lazy = false;
    for (size_t c = 0; c < tuple->count; c++) {
        const bool in_place = borrow && impel_expr_contiguous(tuple->column[c]);
        columns[c] = in_place ? element_at(tuple->column[c], first) : buffers[c];
        lazy |= !in_place;
    }
    for (size_t done = 0; lazy && done < count; done += t->length) {
        const window w = window_at(t, first + done, smaller(t->length, count - done), NULL);
        for (size_t c = 0; c < tuple->count; c++)
            if (columns[c] == buffers[c])
                evaluate(t, tuple->column[c], &w, (char *)buffers[c] + done * tuple->column[c]->type.size);
    }
}

void set_operands(tile_engine *t, int side, const impel_tuple *like, const void *const *columns, size_t first)
{
    for (size_t c = 0; c < like->count; c++)
        t->operand[side][c] = (const char *)columns[c] + first * like->column[c]->type.size;
}

const unsigned char *relate(tile_engine *t, const impel_expr *relation, size_t count, unsigned char *into)
{
    const window pairs = window_at(t, 0, count, NULL);
    return evaluate(t, relation, &pairs, into);
}
