/* This scan reads memory once. A thread folds its chunk and publishes the total, looks back at the totals of the
 * earlier chunks for its carry, and then scans the chunk, which is still in its cache. */
#include "backends/cpu/engine/ceiling.h"
#include "backends/cpu/engine/precompute.h"
#include "backends/cpu/engine/runs.h"
#include "backends/cpu/engine/segments.h"
#include "backends/cpu/primitives/grids.h"
#include "backends/cpu/primitives/primitives.h"

#include <string.h>

typedef struct scan_state {
    schedule s;
    const impel_scan_task *task;
    cpu_operator op;
    bool sequential;  /* One thread passes the carry straight on, without folding first. */
    bool direct;      /* Each column goes unchanged to contiguous memory. */
    bool marked;      /* The keys are marks, and some positions may lie outside the segments. */
    bool interleaved; /* Keys and values are read together, and the scan loop prefetches both. */
    size_t step;      /* An uncached input is scanned in steps of this length between prefetches. Otherwise it is 0. */
    size_t block;     /* A piece is a multiple of this length, unless it ends its chunk. */
    char *totals;     /* Unless the scan is sequential, each chunk has its total here. */
    carry running;    /* Only a sequential scan changes this. */
    accumulator init;
    const impel_expr *rounding; /* If the operator has `terms`, the sink reads each sum through this node. */
    size_t sums_offset;         /* Those sums then lie here in a thread's extra memory. */
} scan_state;

/* This is what a thread knows of the chunk that it scans. */
typedef struct chunk_scan {
    const void *columns[IMPEL_MAX_COLUMNS];
    unsigned char *ends; /* This is NULL without keys. Otherwise ends[-1] can be read too. */
    /* If some positions are left out, this lists the others, and the chunk is scanned as if it had only those. */
    const uint64_t *list;
    size_t unknown; /* The ends before this position are found piece by piece. */
    carry *mine;
    ceiling limit;
} chunk_scan;

static void copy_carry(const scan_state *state, carry *to, const carry *from)
{
    to->open = from->open;
    memcpy(&to->value, &from->value, state->op.size);
}

/* Each chunk publishes one of these for the later ones. The fold of its last run follows, if that goes on. */
typedef struct chunk_total {
    atomic_size_t published;
    bool restarts; /* A run ends in the chunk. */
    bool adds;
} chunk_total;

/* Each thread keeps one of these at the end of its extra memory. It is the carry into the chunk with this number. */
typedef struct own_carry {
    size_t number;
    carry running;
} own_carry;

static own_carry *own_carry_of(const schedule *s, const thread_state *local)
{
    return (void *)((char *)local->extra + s->extra_bytes - sizeof(own_carry));
}

static size_t total_size(const scan_state *state)
{
    return whole_lines(sizeof(chunk_total) + state->op.size);
}

static chunk_total *total_of(const scan_state *state, size_t number)
{
    return (void *)(state->totals + number * total_size(state));
}

static void start_carry(schedule *s, thread_state *local)
{
    own_carry_of(s, local)->number = 0;
    copy_carry((scan_state *)s, &own_carry_of(s, local)->running, &((scan_state *)s)->running);
}

static void add_total(const scan_state *state, own_carry *own)
{
    const chunk_total *total = total_of(state, own->number++);
    carry *running = &own->running;
    if (total->restarts) {
        running->open = state->task->init.count > 0;
        memcpy(&running->value, &state->init, state->op.size);
    }
    if (!total->adds)
        return;
    accumulator sum;
    memcpy(running->open ? &sum : &running->value, total + 1, state->op.size);
    if (running->open)
        operator_combine(&state->op, &running->value, &sum);
    running->open = true;
}

/* Publishes the chunk's total, and finds its carry from those of the chunks since this thread's last. Every thread adds
 * them in the same order, and none waits for another's carry. Returns false after a fault. */
