#include "backends/cpu/engine/runs.h"

#include "backends/cpu/engine/precompute.h"

#include <assert.h>
#include <string.h>

/* Returns whether one built-in compares contiguous keys. That needs no engine, and so stays cheap in short steps. */
static bool compares_in_place(const impel_tuple *keys, const impel_expr *differs)
{
    bool contiguous = keys->count == 1 && impel_expr_contiguous(keys->column[0]) &&
                      differs->kind == IMPEL_EXPR_BUILTIN && differs->arg_count == 2;
    for (int side = 0; side < 2 && contiguous; side++)
        contiguous = differs->args[side]->kind == IMPEL_EXPR_OPERAND && differs->args[side]->side == side;
    return contiguous;
}

void find_ends(tile_engine *t, const impel_tuple *keys, const impel_expr *differs, size_t n, size_t first, size_t count,
               unsigned char *ends)
{
    assert(count && first + count <= n);
    const size_t pairs = smaller(count, n - 1 - first);
    if (pairs < count)
        ends[pairs] = true;
    if (compares_in_place(keys, differs)) {
        TRACE_PATH("runs, keys compared in place");
        const void *sides[] = {element_at(keys->column[0], first), element_at(keys->column[0], first + 1)};
        map_loop_in(loops_for_length(n), differs)(pairs, ends, sides, 0);
        return;
    }
    const impel_axes *rows = rows_as_runs(keys, differs);
    if (rows) {
        TRACE_PATH("runs, rows of a grid");
        const size_t length = rows->axis[0].extent;
        memset(ends, false, pairs);
        for (size_t i = length - 1 - first % length; i < pairs; i += length)
            ends[i] = true;
        return;
    }
    bool lazy = false;
    for (size_t c = 0; c < keys->count; c++)
        lazy |= !impel_expr_contiguous(keys->column[c]);
    /* The buffers of lazy keys must hold one more key than there are pairs. */
    const size_t step = t->length - (!lazy ? 0 : t->length > 64 ? 64 : 1);
    for (size_t done = 0; done < pairs; done += step) {
        const size_t length = smaller(step, pairs - done);
        const window at = window_at(t, first + done, length + 1, NULL);
        const void *columns[IMPEL_MAX_COLUMNS];
        for (size_t c = 0; c < keys->count; c++)
            columns[c] = evaluate(t, keys->column[c], &at, NULL);
        set_operands(t, 0, keys, columns, 0);
        set_operands(t, 1, keys, columns, 1);
        relate(t, differs, length, ends + done);
    }
}

size_t pack_flagged(tile_engine *t, const impel_tuple *tuple, const window *at, const unsigned char *flags,
                    void *const *columns, size_t held)
{
    size_t added = 0;
    for (size_t c = 0; c < tuple->count; c++) {
        const size_t width = tuple->column[c]->type.size;
        const void *values = evaluate(t, tuple->column[c], at, NULL);
        if (t->faulted)
            return held;
        added = loops->flags->compress(at->count, width, (char *)columns[c] + held * width, values, flags);
    }
    return held + added;
}

void reducer_start(run_reducer *reducer, const impel_tuple *in, const impel_tuple *op, const impel_tuple *keys)
{
    schedule *s = &reducer->s;
    reducer->in = in;
    reducer->running.open = false;
    operator_start(&reducer->op, op);
    const size_t bytes = tuple_bytes(in) + tuple_bytes(keys);
    const bool any_grouping = reducer->op.exact || keep_short_alone(s, in, 4 * bytes);
    s->chunk_length = grouping_length(s, any_grouping, RUN_CHUNK_BYTES, bytes);
    s->buffered = in;
    s->buffer_length = smaller(s->chunk_length, RUN_PIECE_BYTES / tuple_bytes(in));
    const impel_expr *key = keys->column[0];
    reducer->uncached = s->n >= NON_TEMPORAL_BYTES / bytes;
    const size_t stride = reducer->uncached && impel_expr_contiguous(key) ? key->type.size : 0;
    reducer->next_keys = (wanted_soon){(uintptr_t)key->data + s->buffer_length / 2 * stride, stride};
    s->extra_bytes = columns_size(in, s->chunk_length) + whole_lines(64 + s->chunk_length) +
                     whole_lines((s->buffer_length + 1) * sizeof(uint64_t));
}

void folds_start(run_folds *f, const run_reducer *reducer, const thread_state *local)
{
    const schedule *s = &reducer->s;
    char *memory = lay_out_columns(reducer->in, s->chunk_length, local->extra, f->sums);
    f->closed = 0;
    f->rest.open = false;
    f->ends = (unsigned char *)memory + 64;
    memory += whole_lines(64 + s->chunk_length);
    f->list = (uint64_t *)memory + 1;
    f->spare = memory + whole_lines((s->buffer_length + 1) * sizeof(uint64_t));
}

void load_sum(const run_folds *f, const cpu_operator *op, size_t at, void *sum)
{
    for (size_t c = 0; c < op->op->count; c++)
        accumulator_load(op, c, (char *)f->sums[c] + at * op->op->column[c]->type.size, sum);
}

void store_sum(run_folds *f, const cpu_operator *op, size_t at, const void *sum)
{
    for (size_t c = 0; c < op->op->count; c++)
        accumulator_store(op, c, sum, (char *)f->sums[c] + at * op->op->column[c]->type.size);
}

