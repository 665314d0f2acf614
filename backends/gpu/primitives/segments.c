/* These are the primitives that take impel_bounds. kernels/segments.cuh says how they share out their work. */
#include "backends/gpu/kernels/segments.h"
#include "backends/gpu/codegen/carry.h"
#include "backends/gpu/device/device.h"
#include "backends/gpu/launch/launch.h"
#include "backends/gpu/primitives/grids.h"
#include "backends/gpu/primitives/primitives.h"
#include "backends/gpu/tuning/segments.h"
#include "backends/gpu/tuning/streaming.h"

_Static_assert((int)FAULT_OFFSETS == (int)IMPEL_FAULT_OFFSETS, "kernels number this fault as core does");

enum {
    /* Up to this k, a thread keeps a list of its own, unless the list would take more than so many bytes. */
    FEW_PLACES = 4,
    FEW_PLACES_BYTES = 64,
    /* A warp's list fills anew in each share, so a share has at least this many spans. */
    TOP_K_SPANS = 8,
    /* A share starts with a search, so blocks run in several waves only if each warp then has this many spans. */
    WAVE_SPANS = 32
};

#define SEGMENT_KERNEL(kernel)                                                            \
    .name = #kernel, .configure = segments_config, .file = KERNEL_FILE(#kernel ".cuh"),   \
    .header = KERNEL_FILE("segments.h"), .parameters = KERNEL_STRUCT(segment_parameters), \
    .options = KERNEL_STRUCT(segment_options)

static const gpu_kernel reduce_kernel = {SEGMENT_KERNEL(segmented_reduce), .overlaps_gathers = true};
static const gpu_kernel expand_kernel = {SEGMENT_KERNEL(expand)};
static const gpu_kernel least_kernel = {SEGMENT_KERNEL(segmented_least)};
static const gpu_kernel top_k_kernel = {SEGMENT_KERNEL(segmented_top_k)};

static position_list list_of(const impel_expr *e)
{
    if (!e)
        return (position_list){0};
    if (e->kind == IMPEL_EXPR_INDEX)
        return (position_list){.first = e->offset, .step = (gpu_size)e->stride};
    return (position_list){(uintptr_t)e->data, .width = e->type.size,
                           .is_signed = impel_type_traits(e->type)->is_signed};
}

static segment_parameters parameters_of(const impel_bounds *bounds)
{
    return (segment_parameters){bounds->count, list_of(bounds->offsets), .begins = list_of(bounds->begins)};
}

static segment_options options_of(const impel_bounds *bounds)
{
    return (segment_options){(int)list_of(bounds->offsets).width, .has_begins = bounds->begins != NULL};
}

/* Returns a type that holds twice the number of steps, so that a negative offset looks too large. Segments with their
 * own beginnings may overlap, and then have any number of steps. */
static impel_type steps_type(size_t n, const impel_bounds *bounds)
{
    const bool few = !bounds->begins && n < INT32_MAX && bounds->count < (INT32_MAX - n) / SEGMENT_STEPS;
    return count_type(few ? 0 : SIZE_MAX);
}

static size_t warps_per_block(const launch *l)
{
    return (size_t)(l->s.config.threads / l->gpu->warp);
}

/* Returns how many blocks give each warp at least so many spans. Segments with their own beginnings may overlap, and so
 * each of them may be worth a warp. */
static size_t blocks_for(const launch *l, const impel_bounds *bounds, size_t spans)
{
    const size_t tiles = l->tiles + divide_up(bounds->count, divide_up(l->tile, SEGMENT_STEPS));
    const size_t least = bounds->begins ? divide_up(bounds->count, warps_per_block(l)) : 1;
    const size_t at_once = (size_t)l->gpu->multiprocessors * (size_t)l->s.config.blocks;
    const bool one_wave = at_once && !bounds->begins && tiles < WAVE_SPANS * resident_blocks(l);
    return smaller(larger(divide_up(tiles, spans), least), one_wave ? at_once : resident_blocks(l));
}

/* Runs a kernel that is built on segmented_fold.cuh, and whose sums have at most this size. */
static impel_status fold_segments(impel_job *job, const gpu_task *task, const impel_bounds *bounds, size_t sum_size)
{
    const segment_parameters parameters = parameters_of(bounds);
    launch l;
    const impel_status status = launch_prepare(&l, job, task);
    if (status)
        return status;
    const size_t blocks = blocks_for(&l, bounds, 1);
    l.s.argument.launch.prefetch_distance = prefetch_distance(l.s.task->n, l.s.loaded_bytes, l.gpu);
    return launch_run(&l, &parameters, blocks, state_with_statuses(blocks * warps_per_block(&l), sum_size));
}

impel_status gpu_segmented_reduce(impel_job *job, const impel_segmented_reduce_task *t)
{
    column_fold columns;
    if (reduces_columns(t, &columns))
        return gpu_fold_columns(job, &columns);
    const segment_options options = options_of(&t->bounds);
    const gpu_task task = {&reduce_kernel, t->n,
                           &options,       .in = &t->in,
                           .op = &t->op,   .init = &t->init,
                           .out = &t->out, .count_type = steps_type(t->n, &t->bounds)};
    return fold_segments(job, &task, &t->bounds, carry_size(&t->op));
}

static impel_status select_by_warps(impel_job *job, const gpu_task *task, const impel_bounds *bounds, size_t k)
{
    launch l;
    impel_status status = launch_prepare(&l, job, task);
    if (status)
        return status;
    const size_t blocks = blocks_for(&l, bounds, TOP_K_SPANS), shares = blocks * warps_per_block(&l);
    void *lists = NULL;
    status = impel_job_scratch(job, shares * k * task->count_type.size, &lists);
    segment_parameters parameters = parameters_of(bounds);
    parameters.k = k;
    parameters.lists = (uintptr_t)lists;
    return status ? status : launch_run(&l, &parameters, blocks, state_with_statuses(shares, sizeof(uint32_t)));
}

impel_status gpu_segmented_top_k(impel_job *job, const impel_segmented_top_k_task *t)
{
    column_search columns;
    if (searches_columns(t, &columns))
        return gpu_least_in_columns(job, &columns);
    const size_t element = tuple_size(&t->in);
    const bool few = t->k == 1 || (t->k <= FEW_PLACES && t->k * element <= FEW_PLACES_BYTES);
    segment_options options = options_of(&t->bounds);
    options.places = (int)(few ? t->k : divide_up(t->k, (size_t)device_properties(job->device)->warp));
    options.built_in_order = t->order.direction != 0;
    const gpu_task task = {
        few ? &least_kernel : &top_k_kernel,       t->n, &options, .in = &t->in, .less = t->order.less, .out = &t->out,
        .count_type = steps_type(t->n, &t->bounds)};
    /* A list also holds the positions and its length, and may be padded. */
    return few ? fold_segments(job, &task, &t->bounds, t->k * (element + sizeof(uint64_t)) + 32)
               : select_by_warps(job, &task, &t->bounds, t->k);
}

impel_status gpu_expand(impel_job *job, const impel_expand_task *t)
{
    const segment_options options = options_of(&t->bounds);
    const gpu_task task = {&expand_kernel, t->n, &options, .out = &t->out, .count_type = steps_type(t->n, &t->bounds)};
    const segment_parameters parameters = parameters_of(&t->bounds);
    launch l;
    const impel_status status = launch_prepare(&l, job, &task);
    return status ? status : launch_run(&l, &parameters, blocks_for(&l, &t->bounds, 1), 0);
}