static bool look_back(scan_state *state, own_carry *own, chunk part, chunk_scan *scan)
{
    const unsigned char *ends = scan->ends;
    const unsigned char *end = ends ? memrchr(ends, true, part.count) : NULL;
    const size_t from = end ? (size_t)(end - ends) + 1 : 0;
    const bool adds = part.first + part.count < state->task->n && from < part.count;
    chunk_total *total = total_of(state, part.number);
    accumulator sum;
    if (adds) {
        operator_fold(&state->op, scan->columns, from, part.count - from, &sum);
        memcpy(total + 1, &sum, state->op.size);
    }
    total->restarts = end != NULL;
    total->adds = adds;
    atomic_store_explicit(&total->published, true, memory_order_release);
    for (size_t number = own->number; number < part.number; number++)
        __builtin_prefetch(total_of(state, number));
    while (own->number < part.number) {
        if (!wait_until(&state->s, &total_of(state, own->number)->published, true))
            return false;
        add_total(state, own);
    }
    copy_carry(state, scan->mine, &own->running);
    add_total(state, own);
    if (adds)
        set_ceiling(&state->op, &scan->limit, from, &own->running.value);
    return true;
}

/* Scans `count` elements, from `at` in the chunk that starts at `first`. */
static void scan_piece(scan_state *state, thread_state *local, size_t first, size_t at, size_t count, chunk_scan *scan)
{
    const unsigned char *ends = scan->ends;
    carry *mine = scan->mine;
    const impel_scan_task *task = state->task;
    const bool direct = state->direct && !local->engine.non_temporal && !scan->list;
    const void *results[IMPEL_MAX_COLUMNS];
    wanted_soon next_keys;
    if (state->interleaved) {
        const impel_expr *key = task->keys.column[0];
        const size_t ahead = at < scan->unknown ? state->step : (size_t)state->s.threads * state->s.chunk_length;
        next_keys = (wanted_soon){(uintptr_t)key->data + (first + at + ahead) * key->type.size, key->type.size};
    }
    for (size_t c = 0; c < task->in.count; c++) {
        const size_t width = task->in.column[c]->type.size;
        const char *in = (const char *)scan->columns[c] + at * width;
        /* The front of the thread's buffer has been consumed and is still in the first-level cache, so results go
         * there. */
        char *out = direct ? element_at(task->out.store[c].target, first + at) : local->columns[c];
        void *sum = column_of(&state->op, &mine->value, c);
        const size_t skip = !mine->open;
        if (skip) {
            accumulator_load(&state->op, c, in, &mine->value);
            memmove(out, in, width);
        }
        const unsigned char *cuts = ends ? ends + at + skip - !task->init.count : NULL;
        scan_loop_of(task->op.column[c])(count - skip, in + skip * width, out + skip * width, sum, cuts,
                                         task->init.count ? column_of(&state->op, &state->init, c) : NULL,
                                         state->interleaved ? (const void *[]){&next_keys} : state->op.bound);
        apply_ceiling(&state->op, c, &scan->limit, scan->columns[c], at, count, out, &mine->value);
        results[c] = out;
    }
    mine->open = true;
    if (!direct)
        write_listed(&local->engine, &task->out, first + at, scan->list ? scan->list + at : NULL, count, &task->in,
                     results);
}

/* Does the same for the terms of a reproducible sum. The loop rounds the sums, so the sink never sees partial ones. */
static void scan_terms(scan_state *state, thread_state *local, size_t first, size_t at, size_t count, chunk_scan *scan)
{
    const impel_type type = state->op.terms->type;
    const bool exclusive = state->task->init.count;
    double *sums = (double *)local->extra + (state->sums_offset / sizeof *sums);
    if (!scan->mine->open)
        memset(&scan->mine->value, 0, state->op.size);
    scan->mine->open = true;
    (*loops->reproducible)[type.kind].scan(count, (const char *)scan->columns[0] + at * type.size, sums,
                                           &scan->mine->value, scan->ends ? scan->ends + at - !exclusive : NULL,
                                           exclusive ? &state->init : NULL, NULL);
    const window results = scan->list ? window_at(&local->engine, 0, count, scan->list + at)
                                      : window_at(&local->engine, first + at, count, NULL);
    supply(&local->engine, state->rounding, &results, sums);
    store_window(&local->engine, &state->task->out, &results, false);
}

/* Returns the length of the next piece. Short pieces overlap the arithmetic with the traffic to memory, and they end on
 * the output's cache lines if they can. */
