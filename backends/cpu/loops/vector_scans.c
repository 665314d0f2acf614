/* These loops scan in vectors where that changes no result: operators on integers, minima and maxima. */
#include "backends/common/operations.h"
#include "backends/cpu/loops/loops.h"

#ifdef AVX2_LOOPS
#include <immintrin.h>
#include <math.h>
#include <string.h>

INLINED __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

INLINED void store(void *to, __m256i x)
{
    _mm256_storeu_si256(to, x);
}

INLINED __m256i add(size_t width, __m256i a, __m256i b)
{
    return width == 1   ? _mm256_add_epi8(a, b)
           : width == 2 ? _mm256_add_epi16(a, b)
           : width == 4 ? _mm256_add_epi32(a, b)
                        : _mm256_add_epi64(a, b);
}

/* Returns all ones in the lanes that continue a run. */
INLINED __m256i continuing(size_t width, const unsigned char *heads)
{
    const void *at = heads;
    const __m256i flags = width == 1   ? load(at)
                          : width == 2 ? _mm256_cvtepu8_epi16(_mm_loadu_si128(at))
                          : width == 4 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64(at))
                                       : _mm256_cvtepu8_epi64(_mm_loadu_si32(at));
    return add(width, flags, _mm256_set1_epi8(-1));
}

/* Returns the last lane of each half, repeated throughout that half. */
INLINED __m256i last_of_halves(size_t width, __m256i x)
{
    const __m256i last = width == 1   ? _mm256_set1_epi8(0x0F)
                         : width == 2 ? _mm256_set1_epi16(0x0F0E)
                         : width == 4 ? _mm256_set1_epi32(0x0F0E0D0C)
                                      : _mm256_set1_epi64x(0x0F0E0D0C0B0A0908);
    return _mm256_shuffle_epi8(x, last);
}

/* Returns the inclusive sums of one vector. Each half of *carry holds the sum before it, and then the sum after it. */
INLINED __m256i sum_lanes(size_t width, __m256i x, __m256i open, __m256i *carry)
{
    const __m256i ones = _mm256_set1_epi8(-1);
#define REACH_BACK(bytes)                                                            \
    if (width <= (bytes)) {                                                          \
        x = add(width, x, _mm256_and_si256(open, _mm256_slli_si256(x, bytes)));      \
        open = _mm256_and_si256(open, _mm256_alignr_epi8(open, ones, 16 - (bytes))); \
    }
    REACH_BACK(1) REACH_BACK(2) REACH_BACK(4) REACH_BACK(8) const __m256i totals = last_of_halves(width, x);
    const __m256i through = last_of_halves(width, open);
    const __m256i swapped_totals = _mm256_permute2x128_si256(totals, totals, 1);
    const __m256i swapped_through = _mm256_permute2x128_si256(through, through, 1);
    const __m256i middle = add(width, _mm256_blend_epi32(totals, swapped_totals, 0xF0),
                               _mm256_and_si256(_mm256_blend_epi32(through, swapped_through, 0xF0), *carry));
    const __m256i before = _mm256_blend_epi32(*carry, middle, 0xF0);
    *carry = add(width, _mm256_blend_epi32(swapped_totals, totals, 0xF0),
                 _mm256_and_si256(_mm256_blend_epi32(swapped_through, through, 0xF0), middle));
    return add(width, x, _mm256_and_si256(open, before));
}

/* Does the same for a vector in which no run starts. */
INLINED __m256i sum_whole(size_t width, __m256i x, __m256i *carry)
{
#define ADD_BACK(bytes) x = width <= (bytes) ? add(width, x, _mm256_slli_si256(x, bytes)) : x;
    ADD_BACK(1) ADD_BACK(2) ADD_BACK(4) ADD_BACK(8) const __m256i totals = last_of_halves(width, x);
    const __m256i swapped = _mm256_permute2x128_si256(totals, totals, 1);
    x = add(width, add(width, x, _mm256_blend_epi32(_mm256_setzero_si256(), swapped, 0xF0)), *carry);
    *carry = add(width, *carry, add(width, totals, swapped));
    return x;
}

INLINED __m256i sum_vector(size_t width, __m256i x, const unsigned char *heads, __m256i *carry)
{
    uint32_t any = 0;
    for (size_t k = 0; heads && k < 32 / width; k += sizeof any) {
        uint32_t four;
        memcpy(&four, heads + k, sizeof four);
        any |= four;
    }
    return any ? sum_lanes(width, x, continuing(width, heads), carry) : sum_whole(width, x, carry);
}

