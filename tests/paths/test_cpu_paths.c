/* Each test takes one of the CPU's fast paths, and checks both its result and that it ran. */
#include "tests/support/child.h"
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <stdlib.h>

RECORD_PATHS;

enum { N = 1000, BEYOND_THE_CACHE = 9 << 20 };

/* The call succeeds, and takes the path. */
#define expect_by(path, ...) (forget_paths(), expect_ok(__VA_ARGS__), expect_path(path))

IMPEL_FUNCTION(bool, is_odd, (int x), { return x % 2; });

static impel_policy on_threads(impel_policy p, int threads)
{
    return impel_with_threshold(impel_with_threads(p, threads), 0);
}

static bool has_threads(void)
{
    return !strcmp(backend_name(), "openmp");
}

TEST_CPU(one_thread_needs_no_engine_for_contiguous_memory)
{
    p = on_threads(p, 1);
    TABULATE(int, x, N, i);
    TABULATE(int, negated, N, -(int)i);
    const impel_range in = input(x, N), out = blank(int, N);
    expect_by("copy, without an engine", impel_transform(p, in, out, impel_negate));
    expect_elements(out, negated);
    int sum = 0;
    expect_by("reduce, without an engine", impel_reduce(p, in, impel_into(&sum), impel_none, impel_plus));
    expect_equal(sum, N * (N - 1) / 2);
}

/* The lengths give fewer shares than threads, a short last share, and shares of whole vectors. */
TEST_CPU(a_brief_cheap_loop_is_one_call_for_each_thread)
{
    p = on_threads(p, 3);
    const char *map = has_threads() ? "threads, one call each" : "copy, without an engine";
    const char *fold = has_threads() ? map : "reduce, without an engine";
    FOR_LENGTHS (n, 2, 100, 1001) {
        TABULATE(int, x, n, i + 1);
        TABULATE(int, lowered, n, x[i] - 7);
        TABULATE(double, widened, n, x[i]);
        const impel_range in = input(x, n), out = blank(int, n), wide = blank(double, n);
        expect_by(map, impel_copy(p, in, out));
        expect_elements(out, x);
        expect_by(map, impel_transform(p, in, out, impel_bind(impel_minus, 7)));
        expect_elements(out, lowered);
        expect_by(map, impel_copy(p, in, wide));
        expect_elements(wide, widened);
        int sum = 0;
        int64_t wide_sum = 0;
        expect_by(fold, impel_reduce(p, in, impel_into(&wide_sum), impel_none, impel_plus));
        expect_equal(wide_sum, n * (n + 1) / 2);
        expect_by(fold, impel_inner_product(p, in, in, impel_into(&sum), impel_val(5), impel_plus, impel_multiplies));
        expect_equal(sum, 5 + n * (n + 1) * (2 * n + 1) / 6);
    }
}

IMPEL_FUNCTION(float, scaled, (int x, float factor), { return factor * (float)x; });

TEST_CPU(a_short_mapped_input_is_reduced_without_an_engine)
{
    enum { SHORT = 37, TOTAL = SHORT * (SHORT - 1) / 2 };
    p = on_threads(p, 1);
    TABULATE(int, x, SHORT, i);
    const impel_range in = input(x, SHORT);
    int sum = 0;
    expect_by("reduce, without an engine",
              impel_transform_reduce(p, in, impel_into(&sum), impel_val(5), impel_negate, impel_plus));
    expect_equal(sum, 5 - TOTAL);
    float half = 0;
    expect_by("reduce, without an engine",
              impel_transform_reduce(p, in, impel_into(&half), impel_none, impel_bind(scaled, 0.5F), impel_plus));
    expect(2 * half == TOTAL);
}

