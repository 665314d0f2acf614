#include "backends/gpu/launch/launch.h"

#include "backends/gpu/device/device.h"
#include "backends/gpu/device/settings.h"
#include "backends/gpu/device/workspace.h"
#include "backends/gpu/launch/kernel_cache.h"
#include "backends/gpu/tuning/streaming.h"

#include <assert.h>
#include <string.h>

_Static_assert(sizeof(kernel_report) == sizeof(impel_report), "kernels write the report that core reads");
_Static_assert((int)FAULT_ASSERTION == (int)IMPEL_FAULT_ASSERTION, "kernels number this fault as core does");

size_t state_with_statuses(size_t statuses, size_t value_size)
{
    /* Each 8-byte word of a status carries four bytes of the value, and a status takes whole cache lines. */
    return 8 * (size_t)FIRST_STATUS_WORD +
           size_of_many(statuses, 8 * (size_t)LINE_WORDS * divide_up(value_size, 4 * (size_t)LINE_WORDS));
}

size_t look_back_state(const launch *l, size_t value_size)
{
    return l->tiles > 1 ? state_with_statuses(l->tiles + 2 * (l->tiles / (size_t)l->gpu->warp), value_size) : 0;
}

size_t resident_blocks(const launch *l)
{
    return (size_t)l->gpu->multiprocessors * (size_t)l->s.config.waves;
}

size_t histogram_blocks(const launch *l)
{
    return larger(smaller(l->tiles, resident_blocks(l)), divide_up(l->s.task->n, (size_t)1 << 31));
}

impel_status launch_prepare(launch *l, impel_job *job, const gpu_task *task)
{
    kernel_key key;
    l->job = job;
    l->shared = 0;
    l->gpu = device_properties(job->device);
    impel_status status = settings_status();
    if (!status && job->length && !task->kernel->reads_length)
        status = impel_fail(IMPEL_E_UNSUPPORTED, "the %s kernel needs its length beforehand", task->kernel->name);
    if (!status)
        status = signature_of(&l->s, &key, task, job, l->gpu);
    if (status)
        return status;
    const launch_config config = l->s.config;
    impel_trace("path: %s kernel, %d threads, vectors of %d, %d rounds", task->kernel->name, config.threads,
                config.vector, config.rounds);
    if (job->length)
        impel_trace("path: length on the device");
    l->tile = (size_t)config.threads * (size_t)config.vector * (size_t)config.rounds;
    l->tiles = divide_up(task->n, l->tile);
    l->s.argument.launch = (launch_parameters){.n = task->n,
                                               .length = job->length ? job->length->data : NULL,
                                               .count = task->count ? task->count->data : NULL,
                                               .report = (kernel_report *)job->report,
                                               .skip = (const gpu_size *)job->skip,
                                               .epoch = 1,
                                               .replayed = job->capturing};
    return kernel_for(&l->s, &key, l->gpu, &l->kernel);
}

/* HIP needs a grid to have fewer than 2^32 threads. A task whose length is on the device may prove short, and then pays
 * for each block, so its grid only fills the device twice. */
static size_t most_blocks(const launch *l)
{
    const size_t threads = l->job->length ? 2 * (size_t)l->gpu->multiprocessors * (size_t)l->gpu->threads : INT32_MAX;
    return threads / (size_t)l->s.config.threads;
}

static impel_status take_state(launch *l, size_t size, void **state)
{
    const impel_window *window = l->job->window;
    if (!window)
        return workspace_state(l->job, size, state, &l->s.argument.launch.epoch);
    *state = window->state;
    return window->first ? IMPEL_OK : runtime->clear(l->job->stream, *state, size);
}

/* Runs that many blocks on one state, in grids of at most `most` blocks. */
static impel_status launch_grids(launch *l, const void *parameters, size_t blocks, size_t most, size_t state_size)
{
    launch_parameters *common = &l->s.argument.launch;
    assert(!parameters == !l->s.task->kernel->parameters.size && l->shared <= (size_t)l->gpu->shared);
    if (parameters)
        memcpy(l->s.argument.bytes + sizeof *common, parameters, l->s.task->kernel->parameters.size);
    void *state = NULL;
    impel_status status = state_size ? take_state(l, state_size, &state) : IMPEL_OK;
    common->state = state;
    common->tiles = l->tiles;
    for (size_t done = 0; !status && done < blocks; done += most)
        status =
            runtime->launch(l->kernel, l->job->stream, (unsigned)smaller(blocks - done, most),
                            (unsigned)l->s.config.threads, (unsigned)l->shared, &l->s.argument, l->s.argument_size);
    workspace_state_done(l->job, state);
    return status;
}

impel_status launch_run(launch *l, const void *parameters, size_t blocks, size_t state_size)
{
    return launch_grids(l, parameters, smaller(blocks, most_blocks(l)), most_blocks(l), state_size);
}

bool launch_in_window(launch *l, size_t share, size_t blocks, size_t state_size)
{
    impel_window *window = l->job->window;
    if (!window)
        return true;
    window->granule = share;
    window->state_size = state_size;
    if (blocks) {
        l->s.argument.launch.blocks_before = (unsigned short)(window->first / share);
        l->s.argument.launch.blocks_after =
            (unsigned short)(window->end < l->s.task->n ? blocks - window->end / share : 0);
    }
    return window->end != 0;
}

impel_status launch_look_back(launch *l, const void *parameters, size_t value_size)
{
    const impel_window *window = l->job->window;
    if (!launch_in_window(l, l->tile, 0, look_back_state(l, value_size)))
        return IMPEL_OK;
    if (!window)
        l->s.argument.launch.prefetch_distance = prefetch_distance(l->s.task->n, l->s.loaded_bytes, l->gpu);
    if (l->s.argument.launch.prefetch_distance)
        impel_trace("path: look-back with prefetch");
    if (l->job->length)
        return launch_run(l, parameters, l->tiles, look_back_state(l, value_size));
    const size_t most = smaller(larger(tuned_threshold(TUNE_LAUNCH_TILES, SIZE_MAX), 1), most_blocks(l));
    if (l->tiles > most)
        impel_trace("path: look-back over several grids");
    const size_t tiles = window ? divide_up(window->end - window->first, l->tile) : l->tiles;
    return launch_grids(l, parameters, tiles, most, look_back_state(l, value_size));
}

impel_status launch_fold(launch *l, const void *parameters, size_t value_size)
{
    const size_t spans_per_warp = divide_up(l->tiles, resident_blocks(l));
    l->s.argument.launch.spans_per_warp = (unsigned)spans_per_warp;
    const size_t blocks = l->job->length ? smaller(l->tiles, resident_blocks(l)) : divide_up(l->tiles, spans_per_warp);
    const size_t state_size = blocks > 1 ? state_with_statuses(blocks, value_size) : 0;
    /* The warps of an indexed function may take turns, so no block has a share of its own. */
    const size_t share = l->s.indexed ? l->s.task->n : spans_per_warp * l->tile;
    return launch_in_window(l, share, blocks, state_size) ? launch_run(l, parameters, blocks, state_size) : IMPEL_OK;
}
