/* These loops count flags, or move elements as flags direct. */
#include "backends/cpu/loops/loops.h"

#include <string.h>

#ifdef AVX2_LOOPS
#include <immintrin.h>

#ifndef AVX512_LOOPS
uint64_t set_lanes[256];

__attribute__((constructor, target("no-avx,no-popcnt"))) static void list_set_lanes(void)
{
    for (unsigned flags = 0; flags < 256; flags++)
        for (unsigned set = 0; set < 2; set++)
            for (unsigned lane = 8; lane-- > 0;)
                if ((flags >> lane & 1) == set)
                    set_lanes[flags] = set_lanes[flags] << 8 | lane;
}
#endif

static inline uint32_t bits_of(__m256i flags)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(flags, 7));
}

static inline uint64_t bits_at(const unsigned char *flags)
{
#ifdef AVX512_LOOPS
    return _mm512_test_epi8_mask(_mm512_loadu_si512(flags), _mm512_set1_epi8(1));
#else
    return bits_of(_mm256_loadu_si256((const void *)flags)) |
           (uint64_t)bits_of(_mm256_loadu_si256((const void *)(flags + 32))) << 32;
#endif
}

/* Packs those of eight lanes, of 1, 2 or 4 bytes, whose bits are set. Returns the end of what it kept. */
static inline char *compress_lanes(size_t lane, char *to, const char *from, unsigned bits)
{
    const __m128i order = _mm_loadl_epi64((const void *)&set_lanes[bits]);
    if (lane == 1) {
        _mm_storel_epi64((void *)to, _mm_shuffle_epi8(_mm_loadl_epi64((const void *)from), order));
    } else if (lane == 2) {
        const __m128i low = _mm_add_epi8(order, order);
        const __m128i pairs = _mm_unpacklo_epi8(low, _mm_add_epi8(low, _mm_set1_epi8(1)));
        _mm_storeu_si128((void *)to, _mm_shuffle_epi8(_mm_loadu_si128((const void *)from), pairs));
    } else {
        _mm256_storeu_si256((void *)to, _mm256_permutevar8x32_epi32(_mm256_loadu_si256((const void *)from),
                                                                    _mm256_cvtepu8_epi32(order)));
    }
    return to + (size_t)__builtin_popcount(bits) * lane;
}

/* Does the same for the positions of eight lanes. */
static inline uint64_t *list_lanes(uint64_t *to, uint64_t first, unsigned bits)
{
    for (size_t k = 0; k < 8; k += 4) {
        const __m256i lanes = _mm256_cvtepu8_epi64(four_bytes((const char *)&set_lanes[bits] + k));
        _mm256_storeu_si256((void *)(to + k), _mm256_add_epi64(lanes, _mm256_set1_epi64x((long long)first)));
    }
    return to + __builtin_popcount(bits);
}

/* Returns the index of the lowest bit that is set, or 63 if none is. */
static inline size_t lowest(uint64_t bits)
{
    return (size_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
}

#ifdef AVX512_LOOPS
/* Packs those of 64 elements, of 1, 2, 4 or 8 bytes, whose bits are set. Some processors are very slow to compress
 * straight into memory, so whole vectors are stored. */
static inline __attribute__((always_inline)) void compress_vectors(size_t width, char *to, const char *from,
                                                                   uint64_t bits)
{
    const size_t lanes = 64 / width;
    for (size_t k = 0; k < width; k++) {
        const uint64_t own = bits >> k * lanes & UINT64_MAX >> (64 - lanes);
        const __m512i x = _mm512_loadu_si512(from + 64 * k);
        _mm512_storeu_si512(to, width == 1   ? _mm512_mask_compress_epi8(x, own, x)
                                : width == 2 ? _mm512_mask_compress_epi16(x, (__mmask32)own, x)
                                : width == 4 ? _mm512_mask_compress_epi32(x, (__mmask16)own, x)
                                             : _mm512_mask_compress_epi64(x, (__mmask8)own, x));
        to += (size_t)__builtin_popcountll(own) * width;
    }
}
#endif

/* Packs those of 64 elements whose bits are set. When they are few it copies them singly, four at a time whether they
 * are wanted or not, so that no branch is mispredicted. */
static inline __attribute__((always_inline)) void compress_group(size_t width, char *to, const char *from,
                                                                 const unsigned char *flags, uint64_t bits)
{
    const bool few = __builtin_popcountll(bits) <= 4;
#ifdef AVX512_LOOPS
    if (!few && (width == 1 || width == 2 || width == 4 || width == 8)) {
        compress_vectors(width, to, from, bits);
        return;
    }
#endif
    if (!few && (width == 1 || width == 2 || width == 4)) {
        for (size_t k = 0; k < 64; k += 8)
            to = compress_lanes(width, to, from + k * width, bits >> k & 255);
    } else if (!few && width == 8) {
        for (size_t k = 0; k < 64; k += 16) {
            const __m256i spaced = _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)(flags + k)));
            const uint32_t halves = bits_of(_mm256_or_si256(spaced, _mm256_slli_epi16(spaced, 8)));
            for (size_t lane = 0; lane < 32; lane += 8)
                to = compress_lanes(4, to, from + k * 8 + lane * 4, halves >> lane & 255);
        }
    } else {
        while (bits)
            for (int k = 0; k < (width <= 16 ? 4 : 1); k++, bits &= bits - 1, to += width)
                memcpy(to, from + lowest(bits) * width, width);
    }
}
#endif

