/* Folding by index and by unsorted keys, in each regime. */
#include "tests/oracles/oracles.h"
#include "tests/support/paths.h"

#include <math.h>
#include <stdlib.h>

RECORD_PATHS;

IMPEL_FUNCTION(bool, is_positive, (int x), { return x > 0; });

/* It gives -1 unless both operands are real elements, which are positive. */
IMPEL_FUNCTION(int, add_positive, (int a, int b), { return a > 0 && b > 0 ? a + b : -1; });

TEST(each_bin_folds_the_init_once_and_none_goes_on_from_the_output)
{
    const impel_range indices = input_of(int, 2, 0, 2, 2), in = input_of(int, 1, 2, 3, 4);
    const impel_range out = blank(int, 4);
    expect_ok(impel_reduce_by_index(p, indices, in, out, impel_val(10), impel_plus));
    expect_list(out, int, 12, 10, 18, 10);
    expect_ok(impel_reduce_by_index(p, indices, in, out, impel_none, impel_plus));
    expect_list(out, int, 14, 10, 26, 10);
}

TEST_ONCE(an_output_that_is_continued_keeps_what_the_input_could_not_hold)
{
    const impel_range out = in_out_of(double, 0.5, 1e300, 0.25);
    expect_ok(impel_reduce_by_index(p, input_of(int, 0, 0), input_of(int, 3, 4), out, impel_none, impel_plus));
    expect_list(out, double, 7.5, 1e300, 0.25);
    expect_error(
        impel_reduce_by_index(p, input_of(int, 0), input_of(double, 1), in_out_of(int64_t, 1), impel_none, impel_plus),
        IMPEL_E_TYPE, "out: no type holds");
}

/* A CPU starts each sum of a table from a zero, which must not show in the results. */
TEST_CPU(negative_zeros_sum_to_a_negative_zero)
{
    const impel_range bins = input_of(int, 1, 1), x = input_of(double, -0.0, -0.0), y = input_of(float, -0.0F, -0.0F);
    const impel_range a = blank(double, 2), b = blank(float, 2), c = blank(double, 2);
    expect_ok(impel_reduce_by_index(p, bins, impel_zip(x, y, x), impel_zip(a, b, c), impel_val(-0.0F), impel_plus));
    for (size_t k = 0; k < 2; k++)
        expect(signbit(((double *)contents(a))[k]) && signbit(((float *)contents(b))[k]));
    const impel_range pairs =
        buffer(impel_type_of(float _Complex), (const float[]){-0.0F, -0.0F, -0.0F, -0.0F}, 2, true);
    const impel_range out = buffer(impel_type_of(float _Complex), contents(pairs), 2, false);
    expect_ok(impel_reduce_by_index(p, bins, impel_zip(pairs, x), impel_zip(out, c), impel_none, impel_plus));
    for (size_t k = 0; k < 4; k++)
        expect(signbit(((float *)contents(out))[k]) && signbit(((double *)contents(c))[k / 2]));
}

IMPEL_FUNCTION(int, tenth_over, (int a, int b), { return 10 * a / b; });

/* The array `x` is packed once for all its uses, and no function sees its zeros. */
TEST_CPU(an_array_may_feed_several_filtered_columns)
{
    enum { N = 5000 };
    TABULATE(int, x, N, i < 2000 || noise(i) % (i < 4000 ? 50 : 2) ? 1 + i % 7 : 0);
    TABULATE(int, y, N, i % 11);
    int sums[8] = {0}, quotients[8] = {0};
    for (size_t i = 0; i < N; i++) {
        sums[x[i]] += x[i];
        quotients[x[i]] += x[i] ? 10 * y[i] / x[i] : 0;
    }
    const impel_range in = input(x, N), a = blank(int, 8), b = blank(int, 8);
    expect_ok(impel_reduce_by_index_if(p, in, impel_zip(in, impel_mapped(impel_zip(input(y, N), in), tenth_over)), in,
                                       impel_zip(a, b), impel_val(0), impel_plus, is_positive));
    expect_elements(a, sums);
    expect_elements(b, quotients);
}

