/* These tests steer the CPU's sorts into their rarer paths by the data that they give them. */
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <impel/backend.h>
#include <stdlib.h>

RECORD_PATHS;

IMPEL_FUNCTION(bool, tens_at_least, (uint32_t a, uint32_t b), { return a / 10 >= b / 10; });
IMPEL_FUNCTION(bool, is_below, (uint32_t a, uint32_t b), { return a < b; });

enum {
    EVEN,         /* These lie round zero, so floats must be remapped. */
    EVERY_SCALE,  /* These have every magnitude, so integers must be remapped. */
    OUTLIERS,     /* Most lie in a narrow band, and a few far from it. */
    LONG_TIES,    /* Groups of these share all but their low bits. */
    FULL_BUCKETS, /* These have falling groups of every length round the SIMD insertion sort's reach. */
    TWO_HEAPS,    /* Each heap needs an MSD pass of its own. */
    FEW_VALUES,   /* These repeat so often that the vector quicksort takes them. */
    MAJORITY,     /* Three in four are one key. */
    SPREADS
};

/* Returns a signed number of `bits` bits. */
static int64_t number_of(int spread, size_t i, size_t n, unsigned bits)
{
    const int64_t wide = (int64_t)noise(i) >> (64 - bits);
    const int64_t of_group = (int64_t)noise(n + (spread == LONG_TIES ? i % (n / 40) : i / 256)) >> (65 - bits);
    switch (spread) {
    case EVERY_SCALE:
        return wide >> noise(n + i) % bits;
    case OUTLIERS:
        return i % 97 ? 1000000 + wide % 100000 : wide;
    case LONG_TIES:
        return of_group + wide % 256;
    case FULL_BUCKETS:
        return i % 256 < 10 + i / 256 % 8 ? of_group - 256 * (int64_t)(i % 256) : wide;
    case TWO_HEAPS:
        return (i % 2 ? 1 : -1) * ((int64_t)1 << (bits - 2)) + wide / 4096;
    case FEW_VALUES:
        return (int64_t)noise(noise(i) % (i % 8 ? 7 : n)) >> (64 - bits);
    case MAJORITY:
        return noise(n + i) % 4 ? 12345 : wide;
    default:
        return wide;
    }
}

static void store_number(impel_type type, void *at, int64_t number, bool negative_zero)
{
    if (type.kind == IMPEL_I32)
        *(int32_t *)at = (int32_t)number;
    else if (type.kind == IMPEL_I64)
        *(int64_t *)at = number;
    else if (type.kind == IMPEL_F32)
        *(float *)at = !number && negative_zero ? -0.0F : (float)number;
    else
        *(double *)at = !number && negative_zero ? -0.0 : (double)number;
}

/* These sixteen bytes need be aligned only to four. */
typedef struct tag {
    uint32_t position, filler[3];
} tag;

/* Checks that the tags are a permutation that sorts stably, and that the keys went with them. */
static void expect_stable(impel_type type, const char *before, const char *after, const tag *tags, size_t n, int sign)
{
    for (size_t i = 0; i < n; i++) {
        expect(tags[i].position < n && tags[i].filler[2] == ~tags[i].position);
        expect(memcmp(after + i * type.size, before + (size_t)tags[i].position * type.size, type.size) == 0);
        if (!i)
            continue;
        const long double step =
            sign * (number_at(type, after + i * type.size) - number_at(type, after + (i - 1) * type.size));
        expect(step > 0 || (step == 0 && tags[i].position > tags[i - 1].position));
    }
}

static void check_spread(impel_policy p, impel_type type, int spread, size_t n, bool descending)
{
    const impel_fn order = descending ? impel_greater : impel_less;
    char *numbers = temporary(n * type.size);
    tag *tags = (tag *)(ARRAY(uint32_t, 4 * n + 1) + 1);
    for (size_t i = 0; i < n; i++) {
        store_number(type, numbers + i * type.size, number_of(spread, i, n, 8 * type.size), i % 2);
        tags[i] = (tag){(uint32_t)i, {0, 0, ~(uint32_t)i}};
    }
    const impel_range keys = buffer(type, numbers, n, false);
    expect_ok(impel_stable_sort_by_key(p, keys, impel_span(tags, n), order));
    const char *sorted = contents(keys);
    expect_stable(type, numbers, sorted, tags, n, descending ? -1 : 1);
    const impel_range alone = buffer(type, numbers, n, false);
    expect_ok(impel_stable_sort(p, alone, order));
    expect(memcmp(contents(alone), sorted, n * type.size) == 0);
}

