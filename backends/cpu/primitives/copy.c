#include "backends/cpu/engine/one_loop.h"
#include "backends/cpu/engine/schedule.h"
#include "backends/cpu/engine/shares.h"
#include "backends/cpu/engine/special_maps.h"
#include "backends/cpu/primitives/grids.h"
#include "backends/cpu/primitives/primitives.h"

#include <string.h>

typedef struct copy_state {
    schedule s;
    const impel_copy_task *task;
    const impel_expr *mask; /* This becomes NULL once it is known to be true everywhere. */
} copy_state;

/* Returns whether one loop reads only contiguous memory and single values, and writes contiguous memory or is an
 * action. A window may then be of any length. */
static bool needs_no_buffer(const impel_copy_task *task)
{
    const impel_expr *value = task->out.store[0].value;
    return !task->in_place && task->out.count == 1 &&
           (impel_expr_contiguous(task->out.store[0].target) || value->type.kind == IMPEL_VOID) && is_one_loop(value);
}

static bool copy_chunk(schedule *s, thread_state *local, chunk part)
{
    const copy_state *state = (copy_state *)s;
    const impel_copy_task *task = state->task;
    tile_engine *t = &local->engine;
    const bool unbuffered = t->has_axes ? !task->in_place && stores_by_rows(&task->out) : needs_no_buffer(task);
    const size_t step = !state->mask && !t->non_temporal && unbuffered ? part.count : t->length;
    for (size_t done = 0; done < part.count && !t->faulted; done += step) {
        window at = window_at(t, part.first + done, smaller(step, part.count - done), NULL);
        if (step == t->length)
            prefetch_ahead(s, t, at.first, at.count);
        const unsigned char *flags = state->mask ? evaluate(t, state->mask, &at, NULL) : NULL;
        if (flags && !t->faulted)
            at = flagged_window(t, &at, flags, local->extra);
        if (at.count && !t->faulted)
            store_window(t, &task->out, &at, task->in_place);
    }
    return true;
}

static bool first_flag(copy_state *state)
{
    tile_engine engine;
    schedule_engine(&state->s, &engine);
    const window first = window_at(&engine, 0, 1, NULL);
    bool flag = false;
    evaluate(&engine, state->mask, &first, &flag);
    return flag && !engine.faulted;
}

/* A tile of whole rows is one rectangle, where any other is three. */
static void keep_rows_whole(schedule *s, const impel_expr *target)
{
    const size_t row = is_laid_out(target) ? row_axis(target)->extent : SIZE_MAX;
    if (row > smaller(s->tile_length, s->chunk_length) / 2)
        return;
    s->tile_length -= s->tile_length % row;
    s->chunk_length -= s->chunk_length % row;
}

/* Returns whether one call of a loop can do a whole task, or any share of it. */
static bool is_one_call(const impel_copy_task *task)
{
    return !task->mask && needs_no_buffer(task) &&
           task->n < NON_TEMPORAL_BYTES / larger(task->out.store[0].target->type.size, 1);
}

static inline void copy_directly(const impel_copy_task *task)
{
    TRACE_PATH("copy, without an engine");
    run_one_loop(task->out.store[0].value, task->n, task->out.store[0].target->data);
}

static impel_status copy_by_chunks(impel_job *job, const impel_copy_task *task, bool one_call)
{
    footprint nodes = {0};
    footprint_add(&nodes, task->mask);
    footprint_add_sink(&nodes, &task->out);
    const crossing across = nodes.has_axes ? crossing_of_sink(&task->out) : (crossing){0, 0};
    if (across.step && suits_blocks(task, across))
        return cpu_transpose(job, task, &nodes, across);
    copy_state state;
    state.task = task;
    state.mask = task->mask;
    schedule_start(&state.s, job, task->n, &nodes);
    (task->mask ? schedule_by_time : schedule_by_cost)(&state.s);
    if (one_call && state.s.threads == 1 && !nodes.has_axes) {
        const uint64_t start = cost_clock(&state.s.cost);
        copy_directly(task);
        cost_finish(&state.s.cost, start);
        return IMPEL_OK;
    }
    schedule_prefetches(&state.s);
    state.s.chunk_length = balanced_length(&state.s, 2 * (size_t)READ_ONCE_CHUNK_BYTES, nodes.bytes);
    if (nodes.has_axes)
        keep_rows_whole(&state.s, task->out.store[0].target);
    state.s.extra_bytes = task->mask ? flagged_size(state.s.tile_length) : 0;
    state.s.unordered = true;
    state.s.visit = copy_chunk;
    const impel_status status = schedule_reserve(&state.s);
    if (status)
        return status;
    if (state.mask && impel_expr_uniform(state.mask)) {
        TRACE_PATH("copy, uniform mask");
        if (!first_flag(&state))
            return IMPEL_OK;
        state.mask = NULL;
    }
    state.s.large_output = task->in_place || state.mask ? NULL : &task->out;
    schedule_pass(&state.s);
    return IMPEL_OK;
}

/* This describes a plain copy, a cast or a built-in. */
typedef struct shared_map {
    _Alignas(64) fixed_shares shares;
    impel_map_loop *loop; /* It is NULL for a plain copy. */
    char *out;
    const char *in[2];
    uint32_t out_width, in_width[2]; /* An operand that is one value has a width of 0. */
    unsigned singles;
} shared_map;

static void map_share(const fixed_shares *all, size_t share, size_t first, size_t count)
{
    const shared_map *m = (const shared_map *)all;
    const void *in[] = {m->in[0] + first * m->in_width[0], m->in[1] + first * m->in_width[1]};
    (void)share;
    if (m->loop)
        m->loop(count, m->out + first * m->out_width, in, m->singles);
    else
        memcpy(m->out + first * m->out_width, in[0], count * m->out_width);
}

static void map_in_shares(const impel_job *job, const impel_copy_task *task, size_t shares)
{
    const impel_expr *e = task->out.store[0].value;
    shared_map m = {.shares.visit = map_share, .out = task->out.store[0].target->data, .out_width = e->type.size};
    m.loop = e->arg_count ? map_loop_in(loops_for_length(task->n), e) : NULL;
    m.singles = singles_of(e);
    for (size_t k = 0; k < 2; k++) {
        const impel_expr *operand = e->arg_count ? e->args[smaller(k, e->arg_count - 1U)] : e;
        m.in[k] = operand->data;
        m.in_width[k] = impel_expr_contiguous(operand) ? operand->type.size : 0;
    }
    visit_fixed(&m.shares, job, task->n, shares);
}

/* Returns the bytes that a cheap loop's nodes and its target have at each position. */
static size_t bytes_of_loop(const impel_expr *e)
{
    size_t bytes = 2 * (size_t)e->type.size;
    for (size_t k = 0; k < e->arg_count; k++)
        bytes += e->args[k]->type.size;
    return bytes;
}

impel_status cpu_copy(impel_job *job, const impel_copy_task *task)
{
    const impel_expr *value = task->out.store[0].value;
    const bool one_call = is_one_call(task);
    const size_t shares = one_call && !is_costly(value) ? share_count(job, task->n, bytes_of_loop(value)) : 0;
    if (!shares)
        return copy_by_chunks(job, task, one_call);
    trace_task();
    if (shares == 1)
        copy_directly(task);
    else
        map_in_shares(job, task, shares);
    return IMPEL_OK;
}