static size_t piece_length(const scan_state *state, const tile_engine *t, size_t first)
{
    if (!state->step)
        return state->direct && !t->non_temporal ? SIZE_MAX : t->length;
    const impel_expr *target = state->task->out.store[0].target;
    const size_t past_line = state->direct ? (uintptr_t)element_at(target, first) % 64 : 0;
    return past_line ? state->step - smaller(state->step - 1, past_line / target->type.size) : state->step;
}

/* Returns the length of a block in the loops that round, or 1 if there are none. It is a power of two. */
static size_t block_length(const impel_scan_task *task)
{
    size_t length = 1;
    for (size_t c = 0; c < task->op.count && !task->differs; c++) {
        const impel_expr *op = task->op.column[c];
        if (op->kind == IMPEL_EXPR_BUILTIN && impel_type_traits(op->type)->is_floating)
            length = larger(length, SCAN_BLOCK_BYTES / op->type.size);
    }
    return length;
}

/* Rounds a piece to whole blocks, so that the bits depend neither on alignment nor on tiles. The loop skips an element
 * that opens the carry, so the block of that one is a piece of its own. */
static size_t in_blocks(const scan_state *state, const carry *running, size_t length)
{
    return !running->open && state->block > 1 ? state->block : larger(length & -state->block, state->block);
}

/* Prefetches part of the chunk that this thread is likely to take next, in step with the work on this one. That work
 * has up to two phases. The present one is `quarters` of it, follows `quarters_before`, and has reached `at`. */
static void prefetch_next_chunk(const schedule *s, chunk part, size_t at, size_t count, size_t quarters_before,
                                size_t quarters)
{
    const size_t next = part.first + (size_t)s->threads * s->chunk_length;
    prefetch_inputs(s, next + (part.count * quarters_before + at * quarters) / 4, count * quarters / 4);
}

static void find_all_ends(const scan_state *state, tile_engine *t, chunk part, unsigned char *ends)
{
    const impel_scan_task *task = state->task;
    const size_t step = state->step ? 2 * state->step : part.count;
    for (size_t at = 0; at < part.count; at += step) {
        const size_t count = smaller(step, part.count - at);
        if (state->step)
            prefetch_next_chunk(&state->s, part, at, count, 0, KEY_QUARTERS);
        find_ends(t, &task->keys, task->differs, task->n, part.first + at, count, ends + at);
    }
}

/* A chunk's total needs only its last end. This finds the ends from some position before that one on, and returns the
 * position. */
static size_t find_last_end(const scan_state *state, tile_engine *t, chunk part, unsigned char *ends)
{
    const impel_scan_task *task = state->task;
    size_t from = part.count;
    for (size_t step = state->step; from; step *= 4) {
        const size_t count = smaller(step, from);
        from -= count;
        find_ends(t, &task->keys, task->differs, task->n, part.first + from, count, ends + from);
        if (memchr(ends + from, true, count))
            break;
    }
    return from;
}

/* Lists the positions of a chunk that lie in segments, and sets the ends among them. Returns their number. */
static size_t list_marked(const impel_scan_task *task, chunk part, uint64_t *list, unsigned char *ends)
{
    const unsigned char *marks = task->keys.column[0]->data;
    size_t count = 0;
    TRACE_PATH("scan, with gaps");
    for (size_t i = part.first; i < part.first + part.count; i++) {
        list[count] = i;
        ends[count] = i + 1 == task->n || marks[i + 1] != IMPEL_MARK_LATER;
        count += marks[i] != IMPEL_MARK_OUTSIDE;
    }
    return count;
}

