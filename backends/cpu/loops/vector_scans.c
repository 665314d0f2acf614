/* These loops scan several elements at once. They use vectors where there is an instruction and that changes no
 * result, and otherwise short blocks. */
#include "backends/common/operations.h"
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/tuning/tuning.h"

/* This stops the compiler from regrouping integers, and from starting another operation before the carry's. */
#define INTEGER_KEEP(x) __asm__ volatile("" : "+r"(x))
#define FLOATING_KEEP(x) (void)(x)

/* These operations take several cycles, and in a plain loop each would wait for the one before. So a block is scanned
 * by itself and then combined with the carry, which waits only once for a block. A running sum of positive terms still
 * never falls. */
#define IN_BLOCKS(operation, kind, T, CLASS)                                                                           \
    static void scan_##operation##_##kind(size_t n, const void *in, void *out, void *carry, const unsigned char *cuts, \
                                          const void *init, const void *const *bound)                                  \
    {                                                                                                                  \
        enum { BLOCK = SCAN_BLOCK_BYTES / sizeof(T) };                                                                 \
        const size_t whole = cuts ? 0 : n - n % BLOCK;                                                                 \
        const T *x = in;                                                                                               \
        T running = *(T *)carry, *results = out;                                                                       \
        for (size_t i = 0; i < whole; i += BLOCK) {                                                                    \
            T own[BLOCK] = {x[i]};                                                                                     \
            for (size_t k = 1; k < BLOCK; k++)                                                                         \
                own[k] = IMPEL_##CLASS##_##operation(T, uint64_t, own[k - 1], x[i + k]);                               \
            CLASS##_KEEP(own[BLOCK - 1]);                                                                              \
            const T before = running;                                                                                  \
            running = IMPEL_##CLASS##_##operation(T, uint64_t, before, own[BLOCK - 1]);                                \
            CLASS##_KEEP(running);                                                                                     \
            CLASS##_KEEP(own[0]);                                                                                      \
            results[init ? i : i + BLOCK - 1] = init ? before : running;                                               \
            for (size_t k = 0; k + 1 < BLOCK; k++)                                                                     \
                results[i + k + (init != NULL)] = IMPEL_##CLASS##_##operation(T, uint64_t, before, own[k]);            \
        }                                                                                                              \
        *(T *)carry = running;                                                                                         \
        generic_scans[IMPEL_##kind][IMPEL_##operation](n - whole, x + whole, results + whole, carry, cuts, init,       \
                                                       bound);                                                         \
    }
#define BLOCK_ENTRY(operation, kind, ...) [IMPEL_##kind][IMPEL_##operation] = scan_##operation##_##kind,

/* AVX2 has no product, minimum or maximum of 64-bit integers. */
#define LONG_BLOCKS(X, kind, T) \
    X(MULTIPLIES, kind, T, INTEGER) X(MINIMUM, kind, T, INTEGER) X(MAXIMUM, kind, T, INTEGER)
#define FLOATING_BLOCKS(X) \
    X(PLUS, F64, double, FLOATING) X(MULTIPLIES, F64, double, FLOATING) X(MULTIPLIES, F32, float, FLOATING)
#define BLOCK_SCANS(X) FLOATING_BLOCKS(X) LONG_BLOCKS(X, I64, int64_t) LONG_BLOCKS(X, U64, uint64_t)
BLOCK_SCANS(IN_BLOCKS)

#ifndef AVX2_LOOPS
scan_table generic_vector_scans = {BLOCK_SCANS(BLOCK_ENTRY)};
#else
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

/* Returns all ones in the lanes that continue a run. */
INLINED __m256i continuing(size_t width, const unsigned char *cuts)
{
    const void *at = cuts;
    const __m256i none = _mm256_setzero_si256();
    return width == 1   ? _mm256_cmpeq_epi8(load(at), none)
           : width == 2 ? _mm256_cmpeq_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128(at)), none)
           : width == 4 ? _mm256_cmpeq_epi32(_mm256_cvtepu8_epi32(_mm_loadl_epi64(at)), none)
                        : _mm256_cmpeq_epi64(_mm256_cvtepu8_epi64(four_bytes(at)), none);
}

