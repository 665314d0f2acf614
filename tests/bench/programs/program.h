/* This is what the benchmark asks of a whole program. C and CUDA sources share it.
 *
 * A program is a folder of new files; follow tpch_q6. The build finds them by name:
 *
 *     data.h          numbers the arrays
 *     data.c          declares the arrays, fills the inputs, and enters the program
 *     impel.c         is the program as a reader of the manual writes it, with no flags beyond -O2
 *     openmp.c        is the hand-written peer at -O3 -march=native, or at -Ofast if it is named openmp_fast.c
 *     cuda.cu         is the peer on a GPU, or a limit such as reading the inputs once
 *
 * Every side's outputs are compared with those of the side named "openmp". A program must work from 2^10 elements. */
#ifndef BENCH_PROGRAMS_PROGRAM_H
#define BENCH_PROGRAMS_PROGRAM_H

#include "tests/bench/contestant.h"

#include <impel/impel.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_ARRAYS = 32, MAX_SIZES = 8, MAX_VARIANTS = 8, MAX_BUFFERS = 16 };

/* An instance is a program at one size, with its arrays in the memory of one backend. All sides use the same arrays. */
typedef struct instance {
    size_t n;               /* It is 2 to the power of the chosen size. The program decides what it counts. */
    size_t parameter;       /* It is the variant's. */
    size_t size[MAX_SIZES]; /* The generator may leave other sizes here. */
    int threads;            /* OpenMP's default team already has this many. */
    void *at[MAX_ARRAYS];   /* These are the arrays' addresses. */
    size_t length[MAX_ARRAYS];
    size_t count; /* A side stores here how many elements of its counted outputs it wrote. */
    impel_policy policy;
    struct instance_memory *memory;
} instance;

/* These declare array number k. A side leaves the inputs alone, and writes the parts of each output that the reference
 * writes. */

/* Returns zeroed host memory for the generator to fill. */
void *add_input(instance *d, int k, impel_type type, size_t length);

/* A float or a double may differ from the reference by `tolerance` times the larger of 1 and its magnitude. Any other
 * type must have the same bytes. */
void add_output(instance *d, int k, impel_type type, size_t length, double tolerance);

/* Only its first d->count elements are compared. */
void add_counted_output(instance *d, int k, impel_type type, size_t length, double tolerance);

/* Any side may use it for anything. */
void add_work(instance *d, int k, impel_type type, size_t length);

/* Returns array k as the range of its vector. */
impel_range array(const instance *d, int k);

/* Returns a peer's buffer number k in the backend's memory. It only grows, so a warm call allocates nothing. */
void *peer_buffer(instance *d, int k, size_t bytes);

/* Returns the same pseudo-random bits for the same stream and index. */
uint64_t random_bits(uint64_t stream, uint64_t index);

/* A variant is a line of the report, named PROGRAM_VARIANT. */
typedef struct variant {
    const char *name;
    size_t parameter;
} variant;

typedef struct program {
    const char *name;
    void (*generate)(instance *d);
    int cpu_log2, gpu_log2;         /* These are the default sizes, or 0 for none. A line should take under a second. */
    int cached_log2;                /* If this is not 0, a CPU also runs this size by default. */
    variant variants[MAX_VARIANTS]; /* There may be none. */
} program;

/* Runs the program once, and returns when it has finished: NULL, or a message on failure. */
typedef const char *side_function(instance *d);

/* These keep a copy, and return true. A side with no program's name takes part in all. A limit is timed, but it
 * computes nothing that is checked. */
bool enter_program(program p);
bool enter_side(const char *program_name, const char *name, unsigned venues, side_function *run);
bool enter_limit(const char *program_name, const char *name, unsigned venues, side_function *run);

#ifdef __cplusplus
}
#endif

/* Each C file enters what it defines with one of these, before main. */
#define BEFORE_MAIN(call)                                \
    __attribute__((constructor)) static void enter(void) \
    {                                                    \
        call;                                            \
    }                                                    \
    extern int entered_before_main
#define ENTER_PROGRAM(...) BEFORE_MAIN(enter_program((program){__VA_ARGS__}))
#define ENTER_IMPEL(program_name, run) BEFORE_MAIN(enter_side(program_name, "impel", EVERY, run))
#define ENTER_OPENMP(program_name, run) BEFORE_MAIN(enter_side(program_name, "openmp", VENUE_CPU, run))

/* Returns from Impel's side with the message if the call fails. */
#define CHECKED(call)                  \
    do {                               \
        if (call)                      \
            return impel_last_error(); \
    } while (0)

#endif