static size_t count(size_t n, const unsigned char *flags)
{
    size_t set = 0;
    size_t i = 0;
#ifdef AVX2_LOOPS
    for (; i + 64 <= n; i += 64)
        set += (size_t)__builtin_popcountll(bits_at(flags + i));
#endif
    for (; i < n; i++)
        set += flags[i];
    return set;
}

static void invert(size_t n, unsigned char *restrict to, const unsigned char *flags)
{
    for (size_t i = 0; i < n; i++)
        to[i] = flags[i] ^ 1;
}

static size_t compress(size_t n, size_t width, void *restrict to, const void *restrict from, const unsigned char *flags)
{
    size_t kept = 0;
    size_t i = 0;
#ifdef AVX2_LOOPS
    BY_WIDTH(for (; i + 64 <= n; i += 64) {
        const uint64_t bits = bits_at(flags + i);
        compress_group(w, (char *)to + kept * w, (const char *)from + i * w, flags + i, bits);
        kept += (size_t)__builtin_popcountll(bits);
    })
#endif
    BY_WIDTH(for (; i < n; i++) {
        if (w <= 16 || flags[i]) /* A needless small copy is cheaper than a mispredicted branch. */
            memcpy((char *)to + kept * w, (const char *)from + i * w, w);
        kept += flags[i];
    })
    return kept;
}

static size_t list(size_t n, uint64_t *restrict to, uint64_t first, const unsigned char *flags)
{
    size_t kept = 0;
    size_t i = 0;
#ifdef AVX2_LOOPS
    for (; i + 64 <= n; i += 64) {
        uint64_t bits = bits_at(flags + i);
        uint64_t *next = to + kept;
        kept += (size_t)__builtin_popcountll(bits);
        if (__builtin_popcountll(bits) > 12) {
            for (size_t k = 0; k < 64; k += 8)
                next = list_lanes(next, first + i + k, bits >> k & 255);
            continue;
        }
        do {
            for (int k = 0; k < 4; k++, bits &= bits - 1)
                *next++ = first + i + lowest(bits);
        } while (bits);
    }
#endif
    for (; i < n; i++) {
        to[kept] = first + i;
        kept += flags[i];
    }
    return kept;
}

static void choose(size_t n, size_t width, void *restrict to, const unsigned char *flags, const void *if_set,
                   const void *if_clear)
{
    /* The elements go through memcpy, since a struct of this size may be less aligned than T. */
#define BLEND(T)                                                         \
    case sizeof(T):                                                      \
        for (size_t i = 0; i < n; i++) {                                 \
            T a;                                                         \
            T b;                                                         \
            memcpy(&a, (const char *)if_set + i * sizeof a, sizeof a);   \
            memcpy(&b, (const char *)if_clear + i * sizeof b, sizeof b); \
            b ^= (T)((a ^ b) & (T)(0 - (T)flags[i]));                    \
            memcpy((char *)to + i * sizeof b, &b, sizeof b);             \
        }                                                                \
        return;
    switch (width) {
        BLEND(uint8_t) BLEND(uint16_t) BLEND(uint32_t) BLEND(uint64_t) default : break;
    }
    const char *const sides[2] = {if_clear, if_set};
    BY_WIDTH(for (size_t i = 0; i < n; i++) memcpy((char *)to + i * w, sides[flags[i] & 1] + i * w, w);)
}

static void advance(size_t n, uint64_t *restrict positions, const unsigned char *flags, uint64_t if_set,
                    uint64_t if_clear)
{
    for (size_t i = 0; i < n; i++)
        positions[i] += if_clear + ((if_set - if_clear) & -(uint64_t)(flags[i] & 1));
}

const flag_loops FOR_THIS_ISA(flags) = {count, invert, compress, list, choose, advance};
