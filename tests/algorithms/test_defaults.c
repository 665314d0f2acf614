/* The obvious call gives what a C programmer expects, or an error. */
#include "tests/support/suite.h"

#include <limits.h>
#include <math.h>

#define bound(fn, x) impel_bind(fn, impel_val(x))

#define expect_reduction(T, expected, in, init, op)                     \
    do {                                                                \
        T reduced = 99;                                                 \
        expect_ok(impel_reduce(p, in, impel_into(&reduced), init, op)); \
        expect_equal(reduced, expected);                                \
    } while (0)

TEST(a_predicate_compares_nan_as_c_does_and_an_order_ranks_it_last)
{
    const impel_range x = in_out_of(float, 1, NAN, 9);
    size_t answer = 0;
    expect_ok(impel_count_if(p, x, bound(impel_greater, 5), &answer));
    expect_equal(answer, 1);
    expect_ok(impel_replace_if(p, x, impel_val(0), bound(impel_greater, 100)));
    expect_list(x, float, 1, NAN, 9);
    expect_ok(impel_is_sorted_until(p, x, impel_less, &answer));
    expect_equal(answer, 2);
    const impel_range ranks = in_out_of(int, 0, 0, 0);
    expect_ok(impel_segmented_sort(p, impel_zip(x, ranks), input_of(int, 0, 3), impel_less));
    expect_list(x, float, 1, 9, NAN);
}

TEST(narrow_operands_are_promoted)
{
    const impel_range out = blank(int, 1);
    expect_ok(impel_transform(p, impel_zip(input_of(int16_t, 30000), input_of(int16_t, 30000)), out, impel_plus));
    expect_list(out, int, 60000);
    expect_ok(
        impel_adjacent_difference(p, input_of(uint8_t, 10, 3), impel_permuted(out, input_of(int, 0, 0)), impel_minus));
    expect_list(out, int, -7);
    expect_reduction(int64_t, 250000, impel_mapped(input_of(int16_t, 300, 400), impel_square), impel_val(0),
                     impel_plus);
    expect_reduction(int64_t, 3600000000, impel_mapped(input_of(uint16_t, 60000), impel_square), impel_val(0),
                     impel_plus);
}

IMPEL_FUNCTION(uint64_t, added, (uint64_t a, uint64_t b), { return a + b; });
IMPEL_FUNCTION(int, high_half, (uint8_t byte), { return byte >> 4; });

typedef struct two_bytes {
    uint8_t first, second;
} two_bytes;

TEST(a_promoted_result_suits_what_its_operands_suit)
{
    const impel_range bytes = input_of(uint8_t, 200, 15);
    const impel_range inverted = impel_mapped(bytes, impel_bit_not);
    expect_reduction(uint64_t, 40225, impel_mapped(bytes, impel_square), impel_none, added);
    expect_reduction(int, 3 + 15, impel_mapped(inverted, high_half), impel_none, impel_plus);
    const impel_range pairs = blank(two_bytes, 2);
    expect_ok(impel_copy(p, impel_as(impel_zip(inverted, bytes), two_bytes), pairs));
    expect_list(pairs, two_bytes, {55, 200}, {240, 15});
}

TEST(an_inner_product_neither_wraps_nor_rounds_its_terms)
{
    float sum = 0;
    expect_ok(impel_inner_product(p, input_of(int, 16777217, -16777216), input_of(int, 1, 1), impel_into(&sum),
                                  impel_none, impel_plus, impel_multiplies));
    expect_equal(sum, 1);
    int greatest = 0;
    expect_ok(impel_inner_product(p, input_of(uint8_t, 3, 9), input_of(uint8_t, 10, 7), impel_into(&greatest),
                                  impel_none, impel_maximum, impel_minus));
    expect_equal(greatest, 2);
    const impel_range x = input_of(int, 100000, 0, 0, 0, 0);
    const impel_range mean = impel_mapped_output(impel_into(&greatest), bound(impel_divides, (size_t)5));
    expect_ok(impel_inner_product(p, x, x, mean, impel_none, impel_plus, impel_multiplies));
    expect_equal(greatest, 2000000000);
}

IMPEL_FUNCTION(double, halved, (double x), { return x / 2; });

TEST(tabulate_gives_a_built_in_a_signed_index)
{
    const impel_range out = blank(double, 3);
    expect_ok(impel_tabulate(p, out, impel_negate));
    expect_list(out, double, 0, -1, -2);
    expect_ok(impel_tabulate(p, out, halved));
    expect_list(out, double, 0, 0.5, 1);
}

