/* Calls on host arrays that exceed the device's memory, which an allocator with a cap stands for. */
#include "tests/support/arena.h"
#include "tests/support/paths.h"
#include "tests/support/suite.h"

RECORD_PATHS;

enum { N = 30011, CAP = 64 << 10 };

typedef struct capped {
    arena *memory;
    impel_policy policy;
} capped;

static capped capped_at(impel_policy p, size_t cap)
{
    arena *a = arena_new(0, MAX_BLOCKS);
    a->end = a->start + cap;
    forget_paths();
    return (capped){a, with_arena(p, a)};
}

static void expect_pieces(const capped *c)
{
    expect(path_count("piece of * elements") > 2);
    expect_all_returned(c->memory);
    forget_paths();
}

static int *copy_of(const int *x)
{
    return memcpy(ARRAY(int, N), x, N * sizeof *x);
}

#define expect_same(a, b, n) expect(memcmp(a, b, (n) * sizeof *(a)) == 0)

TEST_GPU(a_call_that_fits_has_no_pieces)
{
    TABULATE(int, x, N, i);
    const capped c = capped_at(p, 8 * CAP);
    expect_ok(impel_transform(c.policy, impel_span(x, N), impel_span(x, N), impel_negate));
    expect_no_path("piece of *");
    expect_equal(x[N - 1], 1 - N);
}

/* Two of the inputs overlap each other and the third is the output, far away in the same rows. */
TEST_GPU(blocks_of_a_matrix_beyond_the_cap_are_staged_in_about_their_own_bytes)
{
    enum { WIDTH = 1000, SIDE = 60, ALL = WIDTH * SIDE, MIDDLE = 500, LAST = WIDTH - SIDE - 1 };
    TABULATE(int, x, ALL, noise(i) % 1000);
    TABULATE(int, expected, ALL,
             i % WIDTH - MIDDLE < SIDE ? x[i] + x[i - MIDDLE + LAST] + x[i - MIDDLE + LAST + 1] : x[i]);
    const impel_range all = impel_span(x, ALL), out = impel_block(all, WIDTH, 0, MIDDLE, SIDE, SIDE);
    const impel_range pairs =
        impel_zip(impel_block(all, WIDTH, 0, LAST + 1, SIDE, SIDE), impel_block(all, WIDTH, 0, LAST, SIDE, SIDE));
    const capped c = capped_at(p, 2 * sizeof(int[SIDE][SIDE]) + 1024);
    expect_ok(impel_transform(c.policy, impel_zip(impel_mapped(pairs, impel_plus), out), out, impel_plus));
    expect_no_path("piece of *");
    expect_same(x, expected, ALL);
}

TEST_GPU(a_transform_in_place_keeps_its_indices_and_direction)
{
    TABULATE(int, x, N, noise(i) % 1000);
    TABULATE(int, expected, N, x[i] + (int)(N - 1 - i));
    const capped c = capped_at(p, CAP);
    const impel_range backwards = impel_reversed(impel_span(x, N));
    expect_ok(impel_transform(c.policy, impel_zip(backwards, impel_counting(impel_val(0), N)), backwards, impel_plus));
    expect_pieces(&c);
    expect_same(x, expected, N);
}

TEST_GPU(a_scatter_keeps_what_earlier_pieces_stored)
{
    enum { PLACES = 301 };
    TABULATE(int, places, N, i / 100);
    TABULATE(int, expected, PLACES, i);
    int *out = ARRAY(int, PLACES);
    const capped c = capped_at(p, CAP);
    expect_ok(impel_scatter(c.policy, impel_span(places, N), impel_span(places, N), impel_span(out, PLACES)));
    expect_pieces(&c);
    expect_same(out, expected, PLACES);
}

IMPEL_FUNCTION(uint64_t, compose, (uint64_t f, uint64_t g),
               { return (f >> 32) * (g >> 32) << 32 | (uint32_t)((g >> 32) * f + g); });

