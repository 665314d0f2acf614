/* Assertions that a fast path ran.
 *
 * A backend names each path that it chooses with impel_trace("path: NAME"). A suite that says `RECORD_PATHS;` at file
 * scope turns the trace on, and keeps those names in place of printing them. */
#ifndef IMPEL_TESTS_PATHS_H
#define IMPEL_TESTS_PATHS_H

#include "tests/support/expect.h"

void paths_record(void);

/* The trace level is read at the first call, so it is set before main. */
#define RECORD_PATHS                                                     \
    __attribute__((constructor)) static void record_paths_of_suite(void) \
    {                                                                    \
        paths_record();                                                  \
    }                                                                    \
    void paths_record(void)

/* Forgets the paths taken so far. Call it before the work that an assertion is about, because under CK_FORK=no the
 * record still holds the paths of earlier tests. */
void forget_paths(void);

/* Returns how often a path was taken whose whole name matches the pattern, in which * stands for anything. */
size_t path_count(const char *pattern);

/* A path that matches the pattern was taken, or was not. A failure lists the paths that were. */
#define expect_path(pattern) expect_path_at(__FILE__, __LINE__, (pattern), true)
#define expect_no_path(pattern) expect_path_at(__FILE__, __LINE__, (pattern), false)
void expect_path_at(const char *file, int line, const char *pattern, bool taken);

/* Returns the size of the vectors in the CPU backends' table of loops, or 0 for the generic one. */
size_t vector_bytes(void);

#endif
