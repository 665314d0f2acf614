#include "backends/gpu/kernels/merge.h"
#include "backends/gpu/launch/launch.h"
#include "backends/gpu/primitives/primitives.h"
#include "backends/gpu/tuning/merge.h"
#include "backends/gpu/tuning/streaming.h"

#include <assert.h>

static const gpu_kernel kernel = {.name = "merge",
                                  .configure = merge_config,
                                  .file = KERNEL_FILE("merge.cuh"),
                                  .header = KERNEL_FILE("merge.h"),
                                  .options = KERNEL_STRUCT(merge_options),
                                  .parameters = KERNEL_STRUCT(merge_parameters)};

/* Returns an input's keys followed by its values, which are the operands of the sink. */
static impel_tuple whole_tuple(const impel_merge_input *in)
{
    impel_tuple tuple = in->keys;
    assert(tuple.count + in->values.count <= IMPEL_MAX_COLUMNS);
    for (size_t c = 0; c < in->values.count; c++)
        tuple.column[tuple.count++] = in->values.column[c];
    return tuple;
}

/* Returns the address of the keys if they are one contiguous array, and otherwise 0. */
static uintptr_t plain_keys(const impel_merge_input *in)
{
    return in->keys.count == 1 && impel_expr_contiguous(in->keys.column[0]) ? (uintptr_t)in->keys.column[0]->data : 0;
}

static int plain_width(const impel_merge_task *t)
{
    const size_t sizes = 16 | tuple_size(&t->a.keys) | plain_keys(&t->a) | plain_keys(&t->b);
    return plain_keys(&t->a) && plain_keys(&t->b) ? (int)(sizes & -sizes) : 0;
}

static size_t most_kept(const impel_merge_task *t)
{
    if (t->kind == IMPEL_MERGE_INTERSECTION)
        return smaller(t->a.n, t->b.n);
    return t->kind == IMPEL_MERGE_DIFFERENCE ? t->a.n : t->a.n + t->b.n;
}

/* Finds where the merge path enters each tile, in a launch of its own. */
static impel_status find_splits(launch *l, merge_parameters *parameters)
{
    const size_t splits = l->tiles + 1;
    void *scratch = NULL;
    impel_trace("path: merge with splits found beforehand");
    impel_status status = impel_job_scratch(l->job, splits * 2 * sizeof(uint64_t), &scratch);
    parameters->splits = (uintptr_t)scratch;
    parameters->only_splits = true;
    if (!status)
        status = launch_run(l, parameters, divide_up(splits, (size_t)l->s.config.threads), 0);
    parameters->only_splits = false;
    /* A block asks early in its tile, so it must reach past the tiles that are running. */
    parameters->tiles_ahead =
        3 * (size_t)prefetch_distance(l->s.task->n, tuple_size(l->s.task->tuples[0].tuple), l->gpu) / l->tile;
    return status;
}

impel_status gpu_merge(impel_job *job, const impel_merge_task *t)
{
    const bool sets = t->kind != IMPEL_MERGE_ALL;
    const impel_tuple a_whole = whole_tuple(&t->a);
    const impel_tuple b_whole = whole_tuple(&t->b);
    const merge_options options = {.kind = (int)t->kind,
                                   .key_bytes = (int)tuple_size(&t->a.keys),
                                   .staged = tuple_size(&t->a.keys) <= LARGEST_STAGED_KEY,
                                   .has_values = t->a.values.count > 0,
                                   .plain_width = plain_width(t)};
    const gpu_task task = {
        .kernel = &kernel,
        .n = t->a.n + t->b.n,
        .options = &options,
        .less = t->order.less,
        .out = &t->out,
        .count = t->count,
        .count_type = count_type(sets ? t->a.n + t->b.n : 0),
        .tuples = {{"AKey", &t->a.keys}, {"BKey", &t->b.keys}, {"AWhole", &a_whole}, {"BWhole", &b_whole}}};
    merge_parameters parameters = {.a_count = t->a.n,
                                   .b_count = t->b.n,
                                   .a_keys = plain_keys(&t->a),
                                   .b_keys = plain_keys(&t->b),
                                   .capacity = t->capacity,
                                   .most_kept = most_kept(t)};
    launch l;
    impel_status status = launch_prepare(&l, job, &task);
    if (status)
        return status;
    impel_trace("path: merge of %s keys", !options.staged ? "unstaged" : options.plain_width ? "plain" : "computed");
    l.tiles = divide_up(task.n, l.tile - sets);
    if (l.tiles > resident_blocks(&l))
        status = find_splits(&l, &parameters);
    return status ? status : launch_run(&l, &parameters, l.tiles, sets ? look_back_state(&l, sizeof(uint64_t)) : 0);
}
