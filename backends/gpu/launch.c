#include "launch.h"

#include "device.h"
#include "kernel_cache.h"
#include "lanes.h"

enum { LINE_WORDS = 16, FIRST_SLOT_WORD = 2 * LINE_WORDS }; /* as in kernels/tile.cuh */

size_t state_with_slots(size_t slots, size_t value_size)
{
    return 8 * (size_t)FIRST_SLOT_WORD +
           size_of_many(slots, 8 * (size_t)LINE_WORDS * divide_up(value_size, 4 * (size_t)LINE_WORDS));
}

size_t look_back_state(const launch *l, size_t value_size)
{
    const size_t tiles = l->head->tiles;
    return tiles > 1 ? state_with_slots(tiles + 2 * (tiles / (size_t)l->facts->warp), value_size) : 0;
}

size_t resident_blocks(const launch *l)
{
    return (size_t)l->facts->multiprocessors * (size_t)l->s.tile.waves;
}

impel_status launch_prepare(launch *l, impel_job *job, const gpu_task *task)
{
    l->job = job;
    l->shared = 0;
    l->facts = device_facts(job->device);
    l->head = &l->s.argument.head;
    const impel_status status = shape_of(&l->s, task, job, l->facts);
    if (status)
        return status;
    l->tile = (size_t)l->s.tile.threads * (size_t)l->s.tile.vector * (size_t)l->s.tile.rounds;
    *l->head = (launch_head){.n = task->n,
                             .tiles = divide_up(task->n, l->tile),
                             .count = task->count ? task->count->data : NULL,
                             .report = job->report,
                             .epoch = 1,
                             .replayed = job->recording};
    return kernel_for(&l->s, l->facts, &l->kernel);
}

impel_status launch_run(launch *l, size_t blocks, size_t state_size)
{
    const unsigned threads = (unsigned)l->s.tile.threads;
    const size_t most = INT32_MAX / threads; /* HIP needs fewer than 2^32 threads */
    l->head->state = NULL;
    impel_status status = state_size ? lane_state(l->job, state_size, &l->head->state, &l->head->epoch) : IMPEL_OK;
    if (!status)
        status = runtime->launch(l->kernel, l->job->stream, (unsigned)smaller(blocks, most), threads,
                                 (unsigned)l->shared, &l->s.argument, l->s.argument_size);
    lane_state_done(l->job, l->head->state);
    return status;
}

impel_status launch_fold(launch *l, size_t value_size)
{
    l->head->limit = divide_up(l->head->tiles, resident_blocks(l));
    const size_t blocks = divide_up(l->head->tiles, l->head->limit);
    return launch_run(l, blocks, blocks > 1 ? state_with_slots(blocks, value_size) : 0);
}
