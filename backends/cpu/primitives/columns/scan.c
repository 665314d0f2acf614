/* This scans each column of a matrix. A result is the part's base, which is the fold of the init and the earlier parts,
 * joined with the fold within the part. The next base is the last such result, so rounding cannot make a sum fall
 * between two parts. */
#include "backends/cpu/primitives/columns/folder.h"
#include "backends/cpu/primitives/grids.h"

enum {
    STRIPPED_ROW_BYTES = 8192, /* Rows this long are shared by strips alone, and so are read only once. */
    STRIP_BYTES = 64 << 10,    /* Their rows are long streams, and two of them fit the second-level cache. */
    FEW_COLUMNS = 6            /* No more than this are scanned one by one. */
};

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
    if (s->threads == 1 && f.at.part + 1 < state->cut.parts && !local->engine.faulted) {
        keep_total(&f);
        pass_on(&f, f.at.part);
    }
    return true;
}

impel_status cpu_scan_columns(impel_job *job, const column_fold *task)
{
    fold_state state = {0};
    column_cut *cut = &state.cut;
    const size_t bytes = tuple_bytes(task->in);
    fold_start(&state, job, task);
    *cut = task->matrix.count * bytes >= STRIPPED_ROW_BYTES
               ? cut_into_strips(task->matrix, 2 * bytes, (size_t)state.s.threads, STRIP_BYTES)
               : cut_columns(task->matrix, 2 * bytes);
    const impel_status status = fold_reserve(&state);
    if (status)
        return status;
    /* One thread takes the parts in order, and makes their totals as it goes. */
    if (cut->parts > 1 && state.s.threads > 1) {
        fold_pass(&state, cut->strips * (cut->parts - 1), total_panel);
        fold_pass(&state, cut->strips, scan_totals);
    }
    fold_pass(&state, cut->strips * cut->parts, store_panel);
    return IMPEL_OK;
}
