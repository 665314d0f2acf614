#include "backends/cpu/engine/one_loop.h"
#include "backends/cpu/engine/operator.h"
#include "backends/cpu/engine/precompute.h"
#include "backends/cpu/engine/shares.h"
#include "backends/cpu/primitives/grids.h"
#include "backends/cpu/primitives/primitives.h"

#include <string.h>

typedef struct reduce_state {
    schedule s;
    const impel_reduce_task *task;
    cpu_operator op;
    /* Each chunk leaves its fold here. It is NULL on one thread, which adds them to the total as they come. */
    char *partials;
    dot_loop *dot;         /* This is set for a sum of products, which are then never stored. */
    impel_fold_loop *fold; /* If this is set, it folds the only column. */
    bool widening;         /* That loop sums the input into the wider type of the operator. */
    bool contiguous;       /* The only column, or each of the two factors, is contiguous memory. */
    const void *elements;  /* A contiguous column lies here. */
    bool started;
    accumulator total;
} reduce_state;

static inline void add_to_total(reduce_state *state, const void *partial)
{
    if (state->started)
        operator_combine(&state->op, &state->total, partial);
    else
        memcpy(&state->total, partial, state->op.size);
    state->started = true;
}

static void add_chunk(reduce_state *state, chunk part, const void *sum)
{
    if (state->partials)
        memcpy(state->partials + part.number * state->op.size, sum, state->op.size);
    else
        add_to_total(state, sum);
}

/* Reads a piece of the input. With prefetches it goes a tile at a time, so that they are spread over the work. */
static void read_piece(const reduce_state *state, thread_state *local, size_t first, size_t count, const void **columns)
{
    const schedule *s = &state->s;
    const impel_tuple *in = &state->task->in;
    for (size_t done = 0, step = s->ahead ? s->tile_length : count; done < count; done += step) {
        void *buffers[IMPEL_MAX_COLUMNS];
        const void *later[IMPEL_MAX_COLUMNS];
        for (size_t c = 0; c < in->count; c++)
            buffers[c] = (char *)local->columns[c] + done * in->column[c]->type.size;
        prefetch_ahead(s, &local->engine, first + done, smaller(step, count - done));
        read_span(&local->engine, in, first + done, smaller(step, count - done), buffers, true, done ? later : columns);
    }
}

static inline void fold_columns(const reduce_state *state, const void *const *columns, size_t first, size_t count,
                                accumulator *sum)
{
    if (state->fold)
        state->fold(count, (const char *)columns[0] + first * state->task->in.column[0]->type.size, sum,
                    state->op.bound);
    else
        operator_fold(&state->op, columns, first, count, sum);
}

static inline void fold_contiguous(const reduce_state *state, size_t first, size_t count, accumulator *sum)
{
    const impel_expr *in = state->task->in.column[0];
    if (state->dot)
        state->dot(count, element_at(in->args[0], first), element_at(in->args[1], first), sum);
    else
        fold_columns(state, &state->elements, first, count, sum);
}

/* Folds a piece, and returns false after a fault. A contiguous input needs no thread state. */
static bool fold_piece(const reduce_state *state, thread_state *local, size_t first, size_t count, accumulator *sum)
{
    if (!local || state->contiguous) {
        fold_contiguous(state, first, count, sum);
        return true;
    }
    tile_engine *t = &local->engine;
    const void *columns[IMPEL_MAX_COLUMNS];
    if (state->dot) {
        prefetch_ahead(&state->s, t, first, count);
        const window at = window_at(t, first, count, NULL);
        for (size_t k = 0; k < 2; k++)
            columns[k] = evaluate(t, state->task->in.column[0]->args[k], &at, NULL);
        if (!t->faulted)
            state->dot(count, columns[0], columns[1], sum);
    } else {
        read_piece(state, local, first, count, columns);
        if (!t->faulted)
            fold_columns(state, columns, 0, count, sum);
    }
    return !t->faulted;
}

static bool reduce_chunk(schedule *s, thread_state *local, chunk part)
{
    reduce_state *state = (reduce_state *)s;
    accumulator sum;
    accumulator piece;
    for (size_t done = 0; done < part.count; done += s->buffer_length) {
        if (!fold_piece(state, local, part.first + done, smaller(s->buffer_length, part.count - done),
                        done ? &piece : &sum))
            return false;
        if (done)
            operator_combine(&state->op, &sum, &piece);
    }
    add_chunk(state, part, &sum);
    return true;
}

/* Sets `dot` and `contiguous`. Factors that need the engine are summed a tile at a time, which only an exact sum
 * allows. */
static void choose_reading(reduce_state *state)
{
    const impel_tuple *tuple = &state->task->in;
    const impel_expr *in = tuple->column[0];
    dot_loop *dot = tuple->count == 1 && !state->widening ? dot_loop_of(state->task->op.column[0], in) : NULL;
    state->contiguous = dot ? impel_expr_contiguous(in->args[0]) && impel_expr_contiguous(in->args[1])
                            : tuple->count == 1 && impel_expr_contiguous(in);
    state->elements = in->data;
    state->dot = state->contiguous || state->op.exact ? dot : NULL;
}

