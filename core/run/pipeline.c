#include "core/run/pipeline.h"

#include "core/plan/window.h"

enum {
    WINDOWS = 16,
    WINDOW_ALIGNMENT = 256 /* A window starts at a multiple of this position, so its memory stays aligned. */
};

/* Choosing */

/* Says whether a window of positions is a window of the array's bytes, for every node that touches those. */
static bool moves_in_step(const staging *s, const remote *array, const roles *r, size_t n)
{
    const extent bytes = array->original;
    for (const remote *other = s->remotes; other < s->remotes + s->count; other++) {
        const impel_expr *e = &other->t->expr;
        const bool apart =
            other->original.low >= bytes.low + bytes.size || bytes.low >= other->original.low + other->original.size;
        if (!apart && (r->of[e->id] != 1U << ROLE_INPUT || other->original.low != bytes.low ||
                       other->original.size != bytes.size || (size_t)e->stride != other->t->use.width ||
                       other->t->use.width * n != bytes.size))
            return false;
    }
    return array->home == &host_device;
}

void pipeline_choose(staging *s, const job *j, const plan *work)
{
    const planned_step *step = &work->steps[0];
    if (!j->where->devices || !j->where->devices->transfer_paced || work->step_count != 1 || step->kind != STEP_COPY ||
        step->length)
        return;
    const size_t least = j->where->devices->least_paced();
    if (step->n < least / IMPEL_MAX_ELEMENT_SIZE)
        return;
    roles r = {0};
    give_copy_role(&r, &step->copy, ROLE_INPUT);
    if (!has_windows(work, &r))
        return;
    const plan_expr *in = NULL, *out = NULL;
    for (const remote *array = s->remotes; array < s->remotes + s->count; array++) {
        if (array->original.size < least || !moves_in_step(s, array, &r, step->n))
            continue;
        in = array->t->use.reads ? array->t : in;
        out = array->t->use.writes ? array->t : out;
    }
    s->piped_in = out ? in : NULL;
    s->piped_out = in ? out : NULL;
}

/* Running */

/* This is the copy of one array, on a stream of its own. */
typedef struct passage {
    void *stream;
    void *on_host, *on_device;
    size_t width;
} passage;

typedef struct pipeline {
    job *j;
    plan *work;
    impel_status (*run_steps)(job *j, plan *work);
    passage in, out;
    size_t n, computed;

    /* The lock guards these two. The thread that downloads waits for a change in them. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t released; /* This many elements may go back to the host. */
    bool ended;      /* No more will be. */

    saved_error download;
} pipeline;

static impel_status move(pipeline *p, const passage *way, void *to, const void *from, impel_pacer pacer)
{
    const device_record *where = p->j->where;
    pacer.context = p;
    return where->devices->transfer_paced(where->device, way->stream, to, from, p->n * way->width, &pacer);
}

static void release(pipeline *p, size_t count, bool ended)
{
    pthread_mutex_lock(&p->lock);
    p->released = count;
    p->ended = ended;
    pthread_cond_signal(&p->changed);
    pthread_mutex_unlock(&p->lock);
}

static impel_status await_release(void *context, size_t end)
{
    pipeline *p = context;
    pthread_mutex_lock(&p->lock);
    while (p->released * p->out.width < end && !p->ended)
        pthread_cond_wait(&p->changed, &p->lock);
    const bool released = p->released * p->out.width >= end;
    pthread_mutex_unlock(&p->lock);
    return released ? IMPEL_OK : impel_fail(IMPEL_E_DEVICE, "the upload has ended early");
}

static void *download(void *context)
{
    pipeline *p = context;
    p->download =
        saved_error_capture(move(p, &p->out, p->out.on_host, p->out.on_device, (impel_pacer){.before = await_release}));
    return NULL;
}

/* Runs the plan on the windows that have arrived. If the data can make it fail, nothing is released before the end, so
 * that a failed call leaves the host's arrays as they were. */
static impel_status compute_arrived(void *context, size_t end)
{
    pipeline *p = context;
    const device_record *where = p->j->where;
    const size_t window = align_up(p->n / WINDOWS + 1, WINDOW_ALIGNMENT);
    for (size_t length;
         (length = smaller(window, p->n - p->computed)) != 0 && (p->computed + length) * p->in.width <= end;) {
        p->work->steps[0].n = length;
        impel_status status = p->run_steps(p->j, p->work);
        if (!status)
            status = where->devices->stream_wait(where->device, p->in.stream);
        if (status)
            return status;
        move_window(p->work, length);
        p->computed += length;
        if (!p->j->can_fail)
            release(p, p->computed, false);
    }
    return IMPEL_OK;
}

static impel_status upload_beside_download(pipeline *p)
{
    pthread_t downloader;
    const bool started = impel_thread_start(&downloader, download, p) == 0;
    impel_trace("path: pipeline");
    const impel_status status =
        move(p, &p->in, p->in.on_device, p->in.on_host, (impel_pacer){.after = compute_arrived});
    saved_error upload = saved_error_capture(status);
    const bool sound = !status && !p->j->shared.report->faulted;
    release(p, sound ? p->n : p->released, true);
    if (started)
        pthread_join(downloader, NULL);
    else if (sound)
        download(p);
    impel_status result = saved_error_raise(sound ? &p->download : &upload);
    /* These two statuses would promise that the data is as it was, and a window changes the device's memory at once. */
    if ((result == IMPEL_E_MEMORY || result == IMPEL_E_COMPILE) && p->computed)
        result = impel_fail(IMPEL_E_DEVICE, "%s; a part of the output may have been written", impel_last_error());
    saved_error_clear(&upload);
    saved_error_clear(&p->download);
    return result;
}

static passage passage_of(const staging *s, const plan_expr *t)
{
    const remote *array = s->remotes;
    while (array->t != t)
        array++;
    return (passage){NULL, (void *)array->original.low, t->expr.data, t->use.width};
}

/* The job's own stream may be one that all others wait for, so neither direction uses it. */
impel_status pipeline_run(const staging *s, job *j, plan *work, impel_status (*run_steps)(job *j, plan *work))
{
    const impel_device_table *devices = j->where->devices;
    const int device = j->where->device;
    void *own_stream = j->shared.stream;
    pipeline p = {.j = j,
                  .work = work,
                  .run_steps = run_steps,
                  .in = passage_of(s, s->piped_in),
                  .out = passage_of(s, s->piped_out),
                  .n = work->steps[0].n,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .changed = PTHREAD_COND_INITIALIZER};
    roles r = {0};
    give_copy_role(&r, &work->steps[0].copy, ROLE_INPUT);
    narrow_to_window(work, &r, (size_t[MOVING_ROLES]){0}, p.n, true);
    impel_status status = devices->stream_wait(device, own_stream);
    if (!status)
        status = devices->stream_new(device, &p.in.stream);
    if (!status)
        status = devices->stream_new(device, &p.out.stream);
    j->shared.stream = p.in.stream;
    if (!status)
        status = upload_beside_download(&p);
    j->shared.stream = own_stream;
    move_window(work, -p.computed);
    if (p.in.stream)
        devices->stream_free(device, p.in.stream);
    if (p.out.stream)
        devices->stream_free(device, p.out.stream);
    return status;
}
