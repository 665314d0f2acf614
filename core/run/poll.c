#include "core/run/poll.h"

#include "core/run/job.h"
#include "core/run/join.h"
#include "core/run/timeline.h"

#include <stdlib.h>

enum { POLLED_TOGETHER = 12 };

impel_status fail_as_follower(const impel_event *failed)
{
    const impel_status status = saved_error_raise(failed->cause ? &failed->cause->result : &failed->result);
    return impel_fail(status, "it follows a call that failed: %s", impel_last_error());
}

impel_status event_inherit_failure(impel_event *e)
{
    for (size_t i = 0; i < e->after_count; i++) {
        impel_event *failed = event_final_failure(e->after[i]);
        if (!failed)
            continue;
        if (!e->cause)
            e->cause = event_retain(failed->cause ? failed->cause : failed);
        return fail_as_follower(failed);
    }
    return IMPEL_OK;
}

static job *last_job(const impel_event *e)
{
    job *last = e->jobs;
    while (last->next)
        last = last->next;
    return last;
}

/* A driver takes a microsecond to confirm that work is over. So this asks it about a later call, and if that is over
 * marks all up to it. No other thread ends those calls while this one has the first. */
static void poll_ahead(const impel_event *first)
{
    job *jobs[POLLED_TOGETHER];
    size_t count = 0;
    lock(stream_lock(first->stream));
    for (const impel_event *e = first; e && count < POLLED_TOGETHER && e->jobs && event_covers(e, first); e = e->newer)
        jobs[count++] = last_job(e);
    unlock(stream_lock(first->stream));
    job *latest = count == POLLED_TOGETHER ? jobs[count - 1] : NULL;
    bool over = false;
    if (latest && latest->generation == jobs[0]->generation &&
        latest->where->devices->poll(&latest->shared, false, &over) == IMPEL_OK && over)
        while (count > 0)
            jobs[--count]->passed = true;
}

/* A reset since the mark has destroyed the job's report and results, and the device must then fail it. */
static bool is_known_to_be_over(const job *j)
{
    const impel_device_table *devices = j->where->devices;
    uint64_t generation = j->generation;
    return j->passed && (!devices->attach || devices->attach(j->where->device, &generation) == IMPEL_OK) &&
           generation == j->generation;
}

/* Ends the first event of a stream if its work is over. The caller has set its `started`. */
static bool poll_first(impel_event *e, bool wait)
{
    job *last = last_job(e);
    if (!last->passed)
        poll_ahead(e);
    bool over = is_known_to_be_over(last);
    const impel_status polled = over ? IMPEL_OK : last->where->devices->poll(&last->shared, wait, &over);
    lock(stream_lock(e->stream));
    job *jobs = polled || over ? e->jobs : NULL;
    if (jobs) {
        e->jobs = NULL;
    } else {
        e->started = false;
        timeline_wake(e);
    }
    unlock(stream_lock(e->stream));
    if (!jobs)
        return false;

    saved_error first = saved_error_capture(polled ? IMPEL_OK : event_inherit_failure(e));
    while (jobs) {
        job *j = jobs;
        jobs = j->next;
        const impel_status status = job_finish_queued(j, polled);
        if (!first.status)
            first = saved_error_capture(status);
        free(j);
    }
    timeline_record(e, saved_error_raise(&first));
    saved_error_clear(&first);
    timeline_remove(e);
    return true;
}

/* Returns an incomplete call that `e` follows, or NULL. */
static impel_event *pending_predecessor(impel_event *e)
{
    for (size_t i = 0; i < e->after_count; i++) {
        size_t count = 0;
        impel_event *const *calls = event_frontier(&e->after[i], &count);
        for (size_t k = 0; k < count; k++)
            if (!calls[k]->done)
                return calls[k];
    }
    return NULL;
}

static void sleep_while_polled(impel_event *e)
{
    sleeper self = {.wake = PTHREAD_COND_INITIALIZER};
    list_insert(&e->sleepers, &self.of_event);
    while (e->started && !e->done)
        lock_wait(stream_lock(e->stream), &self.wake);
    list_remove(&self.of_event);
    pthread_cond_destroy(&self.wake);
}

/* Takes one step towards ending `target`, and returns false if none is possible without waiting. If the first event of
 * the stream follows an incomplete one of another stream, *detour receives a reference to that. */
static bool step_towards(const impel_event *target, bool wait, impel_event **detour)
{
    const lock_id guard = stream_lock(target->stream);
    lock(guard);
    impel_event *first = target->done ? NULL : event_retain(target->stream->first);
    *detour = first ? pending_predecessor(first) : NULL;
    bool polls = false;
    bool progress = true;
    if (*detour)
        event_retain(*detour);
    else if (first && !first->started)
        polls = first->started = true;
    else if (first && wait)
        sleep_while_polled(first);
    else
        progress = !first;
    unlock(guard);
    if (polls)
        progress = poll_first(first, wait) || wait;
    event_drop(first);
    return progress;
}

/* After each detour the search starts again from the goal, so a chain over many streams needs no stack. */
void poll_event(impel_event *goal, bool wait)
{
    const int cancellation = cancellation_defer();
    impel_event *target = event_retain(goal);
    impel_event *detour = NULL;
    while (!goal->done && step_towards(target, wait, &detour)) {
        if (detour || target->done) {
            event_drop(target);
            target = detour ? detour : event_retain(goal);
        }
    }
    event_drop(target);
    cancellation_restore(cancellation);
}

void poll_stream(impel_stream *stream)
{
    impel_event *newest = stream->first ? timeline_newest(stream, UINT64_MAX) : NULL;
    if (newest)
        poll_event(newest, false);
    event_drop(newest);
}

void poll_all_streams(void)
{
    busy_cursor cursor = {.limit = timeline_now()};
    for (impel_event *e; (e = timeline_next_busy(&cursor)); event_drop(e))
        if (!e->run)
            poll_event(e, false);
}
