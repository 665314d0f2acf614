/* This finds the first least and the first greatest element. Each thread keeps a candidate for either. Under a function
 * it takes chunks in rising order, so only a strictly better element replaces a candidate. */
#include "backends/cpu/engine/schedule.h"
#include "backends/cpu/primitives/primitives.h"

#include <string.h>

enum { LEAST, GREATEST, GOALS };
enum { TESTED_PAIRS = 8 };

typedef struct extreme_state {
    schedule s;
    const impel_extreme_task *task;
    size_t copies; /* A candidate is repeated this often, so that it can be compared with a whole tile. */
    bool in_place; /* The elements are numbers that lie in memory. */
} extreme_state;

typedef struct candidate {
    size_t position; /* This is SIZE_MAX before the first piece. */
    void *copies[IMPEL_MAX_COLUMNS];
} candidate;

/* This lies at the start of a thread's extra memory. */
typedef struct thread_candidates {
    candidate best[GOALS];
    void *rounds[2][IMPEL_MAX_COLUMNS];
} thread_candidates;

static const impel_expr *result_for(const impel_extreme_task *task, int goal)
{
    return goal == LEAST ? task->least : task->greatest;
}

/* Returns, for `count` pairs, whether the element from `at` on in `these` is strictly better than the one in
 * `those`. */
static const unsigned char *better_than(tile_engine *t, const impel_extreme_task *task, int goal, size_t count,
                                        const void *const *these, size_t at, const void *const *those)
{
    set_operands(t, goal == GREATEST, &task->in, these, at);
    set_operands(t, goal == LEAST, &task->in, those, 0);
    return relate(t, task->order.less, count, NULL);
}

static void set_best(const extreme_state *state, candidate *best, const void *const *columns, size_t at)
{
    const impel_tuple *in = &state->task->in;
    for (size_t c = 0; c < in->count; c++) {
        const size_t width = in->column[c]->type.size;
        loops->moves->strided(state->copies, width, best->copies[c], (ptrdiff_t)width,
                              (const char *)columns[c] + at * width, 0);
    }
}

/* Returns whether an element from the position `first` on takes the place of the candidate. Of equal ones the earlier
 * wins. */
static bool replaces(tile_engine *t, const impel_extreme_task *task, int goal, const void *const *element, size_t first,
                     const candidate *best)
{
    if (first == SIZE_MAX || best->position == SIZE_MAX)
        return first != SIZE_MAX;
    return first < best->position ? !*better_than(t, task, goal, 1, as_read(best->copies), 0, element)
                                  : *better_than(t, task, goal, 1, element, 0, as_read(best->copies));
}

/* Folds numbers that are in their built-in order, piece by piece. It searches only the best piece, and only if that
 * beats the candidate. */
static void update_from_numbers(const extreme_state *state, tile_engine *t, int goal, candidate *best,
                                const char *numbers, size_t first, size_t count)
{
    const impel_extreme_task *task = state->task;
    const impel_type type = task->in.column[0]->type;
    TRACE_PATH("extreme, folded numbers");
    const bool lowest = (goal == LEAST) == (task->order.direction > 0);
    const size_t piece = align_up(divide_up(count, EXTREME_PIECES), RUN_PIECE_BYTES / type.size);
    size_t from = SIZE_MAX;
    for (size_t at = 0; at < count; at += piece) {
        _Alignas(uint64_t) unsigned char value[sizeof(uint64_t)];
        builtin_fold_loop(type, lowest ? IMPEL_MINIMUM : IMPEL_MAXIMUM)(smaller(piece, count - at),
                                                                        numbers + at * type.size, value, NULL);
        if (!replaces(t, task, goal, (const void *[]){value}, first, best))
            continue;
        memcpy(best->copies[0], value, type.size);
        best->position = first;
        from = at;
    }
    if (from != SIZE_MAX)
        best->position += from + locate_loop_of(type)(count - from, numbers + from * type.size, best->copies[0]);
}

/* Makes one of the best elements the candidate. Each round compares one half with the other. An odd element in the
 * middle is in both halves, so that none is left over. */
static void reduce_pairwise(const extreme_state *state, tile_engine *t, int goal, thread_candidates *own,
                            const void *const *remaining, size_t count)
{
    const impel_tuple *in = &state->task->in;
    for (int round = 0; count > 1; round ^= 1) {
        const size_t second = count / 2;
        count -= second;
        const unsigned char *second_is_better = better_than(t, state->task, goal, count, remaining, second, remaining);
        for (size_t c = 0; c < in->count && !t->faulted; c++) {
            const size_t width = in->column[c]->type.size;
            loops->flags->choose(count, width, own->rounds[round][c], second_is_better,
                                 (const char *)remaining[c] + second * width, remaining[c]);
        }
        remaining = as_read(own->rounds[round]);
    }
    set_best(state, &own->best[goal], remaining, 0);
}

/* Updates the candidate from a tile. Most tiles hold nothing better, which one comparison for each element shows. */
static void update_from_tile(const extreme_state *state, tile_engine *t, int goal, thread_candidates *own,
                             const void *const *columns, size_t first, size_t count)
{
    candidate *best = &own->best[goal];
    if (best->position != SIZE_MAX &&
        !memchr(better_than(t, state->task, goal, count, columns, 0, as_read(best->copies)), true, count))
        return;
    reduce_pairwise(state, t, goal, own, columns, count);
    const unsigned char *worse = better_than(t, state->task, goal, count, as_read(best->copies), 0, columns);
    const unsigned char *tie = memchr(worse, false, count);
    /* A relation that is not an order may leave no element that ties with the best. */
    best->position = first + (tie ? (size_t)(tie - worse) : 0);
}

