/* This is the samplesort, on one thread or on all.
 *
 * A pass sorts each chunk by bucket while it is in the cache, and then moves the chunks' pieces together. So it
 * compares each key once for each level of the search, keeps no bucket numbers beyond a chunk's, and loses no item
 * whatever the comparator does. */
#include "backends/cpu/primitives/sort/comparison.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

typedef struct sample_pass {
    const sorter *s;
    double_buffer whole;
    sample_tables tables;
    size_t chunks;
    size_t shares; /* A share is consecutive chunks. */
    size_t splitters;
    bool ties; /* The keys that equal a splitter have a bucket of their own. */
    size_t buckets;
} sample_pass;

static size_t most_splitters(const sorter *s)
{
    return smaller(MOST_SPLITTERS, (size_t)1 << bits_of(SPLITTER_BYTES / s->width[KEYS] / 2));
}

static size_t most_buckets(const sorter *s)
{
    return 2 * most_splitters(s);
}

static size_t team_shares(const sorter *s, size_t n)
{
    return smaller(divide_up(n, SAMPLESORT_CHUNK), s->threads * SAMPLESORT_SHARES);
}

/* Lays out the tables for at most n items. Without them no pass is made. */
static sample_tables allocate_tables(const sorter *s, bump_allocator *memory, size_t n, size_t shares)
{
    if (n < SAMPLESORT_MIN_KEYS)
        return (sample_tables){0};
    sample_tables tables = {.passes_left = SAMPLESORT_PASSES};
    tables.splitters = bump_allocate(memory, 2 * most_splitters(s) * s->width[KEYS]);
    tables.pieces = bump_allocate(memory, divide_up(n, SAMPLESORT_CHUNK) * most_buckets(s) * sizeof(uint16_t));
    tables.positions = bump_allocate(memory, shares * most_buckets(s) * sizeof(size_t));
    tables.offsets = bump_allocate(memory, tables.passes_left * (most_buckets(s) + 1) * sizeof(uint64_t));
    return tables;
}

static void *lay_out_local(const sorter *s, bump_allocator *memory)
{
    const impel_sort_task *task = s->task;
    const impel_tuple tuple = {task->values ? 2 : 1, {task->keys, task->values}};
    footprint nodes = {0};
    footprint_add(&nodes, task->order.less);
    comparison_local measured;
    comparison_local *at = bump_allocate(memory, sizeof *at);
    comparison_local *local = at ? at : &measured;
    merger_start(&local->merge, &local->engine, task->order, &tuple, 1, smaller(s->n, MERGE_PIECE), memory);
    /* A share of the team's merge sort may be one item longer than a segment for one thread. */
    local->tables = allocate_tables(s, memory, s->threads > 1 ? s->max_serial_length + 1 : s->n, 1);
    if (s->n >= SAMPLESORT_MIN_KEYS) {
        local->buckets = bump_allocate(memory, smaller(s->n, SAMPLESORT_CHUNK) * sizeof *local->buckets);
        local->counts = bump_allocate(memory, most_buckets(s) * sizeof *local->counts);
    }
    void *buffers = bump_allocate(memory, engine_size(s->job, &nodes, SUB_MERGES));
    if (at)
        engine_start(&at->engine, s->job, &nodes, SUB_MERGES, buffers);
    return at;
}

static void *lay_out_team(const sorter *s, bump_allocator *memory)
{
    comparison_team *at = bump_allocate(memory, sizeof *at);
    comparison_team team = {allocate_tables(s, memory, s->n, team_shares(s, s->n)), NULL};
    team.sources = bump_allocate(memory, 2 * merge_shares(s, s->n) * sizeof(span));
    if (at)
        *at = team;
    return at;
}

/* Returns whether at least half of a few leaves are in order or in reverse, which the merge sort gains from. */
static bool has_long_runs(const sorter *s, const merger *m, double_buffer whole)
{
    const size_t probes = larger(1, smaller(PROBED_LEAVES, whole.n / LEAF_KEYS));
    size_t runs = 0;
    for (size_t k = 0; k < probes; k++) {
        double_buffer leaf = share_of(s, whole, probes, k);
        leaf.n = smaller(leaf.n, LEAF_KEYS);
        runs += keeps_direction(m, leaf, false) || keeps_direction(m, leaf, true);
    }
    return 2 * runs >= probes;
}

typedef struct order_check {
    const sorter *s;
    double_buffer whole;
    size_t shares;
    atomic_bool falls;
} order_check;

