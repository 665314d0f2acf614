/* These loops fold, scan and search a span of numbers with the built-in operators. */
#include "backends/cpu/loops/complex_parts.h"
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/tuning/tuning.h"

#include <impel/detail/scan_loop.h>
#include <impel/detail/segment_loop.h>
#include <impel/detail/table_loop.h>
#include <string.h>

#define COMBINE(operation, kind, T, W, CLASS)                                        \
    static inline T combine_##operation##_##kind(T a, T b, const void *const *bound) \
    {                                                                                \
        (void)a, (void)b, (void)bound;                                               \
        return IMPEL_##CLASS##_##operation(T, W, a, b);                              \
    }

#define FOLD_IN_ORDER(operation, kind, T, ...)                                                              \
    static void fold_##operation##_##kind(size_t n, const void *in, void *result, const void *const *bound) \
    {                                                                                                       \
        const T *x = in;                                                                                    \
        T sum = x[0];                                                                                       \
        for (size_t i = 1; i < n; i++)                                                                      \
            sum = combine_##operation##_##kind(sum, x[i], bound);                                           \
        *(T *)result = sum;                                                                                 \
    }

/* Four quarters of the span advance together, a vector each, because one core reads several streams faster than one.
 * The number of lanes is the same for every instruction set, and so a floating result is too. The compiler does better
 * by itself with the narrow integers that are left over. */
#define IN_LANES(T, combine, term)                                                                               \
    enum { LANES = 32 / sizeof(T) };                                                                             \
    const size_t quarter = n / (4 * (size_t)LANES) * LANES, whole = sizeof(T) < 4 ? 4 * quarter : n - n % LANES; \
    T sum = term(T, 0);                                                                                          \
    if (whole) {                                                                                                 \
        T lane[4][LANES];                                                                                        \
        AS_ONE_VECTOR(for (size_t q = 0; q < 4; q++) lane[q][k] = term(T, q * quarter + k));                     \
        for (size_t i = LANES; i < quarter; i += LANES)                                                          \
            AS_ONE_VECTOR(for (size_t q = 0; q < 4; q++) lane[q][k] =                                            \
                              combine(lane[q][k], term(T, q * quarter + i + k), NULL));                          \
        if (quarter)                                                                                             \
            AS_ONE_VECTOR(for (size_t q = 1; q < 4; q++) lane[0][k] = combine(lane[0][k], lane[q][k], NULL));    \
        for (size_t i = quarter ? 4 * quarter : LANES; i < whole; i += LANES)                                    \
            AS_ONE_VECTOR(lane[0][k] = combine(lane[0][k], term(T, i + k), NULL));                               \
        IN_HALVES(lane[0][k] = combine(lane[0][k], lane[0][half + k], NULL));                                    \
        sum = lane[0][0];                                                                                        \
    }                                                                                                            \
    for (size_t i = whole ? whole : 1; i < n; i++)                                                               \
        sum = combine(sum, term(T, i), NULL);                                                                    \
    *(T *)result = sum;
/* The compiler would not vectorise this loop if it unrolled it first. */
#define AS_ONE_VECTOR(...)             \
    _Pragma("GCC unroll 1")            \
    for (size_t k = 0; k < LANES; k++) \
    __VA_ARGS__

// clang-format off
#define IN_HALVES(...)                                                   \
    _Pragma("GCC unroll 5") for (size_t half = LANES / 2; half; half /= 2) \
        _Pragma("GCC unroll 1") for (size_t k = 0; k < half; k++) __VA_ARGS__
// clang-format on

