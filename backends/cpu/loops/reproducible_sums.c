/* These loops add floats or doubles to a partial sum of impel_reproducible_plus. They find the greatest magnitude in a
 * batch of terms, and then cut the whole batch into digits at one scale, which vectors can do. */
#include "backends/common/sizes.h"
#include "backends/cpu/loops/loops.h"

#include <impel/detail/reproducible_sum.h>
#include <string.h>

#ifdef AVX512_LOOPS
enum { LANES = 16 };
#else
enum { LANES = 8 };
#endif
/* A lane's int can add up its digits of one batch. Fewer than FEW terms are scanned one by one. */
enum { BATCH = 8 * IMPEL_DIGITS_IN_INT, FEW = 8, AHEAD_BYTES = 4096 };

INLINED double term_at(size_t width, const void *terms, size_t i)
{
    return width == sizeof(float) ? ((const float *)terms)[i] : ((const double *)terms)[i];
}

/* Returns a number with the exponent of the greatest magnitude. As bits, NaN and infinity are greater than any other.
 */
INLINED double greatest_scale(size_t width, size_t n, const char *terms)
{
    int32_t greatest = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t single;
        uint64_t full;
        memcpy(width == sizeof single ? (void *)&single : (void *)&full, terms + i * width, width);
        const int32_t magnitude = (int32_t)((width == sizeof single ? single : full >> 32) & INT32_MAX);
        greatest = magnitude > greatest ? magnitude : greatest;
    }
    float single;
    memcpy(&single, &greatest, sizeof single);
    return width == sizeof single ? single : impel_double_of((uint64_t)greatest << 32);
}

INLINED void prefetch_later_terms(const void *terms, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += 64)
        __builtin_prefetch((const void *)((uintptr_t)terms + at + AHEAD_BYTES), 0, 2);
}

/* Cuts at most a batch of finite terms into digits, and adds those to the limbs, whose top must have room for them. It
 * also stores the digits if `digits` is given. It takes one limb of all the terms at a time, because the steps of one
 * term wait for each other. Returns the number of limbs after which no term has any bits left. */
#define CUT(T, Bits)                                                                        \
    INLINED size_t cut_##T(size_t n, const T *terms, impel_limbs *sum, int(*digits)[BATCH]) \
    {                                                                                       \
        const T root = (T)impel_limbs_root(sum->top, sizeof(T));                            \
        _Alignas(64) T rest[BATCH];                                                         \
        for (size_t i = 0; i < n; i++)                                                      \
            rest[i] = IMPEL_SCALED_TERM(terms[i], root);                                    \
        for (; n % LANES; n++)                                                              \
            rest[n] = 0;                                                                    \
        for (size_t limb = 0;;) {                                                           \
            int totals[LANES] = {0};                                                        \
            Bits left[LANES] = {0};                                                         \
            for (size_t i = 0; i < n; i += LANES) {                                         \
                prefetch_later_terms(terms + i, LANES * sizeof(T));                         \
                _Pragma("GCC unroll 1")                                                     \
                for (size_t k = 0; k < LANES; k++) {                                        \
                    const int digit = (int)rest[i + k];                                     \
                    const union {                                                           \
                        T number;                                                           \
                        Bits bits;                                                          \
                    } next = {IMPEL_REST_AFTER(T, rest[i + k], digit)};                     \
                    rest[i + k] = next.number;                                              \
                    left[k] |= next.bits;                                                   \
                    totals[k] += digit;                                                     \
                    if (digits)                                                             \
                        digits[limb][i + k] = digit;                                        \
                }                                                                           \
            }                                                                               \
            Bits any = 0;                                                                   \
            long long total = 0;                                                            \
            _Pragma("GCC unroll 1")                                                         \
            for (size_t k = 0; k < LANES; k++) {                                            \
                any |= left[k];                                                             \
                total += totals[k];                                                         \
            }                                                                               \
            sum->limb[limb] += total;                                                       \
            if (++limb == IMPEL_LIMBS || !(Bits)(any << 1))                                 \
                return limb;                                                                \
        }                                                                                   \
    }
CUT(float, uint32_t)
CUT(double, uint64_t)

INLINED size_t cut_terms(size_t width, size_t n, const void *terms, impel_limbs *sum, int (*digits)[BATCH])
{
    return width == sizeof(float) ? cut_float(n, terms, sum, digits) : cut_double(n, terms, sum, digits);
}

static void add_term(impel_limbs *sum, double term)
{
    *sum = impel_limbs_add(*sum, impel_limbs_of(term));
}

