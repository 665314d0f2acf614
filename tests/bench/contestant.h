/* This is what the benchmark asks of Impel and of each peer. C, C++ and CUDA sources share it. */
#ifndef BENCH_CONTESTANT_H
#define BENCH_CONTESTANT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A record is ordered by its key, and is added and negated member by member. */
typedef struct record {
    uint64_t key, payload;
} record;

/* These lists call X(name, C type) for each element type. */
#define NUMBERS(X) X(u8, uint8_t) X(u32, uint32_t) X(u64, uint64_t) X(f32, float) X(f64, double)
#define ELEMENTS(X) NUMBERS(X) X(rec16, record)

#define ELEMENT_ENUMERATOR(name, T) ELEMENT_##name,
#define ELEMENT_MEMBER(name, T) T name;

typedef enum element { ELEMENTS(ELEMENT_ENUMERATOR) ELEMENT_COUNT } element;

typedef union any_element {
    ELEMENTS(ELEMENT_MEMBER)
} any_element;

typedef enum task {
    TASK_COPY,             /* Sets out[i] = in[i]. */
    TASK_TRANSFORM,        /* Sets out[i] = -in[i]. */
    TASK_STAGING,          /* Does the same with both arrays in pageable host memory. */
    TASK_REDUCE,           /* Gives the sum, in the element's type. */
    TASK_CHAIN,            /* Gives the sum of the squares of CHAIN_FACTOR * in[i] + aux[i]. */
    TASK_MIN_ELEMENT,      /* Gives the index of the first least element. */
    TASK_FIND,             /* Gives the index of `needle`. */
    TASK_SCAN,             /* Stores inclusive sums. */
    TASK_SCAN_BY_KEY,      /* Stores inclusive sums within runs of equal aux. */
    TASK_REDUCE_BY_KEY,    /* Stores the sum of each such run, with its key in aux_out, and gives their count. */
    TASK_SEGMENTED_REDUCE, /* Stores the sums of m segments, whose offsets are aux. */
    TASK_HISTOGRAM,        /* Counts BINS even bins in aux_out. They span 256 for bytes, or else HISTOGRAM_SPAN. */
    TASK_SCATTER,          /* Sets out[aux[i]] = in[i]. */
    TASK_COPY_IF,          /* Stores the elements less than `pivot`, and gives their count. */
    TASK_PARTITION,        /* Does the same in any order, and stores the others in aux_out. */
    TASK_UNIQUE,           /* Stores the first of each run, and gives their count. */
    TASK_LOWER_BOUND,      /* Stores the positions of the m needles in aux. */
    TASK_MERGE,            /* Merges the two halves of `in`. So do the set operations, which give a count. */
    TASK_SET_UNION,
    TASK_SET_INTERSECTION,
    TASK_SET_DIFFERENCE,
    TASK_SET_SYMMETRIC_DIFFERENCE,
    TASK_TOP_K, /* Stores the m least elements in order, and may use the rest of `out`. */
    /* The following work in place: `out` starts as a copy of `in`, and for sort_by_key aux_out as one of aux. */
    TASK_SORT,
    TASK_SORT_BY_KEY,
    TASK_STABLE_SORT, /* It has a comparator that the library cannot see through. */
    TASK_SEGMENTED_SORT,
    TASK_NTH_ELEMENT /* It selects the element at position m. */
} task;

enum { CHAIN_FACTOR = 3, BINS = 256, HISTOGRAM_SPAN = 1 << 24 };

#define BIT(index) (1u << (index))
#define TASK(name) BIT(TASK_##name)
#define ONLY_U32 BIT(ELEMENT_u32)
#define EVERY (~0u)

/* Peers are slow to compile, so only these and sort are built for every element type. */
#define STREAMING_TASKS \
    (TASK(TRANSFORM) | TASK(REDUCE) | TASK(SCAN) | TASK(SCAN_BY_KEY) | TASK(REDUCE_BY_KEY) | TASK(COPY_IF))
#define SET_TASKS (TASK(SET_UNION) | TASK(SET_INTERSECTION) | TASK(SET_DIFFERENCE) | TASK(SET_SYMMETRIC_DIFFERENCE))

/* The kind of backend decides the peers. */
enum { VENUE_SERIAL = 1, VENUE_THREADS = 2, VENUE_CUDA = 4, VENUE_OTHER = 8, VENUE_CPU = VENUE_SERIAL | VENUE_THREADS };

/* A problem is one call. The arrays are in the backend's memory, and the same for every contestant. */
typedef struct problem {
    task what;
    element type;
    size_t n, m;
    const void *in;
    const uint32_t *aux;
    void *out;
    uint32_t *aux_out;
    any_element needle, pivot;
    int threads;
    bool user_function; /* Only Impel heeds it, since a C++ functor costs what a built-in does. */
    bool reproducible;  /* Impel sums with impel_reproducible_plus. */
    const struct impel_policy *policy;
    int key_bits; /* A peer's radix sort may be told that only this many low bits are in use. */
} problem;

/* An answer is what a call returns to the host. */
typedef struct answer {
    any_element sum;
    size_t index;     /* It is an index or a count. */
    bool rest_in_out; /* A partition's other elements follow the first in `out`. */
    bool only_copied; /* In place of staging, `in` went to the device and came back unchanged. */
} answer;

/* Both functions return NULL, or a message on failure. Several entries may share a name, with different tasks. */
typedef struct contestant {
    const char *name;
    unsigned venues, tasks, types;
    /* It may be NULL. It runs untimed, before a problem's first run. */
    const char *(*prepare)(const problem *p);
    const char *(*run)(const problem *p, answer *a); /* It returns when the work is finished. */
} contestant;

/* Each peer that is linked calls this before main. It keeps a copy, and returns true. */
bool enter_peer(contestant peer);

#ifdef __cplusplus
}
#endif

#endif
