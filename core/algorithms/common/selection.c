#include "core/algorithms/common/selection.h"

#include "core/algorithms/common/select.h"
#include "core/plan/expression.h"
#include "core/plan/lower_argument.h"
#include "core/plan/lower_function.h"
#include "core/plan/lower_number.h"
#include "core/plan/lower_order.h"
#include "core/plan/lower_store.h"
#include "core/plan/overlap.h"
#include "core/plan/random.h"

#include <math.h>

enum {
    HOST_SAMPLING = 1 << 13, /* Below these lengths a plain sort is as fast. */
    DEVICE_SAMPLING = 1 << 21,
    LEAST_SAMPLING = 64,
    MOST_COLUMNS = 3 /* Comparisons of keys with more columns would outgrow a plan. */
};

bool sampling_pays(const plan *p, size_t n, const impel_tuple *keys)
{
    const size_t usual = p->on_device ? DEVICE_SAMPLING : HOST_SAMPLING;
    return n >= LEAST_SAMPLING && n >= (p->threshold == SIZE_MAX ? usual : p->threshold) &&
           keys->count <= MOST_COLUMNS && keys_fit_primitive(p, keys) && p->expr_count <= IMPEL_MAX_EXPRESSIONS / 4;
}

static size_t square_root(size_t n)
{
    return (size_t)sqrt((double)n);
}

typedef struct sample {
    size_t n;
    const impel_fn *less;
    const impel_tuple *like;
    int direction; /* It means what it does in an impel_order. */
    size_t count;
    size_t expected;        /* The wanted element should fall here in the sample. */
    size_t margin;          /* It is five standard deviations of that, and more near the ends. */
    const impel_expr *keys; /* They are packed and sorted. */
    const impel_expr *positions;
} sample;

static sample plan_sample(plan *p, const selection *wanted, const impel_tuple *like)
{
    const size_t n = wanted->n;
    sample s = {n, wanted->less, like, .count = smaller(8 * square_root(n), n / 4)};
    s.direction = like->count == 1 ? plan_order(p, s.less, like).direction : 0;
    s.expected = smaller((size_t)((double)wanted->nth / (double)n * (double)s.count), s.count - 1);
    s.margin = smaller(5 * square_root(s.expected * (s.count - s.expected) / s.count) + 16, s.count / 8);

    impel_tuple keys;
    const impel_expr *positions = plan_sampled_positions(p, n, s.count);
    plan_reread(p, wanted->keys, p->argument, (slice){0, 1, n}, &keys);
    keys = plan_gathered(p, &keys, positions, n);
    impel_tuple held = {2, {plan_packed(p, &keys), plan_cast(p, positions, position_type(n))}};
    plan_hold(p, s.count, &held);
    s.keys = held.column[0];
    s.positions = held.column[1];
    plan_sort_step(p, &(sorting){s.count, s.less, .stable = true}, s.keys, like, s.positions);
    return s;
}

static const impel_expr *plan_bool(plan *p, bool truth)
{
    return plan_constant(p, type_of_kind(IMPEL_BOOL), &truth);
}

/* These return whether a is less than b, or else equivalent and at a position below `at`. Built-ins would take six
 * passes over a CPU's tile for it. */
#define INTEGER_LESS(a, b) ((a) < (b))
#define FLOATING_LESS(a, b) (!((b) <= (a)) & ((a) == (a)))
#define SORTS_BEFORE(name, T, LESS)                                        \
    IMPEL_FUNCTION(bool, name, (T a, T b, uint32_t position, uint32_t at), \
                   { return LESS(a, b) | ((position < at) & !LESS(b, a)); })
SORTS_BEFORE(i32_before, int32_t, INTEGER_LESS);
SORTS_BEFORE(u32_before, uint32_t, INTEGER_LESS);
SORTS_BEFORE(i64_before, int64_t, INTEGER_LESS);
SORTS_BEFORE(u64_before, uint64_t, INTEGER_LESS);
SORTS_BEFORE(f32_before, float, FLOATING_LESS);
SORTS_BEFORE(f64_before, double, FLOATING_LESS);

/* Returns the one of those that suits, or NULL. A device fuses the built-ins itself. */
static const impel_fn *fused_comparison(const plan *p, const sample *s)
{
    static const impel_fn *const by_kind[IMPEL_KIND_COUNT] = {
        [IMPEL_I32] = &i32_before, [IMPEL_U32] = &u32_before, [IMPEL_I64] = &i64_before,
        [IMPEL_U64] = &u64_before, [IMPEL_F32] = &f32_before, [IMPEL_F64] = &f64_before};
    return s->direction && !p->on_device && s->n <= UINT32_MAX ? by_kind[s->keys->type.kind] : NULL;
}

