/* What the benchmark asks of Impel and of each peer. Shared by C, C++ and CUDA sources. */
#ifndef BENCH_CONTESTANT_H
#define BENCH_CONTESTANT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* X(name, C type) for each element type. */
#define ELEMENTS(X) X(u8, uint8_t) X(u32, uint32_t) X(u64, uint64_t) X(f32, float) X(f64, double)

#define ELEMENT_ENUMERATOR(name, T) ELEMENT_##name,
#define ELEMENT_MEMBER(name, T) T name;

typedef enum element { ELEMENTS(ELEMENT_ENUMERATOR) ELEMENT_COUNT } element;

typedef union number {
    ELEMENTS(ELEMENT_MEMBER)
} number;

typedef enum task {
    TASK_COPY,        /* out[i] = in[i] */
    TASK_TRANSFORM,   /* out[i] = -in[i] */
    TASK_REDUCE,      /* the sum, in the element's type */
    TASK_SCAN,        /* inclusive sums */
    TASK_SCAN_BY_KEY, /* inclusive sums within runs of equal keys */
    TASK_FIND,        /* the index of `needle` */
    TASK_SCATTER,     /* out[map[i]] = in[i] */
    TASK_COPY_IF      /* the elements less than `pivot`, and their count */
} task;

#define TASK_BIT(t) (1u << (t))
#define ALL_TASKS (~0u)

/* The kinds of backend, which decide the peers. */
enum { VENUE_SERIAL = 1, VENUE_THREADS = 2, VENUE_CUDA = 4, VENUE_OTHER = 8 };

/* One call. The arrays are in the backend's memory, and the same for every contestant. */
typedef struct problem {
    task what;
    element type;
    size_t n;
    const void *in;
    const uint32_t *keys, *map;
    void *out;
    number needle, pivot;
    int threads;
    bool user_function; /* for Impel alone: a C++ functor costs what a built-in does */
    const struct impel_policy *policy;
} problem;

/* What a call returns to the host. */
typedef struct answer {
    number sum;
    size_t index; /* or count */
} answer;

/* Both functions return NULL, or a message on failure. */
typedef struct contestant {
    const char *name;
    unsigned venues, tasks;
    const char *(*prepare)(const problem *p);        /* untimed, before the first run of a problem; may be NULL */
    const char *(*run)(const problem *p, answer *a); /* returns when the work is finished */
} contestant;

extern const contestant impel_contestant;

/* A peer that was not built has the address NULL. */
extern const contestant thrust_serial_peer __attribute__((weak)), thrust_openmp_peer __attribute__((weak)),
    thrust_tbb_peer __attribute__((weak)), parallel_stl_peer __attribute__((weak)), memcpy_peer __attribute__((weak)),
    thrust_cuda_peer __attribute__((weak)), cub_peer __attribute__((weak)), cuda_memcpy_peer __attribute__((weak));

#ifdef __cplusplus
}
#endif

#endif
