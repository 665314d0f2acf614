/* These are the algorithms of impel/algorithms/replace.h. */
#include "core/algorithms/common/define.h"
#include "core/algorithms/common/select.h"
#include "core/plan/expression.h"
#include "core/plan/lower_argument.h"
#include "core/plan/lower_comparison.h"
#include "core/plan/lower_number.h"
#include "core/plan/lower_store.h"
#include "core/plan/lower_value.h"
#include "core/plan/overlap.h"
#include "core/plan/prefix.h"

typedef struct replace_arguments {
    const impel_range *in, *data, *stencil, *out;
    const impel_value *old, *value;
    const impel_fn *pred;
} replace_arguments;

/* Gives the value and the elements the same types. */
static void unify(plan *p, const impel_tuple *out, impel_tuple *in, impel_tuple *values)
{
    for (size_t c = 0; c < in->count; c++) {
        const bool numbers = is_number(in->column[c]->type) && is_number(values->column[c]->type);
        const bool stored = numbers && out->count == in->count && is_number(stored_type(out->column[c]));
        /* Each goes straight to the output's type, which may hold a value that the input's would not. A mapped output
         * has no such type, so there an integer input is widened to hold the value. */
        if (stored)
            in->column[c] = plan_convert(p, in->column[c], out->column[c]->type);
        else if (numbers && is_integer(in->column[c]->type))
            plan_exact_pair(p, &in->column[c], &values->column[c]);
        values->column[c] = plan_cast(p, values->column[c], in->column[c]->type);
    }
}

static bool can_fail(const impel_tuple *tuple)
{
    bool can = false;
    for (size_t c = 0; c < tuple->count; c++)
        can |= impel_expr_can_fail(tuple->column[c]);
    return can;
}

/* Copies the elements that stay to temporaries, which replace the columns of `in`. */
static void hold_unreplaced(plan *p, size_t n, const impel_expr *test, impel_tuple *in)
{
    impel_tuple held = *in;
    for (size_t c = 0; c < in->count; c++)
        held.column[c] = plan_temporary(p, in->column[c]->type, n);
    plan_copy(p, n, "in", &held, in)->mask = plan_negation(p, test);
    *in = held;
}

/* Blending the value with the elements is the fastest way, but it evaluates all of them. Those that could fail are
 * evaluated only where the stencil asks for them. */
static void plan_replacement(plan *p, const replace_arguments *a, size_t n, impel_tuple *in, const impel_tuple *out)
{
    const char *target = a->data ? "data" : "out";
    const criterion replaced = {.value = a->old, .value_name = "old", .pred = a->pred, .stencil = a->stencil};
    const impel_expr *test = plan_criterion(p, replaced, n, a->data ? "data" : "in", in);
    impel_tuple values = {0};
    plan_spread(p, plan_value(p, a->value, "value"), in, &values);
    unify(p, out, in, &values);
    const bool guarded = a->stencil && can_fail(in);
    const bool masked = guarded && (a->data || plan_overlap(p, OVERLAP_EXACT) == OVERLAP_NONE);
    if (masked && !a->data)
        plan_copy(p, n, target, out, in)->mask = plan_negation(p, test);
    else if (guarded && !masked)
        hold_unreplaced(p, n, test, in);
    for (size_t c = 0; c < in->count && !masked; c++)
        values.column[c] = plan_choose(p, test, values.column[c], in->column[c]);
    impel_copy_task *task = plan_copy(p, n, target, out, &values);
    task->mask = masked ? test : NULL;
    task->in_place = plan_overlap(p, OVERLAP_EXACT) != OVERLAP_NONE || a->data;
    PLAN_UP_TO_COUNT(p, .in = {a->in, a->data, a->stencil}, .out = {a->out});
}

static void plan_replace_copy(plan *p, const replace_arguments *a)
{
    impel_tuple in;
    impel_tuple out;
    const size_t n = plan_input(p, a->in, "in", &in);
    plan_output(p, a->out, "out", n, WRITE_ALL, &out);
    plan_replacement(p, a, n, &in, &out);
}

static void plan_replace(plan *p, const replace_arguments *a)
{
    impel_tuple in;
    impel_tuple out;
    const size_t n = plan_in_place(p, a->data, "data", WRITE_ALL, &in, &out);
    plan_replacement(p, a, n, &in, &out);
}

static impel_status derive_replace_copy(const impel_policy *p, const replace_arguments *a)
{
    return impel_replace_copy_if(*p, *a->in, *a->out, *a->value, equality_with(a->old));
}

static impel_status derive_replace_if(const impel_policy *p, const replace_arguments *a)
{
    return impel_replace_copy_if(*p, *a->data, *a->data, *a->value, *a->pred);
}

static impel_status derive_replace_if_stencil(const impel_policy *p, const replace_arguments *a)
{
    return impel_replace_copy_if_stencil(*p, *a->data, *a->stencil, *a->data, *a->value, *a->pred);
}

static impel_status derive_replace(const impel_policy *p, const replace_arguments *a)
{
    return impel_replace_if(*p, *a->data, *a->value, equality_with(a->old));
}

ALGORITHM(impel_replace_copy_if, replace_arguments, plan_replace_copy, (in, out, value, pred));
ALGORITHM(impel_replace_copy_if_stencil, replace_arguments, plan_replace_copy, (in, stencil, out, value, pred));
DERIVED_ALGORITHM(impel_replace_copy, replace_arguments, plan_replace_copy, impel_replace_copy_if, derive_replace_copy,
                  (in, out, old, value));
DERIVED_ALGORITHM(impel_replace_if, replace_arguments, plan_replace, impel_replace_copy_if, derive_replace_if,
                  (data, value, pred));
DERIVED_ALGORITHM(impel_replace_if_stencil, replace_arguments, plan_replace, impel_replace_copy_if_stencil,
                  derive_replace_if_stencil, (data, stencil, value, pred));
DERIVED_ALGORITHM(impel_replace, replace_arguments, plan_replace, impel_replace_if, derive_replace, (data, old, value));
