/* These loops move elements by their digits, or by the sides that a merge took them from. */
#include "backends/cpu/loops/sort/sort_loops.h"

#include <string.h>

#ifdef AVX2_LOOPS
#include <immintrin.h>
#endif

/* A load that follows a store to an address still unknown may have to wait for it. So each loop over digits works in
 * batches, and makes all of a batch's loads of one kind before the stores that depend on them. Stores leave the core in
 * order, so a scatter prefetches a batch's targets to let their misses overlap. */
enum { BATCH = 8 };
#define IN_BATCHES(n, function, ...)         \
    do {                                     \
        size_t i = 0;                        \
        for (; i + BATCH <= (n); i += BATCH) \
            function(i, BATCH, __VA_ARGS__); \
        for (; i < (n); i++)                 \
            function(i, 1, __VA_ARGS__);     \
    } while (0)

INLINED void read_digits(size_t first, size_t count, const uint16_t *digits, size_t *taken)
{
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++) {
        taken[k] = digits[first + k];
        __asm__ volatile("" : "+r"(taken[k]));
    }
}

/* Sets taken[k] to next[digits[first + k]]++ for each k below `count`. */
INLINED void take_positions(size_t first, size_t count, const uint16_t *digits, uint32_t *next, size_t *taken)
{
    read_digits(first, count, digits, taken);
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++)
        taken[k] = next[taken[k]]++;
}

INLINED void count_batch(size_t first, size_t count, const uint16_t *digits, uint32_t *counts, uintptr_t soon,
                         size_t width)
{
    size_t unused[BATCH];
    __builtin_prefetch((const void *)(soon + first * width));
    if (width > 8)
        __builtin_prefetch((const void *)(soon + (first + count / 2) * width));
    take_positions(first, count, digits, counts, unused);
}

static void count_digits(size_t n, const uint16_t *digits, uint32_t *counts, uintptr_t soon, size_t width)
{
    IN_BATCHES(n, count_batch, digits, counts, soon, width);
}

static size_t oversized(size_t buckets, const uint32_t *counts, uint32_t most)
{
    uint32_t sum = 0;
    for (size_t d = 0; d < buckets; d++)
        sum += counts[d] > most ? counts[d] : 0;
    return sum;
}

static void starts(size_t buckets, uint32_t *counts)
{
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (size_t d = 0; d < buckets; d++) {
        const uint32_t count = counts[d];
        counts[d] = sum;
        sum += count;
    }
}

INLINED void scatter_batch(size_t first, size_t count, const uint16_t *digits, uint32_t *next, items from, items to,
                           size_t key_width, size_t value_width)
{
    size_t targets[BATCH];
    take_positions(first, count, digits, next, targets);
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++) {
        __builtin_prefetch(to.column[KEYS] + targets[k] * key_width, 1);
        if (value_width)
            __builtin_prefetch(to.column[VALUES] + targets[k] * value_width, 1);
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++)
        memcpy(to.column[KEYS] + targets[k] * key_width, from.column[KEYS] + (first + k) * key_width, key_width);
    if (!value_width)
        return;
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++)
        memcpy(to.column[VALUES] + targets[k] * value_width, from.column[VALUES] + (first + k) * value_width,
               value_width);
}

INLINED void scatter_values(size_t key_width, size_t n, const uint16_t *digits, uint32_t *next, items from, items to,
                            size_t value_width)
{
    if (key_width == 4)
        IN_BATCHES(n, scatter_batch, digits, next, from, to, 4, value_width);
    else if (key_width == 8)
        IN_BATCHES(n, scatter_batch, digits, next, from, to, 8, value_width);
    else if (key_width == 2)
        IN_BATCHES(n, scatter_batch, digits, next, from, to, 2, value_width);
    else if (key_width == 1)
        IN_BATCHES(n, scatter_batch, digits, next, from, to, 1, value_width);
    else if (key_width == 16)
        IN_BATCHES(n, scatter_batch, digits, next, from, to, 16, value_width);
    else
        for (size_t i = 0; i < n; i++)
            scatter_batch(i, 1, digits, next, from, to, key_width, value_width);
}

static void scatter(const key_encoding *r, size_t n, const uint16_t *digits, uint32_t *next, items from, items to)
{
    if (r->width[VALUES])
        WITH_CONSTANT(r->width[VALUES], scatter_values, r->width[KEYS], n, digits, next, from, to);
    else
        scatter_values(r->width[KEYS], n, digits, next, from, to, 0);
}

/* Returns where in a bucket's buffer the element for this offset lies. A full buffer then ends on a cache line, unless
 * the column is not aligned to its elements' width. */
