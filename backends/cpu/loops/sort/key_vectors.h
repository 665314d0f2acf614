/* These are the operations of the vector sorts, on the widest vectors of AVX2 or AVX-512. A lane has `width` bytes,
 * which is a constant 4 or 8. Keys are compared as ordinals, which are signed integers in the same order. */
#ifndef IMPEL_CPU_KEY_VECTORS_H
#define IMPEL_CPU_KEY_VECTORS_H

#include "backends/cpu/loops/sort/sort_loops.h"

#include <immintrin.h>

#define UNROLLED _Pragma("GCC unroll 16")

/* A partition has filled its output before `lesser` and from `greater` on. */
typedef struct gap {
    char *lesser;
    char *greater;
} gap;

#ifdef AVX512_LOOPS
typedef __m512i vector;
#define load_vector(at) _mm512_loadu_si512(at)
#define store_vector(at, v) _mm512_storeu_si512(at, v)

/* These call the intrinsic for lanes of `width` bytes, and its masked form. */
#define IN_LANES(name, ...) (width == 4 ? _mm512_##name##_epi32(__VA_ARGS__) : _mm512_##name##_epi64(__VA_ARGS__))
#define IN_SOME_LANES(name, first, lanes, ...)                                       \
    (width == 4 ? _mm512_mask_##name##_epi32(first, (__mmask16)(lanes), __VA_ARGS__) \
                : _mm512_mask_##name##_epi64(first, (__mmask8)(lanes), __VA_ARGS__))

INLINED vector broadcast(int64_t number, size_t width)
{
    return width == 4 ? _mm512_set1_epi32((int32_t)number) : _mm512_set1_epi64(number);
}

INLINED vector lane_numbers(size_t width)
{
    return width == 4 ? _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
                      : _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0);
}

INLINED vector signs_of(vector v, size_t width)
{
    return width == 4 ? _mm512_srai_epi32(v, 31) : _mm512_srai_epi64(v, 63);
}

INLINED vector least_of(vector a, vector b, size_t width)
{
    return IN_LANES(min, a, b);
}

INLINED vector greatest_of(vector a, vector b, size_t width)
{
    return IN_LANES(max, a, b);
}

/* Puts the lesser of each pair in *a. More execution ports can take an exclusive or than a maximum. */
INLINED void exchange(vector *a, vector *b, size_t width)
{
    const vector least = least_of(*a, *b, width);
    *b = _mm512_ternarylogic_epi32(*a, *b, least, 0x96);
    *a = least;
}

/* Returns in each lane l the lesser of own[l] and other[l ^ partner], or the greater if l has the bit `upper`. */
INLINED vector exchanged_lanes(vector own, vector other, size_t upper, size_t partner, size_t width)
{
    const unsigned upper_lanes = 0xFFFFU / ((1U << upper) + 1) << upper;
    const vector met = IN_LANES(permutexvar, lane_numbers(width) ^ broadcast((int64_t)partner, width), other);
    return IN_SOME_LANES(ternarylogic, least_of(own, met, width), upper_lanes, own, met, 0x96);
}

/* Interleaves the lanes of the lower halves of a and b, or of their upper halves. */
INLINED vector interleaved(vector a, vector b, bool upper, size_t width)
{
    const vector odd = lane_numbers(width) & broadcast(1, width);
    const vector lower = IN_LANES(srli, lane_numbers(width), 1) | IN_LANES(slli, odd, width == 4 ? 4 : 3);
    return IN_LANES(permutex2var, a, lower | broadcast(upper ? (int64_t)(32 / width) : 0, width), b);
}

/* Loading a mask spares the execution port that the shuffles need. */
INLINED __mmask16 first_lanes(size_t count)
{
    static const __mmask16 masks[] = {0,     1,     3,     7,     0xF,    0x1F,   0x3F,   0x7F,  0xFF,
                                      0x1FF, 0x3FF, 0x7FF, 0xFFF, 0x1FFF, 0x3FFF, 0x7FFF, 0xFFFF};
    return masks[count];
}