TEST(a_mapped_output_gets_positions_and_counts_as_tabulate_gives_its_index)
{
    const impel_range out = blank(double, 2);
    const impel_range x = input_of(int, 0, 0, 1);
    expect_ok(
        impel_upper_bound(p, x, input_of(int, -1, 0), impel_mapped_output(out, bound(impel_minus, 1)), impel_less));
    expect_list(out, double, -1, 1);
    expect_ok(impel_histogram(p, x, impel_mapped_output(out, impel_negate), impel_val(0), impel_val(2)));
    expect_list(out, double, -2, -1);
    expect_ok(impel_histogram(p, x, impel_mapped_output(out, halved), impel_val(0), impel_val(2)));
    expect_list(out, double, 1, 0.5);
}

TEST(an_integer_division_by_zero_and_a_negative_power_fail)
{
    const impel_range pairs = impel_zip(input_of(int, 7, 7, 2), input_of(int, 1, 0, -1));
    const impel_range out = blank(int, 3);
    expect_error(impel_transform(p, pairs, out, impel_divides), IMPEL_E_RANGE, "fn: an integer is divided by zero");
    expect_error(impel_transform(p, pairs, out, impel_modulus), IMPEL_E_RANGE, "fn: an integer is divided by zero");
    expect_error(impel_transform(p, pairs, out, impel_power), IMPEL_E_RANGE, "fn: *negative power");
    expect_error(impel_transform(p, input_of(int, 7), out, bound(impel_divides, 0)), IMPEL_E_RANGE, "by zero");

    const impel_status queued = impel_transform(impel_async(p, NULL), pairs, out, impel_divides);
    const impel_status later = impel_synchronize(p);
    expect_equal(queued ? queued : later, IMPEL_E_RANGE);
}

TEST(a_value_that_is_searched_for_matches_as_in_c)
{
    const impel_range x = blank(uint32_t, 3);
    size_t answer = 0;
    expect_ok(impel_fill(p, x, impel_val(-1)));
    expect_ok(impel_count(p, x, impel_val(-1), &answer));
    expect_equal(answer, 3);
    expect_ok(impel_replace(p, impel_slice(x, 0, 1), impel_val(-1), impel_val(4)));
    expect_ok(impel_remove(p, x, impel_val(-1), &answer));
    expect_equal(answer, 1);
    expect_ok(impel_find(p, input_of(uint8_t, 255), impel_val(-1), &answer));
    expect_equal(answer, 1);
}

TEST(an_init_widens_the_accumulator_and_never_narrows_it)
{
    expect_reduction(int, 6, input_of(int, 3, 4), impel_val(0.5), impel_multiplies);
    expect_reduction(float, 1, input_of(float, 1e8F, 1, -1e8F), impel_val(0.0), impel_plus);
    expect_reduction(int64_t, INT64_MAX, input_of(int64_t, INT64_MAX - 1, 1), impel_val(0.0), impel_plus);
    expect_reduction(unsigned, 6, input_of(unsigned, 3, 4), impel_val(-1.0), impel_plus);
    expect_reduction(double, 0x103, input_of(uint8_t, 1, 2), impel_val(0x100), impel_bit_or);
    int result = 0;
    expect_error(impel_reduce(p, input_of(int, 1), impel_into(&result), impel_val(0.5), impel_bit_or), IMPEL_E_TYPE,
                 "not a whole number");
}

TEST(a_sum_of_integers_is_converted_at_the_store)
{
    expect_reduction(float, 1, input_of(int, 16777217, -16777216), impel_none, impel_plus);
    expect_reduction(double, 1, input_of(int64_t, (1LL << 53) + 1, -(1LL << 53)), impel_none, impel_plus);
    expect_reduction(double, 0x1p64, input_of(int64_t, INT64_MAX, INT64_MAX), impel_none, impel_plus);
    expect_reduction(double, 0x1p90, input_of(int, 1 << 30, 1 << 30, 1 << 30), impel_none, impel_multiplies);
}

