/* Bad input gives a status and a message that names the cause, and writes nothing. */
#include "tests/support/calls.h"
#include "tests/support/suite.h"

#include <pthread.h>
#include <stdio.h>

IMPEL_SHARED(typedef struct { int x, y; } point;);

IMPEL_FUNCTION(int, twice, (int x), { return 2 * x; });
IMPEL_FUNCTION(int, difference, (int a, int b), { return a - b; });
IMPEL_FUNCTION(int, plus_byte, (int x, uint8_t y), { return x + y; });
IMPEL_FUNCTION(int, bump, (int x, int *y), { return x + ++*y; });
IMPEL_ACTION(clear, (int *x), { *x = 0; });

static const char *named(int algorithm, const char *rest)
{
    static char pattern[128];
    snprintf(pattern, sizeof pattern, "impel_%s: %s", algorithm_name(algorithm), rest);
    return pattern;
}

TEST(an_empty_input_gives_a_count_of_zero_and_writes_nothing_else)
{
    SAMPLED_ALGORITHMS(k)
    {
        arguments *a = empty_arguments(k);
        expect_ok(call_algorithm(k, p, a));
        expect_empty_results(k, a);
        a = empty_arguments(k);
        for (int r = 0; r < RANGES; r++)
            if (impel_length(a->ranges[r]) == 0)
                a->ranges[r] = impel_span((int *)NULL, 0);
        expect_ok(call_algorithm(k, p, a));
        expect_empty_results(k, a);
    }
}

/* The usual arguments with one range replaced make the algorithm fail, and write nothing. */
static void expect_refusal(impel_policy p, int algorithm, const arguments *a, int which, impel_range bad,
                           impel_status status, const char *cause)
{
    if (!uses(algorithm, which))
        return;
    arguments changed = *a;
    changed.ranges[which] = bad;
    describe_case("%s, range %d", algorithm_name(algorithm), which);
    expect_error(call_algorithm(algorithm, p, &changed), status, named(algorithm, cause));
    changed.ranges[which] = a->ranges[which];
    expect_untouched(&changed);
}

TEST(every_algorithm_reports_what_its_arguments_carry)
{
    arguments *a = usual_arguments();
    EACH_ALGORITHM (k) {
        expect_error(call_algorithm(k, impel_backend("seriel"), a), IMPEL_E_ARGUMENT,
                     named(k, "policy: unknown backend 'seriel'; did you mean 'serial'"));
        expect_error(call_algorithm(k, (impel_policy){{0}}, a), IMPEL_E_ARGUMENT,
                     named(k, "policy: it was never made"));
        for (int r = 0; r < RANGES; r++) {
            expect_refusal(p, k, a, r, impel_span((int *)NULL, 4), IMPEL_E_ARGUMENT, "*the pointer is null");
            expect_refusal(impel_auto(), k, a, r, (impel_range){{0}}, IMPEL_E_ARGUMENT, "*never made");
        }
    }
}

static bool among(int algorithm, const int *list, size_t count)
{
    while (count > 0 && list[count - 1] != algorithm)
        count--;
    return count > 0;
}
#define AMONG(k, ...) among(k, (const int[]){__VA_ARGS__}, LENGTH(((const int[]){__VA_ARGS__})))

/* Its length is not an argument of its own, and is known before the call runs. */
static bool has_fixed_length(int algorithm)
{
    return !gives_count(algorithm) && !AMONG(algorithm, CALL_fill, CALL_sequence, CALL_tabulate, CALL_generate,
                                             CALL_scatter, CALL_scatter_if, CALL_histogram, CALL_reduce_by_index,
                                             CALL_reduce_by_index_if, CALL_expand, CALL_top_k, CALL_top_k_by_key);
}

TEST(a_bad_output_is_refused_by_every_algorithm_that_has_one)
{
    const arguments *a = usual_arguments();
    const impel_range points = blank(point, 4);
    EACH_ALGORITHM (k) {
        for (int r = OUT; r < RANGES; r++) {
            const impel_range fixed = impel_span((const int *)impel_range_data(a->ranges[r]), 4);
            if (k != CALL_for_each)
                expect_refusal(p, k, a, r, fixed, IMPEL_E_ARGUMENT, "*const elements cannot be written");
        }
        for (int r = OUT; r <= REST; r++) {
            expect_refusal(p, k, a, r, points, IMPEL_E_TYPE, "*a struct of 8 bytes");
            const size_t n =
                AMONG(k, CALL_reduce, CALL_transform_reduce, CALL_for_each_reduce, CALL_inner_product) ? 0 : 2;
            if (has_fixed_length(k))
                expect_refusal(p, k, a, r, impel_slice(a->ranges[r], 0, n), IMPEL_E_RANGE,
                               "*it has ? elements, but needs");
        }
    }
    expect_blank(points);
}