/* These touch the memory of only the first `count` lanes. A load takes the rest from `others`. */
INLINED vector load_first(size_t count, const void *at, vector others, size_t width)
{
    return IN_SOME_LANES(loadu, others, first_lanes(count), at);
}

INLINED void store_first(size_t count, void *at, vector v, size_t width)
{
    IN_SOME_LANES(storeu, at, first_lanes(count), v);
}

INLINED size_t keys_in_row(size_t n, size_t r, size_t width)
{
    const size_t lanes = sizeof(vector) / width;
    return smaller(larger(n, r * lanes) - r * lanes, lanes);
}

/* These take row r of n keys, which fill more than a vector. The row may be short or empty, and a load then puts
 * `others` in some of its lanes. Rows must be stored from the last to the first. */
INLINED vector load_row(size_t n, size_t r, const char *keys, vector others, size_t width)
{
    return load_first(keys_in_row(n, r, width), (const void *)((uintptr_t)keys + r * sizeof(vector)), others, width);
}

INLINED void store_row(size_t n, size_t r, char *keys, vector v, size_t width)
{
    store_first(keys_in_row(n, r, width), (void *)((uintptr_t)keys + r * sizeof(vector)), v, width);
}

INLINED unsigned lanes_less(size_t count, vector a, vector b, size_t width)
{
    return width == 4 ? _mm512_mask_cmplt_epi32_mask(first_lanes(count), a, b)
                      : _mm512_mask_cmplt_epi64_mask((__mmask8)first_lanes(count), a, b);
}

/* Moves those of the first `count` keys that differ from the pivot to the two ends of a gap that has room for them all.
 * If it is `roomy`, each end has room for a whole vector of its own. */
INLINED void place(size_t count, vector keys, vector ordinals, vector pivot, gap *open, bool roomy, size_t width)
{
    const unsigned lesser = lanes_less(count, ordinals, pivot, width);
    const unsigned greater = lanes_less(count, pivot, ordinals, width);
    const size_t greater_count = (size_t)__builtin_popcount(greater);
    (void)roomy;
    store_first(count, open->lesser, IN_SOME_LANES(compress, keys, lesser, keys), width);
    open->lesser += (size_t)__builtin_popcount(lesser) * width;
    open->greater -= greater_count * width;
    store_first(greater_count, open->greater, IN_SOME_LANES(compress, keys, greater, keys), width);
}

/* Moves a whole vector to the two ends of a roomy gap. Keys that equal the pivot go with the greater ones. */
INLINED void place_two_ways(vector keys, vector ordinals, vector pivot, gap *open, size_t width)
{
    const size_t lanes = sizeof(vector) / width;
    const __mmask16 lesser = (__mmask16)lanes_less(lanes, ordinals, pivot, width);
    const size_t lesser_count = (size_t)__builtin_popcount(lesser);
    if (width == 4) {
        store_vector(open->lesser, _mm512_mask_compress_epi32(keys, lesser, keys));
        store_first(lanes - lesser_count, open->greater - (lanes - lesser_count) * width,
                    _mm512_mask_compress_epi32(keys, _knot_mask16(lesser), keys), width);
    } else {
        const vector order = _mm512_cvtepu8_epi64(_mm_loadl_epi64((const void *)&set_lanes[lesser]));
        const vector moved = _mm512_permutexvar_epi64(order, keys);
        store_vector(open->lesser, moved);
        store_vector(open->greater - sizeof(vector), moved);
    }
    open->lesser += lesser_count * width;
    open->greater -= (lanes - lesser_count) * width;
}

#else
/* The functions that AVX-512 has too mean the same here. */
typedef __m256i vector;
#define load_vector(at) _mm256_loadu_si256((const void *)(at))
#define store_vector(at, v) _mm256_storeu_si256((void *)(at), v)

