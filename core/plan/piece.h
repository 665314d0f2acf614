/* A plan with one long step can run in pieces, each over some of that step's positions. These functions turn the whole
 * plan into that of a piece, which goes on from the carry of the pieces before it, and into an ending, which stores the
 * results. The carry lies in host memory and is staged, so a piece that fails leaves it as it was.
 *
 * A carry would change how a fold groups its operands. Where that can show, and in a scan by key, each piece keeps the
 * whole step, the backend runs a window of it, and the last piece is the ending. */
#ifndef IMPEL_CORE_PIECE_H
#define IMPEL_CORE_PIECE_H

#include "core/plan/window.h"

typedef struct progress {
    size_t step; /* This is the number of the long step. */
    size_t n;
    roles roles;
    bool in_windows;
    impel_window window;
    size_t carry_size;
    unsigned char *carry;  /* The caller provides this, zeroed and aligned to 64. */
    size_t done;           /* The pieces so far have covered this many positions. */
    size_t produced;       /* This is a compaction's count so far, or the first position that may be a match. */
    uint64_t answer;       /* A piece stores its own count, or its first match, here. */
    uint64_t positions[2]; /* These are the least and the greatest element so far. */
} progress;

/* Starts the progress of a whole plan, and returns NULL. Otherwise it returns why the plan cannot run in pieces. */
const char *progress_start(progress *g, plan *p);

/* Turns the whole plan into the piece of the next `length` positions. `arguments` are those of its planner. A first
 * piece in windows may be empty, and then asks the backend for its granule. */
void plan_piece(plan *p, progress *g, size_t length, const void *arguments);

/* Notes that such a piece has run. */
void progress_advance(progress *g, step_kind kind, size_t length);

/* Turns the whole plan into its ending, which may have no steps. */
void plan_ending(plan *p, progress *g);

#endif
