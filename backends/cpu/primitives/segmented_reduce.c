/* This folds each segment. No chunk waits for another, because the segments that cross their borders are finished
 * afterwards. */
#include "backends/cpu/engine/operator.h"
#include "backends/cpu/engine/precompute.h"
#include "backends/cpu/engine/segments.h"
#include "backends/cpu/primitives/grids.h"
#include "backends/cpu/primitives/primitives.h"

#include <string.h>

/* This is what a chunk leaves to be joined. Two accumulators follow it, which are the folds of its head and of its
 * tail. */
typedef struct border {
    size_t head; /* If `has_head`, this segment began earlier and ends in this chunk. */
    bool has_head;
    bool has_tail; /* A segment goes on into the next chunk. */
} border;

enum { HEAD, TAIL };

typedef struct segmented_state {
    segment_walk walk;
    const impel_segmented_reduce_task *task;
    cpu_operator op;
    dot_loop *dot;           /* This is set for a sum of products, which are then never stored. */
    impel_tuple factors;     /* These are then read in place of the input. */
    long_sum_loop *long_sum; /* This is set for a sum of one column of floating numbers. */
    bool direct;             /* Each column goes unchanged to contiguous memory. */
    bool in_place;           /* The input is folded where it lies, in calls of any length. */
    char *borders;
    size_t border_size, border_count;
} segmented_state;

static border *border_at(const segmented_state *state, size_t number)
{
    return (void *)(state->borders + number * state->border_size);
}

static void *border_fold(const segmented_state *state, border *edge, size_t which)
{
    return (char *)(edge + 1) + which * state->op.size;
}

/* Finds elements under axes where they lie, such as a vector that is repeated for each row, which read_span would copy.
 * Returns false if there are none, or if the elements are more than a tile. */
static bool read_in_place(const segment_walk *w, tile_engine *t, size_t first, size_t count, const void **columns)
{
    if (!t->has_axes || count == 0 || count > t->length)
        return false;
    const window all = window_at(t, first, count, NULL);
    for (size_t c = 0; c < w->s.buffered->count; c++)
        columns[c] = evaluate(t, w->s.buffered->column[c], &all, NULL);
    return true;
}

static void fold_batch(segment_walk *w, thread_state *local, const segment_batch *batch)
{
    const segmented_state *state = (segmented_state *)w;
    const impel_segmented_reduce_task *task = state->task;
    const void *columns[IMPEL_MAX_COLUMNS];
    void *sums[IMPEL_MAX_COLUMNS];
    if (batch->begins || !read_in_place(w, &local->engine, batch->offsets[0], batch_size(batch), columns))
        read_batch(w, local, batch, columns);
    if (local->engine.faulted)
        return;
    lay_out_columns(&task->in, w->batch_length, walk_memory(w, local), sums);
    for (size_t c = 0; c < task->in.count; c++) {
        const impel_expr *op = task->op.column[c];
        const void *init = task->init.column[c]->data;
        void *out = state->direct ? element_at(task->out.store[c].target, batch->segment) : sums[c];
        segment_sum_loop *sum = segment_sum_loop_of(op);
        if (sum)
            sum(batch->count, batch->offsets, columns[c], state->dot ? columns[1] : NULL, init, out);
        else
            segment_loop_of(op)(batch->count, batch->offsets, columns[c], init, out, fold_loop_of(op), state->op.bound);
    }
    if (!state->direct)
        write_span(&local->engine, &task->out, batch->segment, batch->count, &task->in, (const void *const *)sums);
}

static void finish_segment(const segmented_state *state, thread_state *local, size_t segment, const void *fold)
{
    const impel_segmented_reduce_task *task = state->task;
    accumulator sum;
    void *results[IMPEL_MAX_COLUMNS];
    accumulator_from(&state->op, &task->init, &sum);
    operator_combine(&state->op, &sum, fold);
    lay_out_columns(&task->in, 1, walk_memory(&state->walk, local), results);
    for (size_t c = 0; c < task->in.count; c++)
        accumulator_store(&state->op, c, &sum, results[c]);
    write_span(&local->engine, &task->out, segment, 1, &task->in, (const void *const *)results);
}

/* One long fold reads faster than several short ones, but only an exact operator may be grouped as suits the input. */
static bool is_read_in_place(const segmented_state *state)
{
    const impel_tuple *read = state->walk.s.buffered;
    bool in_place = state->op.exact;
    for (size_t c = 0; c < read->count; c++)
        in_place &= impel_expr_contiguous(read->column[c]);
    return in_place;
}