TEST(inputs_that_run_together_have_equal_lengths)
{
    const arguments *a = usual_arguments();
    const char *const cause = "*it has ? elements, but * has ?";
    EACH_ALGORITHM (k) {
        expect_refusal(p, k, a, STENCIL, impel_slice(a->stencil, 0, 3), IMPEL_E_RANGE, cause);
        if (uses(k, DATA))
            expect_refusal(p, k, a, VALUES, impel_slice(a->values, 0, 3), IMPEL_E_RANGE, cause);
        if (uses(k, REST))
            expect_refusal(p, k, a, RIGHT, impel_slice(a->right, 0, 1), IMPEL_E_RANGE, cause);
    }
    expect_refusal(p, CALL_scatter, a, MAP, impel_slice(a->map, 0, 3), IMPEL_E_RANGE, cause);
}

static bool may_work_in_place(int algorithm)
{
    return algorithm_matches(algorithm,
                             "transform transform_if* tabulate generate adjacent_difference replace* *_scan*");
}

TEST(an_overlap_is_refused_unless_the_algorithm_allows_it)
{
    const arguments *a = usual_arguments();
    const impel_range shared = input_of(int, 3, -1, 4, 4, 0); /* It starts with the elements of `data`. */
    EACH_ALGORITHM (k) {
        for (int r = 0; r < RANGES && k != CALL_copy; r++) {
            if (!uses(k, r) || r == OUT || r == REST)
                continue;
            arguments moved = *a;
            const size_t n = impel_length(a->ranges[r]);
            moved.ranges[r] = impel_slice(shared, (4 - n) / 2, n);
            for (int written = r < OUT ? OUT : r + 1; written < RANGES; written++) {
                expect_refusal(p, k, &moved, written, impel_slice(shared, 1, 4), IMPEL_E_ARGUMENT, "*it overlaps");
                expect_refusal(p, k, &moved, written, impel_reversed(impel_slice(shared, 0, 4)), IMPEL_E_ARGUMENT,
                               "*it overlaps");
                if (!may_work_in_place(k) && (written < DATA || r != STENCIL))
                    expect_refusal(p, k, &moved, written, impel_slice(shared, 0, 4), IMPEL_E_ARGUMENT, "*it overlaps");
            }
        }
    }
    EACH_ALGORITHM (k)
        expect_refusal(p, k, a, REST, a->out, IMPEL_E_ARGUMENT, "*it overlaps");
    const impel_range out = blank(int, 4);
    expect_error(impel_fill(p, impel_zip(out, out), impel_val(1)), IMPEL_E_ARGUMENT, "overlaps itself");
    expect_blank(out);
}

TEST(a_range_that_is_permuted_twice_is_exactly_itself_and_no_other)
{
    const impel_range data = in_out_of(int, 1, 2, 3);
    const impel_range outer = input_of(int, 2, 0);
    const impel_range once = impel_permuted(data, input_of(int, 2, 0, 1));
    const impel_range r = impel_permuted(once, outer);
    const impel_range others[] = {impel_permuted(impel_permuted(data, input_of(int, 1, 0, 2)), outer),
                                  impel_permuted(once, input_of(int, 0, 2)), impel_permuted(data, outer)};
    for (size_t k = 0; k < LENGTH(others); k++)
        expect_error(impel_transform(p, r, others[k], impel_negate), IMPEL_E_ARGUMENT, "out: it overlaps in");
    expect_ok(impel_transform(p, r, r, impel_negate));
    expect_list(data, int, 1, -2, -3);
}

TEST(an_output_must_not_overwrite_its_own_indices)
{
    const impel_range indices = input_of(size_t, 1, 0, 3, 2);
    const impel_range large = input_of(size_t, 1000, 2000, 3000, 4000);
    expect_error(impel_copy(p, large, impel_permuted(indices, indices)), IMPEL_E_ARGUMENT, "out: it overlaps itself");
    const impel_range other = blank(size_t, 4);
    const impel_range both = impel_zip(indices, impel_permuted(other, indices));
    expect_error(impel_transform(p, impel_zip(large, large), both, impel_identity), IMPEL_E_ARGUMENT,
                 "out: it overlaps itself");
    expect_blank(other);
}