/* Returns whether an element sorts before the sample's element `at`. All do if that is past the end. */
static const impel_expr *plan_sorts_before(plan *p, const sample *s, size_t at)
{
    if (at >= s->count)
        return plan_bool(p, true);
    const impel_tuple pivot = plan_unpacked(p, plan_alias(p, s->keys, at, 0), s->like);
    const impel_expr *position = plan_own_positions(p, s->n);
    const impel_expr *pivot_position = plan_alias(p, s->positions, at, 0);
    const impel_fn *fused = fused_comparison(p, s);
    if (fused) {
        const impel_expr *keys[] = {s->like->column[0], pivot.column[0]};
        return plan_own_call(
            p, fused, &(impel_tuple){4, {keys[s->direction < 0], keys[s->direction > 0], position, pivot_position}});
    }
    const impel_expr *earlier = plan_builtin(p, IMPEL_LESS, position, pivot_position);
    const impel_expr *tied =
        plan_builtin(p, IMPEL_BIT_AND, earlier, plan_negation(p, plan_less(p, s->less, &pivot, s->like)));
    return plan_builtin(p, IMPEL_BIT_OR, plan_less(p, s->less, s->like, &pivot), tied);
}

typedef struct keeping {
    size_t n;
    const impel_tuple *in;
    const impel_tuple *out;
    const impel_tuple *rest; /* The other elements go here, unless it is NULL. */
} keeping;

/* Adds a step that copies the elements where `keep` is true, and stores their number in the temporary `count`. */
static planned_step *plan_keeping_step(plan *p, const keeping *k, const impel_expr *keep, const impel_expr *count)
{
    impel_select_task task = select_task(k->n, k->in, keep);
    plan_operand_sink(p, p->argument, k->out, k->in, &task.out);
    if (k->rest)
        plan_operand_sink(p, p->argument, k->rest, k->in, &task.rejects);
    task.count = count;
    planned_step *step = plan_step(p, STEP_SELECT);
    step->select = task;
    return step;
}

/* Does the same, and returns their number. */
static const impel_expr *plan_keeping(plan *p, const keeping *k, const impel_expr *keep)
{
    const impel_expr *count = plan_temporary(p, type_of_kind(IMPEL_U64), 1);
    plan_keeping_step(p, k, keep, count);
    return plan_alias(p, count, 0, 0);
}

/* Returns a step's length, which is n if `runs` is true and otherwise 0. */
static const impel_expr *plan_length_if(plan *p, const impel_expr *runs, size_t n)
{
    impel_tuple length = tuple_of(plan_choose(p, runs, plan_size(p, n), plan_size(p, 0)));
    plan_hold(p, 1, &length);
    return length.column[0];
}

/* Keeps the elements that sort before a pivot beyond the wanted one, and returns their number. Positions must break
 * ties only if the pivot repeats in the sample. A host pays nothing for a step of length 0, so there the plan has a
 * step for each case, and only one of them gets the elements. */
static const impel_expr *plan_keeping_least(plan *p, const sample *s, const keeping *k)
{
    const size_t at = s->expected + s->margin;
    const impel_expr *before = plan_sorts_before(p, s, at);
    if (p->on_device || at >= s->count || s->like->count > 1)
        return plan_keeping(p, k, before);
    const impel_tuple pivot = tuple_of(plan_alias(p, s->keys, at, 0));
    const impel_tuple previous = tuple_of(plan_alias(p, s->keys, at - 1, 0));
    const impel_expr *distinct = plan_less(p, s->less, &previous, &pivot);
    const impel_expr *if_distinct = plan_length_if(p, distinct, s->n);
    const impel_expr *if_repeated = plan_length_if(p, plan_negation(p, distinct), s->n);
    const impel_expr *count = plan_temporary(p, type_of_kind(IMPEL_U64), 1);
    plan_keeping_step(p, k, plan_less(p, s->less, s->like, &pivot), count)->length = if_distinct;
    plan_keeping_step(p, k, before, count)->length = if_repeated;
    return plan_alias(p, count, 0, 0);
}

