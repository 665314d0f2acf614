/* These functions tell a backend how a task's memory runs, where a view of several dimensions lies over it. */
#ifndef IMPEL_BACKENDS_AXES_H
#define IMPEL_BACKENDS_AXES_H

#include <impel/backend.h>

/* Returns whether the node is memory under axes. It is then a leaf, whose MEMORY and places nothing else uses. */
static inline bool is_laid_out(const impel_expr *e)
{
    return e->kind == IMPEL_EXPR_GATHER && e->operation == IMPEL_BY_AXES && e->args[0]->kind == IMPEL_EXPR_MEMORY;
}

/* Returns whether a task's positions are the first ones of these places' axes. */
static inline bool starts_with_axes(const impel_expr *places)
{
    return places->args[0]->offset == 0 && places->args[0]->stride == 1;
}

/* A leaf runs across its memory if the neighbours of an element there are not at the next positions, as in a
 * transposed matrix. They are `step` positions apart, `extent` of them in a line. The step is 0 for any other node. */
typedef struct crossing {
    size_t step;
    size_t extent;
} crossing;

static inline crossing crossing_of_leaf(const impel_expr *e)
{
    crossing found = {0, 0};
    if (e->kind != IMPEL_EXPR_GATHER || !impel_expr_places(e) || !starts_with_axes(e->args[1]))
        return found;
    const impel_axes *axes = impel_places_axes(e->args[1]);
    uint64_t least = impel_axis_distance(&axes->axis[0]);
    for (size_t k = 1, step = axes->axis[0].extent; k < axes->rank; step *= axes->axis[k++].extent) {
        const uint64_t distance = impel_axis_distance(&axes->axis[k]);
        if (distance && distance < least) {
            least = distance;
            found = (crossing){step, axes->axis[k].extent};
        }
    }
    return found;
}

/* Returns the first crossing among the leaves that are read at the node's own position. */
static inline crossing crossing_of(const impel_expr *e)
{
    if (e->operation == IMPEL_BY_AXES)
        return crossing_of_leaf(e);
    crossing found = {0, 0};
    for (size_t k = e->kind == IMPEL_EXPR_GATHER; k < e->arg_count && !found.step; k++)
        if (k == 0 || e->args[k] != e->args[k - 1])
            found = crossing_of(e->args[k]);
    return found;
}

static inline crossing crossing_of_sink(const impel_sink *sink)
{
    crossing found = {0, 0};
    for (size_t s = 0; s < sink->count && !found.step; s++) {
        found = crossing_of(sink->store[s].target);
        found = found.step ? found : crossing_of(sink->store[s].value);
    }
    return found;
}

/* Segments are columns if each starts beside the one before in memory. There are `count` of them from position `first`
 * on, each of `length` elements. A row is the elements of one rank in all of them. */
typedef struct column_segments {
    size_t count;
    size_t length;
    size_t adjacent; /* They lie side by side in planes of this many, which divides the count. */
    size_t first;    /* It is a multiple of the length. */
} column_segments;

/* This is a segmented reduction over such segments, or a scan by key whose keys are their numbers. */
typedef struct column_fold {
    column_segments matrix;
    bool scans;
    const impel_tuple *in;
    const impel_tuple *op;
    const impel_tuple *init;
    const impel_sink *out;
} column_fold;

/* This is a selection of the least element of each. */
typedef struct column_search {
    column_segments matrix;
    const impel_tuple *in;
    const impel_order *order;
    const impel_sink *out;
} column_search;

/* Returns whether `count` segments of this length are columns of memory that a task reads, or that the sink `out` uses
 * if that is not NULL. A small plane of a larger array stays in the cache anyway, and does not count. */
static inline bool find_columns(const impel_tuple *in, const impel_sink *out, size_t count, size_t length,
                                column_segments *found)
{
    crossing across = {0, 0};
    for (size_t c = 0; c < in->count && across.step != length; c++)
        across = crossing_of(in->column[c]);
    if (out && across.step != length)
        across = crossing_of_sink(out);
    if (across.step != length || !length)
        return false;
    *found = (column_segments){count, length, count % across.extent ? count : across.extent, 0};
    return found->adjacent == count || found->adjacent * length >= 4096;
}

static inline bool bounds_are_columns(const impel_bounds *bounds, const impel_tuple *in, column_segments *found)
{
    const impel_expr *offsets = bounds->offsets;
    if (bounds->begins || offsets->kind != IMPEL_EXPR_INDEX ||
        !find_columns(in, NULL, bounds->count, (size_t)offsets->stride, found))
        return false;
    found->first = offsets->offset;
    return found->first % found->length == 0;
}

/* Each of these returns whether a task works on columns, and then describes it as such. */

static inline bool reduces_columns(const impel_segmented_reduce_task *task, column_fold *fold)
{
    *fold = (column_fold){.in = &task->in, .op = &task->op, .init = &task->init, .out = &task->out};
    return bounds_are_columns(&task->bounds, &task->in, &fold->matrix);
}

static inline bool searches_columns(const impel_segmented_top_k_task *task, column_search *search)
{
    *search = (column_search){.in = &task->in, .order = &task->order, .out = &task->out};
    return task->k == 1 && bounds_are_columns(&task->bounds, &task->in, &search->matrix);
}

/* Returns the grid of two axes whose first coordinate is the only key, if `differs` compares that as a plain number.
 * The runs are then the grid's rows. Otherwise it returns NULL. */
static inline const impel_axes *rows_as_runs(const impel_tuple *keys, const impel_expr *differs)
{
    const impel_expr *key = keys->count == 1 ? keys->column[0] : NULL;
    if (!key || impel_expr_places(key) != key || !starts_with_axes(key) || differs->kind != IMPEL_EXPR_BUILTIN ||
        differs->operation != IMPEL_NOT_EQUAL_TO || differs->args[0]->kind != IMPEL_EXPR_OPERAND ||
        differs->args[1]->kind != IMPEL_EXPR_OPERAND || differs->args[0]->side == differs->args[1]->side)
        return NULL;
    const impel_axes *axes = impel_places_axes(key);
    return axes->rank == 2 && axes->axis[0].stride == 0 && axes->axis[1].stride != 0 ? axes : NULL;
}

static inline bool scans_columns(const impel_scan_task *task, column_fold *fold)
{
    const impel_axes *rows = rows_as_runs(&task->keys, task->differs);
    if (!rows || task->n != impel_axes_length(rows))
        return false;
    *fold = (column_fold){.scans = true, .in = &task->in, .op = &task->op, .init = &task->init, .out = &task->out};
    return find_columns(&task->in, &task->out, rows->axis[1].extent, rows->axis[0].extent, &fold->matrix);
}

#endif
