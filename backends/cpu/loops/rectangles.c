/* This loop moves a rectangle of elements, whichever way its two sides run. */
#include "backends/cpu/loops/loops.h"

#include <string.h>

#ifdef AVX2_LOOPS
#include <immintrin.h>
#endif

#define EACH_LINE(...)                                                             \
    for (size_t y = 0; y < lines; y++, to.at += to.pitch, from.at += from.pitch) { \
        __VA_ARGS__                                                                \
    }

enum { LINES_AHEAD = 64 }; /* Short lines are prefetched, since the memory would idle while a tile is worked on. */

/* For AVX2 alone, GCC would copy 32 bytes in two halves. */
INLINED void move_part(char *to, const char *from, size_t size)
{
#ifdef AVX2_LOOPS
    for (; size >= 32; size -= 32, to += 32, from += 32)
        _mm256_storeu_si256((void *)to, _mm256_loadu_si256((const void *)from));
#endif
    memcpy(to, from, size);
}

/* Copies lines of `size` bytes, from PART to twice that, each as two moves that overlap. */
#define IN_TWO_MOVES(PART)                                                                         \
    EACH_LINE(__builtin_prefetch(from.at + LINES_AHEAD * from.pitch);                              \
              __builtin_prefetch(to.at + LINES_AHEAD * to.pitch); move_part(to.at, from.at, PART); \
              move_part(to.at + size - (PART), from.at + size - (PART), PART);)

/* A call of memcpy would cost more than a short line does. */
static void copy_lines(size_t lines, size_t size, patch to, patch from)
{
    if (size > 512)
        EACH_LINE(memcpy(to.at, from.at, size);)
    else if (size > 64)
        EACH_LINE(for (size_t done = 0; done + 64 < size; done += 64) move_part(to.at + done, from.at + done, 64);
                  move_part(to.at + size - 64, from.at + size - 64, 64);)
    else if (size > 32)
        IN_TWO_MOVES(32)
    else if (size > 16)
        IN_TWO_MOVES(16)
    else if (size >= 8)
        IN_TWO_MOVES(8)
    else if (size >= 4)
        IN_TWO_MOVES(4)
    else
        EACH_LINE(to.at[0] = from.at[0]; to.at[size / 2] = from.at[size / 2]; to.at[size - 1] = from.at[size - 1];)
}

static patch turned(patch p)
{
    return (patch){p.at, p.pitch, p.stride};
}

/* The inner loop goes along the longer side. An element of an odd size, such as a pixel, is moved as a short line is.
 */
static void one_by_one(size_t lines, size_t columns, size_t width, patch to, patch from)
{
    if (columns < lines && columns < 16) {
        one_by_one(columns, lines, width, turned(to), turned(from));
        return;
    }
    if (width & (width - 1) && width != 12) {
        EACH_LINE(copy_lines(columns, width, turned(to), turned(from));)
        return;
    }
    BY_WIDTH(EACH_LINE(_Pragma("GCC unroll 4") for (ptrdiff_t x = 0; x < (ptrdiff_t)columns; x++)
                           memcpy(to.at + x * to.stride, from.at + x * from.stride, w);))
}

#ifdef AVX2_LOOPS

static patch moved(patch p, size_t lines, size_t columns)
{
    return (patch){p.at + (ptrdiff_t)lines * p.pitch + (ptrdiff_t)columns * p.stride, p.stride, p.pitch};
}

/* Interleaves the low or the high halves of each 16 bytes of two vectors. */
INLINED __m256i interleave(size_t width, bool high, __m256i a, __m256i b)
{
    switch (width) {
    case 1:
        return high ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
    case 2:
        return high ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
    case 4:
        return high ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
    default:
        return high ? _mm256_unpackhi_epi64(a, b) : _mm256_unpacklo_epi64(a, b);
    }
}

/* Transposes two squares of 16 bytes a side, which come to lie side by side. Each round is a perfect shuffle, and as
 * many rounds as an index has bits exchange a line's index with a column's. */
INLINED void transpose_squares(size_t width, patch to, patch from)
{
    const size_t side = 16 / width;
    __m256i v[16];
    for (size_t x = 0; x < side; x++)
        v[x] = _mm256_loadu2_m128i((const void *)moved(from, 0, side + x).at, (const void *)moved(from, 0, x).at);
#pragma GCC unroll 4
    for (size_t round = 1; round < side; round *= 2) {
        __m256i next[16];
        for (size_t k = 0; k < side; k++)
            next[k] = interleave(width, k % 2, v[k / 2], v[(side + k) / 2]);
        for (size_t k = 0; k < side; k++)
            v[k] = next[k];
    }
    for (size_t y = 0; y < side; y++)
        _mm256_storeu_si256((void *)moved(to, y, 0).at, v[y]);
}

