/* This reduces or scans each column of a matrix. The operator's map loop joins a whole row to the results so far. A
 * plain reduction of a transposed matrix goes on to fold the columns' results, in their order. */
#include "backends/cpu/engine/columns.h"
#include "backends/cpu/engine/fusion.h"
#include "backends/cpu/engine/operator.h"
#include "backends/cpu/engine/special_maps.h"
#include "backends/cpu/primitives/grids.h"

#include <assert.h>
#include <string.h>

enum {
    /* A batch of windows is folded, then a group of batches, and only then are floats widened. The two chains of
     * additions together keep within the bound on the error. */
    BATCH_WINDOWS = 8,
    GROUP_BATCHES = 16,
    STRIPPED_ROW_BYTES = 8192, /* A scan with rows this long is shared by strips alone, and so is read only once. */
    SCANNED_STRIP_BYTES = 64 << 10, /* Their rows are long streams, and two of them fit the second-level cache. */
    FEW_COLUMNS = 6,                /* A scan takes no more than this one by one. */
    FEW_ROWS = 16,                  /* With no more, a plain reduction already reads only a few streams. */
    TILES = 12                      /* A thread has this many buffers, where one of carries counts as two. */
};

typedef struct fold_state {
    schedule s;
    const column_fold *task;
    column_cut cut;
    /* Each part has a row of carries here, for each member of the tuple. It is the part's total, and in a scan it then
     * becomes the fold of all up to the part's end. */
    char *totals[IMPEL_MAX_COLUMNS];
    bool has_totals; /* A scan's first pass has made them. */
    /* If the columns are reduced to one result, each strip leaves an accumulator of this operator here. */
    const cpu_operator *whole;
    char *strip_totals;
} fold_state;

/* A running fold of rows is in one of two buffers, since a map loop's output may not be its input. */
typedef struct running {
    char *now, *spare;
    bool started;
} running;

/* This is the work on one member of the tuple. A carry is an element, except that a sum of floats is a double. */
typedef struct member {
    const impel_expr *op;
    size_t width, carry_width;
    impel_map_loop *loop;
    running batch, group, total;
    char *widened, *base;
    patch in_place;
    const char *next; /* If this is not NULL, the next window's elements start here. */
} member;

typedef struct folder {
    const fold_state *state;
    thread_state *local;
    panel at;
    const void *bound[IMPEL_MAX_PARAMETERS];
    unsigned single;
    member members[IMPEL_MAX_COLUMNS];
} folder;

static size_t carry_width_of(const impel_expr *op)
{
    return sums_floats(op) ? sizeof(double) : op->type.size;
}

static void folder_start(folder *f, const fold_state *state, thread_state *local, size_t number)
{
    const impel_tuple *op = state->task->op;
    assert(op->count > 0 && op->count == state->task->in->count);
    f->state = state;
    f->local = local;
    f->at = panel_of(&state->cut, number);
    f->single = 0;
    const window all = window_at(&local->engine, 0, local->engine.length, NULL);
    for (size_t k = 2; k < op->column[0]->arg_count; k++) {
        const impel_expr *arg = op->column[0]->args[k];
        f->bound[k] = is_single(op->column[0], k) ? arg->data : evaluate(&local->engine, arg, &all, NULL);
        f->single |= (unsigned)is_single(op->column[0], k) << k;
    }
    char *next = panel_buffers(local);
    for (size_t c = 0; c < op->count; c++) {
        member *m = &f->members[c];
        *m = (member){op->column[c], op->column[c]->type.size, .carry_width = carry_width_of(op->column[c])};
        m->loop = map_loop_in(loops_for_length(state->cut.matrix.count * state->cut.matrix.length), m->op);
        m->in_place = rows_in_place(state->task->in->column[c], &state->cut, &f->at);
        m->batch.now = take_buffer(&next, local, m->width);
        m->batch.spare = take_buffer(&next, local, m->width);
        m->group.now = take_buffer(&next, local, m->width);
        m->group.spare = take_buffer(&next, local, m->width);
        m->total.now = take_buffer(&next, local, m->carry_width);
        m->total.spare = take_buffer(&next, local, m->carry_width);
        m->widened = take_buffer(&next, local, m->carry_width);
        m->base = take_buffer(&next, local, m->carry_width);
    }
}

static impel_map_loop *carry_loop_of(const member *m)
{
    return sums_floats(m->op) ? builtin_map_loop(impel_type_of(double), IMPEL_PLUS) : m->loop;
}

static void combine(folder *f, impel_map_loop *loop, size_t n, void *out, const void *left, const void *right)
{
    f->bound[0] = left;
    f->bound[1] = right;
    loop(n, out, f->bound, f->single);
}

