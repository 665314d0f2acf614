/* This is the emulator's table. It refuses what a real driver would, and one lock makes all of it serial. */
#include "tests/gpu/emulated/image.h"
#include "tests/gpu/emulated/memory.h"
#include "tests/gpu/emulated/queue.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* A handle is a stream, an event or a loaded kernel. Each belongs to one device. */
typedef struct handle {
    int device;
    bool polled;
    ticket recorded;
    void *kernel;
} handle;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int warp_width;
static int devices[EMULATED_DEVICES] = {0, 1};
static _Thread_local int *entered;

static impel_status unlock_with(impel_status status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

static impel_status check_entered(const handle *used)
{
    if (!entered)
        return impel_fail(IMPEL_E_DEVICE, "a driver call outside enter and leave");
    if (used && used->device != *entered)
        return impel_fail(IMPEL_E_DEVICE, "a handle of device %d was used on device %d", used->device, *entered);
    return IMPEL_OK;
}

static impel_status submit(void *stream, work w, ticket *added)
{
    const impel_status status = check_entered(stream);
    if (status)
        return status;
    w.device = *entered;
    w.stream = stream;
    pthread_mutex_lock(&lock);
    return unlock_with(queue_add(&w, added));
}

static impel_status open_devices(int *count)
{
    *count = EMULATED_DEVICES;
    return IMPEL_OK;
}

static impel_status describe(int device, gpu_properties *gpu)
{
    *gpu = (gpu_properties){.architecture = "host",
                            .memory = MEMORY_CAPACITY,
                            .warp = warp_width,
                            .multiprocessors = 3,
                            .threads = 2048,
                            .shared = MAX_SHARED};
    snprintf(gpu->name, sizeof gpu->name, "emulated GPU %d, %d lanes", device, warp_width);
    return IMPEL_OK;
}

static int current(void)
{
    return entered ? *entered : 0;
}

static impel_status enter(int device, void **previous)
{
    *previous = entered;
    entered = &devices[device];
    return IMPEL_OK;
}

static void leave(void *previous)
{
    entered = previous;
}

/* Managed memory is like pinned memory here: the host and every device can use it. */
static impel_status allocate(impel_memory_kind kind, size_t size, void **memory)
{
    const impel_status status = check_entered(NULL);
    if (status)
        return status;
    pthread_mutex_lock(&lock);
    return unlock_with(memory_allocate(kind == IMPEL_MEMORY_DEVICE ? *entered : PINNED, size, memory));
}

static void release(impel_memory_kind kind, void *memory)
{
    const int device = current();
    impel_status status = check_entered(NULL);
    pthread_mutex_lock(&lock);
    queue_keep_failure(device, status);
    queue_drain(device); /* cuMemFree and hipFree wait likewise. */
    status = memory_release(kind == IMPEL_MEMORY_DEVICE ? device : PINNED, memory);
    queue_keep_failure(device, status);
    pthread_mutex_unlock(&lock);
}

static gpu_location locate(int device, const void *pointer)
{
    pthread_mutex_lock(&lock);
    const gpu_location location = memory_locate(device, pointer);
    pthread_mutex_unlock(&lock);
    return location;
}

static impel_status transfer(void *stream, void *to, const void *from, size_t size)
{
    return submit(stream, (work){.to = to, .from = from, .size = size}, NULL);
}

static impel_status clear(void *stream, void *memory, size_t size)
{
    return submit(stream, (work){.to = memory, .size = size}, NULL);
}

static impel_status handle_new(void **made)
{
    const impel_status status = check_entered(NULL);
    if (status)
        return status;
    handle *h = malloc(sizeof *h);
    if (!h)
        return impel_fail(IMPEL_E_MEMORY, "no memory for an emulated handle");
    *h = (handle){.device = *entered};
    *made = h;
    return IMPEL_OK;
}

static impel_status event_record(void *event, void *stream)
{
    handle *h = event;
    const impel_status status = check_entered(h);
    h->polled = false;
    return status ? status : submit(stream, (work){0}, &h->recorded);
}

/* The first look finds pending work unfinished; later ones let it run, so that a polling loop ends. */
static impel_status event_poll(void *event, bool wait, bool *done)
{
    handle *h = event;
    pthread_mutex_lock(&lock);
    if (wait || h->polled)
        queue_run_through(h->recorded);
    h->polled = true;
    *done = !queue_holds(h->recorded);
    return unlock_with(*done ? queue_take_failure(h->device) : IMPEL_OK);
}

static impel_status stream_wait(void *stream)
{
    handle event = {.device = current()};
    bool done;
    const impel_status status = event_record(&event, stream);
    return status ? status : event_poll(&event, true, &done);
}

static impel_status stream_follow(void *stream, void *event)
{
    return submit(stream, (work){.after = ((handle *)event)->recorded}, NULL);
}

static impel_status call_on_host(void *stream, void (*function)(void *context), void *context)
{
    return submit(stream, (work){.function = function, .context = context}, NULL);
}

/* A real driver may fault if it loses a kernel that is still queued. */
static void unload(void *kernel, bool lost)
{
    (void)lost;
    handle *h = kernel;
    pthread_mutex_lock(&lock);
    if (queue_holds(h->recorded))
        queue_keep_failure(h->device, impel_fail(IMPEL_E_DEVICE, "a kernel was unloaded while it was queued"));
    pthread_mutex_unlock(&lock);
    free(h);
}

static impel_status load(const void *image, size_t size, void **kernel)
{
    void *code = NULL;
    impel_status status = image_load(image, size, &code);
    if (!status)
        status = handle_new(kernel);
    if (!status)
        ((handle *)*kernel)->kernel = code;
    return status;
}

static impel_status launch(void *kernel, void *stream, unsigned blocks, unsigned threads, unsigned shared,
                           void *argument, size_t size)
{
    const impel_status status = check_entered(kernel);
    if (status)
        return status;
    const emulated_kernel *code = ((handle *)kernel)->kernel;
    const unsigned warp = (unsigned)warp_width;
    /* HIP counts a grid's threads in 32 bits. */
    if (!blocks || !threads || threads % warp || threads > code->max_threads || threads > MAX_THREADS ||
        blocks > UINT_MAX / threads)
        return impel_fail(IMPEL_E_DEVICE, "a launch of %u blocks of %u threads", blocks, threads);
    if (shared > MAX_SHARED)
        return impel_fail(IMPEL_E_DEVICE, "a launch with %u bytes of shared memory", shared);
    if (size != code->argument_size)
        return impel_fail(IMPEL_E_DEVICE, "an argument of %zu bytes for a kernel that takes %lu", size,
                          code->argument_size);
    return submit(stream, (work){.launch = {code, argument, blocks, threads, warp, shared}},
                  &((handle *)kernel)->recorded);
}

const gpu_runtime *emulated_runtime(int warp)
{
    static const gpu_runtime runtime = {
        .open = open_devices,
        .describe = describe,
        .current = current,
        .enter = enter,
        .leave = leave,
        .allocate = allocate,
        .release = release,
        .locate = locate,
        .transfer = transfer,
        .clear = clear,
        .stream_new = handle_new,
        .stream_free = free,
        .stream_wait = stream_wait,
        .stream_follow = stream_follow,
        .call_on_host = call_on_host,
        .event_new = handle_new,
        .event_free = free,
        .event_record = event_record,
        .event_poll = event_poll,
        .load = load,
        .unload = unload,
        .launch = launch,
    };
    warp_width = warp;
    return &runtime;
}
