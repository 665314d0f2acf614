/* Launching the one kernel of a task. */
#ifndef IMPEL_GPU_LAUNCH_H
#define IMPEL_GPU_LAUNCH_H

#include "shape.h"

/* The thread has entered the job's device. */
impel_status launch_task(impel_job *job, const gpu_task *task);

#endif