static void check_share(void *context, void *local, size_t k)
{
    order_check *check = context;
    double_buffer share = share_of(check->s, check->whole, check->shares, k);
    share.n += k + 1 < check->shares; /* The order of neighbours in different shares counts too. */
    if (!check->falls && !keeps_direction(&((comparison_local *)local)->merge, share, false))
        check->falls = true;
}

static bool is_sorted(const sorter *s, comparison_local *local, double_buffer whole)
{
    order_check check = {s, whole, local ? 1 : s->threads, false};
    parallel_for(s, local, check.shares, check_share, &check);
    return !check.falls;
}

/* Returns a sorted sample of n keys, which lies in the alternate buffer. */
static span sorted_sample(const sample_pass *p, comparison_local *any, size_t n)
{
    const size_t width = p->s->width[KEYS];
    const size_t step = p->whole.n / n;
    const double_buffer sample = {p->whole.alternate, items_from(p->s, p->whole.alternate, n), n, false};
    assert(step >= 2);
    for (size_t i = 0; i < n; i++) {
        /* The offsets are multiples of the golden ratio, and so match no period in the data. */
        const size_t offset = (size_t)((uint64_t)(uint32_t)(i * 0x9E3779B9U) * smaller(step, UINT32_MAX) >> 32);
        memcpy(sample.current.column[KEYS] + i * width, p->whole.current.column[KEYS] + (i * step + offset) * width,
               width);
    }
    merge_sort(p->s, any, sample);
    return span_of(&p->whole.alternate, 0, n);
}

/* Takes evenly spaced keys of a sample as the leaves of the tree, and returns whether two of them are equivalent. */
static bool take_splitters(const sample_pass *p, const merger *m, span sample)
{
    const size_t step = sample.n / p->splitters;
    const ptrdiff_t width = (ptrdiff_t)p->s->width[KEYS];
    const items leaves = {{p->tables.splitters + p->splitters * p->s->width[KEYS]}};
    loops->moves->strided(p->splitters, p->s->width[KEYS], leaves.column[KEYS], width,
                          span_element(m, sample, KEYS, step - 1), (ptrdiff_t)step * width);
    for (size_t i = 1; i < p->splitters; i += SUB_MERGES) {
        const size_t count = smaller(SUB_MERGES, p->splitters - i);
        if (memchr(each_precedes(m, span_of(&leaves, i - 1, count), span_of(&leaves, i, count)), false, count))
            return true;
    }
    return false;
}

/* Gives each inner node the last leaf below its left child. */
static void build_tree(const sample_pass *p)
{
    const size_t width = p->s->width[KEYS];
    char *tree = p->tables.splitters;
    for (size_t nodes = 1, below = p->splitters; below > 1; nodes *= 2, below /= 2)
        loops->moves->strided(nodes, width, tree + nodes * width, (ptrdiff_t)width,
                              tree + (p->splitters + below / 2 - 1) * width, (ptrdiff_t)(below * width));
}

static void choose_splitters(sample_pass *p, comparison_local *any)
{
    p->splitters = smaller(most_splitters(p->s), (size_t)1 << bits_of(p->whole.n / SAMPLESORT_BUCKET_KEYS));
    const size_t oversampling = smaller(MOST_OVERSAMPLING, 2 + p->whole.n / p->splitters / KEYS_PER_SAMPLE);
    const span sample = sorted_sample(p, any, p->splitters * oversampling);
    p->ties = take_splitters(p, &any->merge, sample);
    build_tree(p);
    p->buckets = p->splitters << p->ties;
}

/* Moves a chunk to the alternate buffer, bucket by bucket, and notes the length of each piece. */
static void distribute_chunk(const sample_pass *p, const comparison_local *local, double_buffer chunk, uint16_t *pieces)
{
    const key_encoding widths = {{p->s->width[KEYS], p->s->width[VALUES]}, 0};
    local->merge.function->buckets(chunk.n, chunk.current.column[KEYS], p->tables.splitters, p->splitters, p->ties,
                                   local->buckets, local->merge.bound);
    memset(local->counts, 0, p->buckets * sizeof *local->counts);
    loops->scatters->count_digits(chunk.n, local->buckets, local->counts, (uintptr_t)chunk.alternate.column[KEYS],
                                  p->s->width[KEYS]);
    for (size_t b = 0; b < p->buckets; b++)
        pieces[b] = (uint16_t)local->counts[b];
    loops->scatters->starts(p->buckets, local->counts);
    loops->scatters->scatter(&widths, chunk.n, local->buckets, local->counts, chunk.current, chunk.alternate);
}

