#include "core/run/memory.h"

#include "core/base/types.h"
#include "core/run/job.h"
#include "core/run/poll.h"
#include "core/run/storage.h"
#include "core/run/worker.h"
#include "core/system/resolve.h"

/* Frees what the device can spare: the memory of queued calls that have ended, and its idle scratch. */
static void reclaim(device_record *where)
{
    const int cancellation = cancellation_defer();
    poll_all_streams();
    storage_free_parked(where);
    scratch_trim(where);
    cancellation_restore(cancellation);
}

static bool can_spare(const device_record *where, const impel_allocator *allocator)
{
    return !allocator->allocate && (where->devices || scratch_idle_bytes(where));
}

impel_status memory_for_vector(device_record *where, impel_memory_kind kind, const impel_allocator *allocator,
                               size_t size, allocation **made)
{
    const impel_status status = allocation_new(where, kind, allocator, NULL, size, made);
    if (status != IMPEL_E_MEMORY || !can_spare(where, allocator))
        return status;
    reclaim(where);
    return allocation_new(where, kind, allocator, NULL, size, made);
}

static inline impel_status memory_for_scratch(device_record *where, const impel_allocator *allocator, void *stream,
                                              size_t size, allocation **taken)
{
    const impel_status status = scratch_take(where, allocator, stream, size, taken);
    if (status != IMPEL_E_MEMORY || !can_spare(where, allocator))
        return status;
    reclaim(where);
    return scratch_take(where, allocator, stream, size, taken);
}

static __attribute__((noinline)) impel_status borrow_scratch(job *j, size_t size, void **memory)
{
    if (j->shared.capturing)
        return job_take_captured(j, size, memory);
    allocation *taken = NULL;
    const impel_status status = memory_for_scratch(j->where, &j->allocator, j->shared.stream, size, &taken);
    if (status) {
        j->refused = size;
        return status;
    }
    taken->next = j->scratch;
    j->scratch = taken;
    if (j->plan_borrowed)
        *j->plan_borrowed = taken;
    *memory = taken->data;
    return IMPEL_OK;
}

impel_status impel_job_scratch(impel_job *shared, size_t size, void **memory)
{
    job *j = (job *)shared;
    if (size >= j->plan_scratch_bytes)
        return borrow_scratch(j, size, memory);
    const size_t taken = align_up(size ? size : 1, IMPEL_MAX_ALIGNMENT);
    *memory = j->plan_scratch;
    j->plan_scratch += taken;
    j->plan_scratch_bytes -= taken;
    return IMPEL_OK;
}

impel_status impel_scratch_take(impel_policy p, size_t size, impel_scratch **loan, void **memory)
{
    if (!loan || !memory)
        return impel_fail(IMPEL_E_ARGUMENT, "impel_scratch_take: %s: the pointer is null", loan ? "memory" : "loan");
    *memory = *loan = NULL;
    policy resolved;
    impel_status status = policy_resolve(&p, "impel_scratch_take", &resolved);
    if (status)
        return status;
    allocation *taken = NULL;
    status =
        memory_for_scratch(resolved.where, &resolved.allocator, impel_stream_native(resolved.stream), size, &taken);
    if (!taken)
        return impel_fail(status, "impel_scratch_take: %s", impel_last_error());
    *loan = (impel_scratch *)taken;
    *memory = taken->data;
    return IMPEL_OK;
}

void impel_scratch_return(impel_scratch *loan)
{
    allocation *taken = (allocation *)loan;
    if (taken)
        scratch_return(taken->where, taken);
}

impel_status impel_trim(impel_policy p)
{
    policy resolved;
    const impel_status status = policy_resolve(&p, "impel_trim", &resolved);
    if (status)
        return status;
    reclaim(resolved.where);
    if (!resolved.where->devices)
        workers_stop(NULL);
    return IMPEL_OK;
}

size_t impel_cached_scratch(impel_policy p)
{
    policy resolved;
    return policy_resolve(&p, "impel_cached_scratch", &resolved) ? 0 : scratch_idle_bytes(resolved.where);
}