INLINED void fold_batch(size_t width, size_t n, const char *terms, impel_limbs *sum)
{
    const double greatest = greatest_scale(width, n, terms);
    if (impel_limbs_infinities(greatest)) {
        for (size_t i = 0; i < n; i++)
            sum->infinities |= impel_limbs_infinities(term_at(width, terms, i));
        return;
    }
    *sum = impel_limbs_raised(*sum, impel_limbs_top(greatest));
    cut_terms(width, n, terms, sum, NULL);
}

INLINED void fold_terms(size_t width, size_t n, const char *terms, void *result)
{
    impel_limbs sum = {{0}, 0, 0};
    for (size_t first = 0; first < n; first += BATCH)
        fold_batch(width, smaller(BATCH, n - first), terms + first * width, &sum);
    memcpy(result, &sum, sizeof sum);
}

/* Scans finite terms, none of which raises the top limb. A result depends only on the limbs' value, so two limbs take
 * all the digits for the results. */
INLINED void scan_at_one_scale(size_t width, size_t n, const char *terms, double *restrict out, impel_limbs *sum,
                               bool exclusive)
{
    const long long base = 1 << IMPEL_LIMB_BITS;
    const impel_limbs start = *sum;
    _Alignas(64) int digits[IMPEL_LIMBS][BATCH];
    for (size_t limb = cut_terms(width, n, terms, sum, digits); limb < IMPEL_LIMBS; limb++)
        memset(digits[limb], 0, n * sizeof **digits);
    long long seconds[BATCH + 1], fourths[BATCH + 1];
    for (size_t i = 0; i < n; i++) {
        seconds[i + 1] = digits[0][i] * base + digits[1][i];
        fourths[i + 1] = digits[2][i] * base + digits[3][i];
    }
    long long second = seconds[0] = start.limb[1], fourth = fourths[0] = start.limb[3];
    _Pragma("GCC unroll 4")
    for (size_t i = 1; i <= n; i++) {
        seconds[i] = second += seconds[i];
        fourths[i] = fourth += fourths[i];
    }
    const size_t shift = !exclusive;
    for (size_t i = 0; i < n; i++)
        out[i] =
            impel_limbs_finite_value(start.limb[0], seconds[i + shift], start.limb[2], fourths[i + shift], start.top);
}

/* Scans at most a batch of one run. Terms go one by one until the top limb is that of the greatest. */
INLINED void scan_batch(size_t width, size_t n, const char *terms, double *out, impel_limbs *sum, bool exclusive)
{
    const double greatest = greatest_scale(width, n, terms);
    const bool singly = n < FEW || sum->infinities || impel_limbs_infinities(greatest);
    size_t i = 0;
    for (; i < n && (singly || sum->top < impel_limbs_top(greatest)); i++) {
        const impel_limbs before = *sum;
        add_term(sum, term_at(width, terms, i));
        out[i] = impel_limbs_value(exclusive ? before : *sum);
    }
    if (i < n)
        scan_at_one_scale(width, n - i, terms + i * width, out + i, sum, exclusive);
}

INLINED void scan_terms(size_t width, size_t n, const char *terms, double *out, impel_limbs *sum,
                        const unsigned char *cuts, const impel_limbs *init)
{
    for (size_t first = 0, count; first < n; first += count) {
        count = smaller(BATCH, n - first);
        /* With an init a run ends at a cut, and without one it starts there. */
        const unsigned char *cut = cuts ? memchr(cuts + first + !init, true, count - !init) : NULL;
        if (cut)
            count = (size_t)(cut - cuts) - first + (init != NULL);
        if (cuts && !init && cuts[first])
            *sum = (impel_limbs){{0}, 0, 0};
        scan_batch(width, count, terms + first * width, out + first, sum, init != NULL);
        if (cut && init)
            *sum = *init;
    }
}

#define LOOPS(T)                                                                                      \
    static void fold_##T(size_t n, const void *in, void *result, const void *const *bound)            \
    {                                                                                                 \
        (void)bound;                                                                                  \
        fold_terms(sizeof(T), n, in, result);                                                         \
    }                                                                                                 \
    static void scan_##T(size_t n, const void *in, void *out, void *carry, const unsigned char *cuts, \
                         const void *init, const void *const *bound)                                  \
    {                                                                                                 \
        (void)bound;                                                                                  \
        scan_terms(sizeof(T), n, in, out, carry, cuts, init);                                         \
    }
LOOPS(float)
LOOPS(double)

reproducible_table FOR_THIS_ISA(reproducible) = {
    [IMPEL_F32] = {fold_float, scan_float}, [IMPEL_F64] = {fold_double, scan_double}};
