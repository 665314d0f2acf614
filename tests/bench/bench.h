/* This declares the benchmark's parts: the plan, the data and the checks. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "tests/bench/data.h"
#include "tests/bench/harness.h"

enum { MAX_TOP = 1024 };

/* rows.c */

typedef struct row {
    const char *name;
    task what;
    unsigned types;
    source in, aux;
    bool user_function; /* The row is timed against the built-in, in place of peers. */
    bool reproducible;  /* It sums with impel_reproducible_plus, and is timed against impel_plus in the same way. */
} row;

/* The list ends with a row that has no name. */
extern const row rows[];

const char *element_name(element type);
impel_type element_type(element type);

/* options.c */

/* The cases are all combinations of these lists, which are separated by commas. */
typedef struct selection {
    const char *rows, *types, *sizes;
    unsigned venues;
    int milliseconds;
    bool misaligned, scaling, compilation;
} selection;

typedef struct options {
    const char *backend, *csv, *preset;
    const char *first_call; /* It names the variant if only each case's first call is timed. */
    selection chosen;
    int threads, largest;
    bool peers, all_peers;
} options;

/* It exits after --help or a mistake. */
options parse_options(int argc, char **argv);

/* plan.c */

/* A case is one line of the report. */
typedef struct bench_case {
    const row *row;
    element type;
    int log2, threads;
    double seconds; /* Each contestant's calls are timed for this long. */
    bool misaligned, scaling, peers, all_peers;
} bench_case;

typedef struct plan {
    bench_case *cases;
    size_t count;
    const char *compiled_rows; /* The first call of these rows is timed in new processes. It may be NULL. */
} plan;

/* Exits after a mistake in the options. */
plan make_plan(const options *o, unsigned venue);

/* These functions are in arrays.c. Each works on the host's threads if `device` is NULL. */

impel_status fill_array(const impel_policy *device, contents c, void *array, size_t n);
impel_status copy_bytes(const impel_policy *device, const void *from, void *to, size_t size);
impel_status spoil_bytes(const impel_policy *device, void *array, size_t size);
impel_status digest_array(const impel_policy *device, output o, size_t n, uint64_t *digest);

/* workload.c */

/* A buffer is memory that only grows. */
typedef struct buffer {
    impel_vector *vector;
    bool on_host;
} buffer;

/* A workload holds the arrays, which serve one case after another. */
typedef struct workload {
    impel_policy backend;
    unsigned venue;
    buffer in, aux, out, aux_out, arena;
    /* The members below describe the current case. */
    impel_policy policy;
    const impel_policy *device; /* It is NULL when the arrays are in host memory. */
    contents in_holds, aux_holds;
    problem problem;
} workload;

impel_status reserve(const workload *w, buffer *b, size_t size, bool on_host);
impel_status workload_load(workload *w, const bench_case *c);

/* Gives a task that works in place its input again. */
impel_status workload_restore(const workload *w);
void workload_free(workload *w);

/* expect.c */

typedef struct expectation {
    size_t length;                 /* The output has this length. */
    uint64_t scalar;               /* It is a sum or an index. */
    uint64_t digest, other_digest; /* The second is that of a partition's rest, or of a copy in place of staging. */
} expectation;

/* Computes the expected result with plain loops over the data's definition. */
expectation expect(const workload *w);

/* check.c */

/* Overwrites the outputs, so that no contestant passes on another's result. */
void spoil(const workload *w, const expectation *e, answer *a);
bool is_correct(const workload *w, const expectation *e, const answer *a);

/* impel.c */

/* The second ignores a problem's wish for a user function. */
extern const contestant impel_contestant, built_in_contestant;

/* scratch.c */

/* Returns the most bytes that Impel's call holds at once, or SIZE_MAX if it fails. */
size_t peak_scratch(workload *w, const expectation *e);

/* measure.c */

/* These hold the contest of the loaded case; see time_contest and time_first_call. */
void measure(const workload *w, const expectation *e, double seconds, standings *o);
void measure_first_call(const workload *w, const expectation *e, standings *o);

/* field.c */

/* Who takes part in a case, with nothing timed. */
standings field_of(const bench_case *c, unsigned venue);

/* Leaves out the peers that were far behind another on a problem `growth` times smaller, and would now take long. */
void leave_out_hopeless(standings *o, const standings *trial, double growth);

/* compilation.c */

/* Compiles the plan's GPU kernels on all processors, by running each case once. */
void compile_ahead(const plan *p, impel_policy backend, unsigned venue);

/* Times first calls in two new processes, with an empty kernel cache and then with the first one's. */
bool time_compilation(const options *o, const char *row_list);

#endif