TEST_CPU(common_reductions_have_loops_of_their_own)
{
    TABULATE(int, x, N, i);
    const impel_range in = input(x, N);
    int dot = 0;
    size_t found = 0;
    expect_by("reduce, fused products",
              impel_inner_product(p, in, in, impel_into(&dot), impel_val(0), impel_plus, impel_multiplies));
    expect_equal(dot, (N - 1) * N * (2 * N - 1) / 6);
    expect_by("reduce, widened terms", impel_count_if(p, in, is_odd, &found));
    expect_equal(found, N / 2);
    expect_by("find, one number", impel_find(p, in, impel_val(700), &found));
    expect_equal(found, 700);
    expect_by("extreme, folded numbers", impel_max_element(p, in, impel_less, &found));
    expect_equal(found, N - 1);
}

/* Each extreme comes again in later pieces and chunks. */
TEST_CPU(the_first_of_equal_extremes_is_found_in_a_long_array)
{
    FOR_LENGTHS (first, 0, 70001, 290000) {
        TABULATE(float, x, 600000, i < first ? 0 : (i - first) % 9001 == 0 ? -1 : (i - first) % 9001 == 5000);
        size_t least = 1, greatest = 1;
        expect_ok(impel_minmax_element(p, impel_span(x, 600000), impel_less, &least, &greatest));
        expect_equal(least, first);
        expect_equal(greatest, first + 5000);
        expect_ok(impel_min_element(p, impel_span(x, 600000), impel_greater, &greatest));
        expect_equal(greatest, first + 5000);
    }
}

TEST_CPU(a_map_is_widened_only_if_it_must_be)
{
    TABULATE(int, x, N, i);
    TABULATE(int, swapped, N, i ^ 1);
    TABULATE(uint64_t, rising, N, i);
    const impel_range in = input(x, N), map = input(swapped, N), out = blank(int, N);
    expect_by("gather, 32-bit positions", impel_gather(p, map, in, out));
    expect_elements(out, swapped);
    expect_by("scatter, 32-bit positions", impel_scatter(p, map, map, out));
    expect_elements(out, x);
    TABULATE(uint64_t, wide, N, i ^ 1);
    expect_by("gather, 64-bit positions", impel_gather(p, input(wide, N), in, out));
    expect_elements(out, swapped);
    expect_by("scatter, 64-bit positions", impel_scatter(p, map, input(wide, N), out));
    expect_elements(out, x);
    expect_by("gather, consecutive positions", impel_gather(p, input(rising, N), map, out));
    expect_elements(out, swapped);
}

TEST_CPU(positions_that_count_up_need_no_list)
{
    enum { SHIFT = 7 };
    TABULATE(int, x, N, 3 * i);
    const impel_range in = input(x, N), out = blank(int, N - SHIFT);
    const impel_range map = impel_mapped(impel_indices(N - SHIFT), impel_bind(impel_plus, (size_t)SHIFT));
    expect_by("gather, counting positions", impel_gather(p, map, in, out));
    expect_elements(out, x + SHIFT);
    expect_error(impel_gather(p, map, impel_slice(in, 0, N - 1), out), IMPEL_E_RANGE, "the index 999 is outside");
}

/* The stencil keeps few elements in the first half and most in the second. The indices need a list of positions. */
TEST_CPU(a_guarded_input_is_packed_before_it_is_evaluated)
{
    TABULATE(int, divisors, N, (i % 16 == 0) == (i < N / 2) ? i % 7 + 1 : 0);
    int expected[N];
    size_t kept = 0, count = 0;
    for (int i = 0; i < N; i++)
        if (divisors[i])
            expected[kept++] = i / divisors[i];
    const impel_range stencil = input(divisors, N), out = blank(int, kept);
    const impel_range quotients = impel_mapped(impel_zip(impel_indices(N), stencil), impel_divides);
    expect_by("flagged elements, packed", impel_copy_if_stencil(p, quotients, stencil, out, impel_identity, &count));
    expect_equal(count, kept);
    expect_elements(out, expected);
}