TEST(a_mapped_output_gets_the_whole_sum)
{
    const impel_range bytes = input_of(uint8_t, 200, 200, 200, 202);
    uint8_t byte = 0;
    double mean = 0;
    expect_ok(impel_reduce(p, bytes, impel_mapped_output(impel_into(&byte), bound(impel_divides, 4)), impel_none,
                           impel_plus));
    expect_equal(byte, 200);
    expect_ok(impel_reduce(p, bytes, impel_mapped_output(impel_into(&mean), bound(impel_divides, 4)), impel_none,
                           impel_plus));
    expect_equal(mean, 200.5);
    expect_ok(impel_reduce(p, bytes, impel_mapped_output(impel_into(&mean), halved), impel_none, impel_plus));
    expect_equal(mean, 401);
    expect_ok(impel_replace_copy(p, impel_slice(bytes, 0, 1), impel_mapped_output(impel_into(&mean), halved),
                                 impel_val(200), impel_val(300)));
    expect_equal(mean, 150);
    expect_ok(
        impel_sequence(p, impel_mapped_output(impel_into(&byte), bound(impel_divides, 4)), impel_val(800), impel_none));
    expect_equal(byte, 200);
}

IMPEL_FUNCTION(float, ratio, (int sum, float count), { return (float)sum / count; });

TEST(each_column_of_a_zip_accumulates_for_its_own_parameter)
{
    const impel_range terms = impel_zip(input_of(uint8_t, 200, 203), impel_constant(impel_val(1), 2));
    float mean = 0;
    int quotient = 0;
    expect_ok(impel_reduce(p, terms, impel_mapped_output(impel_into(&mean), ratio), impel_none, impel_plus));
    expect_equal(mean, 201.5);
    expect_ok(
        impel_reduce(p, terms, impel_mapped_output(impel_into(&quotient), impel_divides), impel_none, impel_plus));
    expect_equal(quotient, 201);
}

IMPEL_FUNCTION(int, least, (int a, int b), { return b < a ? b : a; });

TEST(a_user_operator_refuses_an_init_that_it_cannot_hold)
{
    int result = 3;
    expect_error(impel_reduce(p, input_of(int, 5), impel_into(&result), impel_val(LONG_MAX), least), IMPEL_E_TYPE,
                 "init: least combines int32_t, which cannot hold");
    expect_equal(result, 3);
    expect_reduction(int, 5, input_of(int, 5), impel_val((long)INT_MAX), least);
}

TEST(a_sum_of_nothing_is_0_and_a_product_is_1)
{
    expect_reduction(int, 0, blank(int, 0), impel_none, impel_plus);
    expect_reduction(double, 1, blank(float, 0), impel_none, impel_multiplies);
    expect_reduction(int, 99, blank(int, 0), impel_none, impel_maximum);
    expect_reduction(int, 99, blank(int, 0), impel_none, least);
}

TEST(a_count_that_does_not_fit_its_output_fails)
{
    const impel_range same = impel_constant(impel_val(7), 300);
    const impel_range ones = impel_constant(impel_val((uint8_t)1), 300);
    const impel_range out = blank(uint8_t, 1);
    expect_error(impel_run_length_encode(p, same, impel_discard(1), out, impel_equal_to, NULL), IMPEL_E_RANGE,
                 "lengths: a count is too large");
    expect_error(impel_reduce_by_key(p, same, ones, impel_discard(1), out, impel_equal_to, impel_plus, NULL),
                 IMPEL_E_RANGE, "out: a count is too large");
    expect_error(impel_histogram(p, same, out, impel_val(0), impel_val(8)), IMPEL_E_RANGE,
                 "counts: a count is too large");
    expect_ok(impel_histogram(p, impel_indices(300), out, impel_val(0), impel_val(255)));
    expect_list(out, uint8_t, 255);
    expect_error(impel_lower_bound(p, impel_indices(1 << 25), input_of(int, 1), blank(float, 1), impel_less),
                 IMPEL_E_RANGE, "too narrow for positions");
}

IMPEL_FUNCTION(bool, less_by_table, (int index, int value, const int *table), { return table[index] < value; });
IMPEL_FUNCTION(bool, precedes, (int a, int64_t b), { return a < b; });
IMPEL_FUNCTION(bool, subtracts, (int a, int b), { return a - b; });

