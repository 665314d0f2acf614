#include "blocks.h"
#include "cpu.h"

typedef struct copy_run {
    schedule s;
    const impel_copy_task *task;
} copy_run;

/* Narrows a window to the positions where the mask is true, so that nothing is evaluated at the others. */
static void apply_mask(worker *w, const impel_expr *mask, window *at)
{
    tiles *t = &w->engine;
    const unsigned char *flags = evaluate(t, mask, at, NULL);
    if (t->faulted)
        return;
    uint64_t *all = w->extra;
    uint64_t *chosen = all + t->length;
    moves->progression(at->count, sizeof *all, all, at->first, 1, NULL);
    const size_t count = moves->compress(at->count, sizeof *all, chosen, all, flags);
    if (count < at->count)
        *at = window_at(t, 0, count, chosen);
}

static bool copy_block(schedule *s, worker *w, block b)
{
    const impel_copy_task *task = ((copy_run *)s)->task;
    tiles *t = &w->engine;
    for (size_t done = 0; done < b.count && !t->faulted; done += t->length) {
        window at = window_at(t, b.first + done, smaller(t->length, b.count - done), NULL);
        if (task->mask)
            apply_mask(w, task->mask, &at);
        if (at.count && !t->faulted)
            store_window(t, &task->out, &at, task->in_place);
    }
    return true;
}

impel_status cpu_copy(impel_job *job, const impel_copy_task *task)
{
    footprint nodes = {0};
    footprint_add(&nodes, task->mask);
    footprint_add_sink(&nodes, &task->out);
    copy_run run;
    run.task = task;
    schedule_start(&run.s, job, task->n, &nodes);
    run.s.block_length = balanced_length(&run.s, 2 * (size_t)STREAM_BLOCK_BYTES, nodes.bytes);
    run.s.extra_bytes = task->mask ? 2 * run.s.tile_length * sizeof(uint64_t) : 0;
    run.s.large_output = task->in_place || task->mask ? NULL : &task->out;
    run.s.visit = copy_block;
    return schedule_run(&run.s);
}
