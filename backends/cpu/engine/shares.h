/* A brief task that is one cheap loop over contiguous memory needs no engine, no chunks and no scratch. Each thread
 * calls the loop once, on the same share in every call.
 *
 * A thread waits for each line of memory that the calling thread has just written, and the caller waits to get it back
 * in the next call. So such a task copies all that its threads need into one small struct, which starts with these. */
#ifndef IMPEL_CPU_SHARES_H
#define IMPEL_CPU_SHARES_H

#include "backends/cpu/engine/schedule.h"
#include "backends/cpu/processor/team.h"

typedef struct fixed_shares {
    const cpu_team *team;
    size_t n;
    size_t length; /* Only the last share may be shorter. */
    void (*visit)(const struct fixed_shares *all, size_t share, size_t first, size_t count);
} fixed_shares;

/* Returns into how many shares to cut n elements that each move `bytes`. It is 1 if the calling thread is quicker
 * alone, and 0 if the shares would take so long that threads should help each other. */
static inline size_t share_count(const impel_job *job, size_t n, size_t bytes)
{
    const size_t threads = job->context ? (size_t)threads_for(job, n, bytes) : 1;
    if (threads == 1 || (job->threshold == SIZE_MAX && n / threads < LEAST_SHARE_BYTES / bytes))
        return 1;
    return n / threads <= BRIEF_BYTES / bytes ? smaller(threads, n) : 0;
}

/* Visits at most that many shares, of which none is empty, and returns their number. The caller has set `visit`. */
size_t visit_fixed(fixed_shares *all, const impel_job *job, size_t n, size_t count);

#endif
