/* These tests cover the two histograms. */
#include "tests/oracles/oracles.h"

#include <math.h>

TEST(a_bin_holds_its_lower_edge_and_not_its_upper)
{
    const impel_range in = input_of(int, -1, 0, 3, 4, 6, 7, 9, 10);
    const impel_range counts = blank(int, 3);
    expect_ok(impel_histogram(p, in, counts, impel_val(0), impel_val(10)));
    expect_list(counts, int, 2, 2, 2);
    expect_ok(impel_histogram_edges(p, in, input_of(int, 0, 4, 4, 10), counts));
    expect_list(counts, int, 2, 0, 4);
}

TEST_CASES(nan_and_infinities_are_not_counted, 2)
{
    const impel_range in = input_of(double, NAN, -INFINITY, -0.0, 0.25, nextafter(0.5, 0), 0.5, nextafter(1, 0), 1,
                                    INFINITY, -NAN, -1e-300);
    const impel_range counts = blank(int, 2);
    expect_ok(which ? impel_histogram_edges(p, in, input_of(double, 0, 0.5, 1), counts)
                    : impel_histogram(p, in, counts, impel_val(0), impel_val(1)));
    expect_list(counts, int, 3, 2);
}

TEST_CASES(integers_of_64_bits_are_binned_exactly, 3)
{
    const uint64_t third = UINT64_MAX / 3;
    const impel_range counts = blank(int, 3);
    const uint64_t x[] = {0, third - 1, third, third + 1, 2 * third - 1, 2 * third, UINT64_MAX - 1, UINT64_MAX};
    TABULATE(int64_t, shifted, LENGTH(x), x[i] ^ (uint64_t)1 << 63);
    if (which == 0)
        expect_ok(impel_histogram(p, input(x, LENGTH(x)), counts, impel_val(0), impel_val(UINT64_MAX)));
    else if (which == 1)
        expect_ok(impel_histogram(p, input(shifted, LENGTH(x)), counts, impel_val(INT64_MIN), impel_val(INT64_MAX)));
    else
        expect_ok(
            impel_histogram_edges(p, input(x, LENGTH(x)), input_of(uint64_t, 0, third, 2 * third, UINT64_MAX), counts));
    expect_list(counts, int, 2, 3, 2);
}

TEST_CASES(bounds_may_lie_outside_the_type_or_between_its_values, 3)
{
    const impel_range in = input_of(uint8_t, 0, 1, 127, 128, 255);
    const impel_range counts = blank(int, 2);
    const impel_value bounds[3][2] = {
        {impel_val(0), impel_val(256)}, {impel_val(-300), impel_val(300)}, {impel_val(0.5), impel_val(254.5)}};
    expect_ok(impel_histogram(p, in, counts, bounds[which][0], bounds[which][1]));
    expect_elements(counts, ((const int[3][2]){{3, 2}, {0, 5}, {2, 1}})[which]);
}

/* Each bin gets its edge and the float before the next edge. Some edges are 0, or lie halfway between two floats. */
TEST_ONCE(floats_are_compared_with_the_rounded_edges)
{
    const struct {
        float lower, upper;
        size_t bins;
    } cases[] = {{-1, 2, 9},      {0.1F, 0.3F, 30},  {1, 2 - 0x1p-23F, 6},
                 {-7, -0.5F, 13}, {1000, 1001, 520}, {1000, 1001, 1040}};
    for (size_t c = 0; c < LENGTH(cases); c++) {
        const size_t bins = cases[c].bins;
        const double lower = cases[c].lower, upper = cases[c].upper;
        TABULATE(float, edges, bins + 1, (lower * (double)(bins - i) + upper * (double)i) / (double)bins);
        TABULATE(float, x, 2 * (bins + 1), i % 2 ? nextafterf(edges[i / 2], -INFINITY) : edges[i / 2]);
        TABULATE(int, twos, bins, 2);
        const impel_range counts = blank(int, bins);
        expect_ok(impel_histogram(p, input(x, 2 * (bins + 1)), counts, impel_val(lower), impel_val(upper)));
        expect_elements(counts, twos);
    }
}

/* These edges have two levels above them, and neither level ends on a whole group. Every seventh bin is empty. */
TEST(many_edges_count_the_numbers_on_and_between_them)
{
    enum { EDGES = 16 * 16 * 300 + 16 * 5 + 3, N = 2 * EDGES };
    TABULATE(int, edges, EDGES, 2 * (int)(i - i / 7) - 1000);
    TABULATE(int, x, N, (int)(i * 7 % N) - 1010);
    TABULATE(int, expected, EDGES - 1, edges[i + 1] - edges[i]);
    const impel_range counts = blank(int, EDGES - 1);
    expect_ok(impel_histogram_edges(p, input(x, N), input(edges, EDGES), counts));
    expect_elements(counts, expected);
}

TEST(an_empty_input_clears_the_counts)
{
    const impel_range counts = blank(int, 4);
    expect_ok(impel_histogram(p, blank(int, 0), impel_slice(counts, 0, 2), impel_val(0), impel_val(10)));
    expect_ok(impel_histogram_edges(p, blank(int, 0), input_of(int, 0, 1, 2), impel_slice(counts, 2, 2)));
    expect_list(counts, int, 0, 0, 0, 0);
}

TEST_EACH_CASE(every_length_is_counted, check_lengths, CASE(histogram, I32, I32, PLAIN, 0),
               CASE(histogram_edges, I32, I32, PLAIN, 0), CASE(histogram, U8, U32, PLAIN, 0))

TEST_EACH_CASE(every_pattern_is_counted, check_patterns, CASE(histogram, I32, I32, PLAIN, 0),
               CASE(histogram_edges, F32, U64, PLAIN, 0), CASE(histogram, U64, U64, PLAIN, 0))

TEST_CASES(every_number_is_counted_through_a_view, NUMBER_TYPES)
{
    check_briefly(p, (test_case){which % 3 == 2 ? CALL_histogram_edges : CALL_histogram, which, I32 + which % 4,
                                 which % MIXED, 0});
}

TEST_CASES(long_inputs_are_counted, 2)
{
    check_long(p, CASE(histogram, I32, I32, PLAIN, 0), which ? MOSTLY_EQUAL : ARBITRARY);
}

TEST(bad_arguments_write_nothing)
{
    const impel_range in = input_of(int, 1, 2);
    const impel_range counts = blank(int, 2);
    expect_error(impel_histogram(p, in, counts, impel_val(5), impel_val(1)), IMPEL_E_ARGUMENT, "impel_histogram: ");
    expect_error(impel_histogram(p, in, counts, impel_val(0), impel_val(NAN)), IMPEL_E_ARGUMENT, "impel_histogram: ");
    expect_error(impel_histogram(p, in, counts, impel_none, impel_val(1)), IMPEL_E_ARGUMENT, "lower: ");
    expect_error(impel_histogram(p, impel_zip(in, in), counts, impel_val(0), impel_val(9)), IMPEL_E_TYPE, "in: ");
    expect_error(impel_histogram(p, in, in, impel_val(0), impel_val(9)), IMPEL_E_ARGUMENT, "overlaps");
    expect_error(impel_histogram_edges(p, in, input_of(int, 0, 1, 2, 3), counts), IMPEL_E_RANGE, "counts: ");
    expect_blank(counts);
}
