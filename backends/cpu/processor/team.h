#ifndef IMPEL_CPU_TEAM_H
#define IMPEL_CPU_TEAM_H

#include <stdbool.h>

/* A team is a source of threads. A backend that has one puts it in each job's `context`. */
typedef struct cpu_team {
    /* Returns how many threads to plan for, given the number that the policy asked for or 0. */
    int (*size)(int asked);
    /* Calls `work` on at least one and at most `threads` threads, and waits for them. They may wait for each other.
     * Each takes over the calling thread's impel_caller meanwhile. */
    void (*run)(int threads, void (*work)(void *context), void *context);
    /* These return, inside `work`, this thread's number and a bound on those numbers. Each number below both that bound
     * and `threads` calls `work` once. The calling thread is 0, and the others are likely to keep their numbers. */
    int (*member)(void);
    int (*members)(void);
    /* Gives up the core for a moment, while this thread waits for another inside `work`. Returns true if the core is
     * so busy that the thread should leave the remaining work to the others. One thread is never told to. */
    bool (*yield)(void);
} cpu_team;

#endif