static bool scan_chunk(schedule *s, thread_state *local, chunk part)
{
    scan_state *state = (scan_state *)s;
    const impel_scan_task *task = state->task;
    tile_engine *t = &local->engine;
    unsigned char *ends = task->differs ? (unsigned char *)local->extra + 64 : NULL;
    if (ends)
        ends[-1] = false;
    carry own;
    chunk_scan scan;
    scan.list = NULL;
    scan.unknown = 0;
    if (state->marked && ends && memchr(element_at(task->keys.column[0], part.first), IMPEL_MARK_OUTSIDE, part.count)) {
        uint64_t *list = (void *)(ends + whole_lines(s->chunk_length));
        part.count = list_marked(task, part, list, ends);
        scan.list = list;
    } else if (ends && state->sequential) {
        scan.unknown = part.count;
    } else if (ends && state->interleaved) {
        scan.unknown = find_last_end(state, t, part, ends);
    } else if (ends) {
        find_all_ends(state, t, part, ends);
    }
    scan.ends = ends;
    scan.mine = state->sequential ? &state->running : &own;
    scan.limit.from = scan.limit.end = part.count;
    if (scan.list)
        read_listed(t, &task->in, scan.list, part.count, local->columns, scan.columns);
    else
        read_span(t, &task->in, part.first, part.count, local->columns, !task->in_place || task->in.count == 1,
                  scan.columns);
    if (t->faulted || (!state->sequential && !look_back(state, own_carry_of(s, local), part, &scan)))
        return false;
    for (size_t at = 0, count; at < part.count; at += count) {
        count = smaller(in_blocks(state, scan.mine, piece_length(state, t, part.first + at)), part.count - at);
        if (at < scan.unknown)
            find_ends(t, &task->keys, task->differs, task->n, part.first + at, smaller(count, scan.unknown - at),
                      ends + at);
        if (t->faulted)
            return false;
        if (state->step && !state->sequential && !state->interleaved)
            prefetch_next_chunk(s, part, at, count, ends ? KEY_QUARTERS : 0, ends ? 4 - KEY_QUARTERS : 4);
        else if (state->step && !ends)
            prefetch_inputs(s, part.first + at + 2 * state->step, count);
        (state->rounding ? scan_terms : scan_piece)(state, local, part.first, at, count, &scan);
    }
    if (ends && part.count && ends[part.count - 1] && !task->init.count)
        scan.mine->open = false;
    return true;
}

/* Makes the scan work on the terms of a reproducible sum. Adding is exact, so an inclusive scan's init can come first.
 */
static void start_terms(scan_state *state)
{
    const impel_expr *late_init = late_init_of(state->rounding);
    TRACE_PATH("scan, reproducible terms");
    state->op.terms = state->task->in.column[0];
    if (late_init) {
        accumulator_load(&state->op, 0, late_init->data, &state->running.value);
        state->running.open = true;
    }
    state->sums_offset = whole_lines(state->s.extra_bytes);
    state->s.extra_bytes = state->sums_offset + state->s.tile_length * sizeof(double);
}

static impel_status start_totals(scan_state *state)
{
    schedule *s = &state->s;
    void *totals = NULL;
    const impel_status status = impel_job_scratch(s->job, chunk_count(s) * total_size(state), &totals);
    state->totals = totals;
    for (size_t number = 0; number < chunk_count(s) && !status; number++)
        atomic_init(&total_of(state, number)->published, false);
    s->extra_bytes = whole_lines(s->extra_bytes) + sizeof(own_carry);
    s->enter = start_carry;
    return status;
}

/* Returns whether a built-in on integers scans one array by the keys in another. */
static bool can_interleave(const scan_state *state)
{
    const impel_scan_task *task = state->task;
    return task->differs && !state->marked && state->op.exact && task->op.column[0]->kind == IMPEL_EXPR_BUILTIN &&
           task->in.count == 1 && task->keys.count == 1 && impel_expr_contiguous(task->in.column[0]) &&
           impel_expr_contiguous(task->keys.column[0]);
}

