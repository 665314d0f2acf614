#include "core/plan/lower_function.h"

#include "core/plan/lower_builtin.h"
#include "core/plan/lower_number.h"
#include "core/plan/lower_value.h"

#include <stdatomic.h>

static RARELY_CALLED void refuse_function(plan *p, const function *f)
{
    carried_error error;
    if (!function_is_sound(f, &error))
        plan_fail(p, error.status, "%s", error.message);
}

bool plan_closure(plan *p, const impel_fn *fn, const char *argument, closure *found)
{
    const function *f = function_of(fn);
    p->argument = argument;
    if (f->status || !(f->which.definition || f->which.operation))
        refuse_function(p, f);
    *found = (closure){f->which, (const node *)f->bound};
    return !p->error.status;
}

/* Numbers a function at its first use. A GPU backend finds its kernels by that number. */
static void give_identity(const impel_definition *definition)
{
    static atomic_uint_fast64_t last;
    uint64_t none = 0;
    if (!__atomic_load_n(definition->identity, __ATOMIC_RELAXED))
        __atomic_compare_exchange_n(definition->identity, &none, ++last, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static const char *mismatch_advice(impel_type wanted, const impel_expr *given)
{
    if (wanted.kind == IMPEL_POINTER)
        return "; a function takes its elements by value";
    if (given->kind == IMPEL_EXPR_INDEX && is_integer(wanted))
        return "; impel_counting gives indices of another type";
    return is_number(wanted) && is_number(given->type) ? "; use impel_cast if the loss is meant" : "";
}

/* This ends the message about a binding that may have been meant for another parameter. */
#define BINDING_ORDER "; each binding fixes the last parameter that is still free"

static const impel_expr *pass_element(plan *p, const impel_definition *f, size_t k, const impel_expr *e)
{
    const impel_type wanted = parameter_type(&f->parameters[k]);
    if (identical_types(e->type, wanted))
        return e;
    if (suits_parameter(e, wanted))
        return plan_convert(p, e, wanted);
    plan_fail(p, IMPEL_E_TYPE, "parameter %zu of %s is %s, but it is given %s%s", k + 1, f->name, name_of(wanted).text,
              name_of(e->type).text, mismatch_advice(wanted, e));
    return e;
}

static const impel_expr *pass_value(plan *p, const impel_definition *f, size_t k, const node *bound)
{
    const impel_type wanted = parameter_type(&f->parameters[k]);
    const impel_expr *given = plan_node_value(p, bound);
    const impel_expr *passed = plan_parameter_value(p, given, wanted);
    if (!passed)
        plan_fail(p, IMPEL_E_TYPE, "parameter %zu of %s is %s, which cannot hold the bound value, %s%s", k + 1, f->name,
                  name_of(wanted).text, name_of(given->type).text,
                  is_number(wanted) && is_number(given->type) ? "" : BINDING_ORDER);
    return passed ? passed : given;
}

static void check_pointer(plan *p, const impel_definition *f, size_t k, impel_type elements, bool writable)
{
    const impel_parameter *parameter = &f->parameters[k];
    if (parameter->type.kind != IMPEL_POINTER)
        plan_fail(p, IMPEL_E_TYPE, "parameter %zu of %s is %s, but a bound range needs a pointer" BINDING_ORDER, k + 1,
                  f->name, name_of(parameter->type).text);
    else if (parameter->target.kind != IMPEL_VOID && !same_type(parameter_target(parameter), elements) &&
             !stands_for(parameter_target(parameter), elements))
        plan_fail(p, IMPEL_E_TYPE, "parameter %zu of %s points to %s, but the range holds %s", k + 1, f->name,
                  name_of(parameter_target(parameter)).text, name_of(elements).text);
    else if (parameter->writes && !writable)
        plan_fail(p, IMPEL_E_TYPE, "parameter %zu of %s must point to const, since the range is read-only", k + 1,
                  f->name);
}

static const impel_expr *pass_range(plan *p, const impel_definition *f, size_t k, const pointer_node *bound)
{
    const node *head = &bound->memory.head;
    check_pointer(p, f, k, head->type, head->writable);
    plan_expr *t = plan_new_expr(p, IMPEL_EXPR_ADDRESS, type_of_kind(IMPEL_POINTER), 0, NULL);
    t->expr.data = bound->memory.data;
    t->use = (memory_use){.count = bound->length > 0,
                          .width = bound->length * head->type.size,
                          .argument = p->argument,
                          .owner = bound->memory.owner,
                          .reads = true,
                          .writes = f->parameters[k].writes,
                          .partly = true};
    return &t->expr;
}

static void check_signature(plan *p, const closure *f, size_t columns)
{
    const impel_definition *definition = f->which.definition;
    const char *problem = definition->result.kind == IMPEL_VOID ? NULL : type_problem(definition->result);
    if (problem)
        plan_fail(p, IMPEL_E_TYPE, "the result of %s: %s", definition->name, problem);
    if (columns + f->which.bound_count != definition->parameter_count)
        plan_fail(p, IMPEL_E_TYPE, "%s has %zu parameter%s, but it is given %zu from the elements and %d bound",
                  definition->name, definition->parameter_count, definition->parameter_count == 1 ? "" : "s", columns,
                  f->which.bound_count);
}

const impel_expr *plan_call(plan *p, const closure *f, const impel_tuple *in)
{
    const impel_definition *definition = f->which.definition;
    check_signature(p, f, in->count);
    if (p->error.status)
        return in->column[0];
    const impel_expr *args[IMPEL_MAX_PARAMETERS];
    size_t k = 0;
    for (; k < in->count; k++)
        args[k] = pass_element(p, definition, k, in->column[k]);
    for (const node *bound = f->bound; k < definition->parameter_count; k++, bound = next_sibling(bound))
        args[k] = bound->kind == NODE_POINTER ? pass_range(p, definition, k, (const pointer_node *)bound)
                                              : pass_value(p, definition, k, bound);
    give_identity(definition);
    plan_expr *t = plan_new_expr(p, IMPEL_EXPR_CALL, result_type(definition), k, args);
    t->expr.function = definition;
    return &t->expr;
}

const impel_expr *plan_own_call(plan *p, const impel_fn *fn, const impel_tuple *in)
{
    return plan_call(p, &(closure){function_of(fn)->which, (const node *)function_of(fn)->bound}, in);
}

static const impel_expr *only_column(plan *p, const impel_tuple *tuple)
{
    if (tuple->count != 1)
        plan_fail(p, IMPEL_E_TYPE, "it gives %zu columns, where one truth value is needed", tuple->count);
    return tuple->column[0];
}

void plan_apply(plan *p, const closure *f, const impel_tuple *in, impel_tuple *out)
{
    out->column[0] = in->column[0];
    out->count = 1;
    if (f->which.definition && f->which.definition->result.kind == IMPEL_VOID)
        plan_fail(p, IMPEL_E_TYPE, "%s is an action, which has no result; only impel_for_each takes one",
                  f->which.definition->name);
    if (p->error.status)
        return;
    if (f->which.definition)
        out->column[0] = plan_call(p, f, in);
    else
        plan_apply_builtin(p, &f->which, f->bound, in, out);
    for (int i = 0; i < f->which.negations; i++)
        *out = tuple_of(plan_negation(p, only_column(p, out)));
}

void plan_function(plan *p, const impel_fn *fn, const char *argument, const impel_tuple *in, impel_tuple *out)
{
    closure f;
    plan_closure(p, fn, argument, &f);
    plan_apply(p, &f, in, out);
}

const impel_expr *plan_predicate(plan *p, const impel_fn *fn, const char *argument, const impel_tuple *in)
{
    impel_tuple result;
    plan_function(p, fn, argument, in, &result);
    return plan_truth(p, only_column(p, &result));
}

const impel_expr *plan_equality(plan *p, const impel_value *value, const char *argument, const impel_tuple *in)
{
    const char *problem = value_problem(value_of(value));
    p->argument = argument;
    if (problem) {
        plan_fail(p, IMPEL_E_ARGUMENT, "%s", problem);
        return plan_placeholder(p);
    }
    uint64_t bound[(sizeof(node) + IMPEL_MAX_VALUE_SIZE) / 8];
    write_value_node(bound, NODE_CONSTANT, value_of(value));
    impel_tuple result;
    plan_apply(p, &(closure){{.operation = IMPEL_EQUAL_TO, .bound_count = 1}, (const node *)bound}, in, &result);
    return only_column(p, &result);
}

impel_tuple plan_compared_pair(plan *p, const callee *which, const impel_tuple *left, const impel_tuple *right)
{
    impel_tuple pair = *left;
    if (left->count + right->count > IMPEL_MAX_COLUMNS)
        plan_fail(p, IMPEL_E_ARGUMENT,
                  "a zip that is sorted or compared has at most %d columns, not %zu; impel_as makes it one struct",
                  IMPEL_MAX_COLUMNS / 2, left->count);
    tuple_extend(p, &pair, right);
    if (left->count != right->count && !which->definition)
        plan_fail(p, IMPEL_E_TYPE, "it is given %zu columns to compare with %zu", left->count, right->count);
    return pair;
}

const impel_expr *plan_compare(plan *p, const impel_fn *fn, const char *argument, const impel_tuple *left,
                               const impel_tuple *right)
{
    impel_tuple result;
    p->argument = argument;
    const impel_tuple pair = plan_compared_pair(p, &function_of(fn)->which, left, right);
    plan_function(p, fn, argument, &pair, &result);
    const impel_expr *e = only_column(p, &result);
    const impel_definition *definition = function_of(fn)->which.definition;
    const impel_type returned = definition ? definition->result : e->type;
    if (returned.kind != IMPEL_BOOL && !p->error.status)
        plan_fail(p, IMPEL_E_TYPE, "a comparison must return bool, but %s%s returns %s; %s", definition ? "" : "impel_",
                  definition ? definition->name : impel_operation_traits(function_of(fn)->which.operation)->name,
                  name_of(returned).text,
                  definition ? "return a < b or a == b, not a difference as for qsort" : "are two functions swapped?");
    return e;
}

const impel_expr *plan_relation(plan *p, const impel_fn *fn, const char *argument, const impel_tuple *keys)
{
    impel_tuple left = {0};
    impel_tuple right = {0};
    plan_operands(p, keys, 0, &left);
    plan_operands(p, keys, 1, &right);
    return plan_compare(p, fn, argument, &left, &right);
}

/* Turns a column of memory, which may lie behind indices, into the addresses of its elements. */
static void take_address(plan *p, const impel_definition *f, size_t k, const impel_expr *e)
{
    const impel_type elements = e->type;
    for (; e->kind == IMPEL_EXPR_GATHER; e = e->args[0])
        plan_edit_expr(p, e)->expr.type = type_of_kind(IMPEL_POINTER);
    if (e->kind != IMPEL_EXPR_MEMORY) {
        plan_fail(p, IMPEL_E_TYPE, "parameter %zu of %s is a pointer, but its column is not memory", k + 1, f->name);
        return;
    }
    plan_expr *t = plan_edit_expr(p, e);
    check_pointer(p, f, k, elements, t->use.writable);
    t->expr.kind = IMPEL_EXPR_ADDRESS;
    t->expr.type = type_of_kind(IMPEL_POINTER);
    t->use.writes = f->parameters[k].writes;
    t->use.partly = true;
}

const impel_expr *plan_call_in_place(plan *p, const closure *f, const impel_tuple *in)
{
    const impel_definition *definition = f->which.definition;
    check_signature(p, f, in->count);
    for (size_t k = 0; k < in->count && !p->error.status; k++) {
        const impel_parameter *parameter = &definition->parameters[k];
        const bool holds_pointers = in->column[k]->type.kind == IMPEL_POINTER;
        if (parameter->type.kind == IMPEL_POINTER && !holds_pointers)
            take_address(p, definition, k, in->column[k]);
    }
    return plan_call(p, f, in);
}

const impel_expr *plan_action(plan *p, const impel_fn *fn, const char *argument, const impel_tuple *in)
{
    closure f;
    if (!plan_closure(p, fn, argument, &f))
        return in->column[0];
    const impel_definition *definition = f.which.definition;
    if (!definition || definition->result.kind != IMPEL_VOID || f.which.negations) {
        plan_fail(p, IMPEL_E_TYPE,
                  "it has a result, which would be lost; define it with IMPEL_ACTION, or use impel_transform");
        return in->column[0];
    }
    return plan_call_in_place(p, &f, in);
}
