/* A sample of the keys says about how many groups there are. Unless they are nearly as many as the elements, each share
 * of the rows is then folded into a hash table, which leaves a partial fold for each of its keys. Those are few, and
 * are sorted and folded by key. Rows whose keys are in order already are folded as runs. If there are too many groups
 * for private tables and most neighbours have one key, the folds of the runs are the partial folds. */
#include "backends/cpu/primitives/group/batch.h"
#include "backends/cpu/primitives/group/dictionary.h"
#include "backends/cpu/primitives/group/group_table.h"
#include "backends/cpu/primitives/group/partition.h"
#include "backends/cpu/primitives/primitives.h"

#include <string.h>

enum {
    SAMPLE_STEP = 128,
    SPARE_GROUPS = 256, /* A table has room for this many groups more than it should need, */
    UNDERESTIMATE = 16, /* and a private one for this many times the estimate. */
    OWN_NODES = 3,      /* The last step needs this many nodes, and two for each column. */
    LEAST_MEAN_RUN = 3  /* Runs are folded if they seem this long. There is room for those of a mean length of 2. */
};

/* These are the partial folds that one share has left. */
typedef struct partial_span {
    size_t first;
    size_t count;
    size_t ordered; /* They start here when those of all shares are in order. */
} partial_span;

typedef struct key_state {
    grouping g;
    const impel_reduce_by_key_task *task;
    atomic_bool falls; /* A key is known to be less than an earlier one. */
    bool has_runs;
    size_t expected; /* A table should get this many groups, */
    size_t capacity; /* and has room for this many. */
    unsigned copy_bits;
    size_t most_partials;
    char *partial_keys;
    void *partials[IMPEL_MAX_COLUMNS];
    partial_span *spans;
    atomic_size_t partial_count; /* It exceeds `most_partials` once a table has failed. */
    char *sorted_keys;
    char *sorted_values; /* These are the partial folds if a sort can move them, and otherwise their positions. */
} key_state;

/* Estimating the number of groups */

static size_t sample_limit(size_t n)
{
    size_t limit = SAMPLE_STEP;
    while (limit < SAMPLED_KEYS && limit / SAMPLE_SQUARED_PER_ELEMENT < n / limit)
        limit += limit / 4;
    return limit;
}

static uint64_t sampled_position(uint64_t number, size_t n)
{
    uint64_t x = (number + 1) * 0x9E3779B97F4A7C15U;
    x = (x ^ x >> 32) * 0xD6E8FEB86659FD93U;
    return (x ^ x >> 32) % n;
}

/* This is Chao's estimator, which goes by how many keys the sample has once and twice. The sample ends early if most of
 * it is keys that repeat. */
static bool estimate_groups(schedule *s, thread_state *local, chunk part)
{
    key_state *state = (key_state *)s;
    const size_t step = smaller(SAMPLE_STEP, s->tile_length);
    uint64_t positions[SAMPLE_STEP];
    uint32_t slots[SAMPLE_STEP];
    uint32_t spare[SAMPLE_STEP];
    unsigned char *times = (unsigned char *)local->extra + dictionary_size(state->capacity);
    size_t keys_seen[4] = {0}; /* These count the keys by their times, which stop at 3. */
    dictionary d;
    dictionary_start(&d, state->capacity, SAMPLE_STEP, local->extra);
    memset(times, 0, state->capacity);
    for (size_t done = 0; done + step <= state->capacity && (done == 0 || keys_seen[1] > done / 4); done += step) {
        for (size_t i = 0; i < step; i++)
            positions[i] = sampled_position(done + i, part.count);
        const window at = window_at(&local->engine, 0, step, positions);
        const uint64_t *keys = read_keys(&state->g, local, &at);
        if (local->engine.faulted || !dictionary_number(&d, step, keys, slots, spare))
            return false;
        for (size_t i = 0; i < step; i++) {
            if (i && keys[i] != keys[i - 1] && (keys[i] < keys[i - 1]) != (positions[i] < positions[i - 1]))
                atomic_store_explicit(&state->falls, true, memory_order_relaxed);
            keys_seen[times[slots[i]]]--;
            times[slots[i]] = (unsigned char)smaller(times[slots[i]] + 1U, 3);
            keys_seen[times[slots[i]]]++;
        }
    }
    state->expected = d.count + keys_seen[1] * keys_seen[1] / (2 * keys_seen[2] + 2);
    return true;
}

