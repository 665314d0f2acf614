/* This declares the innermost loops of sorting and merging. They are built like those of ../loops.h. */
#ifndef IMPEL_CPU_SORT_LOOPS_H
#define IMPEL_CPU_SORT_LOOPS_H

#include "backends/common/sizes.h"
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/tuning/tuning.h"

/* An item is a key and the value beside it. In a sort without values, their width is 0. */
enum { KEYS, VALUES };
typedef struct items {
    char *column[2];
} items;

/* The radix sort orders numbers by their radix keys. A radix key is an unsigned integer of the number's width, and
 * equivalent numbers have the same one. */
typedef struct key_encoding {
    size_t width[2];
    uint64_t flip; /* These bits of a radix key are inverted, for signed integers and for descending order. */
} key_encoding;

typedef struct key_range {
    uint64_t least; /* The least and the greatest are radix keys. */
    uint64_t greatest;
    bool falls; /* Some key belongs before its predecessor. */
    bool rises; /* Some key belongs after its predecessor. */
} key_range;

/* A key's digit is (x - least) >> shift, cut to `bits`. Here x is the radix key, or if `remapped` is set a function of
 * it, which never falls but may give different radix keys the same value. */
typedef struct digit {
    uint64_t least;
    uint64_t extent; /* This is the greatest x minus the least. */
    unsigned shift;
    unsigned bits; /* A digit that is given to a loop has at most 16 bits. */
    bool remapped;
    uint64_t pivot;
    bool clamped; /* A radix key is first brought to at least `floor` and at most `ceiling`. */
    uint64_t floor;
    uint64_t ceiling;
} digit;

typedef struct key_loops {
    uint64_t (*radix_key)(const key_encoding *r, const void *key);
    /* The first chooses the parameter of the remapping for keys like these, and the second remaps a radix key. */
    uint64_t (*pivot)(key_range found, uint64_t median);
    uint64_t (*remap)(uint64_t radix_key, uint64_t pivot);
    key_range (*find_range)(const key_encoding *r, size_t n, const void *keys);
    /* Returns whether the keys are free of -0 and NaN, so that equivalent ones have the same bits. */
    bool (*are_canonical)(size_t n, const void *keys);
    void (*digits)(const key_encoding *r, size_t n, const void *keys, digit d, uint16_t *digits);
    /* Counts, for each of at most TINY_KEYS keys, how many belong before it. It may write TINY_KEYS counts. */
    void (*count_smaller)(const key_encoding *r, size_t n, const void *keys, uint16_t *targets);
    /* Sorts the items from `first` >= 1 on by insertion. It stops at a key that is further than INSERTION_REACH from
     * where it belongs, and returns its position, or else n. */
    size_t (*insert)(const key_encoding *r, size_t first, size_t n, items at);
    /* Writes n times the integer that has this radix key. */
    void (*fill)(const key_encoding *r, size_t n, void *keys, uint64_t radix_key);
} key_loops;

/* These are software write-combining buffers. They collect one column's elements for each bucket, and write them in
 * whole cache lines. */
typedef struct write_combiner {
    size_t width;
    bool non_temporal; /* Full buffers are written with non-temporal stores. */
    char *to;          /* This is the column's position 0. */
    char *buffers;     /* Each bucket has COMBINING_BYTES here. */
    uint32_t *next;    /* This is the index of each bucket's next element, modulo the buffer's length. */
    size_t *written;   /* This is the offset in `to` of the first element in each bucket's buffer. */
} write_combiner;

typedef struct scatter_loops {
    /* Adds the digits to the counts. Meanwhile it prefetches n elements of `width` bytes at the address `soon`, which
     * need not exist. */
    void (*count_digits)(size_t n, const uint16_t *digits, uint32_t *counts, uintptr_t soon, size_t width);
    /* Returns the sum of the counts that are above `most`. */
    size_t (*oversized)(size_t buckets, const uint32_t *counts, uint32_t most);
    /* Turns counts into the positions where their buckets start. */
    void (*starts)(size_t buckets, uint32_t *counts);
    /* Moves item i to position next[digits[i]]++. */
    void (*scatter)(const key_encoding *r, size_t n, const uint16_t *digits, uint32_t *next, items from, items to);

    /* These scatter one column through write-combining buffers, each bucket from its position in `starts` on. */
    void (*open)(const write_combiner *b, size_t buckets, const size_t *starts);
    void (*collect)(const write_combiner *b, size_t n, const uint16_t *digits, const void *from);
    void (*close)(const write_combiner *b, size_t buckets);

    /* Moves another column as an impel_merge_loop moved the keys. */
    void (*permute)(size_t merges, const void *a, size_t na, const void *b, size_t nb, void *out,
                    const unsigned char *sides, size_t width);
} scatter_loops;

/* This is for canonical keys of four or eight bytes, without values. */
typedef struct vector_quicksort {
    /* Sorts the keys in buffers[0] into `to`, which is one of the buffers. */
    void (*sort)(const key_encoding *r, bool floating, size_t n, char *const buffers[2], char *to);
    /* Sorts segments of at most `network_bytes` each. The first starts at `from`, which may be `to`. */
    void (*sort_segments)(const key_encoding *r, bool floating, size_t count, const uint64_t *offsets, const char *from,
                          char *to);
    size_t network_bytes; /* It sorts this much in registers, faster than any other way. */
    bool outruns_passes;  /* The vectors are so wide that it is faster than LSD passes even if no key repeats. */
} vector_quicksort;

/* Sorts n >= SIMD_MIN_KEYS canonical keys without values, of which none is further than SIMD_REACH from where it
 * belongs, into `to`. */
typedef void simd_insertion_loop(const key_encoding *r, bool floating, size_t n, const void *from, void *to);

/* A group is the equivalent keys in a merge. Positions are relative to a chunk, and the group may start before that. */
typedef struct key_group {
    ptrdiff_t first;
    ptrdiff_t from_a; /* This many of its keys come from a. */
} key_group;

typedef struct set_loops {
    /* Flags the keys that have a partner on the other side, as far as n keys show. `starts` flags the first key of each
     * group. *group is the group before them, and becomes the last. */
    void (*pair)(size_t n, const unsigned char *sides, const unsigned char *starts, key_group *group,
                 unsigned char *paired);
    /* Turns those flags into whether the operation keeps the key. */
    void (*keep)(size_t n, impel_merge_kind kind, const unsigned char *sides, unsigned char *flags);
} set_loops;

typedef const key_loops *const key_table[IMPEL_KIND_COUNT];

extern key_table generic_keys, avx2_keys, avx512_keys;
extern const scatter_loops generic_scatters, avx2_scatters;
extern const set_loops generic_sets, avx2_sets;
simd_insertion_loop avx2_simd_insertion, avx512_simd_insertion;
extern const vector_quicksort avx2_quicksort, avx512_quicksort;

/* Calls `function` with a last argument that is a constant if `width` is that of a key or of a sort's value, so that
 * its memcpy becomes one move. */
#define WITH_CONSTANT(width, function, ...)      \
    ((width) == 4    ? function(__VA_ARGS__, 4)  \
     : (width) == 8  ? function(__VA_ARGS__, 8)  \
     : (width) == 16 ? function(__VA_ARGS__, 16) \
     : (width) == 2  ? function(__VA_ARGS__, 2)  \
     : (width) == 1  ? function(__VA_ARGS__, 1)  \
                     : function(__VA_ARGS__, width))

#endif