TEST_GPU(folds_keep_the_order_of_their_operands)
{
    TABULATE(uint64_t, maps, N, noise(i) | (uint64_t)1 << 32);
    uint64_t *expected = ARRAY(uint64_t, N), total = 0;
    const impel_range all = impel_span(maps, N);
    const impel_value init = impel_val((uint64_t)0x500000007);
    const capped c = capped_at(p, CAP);
    expect_ok(impel_inclusive_scan_init(impel_serial(), all, impel_span(expected, N), init, compose));
    expect_ok(impel_reduce(c.policy, all, impel_into(&total), init, compose));
    expect_pieces(&c);
    expect(total == expected[N - 1]);
    expect_ok(impel_inclusive_scan_init(c.policy, all, all, init, compose));
    expect_pieces(&c);
    expect_same(maps, expected, N);
    expect_ok(impel_exclusive_scan(impel_serial(), all, impel_span(expected, N), init, compose));
    expect_ok(impel_exclusive_scan(c.policy, all, all, init, compose));
    expect_pieces(&c);
    expect_same(maps, expected, N);
}

TEST_GPU(reproducible_sums_have_the_bits_of_one_pass)
{
    TABULATE(double, x, N, (double)(int64_t)noise(i) / (double)(noise(i + 1) >> i % 60 | 1));
    double *expected = ARRAY(double, N), total = 0;
    const impel_range all = impel_span(x, N);
    const capped c = capped_at(p, CAP);
    expect_ok(impel_inclusive_scan_init(impel_serial(), all, impel_span(expected, N), impel_val(0.3),
                                        impel_reproducible_plus));
    expect_ok(impel_reduce(c.policy, all, impel_into(&total), impel_val(0.3), impel_reproducible_plus));
    expect_pieces(&c);
    expect(total == expected[N - 1]);
    expect_ok(impel_inclusive_scan_init(c.policy, all, all, impel_val(0.3), impel_reproducible_plus));
    expect_pieces(&c);
    for (size_t i = 0; i < N; i++)
        expect_equal(x[i], expected[i]);
}

/* Each of these calls is made whole and then in pieces. */
TEST_GPU(floating_folds_have_the_bits_of_one_pass)
{
    enum { LONG = 10 * N, BINS = 5 };
    TABULATE(float, x, LONG, (float)(noise(i) % 100000) / (float)(1 + noise(i + 1) % 1000));
    TABULATE(uint8_t, bins, LONG, noise(i) % BINS);
    const impel_range all = impel_span(x, LONG);
    const impel_range terms =
        impel_mapped(impel_zip(impel_reversed(all), impel_counting(impel_val(0), LONG)), impel_plus);
    float *scans[2], sums[2][1 + BINS] = {{0, 1, 2}, {0, 1, 2}};
    for (int k = 0; k < 2; k++) {
        const capped c = capped_at(p, k ? 4 * LONG : 20 * LONG);
        scans[k] = memcpy(ARRAY(float, LONG), x, LONG * sizeof *x);
        expect_ok(impel_reduce(c.policy, terms, impel_into(&sums[k][0]), impel_val(0.5F), impel_plus));
        expect(path_count("piece of *") >= 2U * (size_t)k);
        expect_ok(impel_exclusive_scan(c.policy, impel_span(scans[k], LONG), impel_span(scans[k], LONG),
                                       impel_val(0.1F), impel_plus));
        expect_ok(impel_reduce_by_index(c.policy, impel_span(bins, LONG), all, impel_span(sums[k] + 1, BINS),
                                        impel_none, impel_plus));
        if (k)
            expect_pieces(&c);
        else
            expect_no_path("piece of *");
    }
    expect_same((const char *)scans[0], (const char *)scans[1], LONG * sizeof(float));
    expect_same((const char *)sums[0], (const char *)sums[1], sizeof sums[0]);
}

/* Runs end just before, at and just after the multiples of 1,024, where pieces end, and one spans several pieces. */
TEST_GPU(a_scan_by_key_goes_on_across_pieces)
{
    enum { LONG = 4 * N };
    TABULATE(int, keys, LONG, i < 9000 ? i / 7 : i < 60000 ? 0 : (i + 1 - i / 20000 % 3) / 1024);
    TABULATE(int, x, LONG, noise(i) % 1000);
    TABULATE(int, before, LONG, i &&keys[i] == keys[i - 1] ? before[i - 1] + x[i - 1] : 5);
    TABULATE(int, key_sums, LONG, i &&keys[i] == keys[i - 1] ? key_sums[i - 1] + keys[i] : keys[i]);
    const impel_range by = impel_span(keys, LONG), values = impel_span(x, LONG);
    const capped c = capped_at(p, 5 * CAP);
    expect_ok(impel_exclusive_scan_by_key(c.policy, by, values, values, impel_val(5), impel_equal_to, impel_plus));
    expect_pieces(&c);
    expect_same(x, before, LONG);
    expect_ok(impel_inclusive_scan_by_key(c.policy, by, by, by, impel_equal_to, impel_plus));
    expect_pieces(&c);
    expect_same(keys, key_sums, LONG);
}