/* An exclusive scan is the inclusive one of the same runs, less the element and plus the init. Its cuts come one
 * element earlier, and the one before the first is already in the carry. */
#define SUM(kind, T)                                                                                               \
    static void sum_##kind(size_t n, const void *in, void *out, void *carry, const unsigned char *cuts,            \
                           const void *init, const void *const *bound)                                             \
    {                                                                                                              \
        typedef T lanes __attribute__((vector_size(32)));                                                          \
        enum { LANES = 32 / sizeof(T) };                                                                           \
        const size_t whole = n - n % LANES;                                                                        \
        const T start = init ? *(const T *)init : 0;                                                               \
        __m256i running = (__m256i)((lanes){0} + (T)(*(T *)carry - start));                                        \
        unsigned char first[LANES] = {false};                                                                      \
        if (init && cuts && whole)                                                                                 \
            memcpy(first + 1, cuts, LANES - 1);                                                                    \
        for (size_t i = 0; i < whole && init; i += LANES) {                                                        \
            const __m256i x = load((const T *)in + i);                                                             \
            const __m256i sums = sum_vector(sizeof(T), x, !cuts ? NULL : i ? cuts + i - 1 : first, &running);      \
            store((T *)out + i, (__m256i)((lanes)sums - (lanes)x + start));                                        \
        }                                                                                                          \
        for (size_t i = 0; i < whole && !init; i += LANES)                                                         \
            store((T *)out + i, sum_vector(sizeof(T), load((const T *)in + i), cuts ? cuts + i : NULL, &running)); \
        *(T *)carry = init && cuts && whole && cuts[whole - 1] ? start : (T)(((lanes)running)[0] + start);         \
        _mm256_zeroupper();                                                                                        \
        if (whole < n)                                                                                             \
            generic_scans[IMPEL_##kind][IMPEL_PLUS](n - whole, (const T *)in + whole, (T *)out + whole, carry,     \
                                                    cuts ? cuts + whole : NULL, init, bound);                      \
    }
SUM(U8, uint8_t)
SUM(U16, uint16_t)
SUM(U32, uint32_t)
SUM(U64, uint64_t)

INLINED __m256i repeated(size_t width, const void *element)
{
    int64_t bits = 0;
    memcpy(&bits, element, width);
    return width == 1   ? _mm256_set1_epi8((char)bits)
           : width == 2 ? _mm256_set1_epi16((short)bits)
           : width == 4 ? _mm256_set1_epi32((int)bits)
                        : _mm256_set1_epi64x(bits);
}

/* Returns each half with its lanes moved up by `bytes`, and those of `neutral` in the lowest ones. */
INLINED __m256i moved_up(__m256i x, size_t bytes, __m256i neutral)
{
    return bytes == 1   ? _mm256_alignr_epi8(x, neutral, 15)
           : bytes == 2 ? _mm256_alignr_epi8(x, neutral, 14)
           : bytes == 4 ? _mm256_alignr_epi8(x, neutral, 12)
                        : _mm256_alignr_epi8(x, neutral, 8);
}

/* These return all ones in the lanes where a later b replaces a. As in the scalar operations, NaN comes last, and the
 * earlier of two equal numbers stays. */
#define INTEGER_PRECEDES(a, b) ((a) < (b))
#define FLOATING_PRECEDES(a, b) (~((a) >= (b)) & ((a) == (a)))
#define REPLACES_MINIMUM(CLASS, a, b) CLASS##_PRECEDES(b, a)
#define REPLACES_MAXIMUM(CLASS, a, b) CLASS##_PRECEDES(a, b)

#define INTEGER_HAS_NAN(a, b) ((void)sizeof(lanes), false)
#define FLOATING_HAS_NAN(a, b)                                                                               \
    (_mm256_movemask_epi8(sizeof(a)[0] == 4 ? (__m256i)_mm256_cmp_ps((__m256)(a), (__m256)(b), _CMP_UNORD_Q) \
                                            : (__m256i)_mm256_cmp_pd((__m256d)(a), (__m256d)(b), _CMP_UNORD_Q)) != 0)

/* Returns the first floating number of each half, repeated throughout that half. */
INLINED __m256i first_of_halves(size_t width, __m256i x)
{
    return width == 4 ? _mm256_shuffle_epi32(x, 0x00) : _mm256_shuffle_epi32(x, 0x44);
}

