#include "core/dispatch/call.h"

#include "core/dispatch/prefix.h"
#include "core/dispatch/refusal.h"
#include "core/run/compile_for.h"
#include "core/run/contracts.h"
#include "core/run/execute.h"
#include "core/run/pieces.h"
#include "core/run/wait.h"
#include "core/system/profiler.h"

#include <stdlib.h>

static inline plan *take_plan_for(const policy *p, bool on_device)
{
    plan *work = plan_take();
    if (work) {
        work->on_device = on_device;
        work->threshold = p && p->has_threshold ? p->threshold : SIZE_MAX;
    }
    return work;
}

/* Staging has changed the plan that failed, so the call is planned again. */
static RARELY_CALLED impel_status run_in_pieces(const policy *p, const impel_call *call, size_t wanted)
{
    plan *work = take_plan_for(p, true);
    if (!work)
        return IMPEL_E_MEMORY;
    call->what->plan(work, call->arguments);
    const impel_status status = execute_in_pieces(p, work, call->what->name, call->arguments, wanted);
    plan_return(work);
    return status;
}

/* Plans the call, and runs the plan unless `p` is NULL. With `only_compiles` it plans for a GPU and runs nothing. With
 * `started`, the device is to read the count of the call's prefixes, and *started says whether any step has run. */
static impel_status plan_and_use(const policy *p, const impel_call *call, bool only_compiles, bool *started)
{
    const char *name = call->what->name;
    plan *work = take_plan_for(p, only_compiles || (p && p->where->devices));
    if (!work)
        return impel_fail(IMPEL_E_MEMORY, "%s: out of memory", name);
    if (started)
        plan_call_on_prefixes(work, call);
    else
        call->what->plan(work, call->arguments);
    assert_contracts(work);
    impel_status status = work->error.status;
    if (status)
        impel_fail(status, "%s: %s", name, work->error.message);
    else if (p)
        status = only_compiles ? compile_steps(p, work, name) : execute(p, work, name);
    if (started)
        *started = work->started;
    const size_t wanted = work->wanted;
    plan_return(work);
    return p && wanted ? run_in_pieces(p, call, wanted) : status;
}

static impel_status plan_and_run(const policy *p, const impel_call *call)
{
    const impel_status status =
        !p->where->devices && compile_for_is_set() ? plan_and_use(p, call, true, NULL) : IMPEL_OK;
    return status ? status : plan_and_use(p, call, false, NULL);
}

impel_status check_call(const impel_call *call)
{
    return call->checked ? IMPEL_OK : plan_and_use(NULL, call, false, NULL);
}

/* Returns whether a custom system handles one of the algorithms that this one is defined by. */
static bool chain_has_slot(const system_record *top, const algorithm *what)
{
    for (const algorithm *next = what->through; next; next = next->through)
        if (top->handler[next->id])
            return true;
    return false;
}

/* The call of the next algorithm starts from the top of the stack of systems. The arguments are checked first, so that
 * a message names the ones that the program wrote. */
static impel_status run_derivation(const policy *p, const impel_call *call)
{
    impel_status status = check_call(call);
    if (status)
        return status;
    impel_policy top = policy_publish(p);
    policy_in(&top)->running = policy_in(&top)->resume = NULL;
    status = call->what->derive(&top, call->arguments);
    return status ? impel_fail(status, "%s: %s", call->what->name, impel_last_error()) : IMPEL_OK;
}

/* A slot that calls its own algorithm with its own policy would overflow the stack without this limit. */
enum { MAX_REENTRIES = 64 };
static _Thread_local int reentries;

static impel_status run_slot(const system_record *handler, const policy *p, const impel_call *call)
{
    const algorithm *what = call->what;
    const bool reenters = p->running && !p->resume;
    if (reenters && reentries == MAX_REENTRIES)
        return impel_fail(
            IMPEL_E_ARGUMENT,
            "%s: a slot of '%s' has called itself %d times over; impel_next(p) goes on to what it overrode", what->name,
            handler->name, MAX_REENTRIES);
    policy inside = policy_settings(p);
    inside.running = handler;
    const impel_policy given = policy_publish(&inside);
    const unsigned messages = messages_so_far();
    reentries += reenters;
    const impel_status status =
        handler->slots.around
            ? handler->slots.around(given, slot_name(what), &(impel_call){what, call->arguments, true})
            : what->invoke(own_slot(handler, what), &given, call->arguments);
    reentries -= reenters;
    if (status && messages == messages_so_far())
        return impel_fail(status, "%s: a slot of '%s' returned %s without calling impel_fail", what->name,
                          handler->name, impel_status_name(status));
    return status;
}

static impel_status run_handler(const policy *p, const impel_call *call)
{
    const system_record *handler = (p->resume ? p->resume : p->system)->handler[call->what->id];
    if (!handler)
        return chain_has_slot(p->system, call->what) ? run_derivation(p, call) : plan_and_run(p, call);
    impel_status status = check_call(call);
    /* The slot may look at the data from the host, so the work that a queued GPU call follows must be complete. */
    if (!status && p->pending)
        status = event_wait_for_predecessors(p->pending);
    if (status)
        return refuse_call(p, call, status);
    if (p->pending)
        stream_settle(policy_stream(p));
    return run_slot(handler, p, call);
}

/* Lets the device read the count of the call's prefixes. Staging would wait anyway, and would move the whole bound. */
static impel_status run_without_count(const policy *p, const impel_call *call, bool *started)
{
    policy unstaged = *p;
    unstaged.no_staging = true;
    return plan_and_use(&unstaged, call, false, started);
}

/* A slot, a CPU and a call that waits anyway all get plain ranges of the count's length. Only a device's call that is
 * queued or captured goes ahead without the count, if it can. */
static impel_status run_on_prefixes(const policy *p, const impel_call *call)
{
    const bool reaches_device = p->where->devices && !(p->resume ? p->resume : p->system)->handler[call->what->id] &&
                                !chain_has_slot(p->system, call->what);
    bool started = false;
    impel_status status = reaches_device && p->pending ? run_without_count(p, call, &started) : IMPEL_OK;
    if (started && status != IMPEL_E_UNSUPPORTED)
        return status;
    status = wait_for_counts(p);
    if (status == IMPEL_E_UNSUPPORTED && reaches_device) /* A capture cannot wait, so this attempt is the last. */
        return run_without_count(p, call, &started);
    impel_call *settled = NULL;
    if (!status)
        status = settle_prefixes(p, call, &settled);
    if (status)
        status = refuse_call(p, call, impel_fail(status, "%s: %s", call->what->name, impel_last_error()));
    else
        status = run_handler(p, settled);
    free(settled);
    return status;
}

impel_status run_call(const policy *p, const impel_call *call)
{
    const profiler *watching = attached_profiler();
    if (watching)
        watching->begin(call->what->name, call_length(call));
    const impel_status status = call_has_prefix(call) ? run_on_prefixes(p, call) : run_handler(p, call);
    if (watching)
        watching->end();
    return status;
}