TEST_GPU(a_floating_scan_by_key_has_the_bits_of_one_pass)
{
    enum { LONG = 4 * N };
    TABULATE(uint8_t, keys, LONG, i / 10007);
    TABULATE(float, x, LONG, (float)(noise(i) % 100000) / (float)(1 + noise(i + 1) % 1000));
    float *scans[2] = {ARRAY(float, LONG), ARRAY(float, LONG)};
    for (int k = 0; k < 2; k++) {
        const capped c = capped_at(p, k ? 8 * CAP : 20 * LONG);
        expect_ok(impel_inclusive_scan_by_key(c.policy, impel_reversed(impel_span(keys, LONG)), impel_span(x, LONG),
                                              impel_span(scans[k], LONG), impel_equal_to, impel_plus));
        expect_equal(path_count("piece of *") > 2, k);
    }
    expect_same((const char *)scans[0], (const char *)scans[1], LONG * sizeof(float));
}

TEST_GPU(a_find_stops_at_the_piece_with_the_first_match)
{
    TABULATE(int, x, N, i);
    const capped c = capped_at(p, CAP);
    static const int wanted[] = {0, 4095, 4096, N - 1, N};
    for (size_t k = 0; k < LENGTH(wanted); k++) {
        size_t index = SIZE_MAX;
        expect_ok(impel_find(c.policy, impel_span(x, N), impel_val(wanted[k]), &index));
        expect_equal(index, wanted[k]);
        expect(k > 0 || path_count("piece of *") == 1);
    }
    expect_pieces(&c);
    x[16384] = 0;
    size_t sorted = 0;
    expect_ok(impel_is_sorted_until(c.policy, impel_span(x, N), impel_less, &sorted));
    expect_pieces(&c);
    expect_equal(sorted, 16384);
}

TEST_GPU(the_first_of_equal_extremes_wins)
{
    TABULATE(float, x, N, noise(i) % 1000);
    x[9000] = x[20000] = -1;
    x[5] = x[N - 1] = 1000;
    size_t least = 0, greatest = 0;
    const capped c = capped_at(p, CAP);
    expect_ok(impel_minmax_element(c.policy, impel_span(x, N), impel_less, &least, &greatest));
    expect_pieces(&c);
    expect_equal(least, 9000);
    expect_equal(greatest, 5);
}

TEST_GPU(a_compaction_in_place_leaves_its_tail)
{
    TABULATE(int, x, N, i < 9000 ? i + 5 : noise(i / 7) % 5);
    int *expected = copy_of(x), *before = copy_of(x);
    size_t count = 0, expected_count = 0;
    const capped c = capped_at(p, CAP);
    expect_ok(impel_remove(impel_serial(), impel_span(expected, N), impel_val(2), &expected_count));
    expect_ok(impel_remove(c.policy, impel_span(x, N), impel_val(2), &count));
    expect_pieces(&c);
    expect_equal(count, expected_count);
    expect_same(x, expected, count);
    expect_same(x + count, before + count, N - count);
}

TEST_GPU(a_run_that_spans_pieces_is_kept_once)
{
    TABULATE(int, x, N, i < 9000 ? i : i < 20000 ? 0 : noise(i / 4) % 3);
    int *expected = copy_of(x);
    size_t count = 0, expected_count = 0;
    const capped c = capped_at(p, CAP);
    expect_ok(impel_unique(impel_serial(), impel_span(expected, N), impel_equal_to, &expected_count));
    expect_ok(impel_unique(c.policy, impel_span(x, N), impel_equal_to, &count));
    expect_pieces(&c);
    expect_equal(count, expected_count);
    expect_same(x, expected, count);
}

