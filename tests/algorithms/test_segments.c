/* These tests work on segments that are given by offsets or by bounds. */
#include "tests/oracles/disorder.h"
#include "tests/oracles/oracles.h"

#include <math.h>

TEST(an_empty_segment_gives_the_init)
{
    const impel_range out = blank(int, 4);
    expect_ok(impel_segmented_reduce(p, input_of(int, 9, 1, 2, 3, 4, 9), input_of(int, 1, 3, 3, 5, 5), out,
                                     impel_val(100), impel_plus));
    expect_list(out, int, 103, 100, 107, 100);
    expect_ok(impel_segmented_reduce(p, blank(int, 0), input_of(int, 0, 0, 0), out, impel_val(5), impel_plus));
    expect_list(out, int, 5, 5, 107, 100);
}

TEST(even_offsets_are_the_rows_of_a_matrix)
{
    const impel_range in = input_of(int, 1, 2, 3, 4, 5, 6, 7);
    const impel_range out = blank(int, 2);
    expect_ok(impel_segmented_reduce(p, in, impel_even_offsets(2, 3), out, impel_val(10), impel_plus));
    expect_list(out, int, 16, 25);
    expect_ok(impel_segmented_reduce(p, in, impel_even_offsets(2, 0), out, impel_val(10), impel_plus));
    expect_list(out, int, 10, 10);
    expect_error(impel_segmented_reduce(p, in, impel_even_offsets(2, 4), out, impel_val(0), impel_plus), IMPEL_E_RANGE,
                 "offsets: ");
    expect_error(impel_range_status(impel_even_offsets(SIZE_MAX / 2, 3)), IMPEL_E_RANGE, "impel_even_offsets: ");
}

TEST_ONCE(even_offsets_beyond_the_elements_are_refused_without_being_stored)
{
    const impel_range data = in_out_of(int, 3, 2, 1), rows = impel_even_offsets((size_t)1 << 50, 2);
    expect_error(impel_segmented_inclusive_scan(p, data, rows, data, impel_plus), IMPEL_E_RANGE,
                 "offsets: *of length 2 do not lie within 3 elements");
    expect_error(impel_segmented_sort(p, data, rows, impel_less), IMPEL_E_RANGE, "offsets: ");
    expect_error(impel_expand(p, rows, data, impel_discard(3)), IMPEL_E_RANGE, "offsets: ");
    expect_list(data, int, 3, 2, 1);
}

TEST(bounds_may_overlap_where_nothing_is_written_to_them)
{
    const impel_range in = input_of(int, 5, 1, 7, 2, 9), out = blank(int, 4);
    const impel_range bounds = impel_segment_bounds(input_of(int, 3, 0, 2, 1), input_of(int, 5, 4, 2, 4));
    expect_ok(impel_segmented_reduce(p, in, bounds, out, impel_val(0), impel_plus));
    expect_list(out, int, 11, 15, 0, 10);
    expect_ok(impel_segmented_min_element(p, in, bounds, out, impel_less));
    expect_list(out, int, 0, 1, 0, 0);
    const impel_range keys = in_out_of(int, 4, 3, 2, 1, 0);
    expect_error(impel_segmented_inclusive_scan(p, in, bounds, blank(int, 5), impel_plus), IMPEL_E_RANGE, "offsets: ");
    expect_error(impel_segmented_sort(p, keys, bounds, impel_less), IMPEL_E_RANGE, "offsets: ");
    expect_list(keys, int, 4, 3, 2, 1, 0);
    expect_error(impel_range_status(impel_segment_bounds(in, out)), IMPEL_E_RANGE, "5 begins, but 4 ends");
}

/* Such a segment seems to be very long, which must not be taken for a want of memory. */
TEST_ONCE(bounds_that_end_too_early_or_too_late_are_refused)
{
    const impel_range in = input_of(int, 5, 1, 7, 2, 9), out = blank(int, 14);
    const int64_t ends[] = {1, -5, 6, INT64_C(1) << 50};
    for (size_t k = 0; k < LENGTH(ends); k++) {
        describe_case("end %zu", k);
        const impel_range bounds = impel_segment_bounds(input_of(int, 0, 4), input_of(int64_t, 1, ends[k]));
        expect_error(impel_segmented_reduce(p, in, bounds, out, impel_val(0), impel_plus), IMPEL_E_RANGE, "offsets: ");
        expect_error(impel_segmented_top_k(p, in, bounds, out, 7, impel_greater), IMPEL_E_RANGE, "offsets: ");
    }
}

