/* These are the algorithms of impel/algorithms/aggregate.h. Each starts with a primitive that folds into tables. Its
 * fallback sorts the elements by their keys, and folds the runs. */
#include "core/algorithms/common/define.h"
#include "core/algorithms/common/key_word.h"
#include "core/algorithms/common/run_folds.h"
#include "core/algorithms/common/select.h"
#include "core/algorithms/common/sorting.h"
#include "core/plan/lower_number.h"
#include "core/plan/lower_operator.h"
#include "core/plan/lower_order.h"
#include "core/plan/lower_store.h"
#include "core/plan/overlap.h"
#include "core/plan/prefix.h"
#include "core/plan/reproducible_sum.h"

typedef struct aggregate_arguments {
    const impel_range *indices, *keys, *in, *stencil, *keys_out, *out;
    const impel_value *init;
    const impel_fn *op, *pred;
    size_t *count;
} aggregate_arguments;

/* Sorting */

/* Returns the columns that a sort must move in place of the accumulators `in`. */
static impel_tuple sources_of(const impel_tuple *in)
{
    impel_tuple sources = {0};
    for (size_t c = 0; c < in->count; c++)
        if (!impel_expr_uniform(in->column[c]))
            sources.column[sources.count++] = impel_expr_source(in->column[c]);
    return sources;
}

/* Widens `source` as `e` widens its own. */
static const impel_expr *plan_widening(plan *p, const impel_expr *e, const impel_expr *source)
{
    if (e == impel_expr_source(e))
        return source;
    const impel_expr *arg = plan_widening(p, e->args[0], source);
    return e->kind == IMPEL_EXPR_CAST ? plan_cast(p, arg, e->type) : plan_partial_sum(p, arg);
}

static void plan_with_sources(plan *p, impel_tuple *in, const impel_tuple *sources)
{
    for (size_t c = 0, next = 0; c < in->count && !p->error.status; c++)
        if (!impel_expr_uniform(in->column[c]))
            in->column[c] = plan_widening(p, in->column[c], sources->column[next++]);
}

/* Returns the count of the call's prefixes, as a step's length, or NULL if it has none. */
static const impel_expr *plan_prefix_length(plan *p, size_t n)
{
    return p->prefixes.ranges ? plan_length(p, n) : NULL;
}

/* These are the elements of a grouping whose key is one unsigned integer. */
typedef struct rows {
    size_t n;
    const impel_expr *key;
    impel_tuple *in;
    const impel_expr *mask;   /* It may be NULL. */
    const impel_expr *length; /* Unless it is NULL, only so many of the n are rows. */
} rows;

/* Copies the rows that the mask keeps to the temporaries `held`, with their new positions if there is a third. */
static void plan_kept_rows(plan *p, rows *r, const impel_tuple *given, const impel_tuple *held)
{
    impel_tuple stored = r->mask ? (impel_tuple){0} : *given;
    if (r->mask)
        plan_operands(p, given, 0, &stored);
    if (held->count > given->count)
        tuple_append(p, &stored, plan_own_positions(p, r->n));
    if (!r->mask) {
        plan_copy(p, r->n, "in", held, &stored);
        plan_step_length(p, r->length);
        return;
    }
    impel_select_task task = select_task(r->n, given, r->mask);
    task.count = plan_temporary(p, type_of_kind(IMPEL_U64), 1);
    plan_sink(p, "in", held, &stored, &task.out);
    plan_step(p, STEP_SELECT)->select = task;
    plan_step_length(p, r->length);
    r->length = task.count;
}

/* Sorts a copy of the rows stably, and makes them what reads that copy. The columns of a value are packed, so that they
 * move together or are gathered from one place. */
