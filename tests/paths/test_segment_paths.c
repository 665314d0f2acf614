/* These tests reach the CPU's fast paths for segments. */
#include "tests/oracles/oracles.h"
#include "tests/support/paths.h"

#include <math.h>

RECORD_PATHS;

enum { SEGMENTS = 400, LONG = 5000 };

/* The segments start at 2, and have 0 to 22 elements, except for one long one. */
static const int *some_offsets(void)
{
    TABULATE(int, offsets, SEGMENTS + 1, i ? offsets[i - 1] + (i == SEGMENTS / 2 ? LONG : (int)(i * 7 % 23)) : 2);
    return offsets;
}

static bool precedes(float a, float b)
{
    return a < b || (!isnan(a) && isnan(b));
}

TEST_CPU(short_segments_of_numbers_have_extremes_with_and_without_nan)
{
    const int *offsets = some_offsets();
    const size_t n = (size_t)offsets[SEGMENTS];
    TABULATE(float, x, n, i > n / 2 && i % 29 == 0 ? NAN : (float)(i * 37 % 11));
    int *least = ARRAY(int, SEGMENTS), *greatest = ARRAY(int, SEGMENTS);
    for (size_t s = 0; s < SEGMENTS; s++) {
        const float *row = x + offsets[s];
        for (int i = 0; i < offsets[s + 1] - offsets[s]; i++) {
            least[s] = precedes(row[i], row[least[s]]) ? i : least[s];
            greatest[s] = precedes(row[greatest[s]], row[i]) ? i : greatest[s];
        }
    }
    const impel_range rows = input(offsets, SEGMENTS + 1), out = blank(int, SEGMENTS);
    forget_paths();
    expect_ok(impel_segmented_min_element(p, input(x, n), rows, out, impel_less));
    expect_elements(out, least);
    expect_ok(impel_segmented_max_element(p, input(x, n), rows, out, impel_less));
    expect_elements(out, greatest);
    expect_ok(impel_segmented_min_element(p, input(x, n), rows, out, impel_greater));
    expect_elements(out, greatest);
    expect_path("segments, least found by a loop");
}

