#include "core/run/execute.h"

#include "core/plan/window.h"
#include "core/run/managed.h"
#include "core/run/pipeline.h"
#include "core/run/report.h"
#include "core/run/staging.h"
#include "core/run/wait.h"

#include <stdlib.h>

/* Returns the name of the step's primitive if the backend lacks it, and otherwise NULL. */
static const char *missing_primitive(const job *j, const planned_step *step)
{
    const impel_backend_table *table = &j->base->table;
#define IF_MISSING(KIND, name, task) [STEP_##KIND] = table->name ? NULL : #name,
    const char *const missing[] = {IMPEL_PRIMITIVES(IF_MISSING)};
    return missing[step->kind];
}

/* Fails before any work starts if a device lacks a primitive that the plan cannot do without. The host has the serial
 * one for each. */
static impel_status check_primitives(const job *j, const plan *work)
{
    const bool cannot_wait = work->prefixes.ranges || j->shared.capturing;
    for (size_t i = 0; i < work->step_count; i++)
        if (work->steps[i].length && cannot_wait && !j->where->devices->reads_lengths)
            return impel_fail(IMPEL_E_UNSUPPORTED, "backend '%s' cannot read a length from its device",
                              j->base->table.name);
        else if (i + 1 != work->fallback_step && missing_primitive(j, &work->steps[i]))
            return impel_fail(IMPEL_E_UNSUPPORTED, "backend '%s' has no %s primitive", j->base->table.name,
                              missing_primitive(j, &work->steps[i]));
    return IMPEL_OK;
}

/* Gives a step its true length, unless the device reads that itself. No device does for a sort, which takes all its
 * elements if the host may not wait. */
static impel_status settle_length(const job *j, planned_step *step)
{
    const device_record *where = j->where;
    const bool reads_lengths = where->devices && where->devices->reads_lengths;
    if (reads_lengths && step->kind != STEP_SORT)
        return IMPEL_OK;
    const void *length = step->length->data;
    step->length = NULL;
    if (!where->devices) {
        step->n = *(const uint64_t *)length;
        return IMPEL_OK;
    }
    if (reads_lengths && (!j->shared.may_wait || j->shared.capturing))
        return IMPEL_OK;
    const impel_status status =
        where->devices->transfer(where->device, j->shared.stream, &step->n, length, sizeof step->n);
    return status ? status : where->devices->stream_wait(where->device, j->shared.stream);
}

static impel_status run_step(job *j, planned_step *step)
{
    if (step->length) {
        const impel_status status = settle_length(j, step);
        if (status || step->n < (step->kind == STEP_SORT ? 2 : 1))
            return status;
    }
    j->shared.length = step->length;
    const impel_backend_table *table = &j->base->table;
#define RUN(KIND, name, task) \
    case STEP_##KIND:         \
        return (table->name ? table : impel_fallback())->name(&j->shared, &step->name);
    switch (step->kind) {
        IMPEL_PRIMITIVES(RUN)
    }
    __builtin_unreachable();
}

/* Runs the step that has a fallback, and prepares the fallback if that is needed. */
static impel_status try_step(job *j, plan *work, planned_step *step)
{
    const impel_status status = j->where->devices && missing_primitive(j, step) ? IMPEL_OK : run_step(j, step);
    if (status || j->shared.finished || j->own_report.faulted)
        return status;
    impel_trace("path: fallback");
    return staging_take_fallback(j, work);
}

static bool checks_data(const impel_expr *e)
{
    return (e->kind == IMPEL_EXPR_GATHER && !impel_expr_places(e)) || e->kind == IMPEL_EXPR_CHECK;
}

/* Returns whether the data can make a plan fail. A backend finds a function's assertions as it prepares a step, so this
 * is known only after the steps have been launched. */
static bool data_can_fail(const plan *work)
{
    bool can = work->checks.capacity != SIZE_MAX || work->checks.total;
    for (const plan_expr *t = work->exprs; t < work->exprs + work->expr_count && !can; t++)
        can = checks_data(&t->expr) || (t->expr.kind == IMPEL_EXPR_CALL && function_can_fail(t->expr.function));
    return can;
}