/* Checks that the path ran for which a spread is made. */
static void expect_paths_of(int spread, impel_type type)
{
    const bool floating = impel_type_traits(type)->is_floating;
    expect_path("radix sort, two LSD passes");
    expect_path("radix sort, MSD pass");
    if (spread == (floating ? EVEN : EVERY_SCALE))
        expect_path("radix sort, remapped keys");
    if (spread == LONG_TIES)
        expect_path("radix sort, long tie");
    if (spread == TWO_HEAPS)
        expect_path("radix sort, nested MSD pass");
    if (spread == MAJORITY)
        expect_path("radix sort, around a majority");
    if (spread == FEW_VALUES)
        expect_equal(path_count("radix sort, vector quicksort") > 0, vector_bytes() > 0);
    if (8 * type.size > vector_bytes())
        expect_no_path("radix sort, SIMD insertion");
    else if (spread == EVEN)
        expect_path("radix sort, SIMD insertion");
    else if (spread == FULL_BUCKETS)
        expect_path("radix sort, oversized bucket");
}

/* The lengths call for one LSD pass, for two, and for an MSD pass whose buckets may need another. */
TEST_CPU(numbers_are_sorted_however_they_are_spread)
{
    const impel_type types[] = {impel_type_of(int32_t), impel_type_of(float), impel_type_of(int64_t),
                                impel_type_of(double)};
    p = impel_with_threshold(p, 100000);
    for (size_t t = 0; t < LENGTH(types); t++) {
        for (int spread = 0; spread < SPREADS; spread++) {
            forget_paths();
            FOR_LENGTHS (n, 257, 5003, 20480, (spread == TWO_HEAPS ? 1600037 : 800011) / types[t].size) {
                describe_case("type %zu, spread %d, n = %zu", t, spread, n);
                check_spread(p, types[t], spread, n, (round + t + (size_t)spread) % 2);
            }
            expect_paths_of(spread, types[t]);
        }
    }
}