TEST(functions_must_fit_their_elements)
{
    arguments *a = usual_arguments();
    const impel_range in = a->in;
    const impel_range out = a->out;
    const impel_range doubles = input_of(double, 1, 2, 3, 4);
    const impel_range points = input_of(point, {1, 2});
#define expect_mismatch(call, pattern) expect_error(call, IMPEL_E_TYPE, pattern)
    expect_mismatch(impel_transform(p, doubles, out, twice),
                    "fn: parameter 1 of twice is int32_t, but it is given double; use impel_cast");
    expect_mismatch(impel_transform(p, impel_indices(impel_length(out)), out, twice),
                    "but it is given uint64_t; impel_counting gives");
    expect_mismatch(impel_transform(p, impel_indices(4), out, twice), "given uint64_t");
    expect_mismatch(impel_transform(p, in, out, difference), "difference has 2 parameters, but it is given 1");
    expect_mismatch(impel_transform(p, in, out, impel_bind(plus_byte, impel_val(300))),
                    "parameter 2 of plus_byte*cannot hold");
    expect_mismatch(impel_transform(p, in, out, impel_bind(plus_byte, impel_val(0.5))), "cannot hold");
    expect_mismatch(impel_transform(p, in, out, impel_bind_range(bump, doubles)),
                    "points to int32_t, but the range holds double");
    expect_mismatch(impel_transform(p, in, out, impel_bind_range(bump, impel_into(&(const int){0}))),
                    "must point to const");
    expect_mismatch(impel_transform(p, in, out, impel_bind_range(difference, in)), "needs a pointer");
    expect_mismatch(impel_transform(p, in, out, clear), "clear is an action");
    expect_mismatch(impel_transform(p, in, out, impel_plus), "takes two operands");
    expect_mismatch(impel_transform(p, in, out, impel_bind(impel_negate, impel_val(1))), "nothing bound");
    expect_mismatch(impel_transform(p, doubles, out, impel_bit_not), "works on integers, not on double");
    expect_mismatch(impel_transform(p, points, out, impel_negate), "works on numbers");
    expect_mismatch(impel_transform(p, impel_zip(in, impel_indices(4)), out, impel_minimum), "no type holds");
    expect_mismatch(impel_for_each(p, out, twice), "IMPEL_ACTION");
    expect_mismatch(impel_for_each(p, impel_counting(impel_val(0), 4), clear), "not memory");
    expect_mismatch(impel_count_if(p, points, impel_identity, &a->count), "neither true nor false");
    expect_mismatch(impel_inclusive_scan_by_key(p, in, in, out, difference, impel_plus),
                    "equal: a comparison must return bool");
    expect_mismatch(impel_inclusive_scan(p, in, out, plus_byte), "plus_byte is not an operator");
    expect_mismatch(impel_inclusive_scan(p, doubles, out, difference), "combines int32_t, but the input holds double");
    expect_mismatch(impel_reduce(p, impel_zip(in, in), out, impel_none, difference), "impel_as");
    expect_mismatch(impel_reduce(p, in, out, impel_val((point){1, 2}), impel_plus), "init: a struct");
    expect_mismatch(impel_gather(p, doubles, in, out), "map: indices must be integers, not double");
    expect_mismatch(impel_copy(p, impel_zip(in, in), out), "it has 1 columns, but is given 2");
    expect_mismatch(impel_sequence(p, out, impel_val((point){1, 2}), impel_none), "start: *not a number");
    expect_untouched(a);
}

TEST(values_and_operators_are_checked)
{
    arguments *a = usual_arguments();
    expect_error(impel_reduce(p, a->in, a->out, impel_val(0), impel_minus), IMPEL_E_ARGUMENT,
                 "impel_minus is not an associative");
    expect_error(impel_exclusive_scan(p, a->in, a->out, impel_none, impel_plus), IMPEL_E_ARGUMENT,
                 "init: a value is required");
    expect_error(impel_fill(p, a->out, (impel_value){{0}}), IMPEL_E_ARGUMENT, "value: *never made");
    expect_error(impel_fill(p, a->out, impel_ref((const int *)NULL)), IMPEL_E_ARGUMENT, "null pointer");
    expect_error(impel_transform(p, a->in, a->out, (impel_fn){0}), IMPEL_E_ARGUMENT, "fn: *never made");
    expect_error(impel_transform(p, a->in, a->out, impel_builtin((impel_operation)0)), IMPEL_E_ARGUMENT,
                 "not an operation");
    expect_error(impel_transform(p, a->in, a->out, impel_bind_range(bump, impel_reversed(a->map))), IMPEL_E_ARGUMENT,
                 "not contiguous");
    expect_untouched(a);
}