static inline impel_status run_steps(job *j, plan *work)
{
    work->started = true;
    j->shared.expression_count = work->expr_count;
    j->checks = work->checks;
    impel_status status = IMPEL_OK;
    /* A device runs every step whatever the earlier ones met; on the host their results would be garbage. */
    for (size_t i = 0; i < work->step_count && !status && !j->own_report.faulted && !j->shared.finished; i++)
        status = i + 1 == work->fallback_step ? try_step(j, work, &work->steps[i]) : run_step(j, &work->steps[i]);
    return status;
}

impel_status catch_up(const policy *p)
{
    const impel_status status = stream_settle(policy_stream(p));
    return status || !p->pending ? status : event_wait_for_predecessors(p->pending);
}

/* Returns the single store of a plan that only moves bytes, or else NULL. */
static const impel_store *plain_copy(const plan *work)
{
    const impel_copy_task *task = &work->steps[0].copy;
    if (work->step_count != 1 || work->steps[0].kind != STEP_COPY || task->mask || task->in_place ||
        task->out.count != 1)
        return NULL;
    const impel_store *store = &task->out.store[0];
    const bool plain = impel_expr_contiguous(store->target) && impel_expr_contiguous(store->value);
    return plain && !plan_expr_of(store->target)->use.temporary ? store : NULL;
}

/* Moves the bytes by a driver's copy, with no kernel and no staging, if a device holds either side. */
static impel_status try_transfer(const policy *p, job *j, const plan *work, bool *moved)
{
    const impel_store *store = plain_copy(work);
    if (!store)
        return IMPEL_OK;
    device_record *to = remote_home(j, plan_expr_of(store->target));
    device_record *from = remote_home(j, plan_expr_of(store->value));
    const bool direct = !to && !from;
    to = to ? to : j->where;
    from = from ? from : j->where;
    if (!to->devices && !from->devices)
        return IMPEL_OK;
    *moved = true;
    const size_t size = work->steps[0].copy.n * store->target->type.size;
    impel_trace("transfer %zu bytes", size);
    if (direct)
        return j->where->devices->transfer(j->where->device, j->shared.stream, store->target->data, store->value->data,
                                           size);
    if (j->shared.capturing)
        return impel_fail(IMPEL_E_UNSUPPORTED, "a graph can capture a copy only between device or pinned memory");
    const impel_status status = catch_up(p);
    return status ? status
                  : device_transfer((located){to, store->target->data}, (located){from, store->value->data}, size,
                                    policy_stream(p));
}

/* Does what only a process with a GPU needs before a plan is staged. *moved says that a transfer has done the work. */
static impel_status prepare_for_devices(const policy *p, job *j, plan *work, bool *moved)
{
    if (j->shared.capturing && p->pending && p->pending->held)
        return impel_fail(IMPEL_E_UNSUPPORTED,
                          "a call that a graph captures has no event; give impel_async a null one");
    /* The results of earlier calls must be delivered before this call's. */
    if (j->where->devices && !p->pending && !j->shared.capturing)
        stream_settle(policy_stream(p));
    if (j->where->devices)
        managed_prefetch(j, work);
    impel_status status = staging_check_vectors(work);
    if (!status)
        status = try_transfer(p, j, work, moved);
    return status || *moved || !j->where->devices ? status : check_primitives(j, work);
}

static impel_status run_steps_noting_checks(job *j, plan *work)
{
    const impel_status status = run_steps(j, work);
    j->can_fail = data_can_fail(work);
    return status;
}

/* Staging needs the window's positions to start at 0, and the backend needs those of the whole. */
static RARELY_CALLED impel_status run_window(job *j, plan *work)
{
    j->shared.window = work->window;
    move_window(work, -work->window->first);
    const impel_status status = run_steps(j, work);
    move_window(work, work->window->first);
    return status;
}