/* Does the same, or copies `right` if there is no `left`. */
static void join(folder *f, impel_map_loop *loop, size_t width, size_t n, void *out, const void *left,
                 const void *right)
{
    assert(out);
    if (left)
        combine(f, loop, n, out, left, right);
    else
        memcpy(out, right, n * width);
}

/* Does that in steps, between which as many elements of the member's next window are prefetched. */
static void join_ahead(folder *f, member *m, impel_map_loop *loop, size_t width, size_t n, char *out, const char *left,
                       const char *right)
{
    const size_t step = m->next ? divide_up(PREFETCH_STEP_BYTES, m->width) : n;
    for (size_t done = 0; done < n; done += step) {
        const size_t count = smaller(step, n - done), at = done * width;
        for (size_t line = 0; m->next && line < count * m->width; line += 64)
            __builtin_prefetch(m->next + line, 0, 2);
        m->next = m->next ? m->next + count * m->width : NULL;
        join(f, loop, width, count, out + at, left ? left + at : NULL, right + at);
    }
}

static void add(folder *f, impel_map_loop *loop, size_t width, running *r, size_t n, const void *values)
{
    join(f, loop, width, n, r->spare, r->started ? r->now : NULL, values);
    *r = (running){r->spare, r->now, true};
}

/* These return elements as carries and carries as elements. They use `room` only if the two differ. */
static const char *as_carries(const member *m, size_t n, const void *elements, void *room)
{
    if (!sums_floats(m->op))
        return elements;
    (*loops->casts)[IMPEL_F32][IMPEL_F64](n, room, &elements, 0);
    return room;
}

static const char *as_elements(const member *m, size_t n, const void *carries, void *room)
{
    if (!sums_floats(m->op))
        return carries;
    (*loops->casts)[IMPEL_F64][IMPEL_F32](n, room, &carries, 0);
    return room;
}

static char *totals_of(const folder *f, size_t c, size_t part)
{
    return f->state->totals[c] + (part * f->state->cut.matrix.count + f->at.left) * f->members[c].carry_width;
}

/* Returns where a member's rows lie, and notes what follows them, which is the next strip after the last ones. The
 * processor does not foresee the jump from one row of a strip to the next. */
static const void *find_rows(const folder *f, member *m, size_t row)
{
    const column_cut *cut = &f->state->cut;
    const char *rows = m->in_place.at + (ptrdiff_t)(row - f->at.top) * m->in_place.pitch;
    if (cut->matrix.count * cut->matrix.length * m->width < UNCACHED_BYTES)
        return rows;
    if (f->at.bottom - row > cut->lines)
        m->next = rows + (ptrdiff_t)cut->lines * m->in_place.pitch;
    else
        m->next = cut->strips > 1 ? m->in_place.at + f->at.width * m->width : NULL;
    return rows;
}

/* Evaluates the rows from `row` on. Returns how many elements they have, or 0 after a fault. */
static size_t read_rows(folder *f, size_t row, const void **values)
{
    const column_cut *cut = &f->state->cut;
    const impel_tuple *in = f->state->task->in;
    window rows = {0};
    for (size_t c = 0; c < in->count; c++) {
        member *m = &f->members[c];
        if (!m->in_place.at && !rows.count)
            rows = rows_window(f->local, cut, &f->at, row);
        values[c] = m->in_place.at ? find_rows(f, m, row) : evaluate(&f->local->engine, in->column[c], &rows, NULL);
    }
    return f->local->engine.faulted ? 0 : smaller(cut->lines, f->at.bottom - row) * f->at.width;
}

/* Reductions */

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
    const cpu_operator *op = f->state->whole;
    for (size_t c = 0; c < op->op->count; c++) {
        const member *m = &f->members[c];
        impel_fold_loop *fold =
            sums_floats(m->op) ? builtin_fold_loop(impel_type_of(double), IMPEL_PLUS) : fold_loop_of(m->op);
        fold(f->at.width, m->group.started ? as_carries(m, f->at.width, m->group.now, m->widened) : m->total.now,
             column_of(op, f->state->strip_totals + strip * op->size, c), op->bound);
    }
}