INLINED vector broadcast(int64_t number, size_t width)
{
    return width == 4 ? _mm256_set1_epi32((int32_t)number) : _mm256_set1_epi64x(number);
}

INLINED vector lane_numbers(size_t width)
{
    return width == 4 ? _mm256_set_epi32(7, 6, 5, 4, 3, 2, 1, 0) : _mm256_set_epi64x(3, 2, 1, 0);
}

INLINED vector is_less(vector a, vector b, size_t width)
{
    return width == 4 ? _mm256_cmpgt_epi32(b, a) : _mm256_cmpgt_epi64(b, a);
}

INLINED vector signs_of(vector v, size_t width)
{
    return is_less(v, _mm256_setzero_si256(), width);
}

INLINED vector least_of(vector a, vector b, size_t width)
{
    return width == 4 ? _mm256_min_epi32(a, b) : _mm256_blendv_epi8(a, b, is_less(b, a, width));
}

INLINED vector greatest_of(vector a, vector b, size_t width)
{
    return width == 4 ? _mm256_max_epi32(a, b) : _mm256_blendv_epi8(b, a, is_less(b, a, width));
}

INLINED void exchange(vector *a, vector *b, size_t width)
{
    const vector least = least_of(*a, *b, width);
    *b = greatest_of(*a, *b, width);
    *a = least;
}

INLINED vector exchanged_lanes(vector own, vector other, size_t upper, size_t partner, size_t width)
{
    const vector upper_lanes =
        is_less(_mm256_setzero_si256(), lane_numbers(width) & broadcast((int64_t)upper, width), width);
    const vector words = lane_numbers(4) ^ broadcast((int64_t)(partner * width / 4), 4);
    /* A shuffle within each half of the vector is faster. */
    const vector met = partner * width < 16
                           ? _mm256_castps_si256(_mm256_permutevar_ps(_mm256_castsi256_ps(other), words))
                           : _mm256_permutevar8x32_epi32(other, words);
    return width == 4 ? _mm256_blendv_epi8(least_of(own, met, width), greatest_of(own, met, width), upper_lanes)
                      : _mm256_blendv_epi8(own, met, is_less(met, own, width) ^ upper_lanes);
}

INLINED vector interleaved(vector a, vector b, bool upper, size_t width)
{
    const vector even = width == 4 ? _mm256_unpacklo_epi32(a, b) : _mm256_unpacklo_epi64(a, b);
    const vector odd = width == 4 ? _mm256_unpackhi_epi32(a, b) : _mm256_unpackhi_epi64(a, b);
    return upper ? _mm256_permute2x128_si256(even, odd, 0x31) : _mm256_permute2x128_si256(even, odd, 0x20);
}

INLINED vector first_lanes(size_t count, size_t width)
{
    return is_less(lane_numbers(4), broadcast((int64_t)(count * width / 4), 4), 4);
}

INLINED vector load_first(size_t count, const void *at, vector others, size_t width)
{
    const vector wanted = first_lanes(count, width);
    return count * width == sizeof(vector) ? load_vector(at)
                                           : _mm256_blendv_epi8(others, _mm256_maskload_epi32(at, wanted), wanted);
}

INLINED void store_first(size_t count, void *at, vector v, size_t width)
{
    if (count * width == sizeof(vector))
        store_vector(at, v);
    else if (count)
        _mm256_maskstore_epi32(at, first_lanes(count, width), v);
}

/* Masked moves are slow on some processors. So a row that would pass the end is moved back to it, and overlaps earlier
 * rows. This returns its offset, and gives each word its place in the row, which is negative if it overlaps. */
INLINED size_t row_offset(size_t n, size_t r, vector *words, size_t width)
{
    const size_t last = n * width - sizeof(vector), wanted = r * sizeof(vector);
    *words = _mm256_sub_epi32(lane_numbers(4), broadcast((int64_t)(wanted - smaller(wanted, last)) / 4, 4));
    return smaller(wanted, last);
}