TEST_CASES_ONCE(dropped_elements_reach_neither_the_output_nor_the_operator, 2)
{
    const size_t bins = which ? 70000 : 3;
    const impel_range indices = input_of(int, 1, -1, 1, 1, 99999), in = input_of(int, 5, -7, 0, 6, -1);
    const impel_range out = blank(int, bins);
    forget_paths();
    expect_ok(impel_reduce_by_index_if(p, indices, in, in, out, impel_val(1), add_positive, is_positive));
    expect_list(impel_slice(out, 0, 3), int, 1, 12, 1);
    expect_equal(path_count("fallback"), which);
    expect_ok(
        impel_reduce_by_index_if(impel_async(p, NULL), indices, in, in, out, impel_val(2), add_positive, is_positive));
    expect_ok(impel_synchronize(p));
    expect_list(impel_slice(out, 0, 3), int, 2, 13, 2);
    expect_ok(impel_reduce_by_index_if(p, indices, in, input_of(int, 0, 0, 0, 0, 0), out, impel_val(3), add_positive,
                                       is_positive));
    expect_list(impel_slice(out, 0, 3), int, 3, 3, 3);
}

TEST_CASES_ONCE(an_index_outside_the_output_is_named, 3)
{
    const int bins = which == 0 ? 3 : which == 1 ? 70000 : 0;
    const impel_range in = input_of(int, 1, 2), out = blank(int, (size_t)bins);
    expect_error(impel_reduce_by_index(p, input_of(int, -1, -1), in, out, impel_val(10), impel_plus), IMPEL_E_RANGE,
                 "the index -1 is outside");
    expect_error(impel_reduce_by_index(p, input_of(int, bins, 0), in, out, impel_val(10), impel_plus), IMPEL_E_RANGE,
                 "is outside a range of");
}

TEST_CPU(a_wide_index_does_not_wrap_into_the_output)
{
    expect_error(impel_reduce_by_index(p, input_of(int64_t, 0, (1LL << 32) + 1), input_of(int, 1, 2), blank(int, 2),
                                       impel_val(0), impel_plus),
                 IMPEL_E_RANGE, "the index 4294967297 is outside");
}

/* NaN comes after all numbers, wherever it stands in its group. */
TEST_CASES_ONCE(a_nan_is_the_greatest_of_its_bin, 2)
{
    const impel_range bins = input_of(int, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4);
    const impel_range floats = input_of(float, NAN, 2, 1, 3, NAN, 4, 6, 5, NAN, NAN, NAN, 8, 7);
    const impel_range in = which ? impel_cast(floats, double) : floats;
    const impel_range least = which ? blank(double, 5) : blank(float, 5),
                      greatest = which ? blank(double, 5) : blank(float, 5);
    expect_ok(impel_reduce_by_index(p, bins, in, least, impel_val(NAN), impel_minimum));
    expect_ok(impel_reduce_by_index(p, bins, in, greatest, impel_val(-INFINITY), impel_maximum));
    const impel_range both = blank(float, 10);
    expect_ok(impel_copy(p, least, impel_slice(both, 0, 5)));
    expect_ok(impel_copy(p, greatest, impel_slice(both, 5, 5)));
    expect_list(both, float, 1, 3, 5, NAN, 7, NAN, NAN, NAN, NAN, 8);
}

TEST(keys_come_out_ascending_and_zeros_and_nans_are_one_key_each)
{
    const impel_range keys = blank(float, 4), out = blank(int, 4);
    size_t count = 0;
    expect_ok(impel_group_reduce(p, input_of(float, NAN, 0.0F, -INFINITY, -0.0F, -NAN, -2.5F),
                                 input_of(int, 1, 2, 3, 4, 5, 6), keys, out, impel_plus, &count));
    expect_equal(count, 4);
    expect_list(keys, float, -INFINITY, -2.5F, 0, NAN);
    expect_list(out, int, 3, 6, 6, 6);
}

TEST(bad_arguments_write_nothing)
{
    const impel_range r = in_out_of(int, 1, 1, 2), out = blank(int, 3), keys = blank(int, 3);
    expect_error(impel_reduce_by_index(p, r, r, r, impel_none, impel_plus), IMPEL_E_ARGUMENT, "out: it overlaps");
    expect_error(impel_reduce_by_index(p, r, r, out, impel_val(0), impel_project2nd), IMPEL_E_ARGUMENT,
                 "op: impel_project2nd does not commute");
    expect_error(impel_reduce_by_index(p, input_of(float, 0, 1, 2), r, out, impel_val(0), impel_plus), IMPEL_E_TYPE,
                 "indices: ");
    expect_error(impel_group_reduce(p, r, r, r, out, impel_plus, NULL), IMPEL_E_ARGUMENT, "keys_out: it overlaps");
    expect_error(impel_group_reduce(p, impel_cast(r, float _Complex), r, keys, out, impel_plus, NULL), IMPEL_E_TYPE,
                 "keys: a key is a real number");
    expect_blank(out);
    expect_blank(keys);
}

