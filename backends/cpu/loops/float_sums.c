/* These loops sum floats accurately at any length. Only short chains of additions are made in float, and every total
 * that is carried on is a double. The grouping is the same for every instruction set. */
#include "backends/common/sizes.h"
#include "backends/cpu/loops/loops.h"

#include <string.h>

#ifdef AVX2_LOOPS
#include <immintrin.h>
#endif

/* A chain of CHAIN additions, with the few that join the chains, errs by at most 1.2e-6 of the sum of magnitudes. */
enum { LANES = 8, QUARTERS = 4, CHAIN = 16 };

/* A scan of at least SPLIT_TERMS terms in runs goes through a pipeline, whose stages are LAG places apart in a ring. */
enum { SPLIT_TERMS = 768, LAG = 32, RING = 8 * LAG };

/* A row of LANES numbers is as many vectors as the instruction set needs for it. */
#ifdef AVX2_LOOPS
enum { VECTORS = 1 };
#else
enum { VECTORS = 2 };
#endif
enum { VECTOR_LANES = LANES / VECTORS };
typedef float float_vector __attribute__((vector_size(VECTOR_LANES * sizeof(float))));

#define UNROLLED _Pragma("GCC unroll 8")

/* Returns the terms from `first` on, which are products if there is a `right`. */
INLINED float_vector terms_at(const float *left, const float *right, size_t first)
{
    float_vector terms;
    float_vector factors;
    memcpy(&terms, left + first, sizeof terms);
    if (!right)
        return terms;
    memcpy(&factors, right + first, sizeof factors);
    return terms * factors;
}

/* Adds to each lane's total its terms from `first` to `end` in all the quarters. */
INLINED void add_chains(const float *left, const float *right, size_t quarter, size_t first, size_t end, double *totals)
{
    float_vector chains[QUARTERS * VECTORS];
    UNROLLED
    for (size_t c = 0; c < (size_t)QUARTERS * VECTORS; c++)
        chains[c] = terms_at(left, right, c % QUARTERS * quarter + c / QUARTERS * VECTOR_LANES + first);
    for (size_t i = first + LANES; i < end; i += LANES) {
        UNROLLED
        for (size_t c = 0; c < (size_t)QUARTERS * VECTORS; c++)
            chains[c] += terms_at(left, right, c % QUARTERS * quarter + c / QUARTERS * VECTOR_LANES + i);
    }
    float sums[LANES];
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        const float_vector *four = chains + v * QUARTERS;
        const float_vector sum = (four[0] + four[1]) + (four[2] + four[3]);
        memcpy(sums + v * VECTOR_LANES, &sum, sizeof sum);
    }
    _Pragma("GCC unroll 1") /* The compiler would not vectorise this loop if it unrolled it first. */
    for (size_t k = 0; k < LANES; k++)
        totals[k] += sums[k];
}

/* Returns the sum of n terms. Four quarters of them advance together, because one core reads several streams faster
 * than one. */
INLINED double sum_terms(size_t n, const float *left, const float *right)
{
    const size_t quarter = n / ((size_t)QUARTERS * LANES) * LANES, step = (size_t)CHAIN * LANES;
    double totals[LANES] = {-0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0, -0.0};
    for (size_t first = 0; first < quarter; first += step)
        add_chains(left, right, quarter, first, smaller(quarter, first + step), totals);
    double sum =
        ((totals[0] + totals[4]) + (totals[2] + totals[6])) + ((totals[1] + totals[5]) + (totals[3] + totals[7]));
    for (size_t i = QUARTERS * quarter; i < n; i++)
        sum += right ? left[i] * right[i] : left[i];
    return sum;
}

static void fold(size_t n, const void *in, void *result, const void *const *bound)
{
    (void)bound;
    *(double *)result = sum_terms(n, in, NULL);
}

__attribute__((nonnull)) static void dot(size_t n, const void *left, const void *right, void *result)
{
    *(double *)result = sum_terms(n, left, right);
}

/* Advances *sum by a term, and returns the scan's result for that term. */
INLINED double scan_one(double *sum, double term, bool cut, const double *init)
{
    const double before = *sum;
    *sum = !cut ? before + term : init ? *init : term;
    return init ? before : *sum;
}

/* Scans LANES terms in order. The sums may overwrite them. */
INLINED void add_lanes(double *sum, const double *terms, double *sums, const unsigned char *cuts, const double *init)
{
    uint64_t any = 0;
    if (cuts)
        memcpy(&any, cuts, sizeof any);
    if (any) {
        UNROLLED
        for (size_t k = 0; k < LANES; k++)
            sums[k] = scan_one(sum, terms[k], cuts[k], init);
    } else {
        UNROLLED
        for (size_t k = 0; k < LANES; k++)
            sums[k] = scan_one(sum, terms[k], false, init);
    }
}

/* Does the same for floats, which are converted in vectors. */
INLINED void scan_lanes(double *sum, const float *in, float *out, const unsigned char *cuts, const double *init)
{
    typedef float floats __attribute__((vector_size(16)));
    typedef double doubles __attribute__((vector_size(32)));
    double terms[LANES];
    double sums[LANES];
    for (size_t k = 0; k < LANES; k++)
        terms[k] = in[k];
    __asm__("" : "+m"(terms)); /* Loading a term costs less than extracting it from a vector. */
    add_lanes(sum, terms, sums, cuts, init);
    for (size_t k = 0; k < LANES; k += 4) {
        const floats four =
            __builtin_convertvector(((doubles){sums[k], sums[k + 1], sums[k + 2], sums[k + 3]}), floats);
        memcpy(out + k, &four, sizeof four);
    }
}