INLINED bool any_cut(size_t width, const unsigned char *cuts)
{
    uint64_t any = 0;
    for (size_t k = 0; k < 32 / width; k += sizeof any) {
        uint64_t some = 0;
        memcpy(&some, cuts + k, width == 8 ? 4 : sizeof some);
        any |= some;
    }
    return any;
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

INLINED __m256i repeated(size_t width, const void *element)
{
    int64_t bits = 0;
    memcpy(&bits, element, width);
    return width == 1   ? _mm256_set1_epi8((char)bits)
           : width == 2 ? _mm256_set1_epi16((short)bits)
           : width == 4 ? _mm256_set1_epi32((int)bits)
                        : _mm256_set1_epi64x(bits);
}

/* Returns each half with its lanes moved up by `bytes`, and the highest of `neutral` in the lowest ones. */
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

INLINED __m256i low_halves(__m256i first, __m256i second)
{
    return _mm256_inserti128_si256(first, _mm256_castsi256_si128(second), 1);
}

/* Returns the last lane of `before`, which has it throughout, and then all but the last of x. */
INLINED __m256i after(size_t width, __m256i before, __m256i x)
{
    return moved_up(x, width, low_halves(before, x));
}

/* These are the instructions that do the same in one step. Those for floating numbers return their second operand if
 * the two are equal, and are wrong for a NaN. */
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
    static inline __m256i pick_##operation##_##kind(bool has_nan, __m256i a, __m256i b)            \
    {                                                                                              \
        typedef T lanes __attribute__((vector_size(32)));                                          \
        if (!has_nan)                                                                              \
            return one_step_##operation(IMPEL_##kind, a, b);                                       \
        return _mm256_blendv_epi8(a, b, (__m256i)REPLACES_##operation(CLASS, (lanes)a, (lanes)b)); \
    }
#define PICK_BY_OPERATOR(operation, kind, T, operator)                                  \
    static inline __m256i pick_##operation##_##kind(bool has_nan, __m256i a, __m256i b) \
    {                                                                                   \
        typedef T lanes __attribute__((vector_size(32)));                               \
        (void)has_nan;                                                                  \
        return (__m256i)((lanes)a operator(lanes) b);                                   \
    }

/* AVX2 cannot multiply bytes, so the even and the odd ones are multiplied as halves of words. */
static inline __m256i pick_MULTIPLIES_U8(bool has_nan, __m256i a, __m256i b)
{
    const __m256i low = _mm256_set1_epi16(0xFF);
    (void)has_nan;
    return (_mm256_mullo_epi16(a, b) & low) | _mm256_mullo_epi16(a & ~low, _mm256_srli_epi16(b, 8));
}

/* All that takes this is inlined, so its members are constants. */
typedef struct lane_operator {
    size_t width;
    __m256i (*pick)(bool has_nan, __m256i earlier, __m256i later);
    __m256i identity;
    bool identity_is_zero;
    bool has_nan;
    bool has_cuts;
} lane_operator;

/* Combines the lanes that are `open`, and leaves the others as they are in `later`. */
INLINED __m256i join(const lane_operator *op, __m256i earlier, __m256i later, __m256i open)
{
    if (!op->has_cuts)
        return op->pick(op->has_nan, earlier, later);
    if (op->identity_is_zero)
        return op->pick(op->has_nan, earlier & open, later);
    return _mm256_blendv_epi8(later, op->pick(op->has_nan, earlier, later), open);
}

/* Returns the inclusive scan of one vector. Each lane of *running holds the result before it, and then that after it.
 * A lane is `open` while no run starts among the lanes that it has taken in. Among NaNs there is no identity, but
 * repeating an earlier number changes no minimum or maximum either. */
INLINED __m256i scan_lanes(const lane_operator *op, __m256i x, __m256i open, __m256i *running)
{
    const size_t width = op->width;
    const __m256i neutral = op->has_nan ? first_of_halves(width, x) : op->identity;
    const __m256i ones = _mm256_set1_epi8(-1), before = *running;
    _Pragma("GCC unroll 4")
    for (int step = __builtin_ctzl(width); step < 4; step++) {
        x = join(op, moved_up(x, (size_t)1 << step, neutral), x, open);
        open &= moved_up(open, (size_t)1 << step, ones);
    }
    x = join(op, low_halves(neutral, last_of_halves(width, x)), x, open);
    open &= low_halves(ones, last_of_halves(width, open));
    *running = join(op, before, last_lane(width, x), last_lane(width, open));
    return join(op, before, x, open);
}

/* An exclusive scan is the inclusive one, a lane later, of runs that start with the init in place of their cut. */
INLINED __m256i scan_vector(lane_operator op, __m256i x, const unsigned char *cuts, const __m256i *init,
                            __m256i *running)
{
    const __m256i before = *running, open = op.has_cuts ? continuing(op.width, cuts) : x;
    const __m256i results =
        scan_lanes(&op, op.has_cuts && init ? _mm256_blendv_epi8(*init, x, open) : x, open, running);
    return init ? after(op.width, before, results) : results;
}

INLINED void prefetch_for_vector(size_t width, const void *in, size_t i, wanted_soon next)
{
    __builtin_prefetch((const char *)in + i * width + RUNS_AHEAD_BYTES, 0, 2);
    for (size_t line = 0; line < 32 / width * next.stride; line += 64)
        __builtin_prefetch((const void *)(next.address + i * next.stride + line), 0, 2);
}

#define WITH(has_nan, has_cuts) ((lane_operator){sizeof(number), pick, neutral, identity == 0, has_nan, has_cuts})

/* A scan has four loops: with and without cuts, and with and without an init. A loop that tests for those at each
 * vector takes several jumps, and its speed then depends on where the linker puts it. */
#define SCAN(operation, kind, T, CLASS, IDENTITY)                                                                      \
    INLINED void scan_vectors_##operation##_##kind(size_t n, const T *in, T *out, T *carry, const unsigned char *cuts, \
                                                   const __m256i *init, wanted_soon next)                              \
    {                                                                                                                  \
        typedef T number, lanes __attribute__((vector_size(32)));                                                      \
        __m256i (*const pick)(bool, __m256i, __m256i) = pick_##operation##_##kind;                                     \
        const T identity = IDENTITY;                                                                                   \
        const __m256i neutral = repeated(sizeof(T), &identity);                                                        \
        const bool starts_with_nan = init && CLASS##_HAS_NAN((lanes)*init, (lanes)*init);                              \
        __m256i running = repeated(sizeof(T), carry);                                                                  \
        for (size_t i = 0; i < n; i += 32 / sizeof(T)) {                                                               \
            const __m256i x = load(in + i);                                                                            \
            if (cuts && next.stride)                                                                                   \
                prefetch_for_vector(sizeof(T), in, i, next);                                                           \
            const bool has_nan = __builtin_expect(CLASS##_HAS_NAN((lanes)x, (lanes)running), false);                   \
            if (cuts && any_cut(sizeof(T), cuts + i))                                                                  \
                store(out + i, has_nan || starts_with_nan                                                              \
                                   ? scan_vector(WITH(true, true), x, cuts + i, init, &running)                        \
                                   : scan_vector(WITH(false, true), x, cuts + i, init, &running));                     \
            else                                                                                                       \
                store(out + i, has_nan ? scan_vector(WITH(true, false), x, NULL, init, &running)                       \
                                       : scan_vector(WITH(false, false), x, NULL, init, &running));                    \
        }                                                                                                              \
        memcpy(carry, &running, sizeof(T));                                                                            \
    }                                                                                                                  \
    static void scan_##operation##_##kind(size_t n, const void *in, void *out, void *carry, const unsigned char *cuts, \
                                          const void *init, const void *const *bound)                                  \
    {                                                                                                                  \
        const size_t whole = n - n % (32 / sizeof(T));                                                                 \
        const wanted_soon next = cuts && bound && bound[0] ? *(const wanted_soon *)bound[0] : (wanted_soon){0, 0};     \
        const __m256i start = init ? repeated(sizeof(T), init) : _mm256_setzero_si256();                               \
        if (cuts && init)                                                                                              \
            scan_vectors_##operation##_##kind(whole, in, out, carry, cuts, &start, next);                              \
        else if (cuts)                                                                                                 \
            scan_vectors_##operation##_##kind(whole, in, out, carry, cuts, NULL, next);                                \
        else if (init)                                                                                                 \
            scan_vectors_##operation##_##kind(whole, in, out, carry, NULL, &start, next);                              \
        else                                                                                                           \
            scan_vectors_##operation##_##kind(whole, in, out, carry, NULL, NULL, next);                                \
        _mm256_zeroupper();                                                                                            \
        if (whole < n)                                                                                                 \
            generic_scans[IMPEL_##kind][IMPEL_##operation](n - whole, (const T *)in + whole, (T *)out + whole, carry,  \
                                                           cuts ? cuts + whole : NULL, init, bound);                   \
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
#define NARROW_INTEGERS(X, bits) X(I##bits, int##bits##_t, , INTEGER) X(U##bits, uint##bits##_t, , INTEGER)
#define EXTREME_TYPES(X) NARROW_INTEGERS(X, 8) NARROW_INTEGERS(X, 16) NARROW_INTEGERS(X, 32) FLOATING_TYPES(X)
EXTREME_TYPES(EXTREMES)

/* This calls X(operation, operator, identity, bits) for the scans that take no notice of a sign. */
#define SCANS_OF(X, bits) \
    X(PLUS, +, 0, bits) X(BIT_AND, &, UINT##bits##_MAX, bits) X(BIT_OR, |, 0, bits) X(BIT_XOR, ^, 0, bits)
#define UNSIGNED_SCANS(X) \
    SCANS_OF(X, 8) SCANS_OF(X, 16) SCANS_OF(X, 32) SCANS_OF(X, 64) X(MULTIPLIES, *, 1, 16) X(MULTIPLIES, *, 1, 32)
#define UNSIGNED_SCAN(operation, operator, identity, bits)         \
    PICK_BY_OPERATOR(operation, U##bits, uint##bits##_t, operator) \
    SCAN(operation, U##bits, uint##bits##_t, INTEGER, identity)
UNSIGNED_SCANS(UNSIGNED_SCAN)
SCAN(MULTIPLIES, U8, uint8_t, INTEGER, 1)

#define EXTREME_ENTRIES(kind, ...) \
    [IMPEL_##kind][IMPEL_MINIMUM] = scan_MINIMUM_##kind, [IMPEL_##kind][IMPEL_MAXIMUM] = scan_MAXIMUM_##kind,
#define UNSIGNED_ENTRIES(operation, operator, identity, bits)        \
    [IMPEL_I##bits][IMPEL_##operation] = scan_##operation##_U##bits, \
    [IMPEL_U##bits][IMPEL_##operation] = scan_##operation##_U##bits,
scan_table avx2_vector_scans = {BLOCK_SCANS(BLOCK_ENTRY) EXTREME_TYPES(EXTREME_ENTRIES) UNSIGNED_SCANS(UNSIGNED_ENTRIES)
                                    UNSIGNED_ENTRIES(MULTIPLIES, *, 1, 8)};
#endif
