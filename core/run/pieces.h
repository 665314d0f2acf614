/* This runs a call in pieces, once its staged memory has proved too large for the device. */
#ifndef IMPEL_CORE_PIECES_H
#define IMPEL_CORE_PIECES_H

#include "core/plan/plan.h"
#include "core/system/policy.h"

/* Runs a new plan of a call that has just failed, after asking for `wanted` bytes, and waits for it. `arguments` are
 * those of its planner. If the plan cannot run in pieces, that failure stands, and its message says why. */
impel_status execute_in_pieces(const policy *p, plan *work, const char *algorithm, const void *arguments,
                               size_t wanted);

#endif
