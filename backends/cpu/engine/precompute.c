#include "backends/cpu/engine/precompute.h"

typedef struct precompute_state {
    schedule s;
    const precomputed_columns *columns;
} precompute_state;

static bool compute_chunk(schedule *s, thread_state *local, chunk part)
{
    const precomputed_columns *columns = ((precompute_state *)s)->columns;
    tile_engine *t = &local->engine;
    for (size_t at = part.first, end = at + part.count; at < end && !t->faulted; at += t->length) {
        const window w = window_at(t, columns->first + at, smaller(t->length, end - at), NULL);
        for (size_t c = 0; c < columns->count; c++)
            evaluate(t, columns->node[c], &w, columns->values[c] + at * columns->node[c]->type.size);
    }
    return true;
}

/* Lists a node if it has a timed node within it, and returns the bytes that it then needs. */
static size_t add_column(precomputed_columns *columns, footprint *nodes, const impel_expr *e)
{
    if (!e)
        return 0;
    footprint own = {0};
    footprint_add(&own, e);
    /* A CHECK has no values of its own that the engine could look up. */
    if (!own.timed_count || e->kind == IMPEL_EXPR_CHECK)
        return 0;
    footprint_add(nodes, e);
    columns->node[columns->count++] = e;
    return whole_lines(columns->n * e->type.size);
}

impel_status precompute_columns(schedule *s, const impel_tuple *tuple, const impel_expr *also, size_t first, size_t n)
{
    precomputed_columns listed = {.first = first, .n = n};
    footprint nodes = {0};
    size_t bytes = 0;
    for (size_t c = 0; c <= tuple->count; c++)
        bytes += add_column(&listed, &nodes, c < tuple->count ? tuple->column[c] : also);
    if (!listed.count || bytes > PRECOMPUTED_BYTES)
        return IMPEL_OK;
    void *memory = NULL;
    impel_status status = impel_job_scratch(s->job, whole_lines(sizeof listed) + bytes, &memory);
    if (status)
        return status;
    char *next = (char *)memory + whole_lines(sizeof listed);
    for (size_t c = 0; c < listed.count; next += whole_lines(n * listed.node[c++]->type.size))
        listed.values[c] = next;
    *(precomputed_columns *)memory = listed;

    precompute_state state = {.columns = memory};
    schedule_start(&state.s, s->job, n, &nodes);
    TRACE_PATH("input computed first");
    state.s.threads = s->threads;
    state.s.cost = s->cost;
    state.s.starts_alone = s->starts_alone;
    state.s.chunk_length = s->timed_length;
    state.s.unordered = true;
    state.s.visit = compute_chunk;
    status = schedule_execute(&state.s);

    s->cost = state.s.cost;
    s->precomputed = memory;
    s->timed_length = 0;
    s->starts_alone = true;
    if (nodes.timed_count == s->nodes.timed_count)
        s->threads = 1;
    return status;
}

bool keep_short_alone(schedule *s, const impel_tuple *in, size_t bytes)
{
    if (s->n >= PARALLEL_BYTES / bytes)
        return false;
    if (s->nodes.timed_count) {
        footprint inputs = {0};
        footprint_add_tuple(&inputs, in);
        if (inputs.timed_count < s->nodes.timed_count)
            return false;
    }
    s->threads = 1;
    return true;
}