static void plan_sorted_rows(plan *p, rows *r)
{
    impel_tuple sources = sources_of(r->in);
    const impel_expr *value = sources.count ? plan_packed(p, &sources) : NULL;
    const size_t size = value ? value->type.size : 1;
    const impel_tuple given = {value ? 2 : 1, {r->key, value}};
    impel_tuple held = given;
    for (size_t c = 0; c < given.count; c++)
        held.column[c] = plan_temporary(p, given.column[c]->type, r->n);
    if (size > IMPEL_MAX_SORT_VALUE || size & (size - 1))
        tuple_append(p, &held, plan_temporary(p, position_type(r->n), r->n));
    const impel_tuple keys = tuple_of(held.column[0]);
    if (p->on_device && (r->mask || r->length)) {
        const impel_tuple greatest = tuple_of(plan_constant(p, r->key->type, &(uint64_t){UINT64_MAX}));
        plan_copy(p, r->n, "in", &keys, &greatest);
    }
    plan_kept_rows(p, r, &given, &held);

    const impel_fn less = impel_less;
    const impel_expr *moved = value ? held.column[held.count - 1] : NULL;
    r->key = keys.column[0];
    plan_sort_step(p, &(sorting){r->n, &less, .stable = true}, r->key, &keys, moved);
    if (r->n > 1)
        plan_step_length(p, r->length);
    if (!value)
        return;
    const impel_tuple whole = tuple_of(held.column[1]);
    sources = plan_unpacked(p, held.count == 2 ? moved : plan_gathered(p, &whole, moved, r->n).column[0], &sources);
    plan_with_sources(p, r->in, &sources);
}

/* Grouping by key */

static void plan_groups_by_word(plan *p, impel_reduce_by_key_task *task, const impel_expr *word,
                                const impel_tuple *keys_out)
{
    task->differs = plan_words_differ(p, word);
    if (p->error.status)
        return;
    const impel_tuple key = plan_key_of_word(p, task->differs->args[0], &task->keys);
    plan_sink(p, "keys_out", keys_out, &key, &task->keys_out);
    task->keys = tuple_of(word);
    if (task->n == 0 || p->error.status)
        return;
    rows sorted = {task->n, word, &task->in, .length = plan_prefix_length(p, task->n)};
    plan_step(p, STEP_GROUP_REDUCE)->group_reduce = *task;
    plan_step_length(p, sorted.length);
    plan_fallback(p);
    plan_sorted_rows(p, &sorted);
    task->keys = tuple_of(sorted.key);
}

static void plan_groups_by_wide_key(plan *p, impel_reduce_by_key_task *task, const impel_tuple *keys_out)
{
    const impel_fn less = impel_less;
    task->differs = plan_order(p, &less, &task->keys).less;
    plan_operand_sink(p, "keys_out", keys_out, &task->keys, &task->keys_out);
    if (task->n == 0 || p->error.status)
        return;
    keyed_tuples sorted = {task->keys, sources_of(&task->in), "keys", "in"};
    plan_sorted_copy(p, &(sorting){task->n, &less, .stable = true}, &sorted);
    task->keys = sorted.keys;
    plan_with_sources(p, &task->in, &sorted.values);
}

static void plan_group_reduce(plan *p, const aggregate_arguments *a)
{
    impel_reduce_by_key_task task = {0};
    impel_tuple keys_out;
    impel_tuple out;
    task.n = plan_input(p, a->keys, "keys", &task.keys);
    for (size_t c = 0; c < task.keys.count; c++)
        if (!impel_type_traits(task.keys.column[c]->type)->is_ordered)
            plan_fail(p, IMPEL_E_TYPE, "a key is a real number or a zip of them, not %s",
                      name_of(task.keys.column[c]->type).text);
    plan_input_beside(p, a->in, "in", task.n, "keys", &task.in);
    plan_bounded_output(p, a->keys_out, "keys_out", task.n, &keys_out);
    plan_bounded_output(p, a->out, "out", task.n, &out);
    task.capacity = smaller(task.n, p->checks.capacity);
    plan_run_folds(p, a->op, "out", &out, &task);
    task.count = plan_count(p, a->count, "count");
    plan_overlap(p, OVERLAP_NONE);
    if (p->error.status)
        return;
    const impel_expr *word = plan_key_word(p, &task.keys);
    if (word)
        plan_groups_by_word(p, &task, word, &keys_out);
    else
        plan_groups_by_wide_key(p, &task, &keys_out);
    plan_counted_step(p, task.n > 0, STEP_REDUCE_BY_KEY, task.count)->reduce_by_key = task;
    if (word && task.n) {
        plan_step_length(p, plan_prefix_length(p, task.n));
        PLAN_UP_TO_COUNT(p, .in = {a->keys, a->in}, .first_step = p->step_count);
    }
}

ALGORITHM(impel_group_reduce, aggregate_arguments, plan_group_reduce, (keys, in, keys_out, out, op, count));

/* Grouping by index */

/* Returns the type in which a built-in takes an element if it goes on from a number of type `held`. Such a number must
 * come through unchanged where no element is added to it. */