/* Returns whether the total goes to memory unchanged. */
static bool stores_directly(const impel_sink *out)
{
    return out->count == 1 && out->store[0].target->kind == IMPEL_EXPR_MEMORY &&
           out->store[0].value->kind == IMPEL_EXPR_OPERAND;
}

static inline void store_directly(const reduce_state *state)
{
    const impel_store *only = &state->task->out.store[0];
    accumulator_store(&state->op, only->value->column, &state->total, only->target->data);
}

/* Reduces contiguous memory into memory on the calling thread, which needs no engine and no scratch. */
static void reduce_directly(reduce_state *state)
{
    schedule *s = &state->s;
    for (size_t first = 0; first < s->n; first += s->chunk_length)
        reduce_chunk(s, NULL, (chunk){0, first, smaller(s->chunk_length, s->n - first)});
    store_directly(state);
}

static void store_total(reduce_state *state)
{
    for (size_t number = 0; state->partials && number < chunk_count(&state->s); number++)
        add_to_total(state, state->partials + number * state->op.size);
    if (stores_directly(&state->task->out)) {
        store_directly(state);
        return;
    }
    accumulator result;
    const void *columns[IMPEL_MAX_COLUMNS];
    for (size_t c = 0; c < state->task->in.count; c++) {
        columns[c] = column_of(&state->op, &result, c);
        accumulator_store(&state->op, c, &state->total, column_of(&state->op, &result, c));
    }
    tile_engine engine;
    schedule_engine(&state->s, &engine);
    write_span(&engine, &state->task->out, 0, 1, &state->task->in, columns);
}

static inline void trace_reading(const reduce_state *state)
{
    if (!is_tracing)
        return;
    if (state->dot)
        TRACE_PATH("reduce, fused products");
    if (state->widening)
        TRACE_PATH("reduce, widened terms");
    if (state->op.terms)
        TRACE_PATH("reduce, reproducible terms");
}

/* Computes an input of one tile into scratch if one loop can, which is quicker than starting an engine. A
 * function under -ffast-math is left to the engine, so that its vectors lie where they would with threads. */
static impel_status make_contiguous(impel_job *job, reduce_state *state)
{
    const impel_tuple *in = &state->task->in;
    const size_t n = state->s.n;
    if (state->s.threads > 1 || n > state->s.tile_length || state->dot || in->count > 1 || state->s.nodes.relaxed ||
        !is_one_loop(in->column[0]))
        return IMPEL_OK;
    void *elements = NULL;
    const impel_status status = impel_job_scratch(job, n * in->column[0]->type.size, &elements);
    if (status)
        return status;
    run_one_loop(in->column[0], n, elements);
    state->elements = elements;
    state->contiguous = true;
    return IMPEL_OK;
}

static impel_status reduce_by_chunks(impel_job *job, reduce_state *state)
{
    const impel_reduce_task *task = state->task;
    footprint nodes = {0};
    footprint_add_tuple(&nodes, &task->in);
    const size_t input_bytes = nodes.bytes;
    footprint_add_sink(&nodes, &task->out);
    /* The sink takes one element, and products that are summed at once are never stored. */
    nodes.idle_bytes =
        smaller(nodes.bytes, nodes.idle_bytes + nodes.bytes - input_bytes + (state->dot ? state->op.size : 0));
    if (!state->op.terms)
        footprint_add_operator(&nodes, task->op.column[0]);

    /* Terms that are widened are grouped as the wide ones would be. */
    const size_t bytes = state->widening ? state->op.size : tuple_bytes(&task->in);
    schedule_start(&state->s, job, task->n, &nodes);
    schedule_by_cost(&state->s);
    state->s.chunk_length = (state->op.exact ? balanced_length : fixed_length)(&state->s, READ_ONCE_CHUNK_BYTES, bytes);
    trace_reading(state);
    const uint64_t start = cost_clock(&state->s.cost);
    impel_status status = state->contiguous ? IMPEL_OK : make_contiguous(job, state);
    if (!status && !state->op.exact)
        status = precompute(&state->s, &task->in, NULL, 0, task->n);
    if (status)
        return status;
    if (!state->contiguous)
        schedule_prefetches(&state->s);
    state->s.buffered = state->contiguous || state->dot ? NULL : &task->in;
    /* Only an exact operator may be grouped as suits the input. A lazy input then goes by tiles, which stay in the
     * cache. */
    const size_t piece = !state->op.exact ? PIECE_BYTES / bytes : state->contiguous ? SIZE_MAX : state->s.tile_length;
    state->s.buffer_length = smaller(state->s.chunk_length, piece);
    if (state->contiguous && state->s.threads == 1 && stores_directly(&task->out)) {
        TRACE_PATH("reduce, without an engine");
        reduce_directly(state);
        cost_finish(&state->s.cost, start);
        return IMPEL_OK;
    }
    if (state->contiguous)
        cost_finish(&state->s.cost, start);
    state->s.unordered = true;
    state->s.visit = reduce_chunk;

    void *partials = NULL;
    status = state->s.threads > 1
                 ? impel_job_scratch(job, size_of_many(chunk_count(&state->s), state->op.size), &partials)
                 : IMPEL_OK;
    state->partials = partials;
    if (!status)
        status = schedule_execute(&state->s);
    if (!status && !job->report->faulted)
        store_total(state);
    return status;
}