TEST_GPU(a_partition_fills_both_outputs_or_says_which_is_short)
{
    enum { LOW = (N + 2) / 3, HIGH = N - LOW };
    TABULATE(int, x, N, i % 3 ? (int)i : -1 - (int)i);
    const impel_range all = impel_span(x, N), low = impel_span(ARRAY(int, LOW), LOW);
    int *high = ARRAY(int, HIGH);
    const impel_fn negative = impel_bind(impel_less, 0);
    size_t count = 0;
    const capped c = capped_at(p, CAP);
    expect_error(
        impel_stable_partition_copy(c.policy, all, impel_slice(low, 0, 100), impel_span(high, HIGH), negative, &count),
        IMPEL_E_RANGE, "out: it has 100 elements, but needs 10004");
    expect_equal(count, LOW);
    expect_error(impel_stable_partition_copy(c.policy, all, low, impel_span(high, 100), negative, &count),
                 IMPEL_E_RANGE, "rest: it has 100 elements, but needs 20007");
    expect_ok(impel_stable_partition_copy(c.policy, all, low, impel_span(high, HIGH), negative, &count));
    expect_pieces(&c);
    TABULATE(int, expected_low, LOW, -1 - 3 * (int)i);
    TABULATE(int, expected_high, HIGH, i + i / 2 + 1);
    expect_elements(low, expected_low);
    expect_same(high, expected_high, HIGH);
}

TEST_GPU(a_histogram_checks_its_total_counts)
{
    TABULATE(int, x, N, noise(i) % 100);
    const int edges[] = {0, 10, 11, 90};
    int counts[3], expected[3];
    const impel_range all = impel_span(x, N);
    const capped c = capped_at(p, CAP);
    expect_ok(impel_histogram_edges(impel_serial(), all, impel_span(edges, 4), impel_span(expected, 3)));
    expect_ok(impel_histogram_edges(c.policy, all, impel_span(edges, 4), impel_span(counts, 3)));
    expect_pieces(&c);
    expect_same(counts, expected, 3);
    uint8_t narrow[1]; /* No one piece has too many for it. */
    expect_error(impel_histogram_edges(c.policy, all, impel_span(edges + 1, 2), impel_span(narrow, 1)), IMPEL_E_RANGE,
                 "a count is too large");
}

TEST_GPU(a_fold_by_index_goes_on_from_its_output_in_tables_and_by_sorting)
{
    enum { LONG = 6 * N };
    static const size_t bin_counts[] = {7, 30000};
    for (size_t k = 0; k < LENGTH(bin_counts); k++) {
        const size_t bins = bin_counts[k];
        TABULATE(int, x, LONG, noise(i) % bins);
        TABULATE(int, sums, bins, i);
        TABULATE(int, expected, bins, i);
        for (size_t i = 0; i < LONG; i++)
            expected[x[i]] += x[i];
        const capped c = capped_at(p, 8 * CAP);
        expect_ok(impel_reduce_by_index(c.policy, impel_span(x, LONG), impel_span(x, LONG), impel_span(sums, bins),
                                        impel_none, impel_plus));
        expect_path(k ? "fallback" : "tables, *");
        expect_pieces(&c);
        expect_same(sums, expected, bins);
    }
}

TEST_GPU(a_queued_call_in_pieces_follows_the_one_before)
{
    TABULATE(int, x, N, i);
    impel_vector *v = NULL;
    expect_ok(impel_vector_new(p, impel_type_of(int), N, &v));
    const capped c = capped_at(p, CAP);
    const impel_policy queued = impel_async(c.policy, NULL);
    size_t index = 0;
    expect_ok(impel_sequence(queued, impel_vector_range(v), impel_val(0), impel_val(1)));
    x[N - 2] = 0;
    expect_ok(impel_mismatch(queued, impel_span(x, N), impel_vector_range(v), impel_equal_to, &index));
    expect_ok(impel_synchronize(queued));
    expect_pieces(&c);
    expect_equal(index, N - 2);
    impel_vector_free(v);
}

TEST_GPU(what_cannot_work_in_pieces_names_its_bytes_and_loses_nothing)
{
    TABULATE(int, x, N, noise(i));
    const int *before = copy_of(x);
    const impel_range all = impel_span(x, N);
    const capped c = capped_at(p, CAP), tiny = capped_at(p, 4096);
    expect_error(impel_sort(c.policy, all, impel_less), IMPEL_E_MEMORY,
                 "impel_sort: out of memory*needs at least 120* bytes, and cannot work in pieces");
    expect_error(impel_reverse(c.policy, all), IMPEL_E_MEMORY, "needs at least * bytes");
    expect_error(impel_copy(c.policy, impel_slice(all, 0, N - 1), impel_slice(all, 1, N - 1)), IMPEL_E_MEMORY,
                 "needs at least * bytes");
    expect_error(impel_transform(tiny.policy, all, all, impel_negate), IMPEL_E_MEMORY,
                 "needs at least 120* bytes*too little memory even for those");
    expect_no_path("piece of *");
    expect_all_returned(c.memory);
    expect_same(x, before, N);
}
