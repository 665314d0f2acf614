/* These tests tune the GPU's kernels that merge and search, so that short inputs take the paths of long ones. */
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <impel/atomic.h>

#include <stdlib.h>

RECORD_PATHS;

__attribute__((constructor)) static void shrink_tiles(void)
{
    setenv("IMPEL_GPU_TUNE",
           "two_way=128,12,1,1 four_way=128,12,1,1 four_way_load=2048 merge=128,12,1,1 set=128,12,1,1 "
           "search=128,12,1,1 search_top=16 search_least_table=16",
           false);
}

/* An element is a rank above its first position, so a stable sort by rank leaves the numbers rising. */
IMPEL_SHARED(enum {POSITION_BITS = 18};);

/* It orders elements whose first positions are in one block of 2^trusted, and tosses a coin for other pairs. It is
 * never true in both orders, which a sort would notice and refuse. */
IMPEL_FUNCTION(bool, precedes, (uint32_t x, uint32_t y, int trusted), {
    if ((x ^ y) % (1U << POSITION_BITS) >> trusted)
        return (x ^ y) * 2654435761U * (x + y) >> 31 != (x < y);
    return x >> POSITION_BITS < y >> POSITION_BITS;
});

static impel_fn order_within(int trusted)
{
    return impel_bind(precedes, impel_val(trusted));
}

static int compare(const void *x, const void *y)
{
    return (*(const uint32_t *)x > *(const uint32_t *)y) - (*(const uint32_t *)x < *(const uint32_t *)y);
}

static uint32_t *ranked(size_t n, size_t ranks)
{
    TABULATE(uint32_t, x, n, noise(n + i) % ranks << POSITION_BITS | i);
    return x;
}

static void sort_segments(uint32_t *x, const size_t *offsets, size_t count)
{
    for (size_t s = 0; s < count; s++)
        qsort(x + offsets[s], offsets[s + 1] - offsets[s], sizeof *x, compare);
}

/* The keys began as `x`, and the values as their positions. */
static void expect_sorted(uint32_t *x, impel_range keys, impel_range values, const size_t *offsets, size_t count,
                          int trusted)
{
    uint32_t *found = contents(keys);
    const uint64_t *moved = contents(values);
    for (size_t i = 0; i < impel_length(keys); i++)
        expect_equal(moved[i], found[i] % (1U << POSITION_BITS));
    if (trusted < POSITION_BITS)
        sort_segments(found, offsets, count);
    sort_segments(x, offsets, count);
    expect_elements(impel_span(found, impel_length(keys)), x);
}

static impel_range positions(size_t n)
{
    TABULATE(uint64_t, x, n, i);
    return in_out(x, n);
}

/* The first gives an order. The others give functions that prove to be none within a tile, or in one of the first
 * passes. */
static const int trusts[] = {POSITION_BITS, 3, 9, 10, 12};

TEST_GPU(a_sort_is_stable_or_else_loses_nothing)
{
    forget_paths();
    for (size_t k = 0; k < LENGTH(trusts); k++) {
        FOR_LENGTHS (n, 383, 385, 500, 1409, 5633, k ? 2 : 70000) {
            describe_case("length %zu, trusted %d", n, trusts[k]);
            uint32_t *x = ranked(n, 1000);
            const impel_range keys = in_out(x, n);
            const impel_range values = positions(n);
            expect_ok(impel_stable_sort_by_key(p, keys, values, order_within(trusts[k])));
            expect_sorted(x, keys, values, (size_t[]){0, n}, 1, trusts[k]);
        }
    }
    expect_path("merge sort, 2 ways, 0 passes");
    expect_path("merge sort, 2 ways, 1 passes");
    expect_path("merge sort, 4 ways, [3-9] passes");
}

/* Half of the segments are empty, and the others shorter than 2^bits. */
static size_t uneven_offsets(size_t *offsets, size_t most, size_t n, size_t bits, uint64_t seed)
{
    size_t count = 0;
    offsets[0] = seed % 7;
    for (; count + 1 < most && offsets[count] < n - 2; count++) {
        const uint64_t dice = noise(seed + count);
        const size_t end = offsets[count] + (dice & 1 ? (dice >> 32) % (2U << (dice >> 8) % bits) : 0);
        offsets[count + 1] = end < n - 2 ? end : n - 2;
    }
    return count;
}