static impel_type continuing_type(plan *p, impel_operation operation, impel_type in, impel_type held)
{
    const impel_operation_class category = impel_operation_traits(operation)->category;
    if (!is_number(in) || !is_number(held) || category == IMPEL_LOGICAL)
        return in;
    if (category != IMPEL_EXTREMUM && is_integer(in) && is_integer(held) && held.kind != IMPEL_BOOL)
        return in.size > held.size ? in : held;
    const impel_type both = exact_common_type(in, held);
    if (is_number(both))
        return both;
    if (is_integer(held))
        plan_fail(p, IMPEL_E_TYPE, "no type holds both its elements, %s, and every %s; cast the input",
                  name_of(held).text, name_of(in).text);
    return type_of_kind(is_complex(held) ? IMPEL_CF64 : IMPEL_F64);
}

/* Converts an element of the output to the type of an accumulator. */
static const impel_expr *plan_continued(plan *p, const impel_expr *held, const impel_expr *op)
{
    if (same_type(held->type, op->type))
        return held;
    if (adds_partial_sums(op) && is_number(held->type))
        return plan_partial_sum(p, plan_cast(p, held, summed_type(op->type)));
    if (op->kind == IMPEL_EXPR_BUILTIN ? !is_number(held->type) : !suits_parameter(held, op->type))
        plan_fail(p, IMPEL_E_TYPE, "it holds %s, but op combines %s", name_of(held->type).text, name_of(op->type).text);
    return plan_convert(p, held, op->type);
}

/* Lowers the operator for a call without an init, which starts from the output's elements. */
static void plan_continuation(plan *p, const aggregate_arguments *a, const impel_tuple *out,
                              impel_reduce_by_index_task *task)
{
    const callee *f = &function_of(a->op)->which;
    impel_tuple held;
    plan_reread(p, a->out, "out", (slice){0, 1, task->bins}, &held);
    if (held.count != task->in.count)
        plan_fail(p, IMPEL_E_TYPE, "it has %zu columns, but in has %zu", held.count, task->in.count);
    for (size_t c = 0; c < held.count && !f->definition && !p->error.status; c++) {
        const impel_type in = task->in.column[c]->type;
        const impel_type type = continuing_type(p, (impel_operation)f->operation, in, held.column[c]->type);
        if (!same_type(type, in))
            task->in.column[c] = plan_cast(p, task->in.column[c], type);
    }
    plan_operator(p, a->op, NULL, out, &task->in, &task->op, &task->start);
    p->argument = "out";
    for (size_t c = 0; c < held.count && !p->error.status; c++)
        tuple_append(p, &task->start, plan_continued(p, held.column[c], task->op.column[c]));
}

/* Returns a count that a step stores, which stays 0 if that step's own length proves to be 0. */
static const impel_expr *plan_cleared_count(plan *p)
{
    const impel_expr *count = plan_temporary(p, type_of_kind(IMPEL_U64), 1);
    plan_zero_count(p, count);
    return count;
}

/* Sorts the elements by their bins and folds each run. It returns the runs as rows, whose values it puts in `folds`. A
 * device goes on after a bad index and may then find any runs, so there a mask picks those that are bins. */
static rows plan_sorted_folds(plan *p, const impel_reduce_by_index_task *whole, impel_tuple *folds)
{
    impel_reduce_by_key_task task = {.n = whole->n, .in = whole->in, .op = whole->op};
    rows sorted = {task.n, whole->bin, &task.in, whole->mask, plan_prefix_length(p, task.n)};
    plan_sorted_rows(p, &sorted);
    task.keys = tuple_of(sorted.key);
    task.differs = plan_words_differ(p, sorted.key);
    /* For the same reason there may be a run even if there are no bins. */
    task.capacity = smaller(task.n, whole->bins ? whole->bins : 1);
    const impel_tuple bins = tuple_of(plan_temporary(p, sorted.key->type, task.capacity));
    *folds = task.in;
    for (size_t c = 0; c < folds->count; c++)
        folds->column[c] = plan_temporary(p, task.in.column[c]->type, task.capacity);
    rows runs = {task.capacity, bins.column[0], .in = folds};
    if (p->on_device) {
        const impel_tuple no_run = tuple_of(plan_cast(p, plan_size(p, whole->bins), runs.key->type));
        plan_copy(p, runs.n, "indices", &bins, &no_run);
        runs.mask = plan_builtin(p, IMPEL_LESS, runs.key, no_run.column[0]);
    } else {
        runs.length = task.count = plan_cleared_count(p);
    }
    plan_operand_sink(p, "indices", &bins, &task.keys, &task.keys_out);
    plan_operand_sink(p, "in", folds, &task.in, &task.out);
    plan_step(p, STEP_REDUCE_BY_KEY)->reduce_by_key = task;
    plan_step_length(p, sorted.length);
    return runs;
}

