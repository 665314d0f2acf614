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
    if (run->partials)
        memcpy(run->partials + b.number * run->op.size, &sum, run->op.size);
    else
        add_to_total(run, &sum);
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
    run.s.holds = &task->in;
    run.s.held = smaller(run.s.block_length, PIECE_BYTES / bytes);
    run.s.visit = reduce_block;

    void *partials = NULL;
    impel_status status =
        run.s.threads > 1 ? impel_job_scratch(job, block_count(&run.s) * run.op.size, &partials) : IMPEL_OK;
    run.partials = partials;
    if (!status)
        status = schedule_run(&run.s);
    if (!status && !job->report->faulted)
        store_total(&run);
    return status;
}