static int rising(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static int falling(const void *a, const void *b)
{
    return rising(b, a);
}

/* Most of the keys are repeats, so the vector quicksort takes them. Its parts have every length, and the keys include
 * the least and the greatest, with which it pads its vectors. */
TEST_CPU(repeated_numbers_are_sorted_at_every_length)
{
    p = impel_with_threads(p, 1);
    forget_paths();
    for (size_t n = 33; n < 500000; n += n < 1100 ? 13 : n) {
        describe_case("n = %zu", n);
        TABULATE(int64_t, wide, n, i % 4 ? (int64_t)noise(i % 4 == 1 ? i : i % 3) : i % 8 ? INT64_MIN : INT64_MAX);
        TABULATE(int32_t, narrow, n, wide[i] >> 32);
        const impel_range wides = in_out(wide, n), narrows = in_out(narrow, n);
        expect_ok(impel_sort(p, wides, n % 2 ? impel_less : impel_greater));
        expect_ok(impel_sort(p, narrows, n % 2 ? impel_less : impel_greater));
        qsort(wide, n, sizeof *wide, n % 2 ? rising : falling);
        for (size_t i = 0; i < n; i++)
            narrow[i] = (int32_t)(wide[i] >> 32);
        expect_elements(wides, wide);
        expect_elements(narrows, narrow);
    }
    expect_equal(path_count("radix sort, vector quicksort") > 0, vector_bytes() > 0);
}

/* The segments have every length up to beyond the largest network. A -0 keeps some of the floats from it. */
TEST_CPU(short_segments_are_sorted_together)
{
    enum { SEGMENTS = 300 };
    TABULATE(uint64_t, offsets, SEGMENTS + 1, i * (i - 1) / 2);
    const size_t n = offsets[SEGMENTS];
    const impel_type types[] = {impel_type_of(int32_t), impel_type_of(float), impel_type_of(int64_t),
                                impel_type_of(double)};
    forget_paths();
    for (size_t t = 0; t < LENGTH(types); t++) {
        const impel_type type = types[t];
        const bool descending = t == 1 || t == 2;
        TABULATE(int64_t, numbers, n, i % 1000 ? (int64_t)noise(i) >> 44 : 0);
        char *keys = temporary(n * type.size);
        for (size_t i = 0; i < n; i++)
            store_number(type, keys + i * type.size, numbers[i], true);
        const impel_range range = buffer(type, keys, n, false);
        expect_ok(
            impel_segmented_sort(p, range, impel_span(offsets, SEGMENTS + 1), descending ? impel_greater : impel_less));
        for (size_t k = 0; k < SEGMENTS; k++)
            qsort(numbers + offsets[k], k, sizeof *numbers, descending ? falling : rising);
        const char *sorted = contents(range);
        for (size_t i = 0; i < n; i++)
            expect(number_at(type, sorted + i * type.size) == (long double)numbers[i]);
    }
    expect_equal(path_count("radix sort, short segments") > 0, vector_bytes() > 0);
}

/* With so many threads the whole team sorts buckets that would fit a network, and no thread may sort those again. */
TEST_CPU(a_team_sorts_short_buckets_once)
{
    p = impel_with_threshold(impel_with_threads(p, 3), 0);
    FOR_LENGTHS (n, 100, 400) {
        TABULATE(int64_t, keys, n, (int64_t)(noise(i) % 3 << 60 | noise(n + i) % 2 << 40 | noise(2 * n + i) % 99999));
        const impel_range range = in_out(keys, n);
        expect_ok(impel_sort(p, range, impel_less));
        qsort(keys, n, sizeof *keys, rising);
        expect_elements(range, keys);
    }
}

/* The sample that gives the range of these keys misses the least ones and the greatest. */
TEST_CPU(a_long_permutation_is_sorted_with_non_temporal_stores)
{
    const size_t n = (size_t)1 << 22;
    TABULATE(uint32_t, keys, n, (i + 1) * 2654435761U % n);
    for (size_t i = 0; i < n; i++)
        keys[i] = keys[i] == n - 1 ? UINT32_MAX : keys[i];
    forget_paths();
    expect_ok(impel_sort(p, impel_span(keys, n), impel_less));
    if (vector_bytes() < 64 || path_count("radix sort, MSD pass")) /* One thread may leave all to the quicksort. */
        expect_path("radix sort, non-temporal stores");
    expect_path("radix sort, sampled range");
    for (size_t i = 0; i < n; i++)
        expect(keys[i] == (i < n - 1 ? i : UINT32_MAX));
}

typedef struct ranked {
    uint32_t rank, position;
} ranked;

IMPEL_FUNCTION(bool, ranks_lower, (ranked a, ranked b), { return a.rank < b.rank; });

/* The lengths call for one chunk, for several, and for a pass of the team. */
TEST_CPU(the_samplesort_is_stable)
{
    p = impel_with_threads(p, 2);
    forget_paths();
    FOR_LENGTHS (n, 1536, 16385, 70001) {
        for (size_t ranks = 3; ranks < 100 * n; ranks *= 100) {
            describe_case("n = %zu, %zu ranks", n, ranks);
            TABULATE(uint16_t, values, n, i);
            ranked *keys = ARRAY(ranked, n);
            for (size_t i = 0; i < n; i++)
                keys[i] = (ranked){(uint32_t)(noise(i) % ranks), (uint32_t)i};
            expect_ok(impel_stable_sort_by_key(p, impel_span(keys, n), impel_span(values, n), ranks_lower));
            for (size_t i = 0; i < n; i++) {
                const ranked key = keys[i], before = keys[i - (i > 0)];
                expect(key.position < n && key.rank == noise(key.position) % ranks);
                expect(values[i] == (uint16_t)key.position);
                expect(!i || before.rank < key.rank || (before.rank == key.rank && before.position < key.position));
            }
        }
    }
    expect_path("samplesort, by one thread");
    expect_path("samplesort, buckets for ties");
    expect_equal(path_count("samplesort, by the team") > 0, !strcmp(backend_name(), "openmp"));
}

/* It is never true in both orders, which a sort would notice and refuse. */
IMPEL_FUNCTION(bool, tosses_a_coin, (uint32_t a, uint32_t b, uint32_t odds),
               { return a != b && ((a ^ b) * 2654435761U * (a + b) / 256 % odds == 0) != (a < b); });

TEST_CPU(the_samplesort_loses_nothing_under_a_comparator_that_is_no_order)
{
    const size_t n = 70001;
    FOR_LENGTHS (odds, 2, 50) {
        TABULATE(uint32_t, keys, n, i * 7919 % n);
        bool *seen = ARRAY(bool, n);
        forget_paths();
        expect_ok(impel_sort(impel_with_threads(p, 2), impel_span(keys, n),
                             impel_bind(tosses_a_coin, impel_val((uint32_t)odds))));
        expect_path("samplesort, by *");
        for (size_t i = 0; i < n; i++) {
            expect(keys[i] < n && !seen[keys[i]]);
            seen[keys[i]] = true;
        }
    }
}

/* A negated function has no merge loop, so the tile engine compares. */
TEST_CPU(a_negated_comparator_sorts_stably)
{
    FOR_LENGTHS (n, 2, 65, 2049, 70001) {
        TABULATE(uint32_t, numbers, n, noise(i) % n);
        TABULATE(uint32_t, positions, n, i);
        const impel_range keys = in_out(numbers, n);
        forget_paths();
        expect_ok(impel_stable_sort_by_key(p, keys, impel_span(positions, n), impel_not(tens_at_least)));
        if (n > 2) /* Two threads with a key each have nothing to compare in a batch. */
            expect_path("merge, batched sub-merges");
        const uint32_t *sorted = contents(keys);
        for (size_t i = 0; i < n; i++) {
            expect(positions[i] < n && sorted[i] == numbers[positions[i]]);
            expect(!i || sorted[i - 1] / 10 * n + positions[i - 1] < sorted[i] / 10 * n + positions[i]);
        }
    }
}

/* Its parameters are one type to Impel but two to C, so it has no loops for sorts. */
IMPEL_FUNCTION(bool, is_below_as_spelt_twice, (long a, long long b), { return a < b; });

TEST_CPU(a_comparator_without_loops_sorts)
{
    FOR_LENGTHS (n, 8, 5000) {
        TABULATE(int64_t, keys, n, (int64_t)(i * 7919 % n));
        forget_paths();
        expect_ok(impel_sort(impel_with_threads(p, 1), impel_span(keys, n), is_below_as_spelt_twice));
        expect_equal(path_count("merge, function's loop"), 0);
        for (size_t i = 0; i < n; i++)
            expect_equal(keys[i], (int64_t)i);
    }
}

/* Keys that fall strictly are only reversed; with ties among them, that would not be stable. */
TEST_CPU(falling_keys_keep_their_ties_in_order)
{
    const size_t n = 6000;
    FOR_LENGTHS (tied, 1, 2, 1000) {
        TABULATE(uint32_t, keys, n, (n - 1 - i) / tied * 10);
        TABULATE(uint32_t, positions, n, i);
        forget_paths();
        expect_ok(impel_stable_sort_by_key(p, impel_span(keys, n), impel_span(positions, n), impel_not(tens_at_least)));
        expect_equal(path_count("merge sort, reversed leaf") > 0, tied == 1);
        for (size_t i = 0; i < n; i++)
            expect(keys[i] == i / tied * 10 && positions[i] == n - (i / tied + 1) * tied + i % tied);
    }
}

/* Sorts the keys with both a built-in and a function, each by the path that is named for it. */
static void check_shortcut(impel_policy p, const uint32_t *x, size_t n, const char *radix_path, const char *merge_path)
{
    const impel_range by_radix = in_out(x, n), by_merging = in_out(x, n);
    forget_paths();
    expect_ok(impel_sort(p, by_radix, impel_less));
    expect_path(radix_path);
    expect_ok(impel_sort(p, by_merging, is_below));
    expect_path("merge, function's loop");
    expect_path(merge_path);
    const uint32_t *sorted = contents(by_merging);
    for (size_t i = 1; i < n; i++)
        expect(sorted[i - 1] <= sorted[i]);
    expect_elements(by_radix, sorted);
}

TEST_CPU(tiny_ordered_and_repetitive_keys_take_their_shortcuts)
{
    enum { SHORT = 3000, LONG = 200000 };
    p = impel_with_threshold(p, LONG);
    TABULATE(uint32_t, ascending, LONG, 1000 * i);
    TABULATE(uint32_t, descending, SHORT, 1000 * (SHORT - i));
    TABULATE(uint32_t, runs, LONG, i % (LONG / 3) / 100);
    TABULATE(uint32_t, few, LONG, noise(i) % 50);
    check_shortcut(p, few, 20, vector_bytes() ? "radix sort, short segments" : "radix sort, enumeration", "merge*");
    check_shortcut(p, ascending, 1000, "radix sort, sorted already", "merge sort, sorted leaf");
    check_shortcut(p, ascending, SHORT, "radix sort, sorted already", "samplesort, sorted already");
    check_shortcut(p, ascending, LONG, "radix sort, sorted already", "samplesort, sorted already");
    check_shortcut(p, descending, SHORT, "radix sort, reversed", "merge sort, reversed leaf");
    check_shortcut(p, few, SHORT, "radix sort, counting in the cache", "merge*");
    check_shortcut(impel_with_threads(p, 2), few, LONG, "radix sort, counting", "samplesort, buckets for ties");
    check_shortcut(impel_with_threads(p, 2), runs, LONG, "radix sort, *",
                   strcmp(backend_name(), "openmp") ? "merge*" : "merge sort, by the team");
}