/* Returns the last lane, repeated throughout. */
INLINED __m256i last_lane(size_t width, __m256i x)
{
    return width == 4 ? _mm256_permutevar8x32_epi32(x, _mm256_set1_epi32(7))
                      : _mm256_permute4x64_epi64(width == 8 ? x : last_of_halves(width, x), 0xFF);
}

/* Returns the last lane of `before`, and then all but the last of x. */
#define AFTER(width, before, x) _mm256_alignr_epi8(x, _mm256_permute2x128_si256(before, x, 0x21), 16 - (width))

/* These are the instructions that do the same in one step, where there are any. Those for floating numbers return their
 * second operand if the two are equal, and are wrong for a NaN. */
#define IN_ONE_STEP(operation, name)                                                      \
    INLINED __m256i one_step_##operation(impel_kind kind, __m256i a, __m256i b)           \
    {                                                                                     \
        return kind == IMPEL_I8    ? _mm256_##name##_epi8(a, b)                           \
               : kind == IMPEL_U8  ? _mm256_##name##_epu8(a, b)                           \
               : kind == IMPEL_I16 ? _mm256_##name##_epi16(a, b)                          \
               : kind == IMPEL_U16 ? _mm256_##name##_epu16(a, b)                          \
               : kind == IMPEL_I32 ? _mm256_##name##_epi32(a, b)                          \
               : kind == IMPEL_U32 ? _mm256_##name##_epu32(a, b)                          \
               : kind == IMPEL_F32 ? (__m256i)_mm256_##name##_ps((__m256)b, (__m256)a)    \
                                   : (__m256i)_mm256_##name##_pd((__m256d)b, (__m256d)a); \
    }
IN_ONE_STEP(MINIMUM, min)
IN_ONE_STEP(MAXIMUM, max)

