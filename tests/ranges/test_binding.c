/* These tests call impel_bind with several arguments, of every form. */
#include "tests/support/suite.h"

// clang-format off
IMPEL_SHARED(
    typedef struct pair { int8_t small; double large; } pair;
    typedef struct wide { int at[32]; } wide;
    typedef struct huge { int at[33]; } huge;
);

IMPEL_FUNCTION(int64_t, hexadecimal,
               (int x, int8_t a, uint16_t b, int c, int64_t d, float e, double f, bool g, pair h, const int *i,
                const int *j, size_t k, unsigned l, short m, const int *none, int n), {
    const int64_t digits[] = {x, a, b, c, d, (int64_t)e, (int64_t)f, g, h.small, (int64_t)h.large, i[1], *j,
                              (int64_t)k, l, none ? 0 : m, n};
    int64_t number = 0;
    for (int at = 0; at < 16; at++)
        number = 16 * number + digits[at];
    return number;
});

IMPEL_FUNCTION(int, sum_of_firsts,
               (int x, const int *a, const int *b, const int *c, const int *d, const int *e, const int *f, const int *g,
                const int *h, const int *i, const int *j, const int *k, const int *l, const int *m, const int *n,
                const int *o),
               { return x + *a + *b + *c + *d + *e + *f + *g + *h + *i + *j + *k + *l + *m + *n + *o; });
// clang-format on

IMPEL_FUNCTION(int, digits, (int x, int a, int b, int c), { return ((x * 10 + a) * 10 + b) * 10 + c; });
IMPEL_FUNCTION(int, four_wide, (int x, wide a, wide b, wide c, wide d),
               { return x + a.at[0] + b.at[1] + c.at[30] + d.at[31]; });
IMPEL_FUNCTION(int, in_huge, (int x, huge h, const int *extra), { return h.at[x] + *extra; });
IMPEL_ACTION(add_into, (size_t i, const int *from, int *to, int scale), { to[i] += scale * from[i]; });

TEST(fifteen_arguments_of_every_form_keep_their_order)
{
    const pair both = {8, 9};
    const impel_range one = input_of(int, 11);
    int *reachable = backend_memory(sizeof(int));
    expect_ok(impel_copy(p, one, impel_span(reachable, 1)));
    const impel_fn fn = impel_bind(hexadecimal, 2, 3U, impel_val(4), 5L, 6.0, 7.0f, true, both, input_of(int, 0, 10),
                                   reachable, 12, 13, 14, NULL, 15);
    const impel_range out = blank(int64_t, 2);
    expect_ok(impel_transform(p, input_of(int, 0, 1), out, fn));
    expect_list(out, int64_t, 0x0234567189ABCDEF, 0x1234567189ABCDEF);
}

TEST_ONCE(a_function_has_room_for_fifteen_ranges_or_four_of_the_largest_values)
{
    const impel_range r = input_of(int, 2);
    const impel_range out = blank(int, 1);
    const impel_fn full = impel_bind(sum_of_firsts, r, r, r, r, r, r, r, r, r, r, r, r, r, r, r);
    expect_ok(impel_copy(p, impel_mapped(r, full), out));
    expect_list(out, int, 32);
    expect_error(impel_transform(p, r, out, impel_bind(full, 1)), IMPEL_E_ARGUMENT, "at most 15");

    const wide w = {{[0] = 10, [1] = 200, [30] = 3000, [31] = 40000}};
    expect_ok(impel_transform(p, r, out, impel_bind(four_wide, w, w, w, w)));
    expect_list(out, int, 43212);
    expect_error(impel_transform(p, r, out, impel_bind(four_wide, w, w, w, w, w)), IMPEL_E_ARGUMENT,
                 "bound argument 1: the bound values are too large together*impel_ref");
}

TEST_CPU(a_later_binding_fixes_earlier_parameters)
{
    int calls = 0;
    const impel_range out = blank(int, 1);
    expect_ok(impel_transform(p, input_of(int, 1), out, impel_bind(impel_bind(digits, 3, ++calls + 3), 2)));
    expect_list(out, int, 1234);
    expect_equal(calls, 1);
    expect_ok(impel_transform(p, input_of(int, 9), out, (impel_bind)(impel_bind(digits, 3, 4), impel_val(2))));
    expect_list(out, int, 9234);
}

TEST(bound_ranges_are_staged_in_and_out)
{
    const impel_range to = in_out_of(int, 1, 2, 3, 4);
    expect_ok(
        impel_for_each(p, impel_indices(3), impel_bind(add_into, input_of(int, 5, 6, 7), impel_slice(to, 1, 3), 10)));
    expect_list(to, int, 1, 52, 63, 74);
}

TEST_ONCE(a_compound_literal_outlives_the_binding)
{
    const impel_fn fn = impel_bind(in_huge, impel_ref(&(huge){{[32] = 40}}), impel_span((const int[]){2}, 1));
    const impel_range out = blank(int, 1);
    expect_ok(impel_transform(p, input_of(int, 32), out, fn));
    expect_list(out, int, 42);
}

TEST_CPU(a_bad_argument_is_named_by_its_position)
{
    const impel_range r = in_out_of(int, 1, 2, 3, 4);
    const huge h = {{0}};
    expect_error(impel_transform(p, r, r, impel_bind(in_huge, h, r)), IMPEL_E_ARGUMENT,
                 "impel_bind: bound argument 1: a struct of more than 128 bytes*impel_ref");
    expect_error(impel_for_each(p, impel_indices(2), impel_bind(add_into, r, impel_strided(r, 2), 1)), IMPEL_E_ARGUMENT,
                 "impel_bind: bound argument 2: the range is not contiguous");
    expect_error(impel_for_each(p, impel_indices(2), impel_bind(add_into, r, r, impel_none)), IMPEL_E_ARGUMENT,
                 "impel_bind: bound argument 3: a value is required");
    expect_error(impel_for_each(p, impel_indices(2), impel_bind(add_into, impel_slice(r, 3, 2), r, 1)), IMPEL_E_RANGE,
                 "impel_slice");
    expect_error(impel_for_each(p, impel_indices(2), impel_bind(add_into, r, 1, r)), IMPEL_E_TYPE,
                 "parameter 3 of add_into is a pointer");
    expect_error(impel_transform(p, r, r, impel_bind(digits, 1, 2.5, 3)), IMPEL_E_TYPE, "parameter 3 of digits");
    expect_list(r, int, 1, 2, 3, 4);
}
