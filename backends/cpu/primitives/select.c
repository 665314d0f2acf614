/* This compacts in one pass, as a chained scan. A thread packs its chunk into a buffer, waits for the preceding chunk
 * to learn where that goes, and then stores it. */
#include "backends/cpu/engine/precompute.h"
#include "backends/cpu/engine/runs.h"
#include "backends/cpu/primitives/primitives.h"

typedef struct select_state {
    schedule s;
    const impel_select_task *task;
    size_t produced;
    bool guarded; /* The input could fail where it is not kept, so it is evaluated only where it is. */
    bool mid_run; /* The last key so far equals the next. */
} select_state;

/* Returns a thread's flags for one tile. They follow the last flag of the tile before. */
static unsigned char *flags_of(const thread_state *local)
{
    return (unsigned char *)local->extra + 64;
}

static size_t flag_room(const schedule *s)
{
    return whole_lines(64 + s->tile_length);
}

/* Returns whether `e` has a node that can fail, other than those that the test evaluates anyway. */
static bool needs_guard(const impel_expr *e, const footprint *tested)
{
    if (footprint_has(tested, e) || !impel_expr_can_fail(e))
        return false;
    bool needs = e->kind != IMPEL_EXPR_PACK && e->kind != IMPEL_EXPR_CAST;
    for (size_t k = 0; k < e->arg_count && !needs; k++)
        needs = needs_guard(e->args[k], tested);
    return needs;
}

/* Evaluates the input at the flagged positions alone, and appends it to the `kept` elements. Returns their new number.
 */
static size_t pack_guarded(const select_state *state, thread_state *local, const window *at, const unsigned char *flags,
                           size_t kept)
{
    const impel_tuple *in = &state->task->in;
    tile_engine *t = &local->engine;
    if (t->faulted)
        return kept;
    const window chosen = flagged_window(t, at, flags, (char *)local->extra + flag_room(&state->s));
    for (size_t c = 0; c < in->count && chosen.count; c++)
        evaluate(t, in->column[c], &chosen, (char *)local->columns[c] + kept * in->column[c]->type.size);
    return kept + chosen.count;
}

static size_t pack_kept(const select_state *state, thread_state *local, chunk part, void *const *rejects)
{
    const impel_select_task *task = state->task;
    tile_engine *t = &local->engine;
    size_t kept = 0;
    for (size_t done = 0; done < part.count && !t->faulted; done += t->length) {
        const window at = window_at(t, part.first + done, smaller(t->length, part.count - done), NULL);
        prefetch_ahead(&state->s, t, at.first, at.count);
        const unsigned char *flags = evaluate(t, task->keep, &at, NULL);
        if (task->rejects.count && !t->faulted) {
            loops->flags->invert(at.count, flags_of(local), flags);
            pack_flagged(t, &task->in, &at, flags_of(local), rejects, done - kept);
        }
        kept = state->guarded ? pack_guarded(state, local, &at, flags, kept)
                              : pack_flagged(t, &task->in, &at, flags, local->columns, kept);
    }
    return kept;
}

/* Packs the first element of each run and of the chunk, and returns their number. Leaves in ends[-1] whether the
 * chunk's last element ends a run. */
static size_t pack_firsts(const select_state *state, thread_state *local, chunk part)
{
    const impel_select_task *task = state->task;
    tile_engine *t = &local->engine;
    unsigned char *ends = flags_of(local);
    size_t kept = 0;
    ends[-1] = true;
    for (size_t done = 0; done < part.count && !t->faulted; done += t->length) {
        const size_t count = smaller(t->length, part.count - done);
        prefetch_ahead(&state->s, t, part.first + done, count);
        find_ends(t, &task->keys, task->differs, task->n, part.first + done, count, ends);
        const window at = window_at(t, part.first + done, count, NULL);
        kept = pack_flagged(t, &task->in, &at, ends - 1, local->columns, kept);
        ends[-1] = ends[count - 1];
    }
    return kept;
}

static bool select_chunk(schedule *s, thread_state *local, chunk part)
{
    select_state *state = (select_state *)s;
    const impel_select_task *task = state->task;
    tile_engine *t = &local->engine;
    void *rejects[IMPEL_MAX_COLUMNS];
    if (task->rejects.count)
        lay_out_columns(&task->in, s->buffer_length, (char *)local->extra + flag_room(s), rejects);
    const size_t packed = task->keep ? pack_kept(state, local, part, rejects) : pack_firsts(state, local, part);
    if (t->faulted || !wait_for_predecessor(s, part))
        return false;
    const size_t first = state->produced;
    const size_t skip = state->mid_run;
    state->produced += packed - skip;
    state->mid_run = !task->keep && !flags_of(local)[-1];
    release_successor(s, part);
    write_fitting(t, &task->out, first, packed, task->capacity, &task->in, local->columns, skip);
    if (task->rejects.count)
        write_fitting(t, &task->rejects, part.first - first, part.count - packed, task->reject_capacity, &task->in,
                      rejects, 0);
    return true;
}

impel_status cpu_select(impel_job *job, const impel_select_task *task)
{
    footprint nodes = {0};
    select_state state;
    footprint_add(&nodes, task->keep);
    state.guarded = false;
    for (size_t c = 0; c < task->in.count && task->keep && !task->rejects.count; c++)
        state.guarded |= needs_guard(task->in.column[c], &nodes);
    footprint_add_tuple(&nodes, &task->in);
    footprint_add_tuple(&nodes, &task->keys);
    footprint_add(&nodes, task->differs);
    footprint_add_sink(&nodes, &task->out);
    footprint_add_sink(&nodes, &task->rejects);
    state.task = task;
    state.produced = 0;
    state.mid_run = false;
    schedule_start(&state.s, job, task->n, &nodes);
    schedule_by_cost(&state.s);
    impel_status status = state.guarded ? IMPEL_OK : precompute(&state.s, &task->in, task->keep, 0, task->n);
    if (status)
        return status;
    schedule_prefetches(&state.s);
    state.s.chunk_length = balanced_length(&state.s, state.s.threads == 1 ? SERIAL_CHUNK_BYTES : CHUNK_BYTES,
                                           tuple_bytes(&task->in) * (task->rejects.count ? 2 : 1));
    state.s.buffered = &task->in;
    state.s.buffer_length = state.s.chunk_length;
    state.s.extra_bytes =
        flag_room(&state.s) + (task->rejects.count ? columns_size(&task->in, state.s.buffer_length) : 0);
    state.s.extra_bytes += state.guarded ? flagged_size(state.s.tile_length) : 0;
    state.s.large_output = task->in_place ? NULL : &task->out;
    state.s.visit = select_chunk;
    status = schedule_execute(&state.s);
    if (!status)
        deliver_count(job, task->count, state.produced);
    return status;
}
