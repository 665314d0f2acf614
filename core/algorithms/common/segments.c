#include "core/algorithms/common/segments.h"
#include "core/plan/expression.h"
#include "core/plan/lower_argument.h"
#include "core/plan/lower_number.h"
#include "core/plan/lower_operator.h"
#include "core/plan/lower_order.h"
#include "core/plan/lower_store.h"

static bool rise_evenly(const impel_tuple *given, size_t length, size_t n, even_segments *even)
{
    const impel_expr *e = given->column[0];
    if (given->count != 1 || e->kind != IMPEL_EXPR_INDEX || length < 2 || e->stride <= 0)
        return false;
    *even = (even_segments){length - 1, e->offset, (size_t)e->stride};
    return even->first <= n && even->count <= (n - even->first) / even->length &&
           holds_up_to(e->type, even->first + even->count * even->length);
}

bool plan_even_segments(plan *p, const impel_range *offsets, size_t n, even_segments *even)
{
    impel_tuple given;
    plan_inspect(p, range_of(offsets), "offsets", &given);
    return !p->error.status && rise_evenly(&given, range_length(range_of(offsets)), n, even);
}

/* Lowers the argument, which has one column of offsets or two of bounds, and returns its length. */
static size_t plan_given_segments(plan *p, const impel_range *offsets, size_t n, impel_tuple *given)
{
    const size_t length = plan_input(p, offsets, "offsets", given);
    p->checks.arguments[IMPEL_FAULT_OFFSETS] = "offsets";
    if (given->count > 2 || !is_integer(given->column[0]->type) || !is_integer(given->column[given->count - 1]->type))
        plan_fail(p, IMPEL_E_TYPE, "they must be integers");
    /* Even offsets that leave the elements would be stored to be checked, and there can be any number of them. */
    const impel_expr *e = given->column[0];
    if (!p->error.status && given->count == 1 && length >= 2 && e->kind == IMPEL_EXPR_INDEX && e->stride > 0 &&
        e->type.size == sizeof(uint64_t) && !rise_evenly(given, length, n, &(even_segments){0}))
        plan_fail(p, IMPEL_E_RANGE, "%zu segments of length %zu do not lie within %zu elements", length - 1,
                  (size_t)e->stride, n);
    return length;
}

static const impel_expr *plan_as_positions(plan *p, const impel_expr *e)
{
    const impel_tuple one = tuple_of(e);
    return plan_positions(p, &one);
}

static bool is_array_of_positions(const impel_expr *e)
{
    return impel_expr_contiguous(e) && is_integer(e->type) && e->type.size >= sizeof(uint32_t) &&
           !is_wide_integer(e->type);
}

/* Returns `count` integers as an array that a primitive can read, which is a temporary unless they are one already. */
static const impel_expr *plan_array_of_positions(plan *p, const impel_expr *e, size_t count)
{
    if (is_array_of_positions(e))
        return e;
    impel_tuple held = tuple_of(plan_as_positions(p, e));
    plan_hold(p, count, &held);
    return held.column[0];
}

static void plan_offsets_check(plan *p, const impel_expr *bad)
{
    const impel_tuple nowhere = tuple_of(plan_placeholder(p)), tested = tuple_of(bad);
    plan_guard(p, bad, IMPEL_FAULT_OFFSETS, &plan_copy(p, 1, "offsets", &nowhere, &tested)->out);
}

/* Adds the steps that check that each of the bounds lies between the one before it and the one after it. Returns a bool
 * that says at every position whether they all do. */
static const impel_expr *plan_bounds_in_order(plan *p, const impel_range *offsets, size_t count, size_t n,
                                              const impel_tuple *given)
{
    impel_tuple again;
    plan_reread(p, offsets, "offsets", (slice){0, 1, count}, &again);
    const impel_type u64 = type_of_kind(IMPEL_U64);
    const impel_expr *after = plan_index(p, u64, 1, 1), *all = plan_size(p, count);
    const impel_expr *next = plan_gather(p, plan_as_positions(p, again.column[0]),
                                         plan_builtin(p, IMPEL_MINIMUM, after, plan_size(p, count - 1)), count);
    const impel_expr *limit = plan_choose(p, plan_builtin(p, IMPEL_LESS, after, all), next, plan_size(p, n));
    const impel_expr *bad =
        plan_builtin(p, IMPEL_BIT_OR, plan_builtin(p, IMPEL_LESS, given->column[1], given->column[0]),
                     plan_builtin(p, IMPEL_LESS, limit, given->column[1]));
    const impel_expr *first_bad = plan_temporary(p, u64, 1);
    plan_step(p, STEP_FIND)->find = (impel_find_task){count, bad, first_bad};
    const impel_expr *good = plan_builtin(p, IMPEL_EQUAL_TO, plan_alias(p, first_bad, 0, 0), all);
    plan_offsets_check(p, plan_negation(p, good));
    return good;
}