#define ELEMENT(T, i) ((const T *)in)[i]
#define FOLD_IN_LANES(operation, kind, T, ...)                                                              \
    static void fold_##operation##_##kind(size_t n, const void *in, void *result, const void *const *bound) \
    {                                                                                                       \
        (void)bound;                                                                                        \
        IN_LANES(T, combine_##operation##_##kind, ELEMENT)                                                  \
    }

#define INTEGER_OPERATORS(X, ...) \
    IMPEL_COMMUTATIVE_OPERATIONS(X, __VA_ARGS__) IMPEL_PROJECTIONS(X, __VA_ARGS__) IMPEL_BIT_OPERATIONS(X, __VA_ARGS__)
#define FLOATING_OPERATORS(X, ...) IMPEL_COMMUTATIVE_OPERATIONS(X, __VA_ARGS__) IMPEL_PROJECTIONS(X, __VA_ARGS__)
#define COMPLEX_OPERATORS IMPEL_COMPLEX_OPERATORS
#define ALL_TYPES(X) INTEGER_TYPES(X) WIDE_TYPES(X) FLOATING_TYPES(X) COMPLEX_TYPES(X)

#define COMBINES(kind, T, W, CLASS) CLASS##_OPERATORS(COMBINE, kind, T, W, CLASS)
ALL_TYPES(COMBINES)

#define INTEGER_FOLDS(...)                                   \
    IMPEL_COMMUTATIVE_OPERATIONS(FOLD_IN_LANES, __VA_ARGS__) \
    IMPEL_BIT_OPERATIONS(FOLD_IN_LANES, __VA_ARGS__) IMPEL_PROJECTIONS(FOLD_IN_ORDER, __VA_ARGS__)
#define FLOATING_FOLDS(...) \
    IMPEL_COMMUTATIVE_OPERATIONS(FOLD_IN_LANES, __VA_ARGS__) IMPEL_PROJECTIONS(FOLD_IN_ORDER, __VA_ARGS__)
/* Recovering infinities would keep the loop from being vectorised. One that is lost leaves NaN to the end, so only then
 * is the product made again. */
#define FOLD_COMPLEX_PRODUCT(kind, T, W, CLASS)                                                          \
    COMBINE(TEXTBOOK_PRODUCT, kind, T, W, CLASS)                                                         \
    FOLD_IN_LANES(TEXTBOOK_PRODUCT, kind, T, W, CLASS)                                                   \
    static void fold_MULTIPLIES_##kind(size_t n, const void *in, void *result, const void *const *bound) \
    {                                                                                                    \
        fold_TEXTBOOK_PRODUCT_##kind(n, in, result, bound);                                              \
        if (IMPEL_BOTH_PARTS_NAN(*(const T *)result)) {                                                  \
            IN_LANES(T, combine_MULTIPLIES_##kind, ELEMENT)                                              \
        }                                                                                                \
    }
#define COMPLEX_FOLDS(...)           \
    FOLD_IN_LANES(PLUS, __VA_ARGS__) \
    FOLD_COMPLEX_PRODUCT(__VA_ARGS__) IMPEL_PROJECTIONS(FOLD_IN_ORDER, __VA_ARGS__)
INTEGER_TYPES(INTEGER_FOLDS)
WIDE_TYPES(INTEGER_FOLDS)
FLOATING_TYPES(FLOATING_FOLDS)
COMPLEX_TYPES(COMPLEX_FOLDS)

#define ENTRY(operation, loop, kind) [IMPEL_##kind][IMPEL_##operation] = loop##_##operation##_##kind,
#define FOLD_ENTRIES(kind, T, W, CLASS) CLASS##_OPERATORS(ENTRY, fold, kind)
fold_table FOR_THIS_ISA(folds) = {ALL_TYPES(FOLD_ENTRIES)};

#define PRODUCT(T, i) (((const T *)left)[i] * ((const T *)right)[i])
#define DOT(kind, T)                                                                    \
    static void dot_##kind(size_t n, const void *left, const void *right, void *result) \
    {                                                                                   \
        IN_LANES(T, combine_PLUS_##kind, PRODUCT)                                       \
    }
DOT(U32, uint32_t)
DOT(U64, uint64_t)
DOT(F64, double)
dot_table FOR_THIS_ISA(dots) = {
    [IMPEL_I32] = dot_U32, [IMPEL_U32] = dot_U32, [IMPEL_I64] = dot_U64, [IMPEL_U64] = dot_U64, [IMPEL_F64] = dot_F64};

static void sum_long_floats(size_t n, const void *in, void *result, const void *const *bound)
{
    double sum;
    FOR_THIS_ISA(float_sums).fold(n, in, &sum, bound);
    *(float *)result = (float)sum;
}

/* This sums many short runs. The lanes start from a run's last vector, in which the elements that the other vectors
 * cover are replaced by -0, which changes no sum. */
#define RUN_SUMS(kind, T, sum_long)                                                                             \
    static void run_sums_##kind(size_t count, const uint64_t *ends, uint64_t first, const void *in, void *sums, \
                                wanted_soon next)                                                               \
    {                                                                                                           \
        typedef T lanes __attribute__((vector_size(32)));                                                       \
        typedef T half __attribute__((vector_size(16)));                                                        \
        enum { LANES = 32 / sizeof(T), MOST = 16 * LANES };                                                     \
        const T *x = in;                                                                                        \
        for (size_t r = 0, n; r < count; first = ends[r++], x += n) {                                           \
            n = ends[r] - first;                                                                                \
            if (n < LANES || n > MOST) {                                                                        \
                (n < LANES ? fold_PLUS_##kind : (sum_long))(n, x, (T *)sums + r, NULL);                         \
                continue;                                                                                       \
            }                                                                                                   \
            const size_t covered = (n - 1) / LANES * LANES;                                                     \
            __builtin_prefetch((const char *)(x + covered) + RUNS_AHEAD_BYTES, 0, 2);                           \
            bytes kept;                                                                                         \
            lanes terms;                                                                                        \
            memcpy(&kept, rising + (n - covered) * sizeof(T), sizeof kept);                                     \
            memcpy(&terms, x + n - LANES, sizeof terms);                                                        \
            lanes sum = (lanes)(((bytes)terms & kept) | ((bytes)(-(lanes){0}) & ~kept));                        \
            for (size_t i = 0; i < covered; i += LANES) {                                                       \
                __builtin_prefetch((const char *)(x + i) + RUNS_AHEAD_BYTES, 0, 2);                             \
                __builtin_prefetch((const void *)(next.address + (first + i) * next.stride), 0, 2);             \
                memcpy(&terms, x + i, sizeof terms);                                                            \
                sum += terms;                                                                                   \
            }                                                                                                   \
            const union {                                                                                       \
                lanes whole;                                                                                    \
                half halves[2];                                                                                 \
            } split = {sum};                                                                                    \
            const half both = split.halves[0] + split.halves[1];                                                \
            T total = both[0];                                                                                  \
            for (size_t k = 1; k < LANES / 2; k++)                                                              \
                total = (T)(total + both[k]);                                                                   \
            ((T *)sums)[r] = total;                                                                             \
        }                                                                                                       \
    }
typedef unsigned char bytes __attribute__((vector_size(32)));
#define EIGHT(x) x, x, x, x, x, x, x, x
static const unsigned char rising[64] = {[32] = EIGHT(255), EIGHT(255), EIGHT(255), EIGHT(255)};
RUN_SUMS(U32, uint32_t, fold_PLUS_U32)
RUN_SUMS(U64, uint64_t, fold_PLUS_U64)
RUN_SUMS(F32, float, sum_long_floats)
RUN_SUMS(F64, double, fold_PLUS_F64)
run_sum_table FOR_THIS_ISA(run_sums) = {
    [IMPEL_I32] = run_sums_U32, [IMPEL_U32] = run_sums_U32, [IMPEL_I64] = run_sums_U64,
    [IMPEL_U64] = run_sums_U64, [IMPEL_F32] = run_sums_F32, [IMPEL_F64] = run_sums_F64};

#define LOCATE(kind, T, W, CLASS)                                                                        \
    static inline bool ties_##kind(T a, T b)                                                             \
    {                                                                                                    \
        return IMPEL_##CLASS##_EQUAL_TO(T, W, b, b) ? a == b : IMPEL_##CLASS##_NOT_EQUAL_TO(T, W, a, a); \
    }                                                                                                    \
    static size_t locate_##kind(size_t n, const void *in, const void *value)                             \
    {                                                                                                    \
        enum { GROUP = 256 / sizeof(T) };                                                                \
        const T *x = in;                                                                                 \
        const T wanted = *(const T *)value;                                                              \
        size_t i = 0;                                                                                    \
        for (; i + GROUP <= n; i += GROUP) {                                                             \
            __typeof__(__builtin_choose_expr(sizeof(T) < 4, (T)0, 0U)) any = 0;                          \
            for (size_t k = 0; k < GROUP; k++)                                                           \
                any |= ties_##kind(x[i + k], wanted);                                                    \
            if (any)                                                                                     \
                break;                                                                                   \
        }                                                                                                \
        while (i < n && !ties_##kind(x[i], wanted))                                                      \
            i++;                                                                                         \
        return i;                                                                                        \
    }
INTEGER_TYPES(LOCATE)
FLOATING_TYPES(LOCATE)

#define LOCATE_ENTRY(kind, ...) [IMPEL_##kind] = locate_##kind,
locate_table FOR_THIS_ISA(locates) = {INTEGER_TYPES(LOCATE_ENTRY) FLOATING_TYPES(LOCATE_ENTRY)};

#ifndef AVX2_LOOPS
#define SEGMENT_FOLD(operation, kind, T) \
    static IMPEL_SEGMENT_LOOP_(segments_##operation##_##kind, T, combine_##operation##_##kind)
#define SEGMENT_FOLDS(kind, T, W, CLASS) CLASS##_OPERATORS(SEGMENT_FOLD, kind, T)
ALL_TYPES(SEGMENT_FOLDS)

#define SEGMENT_ENTRIES(kind, T, W, CLASS) CLASS##_OPERATORS(ENTRY, segments, kind)
segment_fold_table generic_segment_folds = {ALL_TYPES(SEGMENT_ENTRIES)};

#define SCAN(operation, kind, T) static IMPEL_SCANNING_LOOP_(scan_##operation##_##kind, T, combine_##operation##_##kind)
#define SCANS(kind, T, W, CLASS) CLASS##_OPERATORS(SCAN, kind, T)
ALL_TYPES(SCANS)

#define SCAN_ENTRIES(kind, T, W, CLASS) CLASS##_OPERATORS(ENTRY, scan, kind)
scan_table generic_scans = {ALL_TYPES(SCAN_ENTRIES)};

#define TABLE(operation, kind, T) \
    static IMPEL_TABLE_LOOP_(table_##operation##_##kind, T, T, combine_##operation##_##kind)
#define TABLES(kind, T, W, CLASS) CLASS##_OPERATORS(TABLE, kind, T)
INTEGER_TYPES(TABLES)
WIDE_TYPES(TABLES)
COMPLEX_TYPES(TABLES)

/* Where neither number is a NaN, one instruction finds the extreme, and no branch depends on which it is. */
#define EXTREME_TABLE(operation, kind, T, replaces)                                  \
    static inline T extreme_##operation##_##kind(T a, T b, const void *const *bound) \
    {                                                                                \
        if (__builtin_expect(__builtin_isunordered(a, b), 0))                        \
            return combine_##operation##_##kind(a, b, bound);                        \
        return (replaces) ? b : a;                                                   \
    }                                                                                \
    static IMPEL_TABLE_LOOP_(table_##operation##_##kind, T, T, extreme_##operation##_##kind)

// clang-format off
#define FLOATING_TABLES(kind, T, ...)                                               \
    static IMPEL_TABLE_LOOP_(table_PLUS_##kind, T, double, combine_PLUS_F64)        \
    TABLE(MULTIPLIES, kind, T) IMPEL_PROJECTIONS(TABLE, kind, T)                    \
    EXTREME_TABLE(MINIMUM, kind, T, b < a) EXTREME_TABLE(MAXIMUM, kind, T, a < b)
// clang-format on
FLOATING_TYPES(FLOATING_TABLES)

#define TABLE_ENTRIES(kind, T, W, CLASS) CLASS##_OPERATORS(ENTRY, table, kind)
table_loop_table generic_table_loops = {ALL_TYPES(TABLE_ENTRIES)};
#endif