static bool look_for_runs(schedule *s, thread_state *local, chunk part)
{
    key_state *state = (key_state *)s;
    const size_t pairs = smaller(SAMPLE_STEP, s->tile_length) / 2;
    uint64_t positions[SAMPLE_STEP];
    size_t done = 0, changes = 0;
    for (; done < SAMPLE_STEP && changes * LEAST_MEAN_RUN <= SAMPLE_STEP; done += pairs) {
        for (size_t i = 0; i < 2 * pairs; i++)
            positions[i] = sampled_position(done + i / 2, part.count - 1) + i % 2;
        const window at = window_at(&local->engine, 0, 2 * pairs, positions);
        const uint64_t *keys = read_keys(&state->g, local, &at);
        if (local->engine.faulted)
            return false;
        for (size_t i = 0; i < pairs; i++)
            changes += keys[2 * i] != keys[2 * i + 1];
    }
    state->has_runs = changes * LEAST_MEAN_RUN <= done;
    return true;
}

/* Neighbouring windows share a position, so that each key is compared with the next. */
static bool look_for_fall(schedule *s, thread_state *local, chunk part)
{
    key_state *state = (key_state *)s;
    tile_engine *t = &local->engine;
    const size_t end = smaller(part.first + part.count, s->n - 1);
    for (size_t first = part.first, pairs; first < end && !state->falls; first += pairs) {
        pairs = smaller(t->length - 1, end - first);
        const window at = window_at(t, first, pairs + 1, NULL);
        const uint64_t *keys = read_keys(&state->g, local, &at);
        if (t->faulted || loops->segments->any_falls(pairs, keys))
            state->falls = true;
    }
    return !state->falls;
}

/* Folding the shares */

/* A thread's memory holds two tiles of slots, a dictionary, a table and the totals. */
static size_t slot_bytes(const key_state *state)
{
    return whole_lines(state->g.s.tile_length * sizeof(uint32_t));
}

static size_t table_offset(const key_state *state)
{
    return 2 * slot_bytes(state) + dictionary_size(state->capacity);
}

static size_t totals_offset(const key_state *state)
{
    return table_offset(state) + table_size(&state->g.layout, state->capacity, state->copy_bits);
}

static size_t totals_length(const key_state *state)
{
    return larger(state->g.s.tile_length >> state->copy_bits, 1);
}

static size_t thread_bytes(const key_state *state)
{
    return totals_offset(state) + totals_size(&state->g.layout, totals_length(state), state->copy_bits);
}

static bool has_failed(const key_state *state)
{
    return atomic_load_explicit(&state->partial_count, memory_order_relaxed) > state->most_partials;
}

static void leave_partials(key_state *state, thread_state *local, const dictionary *d, const group_table *table,
                           partial_span *span)
{
    *span = (partial_span){atomic_fetch_add(&state->partial_count, d->count), .count = d->count};
    if (span->first + span->count > state->most_partials)
        return;
    const size_t width = state->g.key->type.size;
    loops->moves->progression(d->count, width, state->partial_keys + span->first * width, 0, 1, d->keys);
    for (size_t done = 0; done < d->count; done += totals_length(state)) {
        totals_table totals;
        totals_start(&totals, table->layout, smaller(totals_length(state), d->count - done), state->copy_bits, NULL,
                     (char *)local->extra + totals_offset(state));
        totals_add(&totals, table, done);
        totals_store(&totals, state->partials, span->first + done);
    }
}

static bool fold_share(schedule *s, thread_state *local, chunk part)
{
    key_state *state = (key_state *)s;
    char *memory = local->extra;
    uint32_t *slots = local->extra;
    dictionary d;
    group_table table;
    batch b;
    dictionary_start(&d, state->capacity, state->expected, memory + 2 * slot_bytes(state));
    table_start(&table, &state->g.layout, state->capacity, state->copy_bits, memory + table_offset(state));
    for (batch_start(&state->g, part.number, &b); batch_next(&state->g, local, &b);) {
        const size_t known = d.count;
        if (has_failed(state) || !dictionary_number(&d, b.count, b.keys, slots, (void *)(memory + slot_bytes(state)))) {
            state->partial_count += state->most_partials + 1;
            return false;
        }
        if (d.count > known)
            table_clear(&table, known, d.count);
        table_add(&table, d.count, b.count, slots, 0, b.columns, slots, &local->engine.prefetches);
    }
    leave_partials(state, local, &d, &table, &state->spans[part.number]);
    return true;
}

static impel_status reserve_partials(key_state *state, size_t most_partials)
{
    const size_t most = state->most_partials = smaller(most_partials, UINT32_MAX);
    const size_t key_bytes = whole_lines(most * state->g.key->type.size);
    const size_t value_bytes = columns_size(&state->task->in, most);
    void *memory = NULL;
    const impel_status status = impel_job_scratch(
        state->g.s.job, key_bytes + value_bytes + state->g.share_count * sizeof *state->spans, &memory);
    if (status)
        return status;
    state->partial_keys = memory;
    state->spans = (void *)lay_out_columns(&state->task->in, most, (char *)memory + key_bytes, state->partials);
    atomic_init(&state->partial_count, 0);
    return IMPEL_OK;
}

