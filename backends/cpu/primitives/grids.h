/* These take over from a primitive whose memory runs across the order of its positions, and use it in its own order. */
#ifndef IMPEL_CPU_GRIDS_H
#define IMPEL_CPU_GRIDS_H

#include "backends/cpu/engine/schedule.h"

/* The first returns whether a copy with these nodes should go in blocks, and the second does it so. */
bool suits_blocks(const impel_copy_task *task, crossing across);
impel_status cpu_transpose(impel_job *job, const impel_copy_task *task, const footprint *nodes, crossing across);

impel_status cpu_scan_columns(impel_job *job, const column_fold *task);
impel_status cpu_reduce_columns(impel_job *job, const column_fold *task);
/* The first returns whether a reduction should fold columns and then their results, and the second does it so. */
bool reduces_by_columns(const impel_reduce_task *task, column_fold *fold);
impel_status cpu_reduce_by_columns(impel_job *job, const column_fold *task);

impel_status cpu_least_in_columns(impel_job *job, const column_search *task);

#endif
