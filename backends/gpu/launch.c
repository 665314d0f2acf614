#include "launch.h"

#include "device.h"
#include "kernel_cache.h"
#include "lanes.h"

enum { LINE_WORDS = 16, FIRST_SLOT_WORD = 2 * LINE_WORDS }; /* as in kernels/tile.cuh */

typedef struct grid {
    size_t blocks;
    size_t state_size; /* 0 if the kernel has no state */
} grid;

static size_t state_size(size_t slots, size_t value_size)
{
    return 8 * (FIRST_SLOT_WORD + slots * LINE_WORDS * divide_up(value_size, 4 * (size_t)LINE_WORDS));
}

static grid plan_grid(const shape *s, const gpu_facts *facts, launch_head *head)
{
    const gpu_task *task = s->task;
    const size_t tiles = head->tiles;
    const size_t resident = (size_t)facts->multiprocessors * (size_t)s->tile.waves;
    const size_t most = INT32_MAX / (size_t)s->tile.threads; /* HIP needs fewer than 2^32 threads */
    const size_t one_each = smaller(tiles, most);
    const size_t look_back_slots = tiles + 2 * (tiles / (size_t)facts->warp);
    switch (task->kind) {
    case KERNEL_REDUCE: {
        head->limit = divide_up(tiles, resident);
        const size_t blocks = divide_up(tiles, head->limit);
        return (grid){blocks, blocks > 1 ? state_size(blocks, row_size(task->in)) : 0};
    }
    case KERNEL_FIND:
        return (grid){smaller(tiles, resident), state_size(0, 1)};
    case KERNEL_SCAN:
        return (grid){one_each, tiles > 1 ? state_size(look_back_slots, row_size(task->in)) : 0};
    case KERNEL_SELECT:
        head->limit = task->capacity;
        return (grid){one_each, tiles > 1 ? state_size(look_back_slots, sizeof(uint64_t)) : 0};
    default:
        return (grid){one_each, 0};
    }
}

impel_status launch_task(impel_job *job, const gpu_task *task)
{
    const gpu_facts *facts = device_facts(job->device);
    shape s;
    void *kernel = NULL;
    impel_status status = shape_of(&s, task, job, facts);
    if (!status)
        status = kernel_for(&s, facts, &kernel);
    if (status)
        return status;

    launch_head *head = &s.argument.head;
    *head = (launch_head){
        .n = task->n,
        .tiles = divide_up(task->n, (size_t)s.tile.threads * (size_t)s.tile.vector * (size_t)s.tile.rounds),
        .count = task->count ? task->count->data : NULL,
        .report = job->report,
        .epoch = 1,
        .replayed = job->recording};
    const grid g = plan_grid(&s, facts, head);
    if (g.state_size)
        status = lane_state(job, g.state_size, &head->state, &head->epoch);
    if (!status)
        status = runtime->launch(kernel, job->stream, (unsigned)g.blocks, (unsigned)s.tile.threads, &s.argument,
                                 s.argument_size);
    lane_state_done(job, head->state);
    return status;
}
