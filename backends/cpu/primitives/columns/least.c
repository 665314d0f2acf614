/* This finds the first least element of each column of a matrix, by comparing whole rows with the least so far. */
#include "backends/cpu/engine/columns.h"
#include "backends/cpu/primitives/grids.h"

#include <string.h>

/* These are elements, each with the row that it came from. */
typedef struct candidates {
    void *elements[IMPEL_MAX_COLUMNS];
    uint64_t *rows;
} candidates;

typedef struct search_state {
    schedule s;
    const column_search *task;
    column_cut cut;
    candidates found; /* Each part has a row of these. */
} search_state;

typedef struct searcher {
    const search_state *state;
    thread_state *local;
    panel at;
    candidates best;
    void *picked[IMPEL_MAX_COLUMNS];
    uint64_t *list;
    unsigned char *flags, *other_flags;
} searcher;

static void searcher_start(searcher *h, const search_state *state, thread_state *local, size_t number)
{
    const impel_tuple *in = state->task->in;
    *h = (searcher){state, local, .at = panel_of(&state->cut, number)};
    char *next = panel_buffers(local);
    for (size_t c = 0; c < in->count; c++) {
        h->best.elements[c] = take_buffer(&next, local, in->column[c]->type.size);
        h->picked[c] = take_buffer(&next, local, in->column[c]->type.size);
    }
    h->best.rows = take_buffer(&next, local, sizeof(uint64_t));
    h->list = take_buffer(&next, local, sizeof(uint64_t));
    h->flags = take_buffer(&next, local, 1);
    h->other_flags = take_buffer(&next, local, 1);
}

static candidates from_entry(const searcher *h, const candidates *all, size_t first)
{
    const impel_tuple *in = h->state->task->in;
    candidates rest = {.rows = all->rows + first};
    for (size_t c = 0; c < in->count; c++)
        rest.elements[c] = (char *)all->elements[c] + first * in->column[c]->type.size;
    return rest;
}

static void copy_candidates(const searcher *h, const candidates *to, const candidates *from, size_t n)
{
    const impel_tuple *in = h->state->task->in;
    for (size_t c = 0; c < in->count; c++)
        memcpy(to->elements[c], from->elements[c], n * in->column[c]->type.size);
    if (from->rows)
        memcpy(to->rows, from->rows, n * sizeof *to->rows);
}

static void compare(const searcher *h, const candidates *left, const candidates *right, size_t n, unsigned char *flags)
{
    tile_engine *t = &h->local->engine;
    set_operands(t, 0, h->state->task->in, (const void *const *)left->elements, 0);
    set_operands(t, 1, h->state->task->in, (const void *const *)right->elements, 0);
    relate(t, h->state->task->order->less, n, flags);
}

/* Takes those of the first n candidates that are better. Ones that have no rows lie in `row`, after all the best. */
static void take_better(const searcher *h, const candidates *other, size_t n, uint64_t row)
{
    const impel_tuple *in = h->state->task->in;
    compare(h, other, &h->best, n, h->flags);
    if (other->rows)
        compare(h, &h->best, other, n, h->other_flags);
    if (h->local->engine.faulted)
        return;
    for (size_t i = 0; other->rows && i < n; i++)
        h->flags[i] = other->rows[i] < h->best.rows[i] ? !h->other_flags[i] : h->flags[i];
    const size_t count = loops->flags->list(n, h->list, 0, h->flags);
    for (size_t c = 0; c < in->count && count; c++) {
        const size_t width = in->column[c]->type.size;
        loops->moves->gather(count, width, h->picked[c], other->elements[c], (ptrdiff_t)width, h->list);
        loops->moves->scatter(count, width, h->best.elements[c], (ptrdiff_t)width, h->list, h->picked[c]);
    }
    for (size_t i = 0; i < count; i++)
        h->best.rows[h->list[i]] = other->rows ? other->rows[h->list[i]] : row;
}