static bool join_strips(schedule *s, thread_state *local, chunk all)
{
    (void)all;
    const fold_state *state = (fold_state *)s;
    const column_fold *task = state->task;
    const cpu_operator *op = state->whole;
    accumulator sum, result;
    const void *columns[IMPEL_MAX_COLUMNS];
    memcpy(&sum, state->strip_totals, op->size);
    accumulator_from(op, task->init, &sum);
    for (size_t strip = !task->init->count; strip < state->cut.strips; strip++)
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
    if (f->state->whole) {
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

/* Scans
 *
 * A result is the part's base, which is the fold of the init and the earlier parts, joined with the fold within the
 * part. The next base is the last such result, so rounding cannot make a sum fall between two parts. */

/* Returns the base of a part, in `room` if it is the init. The first part of an inclusive scan has none. */
static const char *base_of(folder *f, size_t c, size_t part, void *room)
{
    const impel_tuple *init = f->state->task->init;
    if (part > 0 || !init->count)
        return part > 0 ? totals_of(f, c, part - 1) : NULL;
    const window strip = window_at(&f->local->engine, 0, f->at.width, NULL);
    return as_carries(&f->members[c], f->at.width, evaluate(&f->local->engine, init->column[c], &strip, NULL), room);
}

/* Turns the total of a part into the base of the next. */
static void pass_on(folder *f, size_t part)
{
    for (size_t c = 0; c < f->state->task->in->count; c++) {
        member *m = &f->members[c];
        const char *base = base_of(f, c, part, m->widened);
        if (!base)
            continue;
        combine(f, carry_loop_of(m), f->at.width, m->total.spare, base, totals_of(f, c, part));
        memcpy(totals_of(f, c, part), m->total.spare, f->at.width * m->carry_width);
    }
}

/* Returns a loop that rounds as joining the rows one by one does, and so not in blocks. Which columns take it depends
 * on the strips, and those on the number of threads. */
static impel_scan_loop *column_scan_loop_of(const impel_expr *op)
{
    const bool rounds =
        impel_type_traits(op->type)->is_floating && (is_builtin(op, IMPEL_PLUS) || is_builtin(op, IMPEL_MULTIPLIES));
    return rounds ? (*loops->scans)[sums_floats(op) ? IMPEL_F64 : op->type.kind][op->operation] : scan_loop_of(op);
}

/* Scans a window of short rows a column at a time, which spares a call for each row. */
static void scan_each_column(folder *f, member *m, size_t lines, const char *carries, const char *previous)
{
    const size_t columns = f->at.width, width = m->carry_width, skip = !previous;
    const ptrdiff_t row_bytes = (ptrdiff_t)(columns * width), column_bytes = (ptrdiff_t)(lines * width);
    impel_scan_loop *scan = column_scan_loop_of(m->op);
    TRACE_PATH("columns, scanned one by one");
    loops->rectangle(lines, columns, width, (patch){m->total.now, column_bytes, (ptrdiff_t)width},
                     (patch){IMPEL_ADDRESS_(carries), (ptrdiff_t)width, row_bytes});
    for (size_t x = 0; x < columns; x++) {
        const char *in = m->total.now + x * lines * width;
        char *out = m->widened + x * lines * width;
        accumulator sum;
        memcpy(out, in, width);
        memcpy(&sum, previous ? previous + x * width : in, width);
        scan(lines - skip, in + skip * width, out + skip * width, &sum, NULL, NULL, f->bound);
    }
    loops->rectangle(lines, columns, width, (patch){m->total.now, (ptrdiff_t)width, row_bytes},
                     (patch){m->widened, column_bytes, (ptrdiff_t)width});
}

/* Makes total.now the folds within the part up to each of a window's rows. total.spare is then the window before. */
static void scan_lines(folder *f, member *m, size_t n, const void *values)
{
    impel_map_loop *loop = carry_loop_of(m);
    const size_t size = f->at.width * m->carry_width;
    const char *carries = as_carries(m, n, values, m->widened);
    const char *previous = m->total.started ? m->total.now + (f->state->cut.lines - 1) * size : NULL;
    m->total = (running){m->total.spare, m->total.now, true};
    if (f->at.width <= FEW_COLUMNS && n >= FEW_COLUMNS * f->at.width) {
        scan_each_column(f, m, n / f->at.width, carries, previous);
        return;
    }
    for (size_t done = 0; done < n * m->carry_width; previous = m->total.now + done, done += size)
        join_ahead(f, m, loop, m->carry_width, f->at.width, m->total.now + done, previous, carries + done);
}

/* Returns the results for the window that has just been scanned. An exclusive scan's lag one row behind. */
static const void *results_of(folder *f, member *m, size_t n, bool is_first)
{
    const size_t width = f->at.width, size = width * m->carry_width;
    const bool lags = f->state->task->init->count > 0;
    if (!lags && f->at.part == 0)
        return as_elements(m, n, m->total.now, m->group.now);
    if (lags && is_first)
        memcpy(m->widened, m->base, size);
    else if (lags)
        combine(f, carry_loop_of(m), width, m->widened, m->base, m->total.spare + (f->state->cut.lines - 1) * size);
    combine(f, carry_loop_of(m), n - lags * width, m->widened + lags * size, m->base, m->total.now);
    return as_elements(m, n, m->widened, m->group.now);
}

static void scan_panel(folder *f, bool stores)
{
    const column_fold *task = f->state->task;
    const column_cut *cut = &f->state->cut;
    tile_engine *t = &f->local->engine;
    const void *values[IMPEL_MAX_COLUMNS];
    for (size_t row = f->at.top, n; row < f->at.bottom && (n = read_rows(f, row, values)); row += cut->lines) {
        for (size_t c = 0; c < task->in->count; c++) {
            scan_lines(f, &f->members[c], n, values[c]);
            t->operand[0][c] = stores ? results_of(f, &f->members[c], n, row == f->at.top) : NULL;
        }
        const window rows = rows_window(f->local, cut, &f->at, row);
        if (stores)
            store_window(t, task->out, &rows, false);
    }
}

static void keep_total(const folder *f)
{
    const size_t last = (f->at.bottom - f->at.top - 1) % f->state->cut.lines;
    for (size_t c = 0; c < f->state->task->in->count; c++) {
        const size_t size = f->at.width * f->members[c].carry_width;
        memcpy(totals_of(f, c, f->at.part), f->members[c].total.now + last * size, size);
    }
}

static bool total_panel(schedule *s, thread_state *local, chunk part)
{
    folder f;
    folder_start(&f, (fold_state *)s, local, part.number);
    scan_panel(&f, false);
    keep_total(&f);
    return true;
}

static bool scan_totals(schedule *s, thread_state *local, chunk strip)
{
    folder f;
    folder_start(&f, (fold_state *)s, local, strip.number);
    for (size_t part = 0; part + 1 < f.state->cut.parts; part++)
        pass_on(&f, part);
    return true;
}

static bool store_panel(schedule *s, thread_state *local, chunk part)
{
    const fold_state *state = (fold_state *)s;
    folder f;
    folder_start(&f, state, local, part.number);
    for (size_t c = 0; c < state->task->in->count; c++) {
        const member *m = &f.members[c];
        const size_t size = f.at.width * m->carry_width;
        const char *base = base_of(&f, c, f.at.part, m->widened);
        for (size_t line = 0; base && line < state->cut.lines; line++)
            memcpy(m->base + line * size, base, size);
    }
    scan_panel(&f, true);
    if (!state->has_totals && f.at.part + 1 < state->cut.parts && !local->engine.faulted) {
        keep_total(&f);
        pass_on(&f, f.at.part);
    }
    return true;
}

static void run_pass(fold_state *state, size_t chunks, bool (*visit)(schedule *, thread_state *, chunk))
{
    state->s.n = chunks;
    state->s.visit = visit;
    schedule_pass(&state->s);
}

/* One thread takes the parts in order, and so needs no first pass. */
static void run_passes(fold_state *state)
{
    const column_cut *cut = &state->cut;
    state->has_totals = state->task->scans && cut->parts > 1 && state->s.threads > 1;
    if (state->has_totals) {
        run_pass(state, cut->strips * (cut->parts - 1), total_panel);
        run_pass(state, cut->strips, scan_totals);
    }
    run_pass(state, cut->strips * cut->parts, state->task->scans ? store_panel : reduce_panel);
    if (!state->task->scans && cut->parts > 1) {
        narrow_strips(&state->cut);
        run_pass(state, cut->strips, join_parts);
    }
    if (state->whole)
        run_pass(state, 1, join_strips);
}

static impel_status fold_columns(impel_job *job, const column_fold *task, const cpu_operator *whole)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, task->in);
    footprint_add_tuple(&nodes, task->op);
    footprint_add_tuple(&nodes, task->init);
    footprint_add_sink(&nodes, task->out);
    fold_state state = {.task = task, .whole = whole};
    const size_t bytes = tuple_bytes(task->in), columns = task->matrix.count;
    schedule_start(&state.s, job, columns * task->matrix.length, &nodes);
    TRACE_PATH("columns, folded by rows");
    state.cut = task->scans && columns * bytes >= STRIPPED_ROW_BYTES
                    ? cut_into_strips(task->matrix, 2 * bytes, (size_t)state.s.threads, SCANNED_STRIP_BYTES)
                    : cut_columns(task->matrix, bytes << task->scans);
    schedule_panels(&state.s, &state.cut, task->in, TILES, 0);
    impel_status status = IMPEL_OK;
    for (size_t c = 0; c < task->in->count && state.cut.parts > 1 && !status; c++) {
        void *totals = NULL;
        status = impel_job_scratch(job, state.cut.parts * columns * carry_width_of(task->op->column[c]), &totals);
        state.totals[c] = totals;
    }
    if (!status && whole) {
        column_cut narrowest = state.cut;
        void *totals = NULL;
        narrow_strips(&narrowest);
        status = impel_job_scratch(job, narrowest.strips * whole->size, &totals);
        state.strip_totals = totals;
    }
    if (!status)
        status = schedule_reserve(&state.s);
    if (!status)
        run_passes(&state);
    return status;
}

impel_status cpu_fold_columns(impel_job *job, const column_fold *task)
{
    return fold_columns(job, task, NULL);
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
    return fold_columns(job, task, &whole);
}
