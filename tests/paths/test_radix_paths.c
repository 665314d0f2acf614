/* These tests cover the paths of the GPU's radix sort, histogram and scatter that only certain data or huge inputs
 * take. */
#include "tests/support/arena.h"
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>

RECORD_PATHS;

enum { NARROW = 56001, WIDE = 60001 };

/* Sets the tiles and thresholds of huge inputs. The variable is read once, at the first call. */
__attribute__((constructor)) static void lower_thresholds(void)
{
    setenv("IMPEL_GPU_TUNE", "radix_pairs=512,92,2,0 radix_window=1 radix_wide=60000 radix_ask=1 binned_scatter=0", 1);
}

typedef struct entry {
    uint32_t key, position;
} entry;

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->position > b->position) - (a->position < b->position);
}

static int compare_keys(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* Sorts twice, stably and not, and expects that many passes each time. */
static void check_sorts(impel_policy p, const uint32_t *x, size_t n, int passes)
{
    char ran[32];
    snprintf(ran, sizeof ran, "Onesweep passes: %d", passes);
    entry *sorted = ARRAY(entry, n);
    for (size_t i = 0; i < n; i++)
        sorted[i] = (entry){x[i], (uint32_t)i};
    qsort(sorted, n, sizeof *sorted, compare_entries);
    TABULATE(uint32_t, sorted_keys, n, sorted[i].key);
    TABULATE(uint32_t, order, n, sorted[i].position);
    TABULATE(uint32_t, positions, n, i);

    for (int stable = 0; stable < 2; stable++) {
        const impel_range keys = in_out(x, n), values = in_out(positions, n);
        forget_paths();
        expect_ok((stable ? impel_stable_sort_by_key : impel_sort_by_key)(p, keys, values, impel_less));
        expect_path(n == WIDE ? "Onesweep, 64-bit positions, window of 1" : "Onesweep, 32-bit positions, window of 1");
        expect_path(ran);
        expect_elements(keys, sorted_keys);
        if (stable)
            expect_elements(values, order);
        const uint32_t *moved = contents(values);
        bool *seen = ARRAY(bool, n);
        for (size_t i = 0; i < n; i++) {
            expect(moved[i] < n && !seen[moved[i]] && x[moved[i]] == sorted_keys[i]);
            seen[moved[i]] = true;
        }
    }
}

TEST_GPU(passes_over_a_constant_digit_are_skipped)
{
    const uint32_t varying[] = {0, 0xFF, 0xFF000000, 0x00FF00FF, 0xFFFFFF00};
    /* An odd number is rounded up, so that the keys end in their own buffer. */
    const int passes[] = {0, 2, 2, 2, 4};
    for (size_t k = 0; k < LENGTH(varying); k++) {
        describe_case("bits %x", varying[k]);
        TABULATE(uint32_t, x, NARROW, 0x12345678 ^ (noise(i) & varying[k]));
        check_sorts(p, x, NARROW, passes[k]);
    }
    describe_case("one key differs");
    TABULATE(uint32_t, x, NARROW, i == NARROW - 1 ? 5 : 0x10005);
    check_sorts(p, x, NARROW, 2);
}

/* Keys without values start in the spare buffer if a sample expects an odd number of passes. The one key with `rare`
 * bits escapes the sample, so it makes that guess wrong. */
TEST_GPU(lone_keys_take_an_odd_number_of_passes)
{
    enum { N = 9001 };
    static const struct {
        uint64_t usual, rare;
        const char *ran;
    } cases[] = {{0xFFFFF, 0, "Onesweep passes: 3"},
                 {0xFF00000000, 0, "Onesweep passes: 1"},
                 {0xFF0000, (uint64_t)1 << 60, "Onesweep passes: 2"},
                 {0xFFFF00, (uint64_t)1 << 60, "Onesweep passes: 4"}};
    for (size_t k = 0; k < LENGTH(cases); k++) {
        describe_case("case %zu", k);
        TABULATE(uint64_t, x, N, (noise(i) & cases[k].usual) | (i == 1 ? cases[k].rare : 0));
        const impel_range keys = in_out(x, N);
        qsort(x, N, sizeof *x, compare_keys);
        forget_paths();
        expect_ok(impel_sort(p, keys, impel_less));
        expect_path("Onesweep waits for its digits");
        expect_path(cases[k].ran);
        expect_elements(keys, x);
    }
}

/* With few distinct low digits, some warps of a late pass may ignore the order of their keys, and others must not. */
TEST_GPU(the_order_of_earlier_passes_is_kept)
{
    TABULATE(uint32_t, x, NARROW, noise(i) & 0xFF010103);
    check_sorts(p, x, NARROW, 4);
}

TEST_GPU(positions_of_64_bits_sort_alike)
{
    TABULATE(uint32_t, x, WIDE, noise(i % 50000));
    check_sorts(p, x, WIDE, 4);
}

TEST_GPU(few_keys_take_one_block_and_lone_bytes_a_counting_sort)
{
    FOR_LENGTHS (n, 5120, 5121) {
        TABULATE(uint8_t, x, n, (i * 7919 % n) * 256 / n);
        TABULATE(uint8_t, sorted, n, i * 256 / n);
        const impel_range keys = in_out(x, n);
        forget_paths();
        expect_ok(impel_sort(p, keys, impel_less));
        expect_path(n == 5120 ? "one-block radix sort kernel*" : "counting sort kernel*");
        expect_elements(keys, sorted);
    }
}

/* There are too many bins for shared memory. Half of the numbers crowd into three, and the others contend for its
 * cache. */
TEST_GPU(a_histogram_of_many_bins_counts_crowded_and_sparse_ones)
{
    enum { BINS = 30000 };
    TABULATE(int, x, NARROW, noise(i) % (i % 2 ? 3 : BINS + 100));
    int *expected = ARRAY(int, BINS + 100);
    for (size_t i = 0; i < NARROW; i++)
        expected[x[i]]++;
    const impel_range counts = blank(int, BINS);
    forget_paths();
    expect_ok(impel_histogram(p, input(x, NARROW), counts, impel_val(0), impel_val((int)BINS)));
    expect_path("cached histogram");
    expect_elements(counts, expected);
}

enum { SLOTS = 70001, STEP = 7919, BLANK = (int)(0x01010101U * BLANK_BYTE) };

/* Equal indices bring equal values, so the result does not depend on which of them stays. */
static void check_scatter(impel_policy p, const int *map, const bool *stencil, bool binned)
{
    forget_paths();
    TABULATE(int, x, NARROW, 3 * map[i] + 1);
    TABULATE(int, expected, SLOTS, BLANK);
    for (size_t i = 0; i < NARROW; i++)
        if (!stencil || stencil[i])
            expected[map[i]] = x[i];
    const impel_range in = input(x, NARROW), indices = input(map, NARROW), out = blank(int, SLOTS);
    expect_ok(stencil ? impel_scatter_if(p, in, indices, input(stencil, NARROW), out, impel_identity)
                      : impel_scatter(p, in, indices, out));
    expect_equal(path_count("binned scatter"), binned);
    expect_elements(out, expected);
}

TEST_GPU(a_binned_scatter_takes_any_map)
{
    TABULATE(int, spread, NARROW, i *STEP % SLOTS);
    check_scatter(p, spread, NULL, true);
    describe_case("bins overflow");
    TABULATE(int, crowded, NARROW, i % 2 ? spread[i] : (int)(SLOTS - 1 - i / 128));
    check_scatter(p, crowded, NULL, true);
    describe_case("some tiles have locality");
    TABULATE(int, mixed, NARROW, i < NARROW / 2 ? (int)i : spread[i]);
    check_scatter(p, mixed, NULL, true);
    describe_case("a stencil hides bad indices");
    TABULATE(bool, stencil, NARROW, noise(i) % 3);
    TABULATE(int, holed, NARROW, stencil[i] ? spread[i] : -1);
    check_scatter(p, holed, stencil, true);
}

TEST_GPU(a_binned_scatter_reports_a_bad_index)
{
    const size_t places[] = {0, 12345, NARROW - 1};
    for (size_t k = 0; k < LENGTH(places); k++) {
        TABULATE(int, map, NARROW, i != places[k] ? (int)(i * STEP % SLOTS) : k % 2 ? -1 : SLOTS);
        const impel_range indices = input(map, NARROW);
        forget_paths();
        expect_error(impel_scatter(p, input(map, NARROW), indices, blank(int, SLOTS)), IMPEL_E_RANGE,
                     k % 2 ? "index -1 *70001" : "index 70001 *70001");
        expect_path("binned scatter");
    }
}

TEST_GPU(a_scatter_without_scratch_goes_directly)
{
    arena *refusing = arena_new(0, 0);
    TABULATE(int, map, NARROW, i *STEP % SLOTS);
    check_scatter(with_arena(p, refusing), map, NULL, false);
    expect_equal(refusing->refused, 1);
}