static void fold_part(segment_walk *w, thread_state *local, const segment_part *part)
{
    const segmented_state *state = (segmented_state *)w;
    accumulator sum;
    accumulator piece;
    for (size_t done = 0, count; done < part->count; done += count) {
        const void *columns[IMPEL_MAX_COLUMNS];
        columns[0] = columns[1] = NULL;
        count = smaller(state->in_place ? SIZE_MAX : w->piece_length, part->count - done);
        if (!read_in_place(w, &local->engine, part->first + done, count, columns))
            read_span(&local->engine, w->s.buffered, part->first + done, count, local->columns, true, columns);
        if (local->engine.faulted)
            return;
        if (state->long_sum && count >= 64 / sizeof(float))
            state->long_sum(count, columns[0], state->dot ? columns[1] : NULL, done ? &piece : &sum);
        else if (state->dot)
            state->dot(count, columns[0], columns[1], done ? &piece : &sum);
        else
            operator_fold(&state->op, columns, 0, count, done ? &piece : &sum);
        if (done)
            operator_combine(&state->op, &sum, &piece);
    }
    if (part->ends && !part->rank) {
        finish_segment(state, local, part->segment, &sum);
        return;
    }
    border *edge = border_at(state, part->chunk);
    memcpy(border_fold(state, edge, part->ends ? HEAD : TAIL), &sum, state->op.size);
    if (part->ends)
        edge->head = part->segment;
    *(part->ends ? &edge->has_head : &edge->has_tail) = true;
}

static bool join_borders(schedule *s, thread_state *local, chunk all)
{
    (void)all;
    const segmented_state *state = (segmented_state *)s;
    carry running;
    accumulator next;
    running.open = false;
    for (size_t at = 0; at < 2 * state->border_count && !local->engine.faulted; at++) {
        border *edge = border_at(state, at / 2);
        const bool ends = at % 2 == HEAD;
        if (!(ends ? edge->has_head : edge->has_tail))
            continue;
        memcpy(running.open ? &next : &running.value, border_fold(state, edge, at % 2), state->op.size);
        if (running.open)
            operator_combine(&state->op, &running.value, &next);
        running.open = !ends;
        if (ends)
            finish_segment(state, local, edge->head, &running.value);
    }
    return true;
}

impel_status cpu_segmented_reduce(impel_job *job, const impel_segmented_reduce_task *task)
{
    column_fold columns;
    if (reduces_columns(task, &columns))
        return cpu_reduce_columns(job, &columns);
    footprint nodes = {0};
    footprint_add_tuple(&nodes, &task->in);
    footprint_add_sink(&nodes, &task->out);
    footprint_add_operator(&nodes, task->op.column[0]);
    segmented_state state;
    schedule *s = &state.walk.s;
    state.task = task;
    operator_start(&state.op, &task->op);
    if (!walk_start(&state.walk, job, &task->bounds, task->n, &nodes, tuple_bytes(&task->in), state.op.exact))
        return IMPEL_OK;
    const impel_expr *in = task->in.column[0];
    state.dot = task->in.count == 1 ? dot_loop_of(task->op.column[0], in) : NULL;
    if (state.dot) {
        TRACE_PATH("segments, fused products");
        state.factors = (impel_tuple){2, {in->args[0], in->args[1]}};
    }
    const bool is_one_sum = task->in.count == 1 && is_builtin(task->op.column[0], IMPEL_PLUS);
    state.long_sum = is_one_sum ? loops->vector_segments->long_sums[in->type.kind] : NULL;
    state.direct = stores_unchanged(&task->out, task->in.count);
    s->buffered = state.dot ? &state.factors : &task->in;
    state.in_place = is_read_in_place(&state);
    state.walk.joins_pieces = !task->bounds.begins && state.in_place;
    if (nodes.has_axes)
        s->tile_length = larger(s->tile_length, state.walk.piece_length);
    state.walk.visit_batch = fold_batch;
    state.walk.visit_part = fold_part;
    s->extra_bytes += columns_size(&task->in, state.walk.batch_length);
    state.border_size = align_up(sizeof(border) + 2 * state.op.size, sizeof(size_t));
    impel_status status = state.op.exact ? IMPEL_OK : walk_precompute(&state.walk);
    if (!state.op.exact && !task->bounds.begins && keep_short_alone(s, &task->in, 4 * tuple_bytes(&task->in)))
        s->chunk_length = s->n;
    state.border_count = chunk_count(s);
    void *borders = NULL;
    if (!status)
        status = impel_job_scratch(job, size_of_many(state.border_count, state.border_size), &borders);
    if (status)
        return status;
    state.borders = memset(borders, 0, state.border_count * state.border_size);
    status = schedule_execute(s);
    if (!status && state.border_count > 1) {
        s->n = 1;
        s->visit = join_borders;
        schedule_pass(s);
    }
    return status;
}