/* The last squares overlap their neighbours, which leaves no edge over. A processor cannot follow many columns that
 * lie far apart, so then the rectangle below is prefetched, which is usually the next. */
INLINED void transpose_all(size_t lines, size_t columns, size_t width, patch to, patch from)
{
    enum { MANY_STREAMS = 64, FAR_APART = 2048 };
    const size_t high = 16 / width, wide = 2 * high;
    const bool prefetches = columns >= MANY_STREAMS && from.stride >= FAR_APART && lines * width < FAR_APART;
    for (size_t left = 0; left < columns; left += wide) {
        const size_t x = left + wide < columns ? left : columns - wide;
        for (size_t k = 0; k < wide && prefetches; k++)
            for (size_t byte = 0; byte < lines * width; byte += 64)
                __builtin_prefetch(moved(from, lines, x + k).at + byte, 0, 2);
        for (size_t top = 0; top < lines; top += high) {
            const size_t y = top + high < lines ? top : lines - high;
            transpose_squares(width, moved(to, y, x), moved(from, y, x));
        }
    }
}

/* Moves n groups of a few channels, such as the colours of pixels, out of one array into a plane for each channel, or
 * back. With a constant number of channels the compiler makes shuffles of it. */
INLINED void move_channels(size_t channels, size_t n, size_t width, bool splits, char *restrict to,
                           const char *restrict from, ptrdiff_t plane)
{
    for (size_t i = 0; i < n; i++) {
#pragma GCC unroll 4
        for (size_t k = 0; k < channels; k++) {
            const size_t packed = (i * channels + k) * width;
            if (splits)
                memcpy(to + (ptrdiff_t)k * plane + i * width, from + packed, width);
            else
                memcpy(to + packed, from + (ptrdiff_t)k * plane + i * width, width);
        }
    }
}

INLINED bool transpose_channels(size_t channels, size_t n, size_t width, bool splits, patch to, patch from)
{
    if ((splits ? from.stride : to.pitch) != (ptrdiff_t)(channels * width) || channels < 2 || channels > 4)
        return false;
    const ptrdiff_t plane = splits ? to.pitch : from.stride;
    if (channels == 2)
        move_channels(2, n, width, splits, to.at, from.at, plane);
    else if (channels == 3)
        move_channels(3, n, width, splits, to.at, from.at, plane);
    else
        move_channels(4, n, width, splits, to.at, from.at, plane);
    return true;
}

INLINED bool transpose_width(size_t lines, size_t columns, size_t width, patch to, patch from)
{
    if (lines * width < 16)
        return transpose_channels(lines, columns, width, true, to, from);
    if (columns * width < 32)
        return transpose_channels(columns, lines, width, false, to, from);
    transpose_all(lines, columns, width, to, from);
    return true;
}

/* The lines of `to` and the columns of `from` are contiguous. Returns false if no loop suits the rectangle. */
static bool transpose(size_t lines, size_t columns, size_t width, patch to, patch from)
{
    switch (width) {
    case 1:
        return transpose_width(lines, columns, 1, to, from);
    case 2:
        return transpose_width(lines, columns, 2, to, from);
    case 4:
        return transpose_width(lines, columns, 4, to, from);
    case 8:
        return transpose_width(lines, columns, 8, to, from);
    default:
        return false;
    }
}

#endif

void FOR_THIS_ISA(rectangle)(size_t lines, size_t columns, size_t width, patch to, patch from)
{
    const ptrdiff_t next = (ptrdiff_t)width;
    if (to.stride != next && to.pitch == next && lines > 1) {
        FOR_THIS_ISA(rectangle)(columns, lines, width, turned(to), turned(from));
        return;
    }
#ifdef AVX2_LOOPS
    if (to.stride == next && from.stride != next && from.pitch == next && transpose(lines, columns, width, to, from))
        return;
#endif
    if (to.stride == next && from.stride == next)
        copy_lines(lines, columns * width, to, from);
    else if (to.stride == next && from.stride == 0 && columns >= 16)
        EACH_LINE(FOR_THIS_ISA(moves).strided(columns, width, to.at, next, from.at, 0);)
    else
        one_by_one(lines, columns, width, to, from);
}
