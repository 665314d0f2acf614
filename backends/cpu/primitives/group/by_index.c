/* Each share of the rows is folded into a table of its own, which has all the bins or those of one part. If no other
 * share has those bins, the table is the thread's. It starts from the bins' starts, and is stored while it is in the
 * cache. A last pass combines the start of each other bin with the tables that were kept, in their order. */
#include "backends/cpu/primitives/group/batch.h"
#include "backends/cpu/primitives/group/group_table.h"
#include "backends/cpu/primitives/group/partition.h"
#include "backends/cpu/primitives/primitives.h"

#include <string.h>

enum {
    FREE_BINS = 1024,  /* A table of this many is cheaper than any sort. */
    SORTED_COPIES = 3, /* The fallback holds the rows about this many times. */
    STORING_CHUNKS = 64,
    PAGE = 4096 /* A core prefetches within a page, and would so take lines from the table of another. */
};

typedef struct index_state {
    grouping g;
    const impel_reduce_by_index_task *task;
    bool non_temporal; /* The output is large, and is not read. */
    bool partitions;
    size_t slots;        /* Each table has this many. */
    unsigned copy_bits;  /* Only a thread's table may have copies. */
    size_t table_bytes;  /* One that is kept has this size. */
    size_t table_offset; /* A thread's table lies here in its extra memory. */
    char *tables;
    size_t table_pitch;
    size_t first_share[MOST_PARTS + 1]; /* The shares of each part start here, */
    size_t first_table[MOST_PARTS + 1]; /* and so do the tables that it keeps. */
    size_t unstored;                    /* So many parts are left to the last pass. */
} index_state;

static bool has_sole_share(const index_state *state, size_t part)
{
    return state->first_share[part + 1] - state->first_share[part] == 1 && !state->copy_bits;
}

static void own_table(const index_state *state, const thread_state *local, group_table *table)
{
    table_start(table, &state->g.layout, state->slots, state->copy_bits, (char *)local->extra + state->table_offset);
}

static void kept_table(const index_state *state, size_t number, group_table *table)
{
    table_start(table, &state->g.layout, state->slots, 0, state->tables + number * state->table_pitch);
}

static void add_share(const index_state *state, thread_state *local, batch *b, size_t slots, group_table *table)
{
    const uint32_t first = (uint32_t)(b->left.part * state->slots);
    while (batch_next(&state->g, local, b))
        table_add(table, slots, b->count, b->keys, first, b->columns, local->extra, &local->engine.prefetches);
}

static void store_columns(const index_state *state, thread_state *local, size_t first, size_t count)
{
    local->engine.non_temporal = state->non_temporal;
    write_span(&local->engine, &state->task->out, first, count, &state->task->in, as_read(local->columns));
}

static void fold_sole_share(const index_state *state, thread_state *local, batch *b)
{
    tile_engine *t = &local->engine;
    const size_t first = b->left.part * state->slots, slots = smaller(state->slots, state->g.bins - first);
    const size_t step = state->g.s.buffer_length;
    group_table table;
    own_table(state, local, &table);
    for (size_t done = 0; done < slots && !t->faulted; done += step) {
        const void *columns[IMPEL_MAX_COLUMNS];
        read_span(t, &state->task->start, first + done, smaller(step, slots - done), local->columns, true, columns);
        table_load(&table, done, smaller(step, slots - done), columns, local->extra);
    }
    add_share(state, local, b, slots, &table);
    for (size_t done = 0; done < slots && !t->faulted; done += step) {
        table_store(&table, done, smaller(step, slots - done), local->columns, 0, local->extra);
        store_columns(state, local, first + done, smaller(step, slots - done));
    }
}

/* The copies are combined while they are in this thread's cache, since the last pass may have only one thread. */
static void keep_totals(const index_state *state, thread_state *local, const group_table *table, size_t number)
{
    totals_table totals;
    totals_start(&totals, &state->g.layout, state->slots, state->copy_bits, NULL, local->extra);
    totals_add(&totals, table, 0);
    memcpy(state->tables + number * state->table_pitch, totals.table.folds[0], state->table_bytes);
}

static bool fold_share(schedule *s, thread_state *local, chunk part)
{
    const index_state *state = (index_state *)s;
    batch b;
    batch_start(&state->g, part.number, &b);
    if (has_sole_share(state, b.left.part)) {
        fold_sole_share(state, local, &b);
        return true;
    }
    const size_t number = state->first_table[b.left.part] + part.number - state->first_share[b.left.part];
    group_table table;
    if (state->copy_bits)
        own_table(state, local, &table);
    else
        kept_table(state, number, &table);
    table_clear(&table, 0, state->slots);
    add_share(state, local, &b, state->slots, &table);
    if (state->copy_bits)
        keep_totals(state, local, &table, number);
    return true;
}

/* Stores at most a tile of bins, which belong to one part. */
static void store_bins(const index_state *state, thread_state *local, size_t first, size_t count)
{
    const size_t part = first / state->slots;
    const void *columns[IMPEL_MAX_COLUMNS];
    totals_table totals;
    read_span(&local->engine, &state->task->start, first, count, local->columns, true, columns);
    if (local->engine.faulted)
        return;
    totals_start(&totals, &state->g.layout, count, 0, columns, local->extra);
    for (size_t number = state->first_table[part]; number < state->first_table[part + 1]; number++) {
        group_table table;
        kept_table(state, number, &table);
        totals_add(&totals, &table, first % state->slots);
    }
    totals_store(&totals, local->columns, 0);
    store_columns(state, local, first, count);
}

