/* These are the reduction, the scan and the least element of segments that are the columns of a matrix. */
#include "backends/gpu/kernels/columns.h"
#include "backends/gpu/codegen/carry.h"
#include "backends/gpu/launch/launch.h"
#include "backends/gpu/primitives/grids.h"
#include "backends/gpu/tuning/columns.h"

enum { LEVELS = 5 }; /* No cut of the columns makes more. */

#define COLUMN_KERNEL(kernel)                                                          \
    .name = #kernel, .configure = columns_config, .file = KERNEL_FILE(#kernel ".cuh"), \
    .header = KERNEL_FILE("columns.h"), .options = KERNEL_STRUCT(column_options),      \
    .parameters = KERNEL_STRUCT(column_parameters)

static const gpu_kernel fold_kernel = {COLUMN_KERNEL(column_fold)};
static const gpu_kernel least_kernel = {COLUMN_KERNEL(column_least)};

/* Describes the levels, takes their scratch, and stores the number of the top one. */
static impel_status make_levels(impel_job *job, launch_config config, column_segments matrix, size_t partial_size,
                                bool scans, column_parameters *levels, size_t *top)
{
    levels[0] = (column_parameters){matrix.count, matrix.length, matrix.first, .rows = matrix.length};
    for (column_parameters *level = levels;; level++) {
        level->part_rows = part_rows_of(config, matrix.count, level->rows, level == levels);
        level->parts = divide_up(level->rows, level->part_rows);
        *top = (size_t)(level - levels);
        if (level->parts == 1)
            return IMPEL_OK;
        const size_t size = align_up(level->parts * matrix.count * partial_size, 64);
        void *memory = NULL;
        const impel_status status = impel_job_scratch(job, size << scans, &memory);
        if (status)
            return status;
        level->totals = (uintptr_t)memory;
        level->scanned_totals = level->totals + size;
        level[1] = (column_parameters){matrix.count,         matrix.length,           matrix.first,
                                       .rows = level->parts, .values = level->totals, .scanned = level->scanned_totals};
    }
}

static impel_status run_level(launch *l, column_parameters *level, bool descends)
{
    level->descends = descends;
    return launch_run(l, level, divide_up(level->columns * level->parts, (size_t)l->s.config.threads), 0);
}

static impel_status run_levels(impel_job *job, const gpu_task *task, column_segments matrix, size_t partial_size,
                               bool scans)
{
    column_parameters levels[LEVELS];
    size_t top = 0;
    launch l;
    impel_status status = launch_prepare(&l, job, task);
    if (!status)
        status = make_levels(job, l.s.config, matrix, partial_size, scans, levels, &top);
    for (size_t k = 0; k < top + !scans && !status; k++)
        status = run_level(&l, &levels[k], false);
    for (size_t k = scans ? top + 1 : 0; k-- > 0 && !status;)
        status = run_level(&l, &levels[k], true);
    return status;
}

static size_t end_of(column_segments matrix)
{
    return matrix.first + matrix.count * matrix.length;
}

static column_options options_for(column_segments matrix, bool scans)
{
    return (column_options){scans, matrix.length <= 4 ? 4 : matrix.length <= 8 ? 8 : 0};
}

impel_status gpu_fold_columns(impel_job *job, const column_fold *t)
{
    const column_options options = options_for(t->matrix, t->scans);
    const gpu_task task = {&fold_kernel, end_of(t->matrix), &options,     .in = t->in,
                           .op = t->op,  .init = t->init,   .out = t->out};
    return run_levels(job, &task, t->matrix, carry_size(t->op), t->scans);
}

impel_status gpu_least_in_columns(impel_job *job, const column_search *t)
{
    const size_t n = end_of(t->matrix);
    const column_options options = options_for(t->matrix, false);
    const gpu_task task = {
        &least_kernel, n, &options, .in = t->in, .less = t->order->less, .out = t->out, .count_type = count_type(n)};
    /* A candidate also holds its position, and may be padded. */
    return run_levels(job, &task, t->matrix, align_up(tuple_size(t->in), 16) + 16, false);
}
