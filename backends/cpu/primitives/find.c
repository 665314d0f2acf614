#include "backends/cpu/engine/schedule.h"
#include "backends/cpu/primitives/primitives.h"

#include <math.h>
#include <string.h>

typedef struct find_state {
    schedule s;
    const impel_expr *match;
    locate_loop *locate; /* If this is set, it finds the match without an engine. */
    atomic_size_t first_match;
} find_state;

/* Returns the loop for a match that compares contiguous memory with one number, or NULL if there is none. The loop
 * takes all NaNs to be equal, so it cannot look for a NaN. */
static locate_loop *locator_of(const impel_expr *match)
{
    if (!is_builtin(match, IMPEL_EQUAL_TO) || !impel_expr_contiguous(match->args[0]) ||
        match->args[1]->kind != IMPEL_EXPR_CONSTANT)
        return NULL;
    const impel_expr *value = match->args[1];
    const bool is_nan = (value->type.kind == IMPEL_F32 && isnan(*(const float *)value->data)) ||
                        (value->type.kind == IMPEL_F64 && isnan(*(const double *)value->data));
    return is_nan ? NULL : locate_loop_of(value->type);
}

/* Returns the offset of the first match among some positions, or their count if there is none. */
static size_t first_in(const find_state *state, tile_engine *t, size_t first, size_t count)
{
    if (state->locate)
        return state->locate(count, element_at(state->match->args[0], first), state->match->args[1]->data);
    prefetch_ahead(&state->s, t, first, count);
    const window tile = window_at(t, first, count, NULL);
    const char *flags = evaluate(t, state->match, &tile, NULL);
    const char *hit = t->faulted ? NULL : memchr(flags, true, count);
    return hit ? (size_t)(hit - flags) : count;
}

static bool find_in_chunk(schedule *s, thread_state *local, chunk part)
{
    find_state *state = (find_state *)s;
    tile_engine *t = &local->engine;
    for (size_t at = part.first; at < part.first + part.count; at += t->length) {
        size_t best = atomic_load_explicit(&state->first_match, memory_order_relaxed);
        if (best < at)
            return false;
        const size_t count = smaller(t->length, part.first + part.count - at);
        const size_t index = at + first_in(state, t, at, count);
        if (t->faulted)
            return false;
        if (index < at + count) {
            while (index < best && !atomic_compare_exchange_weak(&state->first_match, &best, index))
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
    find_state state;
    state.match = task->match;
    atomic_init(&state.first_match, task->n);
    schedule_start(&state.s, job, task->n, &nodes);
    schedule_by_cost(&state.s);
    state.locate = locator_of(task->match);
    if (state.locate)
        TRACE_PATH("find, one number");
    impel_status status = IMPEL_OK;
    if (state.locate && state.s.threads == 1) {
        atomic_init(&state.first_match, first_in(&state, NULL, 0, task->n));
    } else {
        if (!state.locate)
            schedule_prefetches(&state.s);
        state.s.chunk_length = balanced_length(&state.s, READ_ONCE_CHUNK_BYTES, nodes.bytes);
        /* With one chunk for each thread, an early match would spare none of them any work. */
        if (state.s.brief && state.s.chunk_length >= state.s.tile_length)
            state.s.chunk_length = align_up(state.s.chunk_length / FIXED_TURNS, 64);
        state.s.visit = find_in_chunk;
        status = schedule_execute(&state.s);
    }
    if (!status && !job->report->faulted && task->index)
        *(size_t *)task->index->data = state.first_match;
    return status;
}