/* Adds a sort of the temporaries from `first` to before `end`, or of all of them if `missed`. */
static void plan_sort_between(plan *p, const sample *s, const impel_tuple *held, const impel_expr *first,
                              const impel_expr *end, const impel_expr *missed)
{
    const impel_expr *is_end = plan_index(p, type_of_kind(IMPEL_U64), 0, 1);
    impel_tuple offsets = tuple_of(plan_choose(p, missed, plan_index(p, is_end->type, 0, s->n),
                                               plan_choose(p, plan_truth(p, is_end), end, first)));
    plan_hold(p, 2, &offsets);
    plan_sort_step(p, &(sorting){s->n, s->less, true, {1, offsets.column[0]}}, held->column[0], s->like,
                   held->count > 1 ? held->column[1] : NULL);
}

void plan_least(plan *p, const selection *wanted, keyed_tuples *tuples)
{
    const size_t n = wanted->n;
    const sample s = plan_sample(p, wanted, &tuples->keys);
    impel_tuple in = tuple_of(plan_packed(p, &tuples->keys));
    if (tuples->values.count)
        tuple_append(p, &in, plan_own_positions(p, n));
    impel_tuple held = in;
    for (size_t c = 0; c < in.count; c++)
        held.column[c] = plan_temporary(p, in.column[c]->type, n);
    const impel_expr *count = plan_keeping_least(p, &s, &(keeping){n, &in, &held, NULL});
    const impel_expr *missed = plan_builtin(p, IMPEL_LESS, count, plan_size(p, wanted->nth));
    plan_copy(p, n, p->argument, &held, &in)->mask = missed;
    plan_sort_between(p, &s, &held, plan_size(p, 0), count, missed);
    tuples->keys = plan_unpacked(p, held.column[0], &tuples->keys);
    if (tuples->values.count)
        tuples->values = plan_gathered(p, &tuples->values, held.column[1], n);
}

void plan_least_in_front(plan *p, const selection *wanted, impel_tuple *keys)
{
    const size_t n = wanted->n;
    const sample s = plan_sample(p, wanted, keys);
    const impel_tuple in = tuple_of(plan_packed(p, keys));
    const impel_tuple held = tuple_of(plan_temporary(p, in.column[0]->type, n));
    const impel_tuple back = tuple_of(plan_alias(p, held.column[0], n - 1, -1));
    const impel_expr *count = plan_keeping_least(p, &s, &(keeping){n, &in, &held, &back});
    plan_sort_between(p, &s, &held, plan_size(p, 0), count,
                      plan_builtin(p, IMPEL_LESS, count, plan_size(p, wanted->nth)));
    *keys = plan_unpacked(p, held.column[0], keys);
}

/* The elements before the lower pivot go to the front of a temporary, those from the upper one on to its back, and the
 * rest between them. */
void plan_around(plan *p, const selection *wanted, impel_tuple *keys)
{
    const size_t n = wanted->n;
    const sample s = plan_sample(p, wanted, keys);
    const impel_expr *low =
        s.expected > s.margin ? plan_sorts_before(p, &s, s.expected - s.margin) : plan_bool(p, false);
    const impel_expr *not_high =
        plan_builtin(p, IMPEL_BIT_OR, low, plan_sorts_before(p, &s, s.expected + s.margin + 1));
    const impel_tuple in = tuple_of(plan_packed(p, keys));
    const impel_tuple held = tuple_of(plan_temporary(p, in.column[0]->type, n));
    const impel_tuple back = tuple_of(plan_alias(p, held.column[0], n - 1, -1));
    const impel_expr *first = plan_keeping(p, &(keeping){n, &in, &held, NULL}, low);
    const impel_expr *end = plan_builtin(p, IMPEL_MINUS, plan_size(p, n),
                                         plan_keeping(p, &(keeping){n, &in, &back, NULL}, plan_negation(p, not_high)));
    const impel_tuple middle =
        plan_gathered(p, &held, plan_builtin(p, IMPEL_PLUS, plan_index(p, first->type, 0, 1), first), n);
    plan_keeping(p, &(keeping){n, &in, &middle, NULL}, plan_builtin(p, IMPEL_BIT_AND, not_high, plan_negation(p, low)));

    const impel_expr *nth = plan_size(p, wanted->nth);
    plan_sort_between(p, &s, &held, first, end,
                      plan_builtin(p, IMPEL_BIT_OR, plan_builtin(p, IMPEL_LESS, nth, first),
                                   plan_builtin(p, IMPEL_LESS_EQUAL, end, nth)));
    *keys = plan_unpacked(p, held.column[0], keys);
}