TEST_EACH_CASE(every_pattern_is_folded, check_patterns, CASE(reduce_by_index, I32, I32, PLAIN, 0),
               CASE(group_reduce, I64, TAGGED, PLAIN, 0))

TEST_EACH_CASE(other_types_and_views_are_folded, check_briefly, CASE(reduce_by_index_if, PAIR, I32, COLUMNS, IN_PLACE),
               CASE(reduce_by_index, BYTES12, I64, STRIDED, IN_PLACE), CASE(group_reduce, PAIR, WIDE_PAIR, REVERSED, 0),
               CASE(group_reduce, WIDE_PAIR, BYTES12, PLAIN, 0),
               CASE(group_reduce, I64, TAGGED, PLAIN, SHORT_OUTPUT | QUEUED))

/* A GPU reads the count itself. The elements beyond it have keys of their own, and bad indices. */
TEST_CASES_ONCE(a_queued_call_stops_at_the_count_of_its_prefixes, 3)
{
    const size_t n = which == 0 ? 0 : which == 1 ? 50 : 12000, bound = n + 1000;
    TABULATE(int, keys, bound, i < n ? n - 1 - i : -i - 1);
    TABULATE(int, x, bound, i + 1);
    TABULATE(int, expected, 20000, i < n ? n - i : 0);
    const impel_range both = in_out_of(size_t, n, 99);
    size_t *counts = impel_range_data(both);
    const impel_range by = impel_prefix(input(keys, bound), counts), in = impel_prefix(input(x, bound), counts);
    const impel_range bins = blank(int, which == 2 ? 20000 : 60), folds = blank(int, n);
    const impel_policy queued = impel_async(p, NULL);
    forget_paths();
    expect_ok(impel_reduce_by_index(queued, by, in, bins, impel_val(0), impel_plus));
    expect_ok(impel_group_reduce(queued, by, in, impel_discard(bound), folds, impel_plus, counts + 1));
    expect_ok(impel_synchronize(p));
    expect_elements(bins, expected);
    expect_elements(folds, expected);
    expect_list(both, size_t, n, n);
    if (on_gpu())
        expect_path("length on the device");
}

/* Returns keys below `groups`. If they are skewed, half are 1. */
static uint32_t *some_bins(size_t n, size_t groups, bool skewed)
{
    TABULATE(uint32_t, bins, n, skewed && noise(i) >> 63 ? 1 : noise(i) % groups);
    return bins;
}

typedef struct regime {
    size_t n, groups;
    bool skewed;
    /* These are the paths by index and by key. The first is that of the OpenMP backend. */
    const char *cpu_by_index, *cpu_by_key, *gpu_by_index, *gpu_by_key;
} regime;

static const regime regimes[] = {
    {200001, 5, true, "*replicated*", "*by key, private*", "*for each thread", "*first block: ???"},
    {200001, 300, false, "*private tables", "*by key, private*", "*for each warp", "tables, hashed"},
    {200001, 2500, true, "*private tables", "*by key, partitioned", "*for each warp", "tables, hashed"},
    {400001, 14000, true, "*long part is split", "*long part is split", "fallback", "fallback"},
    {200001, 1500000, false, "fallback", "fallback", "fallback", "fallback"}};

/* Thousands of keys take a GPU's tables only if it gives a block as much shared memory as an A100 does. */
static bool has_room_for_thousands(impel_policy p)
{
    forget_paths();
    expect_ok(impel_reduce_by_index(p, input_of(uint32_t, 0), input_of(float, 1), blank(float, 8000), impel_val(0),
                                    impel_plus));
    return !on_gpu() || !path_count("fallback");
}

static void expect_regime(const char *cpu, const char *gpu)
{
    const char *path = on_gpu() ? gpu : cpu;
    if (on_gpu() || !strcmp(backend_name(), "openmp"))
        expect_path(path);
    expect_equal(path_count("fallback"), !strcmp(path, "fallback"));
}

