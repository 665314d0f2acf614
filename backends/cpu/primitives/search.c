/* This does the binary searches for a tile of needles in lockstep. A step takes no branch, and its loads do not depend
 * on each other, so their cache misses overlap. */
#include "backends/cpu/engine/schedule.h"
#include "backends/cpu/primitives/primitives.h"

typedef struct search_state {
    schedule s;
    const impel_search_task *task;
} search_state;

/* Returns how far into an interval to probe. Halving a power of two would put all early probes in one set of the
 * cache. */
static size_t split_of(size_t length)
{
    return length / 2 - (length > SKEWED_SEARCH_LENGTH ? length / 137 : 0);
}

/* Searches for a tile of needles. Each answer lies from some base to base + length, and the probe is at base +
 * split. */
static void search_tile(tile_engine *t, const impel_search_task *task, size_t count, uint64_t *probes)
{
    size_t length = task->length;
    size_t split = split_of(length);
    loops->moves->progression(count, sizeof *probes, probes, split, 0, NULL);
    for (;;) {
        const window at = window_at(t, 0, count, probes);
        for (size_t c = 0; c < task->sorted.count; c++)
            t->operand[0][c] = evaluate(t, task->sorted.column[c], &at, NULL);
        const unsigned char *before = relate(t, task->before, count, NULL);
        if (t->faulted)
            return;
        if (length == 1) {
            loops->flags->advance(count, probes, before, 1, 0);
            return;
        }
        length -= split;
        const size_t next = split_of(length);
        loops->flags->advance(count, probes, before, next, next - split);
        split = next;
    }
}

static bool search_chunk(schedule *s, thread_state *local, chunk part)
{
    const impel_search_task *task = ((search_state *)s)->task;
    tile_engine *t = &local->engine;
    for (size_t done = 0; done < part.count && !t->faulted; done += t->length) {
        const size_t count = smaller(t->length, part.count - done);
        read_span(t, &task->needles, part.first + done, count, local->columns, true, t->operand[1]);
        search_tile(t, task, count, local->extra);
        t->operand[0][0] = local->extra;
        const window at = window_at(t, part.first + done, count, NULL);
        store_window(t, &task->out, &at, true);
    }
    return true;
}

impel_status cpu_search(impel_job *job, const impel_search_task *task)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, &task->needles);
    footprint_add_tuple(&nodes, &task->sorted);
    footprint_add(&nodes, task->before);
    footprint_add_sink(&nodes, &task->out);
    const size_t cost = nodes.bytes * (size_t)(65 - __builtin_clzll(task->length));
    nodes.costly = true;
    search_state state;
    state.task = task;
    schedule_start(&state.s, job, task->n, &nodes);
    state.s.threads = threads_for(job, task->n, cost);
    schedule_by_time(&state.s);
    state.s.chunk_length = balanced_length(&state.s, READ_ONCE_CHUNK_BYTES, nodes.bytes);
    state.s.buffered = &task->needles;
    state.s.buffer_length = state.s.tile_length;
    state.s.extra_bytes = state.s.tile_length * sizeof(uint64_t);
    state.s.unordered = true;
    state.s.visit = search_chunk;
    return schedule_execute(&state.s);
}
