/* This is the backend's table, which core calls. Each entry enters the device, and leaves the thread as it found it. */
#include "backends/gpu/compile_only.h"
#include "backends/gpu/device/device.h"
#include "backends/gpu/device/memory.h"
#include "backends/gpu/device/pageable.h"
#include "backends/gpu/device/pinned_pool.h"
#include "backends/gpu/device/workspace.h"
#include "backends/gpu/primitives/primitives.h"

#include <pthread.h>
#include <stdio.h>

/* Does `work` with the device entered, and returns its status. */
#define RETURN_ON(device, work)                         \
    device_guard guard;                                 \
    impel_status status = device_enter(device, &guard); \
    if (!status) {                                      \
        status = work;                                  \
        device_leave(&guard);                           \
    }                                                   \
    return status

/* Does `work`, which cannot fail, provided that the device can still be entered. */
#define DO_ON(device, work)                         \
    device_guard guard;                             \
    if (device_enter(device, &guard) == IMPEL_OK) { \
        work;                                       \
        device_leave(&guard);                       \
    }                                               \
    (void)0

static impel_status open_backend(int *count)
{
    const impel_status status = devices_open();
    if (status)
        return status;
    *count = device_count();
    return workspaces_open(*count);
}

static impel_status describe(int device, impel_device_info *info)
{
    const gpu_properties *gpu = device_properties(device);
    snprintf(info->name, sizeof info->name, "%.70s, %.30s, %.0f GiB", gpu->name, gpu->architecture,
             (double)gpu->memory / (1 << 30));
    info->memory = gpu->memory;
    return IMPEL_OK;
}

/* Memory and streams */

static int current(void)
{
    return devices_lost() ? 0 : runtime->current();
}

static impel_status allocate(int device, impel_memory_kind kind, size_t size, void **memory)
{
    RETURN_ON(device, runtime->allocate(kind, size, memory));
}

static void release(int device, impel_memory_kind kind, void *memory)
{
    DO_ON(device, runtime->release(kind, memory));
}

static void trim(int device)
{
    DO_ON(device, (workspaces_trim(device), rings_trim(device)));
}

static bool reaches(int device, const void *pointer, bool *host)
{
    gpu_location where = GPU_ON_HOST;
    DO_ON(device, where = runtime->locate(device, pointer));
    *host = where == GPU_ON_HOST;
    return where == GPU_REACHABLE || where == GPU_PINNED;
}

static bool job_reaches(const impel_job *job, const void *start, size_t size, bool *host)
{
    gpu_location where = GPU_ON_HOST;
    DO_ON(job->device, where = locate_for_job(job, start, size));
    *host = where == GPU_ON_HOST;
    return where == GPU_REACHABLE || where == GPU_PINNED;
}

/* Fails if using the stream would invalidate a capture. That is so for the default stream while a blocking one is
 * capturing, and for a capturing stream itself if it is to be waited for. */
static impel_status check_capture(void *stream, bool waits)
{
    bool capturing = false;
    const impel_status status = runtime->capturing ? runtime->capturing(stream, &capturing) : IMPEL_OK;
    if (!status && capturing && waits)
        return impel_fail(IMPEL_E_UNSUPPORTED, "the stream is capturing a graph, so it cannot be waited for");
    return status;
}

/* No device has the number -1, so to that one all device memory is another's. No device is entered, since that would
 * start it. */
static int holder(const void *pointer)
{
    if (devices_lost() || runtime->locate(-1, pointer) != GPU_ON_OTHER_DEVICE)
        return -1;
    for (int device = 0; device < device_count(); device++)
        if (runtime->locate(device, pointer) == GPU_REACHABLE)
            return device;
    return -1;
}

static void prefetch(int device, void *stream, const void *memory, size_t size)
{
    if (!runtime->prefetch)
        return;
    DO_ON(device, runtime->prefetch(device, stream, memory, size));
}

static impel_status transfer_on(int device, void *stream, void *to, const void *from, size_t size)
{
    bool capturing = false;
    impel_status status = runtime->capturing ? runtime->capturing(stream, &capturing) : IMPEL_OK;
    if (status || (!capturing && transfer_pageable(device, stream, to, from, size, &(impel_pacer){0}, &status)))
        return status;
    return transfer_any(stream, to, from, size);
}

static impel_status transfer(int device, void *stream, void *to, const void *from, size_t size)
{
    RETURN_ON(device, transfer_on(device, stream, to, from, size));
}

