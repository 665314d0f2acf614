/* Impel's side. Ranges and functions are built inside the timed call, as a program would build them. */
#include "bench.h"

#define DEFINE_FUNCTIONS(name, T)                               \
    IMPEL_FUNCTION(T, negate_##name, (T x), { return (T)-x; }); \
    IMPEL_FUNCTION(T, add_##name, (T a, T b), { return (T)(a + b); });
ELEMENTS(DEFINE_FUNCTIONS)

#define NEGATE(name, T) &negate_##name,
#define ADD(name, T) &add_##name,
static const impel_fn *const user_negate[] = {ELEMENTS(NEGATE)};
static const impel_fn *const user_add[] = {ELEMENTS(ADD)};

static impel_fn negate(const problem *p)
{
    return p->user_function ? *user_negate[p->type] : impel_negate;
}

static impel_fn add(const problem *p)
{
    return p->user_function ? *user_add[p->type] : impel_plus;
}

static impel_range output(const problem *p)
{
    return impel_span_on_typed(*p->policy, element_type(p->type), p->out, p->n, true);
}

static impel_status call(const problem *p, answer *a)
{
    const impel_policy policy = *p->policy;
    const impel_type type = element_type(p->type);
    const impel_range in = impel_span_on_typed(policy, type, (void *)(uintptr_t)p->in, p->n, false);
    switch (p->what) {
    case TASK_COPY:
        return impel_copy(policy, in, output(p));
    case TASK_TRANSFORM:
        return impel_transform(policy, in, output(p), negate(p));
    case TASK_REDUCE:
        return impel_reduce(policy, in, impel_span_typed(type, &a->sum, 1, true), impel_val(0), add(p));
    case TASK_SCAN:
        return impel_inclusive_scan(policy, in, output(p), add(p));
    case TASK_SCAN_BY_KEY:
        return impel_inclusive_scan_by_key(policy, impel_span_on(policy, p->keys, p->n), in, output(p), impel_equal_to,
                                           add(p));
    case TASK_FIND:
        return impel_find(policy, in, impel_val_typed(type, &p->needle), &a->index);
    case TASK_SCATTER:
        return impel_scatter(policy, in, impel_span_on(policy, p->map, p->n), output(p));
    case TASK_COPY_IF:
        return impel_copy_if(policy, in, output(p), impel_bind(impel_less, impel_val_typed(type, &p->pivot)),
                             &a->index);
    }
    return impel_fail(IMPEL_E_UNSUPPORTED, "unknown task");
}

static const char *run(const problem *p, answer *a)
{
    return call(p, a) ? impel_last_error() : NULL;
}

const contestant impel_contestant = {"impel", ~0u, ALL_TASKS, NULL, run};