static void plan_fill(plan *p, const impel_reduce_by_index_task *task, const impel_tuple *out)
{
    const impel_tuple results = plan_results(p, 0, &task->op, &task->start, out);
    plan_copy(p, task->bins, "out", out, &results);
}

static void plan_bins_by_sorting(plan *p, const aggregate_arguments *a, const impel_reduce_by_index_task *task,
                                 const impel_tuple *out, bool continues)
{
    impel_tuple folds;
    impel_tuple totals;
    const rows runs = plan_sorted_folds(p, task, &folds);
    const impel_expr *bin = plan_cast(p, runs.key, type_of_kind(IMPEL_U64));
    const impel_tuple start = continues ? plan_gathered(p, &task->start, bin, task->bins) : task->start;
    const impel_tuple targets = plan_gathered(p, out, bin, task->bins);
    plan_combine(p, a->op, &start, &folds, &totals);
    totals = plan_results(p, task->n, &task->op, &totals, out);
    if (!continues)
        plan_fill(p, task, out);
    impel_copy_task *scatter = plan_copy(p, runs.n, "out", &targets, &totals);
    scatter->mask = runs.mask;
    scatter->in_place = continues;
    plan_step_length(p, runs.length);
}

static void plan_continued_bins(plan *p, const void *arguments, const impel_reduce_by_index_task *task,
                                const impel_tuple *out)
{
    plan_bins_by_sorting(p, arguments, task, out, true);
}

static void plan_reduce_by_index(plan *p, const aggregate_arguments *a)
{
    impel_reduce_by_index_task task = {.bins = range_length(range_of(a->out))};
    impel_tuple indices;
    impel_tuple out;
    task.n = plan_input(p, a->indices, "indices", &indices);
    const impel_expr *positions = plan_positions(p, &indices);
    task.bin = plan_gather(p, plan_own_positions(p, task.bins), positions, task.bins);
    plan_input_beside(p, a->in, "in", task.n, "indices", &task.in);
    if (a->stencil)
        task.mask = plan_criterion(p, (criterion){.pred = a->pred, .stencil = a->stencil}, task.n, "indices", NULL);
    plan_output(p, a->out, "out", task.bins, WRITE_ALL, &out);
    const bool continues = value_is_none(value_of(a->init));
    if (continues)
        plan_continuation(p, a, &out, &task);
    else
        plan_operator(p, a->op, a->init, &out, &task.in, &task.op, &task.start);
    if (!p->error.status && !impel_operator_commutes(&task.op) && task.op.column[0]->kind == IMPEL_EXPR_BUILTIN) {
        p->argument = "op";
        plan_fail(p, IMPEL_E_ARGUMENT, "impel_%s does not commute; impel_group_reduce keeps the elements' order",
                  impel_operation_traits(task.op.column[0]->operation)->name);
    }
    plan_result_sink(p, "out", &out, task.n, &task.op, &task.out);
    plan_overlap(p, OVERLAP_NONE);
    if (p->error.status)
        return;
    if (task.n == 0) {
        if (!continues)
            plan_fill(p, &task, &out);
        return;
    }
    if (task.bins >= 1 && task.bins <= IMPEL_MAX_TABLE_BINS) {
        plan_step(p, STEP_REDUCE_BY_INDEX)->reduce_by_index = task;
        plan_step_length(p, plan_prefix_length(p, task.n));
        plan_fallback(p);
        p->plan_bins_fallback = plan_continued_bins;
    }
    plan_bins_by_sorting(p, a, &task, &out, continues);
    PLAN_UP_TO_COUNT(p, .in = {a->indices, a->in, a->stencil}, .first_step = p->step_count);
}

ALGORITHM(impel_reduce_by_index, aggregate_arguments, plan_reduce_by_index, (indices, in, out, init, op));
ALGORITHM(impel_reduce_by_index_if, aggregate_arguments, plan_reduce_by_index,
          (indices, in, stencil, out, init, op, pred));
