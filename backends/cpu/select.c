/* Compaction in one pass. A thread packs its block into a buffer, waits for its turn to learn where that goes, and then
 * stores it. */
#include "blocks.h"
#include "cpu.h"

typedef struct select_run {
    schedule s;
    const impel_select_task *task;
    size_t produced;
} select_run;

static size_t pack_block(worker *w, const impel_select_task *task, block b)
{
    tiles *t = &w->engine;
    size_t kept = 0;
    for (size_t done = 0; done < b.count; done += t->length) {
        const window at = window_at(t, b.first + done, smaller(t->length, b.count - done), NULL);
        const unsigned char *flags = evaluate(t, task->keep, &at, NULL);
        size_t added = 0;
        for (size_t c = 0; c < task->in.count; c++) {
            const size_t width = task->in.column[c]->type.size;
            const void *values = evaluate(t, task->in.column[c], &at, NULL);
            if (t->faulted)
                return 0;
            added = moves->compress(at.count, width, (char *)w->columns[c] + kept * width, values, flags);
        }
        kept += added;
    }
    return kept;
}

static bool select_block(schedule *s, worker *w, block b)
{
    select_run *run = (select_run *)s;
    const impel_select_task *task = run->task;
    const size_t kept = pack_block(w, task, b);
    if (w->engine.faulted || !await_turn(s, b))
        return false;
    const size_t first = run->produced;
    run->produced += kept;
    pass_turn(s, b);
    if (first < task->capacity)
        write_run(&w->engine, &task->out, first, smaller(kept, task->capacity - first), &task->in,
                  (const void *const *)w->columns);
    return true;
}

impel_status cpu_select(impel_job *job, const impel_select_task *task)
{
    footprint nodes = {0};
    footprint_add_row(&nodes, &task->in);
    footprint_add(&nodes, task->keep);
    footprint_add_sink(&nodes, &task->out);
    select_run run;
    run.task = task;
    run.produced = 0;
    schedule_start(&run.s, job, task->n, &nodes);
    run.s.block_length = balanced_length(&run.s, BLOCK_BYTES, row_bytes(&task->in));
    run.s.holds = &task->in;
    run.s.held = run.s.block_length;
    run.s.large_output = &task->out;
    run.s.visit = select_block;
    const impel_status status = schedule_run(&run.s);
    job->report->produced = run.produced;
    if (!status && !job->report->faulted && task->count)
        *(size_t *)task->count->data = run.produced;
    return status;
}
