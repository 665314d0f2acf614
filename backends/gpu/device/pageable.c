#include "backends/gpu/device/pageable.h"

#include "backends/common/sizes.h"
#include "backends/gpu/device/device.h"
#include "backends/gpu/device/pinned_pool.h"
#include "backends/gpu/device/settings.h"

#include <impel/backend/threads.h>

#include <sched.h>
#include <stdatomic.h>

enum {
    BYTES_PER_THREAD = 4 << 20,    /* Less does not repay the start of a thread. */
    LEAST_PACED_BYTES = 128 << 20, /* Below this, two sets of threads and two streams cost more than they gain. */
    MOST_THREADS = 16,
    LEAST_PARTS = 8, /* Nothing overlaps with the first part or the last, so even a short copy has several. */
    SLICES_PER_PART = 16
};

/* The device moves a part at a time, through buffer `part % RING_BUFFERS`. A thread copies a slice of a part at a time.
 * Only the calling thread talks to the driver. */
typedef struct ring_copy {
    pinned_ring *ring;
    const impel_pacer *pacer;
    void *stream;
    char *to;
    const char *from;
    size_t size, slice_size, parts;
    bool uploads;
    atomic_size_t open;                 /* The slices before this one may be copied. */
    atomic_size_t claimed;              /* The slices before this one have been taken by a thread. */
    atomic_size_t copied[RING_BUFFERS]; /* This many slices have passed through each buffer. */
    atomic_bool abandoned;
} ring_copy;

static char *buffer_of(const ring_copy *p, size_t part)
{
    return p->ring->memory + part % RING_BUFFERS * p->ring->buffer_size;
}

/* The host's side */

/* Copies the next slice if that is open, and otherwise lets other threads run. */
static void copy_slice(ring_copy *p)
{
    size_t slice = p->claimed;
    if (slice >= p->open) {
        sched_yield();
        return;
    }
    if (!atomic_compare_exchange_weak(&p->claimed, &slice, slice + 1))
        return;
    const size_t part = slice / SLICES_PER_PART;
    const size_t at = smaller(slice * p->slice_size, p->size);
    char *pinned = buffer_of(p, part) + slice % SLICES_PER_PART * p->slice_size;
    memcpy(p->uploads ? pinned : p->to + at, p->uploads ? p->from + at : pinned, smaller(p->slice_size, p->size - at));
    p->copied[part % RING_BUFFERS]++;
}

static void *copy_slices(void *context)
{
    ring_copy *p = context;
    while (p->claimed < p->parts * SLICES_PER_PART && !p->abandoned)
        copy_slice(p);
    return NULL;
}

static void open_parts(ring_copy *p, size_t count)
{
    p->open = smaller(count, p->parts) * SLICES_PER_PART;
}

static void finish_copying(ring_copy *p, size_t part)
{
    while (p->copied[part % RING_BUFFERS] < (part / RING_BUFFERS + 1) * SLICES_PER_PART)
        copy_slice(p);
}

/* The device's side */

static impel_status start_moving(const ring_copy *p, size_t part)
{
    if (part >= p->parts)
        return IMPEL_OK;
    const size_t at = part * SLICES_PER_PART * p->slice_size;
    char *pinned = buffer_of(p, part);
    const size_t end = smaller(at + SLICES_PER_PART * p->slice_size, p->size);
    impel_status status = p->pacer->before ? p->pacer->before(p->pacer->context, end) : IMPEL_OK;
    if (!status)
        status = runtime->transfer(p->stream, p->uploads ? p->to + at : pinned, p->uploads ? pinned : p->from + at,
                                   end - at);
    if (!status)
        status = runtime->event_record(p->ring->events[part % RING_BUFFERS], p->stream);
    return status || !p->pacer->after ? status : p->pacer->after(p->pacer->context, end);
}

static impel_status finish_moving(const ring_copy *p, size_t part)
{
    bool done = false;
    return runtime->event_poll(p->ring->events[part % RING_BUFFERS], true, &done);
}

/* Both sides */

