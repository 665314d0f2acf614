/* The benchmark's parts: options, data, checks, timing and the report. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "contestant.h"

#include <impel/impel.h>

#include <stdio.h>

enum { MAX_CONTESTANTS = 16, MAX_LIST = 32, MAX_LOG2 = 30, KEY_RUN = 37 };

/* options.c */

typedef struct row {
    const char *name;
    task what;
    bool user_function;
} row;

typedef struct options {
    const char *backend, *csv;
    const row *rows[MAX_LIST];
    element types[MAX_LIST];
    int sizes[MAX_LIST]; /* log2 of the length */
    int row_count, type_count, size_count;
    int threads;    /* 0: all */
    double seconds; /* of timed calls for each contestant and row */
    bool peers;
} options;

/* Exits after --help or a mistake. */
options parse_options(int argc, char **argv);

/* parallel.c */

enum { CHUNKS = 256 };

/* The processors that this process may use. */
int processor_count(void);

/* Calls `body` on each of CHUNKS consecutive pieces of [0, n), on all processors. */
void for_chunks(size_t n, void (*body)(void *context, int chunk, size_t begin, size_t end), void *context);

/* workload.c */

/* The arrays for one type and length. */
typedef struct workload {
    impel_policy policy;
    unsigned venue;
    element type;
    int log2;
    size_t n;
    impel_vector *in, *out, *keys, *map;
    impel_vector *mirror; /* host memory through which a device's arrays are filled and read */
    impel_vector *arena;  /* device memory for the counting allocator */
} workload;

const char *element_name(element type);
impel_type element_type(element type);

/* Prints Impel's message and exits, unless `status` is IMPEL_OK. */
void require(impel_status status);

workload workload_new(impel_policy policy, unsigned venue, element type, int log2);
void workload_free(workload *w);

/* The row's call, with the arrays that it needs filled. */
problem workload_problem(workload *w, const row *r, int threads);

/* Overwrites the output, so that no contestant passes on another's result. */
void workload_spoil(workload *w);

/* The output, readable by the host. */
const void *workload_output(workload *w);

/* check.c */

bool is_correct(workload *w, const problem *p, const answer *a);

/* scratch.c */

/* The most bytes that Impel's call holds at once; SIZE_MAX if it fails. */
size_t peak_scratch(workload *w, const problem *p);

/* measure.c */

typedef struct timing {
    double seconds; /* the median */
    int samples;    /* 0: the contestant lacks the row, or failed */
    bool failed;
} timing;

/* Checks and times each contestant, of which Impel is the first, for about `seconds`. */
void measure(workload *w, const problem *p, const contestant *const *field, int count, double seconds, timing *times);

/* report.c */

typedef struct report {
    const contestant *field[MAX_CONTESTANTS];
    int count, threads;
    impel_policy policy;
    FILE *csv;
} report;

void report_begin(const report *r);
void report_row(const report *r, const workload *w, const row *which, const timing *times, size_t scratch);

#endif
