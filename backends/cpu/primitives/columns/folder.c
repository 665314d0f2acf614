#include "backends/cpu/primitives/columns/folder.h"

#include "backends/cpu/engine/special_maps.h"

enum { TILES = 12 }; /* A thread has this many buffers, where one of carries counts as two. */

void fold_start(fold_state *state, impel_job *job, const column_fold *task)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, task->in);
    footprint_add_tuple(&nodes, task->op);
    footprint_add_tuple(&nodes, task->init);
    footprint_add_sink(&nodes, task->out);
    state->task = task;
    schedule_start(&state->s, job, task->matrix.count * task->matrix.length, &nodes);
    TRACE_PATH("columns, folded by rows");
}

impel_status fold_reserve(fold_state *state)
{
    const column_fold *task = state->task;
    const size_t carries = state->cut.parts * task->matrix.count;
    schedule_panels(&state->s, &state->cut, task->in, TILES, 0);
    impel_status status = IMPEL_OK;
    for (size_t c = 0; c < task->in->count && state->cut.parts > 1 && !status; c++) {
        void *totals = NULL;
        status = impel_job_scratch(state->s.job, carries * accumulator_size(task->op->column[c]), &totals);
        state->totals[c] = totals;
    }
    return status ? status : schedule_reserve(&state->s);
}

void fold_pass(fold_state *state, size_t chunks, bool (*visit)(schedule *, thread_state *, chunk))
{
    state->s.n = chunks;
    state->s.visit = visit;
    schedule_pass(&state->s);
}

void folder_start(folder *f, const fold_state *state, thread_state *local, size_t number)
{
    const impel_tuple *op = state->task->op;
    assert(op->count > 0 && op->count == state->task->in->count);
    f->state = state;
    f->local = local;
    f->at = panel_of(&state->cut, number);
    f->single = singles_of(op->column[0]);
    const window all = window_at(&local->engine, 0, local->engine.length, NULL);
    for (size_t k = 2; k < op->column[0]->arg_count; k++) {
        const impel_expr *arg = op->column[0]->args[k];
        f->bound[k] = is_single(op->column[0], k) ? arg->data : evaluate(&local->engine, arg, &all, NULL);
    }
    char *next = panel_buffers(local);
    for (size_t c = 0; c < op->count; c++) {
        member *m = &f->members[c];
        *m = (member){op->column[c], op->column[c]->type.size, .carry_width = accumulator_size(op->column[c])};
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

size_t read_rows(folder *f, size_t row, const void **values)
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
