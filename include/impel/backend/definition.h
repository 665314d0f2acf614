/* IMPEL_FUNCTION, IMPEL_ACTION and IMPEL_SHARED record these things for backends: loops for a CPU, and text for a
 * GPU. */
#ifndef IMPEL_BACKEND_DEFINITION_H
#define IMPEL_BACKEND_DEFINITION_H

#include "../detail/host_compiler.h"
#include "../types.h"

/* A uniform parameter of at most this many bytes is passed to a map loop as a full array, since a stride of 0 chosen at
 * run time would stop vectorisation. */
enum { IMPEL_MAX_BROADCAST = 16 };

/* Map and fold loops come in variants: for any processor, for AVX2 with FMA, and for AVX-512 with VL, BW and DQ. One
 * that was not compiled repeats the one before it. */
enum { IMPEL_LOOP_VARIANTS = 3 };

/* A map loop sets out[i] = f(in[0][i], in[1][i], ...) for i < n. `out` overlaps no input. A parameter k of more than
 * IMPEL_MAX_BROADCAST bytes with bit k of `uniform` set is read at in[k][0]. */
typedef void impel_map_loop(size_t n, void *out, const void *const *in, unsigned uniform);

/* A map loop for calls in which some parameters need no array. It ignores its last argument, which must be 0, and n is
 * from 1 to INT_MAX. Bit k of each mask stands for parameter k, and where either has it, in[k] points to a single
 * value. */
typedef struct impel_special_map {
    uint16_t uniform; /* These have that value at every position. */
    /* These start at that value. An integer then grows by one, and must not overflow if it is an int. A pointer grows
     * by one of the elements that it points to. */
    uint16_t consecutive;
    impel_map_loop *loop[IMPEL_LOOP_VARIANTS]; /* All are NULL if the signature has no use for the loop. */
} impel_special_map;

/* A fold loop sets *result = in[0] op ... op in[n - 1] for n >= 1, grouped by n alone. bound[k] points to parameter k,
 * for k >= 2. */
typedef void impel_fold_loop(size_t n, const void *in, void *result, const void *const *bound);

/* Sets out[s] to the fold of *init and segment s, which has offsets[s + 1] - offsets[s] elements. The segments lie end
 * to end in `in`. Long ones are given to `fold`, which is a fold loop of the same operator. */
typedef void impel_segment_loop(size_t count, const uint64_t *offsets, const void *in, const void *init, void *out,
                                impel_fold_loop *fold, const void *const *bound);

/* Continues a scan from *carry and leaves the running value there; `out` may be `in`. Without `init` it is inclusive
 * and restarts at each i with cuts[i]. With `init` it is exclusive and restarts after each such i. `cuts` may be NULL.
 */
typedef void impel_scan_loop(size_t n, const void *in, void *out, void *carry, const unsigned char *cuts,
                             const void *init, const void *const *bound);

/* Sets table[slots[i]] = table[slots[i]] op in[i] for each i < n in turn. A slot whose flag in `started` is 0 takes the
 * element as it is, and gets the flag 1. It returns how many did. `started` may be NULL if there is no such slot. */
typedef size_t impel_table_loop(size_t n, const uint32_t *slots, const void *in, void *table, unsigned char *started,
                                const void *const *bound);

/* Merges a's na elements and b's nb into `out`, a's first among equivalent ones, and sets sides[i] to whether out[i] is
 * from b. It does so `merges` times, each na + nb elements further on in all four arrays. Whatever the comparator
 * returns, `out` holds each run's elements once and in their order. */
typedef void impel_merge_loop(size_t merges, const void *a, size_t na, const void *b, size_t nb, void *out,
                              unsigned char *sides, const void *const *bound);

/* Sets buckets[i] to the leaf that element i reaches in a search tree, for n >= 8 elements. The `leaves` are a power of
 * two, and node k, from 1 on, has the children 2k and 2k + 1. An element goes right if the node comes before it. With
 * `ties` each leaf has two buckets, and the second is for the elements that do not come before that leaf. */
typedef void impel_bucket_loop(size_t n, const void *in, const void *tree, size_t leaves, bool ties, uint16_t *buckets,
                               const void *const *bound);

/* Sorts each eight of n elements stably into `out`, and sets ranks[i] to where element i went among its eight. n is a
 * multiple of eight. */
typedef void impel_octet_loop(size_t n, const void *in, void *out, unsigned char *ranks, const void *const *bound);

/* Stores from ranks[s * k] on the ranks in segment s of its k least elements, in their stable order, or of all if it
 * has fewer. The segments are as in a segment loop. With `reversed`, k is 1 and the first greatest element is found. */
typedef void impel_least_loop(size_t count, const uint64_t *offsets, const void *in, size_t k, bool reversed,
                              uint64_t *ranks, const void *const *bound);

typedef struct impel_parameter {
    impel_type type;
    impel_type target; /* A pointer points to this type, which is IMPEL_VOID for a void pointer. */
    const void *image; /* Core reads from this the layout of the struct that it is or points to. It may be NULL. */
    bool writes;       /* It is a pointer to something that is not const. */
} impel_parameter;

/* This is one IMPEL_SHARED, in its translation unit's list, which is sorted by `order`. Under impel-share the list has
 * one text, the whole preprocessed file, with line markers and pragmas on lines of their own. */
typedef struct impel_shared_text {
    struct impel_shared_text *next;
    const char *text;
    const char *file;
    int line;
    int order;
    int packing; /* This is the limit that #pragma pack sets where the text starts, or 0. */
} impel_shared_text;

/* This says what the floating-point flags of a function's file allow, from the strictest on. */
typedef enum impel_math {
    IMPEL_MATH_EXACT,    /* Each operation is rounded as written. */
    IMPEL_MATH_CONTRACT, /* A product and a sum may be fused. */
    IMPEL_MATH_FAST      /* The file has -ffast-math. */
} impel_math;

typedef struct impel_definition {
    const char *name;
    const char *file;
    int line;
    int order; /* The function sees the shared texts of a lower order. */
    bool cplusplus;
    unsigned math; /* This is an impel_math. An enum would change the layout under -fshort-enums. */
    impel_host_compiler compiler;
    impel_shared_text *const *shared;
    const char *result_text; /* The three texts have their macros expanded. */
    const char *parameters_text;
    const char *body_text;
    uint64_t *identity; /* Core sets it before a backend sees it. Unlike an address, it is never reused. */
    impel_type result;
    const void *result_image;
    size_t parameter_count;
    const impel_parameter *parameters;
    impel_map_loop *map[IMPEL_LOOP_VARIANTS];
    impel_special_map special_maps[3]; /* The first that suits a call is the fastest. */
    impel_special_map grid_maps[3];    /* These are for one row of a grid of two, three or four axes. */
    /* These, `scan` and `table` are NULL unless the first two parameters have the result's type. */
    impel_fold_loop *fold[IMPEL_LOOP_VARIANTS];
    impel_segment_loop *segments;
    impel_scan_loop *scan;
    impel_table_loop *table;
    /* These are NULL unless the function returns bool and its first two parameters have one type. */
    impel_merge_loop *merge;
    impel_least_loop *least;
    impel_bucket_loop *buckets;
    impel_octet_loop *octets;
} impel_definition;

#endif