TEST(a_constructor_hands_its_error_to_the_algorithm)
{
    double spare[4] = {0};
    arguments *a = usual_arguments();
    const int x[4] = {0};
    const struct {
        impel_range range;
        impel_status status;
        const char *cause;
    } cases[] = {
        {impel_counting(impel_val((int8_t)125), 4), IMPEL_E_RANGE, "overflow int8_t"},
        {impel_counting(impel_val(UINT64_MAX), 2), IMPEL_E_RANGE, "overflow uint64_t"},
        {impel_counting(impel_val((point){0, 0}), 4), IMPEL_E_TYPE, "not a number"},
        {impel_constant(impel_none, 4), IMPEL_E_ARGUMENT, "a value is required"},
        {impel_discard(4), IMPEL_E_ARGUMENT, "cannot be read"},
        {impel_slice(a->in, 2, SIZE_MAX), IMPEL_E_RANGE, "impel_slice"},
        {impel_strided(a->in, 0), IMPEL_E_ARGUMENT, "the step is 0"},
        {impel_zip(a->in, impel_indices(3)), IMPEL_E_RANGE, "column 2 has 3 elements"},
        {impel_zip_array(NULL, 0), IMPEL_E_ARGUMENT, "1 to 16 columns"},
        {impel_as(impel_zip(a->in, a->in, a->in), point), IMPEL_E_TYPE, "struct of 12 bytes"},
        {impel_field(a->in, point, y), IMPEL_E_TYPE, "the range holds int32_t"},
        {impel_cast(a->in, point), IMPEL_E_TYPE, "does not convert"},
        {impel_borrow(NULL), IMPEL_E_ARGUMENT, "impel_borrow"},
        {impel_retag(a->in, impel_backend("nowhere")), IMPEL_E_ARGUMENT, "nowhere"},
        {impel_span(x, SIZE_MAX / 2), IMPEL_E_RANGE, "exceed any memory"},
        {impel_span_typed(impel_type_of(int), (char *)spare + 1, 2, false), IMPEL_E_ARGUMENT, "not aligned"},
        {impel_span_typed(impel_type_make(IMPEL_OPAQUE, 1028, 4), spare, 0, false), IMPEL_E_TYPE, "at most 1024 bytes"},
        {impel_span_typed(impel_type_make(IMPEL_F64, 4, 4), spare, 4, false), IMPEL_E_TYPE, "not that of its kind"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        expect_error(impel_copy(p, impel_reversed(cases[k].range), a->out), cases[k].status, cases[k].cause);
        expect_text(impel_last_error(), "impel_copy: in: ");
    }
    const impel_range unwritable[] = {impel_indices(4), impel_constant(impel_val(1), 4), impel_mapped(a->out, twice),
                                      impel_cast(a->out, float)};
    for (size_t k = 0; k < LENGTH(unwritable); k++)
        expect_error(impel_copy(p, a->in, unwritable[k]), IMPEL_E_ARGUMENT, "impel_copy: out: *cannot be written");
    expect_untouched(a);
}

TEST_ONCE(policies_name_themselves_or_their_fault)
{
    expect_text(backend_name(), impel_policy_name(p));
    expect(impel_device_count(p) >= 1 && impel_device_name(p)[0]);
    bool listed = false;
    for (size_t i = 0; impel_backend_name(i); i++)
        listed |= strcmp(impel_backend_name(i), impel_policy_name(p)) == 0;
    expect(listed);

    char name[64];
    snprintf(name, sizeof name, "%s:0", impel_policy_name(p));
    expect_ok(impel_policy_status(impel_backend(name)));
    snprintf(name, sizeof name, "%s:999", impel_policy_name(p));
    expect_error(impel_policy_status(impel_backend(name)), IMPEL_E_UNAVAILABLE, "no device 999");
    expect_error(impel_policy_status(impel_backend("serial:x")), IMPEL_E_ARGUMENT, "not a device number");
    expect_error(impel_policy_status(impel_backend("quantum")), IMPEL_E_ARGUMENT, "known ones are serial, openmp");
    expect_error(impel_policy_status(impel_backend(NULL)), IMPEL_E_ARGUMENT, "null or empty");
    expect_error(impel_policy_status(impel_with_threshold(impel_with_threads(p, -1), 5)), IMPEL_E_ARGUMENT,
                 "negative number of threads");
    expect_text(impel_policy_name(impel_backend("quantum")), "invalid");
    expect_text(impel_policy_name(impel_auto()), "auto");
    expect_text(impel_status_name(IMPEL_E_DEVICE), "IMPEL_E_DEVICE");
}

static void *fail_elsewhere(void *was_empty)
{
    *(bool *)was_empty = impel_last_error()[0] == '\0';
    impel_fail(IMPEL_E_DEVICE, "theirs");
    return NULL;
}

TEST_ONCE(a_message_belongs_to_its_thread_and_outlasts_a_success)
{
    impel_fail(IMPEL_E_TYPE, "mine");
    bool was_empty = false;
    pthread_t thread;
    expect_equal(pthread_create(&thread, NULL, fail_elsewhere, &was_empty), 0);
    pthread_join(thread, NULL);
    expect(was_empty);
    expect_ok(call_algorithm(CALL_copy, p, usual_arguments()));
    expect_text(impel_last_error(), "mine");
}
