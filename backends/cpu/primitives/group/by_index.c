/* Each share of the rows is folded into a table of its own, which has all the bins or those of one part. A last pass
 * combines each bin's start with the tables, in their order. */
#include "backends/cpu/primitives/group/group_table.h"
#include "backends/cpu/primitives/group/rows.h"
#include "backends/cpu/primitives/primitives.h"

enum {
    FREE_BINS = 1024, /* A table of this many is cheaper than any sort. */
    STORING_CHUNKS = 64
};

typedef struct index_state {
    grouping g;
    const impel_reduce_by_index_task *task;
    size_t slots; /* Each table has this many. */
    unsigned copy_bits;
    size_t table_bytes;
    char *tables;
    size_t first_share[MOST_PARTS + 1]; /* The shares of each part start here. */
} index_state;

static void table_of_share(const index_state *state, size_t number, group_table *table)
{
    table_start(table, &state->g.layout, state->slots, state->copy_bits, state->tables + number * state->table_bytes);
}

static bool fold_share(schedule *s, thread_state *local, chunk part)
{
    const index_state *state = (index_state *)s;
    group_table table;
    batch b;
    table_of_share(state, part.number, &table);
    table_clear(&table, 0, state->slots);
    batch_start(&state->g, part.number, &b);
    const uint32_t first = (uint32_t)(b.left.part * state->slots);
    while (batch_next(&state->g, local, &b))
        table_add(&table, state->slots, b.count, b.keys, first, b.columns, local->extra, &local->engine.prefetches);
    return true;
}

/* Stores at most a tile of bins, which belong to one part. */
static void store_bins(const index_state *state, thread_state *local, size_t first, size_t count)
{
    const impel_reduce_by_index_task *task = state->task;
    const size_t part = first / state->slots;
    const void *columns[IMPEL_MAX_COLUMNS];
    totals_table totals;
    read_span(&local->engine, &task->start, first, count, local->columns, true, columns);
    if (local->engine.faulted)
        return;
    totals_start(&totals, &state->g.layout, count, state->copy_bits, columns, local->extra);
    for (size_t number = state->first_share[part]; number < state->first_share[part + 1]; number++) {
        group_table table;
        table_of_share(state, number, &table);
        totals_add(&totals, &table, first % state->slots);
    }
    totals_store(&totals, local->columns, 0);
    write_span(&local->engine, &task->out, first, count, &task->in, (const void *const *)local->columns);
}

static bool store_chunk(schedule *s, thread_state *local, chunk part)
{
    const index_state *state = (index_state *)s;
    for (size_t first = part.first, count; first < part.first + part.count; first += count) {
        count =
            smaller(smaller(s->buffer_length, part.first + part.count - first), state->slots - first % state->slots);
        store_bins(state, local, first, count);
    }
    return true;
}

static void store_all(index_state *state)
{
    grouping *g = &state->g;
    for (size_t part = 0, number = 0; part <= larger(g->parts, 1); part++) {
        while (number < g->share_count && (g->parts ? g->shares[number].part : 0) < part)
            number++;
        state->first_share[part] = number;
    }
    const bool is_short = g->share_count * state->table_bytes < CHEAP_BYTES_PER_THREAD && g->bins <= state->slots;
    g->s.n = g->bins;
    g->s.chunk_length = is_short ? g->bins : divide_up(g->bins, STORING_CHUNKS);
    g->s.visit = store_chunk;
    schedule_pass(&g->s);
}

/* Chooses and makes the shares. */
static impel_status make_shares(index_state *state)
{
    grouping *g = &state->g;
    const size_t affordable = g->n / g->bins / LEAST_ELEMENTS_PER_SLOT;
    size_t count = private_share_count(g, g->bins);
    const bool partitions = count > affordable && g->n >= LEAST_PARTITIONED_ROWS && !g->alone;
    count = smaller(count, larger(affordable, 1));
    state->copy_bits = partitions ? 0 : table_copy_bits(&g->layout, g->bins, g->n / larger(count, 1));
    g->s.buffered = g->in;
    g->s.buffer_length = smaller(g->s.tile_length, g->bins);
    const size_t own_bytes =
        larger(totals_size(&g->layout, g->s.buffer_length, state->copy_bits), g->s.tile_length * sizeof(uint32_t));
    TRACE_PATH(partitions         ? "groups by index, partitioned"
               : state->copy_bits ? "groups by index, replicated private tables"
                                  : "groups by index, private tables");
    const impel_status status = partitions ? share_by_parts(g, own_bytes) : share_by_chunks(g, count, own_bytes);
    state->slots = partitions && !status ? (size_t)1 << g->part_shift : g->bins;
    state->table_bytes = table_size(&g->layout, state->slots, state->copy_bits);
    return status;
}

/* Returns whether one table would be more than half as large again as the rows. A sort then takes less memory, and no
 * more time. */
static bool is_sparse(const grouping *g)
{
    const size_t row_bytes = sizeof(uint32_t) + tuple_bytes(g->in);
    return g->bins > FREE_BINS && table_size(&g->layout, g->bins - FREE_BINS, 0) / row_bytes > g->n + g->n / 2;
}

impel_status cpu_reduce_by_index(impel_job *job, const impel_reduce_by_index_task *task)
{
    footprint nodes = {0};
    footprint_add_tuple(&nodes, &task->start);
    footprint_add_sink(&nodes, &task->out);
    index_state state;
    grouping *g = &state.g;
    state.task = task;
    g->n = task->n;
    g->in = &task->in;
    g->key = task->bin;
    g->mask = task->mask;
    g->bins = task->bins;
    grouping_start(g, job, &task->op, &nodes);
    if (is_sparse(g))
        return IMPEL_OK;
    job->finished = true;
    void *tables = NULL;
    impel_status status = make_shares(&state);
    if (!status)
        status = impel_job_scratch(job, g->share_count * state.table_bytes + 1, &tables);
    if (status)
        return status;
    state.tables = tables;
    visit_shares(g, fold_share);
    store_all(&state);
    return IMPEL_OK;
}
