#include "core/plan/plan.h"

#include "core/device/scratch.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_key_t innermost_plan;
static bool has_key;
static bool may_be_unloaded;

void plans_expect_unloading(void)
{
    may_be_unloaded = true;
}

/* Plans are still in use if the thread was cancelled, or ended itself, inside one of the program's functions. */
static void free_plans(void *innermost)
{
    for (plan *p = innermost, *outer = NULL; p; p = outer) {
        outer = p->outer;
        if (p->in_use && p->borrowed)
            scratch_return(&host_device, p->borrowed);
        free(p);
    }
}

static void make_key(void)
{
    has_key = !may_be_unloaded && pthread_key_create(&innermost_plan, free_plans) == 0;
}

static plan *find_free_plan(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    plan *innermost = has_key ? pthread_getspecific(innermost_plan) : NULL;
    if (innermost && !innermost->in_use)
        return innermost;
    plan *made = aligned_alloc(_Alignof(plan), sizeof *made);
    if (!made)
        return NULL;
    made->outer = innermost;
    made->owned = has_key && pthread_setspecific(innermost_plan, made) == 0 && !innermost;
    return made;
}

plan *plan_take(void)
{
    plan *p = find_free_plan();
    if (!p)
        return NULL;
    if (impel_trace_level())
        impel_trace("path: plan");
    p->in_use = true;
    p->borrowed = NULL;
    p->on_device = p->has_temporaries = p->started = false;
    p->prefixes.ranges = 0;
    p->threshold = SIZE_MAX;
    p->error.status = IMPEL_OK;
    p->argument = "";
    p->checks = (deferred_checks){.capacity = SIZE_MAX};
    p->expr_count = p->link_count = p->constant_bytes = p->step_count = 0;
    p->fallback_step = p->wanted = 0;
    p->window = NULL;
    p->fallback_expr = SIZE_MAX;
    p->depth = 0;
    return p;
}

void plan_return(plan *p)
{
    p->in_use = false;
    if (p->owned)
        return;
    if (p->outer)
        pthread_setspecific(innermost_plan, p->outer);
    free(p);
}

void plan_fail(plan *p, impel_status status, const char *format, ...)
{
    if (p->error.status)
        return;
    char cause[sizeof p->error.message];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    carry_error(&p->error, status, "%s: %s", p->argument, cause);
}

planned_step *plan_step(plan *p, step_kind kind)
{
    if (p->step_count == PLAN_STEPS) {
        plan_fail(p, IMPEL_E_ARGUMENT, "the call needs more than %d steps; use fewer columns", PLAN_STEPS);
        return &p->dropped;
    }
    planned_step *step = &p->steps[p->step_count++];
    step->kind = kind;
    step->length = NULL;
    return step;
}