#define PICK_EXTREME(operation, kind, T, CLASS)                                                    \
    INLINED __m256i pick_##operation##_##kind(bool has_nan, __m256i a, __m256i b)                  \
    {                                                                                              \
        typedef T lanes __attribute__((vector_size(32)));                                          \
        if (!has_nan && IMPEL_##kind != IMPEL_I64 && IMPEL_##kind != IMPEL_U64)                    \
            return one_step_##operation(IMPEL_##kind, a, b);                                       \
        return _mm256_blendv_epi8(a, b, (__m256i)REPLACES_##operation(CLASS, (lanes)a, (lanes)b)); \
    }
#define PICK_BY_OPERATOR(operation, kind, T, operator)                            \
    INLINED __m256i pick_##operation##_##kind(bool has_nan, __m256i a, __m256i b) \
    {                                                                             \
        typedef T lanes __attribute__((vector_size(32)));                         \
        (void)has_nan;                                                            \
        return (__m256i)((lanes)a operator(lanes) b);                             \
    }

/* Among NaNs there is no `identity`, but repeating an earlier number changes no minimum or maximum either. A scan with
 * cuts is left to the scalar loop. */
#define SCAN(operation, kind, T, CLASS, identity)                                                                      \
    INLINED __m256i scan_lanes_##operation##_##kind(bool has_nan, __m256i x, __m256i *running)                         \
    {                                                                                                                  \
        const __m256i neutral = has_nan ? first_of_halves(sizeof(T), x) : repeated(sizeof(T), &(T){identity});         \
        _Pragma("GCC unroll 4")                                                                                        \
        for (size_t bytes = sizeof(T); bytes < 16; bytes *= 2)                                                         \
            x = pick_##operation##_##kind(has_nan, moved_up(x, bytes, neutral), x);                                    \
        x = pick_##operation##_##kind(has_nan, _mm256_permute2x128_si256(neutral, last_of_halves(sizeof(T), x), 0x20), \
                                      x);                                                                              \
        const __m256i before = *running;                                                                               \
        *running = pick_##operation##_##kind(has_nan, before, last_lane(sizeof(T), x));                                \
        return pick_##operation##_##kind(has_nan, before, x);                                                          \
    }                                                                                                                  \
    static void scan_##operation##_##kind(size_t n, const void *in, void *out, void *carry, const unsigned char *cuts, \
                                          const void *init, const void *const *bound)                                  \
    {                                                                                                                  \
        typedef T lanes __attribute__((vector_size(32)));                                                              \
        enum { LANES = 32 / sizeof(T) };                                                                               \
        const size_t whole = cuts ? 0 : n - n % LANES;                                                                 \
        __m256i running = repeated(sizeof(T), carry);                                                                  \
        for (size_t i = 0; i < whole; i += LANES) {                                                                    \
            const __m256i x = load((const T *)in + i), before = running;                                               \
            const __m256i results = __builtin_expect(CLASS##_HAS_NAN((lanes)x, (lanes)running), false)                 \
                                        ? scan_lanes_##operation##_##kind(true, x, &running)                           \
                                        : scan_lanes_##operation##_##kind(false, x, &running);                         \
            store((T *)out + i, init ? AFTER(sizeof(T), before, results) : results);                                   \
        }                                                                                                              \
        memcpy(carry, &running, sizeof(T));                                                                            \
        _mm256_zeroupper();                                                                                            \
        if (whole < n)                                                                                                 \
            generic_scans[IMPEL_##kind][IMPEL_##operation](n - whole, (const T *)in + whole, (T *)out + whole, carry,  \
                                                           cuts, init, bound);                                         \
    }

/* These are the two ends of each type's order, apart from NaN. */
#define INTEGER_LEAST(T) (T)(IMPEL_SIGNED(T) ? UINT64_C(1) << (8 * sizeof(T) - 1) : 0)
#define INTEGER_GREATEST(T) (T) ~INTEGER_LEAST(T)
#define FLOATING_LEAST(T) (-(T)INFINITY)
#define FLOATING_GREATEST(T) (T) INFINITY
#define EXTREME(operation, kind, T, CLASS, identity) \
    PICK_EXTREME(operation, kind, T, CLASS) SCAN(operation, kind, T, CLASS, identity)
#define EXTREMES(kind, T, W, CLASS) \
    EXTREME(MINIMUM, kind, T, CLASS, CLASS##_GREATEST(T)) EXTREME(MAXIMUM, kind, T, CLASS, CLASS##_LEAST(T))
INTEGER_TYPES(EXTREMES)
FLOATING_TYPES(EXTREMES)

/* This calls X(operation, operator, identity, bits) for the scans that take no notice of a sign. AVX2 cannot multiply
 * 64 bits. */
#define BITWISE_SCANS(X, bits) X(BIT_AND, &, UINT##bits##_MAX, bits) X(BIT_OR, |, 0, bits) X(BIT_XOR, ^, 0, bits)
#define NARROW_SCANS(X, bits) BITWISE_SCANS(X, bits) X(MULTIPLIES, *, 1, bits)
#define UNSIGNED_SCANS(X) NARROW_SCANS(X, 8) NARROW_SCANS(X, 16) NARROW_SCANS(X, 32) BITWISE_SCANS(X, 64)
#define UNSIGNED_SCAN(operation, operator, identity, bits)         \
    PICK_BY_OPERATOR(operation, U##bits, uint##bits##_t, operator) \
    SCAN(operation, U##bits, uint##bits##_t, INTEGER, identity)
UNSIGNED_SCANS(UNSIGNED_SCAN)

#define EXTREME_ENTRIES(kind, ...) \
    [IMPEL_##kind][IMPEL_MINIMUM] = scan_MINIMUM_##kind, [IMPEL_##kind][IMPEL_MAXIMUM] = scan_MAXIMUM_##kind,
#define SUM_ENTRIES(bits) [IMPEL_I##bits][IMPEL_PLUS] = sum_U##bits, [IMPEL_U##bits][IMPEL_PLUS] = sum_U##bits,
#define UNSIGNED_ENTRIES(operation, operator, identity, bits)        \
    [IMPEL_I##bits][IMPEL_##operation] = scan_##operation##_U##bits, \
    [IMPEL_U##bits][IMPEL_##operation] = scan_##operation##_U##bits,
#define ALL_SUM_ENTRIES SUM_ENTRIES(8) SUM_ENTRIES(16) SUM_ENTRIES(32) SUM_ENTRIES(64)
#define ALL_EXTREME_ENTRIES INTEGER_TYPES(EXTREME_ENTRIES) FLOATING_TYPES(EXTREME_ENTRIES)
scan_table avx2_vector_scans = {ALL_SUM_ENTRIES ALL_EXTREME_ENTRIES UNSIGNED_SCANS(UNSIGNED_ENTRIES)};
#endif