INLINED vector load_row(size_t n, size_t r, const char *keys, vector others, size_t width)
{
    vector words;
    const vector loaded = load_vector(keys + row_offset(n, r, &words, width));
    return _mm256_blendv_epi8(loaded, others, words);
}

INLINED void store_row(size_t n, size_t r, char *keys, vector v, size_t width)
{
    vector words;
    char *at = keys + row_offset(n, r, &words, width);
    store_vector(at, _mm256_permutevar8x32_epi32(v, words));
}

/* Returns a bit for each four bytes. */
INLINED unsigned words_less(size_t count, vector a, vector b, size_t width)
{
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(is_less(a, b, width))) & ((1U << count * width / 4) - 1);
}

INLINED vector words_first(vector v, unsigned words)
{
    return _mm256_permutevar8x32_epi32(v, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&set_lanes[words])));
}

INLINED void place(size_t count, vector keys, vector ordinals, vector pivot, gap *open, bool roomy, size_t width)
{
    const unsigned lesser = words_less(count, ordinals, pivot, width);
    const unsigned greater = words_less(count, pivot, ordinals, width);
    const size_t greater_bytes = (size_t)__builtin_popcount(greater) * 4;
    store_first(count, open->lesser, words_first(keys, lesser), width);
    if (roomy) /* A masked store is slow on some processors. */
        store_vector(open->greater - sizeof(vector), words_first(keys, greater ^ 0xFF));
    else
        store_first(greater_bytes / 4, open->greater - greater_bytes, words_first(keys, greater), 4);
    open->lesser += (size_t)__builtin_popcount(lesser) * 4;
    open->greater -= greater_bytes;
}

INLINED void place_two_ways(vector keys, vector ordinals, vector pivot, gap *open, size_t width)
{
    const unsigned lesser = words_less(sizeof(vector) / width, ordinals, pivot, width);
    const size_t lesser_bytes = (size_t)__builtin_popcount(lesser) * 4;
    const vector moved = words_first(keys, lesser);
    store_vector(open->lesser, moved);
    store_vector(open->greater - sizeof(vector), moved);
    open->lesser += lesser_bytes;
    open->greater -= sizeof(vector) - lesser_bytes;
}
#endif

INLINED int64_t greatest_ordinal(size_t width)
{
    return width == 4 ? INT32_MAX : INT64_MAX;
}

INLINED int64_t lane_of(vector v, size_t lane, size_t width)
{
    return width == 4 ? (int32_t)(v[lane / 2] >> lane % 2 * 32) : v[lane];
}

typedef struct ordinal_code {
    vector magnitude; /* These bits are inverted in a negative key. */
    vector flip;      /* These are then inverted in every key. */
} ordinal_code;

INLINED ordinal_code code_of(const key_encoding *r, bool floating, size_t width)
{
    const int64_t greatest = greatest_ordinal(width);
    return (ordinal_code){broadcast(floating ? greatest : 0, width),
                          broadcast((int64_t)r->flip ^ (floating ? 0 : ~greatest), width)};
}

INLINED vector ordinals_of(ordinal_code code, vector keys, size_t width)
{
    return keys ^ (signs_of(keys, width) & code.magnitude) ^ code.flip;
}

INLINED vector keys_of(ordinal_code code, vector ordinals, size_t width)
{
    return ordinals_of(code, ordinals ^ code.flip, width) ^ code.flip;
}

/* Turns the order down the columns of at most 16 rows into the order along the rows, with one perfect shuffle for each
 * bit of a row's number. That transposes a square. */
INLINED void transpose(vector *v, size_t rows, size_t width)
{
    UNROLLED
    for (int level = 0; level < __builtin_ctzll(rows); level++) {
        vector shuffled[16];
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            shuffled[r] = interleaved(v[r / 2], v[(rows + r) / 2], r % 2, width);
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            v[r] = shuffled[r];
    }
}

#endif
