/* A parallel region ends only when all its threads have run. Where other programs keep the cores busy, each region can
 * therefore lose a time slice of the scheduler, which is far more than a short call takes. This file weighs what
 * regions gain against what they lose, and makes teams smaller for a while when they lose more. Its state is the
 * process's. */
#ifndef IMPEL_OPENMP_CONTENTION_H
#define IMPEL_OPENMP_CONTENTION_H

#include <stdbool.h>
#include <stdint.h>

/* Returns how many of `wanted` threads a team should have now. */
int contention_limit(int wanted);

/* This measures one region. Times are in nanoseconds, and are summed over the region's threads. */
typedef struct region_meter {
    int64_t start;
    _Atomic int64_t worked;
    _Atomic int64_t preempted;
} region_meter;

/* The thread that starts a region calls these before and after it. The first returns whether the measuring should
 * be thorough, so that the threads also ask the kernel whether they were preempted. The second may change the limit. */
bool contention_begin(region_meter *meter);
void contention_end(const region_meter *meter, int threads, int workers);

/* Each thread of the region does its work through this. */
void contention_measure(region_meter *meter, bool thorough, void (*work)(void *context), void *context);

/* Yields, and leaves that time out of this thread's work. Returns true if another busy thread took the core. */
bool contention_yield(void);

#endif