static void choose_lengths(scan_state *state, bool any_grouping)
{
    const impel_scan_task *task = state->task;
    schedule *s = &state->s;
    const size_t bytes = tuple_bytes(&task->in), read = bytes + tuple_bytes(&task->keys);
    /* A keyed sum of floats is faster in long pieces, so one thread takes short ones only far beyond the cache. */
    const bool favours_long_pieces = state->sequential && task->differs && sums_floats(task->op.column[0]);
    const size_t cached_bytes = favours_long_pieces ? NON_TEMPORAL_BYTES : UNCACHED_BYTES;
    /* With the rows of a grid as its runs, one thread reads no keys that short pieces could overlap with. */
    const bool reads_no_keys = state->sequential && task->differs && rows_as_runs(&task->keys, task->differs);
    const bool uncached = !reads_no_keys && task->n >= cached_bytes / read;
    state->interleaved = uncached && can_interleave(state);
    const size_t step =
        state->interleaved ? larger(KEYED_STEP_BYTES / read & ~(size_t)63, 64) : divide_up(PREFETCH_STEP_BYTES, bytes);
    state->step = uncached ? smaller(s->tile_length, step) : 0;
    /* One thread reads nothing twice, so it keeps a computed input in the first-level cache. An interleaved scan reads
     * only a chunk's last run twice. */
    const size_t chunk_bytes = state->interleaved                                                ? READ_ONCE_CHUNK_BYTES
                               : state->sequential && !impel_expr_contiguous(task->in.column[0]) ? SERIAL_CHUNK_BYTES
                                                                                                 : CHUNK_BYTES;
    s->chunk_length = grouping_length(s, any_grouping, chunk_bytes, read);
    s->buffered = &task->in;
    s->buffer_length = state->interleaved ? state->step : s->chunk_length;
}

static impel_status scan_task(impel_job *job, const impel_scan_task *task, const impel_expr *rounding, bool marked)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, &task->in);
    footprint_add_tuple(&nodes, &task->keys);
    footprint_add(&nodes, task->differs);
    footprint_add_sink(&nodes, &task->out);
    scan_state state;
    state.task = task;
    state.rounding = rounding;
    operator_start(&state.op, &task->op);
    accumulator_from(&state.op, &task->init, &state.init);
    state.running.open = task->init.count > 0;
    accumulator_from(&state.op, &task->init, &state.running.value);
    state.direct = stores_unchanged(&task->out, task->in.count);
    state.marked = marked;
    state.block = block_length(task);

    schedule_start(&state.s, job, task->n, &nodes);
    schedule_by_time(&state.s);
    impel_status status = precompute(&state.s, &task->in, NULL, 0, task->n);
    if (status)
        return status;
    /* A backend with threads groups an inexact operator alike however many threads it uses. */
    const size_t moved = 2 * tuple_bytes(&task->in) + tuple_bytes(&task->keys);
    const bool any_grouping = state.op.exact || !job->context || keep_short_alone(&state.s, &task->in, moved);
    state.sequential = any_grouping && state.s.threads == 1;
    choose_lengths(&state, any_grouping);
    state.s.extra_bytes = task->differs ? 64 + whole_lines(state.s.chunk_length) : 0;
    state.s.extra_bytes += marked ? state.s.chunk_length * sizeof(uint64_t) : 0;
    /* Non-temporal stores help only when the scan is memory-bound. A keyed scan on one thread is compute-bound. */
    state.s.large_output = task->in_place || (state.sequential && task->differs) ? NULL : &task->out;
    state.s.visit = scan_chunk;
    TRACE_PATH(state.sequential ? "scan, sequential" : "scan, chained");
    if (state.step)
        TRACE_PATH(state.interleaved ? "scan, keys interleaved" : "scan, prefetched");
    if (rounding)
        start_terms(&state);
    status = state.sequential ? IMPEL_OK : start_totals(&state);
    return status ? status : schedule_execute(&state.s);
}

/* This is not inlined, so that other calls do not hold a second task on their stack. */
static __attribute__((noinline)) impel_status scan_of_terms(impel_job *job, const impel_scan_task *task,
                                                            const impel_expr *terms, const impel_expr *rounding,
                                                            bool marked)
{
    impel_scan_task of_terms = *task;
    of_terms.in.column[0] = terms;
    return scan_task(job, &of_terms, rounding, marked);
}

static impel_status any_scan(impel_job *job, const impel_scan_task *task, bool marked)
{
    const impel_expr *terms = reproducible_terms(&task->in);
    const impel_expr *rounding = terms ? reproducible_rounding(&task->out) : NULL;
    return rounding ? scan_of_terms(job, task, terms, rounding, marked) : scan_task(job, task, NULL, marked);
}

impel_status cpu_scan(impel_job *job, const impel_scan_task *task)
{
    column_fold columns;
    if (scans_columns(task, &columns))
        return cpu_scan_columns(job, &columns);
    return any_scan(job, task, false);
}

impel_status cpu_marked_scan(impel_job *job, const impel_scan_task *task)
{
    return any_scan(job, task, true);
}