static void store_best(const searcher *h)
{
    tile_engine *t = &h->local->engine;
    const column_segments *matrix = &h->state->cut.matrix;
    for (size_t i = 0; i < h->at.width; i++)
        h->list[i] = matrix->first + (h->at.left + i) * matrix->length + h->best.rows[i];
    t->operand[0][0] = h->list;
    t->operand[0][1] = h->best.rows;
    const window strip = window_at(t, h->at.left, h->at.width, NULL);
    store_window(t, h->state->task->out, &strip, false);
}

/* Each line of the windows has best elements of its own, which are joined by halves at the end. */
static void search_rows(const searcher *h)
{
    const column_cut *cut = &h->state->cut;
    const impel_tuple *in = h->state->task->in;
    const size_t width = h->at.width;
    size_t lines = smaller(cut->lines, h->at.bottom - h->at.top);
    for (size_t i = 0; i < lines * width; i++)
        h->best.rows[i] = h->at.top;
    for (size_t row = h->at.top; row < h->at.bottom && !h->local->engine.faulted; row += cut->lines) {
        const window rows = rows_window(h->local, cut, &h->at, row);
        candidates read = {.rows = NULL};
        for (size_t c = 0; c < in->count; c++)
            read.elements[c] = IMPEL_ADDRESS_(evaluate(&h->local->engine, in->column[c], &rows, NULL));
        if (row == h->at.top)
            copy_candidates(h, &h->best, &read, rows.count);
        else
            take_better(h, &read, rows.count, row);
    }
    for (size_t line = 1; line < lines; line++)
        for (size_t i = line * width; i < (line + 1) * width; i++)
            h->best.rows[i] += line;
    for (; lines > 1; lines -= lines / 2) {
        const candidates later = from_entry(h, &h->best, (lines - lines / 2) * width);
        take_better(h, &later, lines / 2 * width, 0);
    }
}

static bool search_panel(schedule *s, thread_state *local, chunk part)
{
    const search_state *state = (search_state *)s;
    searcher h;
    searcher_start(&h, state, local, part.number);
    search_rows(&h);
    if (state->cut.parts == 1) {
        store_best(&h);
    } else {
        const candidates found = from_entry(&h, &state->found, h.at.part * state->cut.matrix.count + h.at.left);
        copy_candidates(&h, &found, &h.best, h.at.width);
    }
    return true;
}

static bool join_parts(schedule *s, thread_state *local, chunk strip)
{
    const search_state *state = (search_state *)s;
    searcher h;
    searcher_start(&h, state, local, strip.number);
    for (size_t part = 0; part < state->cut.parts; part++) {
        const candidates found = from_entry(&h, &state->found, part * state->cut.matrix.count + h.at.left);
        if (part == 0)
            copy_candidates(&h, &h.best, &found, h.at.width);
        else
            take_better(&h, &found, h.at.width, 0);
    }
    store_best(&h);
    return true;
}

impel_status cpu_least_in_columns(impel_job *job, const column_search *task)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, task->in);
    footprint_add(&nodes, task->order->less);
    footprint_add_sink(&nodes, task->out);
    search_state state = {.task = task, .cut = cut_columns(task->matrix, tuple_bytes(task->in))};
    schedule_start(&state.s, job, task->matrix.count * task->matrix.length, &nodes);
    TRACE_PATH("columns, searched by rows");
    schedule_panels(&state.s, &state.cut, task->in, 2, 4);
    state.s.visit = search_panel;
    const size_t entries = state.cut.parts > 1 ? state.cut.parts * task->matrix.count : 0;
    void *memory = NULL;
    impel_status status = impel_job_scratch(job, columns_size(task->in, entries) + entries * sizeof(uint64_t), &memory);
    if (status)
        return status;
    state.found.rows = (void *)lay_out_columns(task->in, entries, memory, state.found.elements);
    status = schedule_execute(&state.s);
    if (!status && entries) {
        narrow_strips(&state.cut);
        state.s.n = state.cut.strips;
        state.s.visit = join_parts;
        schedule_pass(&state.s);
    }
    return status;
}