/* A NaN is the greatest, and the init takes part. */
static void check_extremes(impel_policy p, const int *offsets)
{
    const size_t n = (size_t)offsets[SEGMENTS];
    const impel_range rows = input(offsets, SEGMENTS + 1);
#define EXPECT_EXTREMES(T, ...)                                                                \
    {                                                                                          \
        describe_case(#T);                                                                     \
        TABULATE(T, x, n, __VA_ARGS__);                                                        \
        TABULATE(T, least, SEGMENTS, 100);                                                     \
        TABULATE(T, greatest, SEGMENTS, 100);                                                  \
        for (size_t s = 0; s < SEGMENTS; s++)                                                  \
            for (int i = offsets[s]; i < offsets[s + 1]; i++) {                                \
                least[s] = x[i] < least[s] ? x[i] : least[s];                                  \
                greatest[s] = x[i] > greatest[s] || isnan((double)x[i]) ? x[i] : greatest[s];  \
            }                                                                                  \
        const impel_range in = input(x, n), out = blank(T, SEGMENTS);                          \
        expect_ok(impel_segmented_reduce(p, in, rows, out, impel_val((T)100), impel_minimum)); \
        expect_elements(out, least);                                                           \
        expect_ok(impel_segmented_reduce(p, in, rows, out, impel_val((T)100), impel_maximum)); \
        expect_elements(out, greatest);                                                        \
    }
    EXPECT_EXTREMES(int8_t, noise(i))
    EXPECT_EXTREMES(uint8_t, noise(i))
    EXPECT_EXTREMES(int16_t, noise(i))
    EXPECT_EXTREMES(uint16_t, noise(i) >> i % 64)
    EXPECT_EXTREMES(int32_t, noise(i))
    EXPECT_EXTREMES(uint32_t, noise(i) >> i % 64)
    EXPECT_EXTREMES(int64_t, noise(i))
    EXPECT_EXTREMES(uint64_t, noise(i) >> i % 64)
    EXPECT_EXTREMES(float, i % 197 == 5 ? NAN : (float)(int16_t)noise(i))
    EXPECT_EXTREMES(double, i % 197 == 5 ? NAN : (float)(int16_t)noise(i))
}

/* In the first half no segment has more than four elements. */
TEST_CPU(segments_of_every_type_have_minima_and_maxima)
{
    TABULATE(int, offsets, SEGMENTS + 1, i ? offsets[i - 1] + (int)(i < SEGMENTS / 2 ? i % 5 : i * 7 % 150) : 2);
    check_extremes(p, offsets);
}

/* In the last case two rows differ from the others, but the mean length is the same. */
TEST_CPU(equal_rows_of_every_type_have_minima_and_maxima)
{
    FOR_LENGTHS (length, 1, 2, 3, 4, 5, 8, 32, 33, 70, 6) {
        TABULATE(int, offsets, SEGMENTS + 1, 2 + i * length + (length == 6 && i == 9));
        check_extremes(p, offsets);
        buffers_finish();
    }
}

#define EXPECT_FOLDS(T, op, operator, W, term)                                             \
    {                                                                                      \
        describe_case(#T " " #op);                                                         \
        TABULATE(T, x, n, term);                                                           \
        TABULATE(T, folds, SEGMENTS, 7);                                                   \
        for (size_t s = 0; s < SEGMENTS; s++)                                              \
            for (int i = offsets[s]; i < offsets[s + 1]; i++)                              \
                folds[s] = (T)((W)folds[s] operator(W) x[i]);                              \
        const impel_range out = blank(T, SEGMENTS);                                        \
        expect_ok(impel_segmented_reduce(p, input(x, n), rows, out, impel_val((T)7), op)); \
        expect_elements(out, folds);                                                       \
    }
#define EXPECT_INTEGER_FOLDS(T)                                              \
    EXPECT_FOLDS(T, impel_plus, +, uint64_t, noise(i))                       \
    EXPECT_FOLDS(T, impel_multiplies, *, uint64_t, noise(i) | 1)             \
    EXPECT_FOLDS(T, impel_bit_xor, ^, uint64_t, noise(i))                    \
    EXPECT_FOLDS(T, impel_bit_or, |, uint64_t, UINT64_C(1) << noise(i) % 64) \
    EXPECT_FOLDS(T, impel_bit_and, &, uint64_t, ~(UINT64_C(1) << noise(i) % 64))

TEST_CPU(short_segments_are_folded_by_each_operator)
{
    const int *offsets = some_offsets();
    const size_t n = (size_t)offsets[SEGMENTS];
    const impel_range rows = input(offsets, SEGMENTS + 1);
    EXPECT_INTEGER_FOLDS(int8_t)
    EXPECT_INTEGER_FOLDS(uint16_t)
    EXPECT_INTEGER_FOLDS(int32_t)
    EXPECT_INTEGER_FOLDS(uint64_t)
    EXPECT_FOLDS(float, impel_multiplies, *, float, i % 99 == 0 ? -2 : i % 99 == 50 ? 0.5 : i % 7 ? 1 : -1)
    EXPECT_FOLDS(double, impel_multiplies, *, double, i % 99 == 0 ? -2 : i % 99 == 50 ? 0.5 : i % 7 ? 1 : -1)
}

TEST_CPU(a_short_product_of_large_and_small_factors_does_not_overflow)
{
    FOR_LENGTHS (length, 4, 6, 16) {
        TABULATE(float, x, SEGMENTS *length, i % 2 ? 0x1p-100 : 0x1p100);
        TABULATE(float, products, SEGMENTS, 3);
        const impel_range out = blank(float, SEGMENTS);
        expect_ok(impel_segmented_reduce(p, input(x, SEGMENTS * length), impel_even_offsets(SEGMENTS, length), out,
                                         impel_val(3.0F), impel_multiplies));
        expect_elements(out, products);
    }
}

IMPEL_FUNCTION(bool, has_less_remainder, (int a, int b, int divisor), { return a % divisor < b % divisor; });
IMPEL_FUNCTION(bool, has_less_first, (int a, int a_too, int b, int b_too), { return a + 0 * a_too < b + 0 * b_too; });

TEST_CPU(a_comparator_is_inlined_in_a_selection)
{
    const impel_range in = input_of(int, 17, 25, 35, 9, 11, 8, 28, 3), rows = input_of(int, 0, 5, 5, 6, 8);
    const impel_range out = in_out_of(int, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1), ranks = blank(int, 4);
    const impel_fn less = impel_bind(has_less_remainder, 10);
    forget_paths();
    expect_ok(impel_segmented_top_k(p, in, rows, out, 3, less));
    expect_list(out, int, 11, 25, 35, -1, -1, -1, 8, -1, -1, 3, 28, -1);
    expect_path("segments, least found by a loop");
    forget_paths();
    expect_ok(impel_segmented_max_element(p, in, rows, ranks, less));
    expect_list(ranks, int, 3, 0, 0, 0);
    expect_path("segments, least found by a loop");
}

TEST_CPU(short_segments_of_zips_advance_together)
{
    enum { ROWS = 2000, N = 3 * ROWS };
    TABULATE(int, x, N, (int)(i * 7 % 5));
    TABULATE(int, expected, ROWS,
             x[3 * i] <= x[3 * i + 1] && x[3 * i] <= x[3 * i + 2] ? 0 : 1 + (x[3 * i + 2] < x[3 * i + 1]));
    const impel_range out = blank(int, ROWS);
    forget_paths();
    expect_ok(impel_segmented_min_element(p, impel_zip(input(x, N), input(x, N)), impel_even_offsets(ROWS, 3), out,
                                          has_less_first));
    expect_elements(out, expected);
    expect_path("segments, least found together");
}

TEST_CPU(expand_writes_arrays_directly_and_nothing_beside_them)
{
    const int *offsets = some_offsets();
    const size_t n = (size_t)offsets[SEGMENTS] + 20;
    TABULATE(int, numbers, n, -1);
    TABULATE(int64_t, places, n, -1);
    const impel_range segments = in_out(numbers, n), ranks = in_out(places, n);
    for (int s = 0; s < SEGMENTS; s++) {
        for (int i = offsets[s]; i < offsets[s + 1]; i++) {
            numbers[i] = s;
            places[i] = i - offsets[s];
        }
    }
    forget_paths();
    expect_ok(impel_expand(p, input(offsets, SEGMENTS + 1), segments, ranks));
    expect_elements(segments, numbers);
    expect_elements(ranks, places);
    expect_path("expand, straight to arrays");
}

TEST_CPU(a_scan_marks_only_the_starts_of_its_segments)
{
    const int *offsets = some_offsets();
    const size_t n = (size_t)offsets[SEGMENTS] + 20;
    TABULATE(int, counts, n, 1);
    const impel_range data = in_out(counts, n);
    for (size_t s = 0; s < SEGMENTS; s++)
        for (int i = offsets[s]; i < offsets[s + 1]; i++)
            counts[i] = 1 + i - offsets[s];
    forget_paths();
    expect_ok(impel_segmented_inclusive_scan(p, data, input(offsets, SEGMENTS + 1), data, impel_plus));
    expect_elements(data, counts);
    expect_path("expand, marks");
}

TEST_CPU(the_products_of_a_sparse_matrix_are_never_stored)
{
    const impel_range x = impel_permuted(input_of(double, 1, 10, 100), input_of(int, 2, 0, 1, 1, 2));
    const impel_range terms = impel_mapped(impel_zip(input_of(double, 1, 2, 3, 4, 5), x), impel_multiplies);
    const impel_range out = blank(double, 3);
    forget_paths();
    expect_ok(impel_segmented_reduce(p, terms, input_of(int, 0, 2, 3, 5), out, impel_val(0.0), impel_plus));
    expect_list(out, double, 102, 30, 540);
    expect_path("segments, fused products");
}