/* The offsets of segments with bounds are the running sums of their lengths. A device goes on to the next step whatever
 * one finds, so segments that should be in order and are not all become empty. */
static impel_bounds plan_packed_bounds(plan *p, const impel_range *offsets, size_t count, size_t n,
                                       const impel_tuple *given, segment_order order)
{
    const impel_expr *packed = plan_temporary(p, type_of_kind(IMPEL_U64), count + 1);
    if (count == 0 || count == SIZE_MAX || p->error.status)
        return (impel_bounds){count, packed, packed};
    const impel_tuple both = {2, {plan_as_positions(p, given->column[0]), plan_as_positions(p, given->column[1])}};
    const impel_expr *zero = plan_size(p, 0), *length = plan_builtin(p, IMPEL_MINUS, both.column[1], both.column[0]);
    if (order == SEGMENTS_IN_ORDER)
        length = plan_choose(p, plan_bounds_in_order(p, offsets, count, n, &both), length, zero);
    plan_result(p, packed, zero);
    impel_scan_task task = {.n = count, .in = tuple_of(length)};
    const impel_tuple ends = tuple_of(plan_alias(p, packed, 1, 1));
    const impel_fn plus = impel_plus;
    plan_operator(p, &plus, NULL, &ends, &task.in, &task.op, &task.init);
    plan_operand_sink(p, "offsets", &ends, &task.in, &task.out);
    plan_step(p, STEP_SCAN)->scan = task;
    return (impel_bounds){count, packed, plan_array_of_positions(p, given->column[0], count)};
}

impel_bounds plan_bounds(plan *p, const impel_range *offsets, size_t n, segment_order order)
{
    impel_tuple given;
    even_segments even;
    const size_t length = plan_given_segments(p, offsets, n, &given);
    const size_t count = given.count == 1 && length ? length - 1 : length;
    if (n + count < n)
        plan_fail(p, IMPEL_E_RANGE, "their number and the input's length add up to more than a size_t holds");
    if (given.count == 2)
        return plan_packed_bounds(p, offsets, count, n, &given, order);
    if (rise_evenly(&given, length, n, &even))
        return (impel_bounds){count, plan_index(p, type_of_kind(IMPEL_U64), even.first, even.length), NULL};
    if (length == 1) /* No primitive runs to check it. */
        plan_offsets_check(p, plan_builtin(p, IMPEL_LESS, plan_size(p, n), plan_positions(p, &given)));
    return (impel_bounds){count, plan_array_of_positions(p, given.column[0], length), NULL};
}

/* Lowers the offsets from the first on and from the second on as unsigned numbers, and returns the most that one may
 * be. An array is read as it lies, and a negative number then looks too large. Anything else is computed once, into
 * `held`. */
static uint64_t plan_offset_pairs(plan *p, const impel_range *offsets, size_t count, impel_tuple *held,
                                  const impel_expr **later)
{
    const impel_type type = held->column[0]->type;
    if (!is_array_of_positions(held->column[0])) {
        *held = tuple_of(plan_positions(p, held));
        plan_hold(p, count, held);
        *later = plan_alias(p, held->column[0], 1, 1);
        return UINT64_MAX;
    }
    impel_tuple rest;
    plan_reread(p, offsets, "offsets", (slice){1, 1, count - 1}, &rest);
    *later = rest.column[0];
    plan_edit_expr(p, held->column[0])->expr.type = plan_edit_expr(p, *later)->expr.type =
        integer_type(type.size, false);
    return UINT64_MAX >> (64 - 8 * type.size + is_signed_integer(type));
}

/* The host stops at a fault, so it only has to look. There are at least two offsets. Returns them as an array of u64.
 */
static const impel_expr *plan_checked_offsets(plan *p, const impel_range *offsets, impel_tuple held, size_t count,
                                              size_t n)
{
    const impel_expr *later = NULL;
    const uint64_t most = plan_offset_pairs(p, offsets, count, &held, &later);
    const impel_tuple nowhere = tuple_of(plan_placeholder(p));
    const impel_expr *limit = plan_cast(p, plan_size(p, n < most ? n : most), later->type);
    impel_copy_task *check = plan_copy(p, count - 1, "offsets", &nowhere, &held);
    check->mask = plan_builtin(p, IMPEL_BIT_OR, plan_builtin(p, IMPEL_LESS, later, held.column[0]),
                               plan_builtin(p, IMPEL_LESS, limit, later));
    plan_guard(p, plan_constant(p, check->mask->type, &(bool){true}), IMPEL_FAULT_OFFSETS, &check->out);
    if (later->type.size != sizeof(uint64_t)) {
        held = tuple_of(plan_positions(p, &held));
        plan_hold(p, count, &held);
    }
    return held.column[0];
}

/* A device goes on to the next step whatever this one finds. So that step gets the running maximum of the offsets, cut
 * off at n, which is safe; and the offsets were right if that changed none. */
