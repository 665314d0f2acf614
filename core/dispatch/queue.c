/* This makes asynchronous calls. A host call is copied for a worker of its stream, and a GPU call is launched at once.
 */
#include "core/dispatch/queue.h"

#include "core/dispatch/call.h"
#include "core/dispatch/operands.h"
#include "core/dispatch/prefix.h"
#include "core/dispatch/refusal.h"
#include "core/run/job.h"
#include "core/run/poll.h"
#include "core/run/timeline.h"
#include "core/run/wait.h"
#include "core/run/worker.h"

/* Asking a driver about many calls at once costs little more than asking about one, so this many may gather first. */
enum { UNPOLLED_CALLS = 16 };

/* This is the context of a host call's event. */
typedef struct queued_call {
    policy settings;
    caller_settings caller;
    const algorithm *what;
    bool checked;
    char packed[];
} queued_call;

static impel_status named(impel_status status, const impel_call *call)
{
    return status ? impel_fail(status, "%s: %s", call->what->name, impel_last_error()) : IMPEL_OK;
}

/* On the host */

static impel_status run_queued_call(impel_event *e)
{
    const queued_call *queued = e->context;
    const policy *p = &queued->settings;
    unpacked_operands room;
    const impel_call call = {queued->what, operands_unpack(queued->what, queued->packed, &room), queued->checked};
    /* A slot is promised a synchronous policy, which it may synchronize whether or not it has queued anything. */
    current_call->may_synchronize = p->system->parent != NULL;
    caller_settings own;
    caller_settings_get(&own);
    caller_settings_set(&queued->caller);
    impel_status status = named(event_wait_for_predecessors(e), &call);
    status = status ? refuse_call(p, &call, status) : run_call(p, &call);
    caller_settings_set(&own);
    return status;
}

static impel_status queue_on_host(impel_event *e, const policy *p, const impel_call *call, operand_survey operands)
{
    /* The check must wait for the call's turn if a system hears of bad arguments in that order, or if it would read a
     * value or a count that an earlier call may still be writing. */
    const bool checks = !refusal_is_heard(p, call) && !call_has_prefix(call) &&
                        !(operands.has_references && (e->after_count || e->stream->first));
    impel_status status = checks ? check_call(call) : IMPEL_OK;
    if (!status)
        status = named(worker_assign(e), call);
    if (status)
        return refuse_call(p, call, status);
    queued_call *queued = e->context;
    queued->settings = *p;
    queued->what = call->what;
    queued->checked = checks;
    caller_settings_get(&queued->caller);
    operands_pack(call, queued->packed);
    e->run = run_queued_call;
    return IMPEL_OK;
}

/* On a GPU */

static impel_status catch_up(impel_event *e)
{
    const impel_status status = stream_settle(e->stream);
    return status ? status : event_wait_for_predecessors(e);
}

static impel_status queue_on_device(impel_event *e, policy *p, const impel_call *call, operand_survey operands)
{
    e->bytes = GPU_CALL_BYTES;
    /* The host reads a value by reference as it plans the call, so an earlier call that may write it must be over. */
    const bool reads_result = operands.device_reaches || (operands.has_references && host_results_are_queued());
    impel_status status = named(reads_result ? catch_up(e) : event_follow_on_device(e), call);
    p->pending = e;
    status = status ? refuse_call(p, call, status) : run_call(p, call);
    /* With no work of its own, as on an empty range, the event would complete before those that come before it. */
    if (!status && !e->jobs)
        status = named(e->held ? catch_up(e) : event_wait_for_predecessors(e), call);
    return status;
}

/* A GPU meets some failures at once that a host's worker meets later: those of an event that the call follows, of the
 * compiler, of memory, or of a staged call's data. Without an event they must reach impel_synchronize all the same. A
 * call that was refused, as one that a graph cannot capture is, was never queued. */
static bool failed_while_running(impel_status status, const impel_event *e, const impel_call *call)
{
    if (!status || e->held || status == IMPEL_E_UNSUPPORTED)
        return false;
    saved_error failure = saved_error_capture(status);
    const bool sound = check_call(call) == IMPEL_OK;
    saved_error_raise(&failure);
    saved_error_clear(&failure);
    return sound;
}

/* Either kind */

static impel_status queue_on_stream(const policy *given, const impel_call *call, impel_event **made)
{
    const bool on_device = given->where->devices != NULL;
    const operand_survey operands = operands_survey(call, given->where, NULL);
    impel_event *e = *made = event_new(policy_stream(given), given->after, (size_t)given->after_count, operands.vectors,
                                       on_device ? 0 : sizeof(queued_call) + operands_packed_size(call));
    if (!e)
        return refuse_call(given, call, impel_fail(IMPEL_E_MEMORY, "%s: out of memory", call->what->name));
    e->held = given->event != NULL;
    if (operands.vectors)
        operands_survey(call, given->where, e);
    policy p = *given;
    p.async = false;
    p.after_count = 0;
    const impel_status status =
        on_device ? queue_on_device(e, &p, call, operands) : queue_on_host(e, &p, call, operands);
    if (e->jobs || e->run)
        timeline_append(e);
    else
        timeline_skip(e, status, on_device && failed_while_running(status, e, call));
    return status;
}

impel_status queue_call(const policy *given, impel_status status, const impel_call *call)
{
    if (!status && given->where->devices &&
        (queued_jobs_hold_memory() || policy_stream(given)->queued_bytes >= UNPOLLED_CALLS * (size_t)GPU_CALL_BYTES))
        poll_stream(policy_stream(given));
    if (!status)
        stream_wait_for_room(policy_stream(given));
    const int cancellation = cancellation_defer();
    impel_event *e = NULL;
    if (!status)
        status = queue_on_stream(given, call, &e);
    else if (given->event && (e = event_new(NULL, NULL, 0, 0, 0)))
        timeline_skip(e, status, false);
    if (given->event)
        *given->event = e;
    else
        event_drop(e);
    cancellation_restore(cancellation);
    return status;
}
