/* These functions narrow a plan's memory and indices to a window of its positions. */
#ifndef IMPEL_CORE_WINDOW_H
#define IMPEL_CORE_WINDOW_H

#include "core/plan/plan.h"

/* A role says at which positions a node is evaluated. The first three move with the window. */
typedef enum role {
    ROLE_INPUT,   /* They are those of the long step. */
    ROLE_KEPT,    /* They are those of the elements that a compaction keeps. */
    ROLE_REJECTS, /* They are those of the elements that it does not keep. */
    ROLE_WHOLE,   /* They may be any, in every window. */
    ROLE_RESULT,  /* They may be any, after the last window. */
} role;

enum { MOVING_ROLES = ROLE_WHOLE };

/* Each node has a bit for each of its roles. */
typedef struct roles {
    uint8_t of[IMPEL_MAX_EXPRESSIONS];
    bool looks_ahead; /* The step also reads the position after its window, as a scan by key does. */
} roles;

/* These give a role to nodes, and to all that they are computed from. A null node is ignored. */
void give_role(roles *r, const impel_expr *e, role given);
void give_tuple_role(roles *r, const impel_tuple *tuple, role given);
void give_sink_role(roles *r, const impel_sink *sink, role given);
void give_copy_role(roles *r, const impel_copy_task *task, role given);

/* Returns whether a plan with these roles can be narrowed. */
bool has_windows(const plan *p, const roles *r);

/* Makes position 0 of each moving role stand for its origin, and leaves the plan only the memory that `length`
 * positions use, and that of ROLE_RESULT if it `keeps_results`. */
void narrow_to_window(plan *p, const roles *r, const size_t origins[MOVING_ROLES], size_t length, bool keeps_results);

/* Moves the origins of a narrowed plan on by that many positions, modulo 2^64. */
void move_window(plan *p, uint64_t positions);

/* Leaves the plan only the memory of ROLE_RESULT. */
void narrow_to_results(plan *p, const roles *r);

#endif
