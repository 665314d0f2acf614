#include "blocks.h"
#include "cpu.h"

#include <string.h>

typedef struct find_run {
    schedule s;
    const impel_expr *match;
    atomic_size_t first_match;
} find_run;

static bool find_in_block(schedule *s, worker *w, block b)
{
    find_run *run = (find_run *)s;
    tiles *t = &w->engine;
    for (size_t at = b.first; at < b.first + b.count; at += t->length) {
        size_t best = atomic_load_explicit(&run->first_match, memory_order_relaxed);
        if (best < at)
            return false;
        const window tile = window_at(t, at, smaller(t->length, b.first + b.count - at), NULL);
        const char *flags = evaluate(t, run->match, &tile, NULL);
        if (t->faulted)
            return false;
        const char *hit = memchr(flags, true, tile.count);
        if (hit) {
            const size_t index = at + (size_t)(hit - flags);
            while (index < best && !atomic_compare_exchange_weak(&run->first_match, &best, index))
                continue;
            return false;
        }
    }
    return true;
}

impel_status cpu_find(impel_job *job, const impel_find_task *task)
{
    footprint nodes = {0};
    footprint_add(&nodes, task->match);
    find_run run;
    run.match = task->match;
    atomic_init(&run.first_match, task->n);
    schedule_start(&run.s, job, task->n, &nodes);
    run.s.block_length = balanced_length(&run.s, STREAM_BLOCK_BYTES, nodes.bytes);
    run.s.visit = find_in_block;
    const impel_status status = schedule_run(&run.s);
    if (!status && !job->report->faulted && task->index)
        *(size_t *)task->index->data = run.first_match;
    return status;
}
