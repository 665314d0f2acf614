/* A long transform of host arrays computes each window as soon as it has arrived, and sends it back while later ones
 * are still on their way. The link then carries data in both directions at once. */
#ifndef IMPEL_CORE_PIPELINE_H
#define IMPEL_CORE_PIPELINE_H

#include "core/run/staging.h"

/* Sets the staging's `piped_in` and `piped_out` if the surveyed plan suits a pipeline. */
void pipeline_choose(staging *s, const job *j, const plan *work);

/* Moves those two and runs the plan between them, by `run_steps`. The rest of its memory must have been copied in. */
impel_status pipeline_run(const staging *s, job *j, plan *work, impel_status (*run_steps)(job *j, plan *work));

#endif
