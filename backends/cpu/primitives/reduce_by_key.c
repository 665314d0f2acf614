/* This folds runs of equal keys in one pass, as a chained scan. A thread packs its chunk's keys and folds, waits for
 * the preceding chunk to learn where they go and how its first run began, and then stores them. */
#include "backends/cpu/engine/precompute.h"
#include "backends/cpu/engine/runs.h"
#include "backends/cpu/engine/segments.h"
#include "backends/cpu/primitives/primitives.h"

typedef struct keyed_state {
    run_reducer reducer;
    const impel_reduce_by_key_task *task;
    size_t closed; /* The chunks so far have ended this many runs. */
} keyed_state;

static void append_listed(tile_engine *t, const impel_tuple *tuple, const uint64_t *list, size_t count,
                          void *const *columns, size_t held)
{
    void *rest[IMPEL_MAX_COLUMNS];
    const void *read[IMPEL_MAX_COLUMNS];
    for (size_t c = 0; c < tuple->count; c++)
        rest[c] = (char *)columns[c] + held * tuple->column[c]->type.size;
    read_listed(t, tuple, list, count, rest, read);
}

/* Packs a chunk's keys and folds its runs. Returns the number of keys, which include the chunk's first whether it
 * starts a run or not. */
static size_t fold_chunk(keyed_state *state, thread_state *local, chunk part, run_folds *f, void *const *keys)
{
    const impel_reduce_by_key_task *task = state->task;
    const size_t longest = state->reducer.s.buffer_length;
    tile_engine *t = &local->engine;
    size_t key_count = 0;
    f->ends[-1] = true;
    for (size_t done = 0, end, piece = longest; done < part.count && !t->faulted; done = end) {
        end = smaller(done + piece, part.count);
        find_ends(t, &task->keys, task->differs, task->n, part.first + done, end - done, f->ends + done);
        if (t->faulted)
            break;
        const size_t listed = fold_flagged(f, &state->reducer, local, part.first + done, end - done, f->ends + done);
        /* While keys are being prefetched, it pays to alternate sooner between them and the values. */
        const bool prefetching = state->reducer.uncached && listed != SIZE_MAX && listed * PREFETCHING_RUN >= piece;
        piece = prefetching ? divide_up(longest, 2) : longest;
        if (listed != SIZE_MAX) {
            /* A run starts after each end but one at the very end, and perhaps at the first position. */
            const bool starts = (f->ends + done)[-1];
            const size_t count = listed + starts - f->ends[end - 1];
            f->list[-1] = part.first + done;
            append_listed(t, &task->keys, f->list - starts, count, keys, key_count);
            key_count += count;
            continue;
        }
        for (size_t at = done; at < end; at += t->length) {
            const window tile = window_at(t, part.first + at, smaller(t->length, end - at), NULL);
            key_count = pack_flagged(t, &task->keys, &tile, f->ends + at - 1, keys, key_count);
        }
    }
    return key_count;
}

static bool reduce_runs(schedule *s, thread_state *local, chunk part)
{
    keyed_state *state = (keyed_state *)s;
    const impel_reduce_by_key_task *task = state->task;
    run_folds f;
    void *keys[IMPEL_MAX_COLUMNS];
    folds_start(&f, &state->reducer, local);
    lay_out_columns(&task->keys, s->chunk_length, f.spare, keys);
    const size_t key_count = fold_chunk(state, local, part, &f, keys);
    if (local->engine.faulted || !wait_for_predecessor(s, part))
        return false;
    const size_t first = state->closed;
    const size_t continued = state->reducer.running.open;
    join_folds(&f, &state->reducer);
    state->closed += f.closed;
    release_successor(s, part);
    write_fitting(&local->engine, &task->keys_out, first + continued, key_count, task->capacity, &task->keys, keys,
                  continued);
    write_fitting(&local->engine, &task->out, first, f.closed, task->capacity, &task->in, f.sums, 0);
    return true;
}

impel_status cpu_reduce_by_key(impel_job *job, const impel_reduce_by_key_task *task)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, &task->in);
    footprint_add_tuple(&nodes, &task->keys);
    footprint_add(&nodes, task->differs);
    footprint_add_sink(&nodes, &task->keys_out);
    footprint_add_sink(&nodes, &task->out);
    keyed_state state;
    schedule *s = &state.reducer.s;
    state.task = task;
    state.closed = 0;
    schedule_start(s, job, task->n, &nodes);
    schedule_by_time(s);
    impel_status status = precompute(s, &task->in, NULL, 0, task->n);
    if (status)
        return status;
    reducer_start(&state.reducer, &task->in, &task->op, &task->keys);
    s->extra_bytes += columns_size(&task->keys, s->chunk_length);
    s->large_output = &task->out;
    s->visit = reduce_runs;
    status = schedule_execute(s);
    if (!status)
        deliver_count(job, task->count, state.closed);
    return status;
}
