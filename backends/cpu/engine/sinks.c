/* This part of the tile engine stores values through a sink. */
#include "backends/cpu/engine/tiles.h"

#include "backends/cpu/processor/processor.h"

static void store_patch(tile_engine *t, const impel_expr *target, patch to, const void *values)
{
    const rectangle *r = &t->rectangle.shape;
    const patch from = dense_patch(t, target, values);
    if (!t->non_temporal || to.stride != from.stride) {
        loops->rectangle(r->lines, r->columns, target->type.size, to, from);
        return;
    }
    for (ptrdiff_t y = 0; y < (ptrdiff_t)r->lines; y++)
        loops->moves->copy_non_temporal(to.at + y * to.pitch, from.at + y * from.pitch, (size_t)from.pitch);
}

/* Stores to a rectangle of memory or to a leaf that is laid out. Returns false for any other target. */
static bool store_by_axes(tile_engine *t, const impel_expr *target, const window *w, const void *values)
{
    patch found;
    if (has_patch(t, target, w, &found))
        store_patch(t, target, found, values);
    else if (is_laid_out(target))
        write_leaf(target, w->first, w->count, list_of(t, w), values);
    else
        return false;
    return true;
}

static void store(tile_engine *t, const impel_expr *target, const window *w, const void *values)
{
    if (t->has_axes && (t->faulted || store_by_axes(t, target, w, values)))
        return;
    const size_t width = target->type.size;
    const raw_positions at = raw_positions_of(t, target, w);
    checked_scatter_loop *loop = at.narrow ? loops->moves->scatter32 : loops->moves->scatter64;
    /* Processors other than Intel's overlap the stores by themselves while the last-level cache holds the target. */
    const size_t uncached = processor.is_intel ? UNCACHED_TARGET_BYTES : NON_TEMPORAL_BYTES;
    if (at.list &&
        loop(w->count, width, target->args[0]->data, at.list, at.limit, values, target->limit * width >= uncached)) {
        TRACE_PATH(at.narrow ? "scatter, 32-bit positions" : "scatter, 64-bit positions");
        return;
    }
    if (target->kind == IMPEL_EXPR_GATHER) {
        const window inner = gathered(t, target, w);
        store(t, target->args[0], &inner, values);
    } else if (t->faulted || target->kind == IMPEL_EXPR_DISCARD) {
        return;
    } else if (w->list) {
        loops->moves->scatter(w->count, width, target->data, target->stride, list_of(t, w), values);
    } else if (t->non_temporal && impel_expr_contiguous(target)) {
        TRACE_PATH("non-temporal stores");
        loops->moves->copy_non_temporal(element_at(target, w->first), values, w->count * width);
    } else {
        loops->moves->strided(w->count, width, element_at(target, w->first), target->stride, values, (ptrdiff_t)width);
    }
}

bool stores_by_rows(const impel_sink *sink)
{
    const impel_expr *target = sink->store[0].target, *value = sink->store[0].value;
    const bool is_array = impel_expr_contiguous(target) || value->type.kind == IMPEL_VOID;
    row_map rows;
    bool unbuffered = sink->count == 1 && row_map_of(value, is_array ? NULL : target, &rows);
    for (size_t k = 0; k < value->arg_count && unbuffered; k++)
        unbuffered = !(rows.arrays >> k & 1) || impel_expr_contiguous(value->args[k]);
    return unbuffered;
}

/* Computes the values in the rows of a target that is laid out. Returns false if they must go through a buffer. */
static bool store_in_rows(tile_engine *t, const impel_store *only, const window *w)
{
    row_map rows;
    if (!w->list && row_map_of(only->value, only->target, &rows)) {
        apply_by_rows(t, &rows, w, NULL);
        return true;
    }
    patch to, from;
    if (!t->non_temporal && has_patch(t, only->target, w, &to) && has_patch(t, only->value, w, &from)) {
        loops->rectangle(t->rectangle.shape.lines, t->rectangle.shape.columns, only->value->type.size, to, from);
        return true;
    }
    void *part = contiguous_part(t, only->target, w);
    if (part)
        evaluate(t, only->value, w, part);
    return part != NULL;
}

void store_window(tile_engine *t, const impel_sink *sink, const window *w, bool in_place)
{
    const void *values[IMPEL_MAX_STORES];
    const impel_store *only = &sink->store[0];
    if (sink->count == 1 && !in_place && !t->non_temporal && !w->list && impel_expr_contiguous(only->target)) {
        if (!t->faulted)
            evaluate(t, only->value, w, element_at(only->target, w->first));
        return;
    }
    if (t->has_axes && sink->count == 1 && !in_place && !t->faulted && store_in_rows(t, only, w))
        return;
    for (size_t s = 0; s < sink->count; s++) {
        const impel_expr *e = sink->store[s].value;
        const bool overwritten = in_place && ((e->kind == IMPEL_EXPR_MEMORY && e->stride) || is_laid_out(e)) &&
                                 t->buffers[e->id].stamp != w->stamp;
        values[s] = evaluate(t, e, w, overwritten ? buffer_of(t, e) : NULL);
    }
    for (size_t s = 0; s < sink->count; s++)
        store(t, sink->store[s].target, w, values[s]);
}

void write_span(tile_engine *t, const impel_sink *sink, size_t first, size_t count, const impel_tuple *like,
                const void *const *columns)
{
    for (size_t done = 0; done < count; done += t->length) {
        set_operands(t, 0, like, columns, done);
        const window w = window_at(t, first + done, smaller(t->length, count - done), NULL);
        store_window(t, sink, &w, false);
    }
}

void write_fitting(tile_engine *t, const impel_sink *sink, size_t first, size_t count, size_t capacity,
                   const impel_tuple *like, void *const *columns, size_t skip)
{
    const void *rest[IMPEL_MAX_COLUMNS];
    for (size_t c = 0; c < like->count; c++)
        rest[c] = (const char *)columns[c] + skip * like->column[c]->type.size;
    if (first < capacity)
        write_span(t, sink, first, smaller(count - skip, capacity - first), like, rest);
}
