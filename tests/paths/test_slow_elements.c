/* A short input gets the team if its elements are slow, and its results are those of one thread. */
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <time.h>

RECORD_PATHS;

enum { N = 60, SLOW = 100 };

static void spin(int microseconds)
{
    struct timespec start, now;
    for (clock_gettime(CLOCK_MONOTONIC, &start), now = start;
         (now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 < microseconds;)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

static int slowly(int x)
{
    spin(SLOW);
    return x;
}

IMPEL_ACTION(slow_increment, (int *x), { *x = slowly(*x) + 1; });
IMPEL_ACTION(increment_after, (int *x, int microseconds), {
    if (microseconds)
        spin(microseconds);
    ++*x;
});
IMPEL_ACTION(store_slowly, (size_t i, int *x), { x[i] = slowly((int)i); });
IMPEL_ACTION(increment_when, (int *x, const int *microseconds), {
    spin(*microseconds);
    ++*x;
});
IMPEL_FUNCTION(int, slow_triple, (int x), { return 3 * slowly(x); });
IMPEL_FUNCTION(bool, slow_is_odd, (int x), { return slowly(x) % 2; });
IMPEL_FUNCTION(bool, slow_is_late, (int x), { return slowly(x) >= N - 5; });
IMPEL_FUNCTION(double, slow_reciprocal, (int x), { return 1.0 / (slowly(x) + 1); });
IMPEL_FUNCTION(double, slow_plus, (double a, double b), { return a + slowly(0) + b; });

/* The policy loses the suite's threshold. A team of a given size does not shrink when the cores are busy. */
static impel_policy with_team(impel_policy p)
{
    return impel_with_threads(impel_backend(impel_policy_name(p)), 3);
}

static bool has_threads(void)
{
    return !strcmp(backend_name(), "openmp");
}

#define expect_team(...) \
    (forget_paths(), expect_ok(__VA_ARGS__), expect_equal(path_count("threads, *") > 0, has_threads()))

TEST_CPU(the_first_call_of_a_slow_action_times_its_first_elements)
{
    TABULATE(int, x, N, i);
    TABULATE(int, twice, N, i + 2);
    const impel_range r = in_out(x, N);
    expect_team(impel_for_each(with_team(p), r, slow_increment));
    expect_equal(path_count("timed chunks"), has_threads());
    expect_team(impel_for_each(with_team(p), r, slow_increment));
    expect_no_path("timed chunks");
    expect_elements(r, twice);
}

TEST_CPU(threads_claim_slow_elements_in_order)
{
    TABULATE(int, x, N, i);
    TABULATE(int, tripled, N, 3 * i);
    const impel_range in = input(x, N), out = blank(int, N);
    expect_ok(impel_transform(with_team(p), in, blank(int, N), slow_triple));
    expect_team(impel_transform(with_team(p), in, out, slow_triple));
    expect_no_path("timed chunks");
    expect_no_path("threads, in *shares");
    expect_elements(out, tripled);
}

TEST_CPU(a_cheap_call_stays_on_its_thread_until_a_bound_number_makes_it_slow)
{
    enum { CALLS = 100 };
    TABULATE(int, x, N, 0);
    TABULATE(int, expected, N, CALLS + 1);
    const impel_range r = in_out(x, N);
    int alone = 0;
    for (int call = 0; call < CALLS; call++) {
        forget_paths();
        expect_ok(impel_for_each(with_team(p), r, impel_bind(increment_after, impel_val(0))));
        alone += path_count("copy, without an engine") > 0;
    }
    ck_assert_int_gt(alone, 0);
    expect_team(impel_for_each(with_team(p), r, impel_bind(increment_after, impel_val((int)SLOW))));
    expect_elements(r, expected);
}

TEST_CPU(an_indexed_loop_starts_with_the_team)
{
    TABULATE(int, expected, N, i);
    const impel_range out = blank(int, N);
    expect_team(impel_for_each(with_team(p), impel_indices(N), impel_bind(store_slowly, out)));
    expect_no_path("timed chunks");
    expect_elements(out, expected);
}

TEST_CPU(a_call_that_becomes_slow_gets_the_team_from_the_next_call_on)
{
    enum { CALLS = 30 };
    TABULATE(int, x, N, 0);
    TABULATE(int, expected, N, CALLS + 3);
    const impel_range r = in_out(x, N);
    int microseconds = 0;
    const impel_fn increment = impel_bind(increment_when, impel_span(&microseconds, 1));
    for (int call = 0; call <= CALLS; call++) {
        microseconds = call == CALLS ? SLOW : 0;
        expect_ok(impel_for_each(with_team(p), r, increment));
    }
    expect_team(impel_for_each(with_team(p), r, increment));
    expect_team(impel_for_each(with_team(p), r, increment));
    expect_no_path("timed chunks");
    expect_elements(r, expected);
}

/* The elements are slow only on a thread of the team, as those that contend for a counter are. */
static _Thread_local bool is_caller;
static bool slow_everywhere;
IMPEL_ACTION(increment_best_alone, (int *x), {
    if (slow_everywhere || !is_caller)
        spin(5);
    ++*x;
});

TEST_CPU(a_call_that_is_slow_only_with_the_team_returns_to_one_thread)
{
    enum { MOST_CALLS = 2000 };
    TABULATE(int, x, N, 0);
    const impel_range r = in_out(x, N);
    is_caller = slow_everywhere = true;
    expect_team(impel_for_each(with_team(p), r, increment_best_alone));
    slow_everywhere = false;
    int calls = 1;
    do {
        forget_paths();
        expect_ok(impel_for_each(with_team(p), r, increment_best_alone));
    } while (++calls < MOST_CALLS && !path_count("copy, without an engine"));
    expect_path("copy, without an engine");
    TABULATE(int, expected, N, calls);
    expect_elements(r, expected);
}

TEST_CPU(a_threshold_keeps_slow_elements_on_the_calling_thread)
{
    TABULATE(int, x, N, i);
    for (int call = 0; call < 2; call++) {
        forget_paths();
        expect_ok(impel_for_each(impel_with_threshold(with_team(p), N + 1), in_out(x, N), slow_increment));
        expect_no_path("threads, *");
    }
}

TEST_CPU(slow_functions_and_predicates_get_the_team)
{
    TABULATE(int, x, N, i);
    TABULATE(int, tripled, N, 3 * i);
    TABULATE(int, sums, N, 3 * i * (i + 1) / 2);
    TABULATE(int, odd, N / 2, 2 * i + 1);
    const impel_range in = input(x, N), triples = impel_mapped(in, slow_triple);
    p = with_team(p);
    for (int call = 0; call < 2; call++) {
        const impel_range out = blank(int, N);
        size_t count = 0;
        int sum = 0;
        expect_team(impel_transform(p, in, out, slow_triple));
        expect_elements(out, tripled);
        expect_team(impel_inclusive_scan(p, triples, out, impel_plus));
        expect_elements(out, sums);
        expect_team(impel_reduce(p, triples, impel_into(&sum), impel_none, impel_plus));
        expect_equal(sum, sums[N - 1]);
        expect_team(impel_max_element(p, triples, impel_less, &count));
        expect_equal(count, N - 1);
        expect_team(impel_count_if(p, in, slow_is_odd, &count));
        expect_equal(count, N / 2);
        expect_team(impel_find_if(p, in, slow_is_late, &count));
        expect_equal(count, N - 5);
        expect_team(impel_copy_if(p, in, out, slow_is_odd, &count));
        expect_elements(impel_slice(out, 0, count), odd);
    }
}

TEST_CPU(the_team_leaves_the_bits_of_a_floating_sum_alone)
{
    TABULATE(int, x, N, i);
    const impel_range terms = impel_mapped(input(x, N), slow_reciprocal);
    const impel_policy alone = impel_with_threads(p, 1);
    double plain = 0, expected = 0, sum = 0;
    for (int i = 0; i < N; i++)
        plain += 1.0 / (i + 1);
    const impel_fn operators[] = {impel_plus, slow_plus};
    for (size_t k = 0; k < LENGTH(operators); k++) {
        expect_team(impel_reduce(with_team(p), terms, impel_into(&sum), impel_none, operators[k]));
        expect_equal(path_count("input computed first"), has_threads());
        expect_ok(impel_reduce(alone, terms, impel_into(&expected), impel_none, operators[k]));
        ck_assert(sum == expected);
        ck_assert_double_eq_tol(sum, plain, 1e-13);
    }
}

TEST_CPU(a_few_segments_of_slow_terms_get_the_team)
{
    TABULATE(int, x, N, i);
    const impel_range terms = impel_mapped(input(x, N), slow_reciprocal), offsets = input_of(int, 3, 4, 4, N - 1);
    const impel_range sums = blank(double, 3), alone = blank(double, 3);
    double plain = 0;
    for (int i = 4; i < N - 1; i++)
        plain += 1.0 / (i + 1);
    expect_team(impel_segmented_reduce(with_team(p), terms, offsets, sums, impel_val(0.0), impel_plus));
    expect_equal(path_count("input computed first"), has_threads());
    expect_ok(impel_segmented_reduce(impel_with_threads(p, 1), terms, offsets, alone, impel_val(0.0), impel_plus));
    const double *got = contents(sums);
    expect_elements(alone, got);
    expect(got[0] == 0.25 && got[1] == 0);
    ck_assert_double_eq_tol(got[2], plain, 1e-13);
}

TEST_CPU(runs_of_slow_values_get_the_team)
{
    TABULATE(int, x, N, i);
    TABULATE(int, keys, N, i / 2);
    TABULATE(int, expected, N / 2, 3 * (4 * i + 1));
    const impel_range values = impel_mapped(input(x, N), slow_triple), sums = blank(int, N / 2);
    size_t count = 0;
    expect_team(impel_reduce_by_key(with_team(p), input(keys, N), values, blank(int, N / 2), sums, impel_equal_to,
                                    impel_plus, &count));
    expect_equal(count, N / 2);
    expect_elements(sums, expected);
}