impel_bounds plan_checked_bounds(plan *p, const impel_range *offsets, size_t n)
{
    impel_tuple given;
    impel_tuple again;
    const size_t count = plan_given_segments(p, offsets, n, &given);
    if (given.count == 2)
        return plan_packed_bounds(p, offsets, count, n, &given, SEGMENTS_IN_ORDER);
    if (!p->on_device && count > 1)
        return (impel_bounds){count - 1, plan_checked_offsets(p, offsets, given, count, n), NULL};

    impel_scan_task task = {.n = count};
    plan_reread(p, offsets, "offsets", (slice){0, 1, task.n}, &again);
    task.in = tuple_of(plan_builtin(p, IMPEL_MINIMUM, plan_positions(p, &given), plan_size(p, n)));

    const impel_tuple safe = tuple_of(plan_temporary(p, type_of_kind(IMPEL_U64), task.n));
    const impel_fn maximum = impel_maximum;
    impel_tuple running = {0};
    plan_operator(p, &maximum, NULL, &safe, &task.in, &task.op, &task.init);
    plan_operands(p, &task.in, 0, &running);
    plan_sink(p, "offsets", &safe, &running, &task.out);
    plan_guard(p, plan_builtin(p, IMPEL_NOT_EQUAL_TO, running.column[0], plan_positions(p, &again)),
               IMPEL_FAULT_OFFSETS, &task.out);
    plan_step_if(p, count > 0, STEP_SCAN)->scan = task;
    return (impel_bounds){task.n ? task.n - 1 : 0, safe.column[0], NULL};
}

impel_tuple plan_position_operands(plan *p)
{
    const impel_expr *like = plan_size(p, 0);
    impel_tuple operands = {0};
    plan_operands(p, &(impel_tuple){2, {like, like}}, 0, &operands);
    return operands;
}

impel_sink *plan_expansion(plan *p, size_t n, const impel_bounds *bounds)
{
    impel_expand_task *task = &plan_step_if(p, bounds->count > 0, STEP_EXPAND)->expand;
    task->n = n;
    task->bounds = *bounds;
    task->out.count = 0;
    return &task->out;
}

/* Returns, for the sink of an expansion, where the element lies among the segments when they are laid end to end. */
static const impel_expr *plan_packed_position(plan *p, const impel_bounds *bounds)
{
    const impel_tuple operands = plan_position_operands(p);
    return plan_builtin(p, IMPEL_PLUS, plan_gather(p, bounds->offsets, operands.column[0], bounds->count + 1),
                        operands.column[1]);
}

/* Adds to the sink the stores that put a tuple into new temporaries, at `packed` unless that is NULL. */
static void plan_packing(plan *p, size_t n, const impel_expr *packed, impel_tuple *tuple, impel_sink *sink)
{
    const impel_tuple given = *tuple;
    for (size_t c = 0; c < given.count; c++)
        tuple->column[c] = plan_temporary(p, given.column[c]->type, n);
    const impel_tuple targets = packed ? plan_gathered(p, tuple, packed, n) : *tuple;
    plan_more_stores(p, p->argument, &targets, &given, sink);
}

void plan_sorted_segments(plan *p, const sorting *how, const impel_bounds *bounds, keyed_tuples *tuples)
{
    const impel_expr *packed = bounds->begins ? plan_packed_position(p, bounds) : NULL;
    impel_sink *sink = plan_expansion(p, how->n, bounds);
    plan_packing(p, how->n, packed, &tuples->keys, sink);
    plan_packing(p, how->n, packed, &tuples->values, sink);
    const sorting each = {how->n, how->less, true, {bounds->count, bounds->offsets}};
    if (!p->on_device && !p->error.status)
        plan_segment_order_test(
            p, (tested_order){how->less, plan_order(p, how->less, &tuples->keys).less, &tuples->keys, how->n},
            &each.segments);
    keyed_tuples unsorted = *tuples;
    plan_sort_in_place(p, &each, &unsorted, tuples);
}

void plan_picks(plan *p, size_t n, const keyed_tuples *in, const impel_expr *position, const keyed_tuples *out,
                impel_sink *sink)
{
    const impel_tuple keys = plan_gathered(p, &in->keys, position, n);
    const impel_tuple values = plan_gathered(p, &in->values, position, n);
    plan_sink(p, out->keys_name, &out->keys, &keys, sink);
    if (values.count)
        plan_more_stores(p, out->values_name, &out->values, &values, sink);
}

void plan_sort_within_bounds(plan *p, const sorting *how, const impel_bounds *bounds, keyed_tuples *in,
                             const keyed_tuples *out)
{
    plan_sorted_segments(p, how, bounds, in);
    const impel_expr *packed = plan_packed_position(p, bounds);
    plan_picks(p, how->n, in, packed, out, plan_expansion(p, how->n, bounds));
}