INLINED double scan_terms(size_t n, const float *in, float *out, double sum, const unsigned char *cuts,
                          const double *init)
{
    size_t i = 0;
    for (; i + LANES <= n; i += LANES)
        scan_lanes(&sum, in + i, out + i, cuts ? cuts + i : NULL, init);
    for (; i < n; i++)
        out[i] = (float)scan_one(&sum, in[i], cuts && cuts[i], init);
    return sum;
}

/* Scans n terms from 0 on and as many from `second` on, which start a run. One addition waits for the one before, so
 * two sums that advance together take little longer than one. Terms are widened LAG places before they are added, and
 * sums narrowed LAG places later, so that no conversion waits either. n is a multiple of LANES. */
INLINED void scan_two_parts(size_t n, size_t second, const float *in, float *out, double sums[2],
                            const unsigned char *cuts, const double *init)
{
    _Alignas(64) double rings[2][RING];
    for (size_t i = 0; i < n + LAG + LAG; i += LANES) {
        const size_t added = i - LAG, narrowed = added - LAG; /* These wrap until the pipeline is full. */
        for (size_t part = 0; part < 2 && i < n; part++)
            for (size_t k = 0; k < LANES; k++)
                (rings[part] + i % RING)[k] = in[part * second + i + k];
        __asm__("" : "+m"(rings));
        if (added < n) {
            add_lanes(&sums[0], rings[0] + added % RING, rings[0] + added % RING, cuts + added, init);
            add_lanes(&sums[1], rings[1] + added % RING, rings[1] + added % RING, cuts + second + added, init);
        }
        __asm__("" : "+m"(rings));
        for (size_t part = 0; part < 2 && narrowed < n; part++)
            for (size_t k = 0; k < LANES; k++)
                out[part * second + narrowed + k] = (float)(rings[part] + narrowed % RING)[k];
    }
}

static void scan_in_order(size_t n, const float *in, float *out, double *sum, const unsigned char *cuts,
                          const double *init)
{
    if (init)
        *sum = scan_terms(n, in, out, *sum, cuts, &(double){*init});
    else
        *sum = scan_terms(n, in, out, *sum, cuts, NULL);
}

/* Scans the whole blocks among n terms, and returns how many terms that is. Each block is scanned by itself and then
 * added to the carry, which so waits only once for a block. The sums are nested, so positive terms never lower one. */
INLINED size_t scan_blocks(size_t n, const float *in, float *out, double *carry, bool is_exclusive)
{
    enum { BLOCK = SCAN_BLOCK_BYTES / sizeof(float) };
    const size_t whole = n - n % BLOCK;
#ifdef AVX2_LOOPS
    const __m256d nothing = _mm256_set1_pd(-0.0);
    __m256d sum = _mm256_set1_pd(*carry);
    for (size_t i = 0; i < whole; i += BLOCK) {
        __m256d own = _mm256_cvtps_pd(_mm_loadu_ps(in + i));
        own += _mm256_unpacklo_pd(nothing, own);
        const __m256d pairs = _mm256_unpackhi_pd(own, own), swapped = _mm256_permute2f128_pd(pairs, pairs, 1);
        const __m128 results = _mm256_cvtpd_ps(sum + (own + _mm256_blend_pd(nothing, swapped, 0xC)));
        _mm_storeu_ps(out + i, is_exclusive ? _mm_move_ss(_mm_permute_ps(results, 0x90),
                                                          _mm_cvtpd_ps(_mm256_castpd256_pd128(sum)))
                                            : results);
        sum += pairs + swapped;
    }
    *carry = sum[0];
#else
    for (size_t i = 0; i < whole; i += BLOCK) {
        const double sum = *carry, pair = (double)in[i] + in[i + 1];
        const double sums[] = {sum, sum + in[i], sum + pair, sum + (pair + in[i + 2]),
                               sum + (pair + ((double)in[i + 2] + in[i + 3]))};
        for (size_t k = 0; k < BLOCK; k++)
            out[i + k] = (float)sums[k + !is_exclusive];
        *carry = sums[BLOCK];
    }
#endif
    return whole;
}

/* A long scan with cuts is split where a run starts in its second half, which changes no result. */
static void scan(size_t n, const void *terms, void *results, void *carry, const unsigned char *cuts, const void *init,
                 const void *const *bound)
{
    const float *in = terms;
    float *out = results;
    double *sum = carry;
    const unsigned char *cut = cuts && n >= SPLIT_TERMS ? memchr(cuts + n / 2, true, n / 4) : NULL;
    (void)bound;
    if (!cut) {
        const size_t done = cuts ? 0 : init ? scan_blocks(n, in, out, sum, true) : scan_blocks(n, in, out, sum, false);
        scan_in_order(n - done, in + done, out + done, sum, cuts, init);
        return;
    }
    /* With an init a run ends at a cut, and without one it starts there. */
    const size_t second = (size_t)(cut - cuts) + (init != NULL);
    const size_t both = smaller(second, n - second) / LANES * LANES;
    const double start = init ? *(const double *)init : 0;
    double sums[2] = {*sum, start};
    if (init)
        scan_two_parts(both, second, in, out, sums, cuts, &start);
    else
        scan_two_parts(both, second, in, out, sums, cuts, NULL);
    scan_in_order(second - both, in + both, out + both, &(double){sums[0]}, cuts + both, init);
    *sum = sums[1];
    const size_t done = second + both;
    scan_in_order(n - done, in + done, out + done, sum, cuts + done, init);
}

const float_sum_loops FOR_THIS_ISA(float_sums) = {fold, dot, scan};