/* Sums by index or by key, and returns the sum of each bin. */
static float *sums_of(impel_policy p, bool by_key, impel_range bins, impel_range in, size_t groups, impel_fn op)
{
    const impel_range out = blank(float, groups);
    forget_paths();
    if (!by_key) {
        expect_ok(impel_reduce_by_index(p, bins, in, out, impel_val(0), op));
        expect_ok(impel_synchronize(p));
        return contents(out);
    }
    const impel_range keys_out = blank(uint32_t, groups);
    size_t count = 0;
    expect_ok(impel_group_reduce(p, bins, in, keys_out, out, op, &count));
    expect_ok(impel_synchronize(p));
    const uint32_t *keys = contents(keys_out);
    const float *folds = contents(out);
    float *sums = ARRAY(float, groups);
    for (size_t g = 0; g < count; g++) {
        expect(keys[g] < groups && (g == 0 || keys[g - 1] < keys[g]));
        sums[keys[g]] = folds[g];
    }
    return sums;
}

TEST_CASES_ONCE(floats_are_accurate_and_repeat_in_every_regime, 2 * (int)LENGTH(regimes))
{
    const regime *r = &regimes[which / 2];
    const bool by_key = which % 2;
    const size_t n = on_emulator() ? 25001 : r->n;
    const uint32_t *bins = some_bins(n, r->groups, r->skewed);
    TABULATE(float, x, n, 0.1F + (float)(i % 3));
    double *exact = ARRAY(double, r->groups);
    for (size_t i = 0; i < n; i++)
        exact[bins[i]] += x[i];
    const impel_range by = input(bins, n), in = input(x, n);
    const bool knows_path = r->groups < 1000 || has_room_for_thousands(p);
    const float *first = sums_of(impel_with_threads(p, 3), by_key, by, in, r->groups, impel_plus);
    if (knows_path)
        expect_regime(by_key ? r->cpu_by_key : r->cpu_by_index, by_key ? r->gpu_by_key : r->gpu_by_index);
    for (size_t g = 0; g < r->groups; g++)
        expect(fabs(first[g] - exact[g]) <= 2e-6 * exact[g]);
    const float *again = sums_of(impel_async(impel_with_threads(p, 1), NULL), by_key, by, in, r->groups, impel_plus);
    expect(!memcmp(first, again, r->groups * sizeof *first));
}