/* A part is queued before the one in front of it is waited for, so the link never idles. */
static impel_status upload(ring_copy *p)
{
    impel_status status = IMPEL_OK;
    for (size_t part = 0; part < p->parts && !status; part++) {
        finish_copying(p, part);
        status = start_moving(p, part);
        if (!status && part > 0)
            status = finish_moving(p, part - 1);
        if (!status)
            open_parts(p, part + RING_BUFFERS);
    }
    return status;
}

static impel_status download(ring_copy *p)
{
    impel_status status = IMPEL_OK;
    for (size_t part = 0; part < p->parts && !status; part++) {
        status = finish_moving(p, part);
        if (!status)
            open_parts(p, part + 1);
        if (!status && part > 0) {
            finish_copying(p, part - 1);
            status = start_moving(p, part - 1 + RING_BUFFERS);
        }
    }
    if (!status)
        finish_copying(p, p->parts - 1);
    return status;
}

static size_t thread_count(size_t size, size_t bytes_per_thread)
{
    cpu_set_t mask;
    const size_t cpus = sched_getaffinity(0, sizeof mask, &mask) == 0 ? (size_t)CPU_COUNT(&mask) : MOST_THREADS;
    const size_t wanted = smaller(size / bytes_per_thread, tuned_threshold(TUNE_STAGING_THREADS, cpus));
    return smaller(smaller(wanted, MOST_THREADS), (size_t)impel_cpu_quota());
}

/* The threads last for one copy, so they have the caller's CPUs and priority, and no fork or exit finds them idle. */
static impel_status run(ring_copy *p, size_t threads)
{
    impel_status status = IMPEL_OK;
    if (p->uploads)
        open_parts(p, RING_BUFFERS);
    for (size_t part = 0; part < RING_BUFFERS && !p->uploads && !status; part++)
        status = start_moving(p, part);
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < threads && impel_thread_start(&helpers[started], copy_slices, p) == 0)
        started++;
    impel_trace("path: %s through pinned buffers, %zu threads", p->uploads ? "upload" : "download", started + 1);
    if (!status)
        status = p->uploads ? upload(p) : download(p);
    p->abandoned = true;
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    /* This waits after a failure too, since the device may still be using the buffers. */
    const impel_status waited = runtime->stream_wait(p->stream);
    return status ? status : waited;
}

bool transfer_pageable(int device, void *stream, void *to, const void *from, size_t size, const impel_pacer *pacer,
                       impel_status *status)
{
    const size_t bytes_per_thread = larger(tuned_threshold(TUNE_STAGING_SHARE, BYTES_PER_THREAD), 1);
    if (size / 2 < bytes_per_thread)
        return false;
    const gpu_location target = runtime->locate(device, to), source = runtime->locate(device, from);
    const bool uploads = source == GPU_ON_HOST && target == GPU_REACHABLE;
    const bool downloads = source == GPU_REACHABLE && target == GPU_ON_HOST;
    if (!uploads && !downloads)
        return false;
    /* A thread that was cancelled while it filled or used a ring would never give it back. */
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pinned_ring *ring = ring_lease(device);
    if (!ring) {
        pthread_setcancelstate(cancellation, NULL);
        return false;
    }
    ring_copy p = {
        .ring = ring, .pacer = pacer, .stream = stream, .to = to, .from = from, .size = size, .uploads = uploads};
    p.slice_size = smaller(align_up(divide_up(size, (size_t)LEAST_PARTS * SLICES_PER_PART), IMPEL_MAX_ALIGNMENT),
                           ring->buffer_size / SLICES_PER_PART);
    p.parts = divide_up(size, SLICES_PER_PART * p.slice_size);
    /* Earlier work may still be using the pageable memory, and no thread should spin while it does. */
    *status = runtime->stream_wait(stream);
    if (!*status)
        *status = run(&p, thread_count(size, bytes_per_thread));
    ring_return(ring);
    pthread_setcancelstate(cancellation, NULL);
    return true;
}

size_t least_paced_bytes(void)
{
    return tuned_threshold(TUNE_STAGING_PACED, LEAST_PACED_BYTES);
}