/* The padding holds indices that would fail the call. */
TEST_ONCE(nothing_between_the_segments_is_evaluated)
{
    const impel_range in = impel_permuted(input_of(int, 10, 20, 30), input_of(int, -1, 2, 0, -1, -1, 1, 1, -1));
    const impel_range bounds = impel_segment_bounds(input_of(int, 1, 5), input_of(int, 3, 7));
    const impel_range out = in_out_of(int, 0, 0, 0, 0, 0, 0, 0, 0);
    expect_ok(impel_segmented_inclusive_scan(p, in, bounds, out, impel_plus));
    expect_list(out, int, 0, 30, 40, 0, 0, 20, 40, 0);
    expect_ok(impel_segmented_reduce(p, in, bounds, out, impel_val(1), impel_plus));
    expect_list(out, int, 41, 41, 40, 0, 0, 20, 40, 0);
    expect_ok(impel_segmented_top_k(p, in, bounds, out, 1, impel_less));
    expect_list(out, int, 10, 20, 40, 0, 0, 20, 40, 0);
}

/* A GPU evaluates gathers for the items that a lane lacks too, but never with an index from outside the segments. */
TEST_ONCE(gathered_rows_of_any_length_are_summed_and_checked)
{
    enum { ROWS = 200, WIDTH = 97 };
    TABULATE(int, offsets, ROWS + 1, i ? offsets[i - 1] + (int)(i < 100 ? i % 19 : i < 195 ? i % 70 : 7 * i) : 3);
    const size_t end = (size_t)offsets[ROWS], n = end + 5;
    TABULATE(int, columns, n, i < 3 || i >= end ? -1 : (int)(i * 31 % WIDTH));
    TABULATE(int, x, WIDTH, (int)(i * i));
    int *sums = ARRAY(int, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        for (int i = offsets[row]; i < offsets[row + 1]; i++)
            sums[row] += x[columns[i]];
    const impel_range rows = input(offsets, ROWS + 1), indices = input(columns, n), out = blank(int, ROWS);
    expect_ok(impel_segmented_reduce(p, impel_permuted(input(x, WIDTH), indices), rows, out, impel_val(0), impel_plus));
    expect_elements(out, sums);
    for (size_t width = 0; width < WIDTH; width += WIDTH - 1)
        expect_error(
            impel_segmented_reduce(p, impel_permuted(input(x, width), indices), rows, out, impel_val(0), impel_plus),
            IMPEL_E_RANGE, "index");
}

TEST_ONCE(expand_needs_outputs_that_are_long_and_wide_enough)
{
    const impel_range offsets = input_of(int, 1, 3, 3, 300), ranks = blank(int, 300);
    expect_ok(impel_expand(p, offsets, impel_discard(300), ranks));
    expect_list(impel_slice(ranks, 1, 4), int, 0, 1, 0, 1);
    expect_error(impel_expand(p, offsets, impel_discard(299), ranks), IMPEL_E_RANGE, "offsets into segments: ");
    expect_error(impel_expand(p, offsets, impel_discard(300), blank(uint8_t, 300)), IMPEL_E_RANGE,
                 "ranks: a count is too large");
}

IMPEL_FUNCTION(bool, at_most, (int a, int b), { return a <= b; });

TEST_CPU(a_selection_refuses_what_it_cannot_do)
{
    const impel_range in = input_of(int, 2, 1, 4, 3), rows = impel_even_offsets(2, 2), out = blank(int, 3);
    expect_error(impel_segmented_top_k(p, in, rows, out, 2, impel_less), IMPEL_E_RANGE, "out: it has 3 * needs 4");
    expect_error(impel_segmented_top_k(p, in, rows, out, SIZE_MAX, impel_less), IMPEL_E_RANGE, "k: ");
    expect_error(impel_segmented_top_k(p, in, input_of(int, 0, 5), out, 0, impel_less), IMPEL_E_RANGE, "offsets: ");
    expect_blank(out);
    expect_error(impel_segmented_max_element(p, in, rows, out, at_most), IMPEL_E_ARGUMENT, "less: ");
}

TEST_ONCE(the_greatest_of_rising_elements_are_the_last)
{
    enum { N = 30000, K = 20 };
    TABULATE(int, x, N, (int)i);
    TABULATE(int, expected, 2 * (size_t)K, (int)((i / K + 1) * N / 2 - 1 - i % K));
    const impel_range out = blank(int, 2 * (size_t)K);
    expect_ok(impel_segmented_top_k(p, input(x, N), impel_even_offsets(2, N / 2), out, K, impel_greater));
    expect_elements(out, expected);
}

/* A GPU joins the results of so many warps in two levels. */
TEST_ONCE(a_segment_that_every_thread_shares_loses_no_part)
{
    enum { K = 20, GAP = 25013, N = K * GAP };
    TABULATE(int, x, N, i % GAP == 9 ? (int)i : 1);
    TABULATE(int, greatest, K, (K - 1 - (int)i) * GAP + 9);
    const impel_range in = input(x, N), offsets = input_of(int, 3, N), out = blank(int, K), one = blank(int, 1);
    expect_ok(impel_segmented_top_k(p, in, offsets, out, K, impel_greater));
    expect_elements(out, greatest);
    expect_ok(impel_segmented_reduce(p, in, offsets, one, impel_val(0), impel_plus));
    expect_list(one, int, N - 3 + 8 * K + GAP * K * (K - 1) / 2);
}

TEST_ONCE(a_selection_by_no_order_takes_no_element_twice)
{
    enum { N = 12000, K = 30 };
    TABULATE(int, x, N, (int)i);
    const impel_range out = blank(int, K);
    for (int k = 0; k < DISORDERS; k++) {
        if (impel_segmented_top_k(p, input(x, N), input_of(int, 0, N), out, K, no_order(k)) == IMPEL_E_ARGUMENT)
            continue;
        const int *taken = contents(out);
        bool *seen = ARRAY(bool, N);
        for (size_t place = 0; place < K; place++) {
            expect(taken[place] >= 0 && taken[place] < N && !seen[taken[place]]);
            seen[taken[place]] = true;
        }
    }
}

/* A CPU never stores these products. */
TEST_CPU(rows_of_products_have_the_sums_of_the_stored_ones)
{
    enum { ROWS = 70 };
    TABULATE(int, offsets, ROWS + 1, i ? offsets[i - 1] + (int)(i < 50 ? i - 1 : (i - 49) * (i - 49) * 13) : 0);
    const size_t n = (size_t)offsets[ROWS];
    TABULATE(float, x, n, 1.0F / (float)(1 + i % 97));
    TABULATE(float, squares, n, x[i] * x[i]);
    const impel_range rows = input(offsets, ROWS + 1), fused = blank(float, ROWS), stored = blank(float, ROWS);
    const impel_range products = impel_mapped(impel_zip(input(x, n), input(x, n)), impel_multiplies);
    expect_ok(impel_segmented_reduce(p, products, rows, fused, impel_val(-0.0F), impel_plus));
    expect_ok(impel_segmented_reduce(p, input(squares, n), rows, stored, impel_val(-0.0F), impel_plus));
    const float *sums = contents(stored);
    expect_elements(fused, sums);
    expect(signbit(sums[0]));
    for (size_t row = 0; row < ROWS; row++) {
        double sum = 0;
        for (int i = offsets[row]; i < offsets[row + 1]; i++)
            sum += squares[i];
        expect(fabs(sums[row] - sum) <= 2e-6 * sum);
    }
}

TEST_EACH_CASE(segments_are_scanned_and_searched, check_patterns, CASE(segmented_inclusive_scan, TAGGED, I32, PLAIN, 0),
               CASE(segmented_exclusive_scan, I32, I32, PLAIN, BOUNDED | IN_PLACE),
               CASE(segmented_max_element, F32, I32, PLAIN, 0),
               CASE(segmented_min_element, TAGGED, I32, PLAIN, BOUNDED),
               CASE(segmented_top_k, I32, I32, PLAIN, DESCENDING),
               CASE(segmented_top_k_by_key, TAGGED, I32, PLAIN, BOUNDED), CASE(expand, I32, I32, PLAIN, BOUNDED),
               CASE(segmented_reduce, TAGGED, I32, PLAIN, BOUNDED),
               CASE(segmented_sort_by_key, I32, I32, PLAIN, BOUNDED))

TEST(elements_in_no_segment_stay)
{
    const impel_range keys = in_out_of(int, 9, 5, 4, 3, 3, 1, 0);
    const impel_range values = in_out_of(int, 0, 1, 2, 3, 4, 5, 6);
    expect_ok(impel_segmented_sort_by_key(p, keys, values, input_of(int, 1, 3, 3, 6), impel_less));
    expect_list(keys, int, 9, 4, 5, 1, 3, 3, 0);
    expect_list(values, int, 0, 2, 1, 5, 3, 4, 6);
}

/* A CPU reads these where they lie. */
TEST_CPU(offsets_of_64_bits_are_checked_and_used)
{
    const impel_range in = input_of(int, 9, 1, 2, 3, 4);
    const impel_range out = blank(int, 2);
    const impel_range bad[] = {input_of(int64_t, -1, 2, 4), input_of(int64_t, -3, -2, -1), input_of(size_t, 0, 3, 2),
                               input_of(size_t, 0, 2, 6)};
    for (size_t k = 0; k < LENGTH(bad); k++)
        expect_error(impel_segmented_reduce(p, in, bad[k], out, impel_val(0), impel_plus), IMPEL_E_RANGE, "offsets: ");
    expect_blank(out);
    expect_ok(impel_segmented_reduce(p, in, input_of(int64_t, 1, 3, 5), out, impel_val(0), impel_plus));
    expect_list(out, int, 3, 7);
}

/* A GPU counts so few elements in 32 bits. */
TEST_ONCE(the_high_half_of_an_offset_is_not_dropped)
{
    const impel_range in = input_of(int, 9, 1, 2, 3, 4), out = blank(int, 2);
    expect_error(impel_segmented_reduce(p, in, input_of(int64_t, 0, 0x100000002, 4), out, impel_val(0), impel_plus),
                 IMPEL_E_RANGE, "offsets: ");
    expect_ok(impel_segmented_reduce(p, in, input_of(int64_t, 1, 3, 5), out, impel_val(0), impel_plus));
    expect_list(out, int, 3, 7);
}

TEST_CPU(a_negative_offset_is_refused_however_long_the_input)
{
    const impel_range in = impel_constant(impel_val(1), (size_t)1 << 33);
    const impel_range out = blank(int, 1);
    expect_error(impel_segmented_reduce(p, in, input_of(int, -9, -2), out, impel_val(0), impel_plus), IMPEL_E_RANGE,
                 "offsets: ");
    expect_ok(
        impel_segmented_reduce(p, in, input_of(uint32_t, UINT32_MAX - 7, UINT32_MAX), out, impel_val(0), impel_plus));
    expect_list(out, int, 7);
}

TEST_EACH_CASE(segments_cross_every_tile, check_lengths, CASE(segmented_reduce, I32, I32, PLAIN, 0),
               CASE(segmented_reduce, TAGGED, U64, PLAIN, 0), CASE(segmented_sort_by_key, I32, I32, PLAIN, 0),
               CASE(segmented_sort, TAGGED, U64, PLAIN, 0))

TEST_EACH_CASE(segments_hold_every_pattern, check_patterns, CASE(segmented_sort_by_key, I32, I32, PLAIN, 0),
               CASE(segmented_sort, F32, I32, PLAIN, DESCENDING), CASE(segmented_reduce, TAGGED, U64, PLAIN, 0))

TEST_EACH_CASE(other_types_and_views_have_segments, check_briefly, CASE(segmented_reduce, F64, I64, MAPPED, 0),
               CASE(segmented_reduce, BYTES12, U32, COLUMNS, 0), CASE(segmented_sort, PAIR, I32, PLAIN, 0),
               CASE(segmented_reduce, BYTES384, I32, PLAIN, 0), CASE(segmented_reduce, PAIR, I32, STRIDED, 0),
               CASE(segmented_sort_by_key, I32, BYTES384, REVERSED, 0), CASE(segmented_sort, BYTES384, I32, PLAIN, 0),
               CASE(segmented_sort_by_key, BYTES64, I32, PLAIN, 0))

TEST_CASES(long_inputs_have_segments, 2)
{
    check_long(p,
               which ? CASE(segmented_sort_by_key, I32, I32, PLAIN, 0) : CASE(segmented_reduce, TAGGED, U64, PLAIN, 0),
               DUPLICATED);
}

/* Segment s holds s, less each position's distance from the segment's start. */
static void check_segments(impel_policy p, const int *offsets, size_t segments)
{
    const size_t n = (size_t)offsets[segments];
    int *x = ARRAY(int, n);
    int *ascending = ARRAY(int, n);
    int *sums = ARRAY(int, segments);
    for (size_t s = 0; s < segments; s++) {
        for (int i = offsets[s]; i < offsets[s + 1]; i++) {
            x[i] = ascending[offsets[s + 1] - 1 - (i - offsets[s])] = (int)s - (i - offsets[s]);
            sums[s] = (int)((unsigned)sums[s] + (unsigned)x[i]);
        }
    }
    const impel_range keys = in_out(x, n);
    const impel_range out = blank(int, segments);
    expect_ok(impel_segmented_reduce(p, keys, input(offsets, segments + 1), out, impel_val(0), impel_plus));
    expect_elements(out, sums);
    expect_ok(impel_segmented_sort(p, keys, input(offsets, segments + 1), impel_less));
    expect_elements(keys, ascending);
}

TEST_ONCE(one_long_segment_lies_among_very_many_empty_ones)
{
    enum { SEGMENTS = 40000 };
    TABULATE(int, offsets, SEGMENTS + 1, i <= 15000 ? 0 : i < 39000 ? 30000 : i - 9000);
    check_segments(p, offsets, SEGMENTS);
}

TEST_ONCE(segments_end_round_every_power_of_two)
{
    enum { SEGMENTS = 3 * 14 };
    TABULATE(int, offsets, SEGMENTS + 1, i ? offsets[i - 1] + (1 << (i - 1) / 3) + (int)(i % 3) - 1 : 0);
    check_segments(p, offsets, SEGMENTS);
}

TEST_ONCE(a_comparator_that_is_no_order_loses_nothing)
{
    for (int k = 0; k < DISORDERS; k++) {
        const impel_range keys = mixed_numbers(12000);
        expect_sorted_by_no_order(
            impel_segmented_sort(p, keys, input_of(int, 0, 2, 9, 40, 300, 2000, 12000), no_order(k)));
        expect_permutation(keys);
    }
}

/* The threads or warps then disagree about where their shares begin. */
TEST_ONCE(one_bad_offset_among_many_is_found)
{
    enum { SEGMENTS = 3000, N = 40000 };
    TABULATE(int, offsets, SEGMENTS + 1, i < 1500 ? (int)i * 3 : N - (SEGMENTS - (int)i) * 2);
    const impel_range in = blank(int, N), out = blank(int, 7 * (size_t)SEGMENTS), ranks = blank(int, N);
    const int places[] = {0, 1, 1499, 1500, 2250, SEGMENTS}, wrong[] = {N, -7, INT32_MAX, 0, N / 2, N - 9};
    for (size_t k = 0; k < LENGTH(places); k++) {
        describe_case("offset %d", places[k]);
        TABULATE(int, changed, SEGMENTS + 1, (int)i == places[k] ? wrong[k] : offsets[i]);
        const impel_range bad = input(changed, SEGMENTS + 1);
        expect_error(impel_segmented_reduce(p, in, bad, out, impel_val(0), impel_plus), IMPEL_E_RANGE, "offsets: ");
        expect_error(impel_segmented_top_k(p, in, bad, out, 7, impel_greater), IMPEL_E_RANGE, "offsets: ");
        expect_error(impel_expand(p, bad, impel_discard(N), ranks), IMPEL_E_RANGE, "offsets into");
    }
}

TEST(bad_offsets_are_refused)
{
    const impel_range offsets[] = {input_of(int, 0, 3, 2), input_of(int, 0, 2, 5), input_of(int, -1, 2, 4),
                                   input_of(int, 0, INT32_MAX, 4)};
    const impel_range keys = in_out_of(int, 3, 2, 1, 0);
    const impel_range out = blank(int, 2);
    for (size_t k = 0; k < LENGTH(offsets); k++) {
        describe_case("offsets %zu", k);
        expect_error(impel_segmented_reduce(p, keys, offsets[k], out, impel_val(0), impel_plus), IMPEL_E_RANGE,
                     "impel_segmented_reduce: ");
        expect_error(impel_segmented_sort(p, keys, offsets[k], impel_less), IMPEL_E_RANGE, "impel_segmented_sort: ");
        expect_permutation(keys);
    }
    expect_error(impel_segmented_reduce(p, blank(int, 0), offsets[0], out, impel_val(0), impel_plus), IMPEL_E_RANGE,
                 "impel_segmented_reduce: ");
    expect_error(impel_segmented_sort(p, impel_slice(keys, 0, 1), offsets[0], impel_less), IMPEL_E_RANGE,
                 "impel_segmented_sort: ");
    expect_error(impel_segmented_sort(p, keys, input_of(float, 0, 4), impel_less), IMPEL_E_TYPE, "offsets: ");
    expect_error(impel_segmented_reduce(p, keys, input_of(int, 0, 1, 2, 3), out, impel_val(0), impel_plus),
                 IMPEL_E_RANGE, "out: it has 2");
}