static void distribute_share(void *context, void *local, size_t k)
{
    const sample_pass *p = context;
    size_t *counts = memset(p->tables.positions + k * p->buckets, 0, p->buckets * sizeof *counts);
    for (size_t c = share_start(p->chunks, p->shares, k); c < share_start(p->chunks, p->shares, k + 1); c++) {
        uint16_t *pieces = p->tables.pieces + c * p->buckets;
        distribute_chunk(p, local, share_of(p->s, p->whole, p->chunks, c), pieces);
        for (size_t b = 0; b < p->buckets; b++)
            counts[b] += pieces[b];
    }
}

/* Moves the pieces of a share back from the alternate buffer, each to its bucket. */
static void gather_share(void *context, void *local, size_t k)
{
    const sample_pass *p = context;
    size_t *positions = p->tables.positions + k * p->buckets;
    const bool non_temporal = p->whole.n * item_bytes(p->s) >= NON_TEMPORAL_BYTES;
    (void)local;
    for (size_t c = share_start(p->chunks, p->shares, k); c < share_start(p->chunks, p->shares, k + 1); c++) {
        items from = share_of(p->s, p->whole, p->chunks, c).alternate;
        for (size_t b = 0; b < p->buckets; b++) {
            const size_t n = p->tables.pieces[c * p->buckets + b];
            const items to = items_from(p->s, p->whole.current, p->tables.offsets[b] + positions[b]);
            for (size_t column = KEYS; column <= VALUES && p->s->width[column]; column++)
                if (non_temporal)
                    loops->moves->copy_non_temporal(to.column[column], from.column[column], n * p->s->width[column]);
                else
                    memcpy(to.column[column], from.column[column], n * p->s->width[column]);
            from = items_from(p->s, from, n);
            positions[b] += n;
        }
    }
    if (non_temporal)
        loops->moves->store_fence();
}

static void sort_by_samples(const sorter *s, comparison_local *local, comparison_local *any, double_buffer whole)
{
    sample_tables *tables = local ? &local->tables : &((comparison_team *)s->team)->tables;
    sample_pass p = {.s = s, .whole = whole, .tables = *tables, .chunks = divide_up(whole.n, SAMPLESORT_CHUNK)};
    p.shares = local ? 1 : team_shares(s, whole.n);
    assert(!local || s->threads == 1 || p.chunks <= divide_up(s->max_serial_length + 1, SAMPLESORT_CHUNK));
    choose_splitters(&p, any);
    TRACE_PATH(local ? "samplesort, by one thread" : "samplesort, by the team");
    if (p.ties)
        TRACE_PATH("samplesort, buckets for ties");
    parallel_for(s, local, p.shares, distribute_share, &p);
    place_buckets(p.shares, p.buckets, p.tables.positions, p.tables.offsets);
    if (p.chunks > 1)
        parallel_for(s, local, p.shares, gather_share, &p);
    tables->offsets += p.buckets + 1;
    tables->passes_left--;
    sort_segments(s, local, p.chunks > 1 ? whole : swapped(whole), p.tables.offsets, p.buckets, p.ties);
    *tables = p.tables;
}

/* The passes are limited, so that no input and no comparator takes more than n log n steps. */
static bool may_distribute(const sorter *s, const comparison_local *local, size_t n)
{
    if (n < SAMPLESORT_MIN_KEYS)
        return false;
    return local ? local->tables.passes_left
                 : ((const comparison_team *)s->team)->tables.passes_left && n >= s->threads * SAMPLESORT_TEAM_KEYS;
}

static void comparison_sort(const sorter *s, void *local, double_buffer whole)
{
    comparison_local *any = local ? local : (void *)s->locals;
    if (!any->merge.function || !may_distribute(s, local, whole.n)) {
        merge_sort(s, local, whole);
    } else if (!has_long_runs(s, &any->merge, whole)) {
        sort_by_samples(s, local, any, whole);
    } else if (is_sorted(s, local, whole)) {
        TRACE_PATH("samplesort, sorted already");
        copy_back(s, local, whole);
    } else {
        merge_sort(s, local, whole);
    }
}

const sort_method comparison_method = {lay_out_local, lay_out_team, comparison_sort, NULL};