/* Folds the shares, which may leave at most that many partial folds. */
static impel_status fold_shares(key_state *state, size_t most_partials)
{
    const impel_status status = reserve_partials(state, most_partials);
    if (!status)
        visit_shares(&state->g, fold_share);
    return status;
}

static impel_status fold_chunks(key_state *state, size_t groups, size_t count)
{
    grouping *g = &state->g;
    state->expected = groups;
    state->capacity = smaller(smaller(UNDERESTIMATE * groups, g->n / count / 4), MOST_TABLE_GROUPS) + SPARE_GROUPS;
    state->copy_bits = impel_operator_commutes(g->op.op) ? table_copy_bits(&g->layout, groups, g->n / count) : 0;
    TRACE_PATH("groups by key, private tables");
    const impel_status status = share_by_chunks(g, count, thread_bytes(state));
    return status ? status : fold_shares(state, g->share_count * state->capacity);
}

static impel_status fold_parts(key_state *state, size_t groups)
{
    grouping *g = &state->g;
    state->expected = groups / part_count(g);
    state->capacity = smaller(g->n / part_count(g) / 2, MOST_TABLE_GROUPS * (size_t)MOST_PARTS) + SPARE_GROUPS;
    state->copy_bits = 0;
    TRACE_PATH("groups by key, partitioned");
    const impel_status status = share_by_parts(g, thread_bytes(state));
    return status ? status : fold_shares(state, g->n / 4);
}

static impel_expr memory_node(impel_job *job, impel_type type, void *data)
{
    return (impel_expr){(uint16_t)job->expression_count++, IMPEL_EXPR_MEMORY, .type = type, .data = data,
                        .stride = type.size};
}

/* Leaves a partial fold for each run, and gives each share an equal span of them. */
static impel_status fold_runs(key_state *state)
{
    grouping *g = &state->g;
    impel_job *job = g->s.job;
    TRACE_PATH("groups by key, runs are folded and then sorted");
    impel_status status = share_by_chunks(g, private_share_count(g, 1), 0);
    if (!status)
        status = reserve_partials(state, g->n / 2);
    if (status)
        return status;
    const size_t expression_count = job->expression_count;
    impel_reduce_by_key_task task = *state->task;
    const impel_expr keys = memory_node(job, g->key->type, state->partial_keys);
    impel_expr folds[IMPEL_MAX_COLUMNS];
    task.capacity = state->most_partials;
    task.count = NULL;
    task.keys_out = (impel_sink){1, {{.target = &keys, .value = task.differs->args[0]}}};
    task.out.count = task.in.count;
    for (size_t c = 0; c < task.in.count; c++) {
        folds[c] = memory_node(job, task.in.column[c]->type, state->partials[c]);
        task.out.store[c] = (impel_store){.target = &folds[c], .value = task.op.column[c]->args[0]};
    }
    status = cpu_reduce_by_key(job, &task);
    job->expression_count = expression_count;
    const size_t runs = job->report->produced;
    state->partial_count = runs;
    for (size_t k = 0, first = 0; k < g->share_count; first += state->spans[k++].count)
        state->spans[k] = (partial_span){first, .count = runs * (k + 1) / g->share_count - first};
    return status;
}

/* Combining the partial folds */

static bool sorts_partials(const key_state *state)
{
    const size_t size = tuple_bytes(&state->task->in);
    return state->task->in.count == 1 && size <= IMPEL_MAX_SORT_VALUE && !(size & (size - 1));
}

static impel_type sorted_type(const key_state *state)
{
    return sorts_partials(state) ? state->task->in.column[0]->type : impel_type_of(uint32_t);
}

/* Folds the partials by the sorted keys, as the task that this primitive was given. */
static impel_status fold_sorted(const key_state *state, const impel_expr *keys, const impel_expr *values)
{
    impel_job *job = state->g.s.job;
    impel_reduce_by_key_task task = *state->task;
    const impel_expr index = {(uint16_t)job->expression_count++, IMPEL_EXPR_CAST, 1, .type = impel_type_of(uint64_t),
                              .args = &values};
    impel_expr partials[IMPEL_MAX_COLUMNS];
    impel_expr gathered[IMPEL_MAX_COLUMNS];
    const impel_expr *args[IMPEL_MAX_COLUMNS][2];
    task.n = state->partial_count;
    task.keys.column[0] = keys;
    for (size_t c = 0; c < task.in.count; c++) {
        partials[c] = memory_node(job, task.in.column[c]->type, state->partials[c]);
        args[c][0] = &partials[c];
        args[c][1] = &index;
        gathered[c] = (impel_expr){(uint16_t)job->expression_count++, IMPEL_EXPR_GATHER, 2,
                                   .type = partials[c].type,          .args = args[c],   .limit = task.n};
        task.in.column[c] = sorts_partials(state) ? values : &gathered[c];
    }
    return cpu_reduce_by_key(job, &task);
}

