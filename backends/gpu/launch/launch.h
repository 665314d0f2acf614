/* Turns a task into a running kernel. Every function here must be called with the job's device entered. */
#ifndef IMPEL_GPU_LAUNCH_H
#define IMPEL_GPU_LAUNCH_H

#include "backends/gpu/codegen/signature.h"

/* This is a kernel that is ready to run, any number of times. */
typedef struct launch {
    impel_job *job;
    const gpu_properties *gpu;
    void *kernel;
    size_t tile;   /* A tile has this many elements. */
    size_t tiles;  /* The task has this many tiles. A primitive that cuts its input otherwise changes it. */
    size_t shared; /* A kernel with IMPEL_LAUNCH_SHARED needs this set to that type's size. */
    kernel_signature s;
} launch;

/* Finds or compiles the task's kernel. The task must outlast the launch. */
impel_status launch_prepare(launch *l, impel_job *job, const gpu_task *task);

/* Queues the kernel with its parameter struct, which is NULL if it has none. If a grid cannot hold that many blocks,
 * fewer run, so a kernel must loop over its tiles.
 *
 * With a state size, the kernel gets the state that workspace.h describes, under a new epoch. It must leave only zeros
 * there, and words whose top 30 bits are that epoch. */
impel_status launch_run(launch *l, const void *parameters, size_t blocks, size_t state_size);

/* Tells the job's window, if it has one, how many positions a block takes and what state the kernel needs. With a
 * number of `blocks`, those outside the window then idle. Returns whether to launch. The next two functions call this.
 */
bool launch_in_window(launch *l, size_t share, size_t blocks, size_t state_size);

/* Runs a kernel that is built on fold.cuh, and whose partial results have this size. */
impel_status launch_fold(launch *l, const void *parameters, size_t value_size);

/* Runs one block for each tile, for a kernel that takes a tile by ticket and looks back over values of this size. */
impel_status launch_look_back(launch *l, const void *parameters, size_t value_size);

/* Returns how many blocks fill the device, by the configuration's `waves`. */
size_t resident_blocks(const launch *l);

/* Returns how many blocks a kernel that is built on block_histogram.cuh needs: enough to fill the device, and enough
 * for each one's counts to fit 32 bits. */
size_t histogram_blocks(const launch *l);

/* Returns the size of a state that has the counters of tile.cuh and that many statuses of tile_status.cuh. */
size_t state_with_statuses(size_t statuses, size_t value_size);

/* Returns the size of the state that decoupled_look_back.cuh needs for the launch's tiles. One tile needs none. */
size_t look_back_state(const launch *l, size_t value_size);

/* Returns the narrowest type that can count n elements. */
static inline impel_type count_type(size_t n)
{
    return n <= UINT32_MAX ? impel_type_of(uint32_t) : impel_type_of(uint64_t);
}

#endif
