#include "core/run/job.h"

#include "core/run/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

impel_status job_begin(job *j, const policy *p, const char *algorithm)
{
    memset(j, 0, offsetof(job, copy_backs));
    j->shared.device = p->where->device;
    j->shared.threads = p->threads;
    j->shared.threshold = p->has_threshold ? p->threshold : SIZE_MAX;
    j->shared.stream = policy_stream(p)->native;
    j->shared.own_allocator = p->allocator.allocate != NULL;
    j->shared.report = &j->own_report;
    j->algorithm = algorithm;
    j->base = p->system->base;
    j->where = p->where;
    j->allocator = p->allocator;
    j->checks.capacity = SIZE_MAX;
    impel_status status = p->where->devices ? device_check_stream(policy_stream(p)) : IMPEL_OK;
    if (!status && j->base->table.begin)
        status = j->base->table.begin(&j->shared);
    if (status)
        return impel_fail(status, "%s: %s", algorithm, impel_last_error());
    if (!j->shared.capturing) /* The replays of all graphs share one report. */
        *j->shared.report = (impel_report){0};
    return IMPEL_OK;
}

impel_status job_take_captured(job *j, size_t size, void **memory)
{
    if (!j->where->devices->allocate_captured)
        return impel_fail(IMPEL_E_UNSUPPORTED, "a graph cannot capture a call that needs scratch");
    captured_allocation *taken = size <= PTRDIFF_MAX / 2 ? malloc(sizeof *taken) : NULL;
    if (!taken)
        return impel_fail(IMPEL_E_MEMORY, "out of memory");
    const impel_status status = j->where->devices->allocate_captured(&j->shared, size ? size : 1, memory);
    if (status) {
        free(taken);
        return status;
    }
    *taken = (captured_allocation){j->captured, *memory};
    j->captured = taken;
    return IMPEL_OK;
}

static void return_captured(job *j)
{
    while (j->captured) {
        captured_allocation *b = j->captured;
        j->captured = b->next;
        j->where->devices->release_captured(&j->shared, b->memory);
        free(b);
    }
}

impel_status job_status(const job *j)
{
    const impel_report *report = j->shared.report;
    const deferred_checks *checks = &j->checks;
    if (report->faulted)
        return report_fault_status(report,
                                   report->faulted < IMPEL_FAULT_KINDS ? checks->arguments[report->faulted] : NULL);
    if (report->produced > checks->capacity)
        return impel_fail(IMPEL_E_RANGE, "%s: it has %zu elements, but needs %" PRIu64, checks->bounded,
                          checks->capacity, report->produced);
    if (checks->total && checks->total - report->produced > checks->rest_capacity)
        return impel_fail(IMPEL_E_RANGE, "rest: it has %zu elements, but needs %" PRIu64, checks->rest_capacity,
                          checks->total - report->produced);
    return IMPEL_OK;
}

/* A count that tells how long the output must be comes back with that error, but not after a fault. */
static void deliver_results(void *context)
{
    const job *j = context;
    for (size_t i = 0; i < j->copy_back_count && !j->shared.report->faulted; i++)
        memcpy(j->copy_backs[i].to, j->copy_backs[i].from, j->copy_backs[i].size);
}

impel_status job_finish(job *j, impel_status status)
{
    const bool failed = status != IMPEL_OK;
    if (!failed && !j->shared.capturing) {
        status = job_status(j);
        if (j->copy_back_count && !j->stream_delivers)
            deliver_results(j);
    }
    return_captured(j);
    if (j->base->table.retire)
        j->base->table.retire(&j->shared, failed);
    /* A call without scratch also counts as a recent one, but only while the cache holds enough to matter. */
    if (j->scratch || scratch_idle_bytes(j->where) > SCRATCH_ALWAYS_KEPT)
        scratch_return(j->where, j->scratch);
    return status ? impel_fail(status, "%s: %s", j->algorithm, impel_last_error()) : IMPEL_OK;
}

static atomic_size_t jobs_with_host_results, jobs_with_scratch;

bool job_queue(job *j)
{
    const impel_device_table *devices = j->where->devices;
    if (j->copy_back_count && devices->call_on_host) {
        j->stream_delivers = devices->call_on_host(j->where->device, j->shared.stream, deliver_results, j) == IMPEL_OK;
        if (!j->stream_delivers)
            return false;
    }
    if (devices->mark(&j->shared) || (devices->attach && devices->attach(j->where->device, &j->generation)))
        return false;
    if (j->scratch)
        jobs_with_scratch++;
    jobs_with_host_results += j->copy_back_count != 0;
    return true;
}

impel_status job_finish_queued(job *j, impel_status status)
{
    if (j->scratch)
        jobs_with_scratch--;
    status = job_finish(j, status);
    jobs_with_host_results -= j->copy_back_count != 0;
    return status;
}

bool host_results_are_queued(void)
{
    return jobs_with_host_results != 0;
}

bool queued_jobs_hold_memory(void)
{
    return jobs_with_scratch || jobs_with_host_results;
}