static void *allocate_and_count(void *total, size_t size, size_t alignment, void *stream)
{
    (void)stream;
    *(size_t *)total += size;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void release_counted(void *total, void *memory, size_t size, void *stream)
{
    (void)total, (void)size, (void)stream;
    free(memory);
}

/* A sort needs a copy of the rows and a second buffer, and one by index also keeps the folds of its runs. */
TEST_CPU(scratch_stays_near_that_of_a_sort)
{
    enum { N = 1 << 19, ROW_BYTES = 8 };
    TABULATE(float, x, N, 1);
    const impel_range in = input(x, N);
    size_t total = 0;
    const impel_allocator counting = {allocate_and_count, release_counted, &total};
    const impel_policy counted = impel_with_allocator(impel_with_threads(p, 2), &counting);
    for (size_t groups = 8 * (size_t)N; groups > 1; groups /= groups > 2 * (size_t)N ? 2 : 8) {
        const impel_range bins = input(some_bins(N, groups, false), N);
        for (int by_key = 0; by_key < 2; by_key++) {
            total = 0;
            sums_of(counted, by_key, bins, in, groups, impel_plus);
            expect(total > 0 && (double)total <= (by_key ? 2.5 : 3.5) * N * ROW_BYTES);
        }
    }
}

/* The two large terms of each group cancel, and would take its small ones with them in any other sum. */
TEST_CASES_ONCE(reproducible_sums_are_exact_in_tables_parts_and_runs, 4)
{
    if (on_emulator() && which >= 2)
        SKIP("the emulator has no partition, and takes long to compile the fallback");
    const size_t groups = which < 2 ? 40 : 4000, n = on_emulator() ? 4000 : 60000;
    TABULATE(uint32_t, bins, n, i % groups);
    TABULATE(float, x, n, i < groups ? 0x1p60F : i >= n - groups ? -0x1p60F : 1);
    const float *sums = sums_of(p, which % 2, input(bins, n), input(x, n), groups, impel_reproducible_plus);
    for (size_t g = 0; g < groups; g++)
        expect_equal(sums[g], n / groups - 2);
}

/* A CPU sums up to four columns as one vector. The narrow integers wrap, and the wide ones have the bits of NaNs. */
DEFINE_TEST(columns_of_different_types_are_summed_together, ON_CPU, 3)
{
    const size_t n = 70003, groups = which == 2 ? 9000 : 7;
    TABULATE(uint32_t, bins, n, i * i % groups);
    TABULATE(float, a, n, i % 5);
    TABULATE(uint32_t, b, n, noise(i));
    TABULATE(int64_t, c, n, -(int64_t)(i % 9));
    TABULATE(double, d, n, 0.5 * (double)i);
    float *sum_a = ARRAY(float, groups);
    uint32_t *sum_b = ARRAY(uint32_t, groups);
    int64_t *sum_c = ARRAY(int64_t, groups);
    double *sum_d = ARRAY(double, groups);
    bool *occurs = ARRAY(bool, groups);
    for (size_t i = 0; i < n; i++) {
        sum_a[bins[i]] += a[i];
        sum_b[bins[i]] += b[i];
        sum_c[bins[i]] += c[i];
        sum_d[bins[i]] += d[i];
        occurs[bins[i]] = true;
    }
    const impel_range in[] = {input(a, n), input(b, n), input(c, n), input(d, n)};
    const impel_range out[] = {blank(float, groups),  blank(uint32_t, groups), blank(int64_t, groups),
                               blank(double, groups), blank(double, groups),   blank(uint32_t, groups),
                               blank(float, groups)};
    const impel_range terms = impel_zip(in[0], in[1], in[2], in[3], in[3], in[1], in[0]);
    const impel_range sums = impel_zip(out[0], out[1], out[2], out[3], out[4], out[5], out[6]);
    forget_paths();
    expect_ok(which == 1 ? impel_group_reduce(p, input(bins, n), terms, impel_discard(n), sums, impel_plus, NULL)
                         : impel_reduce_by_index(p, input(bins, n), terms, sums, impel_val(0), impel_plus));
    expect_path("*in a bundle");
    const float *first_a = contents(out[0]), *last_a = contents(out[6]);
    const uint32_t *first_b = contents(out[1]), *last_b = contents(out[5]);
    const int64_t *only_c = contents(out[2]);
    const double *first_d = contents(out[3]), *last_d = contents(out[4]);
    for (size_t g = 0, at = 0; g < groups; g++) {
        if (which == 1 && !occurs[g])
            continue;
        expect(first_a[at] == sum_a[g] && last_a[at] == sum_a[g] && first_b[at] == sum_b[g] && last_b[at] == sum_b[g]);
        expect(only_c[at] == sum_c[g] && first_d[at] == sum_d[g] && last_d[at] == sum_d[g]);
        at++;
    }
}

/* The one fall, if there is any, is between the last two keys or at a border of chunks and tiles. */
DEFINE_TEST(keys_that_are_in_order_are_folded_as_runs, ON_CPU, 3)
{
    enum { N = 1 << 16, GROUPS = N / 64 };
    const size_t moved = which == 0 ? N : which == 1 ? N - 1 : N / 2;
    TABULATE(int, keys, N, (i == moved ? 0 : (int)(i / 64)) - 5);
    TABULATE(int, distinct, GROUPS, (int)i - 5);
    TABULATE(int, sums, GROUPS, 64 + (i == 0 && moved < N) - (i == moved / 64));
    const impel_range keys_out = blank(int, GROUPS), out = blank(int, GROUPS);
    size_t count = 0;
    forget_paths();
    expect_ok(
        impel_group_reduce(p, input(keys, N), impel_constant(impel_val(1), N), keys_out, out, impel_plus, &count));
    expect_equal(path_count("*in order already"), which == 0);
    expect_equal(count, GROUPS);
    expect_elements(keys_out, distinct);
    expect_elements(out, sums);
}

IMPEL_FUNCTION(int, add_modulo, (int a, int b, int modulus), { return (a + b) % modulus; });

/* Keys return in later runs. The last rows have no runs, and the third case partitions its rows under OpenMP. */
DEFINE_TEST(long_runs_of_one_key_are_folded_before_the_tables, ON_CPU, 3)
{
    enum { N = 50000, MODULUS = 1009 };
    const size_t groups = which == 2 ? 20000 : 11;
    TABULATE(uint32_t, keys, N, (i < N - 3000 ? (i / 70 + i / 1000) * 7 : i) % groups);
    TABULATE(int, x, N, noise(i) % 1000);
    float *sums = ARRAY(float, groups);
    int *counts = ARRAY(int, groups), *remainders = ARRAY(int, groups), *lasts = ARRAY(int, groups);
    for (size_t i = 0; i < N; i++) {
        sums[keys[i]] += (float)x[i];
        counts[keys[i]] += x[i] > 0;
        remainders[keys[i]] = (remainders[keys[i]] + x[i]) % MODULUS;
        lasts[keys[i]] = x[i];
    }
    const impel_range by = input(keys, N), in = input(x, N), a = blank(float, groups), b = blank(int, groups);
    forget_paths();
    if (which == 0) {
        expect_ok(impel_group_reduce(p, by, in, impel_discard(N), b, impel_project2nd, NULL));
        expect_elements(b, lasts);
    } else {
        expect_ok(impel_reduce_by_index_if(p, by, impel_zip(impel_cast(in, float), impel_constant(impel_val(1), N)), in,
                                           impel_zip(a, b), impel_val(0), impel_plus, is_positive));
        expect_elements(a, sums);
        expect_elements(b, counts);
        expect_ok(impel_reduce_by_index(p, by, in, b, impel_val(0), impel_bind(add_modulo, MODULUS)));
        expect_elements(b, remainders);
    }
    expect_path("*long runs are folded first");
}

/* Returns rising bins, falling ones, nearly rising ones, ones that rise only in the second half, or rising ones of
 * which one has most rows and some have none. */
static uint32_t *clustered_bins(int pattern, size_t n, size_t groups)
{
    TABULATE(uint32_t, bins, n, (pattern == 1 ? n - 1 - i : pattern == 2 ? (i + noise(i) % 99) % n : i) * groups / n);
    for (size_t i = 0; i < n / 2 && pattern >= 3; i++)
        bins[i] = pattern == 3 ? (uint32_t)(noise(i) % groups) : 5;
    return bins;
}

/* The filter drops the zeros, and with them whole tiles. The most bins would be partitioned in any order. */
DEFINE_TEST(clustered_rows_are_folded_where_they_lie, ON_CPU, 10)
{
    enum { N = 70001 };
    const size_t groups = which % 2 ? 1500 : 50021;
    const uint32_t *bins = clustered_bins(which / 2, N, groups);
    TABULATE(int, x, N, i / 3000 == 7 ? 0 : noise(i) % 9);
    TABULATE(float, y, N, 0.1F * (float)x[i]);
    TABULATE(int, positive, groups, 1);
    double *exact = ARRAY(double, groups);
    for (size_t i = 0; i < N; i++) {
        positive[bins[i]] += x[i];
        exact[bins[i]] += y[i];
    }
    const impel_range by = input(bins, N), in = input(x, N), terms = input(y, N), out = blank(int, groups);
    expect_ok(impel_reduce_by_index_if(p, by, in, in, out, impel_val(1), add_positive, is_positive));
    expect_elements(out, positive);
    const float *first = sums_of(impel_with_threads(p, 3), false, by, terms, groups, impel_plus);
    if (!strcmp(backend_name(), "openmp") && which != 7)
        expect_path("*clustered chunk is not moved");
    for (size_t g = 0; g < groups; g++)
        expect(fabs(first[g] - exact[g]) <= 2e-6 * exact[g]);
    const float *again = sums_of(impel_with_threads(p, 1), false, by, terms, groups, impel_plus);
    expect(!memcmp(first, again, groups * sizeof *first));
}

TEST_CPU(one_thread_partitions_bins_that_outgrow_the_cache)
{
    enum { N = 300000, BINS = 4 * N };
    const uint32_t *bins = some_bins(N, BINS, true);
    TABULATE(int64_t, x, N, noise(i) % 1000);
    TABULATE(int64_t, expected, BINS, 5);
    for (size_t i = 0; i < N; i++)
        expected[bins[i]] += x[i];
    const impel_range out = blank(int64_t, BINS);
    forget_paths();
    expect_ok(
        impel_reduce_by_index(impel_with_threads(p, 1), input(bins, N), input(x, N), out, impel_val(5), impel_plus));
    expect_path("groups by index, partitioned");
    expect_elements(out, expected);
}

TEST_CPU(a_bad_index_among_clustered_rows_is_named)
{
    enum { N = 70001 };
    TABULATE(int, bins, N, i == N - 2 ? N : i);
    const impel_range in = input(bins, N);
    expect_error(impel_reduce_by_index(p, in, in, blank(int, N), impel_val(0), impel_plus), IMPEL_E_RANGE,
                 "the index 70001 is outside");
}

/* Each key has two runs. The sort moves a single column, and the positions of a zip. */
DEFINE_TEST(runs_of_many_keys_are_folded_before_they_are_sorted, ON_CPU, 2)
{
    enum { RUN = 5, GROUPS = 40000, N = 2 * RUN * GROUPS };
    TABULATE(int64_t, keys, N, (GROUPS - 1 - i / RUN % GROUPS) << 20);
    TABULATE(int, x, N, i);
    TABULATE(int64_t, distinct, GROUPS, i << 20);
    TABULATE(int, lasts, GROUPS, N - 1 - RUN * i);
    const impel_range in = input(x, N), keys_out = blank(int64_t, GROUPS), out = blank(int, GROUPS);
    size_t count = 0;
    forget_paths();
    expect_ok(impel_group_reduce(p, input(keys, N), which ? impel_zip(in, in) : in, keys_out,
                                 which ? impel_zip(impel_discard(GROUPS), out) : out, impel_project2nd, &count));
    expect_path("*runs are folded and then sorted");
    expect_equal(count, GROUPS);
    expect_elements(keys_out, distinct);
    expect_elements(out, lasts);
}

/* Each key is a small number times the inverse of the first hash function's multiplier. */
TEST_CPU(keys_that_collide_get_another_hash_function)
{
    enum { N = 20000, GROUPS = 100 };
    TABULATE(uint64_t, keys, N, i % GROUPS * 0xF1DE83E19937733DU);
    const impel_range out = blank(int, GROUPS);
    size_t count = 0;
    forget_paths();
    expect_ok(impel_group_reduce(p, input(keys, N), impel_constant(impel_val(1), N), impel_discard(N), out, impel_plus,
                                 &count));
    expect_path("*another hash function");
    expect_no_path("fallback");
    expect_equal(count, GROUPS);
    TABULATE(int, expected, GROUPS, N / GROUPS);
    expect_elements(out, expected);
}

/* These keys have the least hashes of a GPU's dictionary, which has only that one function. */
TEST_ONCE(keys_that_collide_on_a_gpu_are_sorted)
{
    enum { N = 20000, GROUPS = 100 };
    uint32_t colliding[GROUPS];
    for (uint32_t key = 0, found = 0; found < GROUPS; key++) {
        const uint32_t folded = key * 0x9E3779B1U;
        if ((folded ^ folded >> 15) * 0x85EBCA77U < 1U << 20)
            colliding[found++] = key;
    }
    TABULATE(uint32_t, keys, N, colliding[i % GROUPS]);
    TABULATE(float, x, N, i % GROUPS);
    TABULATE(float, expected, GROUPS, i *(N / GROUPS));
    const impel_range keys_out = blank(uint32_t, GROUPS), out = blank(float, GROUPS);
    forget_paths();
    expect_ok(impel_group_reduce(p, input(keys, N), input(x, N), keys_out, out, impel_plus, NULL));
    expect_elements(keys_out, colliding);
    expect_elements(out, expected);
    expect_equal(path_count("fallback"), on_gpu());
}

/* The sample sees mostly one key, so the private tables overflow. A GPU then tries again with fewer. */
TEST_CASES_ONCE(groups_that_the_sample_misses_get_more_room, 2)
{
    if (which && !on_gpu())
        SKIP("only a GPU has tables for each thread");
    if (!which && !has_room_for_thousands(p))
        SKIP("the GPU has too little shared memory for these keys");
    const size_t n = on_emulator() ? 100000 : 200000, rare = which ? 60 : on_gpu() ? 2000 : n / 32;
    TABULATE(uint32_t, keys, n, i < rare ? i ^ 1 : n);
    TABULATE(float, expected, rare + 1, i < rare ? 1 : n - rare);
    TABULATE(float, ones, n, 1);
    const impel_range out = blank(float, rare + 1);
    forget_paths();
    expect_ok(impel_group_reduce(p, input(keys, n), input(ones, n), blank(uint32_t, rare + 1), out, impel_plus, NULL));
    expect_elements(out, expected);
    expect_no_path("fallback");
    expect_path(!on_gpu() ? "*by key, private tables" : which ? "*first block: ??" : "*first block: 6");
    if (!on_gpu())
        expect_path("*by key, partitioned");
}