/* Returns the number of shares if the task is an exact fold of contiguous memory that needs no schedule, and otherwise
 * 0. A function's cost is unknown, so it qualifies only if the schedule too would leave it on the calling thread. Such
 * a task has at most five nodes. */
static inline size_t direct_shares(const impel_job *job, const reduce_state *state)
{
    const size_t n = state->task->n, size = state->task->in.column[0]->type.size;
    if (!state->contiguous || !state->op.exact || state->op.terms || !stores_directly(&state->task->out))
        return 0;
    const size_t shares = state->task->op.column[0]->kind == IMPEL_EXPR_BUILTIN
                              ? share_count(job, n, state->dot ? 2 * size : size)
                              : threads_for(job, n, 5 * size) == 1;
    return n <= shares * READ_ONCE_CHUNK_BYTES / size ? shares : 0;
}

typedef struct shared_fold {
    _Alignas(64) fixed_shares shares;
    impel_fold_loop *fold;
    dot_loop *dot;
    const char *in[2];
    size_t width;
    char (*partials)[64]; /* Each share leaves its fold on a cache line of its own. */
} shared_fold;

static void fold_share(const fixed_shares *all, size_t share, size_t first, size_t count)
{
    const shared_fold *f = (const shared_fold *)all;
    if (f->dot)
        f->dot(count, f->in[0] + first * f->width, f->in[1] + first * f->width, f->partials[share]);
    else
        f->fold(count, f->in[0] + first * f->width, f->partials[share], NULL);
}

static __attribute__((noinline)) impel_status reduce_in_shares(impel_job *job, reduce_state *state, size_t shares)
{
    const impel_expr *in = state->task->in.column[0];
    shared_fold f = {{.visit = fold_share}, state->fold, state->dot, {state->elements}, in->type.size, NULL};
    for (size_t k = 0; k < 2 && f.dot; k++)
        f.in[k] = in->args[k]->data;
    void *partials = NULL;
    const impel_status status = impel_job_scratch(job, shares * sizeof *f.partials, &partials);
    if (status)
        return status;
    f.partials = partials;
    const size_t visited = visit_fixed(&f.shares, job, state->task->n, shares);
    for (size_t share = 0; share < visited; share++)
        __builtin_prefetch(f.partials[share]);
    for (size_t share = 0; share < visited; share++)
        add_to_total(state, f.partials[share]);
    store_directly(state);
    return IMPEL_OK;
}

static impel_status reduce(impel_job *job, const impel_reduce_task *task, const impel_expr *terms,
                           impel_fold_loop *widening)
{
    reduce_state state;
    state.task = task;
    state.partials = NULL;
    state.started = task->init.count > 0;
    operator_start(&state.op, &task->op);
    state.op.terms = widening ? NULL : terms;
    state.widening = widening != NULL;
    state.fold = terms || task->in.count > 1 ? widening : fold_loop_of(task->op.column[0]);
    accumulator_from(&state.op, &task->init, &state.total);
    choose_reading(&state);
    const size_t shares = direct_shares(job, &state);
    if (!shares)
        return reduce_by_chunks(job, &state);
    trace_task();
    trace_reading(&state);
    if (shares > 1)
        return reduce_in_shares(job, &state, shares);
    TRACE_PATH("reduce, without an engine");
    accumulator sum;
    fold_contiguous(&state, 0, task->n, &sum);
    add_to_total(&state, &sum);
    store_directly(&state);
    return IMPEL_OK;
}

/* This is not inlined, so that other calls do not hold a second task on their stack. */
static __attribute__((noinline)) impel_status reduce_of_terms(impel_job *job, const impel_reduce_task *task,
                                                              const impel_expr *terms, impel_fold_loop *widening)
{
    impel_reduce_task of_terms = *task;
    of_terms.in.column[0] = terms;
    return reduce(job, &of_terms, terms, widening);
}

impel_status cpu_reduce(impel_job *job, const impel_reduce_task *task)
{
    column_fold columns;
    if (task->n >= LEAST_CROSSED_LENGTH && reduces_by_columns(task, &columns))
        return cpu_reduce_by_columns(job, &columns);
    const impel_expr *in = task->in.column[0];
    impel_fold_loop *widening = task->in.count == 1 ? widening_sum_of(task->op.column[0], in) : NULL;
    const impel_expr *terms = widening ? in->args[0] : reproducible_terms(&task->in);
    return terms ? reduce_of_terms(job, task, terms, widening) : reduce(job, task, NULL, NULL);
}
