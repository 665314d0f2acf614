/* This reduces each column of a matrix. A plain reduction of a transposed matrix goes on to fold the columns' results,
 * in their order. */
#include "backends/cpu/engine/fusion.h"
#include "backends/cpu/primitives/columns/folder.h"
#include "backends/cpu/primitives/grids.h"

enum {
    /* A batch of windows is folded, then a group of batches, and only then are floats widened. The two chains of
     * additions together keep within the bound on the error. */
    BATCH_WINDOWS = 8,
    GROUP_BATCHES = 16,
    FEW_ROWS = 16 /* With no more, a plain reduction already reads only a few streams. */
};

typedef struct reduce_state {
    fold_state fold;
    /* If the columns are reduced to one result, each strip leaves an accumulator of this operator here. */
    const cpu_operator *whole;
    char *strip_totals;
} reduce_state;

static const reduce_state *state_of(const folder *f)
{
    return (const reduce_state *)f->state;
}

static void add(folder *f, impel_map_loop *loop, size_t width, running *r, size_t n, const void *values)
{
    join(f, loop, width, n, r->spare, r->started ? r->now : NULL, values);
    *r = (running){r->spare, r->now, true};
}

static void close_group(folder *f, member *m, size_t n)
{
    if (m->group.started)
        add(f, carry_loop_of(m), m->carry_width, &m->total, n, as_carries(m, n, m->group.now, m->widened));
    m->group.started = false;
}

/* Folds the lines of the total into its first, by halves. */
static void join_lines(folder *f, member *m, size_t lines)
{
    const size_t size = f->at.width * m->carry_width;
    for (size_t half; m->total.started && lines > 1; lines -= half) {
        half = lines / 2;
        combine(f, carry_loop_of(m), half * f->at.width, m->total.spare, m->total.now,
                m->total.now + (lines - half) * size);
        memcpy(m->total.now, m->total.spare, half * size);
    }
}

/* Returns whether a fused loop can fold each member's windows where they lie. */
static bool folds_in_place(const folder *f, size_t n)
{
    bool can = true;
    for (const member *m = f->members; m < f->members + f->state->task->in->count && can; m++)
        can = m->in_place.at && has_instruction(m->op) && n * m->width >= FUSED_BLOCK_BYTES;
    return can;
}

/* Adds a batch of windows, from `row` on, to the group in one pass. A core reads several streams faster than one. */
static void add_batch_in_place(folder *f, size_t row, size_t windows)
{
    const column_cut *cut = &f->state->cut;
    const loop_table *table = loops_for_length(cut->matrix.count * cut->matrix.length);
    TRACE_PATH("columns, fused");
    for (member *m = f->members; m < f->members + f->state->task->in->count; m++) {
        const patch *in = &m->in_place;
        fused_instruction instructions[BATCH_WINDOWS + 2], *next = instructions;
        for (size_t k = 0, line = row - f->at.top; k < windows; k++, line += cut->lines)
            *next++ = (fused_instruction){k ? fused_code_of(m->op, false) : FUSED_LOAD,
                                          in->at + (ptrdiff_t)line * in->pitch, SIZE_MAX};
        if (m->group.started)
            *next++ = (fused_instruction){fused_code_of(m->op, true), m->group.now, SIZE_MAX};
        *next = (fused_instruction){.code = FUSED_END};
        (*table->fused)[m->op->type.kind](cut->lines * f->at.width, m->group.spare, instructions);
        m->group = (running){m->group.spare, m->group.now, true};
    }
}