/* If `run` is open, combines it with the fold at index `at`, stores the result there, and closes it. */
static void close_run(run_folds *f, const run_reducer *reducer, carry *run, size_t at)
{
    if (!run->open)
        return;
    accumulator last;
    load_sum(f, &reducer->op, at, &last);
    operator_combine(&reducer->op, &run->value, &last);
    store_sum(f, &reducer->op, at, &run->value);
    run->open = false;
}

static void extend_run(const cpu_operator *op, carry *run, const accumulator *more)
{
    if (run->open)
        operator_combine(op, &run->value, more);
    else
        memcpy(&run->value, more, op->size);
    run->open = true;
}

void fold_each_run(const cpu_operator *o, const void *const *columns, size_t first, const uint64_t *list, size_t runs,
                   void *const *folds, size_t held, wanted_soon next)
{
    for (size_t c = 0; c < o->op->count; c++) {
        const impel_expr *op = o->op->column[c];
        const size_t width = op->type.size;
        char *sums = (char *)folds[c] + held * width;
        run_sum_loop *all_at_once = run_sum_loop_of(op);
        impel_fold_loop *fold = fold_loop_of(op);
        if (all_at_once)
            all_at_once(runs, list, first, columns[c], sums, next.stride ? next : (wanted_soon){(uintptr_t)sums, 0});
        for (size_t r = 0, from = first; r < runs && !all_at_once; from = list[r++])
            fold(list[r] - from, (const char *)columns[c] + (from - first) * width, sums + r * width, o->bound);
    }
}

/* Folds short runs, which make up `count` elements, by scanning them and keeping the last value of each. */
static void scan_all(run_folds *f, const run_reducer *reducer, thread_state *local, const void *const *columns,
                     size_t count, const unsigned char *ends, size_t runs)
{
    for (size_t c = 0; c < reducer->in->count; c++) {
        const impel_expr *op = reducer->op.op->column[c];
        const size_t width = op->type.size;
        const char *in = columns[c];
        char *sums = (char *)f->sums[c] + f->closed * width;
        if (runs == count) {
            memcpy(sums, in, count * width);
            continue;
        }
        char *scanned = local->columns[c];
        accumulator sum;
        accumulator_load(&reducer->op, c, in, &sum);
        memmove(scanned, in, width);
        /* Sums of integers can be recovered by subtraction, which is cheaper than restarting the scan at each run. */
        const bool subtracts = is_builtin(op, IMPEL_PLUS) && reducer->op.exact;
        scan_loop_of(op)(count - 1, in + width, scanned + width, column_of(&reducer->op, &sum, c),
                         subtracts ? NULL : ends, NULL, reducer->op.bound);
        loops->flags->compress(count, width, sums, scanned, ends);
        if (subtracts) {
            builtin_map_loop(op->type, IMPEL_MINUS)(runs - 1, scanned, (const void *[]){sums + width, sums}, 0);
            memcpy(sums + width, scanned, (runs - 1) * width);
        }
    }
}

/* Records that `runs` more runs have been folded, and folds the elements from `whole` to `count`, which follow them. */
static void finish_piece(run_folds *f, const run_reducer *reducer, const void *const *columns, size_t runs,
                         size_t whole, size_t count)
{
    if (runs)
        close_run(f, reducer, &f->rest, f->closed);
    f->closed += runs;
    if (whole < count) {
        accumulator rest;
        operator_fold(&reducer->op, columns, whole, count - whole, &rest);
        extend_run(&reducer->op, &f->rest, &rest);
    }
}

/* `list` has the position after each run that ends in the piece. */
static void fold_listed(run_folds *f, const run_reducer *reducer, thread_state *local, size_t first, size_t count,
                        const uint64_t *list, size_t runs)
{
    const void *columns[IMPEL_MAX_COLUMNS];
    read_span(&local->engine, reducer->in, first, count, local->columns, true, columns);
    if (local->engine.faulted)
        return;
    TRACE_PATH("runs, folded singly");
    fold_each_run(&reducer->op, columns, first, list, runs, f->sums, f->closed, reducer->next_keys);
    finish_piece(f, reducer, columns, runs, runs ? list[runs - 1] - first : 0, count);
}

size_t fold_flagged(run_folds *f, const run_reducer *reducer, thread_state *local, size_t first, size_t count,
                    const unsigned char *ends)
{
    assert(count <= reducer->s.buffer_length);
    const size_t runs = loops->flags->count(count, ends);
    const impel_expr *op = reducer->op.op->column[0];
    const bool scans_faster =
        op->kind == IMPEL_EXPR_BUILTIN && op->type.size <= sizeof(uint64_t) && !run_sum_loop_of(op);
    if (count >= runs * (size_t)(scans_faster ? LONG_SCANNED_RUN : LONG_RUN)) {
        if (runs)
            loops->flags->list(count, f->list, first + 1, ends);
        fold_listed(f, reducer, local, first, count, f->list, runs);
        return runs;
    }
    const void *columns[IMPEL_MAX_COLUMNS];
    read_span(&local->engine, reducer->in, first, count, local->columns, true, columns);
    if (local->engine.faulted)
        return SIZE_MAX;
    const size_t whole = (size_t)((const unsigned char *)memrchr(ends, true, count) - ends) + 1;
    TRACE_PATH("runs, scanned");
    scan_all(f, reducer, local, columns, whole, ends, runs);
    finish_piece(f, reducer, columns, runs, whole, count);
    return SIZE_MAX;
}

void join_folds(run_folds *f, run_reducer *reducer)
{
    if (f->closed)
        close_run(f, reducer, &reducer->running, 0);
    if (f->rest.open)
        extend_run(&reducer->op, &reducer->running, &f->rest.value);
}