static impel_status transfer_paced_on(int device, void *stream, void *to, const void *from, size_t size,
                                      const impel_pacer *pacer)
{
    impel_status status = IMPEL_OK;
    if (transfer_pageable(device, stream, to, from, size, pacer, &status))
        return status;
    status = pacer->before ? pacer->before(pacer->context, size) : IMPEL_OK;
    if (!status)
        status = transfer_any(stream, to, from, size);
    if (!status && pacer->after)
        status = pacer->after(pacer->context, size);
    const impel_status waited = runtime->stream_wait(stream);
    return status ? status : waited;
}

static impel_status transfer_paced(int device, void *stream, void *to, const void *from, size_t size,
                                   const impel_pacer *pacer)
{
    RETURN_ON(device, transfer_paced_on(device, stream, to, from, size, pacer));
}

static impel_status stream_new(int device, void **stream)
{
    RETURN_ON(device, runtime->stream_new(stream));
}

static void stream_free(int device, void *stream)
{
    DO_ON(device, runtime->stream_free(stream));
}

static impel_status stream_wait(int device, void *stream)
{
    RETURN_ON(device, check_capture(stream, true) ? IMPEL_E_UNSUPPORTED : runtime->stream_wait(stream));
}

static impel_status call_on_host(int device, void *stream, void (*function)(void *context), void *context)
{
    RETURN_ON(device, runtime->call_on_host(stream, function, context));
}

/* Jobs */

static impel_status begin(impel_job *job)
{
    RETURN_ON(job->device, workspace_lease(job));
}

static void retire(impel_job *job, bool failed)
{
    DO_ON(job->device, workspace_return(job, failed));
}

static impel_status mark(impel_job *job)
{
    void *event = NULL;
    RETURN_ON(job->device, workspace_event(job, &event) ? IMPEL_E_DEVICE : runtime->event_record(event, job->stream));
}

static impel_status poll_mark(impel_job *job, bool wait, bool *done)
{
    void *event = NULL;
    RETURN_ON(job->device, workspace_event(job, &event) ? IMPEL_E_DEVICE : runtime->event_poll(event, wait, done));
}

static impel_status follow_mark(void *stream, impel_job *job)
{
    void *event = NULL;
    impel_status status = check_capture(stream, false);
    if (!status)
        status = workspace_event(job, &event);
    return status ? status : runtime->stream_follow(stream, event);
}

static impel_status follow(int device, void *stream, impel_job *job)
{
    RETURN_ON(device, follow_mark(stream, job));
}

static impel_status allocate_captured(impel_job *job, size_t size, void **memory)
{
    RETURN_ON(job->device, runtime->allocate_captured(job->stream, size, memory));
}

static void release_captured(impel_job *job, void *memory)
{
    DO_ON(job->device, runtime->release_captured(memory));
}

/* Primitives */

#define DEFINE_ENTRY(KIND, name, task_type)                                 \
    static impel_status enter_##name(impel_job *job, const task_type *task) \
    {                                                                       \
        RETURN_ON(job->device, gpu_##name(job, task));                      \
    }
IMPEL_PRIMITIVES(DEFINE_ENTRY)

#define TABLE_ENTRY(KIND, name, task_type) .name = enter_##name,

const impel_backend_table *gpu_backend(const char *name, const gpu_runtime *vendor_runtime,
                                       const gpu_compiler *vendor_compiler)
{
    static const impel_device_table devices = {.size = sizeof devices,
                                               .current = current,
                                               .attach = device_attach,
                                               .allocate = allocate,
                                               .release = release,
                                               .trim = trim,
                                               .reaches = reaches,
                                               .holder = holder,
                                               .job_reaches = job_reaches,
                                               .prefetch = prefetch,
                                               .transfer = transfer,
                                               .stream_new = stream_new,
                                               .stream_free = stream_free,
                                               .stream_wait = stream_wait,
                                               .take_replay_report = workspaces_take_replay_report,
                                               .mark = mark,
                                               .poll = poll_mark,
                                               .follow = follow,
                                               .call_on_host = call_on_host,
                                               .allocate_captured = allocate_captured,
                                               .release_captured = release_captured,
                                               .transfer_paced = transfer_paced,
                                               .least_paced = least_paced_bytes,
                                               .reads_lengths = true,
                                               .runs_windows = true};
    static impel_backend_table table = {.size = sizeof table,
                                        .version = IMPEL_BACKEND_VERSION,
                                        .prepare = devices_open,
                                        .open = open_backend,
                                        .describe = describe,
                                        .devices = &devices,
                                        .begin = begin,
                                        .retire = retire,
                                        .compile_for = gpu_compile_for,
                                        IMPEL_PRIMITIVES(TABLE_ENTRY)};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!table.name) {
        runtime = runtime_that_can_skip(vendor_runtime);
        compiler = vendor_compiler;
        table.name = name;
    }
    pthread_mutex_unlock(&lock);
    return &table;
}