/* The shares have left their partials in any order, and the sort takes them in that of the shares. */
static bool order_partials(schedule *s, thread_state *local, chunk part)
{
    (void)local;
    const key_state *state = (key_state *)s;
    const partial_span span = state->spans[part.number];
    const size_t key_size = state->g.key->type.size, size = sorted_type(state).size;
    void *values = state->sorted_values + span.ordered * size;
    memcpy(state->sorted_keys + span.ordered * key_size, state->partial_keys + span.first * key_size,
           span.count * key_size);
    if (sorts_partials(state))
        memcpy(values, (char *)state->partials[0] + span.first * size, span.count * size);
    else
        loops->moves->progression(span.count, size, values, span.first, 1, NULL);
    return true;
}

static impel_status combine_partials(key_state *state)
{
    impel_job *job = state->g.s.job;
    const size_t n = state->partial_count;
    const size_t key_bytes = whole_lines(n * state->g.key->type.size);
    void *memory = NULL;
    impel_status status = impel_job_scratch(job, key_bytes + n * sorted_type(state).size, &memory);
    if (status)
        return status;
    for (size_t number = 0, done = 0; number < state->g.share_count; done += state->spans[number++].count)
        state->spans[number].ordered = done;
    state->sorted_keys = memory;
    state->sorted_values = state->sorted_keys + key_bytes;
    visit_shares(&state->g, order_partials);
    const size_t expression_count = job->expression_count;
    const impel_expr keys = memory_node(job, state->g.key->type, state->sorted_keys);
    const impel_expr values = memory_node(job, sorted_type(state), state->sorted_values);
    if (n > 1)
        status = cpu_sort(job, &(impel_sort_task){n, &keys, &values, {.direction = 1}, .stable = true});
    if (!status)
        status = fold_sorted(state, &keys, &values);
    job->expression_count = expression_count;
    job->finished = true;
    return status;
}

/* Folds the rows in the first way that holds their groups. If none does, the state says that it has failed. */
static impel_status fold_rows(key_state *state, size_t groups)
{
    grouping *g = &state->g;
    const size_t count = private_share_count(g, groups);
    /* Narrower keys are cheaper to sort, above all beside a partition, which moves the rows too. */
    const size_t narrowness = sizeof(uint64_t) / g->key->type.size, most = g->n / LEAST_ELEMENTS_PER_GROUP / narrowness;
    const bool hashes = groups <= most;
    const bool partitions = g->n >= LEAST_PARTITIONED_ROWS && groups <= most / narrowness;
    const bool is_cached = groups <= PRIVATE_GROUP_BYTES / (g->layout.slot_bytes + 3 * sizeof(uint64_t));
    const bool is_private =
        hashes && groups <= g->n / count / LEAST_ELEMENTS_PER_GROUP && (is_cached || g->n < LEAST_PARTITIONED_ROWS);
    impel_status status = is_private ? fold_chunks(state, groups, count) : share_by_chunks(g, 1, 0);
    if (!status && !is_private)
        visit_shares(g, look_for_runs);
    if (status || !has_failed(state) || g->s.job->report->faulted)
        return status;
    return state->has_runs ? fold_runs(state) : partitions ? fold_parts(state, groups) : IMPEL_OK;
}

impel_status cpu_group_reduce(impel_job *job, const impel_reduce_by_key_task *task)
{
    if (task->n < LEAST_HASHED_ROWS || job->expression_count + OWN_NODES + 2 * task->in.count > IMPEL_MAX_EXPRESSIONS)
        return IMPEL_OK;
    footprint nodes = {0};
    key_state state = {.g = {.n = task->n, .in = &task->in, .key = task->keys.column[0]},
                       .task = task,
                       .expected = SIZE_MAX,
                       .capacity = sample_limit(task->n),
                       .partial_count = 1};
    grouping_start(&state.g, job, &task->op, &nodes);
    impel_status status = share_by_chunks(&state.g, 1, dictionary_size(state.capacity) + state.capacity);
    if (status)
        return status;
    visit_shares(&state.g, estimate_groups);
    if (!state.falls) {
        status = share_by_chunks(&state.g, private_share_count(&state.g, 1), 0);
        if (status)
            return status;
        visit_shares(&state.g, look_for_fall);
    }
    if (job->report->faulted)
        return IMPEL_OK;
    if (!state.falls) {
        TRACE_PATH("groups by key, in order already");
        job->finished = true;
        return cpu_reduce_by_key(job, task);
    }
    status = fold_rows(&state, state.expected);
    return status || has_failed(&state) || job->report->faulted ? status : combine_partials(&state);
}
