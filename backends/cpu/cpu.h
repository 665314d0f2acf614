/* The primitives that the serial and OpenMP backends share. */
#ifndef IMPEL_CPU_CPU_H
#define IMPEL_CPU_CPU_H

#include <impel/backend.h>

/* A source of threads. A backend that has one puts it in each job's `lane`. */
typedef struct cpu_team {
    /* How many threads to plan for, given the policy's number or 0. */
    int (*size)(int asked);
    /* Runs `work` on at least one and at most `threads` threads, and waits for them. */
    void (*run)(int threads, void (*work)(void *context), void *context);
    /* Inside `work`, a number below `threads` that this thread is likely to have in the next run too. */
    int (*member)(void);
} cpu_team;

impel_status cpu_open(int *device_count);

/* Describes the processor, with the number of threads that the backend uses by default. */
void cpu_describe(int threads, impel_device_info *info);

impel_status cpu_copy(impel_job *job, const impel_copy_task *task);
impel_status cpu_reduce(impel_job *job, const impel_reduce_task *task);
impel_status cpu_find(impel_job *job, const impel_find_task *task);
impel_status cpu_scan(impel_job *job, const impel_scan_task *task);
impel_status cpu_select(impel_job *job, const impel_select_task *task);
impel_status cpu_extreme(impel_job *job, const impel_extreme_task *task);
impel_status cpu_reduce_by_key(impel_job *job, const impel_reduce_by_key_task *task);
impel_status cpu_segmented_reduce(impel_job *job, const impel_segmented_reduce_task *task);
impel_status cpu_histogram(impel_job *job, const impel_histogram_task *task);
impel_status cpu_sort(impel_job *job, const impel_sort_task *task);
impel_status cpu_segmented_sort(impel_job *job, const impel_sort_task *task);
impel_status cpu_merge(impel_job *job, const impel_merge_task *task);
impel_status cpu_search(impel_job *job, const impel_search_task *task);

#define CPU_PRIMITIVES                                                                                      \
    .copy = cpu_copy, .reduce = cpu_reduce, .find = cpu_find, .scan = cpu_scan, .select = cpu_select,       \
    .extreme = cpu_extreme, .reduce_by_key = cpu_reduce_by_key, .segmented_reduce = cpu_segmented_reduce,   \
    .histogram = cpu_histogram, .sort = cpu_sort, .segmented_sort = cpu_segmented_sort, .merge = cpu_merge, \
    .search = cpu_search

#endif