static impel_status launch(const policy *p, job *j, plan *work, staging *staged)
{
    bool moved = false;
    j->shared.may_wait = !p->pending;
    impel_status status = gpu_was_opened ? prepare_for_devices(p, j, work, &moved) : IMPEL_OK;
    if (moved)
        return status;
    if (!status && (gpu_was_opened || work->has_temporaries))
        status = staging_survey(staged, j, work, !p->no_staging);
    if (!status && staged->count) {
        pipeline_choose(staged, j, work);
        status = catch_up(p);
    }
    if (!status && staged->count)
        status = staging_copy_in(staged, j, work, policy_stream(p));
    if (!status && staged->piped_in)
        return pipeline_run(staged, j, work, run_steps_noting_checks);
    return status ? status : work->window ? run_window(j, work) : run_steps(j, work);
}

static void lend_plan_scratch(job *j, plan *work)
{
    if (!j->shared.own_allocator) {
        j->plan_scratch = work->scratch;
        j->plan_scratch_bytes = sizeof work->scratch;
        j->plan_borrowed = &work->borrowed;
    }
}

static RARELY_CALLED size_t bytes_wanted(const job *j)
{
    size_t size = j->refused;
    for (const allocation *b = j->scratch; b && size < SIZE_MAX / 2; b = b->next)
        size += b->needed ? b->needed : b->size;
    return size ? size : 1;
}

/* Runs a job that has begun. Returns with *handed_over set, or with the job finished. */
static impel_status run_job(const policy *p, job *j, plan *work, bool *handed_over)
{
    staging staged = {0};
    const impel_device_table *devices = j->where->devices;
    if (!devices)
        lend_plan_scratch(j, work);
    impel_status status = launch(p, j, work, &staged);
    if (status == IMPEL_E_MEMORY && staged.count && devices && !p->no_staging)
        work->wanted = bytes_wanted(j);
    if (!status && p->pending && !staged.count && !j->shared.capturing) {
        j->can_fail = data_can_fail(work);
        *handed_over = job_queue(j);
        if (*handed_over)
            return IMPEL_OK;
        status = catch_up(p); /* The work is queued but cannot be tracked, so it is waited for. */
    }
    /* This waits after a failure too, since earlier steps may still be using the scratch. */
    if (devices && !j->shared.capturing) {
        saved_error failure = saved_error_capture(status);
        const impel_status waited = devices->stream_wait(j->where->device, j->shared.stream);
        status = status ? saved_error_raise(&failure) : waited;
        saved_error_clear(&failure);
    }
    if (!status && staged.count)
        status = staging_copy_out(&staged, j, policy_stream(p));
    if (staged.remotes)
        free(staged.remotes);
    return job_finish(j, status);
}

static void hand_to_event(impel_event *e, job *j)
{
    job **end = &e->jobs;
    while (*end)
        end = &(*end)->next;
    *end = j;
    e->can_fail |= j->can_fail;
}

static __attribute__((noinline)) impel_status execute_in_general(const policy *p, plan *work, const char *algorithm)
{
    job local;
    job *j = p->pending ? malloc(sizeof *j) : &local;
    if (!j)
        return impel_fail(IMPEL_E_MEMORY, "%s: out of memory", algorithm);
    /* Drivers and compilers reach cancellation points while they, or the backend, hold locks. */
    const bool on_device = p->where->devices != NULL;
    const int cancellation = on_device ? cancellation_defer() : 0;
    bool handed_over = false;
    impel_status status = job_begin(j, p, algorithm);
    if (!status)
        status = run_job(p, j, work, &handed_over);
    if (j != &local && handed_over)
        hand_to_event(p->pending, j);
    else if (j != &local)
        free(j);
    if (on_device) {
        cancellation_restore(cancellation);
        managed_note_return();
    }
    return status;
}

impel_status execute(const policy *p, plan *work, const char *algorithm)
{
    if (work->step_count == 0)
        return IMPEL_OK;
    if (gpu_was_opened || p->where->devices || work->has_temporaries)
        return execute_in_general(p, work, algorithm);
    /* All memory is the host's and in place, so there is nothing to stage, to queue or to wait for. */
    job j;
    const impel_status status = job_begin(&j, p, algorithm);
    if (status)
        return status;
    lend_plan_scratch(&j, work);
    return job_finish(&j, run_steps(&j, work));
}