static size_t phase(const write_combiner *b, size_t offset)
{
    return (((uintptr_t)b->to & ~(b->width - 1)) + offset) % COMBINING_BYTES;
}

static void open_combiner(const write_combiner *b, size_t buckets, const size_t *first)
{
    for (size_t d = 0; d < buckets; d++) {
        b->written[d] = first[d] * b->width;
        b->next[d] = (uint32_t)(phase(b, b->written[d]) / b->width);
    }
}

/* Writes what a bucket's buffer holds before the byte `end`. */
static void write_part(const write_combiner *b, size_t d, size_t end)
{
    const size_t first = phase(b, b->written[d]);
    memcpy(b->to + b->written[d], b->buffers + d * COMBINING_BYTES + first, end - first);
    b->written[d] += end - first;
}

/* This is not inlined, so that a batch has the registers to itself. */
static __attribute__((noinline)) void write_full_buffer(const write_combiner *b, size_t d)
{
    char *to = b->to + b->written[d];
    const char *from = b->buffers + d * COMBINING_BYTES;
    if ((uintptr_t)to % COMBINING_BYTES) {
        write_part(b, d, COMBINING_BYTES);
        return;
    }
    b->written[d] += COMBINING_BYTES;
#ifdef AVX2_LOOPS
    if (b->non_temporal) {
        for (size_t i = 0; i < COMBINING_BYTES; i += sizeof(__m256i))
            _mm256_stream_si256((void *)(to + i), _mm256_load_si256((const void *)(from + i)));
        return;
    }
#endif
    memcpy(to, from, COMBINING_BYTES);
    /* The bucket's next buffer will be written here. */
    for (size_t i = COMBINING_BYTES; i < 2 * (size_t)COMBINING_BYTES; i += 64)
        __builtin_prefetch((const void *)((uintptr_t)to + i), 0, 2);
}

/* An index counts through all the buffers, so it tells its bucket too, and a batch fits the registers. */
INLINED void collect_batch(size_t first, size_t count, const write_combiner *b, char *buffers, uint32_t *next,
                           const uint16_t *digits, const char *from, size_t width)
{
    const size_t length = COMBINING_BYTES / width;
    size_t indices[BATCH];
    __builtin_prefetch((const void *)((uintptr_t)from + (first + DIGIT_TILE) * width));
    read_digits(first, count, digits, indices);
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++) {
        indices[k] = indices[k] * length + next[indices[k]]++ % length;
        __asm__ volatile("" : "+r"(indices[k]));
    }
#pragma GCC unroll 8
    for (size_t k = 0; k < count; k++) {
        memcpy(buffers + indices[k] * width, from + (first + k) * width, width);
        if (__builtin_expect(indices[k] % length == length - 1, 0))
            write_full_buffer(b, indices[k] / length);
    }
}

INLINED void collect_width(const write_combiner *b, size_t n, const uint16_t *digits, const char *from, size_t width)
{
    char *buffers = b->buffers;
    uint32_t *next = b->next;
    IN_BATCHES(n, collect_batch, b, buffers, next, digits, from, width);
}

static void collect(const write_combiner *b, size_t n, const uint16_t *digits, const void *from)
{
    WITH_CONSTANT(b->width, collect_width, b, n, digits, from);
}

static void close_combiner(const write_combiner *b, size_t buckets)
{
    for (size_t d = 0; d < buckets; d++)
        write_part(b, d, b->next[d] * b->width % COMBINING_BYTES);
#ifdef AVX2_LOOPS
    _mm_sfence();
#endif
}

INLINED void permute_width(size_t merges, const char *a, size_t na, const char *b, size_t nb, char *out,
                           const unsigned char *sides, size_t width)
{
    for (size_t first = 0; merges--; first += na + nb) {
        const char *next_a = a + first * width;
        const char *next_b = b + first * width;
        for (size_t i = first; i < first + na + nb; i++) {
            const size_t side = sides[i];
            memcpy(out + i * width, impel_either_(side, next_a, next_b), width);
            next_b += side * width;
            next_a += (side ^ 1) * width;
        }
    }
}

static void permute(size_t merges, const void *a, size_t na, const void *b, size_t nb, void *out,
                    const unsigned char *sides, size_t width)
{
    WITH_CONSTANT(width, permute_width, merges, a, na, b, nb, out, sides);
}

const scatter_loops FOR_THIS_ISA(scatters) = {count_digits,  oversized, starts,         scatter,
                                              open_combiner, collect,   close_combiner, permute};
