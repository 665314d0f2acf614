/* A job is one plan's work on one device, from its start until its results are in. */
#ifndef IMPEL_CORE_JOB_H
#define IMPEL_CORE_JOB_H

#include "core/device/scratch.h"
#include "core/plan/deferred_checks.h"
#include "core/system/policy.h"

/* This is a small result on its way from the result buffer to the caller. */
typedef struct copy_back {
    void *to;
    const void *from;
    size_t size;
} copy_back;

/* This is scratch that belongs to a graph. */
typedef struct captured_allocation {
    struct captured_allocation *next;
    void *memory;
} captured_allocation;

typedef struct job {
    impel_job shared; /* It comes first, so that a backend's pointer to it points to the job too. */
    struct job *next; /* This is the next job of the same event. */
    const char *algorithm;
    const backend *base;
    device_record *where;
    impel_allocator allocator;
    allocation *scratch;
    size_t refused;              /* This is the size of the latest scratch that could not be had. */
    unsigned char *plan_scratch; /* This is what is left of the plan's own scratch, if the job may use that. */
    size_t plan_scratch_bytes;
    allocation **plan_borrowed; /* A copy of `scratch` goes here, where it outlasts a cancelled thread's stack. */
    captured_allocation *captured;
    impel_report own_report;
    deferred_checks checks;
    uint64_t generation;  /* A queued job was queued in this generation of its device. */
    bool passed;          /* A later job of its stream is known to be over, so it is too. */
    bool can_fail;        /* Its data can still make it fail. */
    bool stream_delivers; /* The stream itself copies the results back, in its order. */
    size_t result_buffer_used;
    size_t copy_back_count;
    copy_back copy_backs[IMPEL_MAX_STORES + 1];
} job;

impel_status job_begin(job *j, const policy *p, const char *algorithm);

/* Takes scratch that belongs to the graph that the job is capturing. */
impel_status job_take_captured(job *j, size_t size, void **memory);

/* Returns the status that the data has given a job whose work is complete. */
impel_status job_status(const job *j);

/* Marks the end of a GPU job's work, so that it can be finished later by job_finish_queued. Its results then arrive in
 * the order of the stream. If this returns false, the caller must wait for the stream and call job_finish. */
bool job_queue(job *j);
impel_status job_finish_queued(job *j, impel_status status);

/* Says whether any queued job has yet to be finished that stores a result in ordinary host memory. */
bool host_results_are_queued(void);

/* Says whether any queued job has yet to be finished that holds scratch, or stores such a result. */
bool queued_jobs_hold_memory(void);

/* Ends a job whose work is complete, or has failed with `status`. Delivers its results, gives back what it holds, and
 * returns the final status, with the algorithm's name in the message. */
impel_status job_finish(job *j, impel_status status);

#endif