TEST(a_less_that_is_no_order_is_refused)
{
    const impel_range x = in_out_of(int, 3, 1, 2);
    bool sorted = false;
    expect_error(impel_stable_sort(p, x, subtracts), IMPEL_E_ARGUMENT, "less: it is not a strict order");
    size_t index = 0;
    for (size_t n = 2; n <= 3; n++)
        expect_error(impel_max_element(p, impel_slice(x, 0, n), subtracts, &index), IMPEL_E_ARGUMENT,
                     "less: it is not a strict order");
    expect_error(impel_is_sorted(p, x, impel_less_equal, &sorted), IMPEL_E_ARGUMENT, "less: *not a strict order");

    expect_error(impel_is_sorted(p, x, impel_not(precedes), &sorted), IMPEL_E_ARGUMENT,
                 "less: it is not a strict order");

    /* A search may have elements and needles of different meanings, and then its `less` never sees two elements. */
    const impel_range out = blank(int, 1);
    expect_ok(impel_lower_bound(p, input_of(int, 1, 2, 0), input_of(int, -5), out,
                                impel_bind_range(less_by_table, input_of(int, 0, -9, -5))));
    expect_list(out, int, 1);
}

IMPEL_FUNCTION(int, thousand_over, (int x), { return 1000 / x; });

TEST(what_a_stencil_rejects_is_not_evaluated)
{
    const impel_range divisors = in_out_of(int, 1, 0, 2);
    const impel_range quotients = impel_mapped(divisors, thousand_over);
    const impel_range out = blank(int, 3);
    size_t count = 0;
    expect_ok(impel_copy_if_stencil(p, quotients, divisors, out, impel_identity, &count));
    expect_list(impel_slice(out, 0, count), int, 1000, 500);
    expect_ok(impel_partition_copy_stencil(p, quotients, divisors, out, impel_discard(3), impel_identity, &count));
    expect_equal(count, 2);
    expect_ok(impel_replace_copy_if_stencil(p, quotients, divisors, divisors, impel_val(-1), impel_logical_not));
    expect_list(divisors, int, 1000, -1, 500);

    const impel_range x = in_out_of(int, 10, 20, 30);
    const impel_range at = input_of(int, 2, 0, -1);
    expect_ok(impel_remove_if_stencil(p, impel_permuted(x, at), input_of(int, 1, 0, 1), impel_identity, &count));
    expect_equal(count, 1);
    expect_ok(impel_replace_if_stencil(p, impel_permuted(x, at), input_of(int, 0, 1, 0), impel_val(7), impel_identity));
    expect_list(x, int, 7, 20, 10);
}

IMPEL_FUNCTION(int, looked_up, (int index, const int *table), { return table[index]; });

TEST_GPU(a_cpu_stages_or_refuses_a_device_pointer)
{
    int *numbers = impel_range_data(in_out_of(int, 3, -1, 2));
    size_t *count = impel_range_data(blank(size_t, 1));
    const impel_range x = impel_span(numbers, 3);
    expect_ok(impel_sort(impel_serial(), x, impel_less));
    expect_ok(impel_count_if(impel_serial(), x, bound(impel_greater, 0), count));
    expect_list(impel_span_on(p, numbers, 3), int, -1, 2, 3);
    expect_list(impel_span_on(p, count, 1), size_t, 2);
    int host[3] = {0};
    expect_ok(impel_copy(impel_serial(), x, impel_span(host, 3)));
    expect_equal(host[2], 3);

    expect_error(impel_fill(p, x, impel_ref(numbers)), IMPEL_E_ARGUMENT,
                 "value: impel_ref was given a device's memory");
    expect_error(impel_count_if(impel_serial(), x, impel_bind(impel_less, impel_ref(numbers)), NULL), IMPEL_E_ARGUMENT,
                 "pred: impel_ref");
    expect_error(impel_range_status(impel_counting(impel_ref(numbers), 3)), IMPEL_E_ARGUMENT, "impel_ref");
    expect_error(impel_tabulate(impel_serial(), impel_span(host, 3), bound(looked_up, numbers)), IMPEL_E_ARGUMENT,
                 "bind a range");
    expect_error(impel_sort(impel_without_staging(impel_serial()), x, impel_less), IMPEL_E_ARGUMENT, "forbids staging");
}

TEST(merges_compare_different_types_by_value)
{
    const impel_range out = blank(int64_t, 4);
    size_t count = 0;
    expect_ok(impel_set_difference(p, impel_indices(4), input_of(int, -1, 1, 3), out, impel_less, &count));
    expect_list(impel_slice(out, 0, count), int64_t, 0, 2);
    const int64_t odd = ((int64_t)1 << 53) + 1;
    const impel_range values = blank(int64_t, 4);
    expect_ok(impel_merge_by_key(p, input_of(int64_t, -1, odd), input_of(double, 0x1p53, 0x1p54),
                                 input_of(int64_t, odd, 1), input_of(double, 2, 3), out, values, impel_less));
    expect_list(out, int64_t, -1, odd - 1, odd, 2 * odd - 2);
    expect_list(values, int64_t, odd, 2, 1, 3);
}