static void start_candidates(schedule *s, thread_state *local)
{
    const extreme_state *state = (extreme_state *)s;
    thread_candidates *own = local->extra;
    char *memory = (char *)own + whole_lines(sizeof *own);
    for (int k = 0; k < GOALS; k++) {
        own->best[k].position = SIZE_MAX;
        memory = lay_out_columns(&state->task->in, state->copies, memory, own->best[k].copies);
        memory = lay_out_columns(&state->task->in, state->copies, memory, own->rounds[k]);
    }
}

static bool update_from_chunk(schedule *s, thread_state *local, chunk part)
{
    const extreme_state *state = (extreme_state *)s;
    const impel_extreme_task *task = state->task;
    tile_engine *t = &local->engine;
    thread_candidates *own = local->extra;
    for (size_t done = 0; done < part.count && !t->faulted; done += s->buffer_length) {
        const size_t count = smaller(s->buffer_length, part.count - done);
        const void *columns[IMPEL_MAX_COLUMNS];
        if (state->in_place)
            columns[0] = element_at(task->in.column[0], part.first + done);
        else
            read_span(t, &task->in, part.first + done, count, local->columns, true, columns);
        for (int goal = 0; goal < GOALS && !t->faulted; goal++) {
            if (result_for(task, goal) && task->order.direction)
                update_from_numbers(state, t, goal, &own->best[goal], columns[0], part.first + done, count);
            else if (result_for(task, goal))
                update_from_tile(state, t, goal, own, columns, part.first + done, count);
        }
    }
    return true;
}

/* Reports a `less` that is true in both orders for the result and an element, which is itself or one of a sample. */
static void test_order(const extreme_state *state, tile_engine *t, const candidate *best)
{
    const impel_extreme_task *task = state->task;
    const size_t count = smaller(TESTED_PAIRS, smaller(task->n, t->length));
    const size_t step = task->n / count;
    uint64_t positions[TESTED_PAIRS];
    for (size_t k = 0; k < count; k++)
        positions[k] = k * step <= best->position ? best->position - k * step : task->n - (k * step - best->position);
    const window sample = window_at(t, 0, count, positions);
    const void *columns[IMPEL_MAX_COLUMNS];
    for (size_t c = 0; c < task->in.count; c++)
        columns[c] = evaluate(t, task->in.column[c], &sample, NULL);
    unsigned char before[TESTED_PAIRS];
    memcpy(before, better_than(t, task, LEAST, count, columns, 0, as_read(best->copies)), count);
    const unsigned char *after = better_than(t, task, GREATEST, count, columns, 0, as_read(best->copies));
    for (size_t k = 0; k < count && !t->faulted; k++)
        if (before[k] && after[k])
            report_fault(t, IMPEL_FAULT_ORDER);
}

/* Returns the position of the best of all the threads' candidates. */
static size_t best_of_threads(const extreme_state *state, size_t threads, int goal)
{
    tile_engine engine;
    schedule_engine(&state->s, &engine);
    const candidate *best = &((thread_candidates *)schedule_extra(&state->s, 0))->best[goal];
    /* The candidates lie in other cores' caches, and each thread's memory is laid out alike. */
    for (size_t thread = 1; thread < threads; thread++) {
        __builtin_prefetch((const char *)best + thread * state->s.bytes_per_thread);
        __builtin_prefetch((const char *)best->copies[0] + thread * state->s.bytes_per_thread);
    }
    for (size_t thread = 1; thread < threads; thread++) {
        const candidate *other = &((thread_candidates *)schedule_extra(&state->s, thread))->best[goal];
        if (replaces(&engine, state->task, goal, as_read(other->copies), other->position, best))
            best = other;
    }
    if (impel_expr_can_fail(state->task->order.less))
        test_order(state, &engine, best);
    return best->position;
}

impel_status cpu_extreme(impel_job *job, const impel_extreme_task *task)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, &task->in);
    footprint_add(&nodes, task->order.less);
    const size_t bytes = tuple_bytes(&task->in);
    extreme_state state;
    state.task = task;
    schedule_start(&state.s, job, task->n, &nodes);
    (task->order.direction ? schedule_by_cost : schedule_by_time)(&state.s);
    state.s.unordered = task->order.direction;
    state.in_place = task->order.direction && impel_expr_contiguous(task->in.column[0]);
    state.copies = task->order.direction ? 1 : state.s.tile_length;
    state.s.chunk_length = balanced_length(&state.s, READ_ONCE_CHUNK_BYTES, bytes);
    state.s.buffered = state.in_place ? NULL : &task->in;
    const size_t folded = state.in_place ? SIZE_MAX : RUN_PIECE_BYTES / bytes;
    state.s.buffer_length = task->order.direction ? smaller(state.s.chunk_length, folded) : state.s.tile_length;
    state.s.extra_bytes = whole_lines(sizeof(thread_candidates)) + columns_size(&task->in, state.copies) * 2 * GOALS;
    state.s.enter = start_candidates;
    state.s.visit = update_from_chunk;
    const impel_status status = schedule_reserve(&state.s);
    if (status)
        return status;
    const size_t threads = schedule_pass(&state.s);
    for (int goal = 0; goal < GOALS && !job->report->faulted; goal++)
        if (result_for(task, goal))
            *(size_t *)result_for(task, goal)->data = best_of_threads(&state, threads, goal);
    return IMPEL_OK;
}