TEST_CPU(a_uniform_mask_is_evaluated_once)
{
    TABULATE(int, x, N, i);
    TABULATE(int, negated, N, -(int)i);
    const impel_range in = input(x, N), out = blank(int, N);
    expect_by("copy, uniform mask",
              impel_transform_if_stencil(p, in, impel_constant(impel_val(1), N), out, impel_negate, impel_identity));
    expect_elements(out, negated);
    expect_by("copy, uniform mask",
              impel_transform_if_stencil(p, in, impel_constant(impel_val(0), N), out, impel_identity, impel_identity));
    expect_elements(out, negated);
}

TEST_CPU(short_runs_are_scanned_and_long_ones_folded)
{
    FOR_LENGTHS (length, 2, 100) {
        TABULATE(int, keys, N, i / length);
        TABULATE(int, lengths_of_runs, N / length, length);
        const impel_range out = blank(int, N / length);
        size_t count = 0;
        expect_by(length == 2 ? "runs, scanned" : "runs, folded singly",
                  impel_run_length_encode(p, input(keys, N), blank(int, N), out, impel_equal_to, &count));
        expect_path("runs, keys compared in place");
        expect_elements(out, lengths_of_runs);
    }
}

TEST_CPU(threads_keep_to_an_order_only_where_it_matters)
{
    TABULATE(int, rising, N, i + 1);
    const impel_range ones = blank(int, N), out = blank(int, N);
    forget_paths();
    expect_ok(impel_fill(on_threads(p, 2), ones, impel_val(1)));
    expect_equal(path_count("threads, in fixed shares"), has_threads());
    forget_paths();
    expect_ok(impel_gather(on_threads(p, 2), ones, ones, out));
    expect_equal(path_count("threads, in shares"), has_threads());
    expect_by(has_threads() ? "scan, chained" : "scan, sequential",
              impel_inclusive_scan(on_threads(p, 2), ones, out, impel_plus));
    expect_equal(path_count("threads, in fixed turns"), has_threads());
    forget_paths();
    expect_ok(impel_inclusive_scan(on_threads(p, 2), impel_permuted(ones, ones), out, impel_plus));
    expect_equal(path_count("threads, in order"), has_threads());
    expect_elements(out, rising);
}

/* Some chunks end in a short run, some in a long one, and some lie within one. The second scan overwrites its keys. */
TEST_CPU(long_keyed_calls_read_keys_and_values_together)
{
    enum { MANY = (4 << 20) + 77 };
    TABULATE(int, keys, MANY, i < MANY / 4 ? i / 37 : i < MANY / 2 ? i / 5003 * 5003 : i / 400009 * 400009 + 1);
    TABULATE(int, x, MANY, i % 7);
    TABULATE(int, sums, MANY, x[i] + (i && keys[i] == keys[i - 1] ? sums[i - 1] : 0));
    int *out = ARRAY(int, MANY), *firsts = ARRAY(int, MANY / 100);
    const impel_range k = impel_span(keys, MANY), in = impel_span(x, MANY), results = impel_span(out, MANY);
    expect_by("scan, keys interleaved", impel_inclusive_scan_by_key(p, k, in, results, impel_equal_to, impel_plus));
    expect(!memcmp(out, sums, MANY * sizeof *out));
    size_t count = 0, runs = 0, wrong = 0;
    expect_ok(
        impel_reduce_by_key(p, k, in, impel_span(firsts, MANY / 100), results, impel_equal_to, impel_plus, &count));
    for (size_t i = 0; i < MANY; i++)
        if (i + 1 == MANY || keys[i] != keys[i + 1]) {
            wrong += firsts[runs] != keys[i] || out[runs] != sums[i];
            runs++;
        }
    expect_equal(count, runs);
    expect_ok(impel_exclusive_scan_by_key(p, k, in, k, impel_val(3), impel_equal_to, impel_plus));
    for (size_t i = 0; i < MANY; i++)
        wrong += keys[i] != 3 + sums[i] - x[i];
    expect_equal(wrong, 0);
}

