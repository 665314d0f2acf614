#include "calls.h"

#include "suite.h"

enum { U = UNTOUCHED };

IMPEL_ACTION(increment, (int *x), { ++*x; });

static const struct {
    int out[4];
    size_t count;
} results[ALGORITHMS] = {
    [CALL_copy] = {{3, -1, 4, 4}, U},
    [CALL_fill] = {{7, 7, 7, 7}, U},
    [CALL_sequence] = {{7, 9, 11, 13}, U},
    [CALL_for_each] = {{U + 1, U + 1, U + 1, U + 1}, U},
    [CALL_transform] = {{-3, 1, -4, -4}, U},
    [CALL_transform_if] = {{-3, U, -4, -4}, U},
    [CALL_transform_if_stencil] = {{-3, 1, U, -4}, U},
    [CALL_reduce] = {{17, U, U, U}, U},
    [CALL_transform_reduce] = {{-3, U, U, U}, U},
    [CALL_count] = {{U, U, U, U}, 2},
    [CALL_count_if] = {{U, U, U, U}, 3},
    [CALL_find] = {{U, U, U, U}, 2},
    [CALL_find_if] = {{U, U, U, U}, 0},
    [CALL_find_if_not] = {{U, U, U, U}, 1},
    [CALL_inclusive_scan] = {{3, 2, 6, 10}, U},
    [CALL_exclusive_scan] = {{7, 10, 9, 13}, U},
    [CALL_inclusive_scan_by_key] = {{3, 2, 4, 4}, U},
    [CALL_exclusive_scan_by_key] = {{7, 10, 7, 7}, U},
    [CALL_scatter] = {{-1, 4, 3, 4}, U},
    [CALL_scatter_if] = {{-1, 4, 3, U}, U},
    [CALL_gather] = {{4, 3, 4, -1}, U},
    [CALL_gather_if] = {{4, 3, U, -1}, U},
    [CALL_copy_if] = {{3, 4, 4, U}, 3},
    [CALL_copy_if_stencil] = {{3, -1, 4, U}, 3},
};

arguments *usual_arguments(void)
{
    arguments *a = ARRAY(arguments, 1);
    *a = (arguments){input_of(int, 3, -1, 4, 4), input_of(int, 2, 0, 3, 1), input_of(int, 1, 1, 0, 1),
                     in_out_of(int, U, U, U, U), U};
    return a;
}

arguments *empty_arguments(int algorithm)
{
    const bool reduces = algorithm == CALL_reduce || algorithm == CALL_transform_reduce;
    arguments *a = ARRAY(arguments, 1);
    *a = (arguments){blank(int, 0), blank(int, 0), blank(int, 0), blank(int, reduces), U};
    return a;
}

impel_status call_algorithm(int algorithm, impel_policy p, arguments *a)
{
    const impel_value seven = impel_val(7);
    const impel_fn positive = impel_bind(impel_greater, impel_val(0));
#define CALL(name, ...) \
    case CALL_##name:   \
        return impel_##name(p, __VA_ARGS__)
    switch (algorithm) {
        CALL(copy, a->in, a->out);
        CALL(fill, a->out, seven);
        CALL(sequence, a->out, seven, impel_val(2));
        CALL(for_each, a->out, increment);
        CALL(transform, a->in, a->out, impel_negate);
        CALL(transform_if, a->in, a->out, impel_negate, positive);
        CALL(transform_if_stencil, a->in, a->stencil, a->out, impel_negate, positive);
        CALL(reduce, a->in, a->out, seven, impel_plus);
        CALL(transform_reduce, a->in, a->out, seven, impel_negate, impel_plus);
        CALL(count, a->in, impel_val(4), &a->count);
        CALL(count_if, a->in, positive, &a->count);
        CALL(find, a->in, impel_val(4), &a->count);
        CALL(find_if, a->in, positive, &a->count);
        CALL(find_if_not, a->in, positive, &a->count);
        CALL(inclusive_scan, a->in, a->out, impel_plus);
        CALL(exclusive_scan, a->in, a->out, seven, impel_plus);
        CALL(inclusive_scan_by_key, a->stencil, a->in, a->out, impel_equal_to, impel_plus);
        CALL(exclusive_scan_by_key, a->stencil, a->in, a->out, seven, impel_equal_to, impel_plus);
        CALL(scatter, a->in, a->map, a->out);
        CALL(scatter_if, a->in, a->map, a->stencil, a->out, positive);
        CALL(gather, a->map, a->in, a->out);
        CALL(gather_if, a->map, a->stencil, a->in, a->out, positive);
        CALL(copy_if, a->in, a->out, positive, &a->count);
        CALL(copy_if_stencil, a->in, a->stencil, a->out, positive, &a->count);
    default:
        fail_here("algorithm number %d needs a call here, and its results above", algorithm);
    }
}

const char *algorithm_name(int algorithm)
{
#define NAME(name) #name,
    static const char *const names[] = {IMPEL_ALGORITHMS(NAME)};
    return names[algorithm];
}

bool gives_count(int algorithm)
{
    return results[algorithm].count != U;
}

bool gives_output(int algorithm)
{
    return results[algorithm].out[0] != U;
}

void expect_usual_results(int algorithm, const arguments *a)
{
    expect_equal(a->count, results[algorithm].count);
    expect_elements(a->out, results[algorithm].out);
}

void expect_untouched(const arguments *a)
{
    expect_equal(a->count, U);
    expect_list(a->out, int, U, U, U, U);
}