/* Gives the same result for any input and operator, a window at a time. */
static void add_batch(folder *f, size_t row, size_t windows)
{
    const size_t lines = f->state->cut.lines, n = lines * f->at.width, count = f->state->task->in->count;
    const void *values[IMPEL_MAX_COLUMNS];
    for (size_t k = 0; k < windows && read_rows(f, row + k * lines, values); k++) {
        for (member *m = f->members; m < f->members + count; m++) {
            join_ahead(f, m, m->loop, m->width, n, m->batch.spare, k ? m->batch.now : NULL, values[m - f->members]);
            m->batch = (running){m->batch.spare, m->batch.now, true};
        }
    }
    for (member *m = f->members; m < f->members + count && !f->local->engine.faulted; m++)
        add(f, m->loop, m->width, &m->group, n, m->batch.now);
}

/* Adds whole windows, each of whose lines has a total of its own until the end. Returns the row that follows them.
 * Whole columns that make one group are left there. */
static size_t fold_windows(folder *f)
{
    const column_cut *cut = &f->state->cut;
    const size_t n = cut->lines * f->at.width, windows = (f->at.bottom - f->at.top) / cut->lines;
    member *const end = f->members + f->state->task->in->count;
    const bool in_place = folds_in_place(f, n);
    for (size_t batch = 0, done = 0; done < windows && !f->local->engine.faulted; batch++, done += BATCH_WINDOWS) {
        for (member *m = f->members; m < end && batch % GROUP_BATCHES == 0; m++)
            close_group(f, m, n);
        (in_place ? add_batch_in_place : add_batch)(f, f->at.top + done * cut->lines,
                                                    smaller(BATCH_WINDOWS, windows - done));
    }
    const bool is_whole = cut->lines == 1 && cut->parts == 1 && !f->members->total.started;
    for (member *m = f->members; m < end && !is_whole; m++) {
        close_group(f, m, n);
        join_lines(f, m, cut->lines);
    }
    return f->at.top + windows * cut->lines;
}

static void fold_lines(folder *f, size_t row)
{
    const void *values[IMPEL_MAX_COLUMNS];
    for (size_t n; row < f->at.bottom && (n = read_rows(f, row, values)); row += f->state->cut.lines) {
        for (size_t c = 0; c < f->state->task->in->count; c++) {
            member *m = &f->members[c];
            impel_map_loop *loop = carry_loop_of(m);
            const char *carries = as_carries(m, n, values[c], m->widened);
            for (size_t done = 0; done < n; done += f->at.width)
                add(f, loop, m->carry_width, &m->total, f->at.width, carries + done * m->carry_width);
        }
    }
}

static void fold_strip(const folder *f, size_t strip)
{
    const cpu_operator *op = state_of(f)->whole;
    for (size_t c = 0; c < op->op->count; c++) {
        const member *m = &f->members[c];
        impel_fold_loop *fold =
            sums_floats(m->op) ? builtin_fold_loop(impel_type_of(double), IMPEL_PLUS) : fold_loop_of(m->op);
        fold(f->at.width, m->group.started ? as_carries(m, f->at.width, m->group.now, m->widened) : m->total.now,
             column_of(op, state_of(f)->strip_totals + strip * op->size, c), op->bound);
    }
}

static bool join_strips(schedule *s, thread_state *local, chunk all)
{
    (void)all;
    const reduce_state *state = (reduce_state *)s;
    const column_fold *task = state->fold.task;
    const cpu_operator *op = state->whole;
    accumulator sum, result;
    const void *columns[IMPEL_MAX_COLUMNS];
    memcpy(&sum, state->strip_totals, op->size);
    accumulator_from(op, task->init, &sum);
    for (size_t strip = !task->init->count; strip < state->fold.cut.strips; strip++)
        operator_combine(op, &sum, state->strip_totals + strip * op->size);
    for (size_t c = 0; c < task->in->count; c++) {
        columns[c] = column_of(op, &result, c);
        accumulator_store(op, c, &sum, column_of(op, &result, c));
    }
    write_span(&local->engine, task->out, 0, 1, task->in, columns);
    return true;
}

