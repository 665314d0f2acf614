#include "blocks.h"
#include "cpu.h"
#include "operator.h"

#include <string.h>

typedef struct reduce_run {
    schedule s;
    const impel_reduce_task *task;
    cpu_operator op;
    char *partials; /* one for each block; NULL on one thread, which adds them to the total as they come */
    bool started;
    element total;
} reduce_run;

static void add_to_total(reduce_run *run, const void *partial)
{
    if (run->started)
        operator_combine(&run->op, &run->total, partial);
    else
        memcpy(&run->total, partial, run->op.size);
    run->started = true;
}

/* The bools that the task only counts, if it does. */
static const impel_expr *counted_flags(const impel_reduce_task *task)
{
    const impel_expr *in = task->in.column[0];
    const impel_expr *op = task->op.column[0];
    const bool sums = task->in.count == 1 && op->kind == IMPEL_EXPR_BUILTIN && op->operation == IMPEL_PLUS &&
                      (in->type.kind == IMPEL_U64 || in->type.kind == IMPEL_I64);
    return sums && in->kind == IMPEL_EXPR_CAST && in->args[0]->type.kind == IMPEL_BOOL ? in->args[0] : NULL;
}

static void add_block(reduce_run *run, block b, const void *sum)
{
    if (run->partials)
        memcpy(run->partials + b.number * run->op.size, sum, run->op.size);
    else
        add_to_total(run, sum);
}

static bool count_block(schedule *s, worker *w, block b)
{
    reduce_run *run = (reduce_run *)s;
    tiles *t = &w->engine;
    uint64_t sum = 0;
    for (size_t done = 0; done < b.count; done += t->length) {
        const window at = window_at(t, b.first + done, smaller(t->length, b.count - done), NULL);
        const unsigned char *flags = evaluate(t, run->task->in.column[0]->args[0], &at, NULL);
        if (t->faulted)
            return false;
        sum += flagged->count(at.count, flags);
    }
    add_block(run, b, &sum);
    return true;
}

static bool reduce_block(schedule *s, worker *w, block b)
{
    reduce_run *run = (reduce_run *)s;
    const void *columns[IMPEL_MAX_COLUMNS];
    element sum;
    element piece;
    for (size_t done = 0; done < b.count; done += s->held) {
        const size_t count = smaller(s->held, b.count - done);
        read_run(&w->engine, &run->task->in, b.first + done, count, w->columns, true, columns);
        if (w->engine.faulted)
            return false;
        operator_fold(&run->op, columns, 0, count, done ? &piece : &sum);
        if (done)
            operator_combine(&run->op, &sum, &piece);
    }
    add_block(run, b, &sum);
    return true;
}

static void store_total(reduce_run *run)
{
    for (size_t number = 0; run->partials && number < block_count(&run->s); number++)
        add_to_total(run, run->partials + number * run->op.size);
    const void *columns[IMPEL_MAX_COLUMNS];
    for (size_t c = 0; c < run->task->in.count; c++)
        columns[c] = column_of(&run->total, c);
    tiles engine;
    schedule_engine(&run->s, &engine);
    write_run(&engine, &run->task->out, 0, 1, &run->task->in, columns);
}

impel_status cpu_reduce(impel_job *job, const impel_reduce_task *task)
{
    footprint nodes = {0};
    const impel_expr *flags = counted_flags(task);
    if (flags)
        footprint_add(&nodes, flags);
    else
        footprint_add_row(&nodes, &task->in);
    footprint_add_sink(&nodes, &task->out);
    reduce_run run;
    run.task = task;
    run.partials = NULL;
    run.started = task->init.count > 0;
    element_from(&task->init, &run.total);
    operator_start(&run.op, &task->op);

    const size_t bytes = row_bytes(&task->in);
    schedule_start(&run.s, job, task->n, &nodes);
    run.s.block_length = (run.op.exact ? balanced_length : fixed_length)(&run.s, STREAM_BLOCK_BYTES, bytes);
    run.s.holds = flags ? NULL : &task->in;
    run.s.held = smaller(run.s.block_length, PIECE_BYTES / bytes);
    run.s.visit = flags ? count_block : reduce_block;

    void *partials = NULL;
    impel_status status = run.s.threads > 1
                              ? impel_job_scratch(job, size_of_many(block_count(&run.s), run.op.size), &partials)
                              : IMPEL_OK;
    run.partials = partials;
    if (!status)
        status = schedule_run(&run.s);
    if (!status && !job->report->faulted)
        store_total(&run);
    return status;
}