TEST_GPU(each_segment_takes_its_own_number_of_passes)
{
    forget_paths();
    enum { MOST_OFFSETS = 1000 };
    for (size_t k = 0; k < LENGTH(trusts); k++) {
        FOR_LENGTHS (n, 300, 500, 700, 2003, 2007, 12000, k ? 9 : 30000) {
            describe_case("length %zu, trusted %d", n, trusts[k]);
            size_t *offsets = ARRAY(size_t, MOST_OFFSETS);
            const size_t count = uneven_offsets(offsets, MOST_OFFSETS, n, n < 12000 ? 1 + n % 7 : 12, n + 1000 * k);
            uint32_t *x = ranked(n, 100);
            const impel_range keys = in_out(x, n);
            const impel_range values = positions(n);
            expect_ok(impel_segmented_sort_by_key(p, keys, values, input(offsets, count + 1), order_within(trusts[k])));
            expect_sorted(x, keys, values, offsets, count, trusts[k]);
        }
    }
    expect_path("segmented merge sort, 2 ways, 1 passes");
    expect_path("segmented merge sort, 4 ways, [3-9] passes");
}

static size_t plain_symmetric_difference(const uint32_t *a, size_t a_count, const uint32_t *b, size_t b_count,
                                         uint32_t *out)
{
    size_t count = 0;
    for (size_t i = 0, j = 0; i < a_count || j < b_count;) {
        if (j == b_count || (i < a_count && a[i] >> POSITION_BITS < b[j] >> POSITION_BITS))
            out[count++] = a[i++];
        else if (i == a_count || b[j] >> POSITION_BITS < a[i] >> POSITION_BITS)
            out[count++] = b[j++];
        else
            i++, j++;
    }
    return count;
}

TEST_GPU(no_split_parts_a_pair_of_equivalent_elements)
{
    forget_paths();
    FOR_LENGTHS (n, 383, 384, 1100, 5000) {
        for (size_t ranks = 1; ranks < 10000; ranks *= 9) {
            describe_case("length %zu, %zu ranks", n, ranks);
            const size_t a_count = n / 2 + noise(ranks) % 60 - 30;
            uint32_t *x = ranked(n, ranks);
            uint32_t *expected = ARRAY(uint32_t, n);
            sort_segments(x, (size_t[]){0, a_count, n}, 2);
            const impel_range out = blank(uint32_t, n);
            size_t count = 0;
            expect_ok(impel_set_symmetric_difference(p, input(x, a_count), input(x + a_count, n - a_count), out,
                                                     order_within(POSITION_BITS), &count));
            expect_equal(count, plain_symmetric_difference(x, a_count, x + a_count, n - a_count, expected));
            expect_elements(impel_slice(out, 0, count), expected);
        }
    }
    expect_path("merge kernel, 128 threads, vectors of 1, 3 rounds");
    expect_path("merge of plain keys");
}

TEST_GPU(a_search_goes_from_shared_memory_through_its_table_to_the_range)
{
    forget_paths();
    FOR_LENGTHS (n, 255, 256, 1023, 1024, 3001) {
        TABULATE(uint32_t, even, n, 2 * i);
        TABULATE(uint32_t, needles, 2 * n + 1, i);
        TABULATE(uint32_t, expected, 2 * n + 1, (i + 1) / 2);
        const impel_range out = blank(uint32_t, 2 * n + 1);
        expect_ok(impel_lower_bound(p, input(even, n), input(needles, 2 * n + 1), out, impel_less));
        expect_elements(out, expected);
    }
    expect_path("search, 2 steps in shared memory, table of [3-9]");
}

IMPEL_FUNCTION(bool, counted_less, (uint32_t x, uint32_t y, uint32_t *calls), {
    impel_atomic_add(calls, 1U);
    return x < y;
});

/* Needles that rise, stand still, leap, fall and pass the end make a warp's guess hold and fail in each way. */
TEST_GPU(a_search_looks_first_near_its_last_result)
{
    enum { LENGTH_OF_RANGE = 1 << 17, N = 1 << 17, STEPS = 18 };
    TABULATE(uint32_t, even, LENGTH_OF_RANGE, 2 * i + 10);
    const impel_range sorted = input(even, LENGTH_OF_RANGE);
    for (int pattern = 0; pattern < 4; pattern++) {
        describe_case("pattern %d", pattern);
        TABULATE(uint32_t, needles, N,
                 pattern == 0   ? 3 * i
                 : pattern == 1 ? i / 700 * 701
                 : pattern == 2 ? i + (noise(i) % 500 ? 0 : noise(i) % 2000)
                                : 2 * i - i % 96 / 95 * 187 + 200);
        TABULATE(uint32_t, expected, N,
                 needles[i] < 10                        ? 0
                 : needles[i] > 2 * LENGTH_OF_RANGE + 9 ? LENGTH_OF_RANGE
                                                        : (needles[i] - 9) / 2);
        const impel_range out = blank(uint32_t, N), calls = in_out((uint32_t[]){0}, 1);
        expect_ok(impel_lower_bound(p, sorted, input(needles, N), out, impel_bind(counted_less, calls)));
        expect_elements(out, expected);
        expect(pattern > 0 || *(uint32_t *)contents(calls) < (STEPS - 1) * N);
    }
}