static void store_totals(folder *f, size_t number)
{
    if (state_of(f)->whole) {
        fold_strip(f, number);
        return;
    }
    const column_fold *task = f->state->task;
    tile_engine *t = &f->local->engine;
    const void *results[IMPEL_MAX_COLUMNS];
    const window strip = window_at(t, 0, f->at.width, NULL);
    for (size_t c = 0; c < task->in->count; c++) {
        member *m = &f->members[c];
        combine(f, m->loop, f->at.width, m->group.spare, evaluate(t, task->init->column[c], &strip, NULL),
                m->group.started ? m->group.now : as_elements(m, f->at.width, m->total.now, m->group.now));
        results[c] = m->group.spare;
    }
    write_span(t, task->out, f->at.left, f->at.width, task->in, results);
}

static bool commutes(const impel_expr *op)
{
    return op->kind == IMPEL_EXPR_BUILTIN && impel_operation_traits(op->operation)->commutes;
}

static bool reduce_panel(schedule *s, thread_state *local, chunk part)
{
    const fold_state *state = (fold_state *)s;
    folder f;
    folder_start(&f, state, local, part.number);
    fold_lines(&f, state->cut.lines == 1 || commutes(state->task->op->column[0]) ? fold_windows(&f) : f.at.top);
    if (local->engine.faulted)
        return false;
    if (state->cut.parts == 1)
        store_totals(&f, part.number);
    for (size_t c = 0; c < state->task->in->count && state->cut.parts > 1; c++)
        memcpy(totals_of(&f, c, f.at.part), f.members[c].total.now, f.at.width * f.members[c].carry_width);
    return true;
}

static bool join_parts(schedule *s, thread_state *local, chunk strip)
{
    const fold_state *state = (fold_state *)s;
    folder f;
    folder_start(&f, state, local, strip.number);
    for (size_t c = 0; c < state->task->in->count; c++)
        for (size_t part = 0; part < state->cut.parts; part++)
            add(&f, carry_loop_of(&f.members[c]), f.members[c].carry_width, &f.members[c].total, f.at.width,
                totals_of(&f, c, part));
    store_totals(&f, strip.number);
    return true;
}

static impel_status reduce_columns(impel_job *job, const column_fold *task, const cpu_operator *whole)
{
    reduce_state state = {.whole = whole};
    column_cut *cut = &state.fold.cut;
    fold_start(&state.fold, job, task);
    *cut = cut_columns(task->matrix, tuple_bytes(task->in));
    column_cut joined = *cut;
    if (cut->parts > 1)
        narrow_strips(&joined);
    void *totals = NULL;
    impel_status status = whole ? impel_job_scratch(job, joined.strips * whole->size, &totals) : IMPEL_OK;
    state.strip_totals = totals;
    if (!status)
        status = fold_reserve(&state.fold);
    if (status)
        return status;
    fold_pass(&state.fold, cut->strips * cut->parts, reduce_panel);
    *cut = joined;
    if (cut->parts > 1)
        fold_pass(&state.fold, cut->strips, join_parts);
    if (whole)
        fold_pass(&state.fold, 1, join_strips);
    return IMPEL_OK;
}

impel_status cpu_reduce_columns(impel_job *job, const column_fold *task)
{
    return reduce_columns(job, task, NULL);
}

/* A reproducible sum has a loop for consecutive terms that outweighs the order of the memory. */
bool reduces_by_columns(const impel_reduce_task *task, column_fold *fold)
{
    size_t rows = 0;
    for (size_t c = 0; c < task->in.count && !rows; c++)
        rows = crossing_of(task->in.column[c]).step;
    *fold = (column_fold){.in = &task->in, .op = &task->op, .init = &task->init, .out = &task->out};
    return rows > FEW_ROWS && task->n % rows == 0 && !is_reproducible(task->op.column[0]) &&
           find_columns(&task->in, NULL, task->n / rows, rows, &fold->matrix);
}

impel_status cpu_reduce_by_columns(impel_job *job, const column_fold *task)
{
    cpu_operator whole;
    operator_start(&whole, task->op);
    return reduce_columns(job, task, &whole);
}
