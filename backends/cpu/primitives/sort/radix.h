/* This is the radix sort, which is always stable.
 *
 * An MSD pass distributes a long input by its most significant digit into buckets that fit the cache (radix_msd.c).
 * There one or two LSD passes sort by the next bits, which are enough to tell nearly all keys apart, and an insertion
 * sort does the rest (radix_lsd.c). Digits are taken from the range that the keys really cover, so bits that they share
 * cost nothing. Where the processor has a vector quicksort, that takes the numbers without values on which it is
 * faster: a few hundred, those that repeat, and with AVX-512 also a few thousand, uneven ones, many of four bytes, and
 * those that only one thread sorts. */
#ifndef IMPEL_CPU_SORT_RADIX_H
#define IMPEL_CPU_SORT_RADIX_H

#include "backends/cpu/primitives/sort/sorter.h"

/* These are the tables of an MSD pass. The team has one set, and each thread has its own. */
typedef struct msd_tables {
    key_range *ranges; /* Each share has a range. */
    size_t *positions; /* Each share has a position for each bucket. */
    uint64_t *offsets; /* These are the buckets' offsets. Those of nested passes follow. */
    bool nested;
    bool around_majority; /* The enclosing pass only set one key apart. */
} msd_tables;

typedef struct radix_local {
    key_encoding encoding;
    const key_loops *keys;
    simd_insertion_loop *simd;         /* This is NULL if it cannot be used. */
    const vector_quicksort *quicksort; /* So is this. */
    bool floating;
    bool countable;   /* Equivalent items are identical, so counting them is enough. */
    uint16_t *digits; /* This has room for DIGIT_TILE digits. */
    uint32_t *counts;
    size_t count_room;
    unsigned msd_bits; /* An MSD pass takes at most this many bits. */
    msd_tables tables;
    write_combiner columns[2];
} radix_local;

/* Returns how many counts lsd_sort needs for up to n items, with or without the SIMD insertion sort. */
size_t lsd_counts(size_t n, bool with_simd);
void lsd_sort(const sorter *s, radix_local *local, double_buffer whole);

/* Sorts by the vector quicksort. Returns false, with nothing moved, if that cannot be used. */
bool try_quicksort(const radix_local *local, double_buffer whole);

/* This is the `sort_short` of the radix sort. It takes the segments that fit the quicksort's network. */
size_t sort_short_segments(void *context, double_buffer first, const uint64_t *offsets, size_t count, size_t longest);

static inline bool quicksort_outruns_passes(const radix_local *local)
{
    return local->quicksort && local->quicksort->outruns_passes;
}

/* Copies `count` evenly spaced keys, of at least twice as many, to `sample`. */
void take_sample(const radix_local *local, double_buffer whole, size_t count, void *sample);

/* This is what a sample of TINY_KEYS keys shows of repetition. */
typedef struct repetition {
    size_t repeats; /* This many of its keys equal an earlier one. */
    size_t most;    /* The commonest radix key comes this often. */
    uint64_t commonest;
} repetition;

repetition sampled_repetition(const radix_local *local, double_buffer whole);

/* Adds the keys' digits to `counts`, and meanwhile prefetches as many keys from the address `soon` on. */
void count_digits(const radix_local *local, size_t n, const char *keys, digit d, uint32_t *counts, uintptr_t soon);

/* These return a digit with all the bits in which the keys differ. The first takes it from the radix keys, and the
 * second remaps them if that spreads them better. */
static inline digit linear_digit(key_range found)
{
    const uint64_t extent = found.greatest - found.least;
    return (digit){.least = found.least, .extent = extent, .bits = bits_of(extent)};
}

digit spreading_digit(const radix_local *local, double_buffer whole, key_range found);

/* Returns the highest `bits` bits of a digit, or all of it if it is narrower. */
static inline digit top_bits(digit d, unsigned bits)
{
    const unsigned dropped = d.bits > bits ? d.bits - bits : 0;
    d.shift += dropped;
    d.bits -= dropped;
    return d;
}

static inline size_t buckets_of(digit d)
{
    const uint64_t highest = ((uint64_t)1 << d.bits) - 1;
    return (size_t)(d.extent >> d.shift < highest ? d.extent >> d.shift : highest) + 1;
}

/* Returns whether keys that agree in this digit and all above it are equivalent. */
static inline bool is_last(digit d)
{
    return !d.shift && !d.remapped && !d.clamped;
}

#endif