TEST_CPU(a_long_scan_prefetches_and_stores_past_the_cache)
{
    TABULATE(int, ones, BEYOND_THE_CACHE, 1);
    int *sums = ARRAY(int, BEYOND_THE_CACHE);
    expect_by("scan, prefetched", impel_inclusive_scan(p, impel_span(ones, BEYOND_THE_CACHE),
                                                       impel_span(sums, BEYOND_THE_CACHE), impel_plus));
    expect_path("non-temporal stores");
    for (int i = 0; i < BEYOND_THE_CACHE; i++)
        expect(sums[i] == i + 1);
}

static bool runs_on_intel(void)
{
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

TEST_CPU(a_long_lazy_input_is_prefetched_by_tiles)
{
    if (!runs_on_intel())
        SKIP("tiles are prefetched only on Intel's processors");
    enum { LENGTH = BEYOND_THE_CACHE / sizeof(int) + 1 };
    TABULATE(int, x, LENGTH, i);
    size_t odd = 0;
    expect_by("prefetched tiles", impel_count_if(on_threads(p, 2), impel_span(x, LENGTH), is_odd, &odd));
    expect_equal(odd, LENGTH / 2);
}

TEST_CPU(a_long_chain_prefetches_between_its_loops)
{
    enum { LENGTH = BEYOND_THE_CACHE / sizeof(int) + 1 };
    TABULATE(int, x, LENGTH, i % 100);
    int64_t expected = 0, sum = 0;
    for (size_t i = 0; i < LENGTH; i++)
        expected += 1 + 3 * x[i];
    const impel_range tripled = impel_mapped(impel_span(x, LENGTH), impel_bind(impel_multiplies, 3));
    const impel_range terms = impel_mapped(impel_cast(tripled, int64_t), impel_bind(impel_plus, 1));
    expect_by("prefetches between loops",
              impel_reduce(on_threads(p, 2), terms, impel_into(&sum), impel_none, impel_plus));
    expect_equal(sum, expected);
}

TEST_CPU(a_table_as_long_as_its_input_is_not_replicated)
{
    TABULATE(int, x, N, i / 2);
    TABULATE(int, expected, N, i < N / 2 ? 2 : 0);
    const impel_range counts = blank(int, N);
    expect_by("histogram, private tables",
              impel_histogram(on_threads(p, 2), input(x, N), counts, impel_val(0), impel_val((int)N)));
    expect_elements(counts, expected);
}

TEST_CPU(bytes_are_counted_without_being_widened)
{
    enum { BINS = 256, EACH = 40 };
    TABULATE(uint8_t, x, (size_t)BINS * EACH, i);
    TABULATE(int, expected, BINS, EACH);
    const impel_range counts = blank(int, BINS);
    expect_by("histogram, of bytes",
              impel_histogram(p, input(x, (size_t)BINS * EACH), counts, impel_val(0), impel_val((int)BINS)));
    expect_path("histogram, replicated private tables");
    expect_elements(counts, expected);
}

TEST_CPU(numbers_are_merged_by_a_loop_of_their_own)
{
    const impel_range out = blank(int, 4);
    expect_by("merge, loop for numbers", impel_merge(p, input_of(int, 1, 4), input_of(int, 2, 3), out, impel_less));
    expect_list(out, int, 1, 2, 3, 4);
}

SCENARIO(fill_one_element)
{
    char path[32];
    snprintf(path, sizeof path, "loops, %s", getenv("IMPEL_CPU_LOOPS"));
    if (impel_fill(p, impel_discard(1), impel_val(0)))
        puts(impel_last_error());
    else
        expect_path(path);
}

TEST_CPU(a_variable_forces_the_loops)
{
    expect_equal(strlen(run_child(&fill_one_element, "IMPEL_CPU_LOOPS=generic")), 0);
    expect_text(run_child(&fill_one_element, "IMPEL_CPU_LOOPS=sse9"), "IMPEL_CPU_LOOPS is \"sse9\", but *\"generic\"");
}