TEST(an_integer_is_binned_exactly)
{
    const impel_range x = input_of(int64_t, 1699999999999999999);
    const impel_range counts = blank(int, 2);
    expect_ok(impel_histogram_edges(p, x, input_of(double, 0, 1.7e18, INFINITY), counts));
    expect_list(counts, int, 1, 0);
    expect_ok(impel_histogram(p, x, counts, impel_val(0.0), impel_val(3.4e18)));
    expect_list(counts, int, 1, 0);
    expect_ok(impel_histogram(p, input_of(int, -1, 0), counts, impel_val(-1e30), impel_val(1e30)));
    expect_list(counts, int, 1, 1);
    TABULATE(int, halves, 10, i == 4 || i == 5);
    const impel_range ten = blank(int, 10);
    expect_ok(impel_histogram(p, input_of(int, -1, 0), ten, impel_val(-1e30), impel_val(1e30)));
    expect_elements(ten, halves);
    expect_error(impel_histogram_edges(p, x, input_of(double, 0, 1, NAN), counts), IMPEL_E_RANGE, "edges: *NaN");
}

TEST(an_edge_is_rounded_to_the_type_of_a_floating_element)
{
    TABULATE(float, floats, 10, (double)i / 10);
    TABULATE(double, doubles, 11, (double)i / 10);
    TABULATE(int, ones, 10, 1);
    const impel_range counts = blank(int, 10);
    expect_ok(impel_histogram(p, input(floats, 10), counts, impel_val(0), impel_val(1)));
    expect_elements(counts, ones);
    expect_ok(impel_histogram(p, input(doubles, 11), counts, impel_val(0), impel_val(1)));
    expect_elements(counts, ones);
    expect_ok(impel_histogram_edges(p, input(floats, 10), input(doubles, 11), counts));
    expect_elements(counts, ones);

    /* These halves are subnormal. */
    TABULATE(float, tiny, 10, (double)i * 3e-6);
    expect_ok(impel_histogram(p, impel_cast(input(tiny, 10), impel_half), counts, impel_val(0), impel_val(3e-5)));
    expect_elements(counts, ones);
}

/* The bounds have few digits, so that a long double holds each edge times the number of bins. The narrowest of the
 * bins are less than one float wide, and then an element belongs to the last bin whose edge rounds to it. */
TEST(floats_and_integers_beside_an_edge_fall_on_their_side_of_it)
{
    const double bounds[][2] = {{-1, 1}, {-3.5, 1000.25}, {0x1p20 + 0.5, 0x1p20 + 12}, {0x1p24, 0x1p24 + 6.5}};
    enum { BINS = 10, N = 3 * (BINS + 1) };
    for (size_t b = 0; b < LENGTH(bounds); b++) {
        const long double lower = bounds[b][0], upper = bounds[b][1];
        TABULATE(long double, edges, BINS + 1, (lower * (BINS - i) + upper * i) / BINS);
        TABULATE(float, floats, N,
                 i % 3 ? nextafterf((float)edges[i / 3], i % 3 == 1 ? INFINITY : -INFINITY) : (float)edges[i / 3]);
        TABULATE(int, integers, N, (int)edges[i / 3] + (int)(i % 3) - 1);
        int float_counts[BINS] = {0}, integer_counts[BINS] = {0};
        for (size_t k = 0; k < BINS; k++) {
            for (size_t i = 0; i < N; i++) {
                float_counts[k] += (float)edges[k] <= floats[i] && floats[i] < (float)edges[k + 1];
                integer_counts[k] += edges[k] <= integers[i] && integers[i] < edges[k + 1];
            }
        }
        const impel_range counts = blank(int, BINS);
        expect_ok(impel_histogram(p, input(floats, N), counts, impel_val(bounds[b][0]), impel_val(bounds[b][1])));
        expect_elements(counts, float_counts);
        expect_ok(impel_histogram(p, input(integers, N), counts, impel_val(bounds[b][0]), impel_val(bounds[b][1])));
        expect_elements(counts, integer_counts);
    }
}
