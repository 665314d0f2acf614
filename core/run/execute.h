/* This runs a plan on a backend. */
#ifndef IMPEL_CORE_EXECUTE_H
#define IMPEL_CORE_EXECUTE_H

#include "core/plan/plan.h"
#include "core/system/policy.h"

/* Runs the plan and waits for its work, unless the policy has a pending event that can take the job. */
impel_status execute(const policy *p, plan *work, const char *algorithm);

/* Waits for everything that the call follows. Host memory is touched at once, not in stream order, so this comes first.
 */
impel_status catch_up(const policy *p);

#endif
