/* Moving elements by their digits, or by the sides that a merge took them from. */
#include "../loops.h"

#include <string.h>

#ifdef WIDE_LOOPS
#include <immintrin.h>
#endif

static void tally(size_t n, const uint16_t *digits, uint32_t *counts)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++)
        counts[digits[i]]++;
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

INLINED void deal_widths(size_t n, const uint16_t *digits, uint32_t *next, items from, items to, size_t value_width,
                         size_t key_width)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        const size_t place = next[digits[i]]++;
        memcpy(to.column[KEYS] + place * key_width, from.column[KEYS] + i * key_width, key_width);
        if (value_width)
            memcpy(to.column[VALUES] + place * value_width, from.column[VALUES] + i * value_width, value_width);
    }
}

INLINED void deal_values(size_t key_width, size_t n, const uint16_t *digits, uint32_t *next, items from, items to,
                         size_t value_width)
{
    if (key_width == 4)
        deal_widths(n, digits, next, from, to, value_width, 4);
    else if (key_width == 8)
        deal_widths(n, digits, next, from, to, value_width, 8);
    else if (key_width == 2)
        deal_widths(n, digits, next, from, to, value_width, 2);
    else
        deal_widths(n, digits, next, from, to, value_width, 1);
}

static void deal(const ranking *r, size_t n, const uint16_t *digits, uint32_t *next, items from, items to)
{
    if (r->width[VALUES])
        WITH_CONSTANT(r->width[VALUES], deal_values, r->width[KEYS], n, digits, next, from, to);
    else
        deal_values(r->width[KEYS], n, digits, next, from, to, 0);
}

/* Where in a bucket's buffer the element for this offset lies. A full buffer then ends on a cache line, unless the
 * column is off its elements' width. */
static size_t phase(const bursts *b, size_t offset)
{
    return (((uintptr_t)b->to & ~(b->width - 1)) + offset) % BURST_BYTES;
}

static void open_bursts(const bursts *b, size_t buckets, const size_t *first)
{
    for (size_t d = 0; d < buckets; d++) {
        b->written[d] = first[d] * b->width;
        b->ends[d] = (uint32_t)(d * BURST_BYTES + phase(b, b->written[d]));
    }
}

/* Writes what a bucket's buffer holds before `end`. */
static void write_part(const bursts *b, size_t d, size_t end)
{
    const size_t first = d * BURST_BYTES + phase(b, b->written[d]);
    memcpy(b->to + b->written[d], b->buffers + first, end - first);
    b->written[d] += end - first;
}

INLINED void write_burst(const bursts *b, size_t d)
{
    char *to = b->to + b->written[d];
    const char *from = b->buffers + d * BURST_BYTES;
    if ((uintptr_t)to % BURST_BYTES) {
        write_part(b, d, (d + 1) * BURST_BYTES);
        return;
    }
    b->written[d] += BURST_BYTES;
#ifdef WIDE_LOOPS
    if (b->streamed) {
        for (size_t i = 0; i < BURST_BYTES; i += sizeof(__m256i))
            _mm256_stream_si256((void *)(to + i), _mm256_load_si256((const void *)(from + i)));
        return;
    }
#endif
    memcpy(to, from, BURST_BYTES);
}

INLINED void collect_width(const bursts *b, size_t n, const uint16_t *digits, const char *from, size_t width)
{
    char *buffers = b->buffers;
    uint32_t *ends = b->ends;
#pragma GCC unroll 4
    for (size_t i = 0; i < n; i++) {
        const size_t d = digits[i];
        uint32_t end = ends[d];
        memcpy(buffers + end, from + i * width, width);
        end += (uint32_t)width;
        if (__builtin_expect(end % BURST_BYTES == 0, 0)) {
            write_burst(b, d);
            end -= BURST_BYTES;
        }
        ends[d] = end;
    }
}

static void collect(const bursts *b, size_t n, const uint16_t *digits, const void *from)
{
    WITH_CONSTANT(b->width, collect_width, b, n, digits, from);
}

static void close_bursts(const bursts *b, size_t buckets)
{
    for (size_t d = 0; d < buckets; d++)
        write_part(b, d, b->ends[d]);
#ifdef WIDE_LOOPS
    _mm_sfence();
#endif
}

INLINED void weave_width(size_t merges, const char *a, size_t na, const char *b, size_t nb, char *out,
                         const unsigned char *sides, size_t width)
{
    for (size_t first = 0; merges--; first += na + nb) {
        const char *next_a = a + first * width;
        const char *next_b = b + first * width;
        for (size_t i = first; i < first + na + nb; i++) {
            size_t side = sides[i];
            memcpy(out + i * width, side ? next_b : next_a, width);
            IMPEL_HIDE_(side);
            next_b += side * width;
            next_a += (side ^ 1) * width;
        }
    }
}

static void weave(size_t merges, const void *a, size_t na, const void *b, size_t nb, void *out,
                  const unsigned char *sides, size_t width)
{
    WITH_CONSTANT(width, weave_width, merges, a, na, b, nb, out, sides);
}

const deal_loops BUILT(deals) = {tally, starts, deal, open_bursts, collect, close_bursts, weave};