static bool store_chunk(schedule *s, thread_state *local, chunk part)
{
    const index_state *state = (index_state *)s;
    for (size_t first = part.first, count; first < part.first + part.count; first += count) {
        count =
            smaller(smaller(s->buffer_length, part.first + part.count - first), state->slots - first % state->slots);
        if (!has_sole_share(state, first / state->slots))
            store_bins(state, local, first, count);
    }
    return true;
}

static void store_others(index_state *state, size_t tables)
{
    grouping *g = &state->g;
    const bool is_short = (tables + state->unstored) * state->table_bytes < CHEAP_BYTES_PER_THREAD;
    g->s.n = g->bins;
    g->s.chunk_length = is_short ? g->bins : divide_up(g->bins, larger(STORING_CHUNKS, 4 * g->parts));
    g->s.visit = store_chunk;
    schedule_pass(&g->s);
}

/* Finds the shares and the tables of each part, and returns how many tables are kept. */
static size_t assign_tables(index_state *state)
{
    const grouping *g = &state->g;
    const size_t parts = divide_up(g->bins, state->slots);
    state->first_share[0] = state->first_table[0] = state->unstored = 0;
    for (size_t part = 0, number = 0; part < parts; part++) {
        while (number < g->share_count && (!g->parts || g->shares[number].part == part))
            number++;
        state->first_share[part + 1] = number;
        const bool keeps = !has_sole_share(state, part);
        state->first_table[part + 1] = state->first_table[part] + (keeps ? number - state->first_share[part] : 0);
        state->unstored += keeps;
    }
    return state->first_table[parts];
}

static bool probe_order(schedule *s, thread_state *local, chunk part)
{
    (void)part;
    index_state *state = (index_state *)s;
    state->partitions = seems_clustered(&state->g, local);
    return true;
}

/* Rows are partitioned if private tables would have too few for each slot. Clustered rows need not be moved for that,
 * so for them it pays with smaller tables. One thread decides as a team would, once its table outgrows the cache. */
static impel_status choose_method(index_state *state)
{
    grouping *g = &state->g;
    const size_t rows_per_slot = g->n / g->bins / (g->alone ? LEAST_SHARES : private_share_count(g, g->bins));
    const bool stays_cached = g->alone && table_size(&g->layout, g->bins, 0) <= UNCACHED_BYTES;
    const bool can = g->n >= LEAST_PARTITIONED_ROWS && !stays_cached;
    state->partitions = can && rows_per_slot < LEAST_ELEMENTS_PER_SLOT;
    if (!can || g->alone || state->partitions || rows_per_slot >= CLUSTERED_ELEMENTS_PER_SLOT || g->bins <= FREE_BINS)
        return IMPEL_OK;
    const impel_status status = share_by_chunks(g, 1, 0);
    if (!status)
        visit_shares(g, probe_order);
    return status;
}

static impel_status make_shares(index_state *state)
{
    grouping *g = &state->g;
    const size_t count = smaller(private_share_count(g, g->bins), larger(g->n / g->bins / LEAST_ELEMENTS_PER_SLOT, 1));
    state->copy_bits = state->partitions ? 0 : table_copy_bits(&g->layout, g->bins, g->n / larger(count, 1));
    state->slots = state->partitions ? (size_t)1 << part_shift_of(g) : g->bins;
    state->table_bytes = table_size(&g->layout, state->slots, 0);
    g->s.buffered = g->in;
    g->s.buffer_length = smaller(g->s.tile_length, g->bins);
    const size_t totals = totals_size(&g->layout, state->copy_bits ? g->bins : g->s.buffer_length, state->copy_bits);
    state->table_offset = whole_lines(larger(totals, g->s.tile_length * sizeof(uint32_t)));
    TRACE_PATH(state->partitions  ? "groups by index, partitioned"
               : state->copy_bits ? "groups by index, replicated private tables"
                                  : "groups by index, private tables");
    const bool has_own = state->partitions || count == 1 || state->copy_bits;
    const size_t own_bytes =
        state->table_offset + (has_own ? table_size(&g->layout, state->slots, state->copy_bits) : 0);
    return state->partitions ? share_by_parts(g, own_bytes) : share_by_chunks(g, count, own_bytes);
}

/* Returns whether one table would take more memory than a sort. */
static bool is_sparse(const grouping *g)
{
    const size_t row_bytes = sizeof(uint32_t) + tuple_bytes(g->in);
    return g->bins > FREE_BINS && table_size(&g->layout, g->bins - FREE_BINS, 0) / row_bytes > SORTED_COPIES * g->n;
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
    state.non_temporal =
        impel_expr_uniform(task->start.column[0]) && g->bins >= NON_TEMPORAL_BYTES / tuple_bytes(&task->in);
    impel_status status = choose_method(&state);
    if (!status)
        status = make_shares(&state);
    if (status)
        return status;
    const size_t kept = assign_tables(&state);
    void *tables = NULL;
    const size_t alignment = g->s.threads > 1 && kept > 1 && !state.copy_bits ? PAGE : 64;
    state.table_pitch = align_up(state.table_bytes, alignment);
    status = impel_job_scratch(job, kept * state.table_pitch + alignment, &tables);
    if (status)
        return status;
    state.tables = (char *)tables + -(uintptr_t)tables % alignment;
    visit_shares(g, fold_share);
    if (state.unstored)
        store_others(&state, kept);
    return IMPEL_OK;
}
