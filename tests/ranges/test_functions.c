/* These tests cover user functions: their parameters, bound values and ranges, shared text, and actions. */
#include "tests/support/suite.h"

enum { N = 5003 };

IMPEL_SHARED(enum {BASE = 10}; static const int primes[] = {2, 3, 5, 7};
             static int digit(int high, int low) { return high * BASE + low; });
IMPEL_FUNCTION(int, digits, (int a, int b, int c, int d, int e), { return digit(digit(digit(digit(a, b), c), d), e); });
IMPEL_FUNCTION(int, prime, (size_t i), { return primes[i % 4]; });

IMPEL_SHARED(
    typedef struct {
        int16_t scale;
        double offset;
    } line;
    typedef struct { int entry[200]; } table; typedef struct { _Alignas(64) float lane[16]; } aligned;
    static double on_line(line l, int x) { return l.scale * digit(0, x) + l.offset; });
IMPEL_FUNCTION(double, evaluate, (int x, line l), { return on_line(l, x); });
IMPEL_FUNCTION(int, from_table, (size_t i, table t), { return t.entry[i % 200]; });
IMPEL_FUNCTION(aligned, spread, (float x), {
    aligned a;
    for (int k = 0; k < 16; k++)
        a.lane[k] = x + (float)k;
    return a;
});

IMPEL_FUNCTION(double, weigh, (const double x, int64_t count, float scale), { return x * (double)count * scale; });
IMPEL_FUNCTION(int, look_up, (uint8_t key, const int *values), { return values[key]; });
IMPEL_FUNCTION(int, or_zero, (int x, const int *extra), { return extra ? x + *extra : 0; });
IMPEL_FUNCTION(int, inverse, (int x, unsigned *calls), {
    impel_atomic_add(calls, 1U);
    return 100 / x;
});

IMPEL_ACTION(exchange, (int *a, int *b), {
    const int held = *a;
    *a = *b;
    *b = held;
});
IMPEL_ACTION(record, (size_t i, const int *x, int *out), { out[2 * i] += *x; });

TEST(each_bind_fixes_the_last_free_parameter)
{
    impel_fn fn = digits;
    for (int k = 5; k >= 2; k--)
        fn = impel_bind(fn, impel_val(k));
    const impel_range out = blank(int, 2);
    expect_ok(impel_transform(p, input_of(int, 1, 9), out, fn));
    expect_list(out, int, 12345, 92345);
    expect_error(impel_transform(p, out, out, impel_bind(fn, impel_val(1))), IMPEL_E_TYPE,
                 "1 from the elements and 5 bound");
    expect_equal(IMPEL_HOST_FUNCTION(digits)(5, 4, 3, 2, 1), 54321);
}

TEST(elements_widen_and_bound_numbers_convert)
{
    const impel_range out = blank(double, 2);
    expect_ok(impel_transform(p, impel_zip(input_of(float, 0.5f, 3), input_of(uint32_t, 4000000000U, 2)), out,
                              impel_bind(weigh, impel_val(2))));
    expect_list(out, double, 4e9, 12);
}

TEST(shared_text_holds_constants_helpers_and_types)
{
    const impel_range x = blank(int, 5);
    expect_ok(impel_transform(p, impel_indices(5), x, prime));
    expect_list(x, int, 2, 3, 5, 7, 2);
    const impel_range y = blank(double, 5);
    expect_ok(
        impel_transform(p, impel_mapped(impel_indices(5), prime), y, impel_bind(evaluate, impel_val((line){-2, 0.5}))));
    expect_list(y, double, -3.5, -5.5, -9.5, -13.5, -3.5);
}

TEST(a_large_value_is_bound_by_reference)
{
    table t;
    for (int k = 0; k < 200; k++)
        t.entry[k] = k * k;
    TABULATE(int, expected, N, t.entry[i % 200]);
    const impel_range out = blank(int, N);
    expect_error(impel_transform(p, impel_indices(N), out, impel_bind(from_table, impel_val(t))), IMPEL_E_ARGUMENT,
                 "impel_ref");
    expect_ok(impel_transform(p, impel_indices(N), out, impel_bind(from_table, impel_ref(&t))));
    expect_elements(out, expected);
}

TEST(an_element_may_be_aligned_to_64_bytes)
{
    const impel_range out = blank(aligned, N);
    expect_ok(impel_transform(p, impel_counting(impel_val(0.0f), N), out, spread));
    const aligned *made = contents(out);
    for (size_t i = 0; i < N; i++)
        expect_equal(made[i].lane[i % 16], i + i % 16);
}

TEST(a_bound_range_is_a_pointer)
{
    const impel_range values = impel_slice(input_of(int, 0, 10, 20, 30), 1, 3);
    const impel_range out = blank(int, 3);
    expect_ok(impel_transform(p, input_of(uint8_t, 2, 0, 2), out, impel_bind_range(look_up, values)));
    expect_list(out, int, 30, 10, 30);
}

TEST_ONCE(a_bound_pointer_is_passed_as_it_is)
{
    const impel_range out = blank(int, 2);
    const int *extra = impel_range_data(input_of(int, 40));
    expect_ok(impel_transform(p, input_of(int, 1, 2), out, impel_bind(or_zero, impel_val(extra))));
    expect_list(out, int, 41, 42);
    expect_ok(impel_transform(p, input_of(int, 1, 2), out, impel_bind(or_zero, impel_val((const int *)NULL))));
    expect_list(out, int, 0, 0);
}

TEST_GPU(a_bound_host_pointer_is_refused_before_it_can_fault)
{
    const int extra = 40;
    const impel_range out = blank(int, 1);
    expect_error(impel_transform(p, input_of(int, 1), out, impel_bind(or_zero, impel_val(&extra))), IMPEL_E_ARGUMENT,
                 "parameter 2 of or_zero*bind a range");
    expect_blank(out);
}

TEST(transform_if_calls_its_function_only_where_the_predicate_holds)
{
    TABULATE(int, x, N, i % 5);
    TABULATE(int, expected, N, x[i] ? 100 / x[i] : 0);
    unsigned calls = 0;
    const impel_range r = in_out(x, N);
    expect_ok(impel_transform_if(p, r, r, impel_bind_range(inverse, impel_into(&calls)), impel_identity));
    expect_elements(r, expected);
    expect_equal(calls, N - (N + 4) / 5);
}

TEST(an_action_changes_elements_through_pointers)
{
    const impel_range a = in_out_of(int, 1, 2, 3);
    const impel_range b = in_out_of(int, 4, 5, 6);
    expect_ok(impel_for_each(p, impel_zip(a, impel_reversed(b)), exchange));
    expect_list(a, int, 6, 5, 4);
    expect_list(b, int, 3, 2, 1);
}

TEST(an_action_writes_part_of_a_bound_range)
{
    TABULATE(int, x, N, i);
    TABULATE(int, before, 2 * N, 1);
    TABULATE(int, expected, 2 * N, i % 2 ? 1 : 1 + i / 2);
    const impel_range out = in_out(before, 2 * N);
    expect_ok(impel_for_each(p, impel_zip(impel_indices(N), input(x, N)), impel_bind_range(record, out)));
    expect_elements(out, expected);
}
