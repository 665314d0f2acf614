/* This part of the tile engine finds out which positions a window stands for, and where a node's elements lie there. */
#include "backends/cpu/engine/tiles.h"

#include <string.h>

const uint64_t *list_of(tile_engine *t, const window *w)
{
    flagged_positions *f = &t->flagged;
    if (w->stamp == f->stamp && f->unfilled) {
        loops->flags->list(f->count, f->unfilled, f->first, f->flags);
        f->unfilled = NULL;
    }
    if (w->stamp == t->rectangle.stamp && t->rectangle.unfilled) {
        const rectangle *r = &t->rectangle.shape;
        for (size_t y = 0; y < r->lines; y++)
            loops->moves->progression(r->columns, sizeof *w->list, t->rectangle.unfilled + y * r->columns,
                                      r->first + y * r->pitch, r->step, NULL);
        t->rectangle.unfilled = NULL;
    }
    return w->list;
}

window flagged_window(tile_engine *t, const window *at, const unsigned char *flags, void *memory)
{
    const size_t count = loops->flags->count(at->count, flags);
    if (count == at->count)
        return *at;
    const window chosen = window_at(t, 0, count, memory);
    if (at->list) {
        loops->flags->compress(at->count, sizeof *at->list, memory, list_of(t, at), flags);
        return chosen;
    }
    /* The flags are copied, because they may lie in the buffer of a node that is evaluated again. */
    const unsigned char *kept = count ? memcpy((uint64_t *)memory + t->length, flags, at->count) : NULL;
    t->flagged = (flagged_positions){chosen.stamp, at->first, at->count, kept, memory, .packed_count = 0};
    return chosen;
}

/* Returns whether a u64 is sure to grow by one at each position, unless it wraps. */
static bool counts_up(const impel_expr *e)
{
    if (e->kind != IMPEL_EXPR_BUILTIN)
        return e->kind == IMPEL_EXPR_INDEX && e->stride == 1;
    if (e->operation == IMPEL_PLUS && impel_expr_uniform(e->args[0]))
        return counts_up(e->args[1]);
    return (e->operation == IMPEL_PLUS || e->operation == IMPEL_MINUS) && impel_expr_uniform(e->args[1]) &&
           counts_up(e->args[0]);
}

/* Sets *value to the first value in the window of a u64 that counts up. Returns false after a fault. It leaves the
 * counting nodes' buffers alone, since another user of the window may be holding them. */
static bool count_at(tile_engine *t, const impel_expr *e, const window *w, uint64_t *value)
{
    if (e->kind == IMPEL_EXPR_INDEX) {
        *value = e->offset + (uint64_t)e->stride * w->first;
        return true;
    }
    const bool second = impel_expr_uniform(e->args[0]);
    const uint64_t *shift = evaluate(t, e->args[!second], w, NULL);
    if (t->faulted || !count_at(t, e->args[second], w, value))
        return false;
    *value += e->operation == IMPEL_PLUS ? *shift : -*shift;
    return true;
}

static void report_bad_index(tile_engine *t, const uint64_t *list, uint64_t limit)
{
    while (*list < limit)
        list++;
    if (report_fault(t, IMPEL_FAULT_INDEX)) {
        t->report->index = *list;
        t->report->limit = limit;
    }
}

window gathered(tile_engine *t, const impel_expr *e, const window *w)
{
    const impel_expr *positions = e->args[1];
    uint64_t first;
    if (!w->list && counts_up(positions) && count_at(t, positions, w, &first) && first < e->limit &&
        w->count <= e->limit - first) {
        TRACE_PATH("gather, counting positions");
        return window_at(t, first, w->count, NULL);
    }
    const uint64_t *list = evaluate(t, positions, w, NULL);
    if (t->faulted)
        return window_at(t, 0, w->count, list);
    if (list[0] < e->limit && w->count <= e->limit - list[0] && loops->moves->consecutive(w->count, list)) {
        TRACE_PATH("gather, consecutive positions");
        return window_at(t, list[0], w->count, NULL);
    }
    if (loops->moves->any_reaches(w->count, list, e->limit))
        report_bad_index(t, list, e->limit);
    return window_at(t, 0, w->count, list);
}

raw_positions raw_positions_of(tile_engine *t, const impel_expr *e, const window *w)
{
    if (e->kind != IMPEL_EXPR_GATHER || !impel_expr_contiguous(e->args[0]) || counts_up(e->args[1]))
        return (raw_positions){.list = NULL};
    const impel_expr *wide = e->args[1], *source = wide->kind == IMPEL_EXPR_CAST ? wide->args[0] : wide;
    const bool is_int = source->type.kind == IMPEL_I32, narrow = is_int || source->type.kind == IMPEL_U32;
    const void *list = evaluate(t, narrow ? source : wide, w, NULL);
    const size_t last = w->count - 1;
    if (t->faulted || last == (narrow ? ((const uint32_t *)list)[last] - *(const uint32_t *)list
                                      : ((const uint64_t *)list)[last] - *(const uint64_t *)list))
        return (raw_positions){.list = NULL};
    return (raw_positions){list, is_int ? smaller(e->limit, (size_t)INT32_MAX + 1) : e->limit, narrow};
}

void *contiguous_part(const tile_engine *t, const impel_expr *e, const window *w)
{
    patch found;
    if (has_patch(t, e, w, &found)) {
        const patch dense = dense_patch(t, e, NULL);
        return found.stride == dense.stride && (found.pitch == dense.pitch || t->rectangle.shape.lines == 1) ? found.at
                                                                                                             : NULL;
    }
    if (w->list || !is_laid_out(e) || !goes_by_rows(e) || row_stride(e) != e->type.size ||
        row_axis(e)->extent < w->count)
        return NULL;
    row_cursor c;
    cursor_start(&c, e, w->first);
    return c.left >= w->count ? (void *)c.at : NULL;
}
