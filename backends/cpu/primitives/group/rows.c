#include "backends/cpu/primitives/group/rows.h"

enum { MOST_SHARES = 256 };

void grouping_start(grouping *g, impel_job *job, const impel_tuple *op, footprint *nodes)
{
    nodes->input_count = 0; /* Only the rows are worth prefetching. */
    footprint_add_tuple(nodes, g->in);
    footprint_add(nodes, g->key);
    footprint_add(nodes, g->mask);
    schedule_start(&g->s, job, g->n, nodes);
    /* A tile costs a call of each column's table loop, so it is worth more than the first-level cache. */
    const size_t least = smaller(smaller(GROUPING_TILE_LENGTH, g->n), GROUPING_TILE_BYTES / nodes->bytes);
    g->s.tile_length = larger(g->s.tile_length, least);
    operator_start(&g->op, op);
    table_layout_start(&g->layout, &g->op);
    g->alone = !job->context || (g->op.exact && g->s.threads == 1);
    g->parts = 0;
    const size_t bytes = footprint_input_bytes(nodes);
    g->s.ahead = bytes && g->n >= UNCACHED_BYTES / bytes ? g->s.tile_length : 0; /* These tiles are long. */
    g->s.prefetch_step = align_up(divide_up(TABLE_PREFETCH_BYTES, larger(bytes, 1)), 16);
}

window rows_at(const grouping *g, thread_state *local, size_t first, size_t count)
{
    tile_engine *t = &local->engine;
    const window whole = window_at(t, first, count, NULL);
    const unsigned char *flags = g->mask ? evaluate(t, g->mask, &whole, NULL) : NULL;
    return flags && !t->faulted ? flagged_window(t, &whole, flags, (char *)key_tile(g, local) + mask_offset(g)) : whole;
}

const void *converted_keys(size_t n, const void *values, impel_type type, impel_kind kind, void *into)
{
    const impel_type target = kind == IMPEL_U32 ? impel_type_of(uint32_t) : impel_type_of(uint64_t);
    if (type.size == target.size)
        return values;
    (*loops->casts)[type.kind][kind](n, into, &values, 0);
    return into;
}

/* Checks and narrows the indices without the engine. Returns NULL if one is bad. */
static const uint32_t *plain_bins(const grouping *g, thread_state *local, const window *at)
{
    const impel_expr *e = g->key;
    const impel_expr *index = e->args[1];
    if (index->kind == IMPEL_EXPR_CAST && impel_type_traits(index->args[0]->type)->is_integer &&
        index->args[0]->type.size <= sizeof(uint64_t))
        index = index->args[0];
    const void *indices = evaluate(&local->engine, index, at, NULL);
    const bool wide = index->type.size == sizeof(uint64_t);
    if (local->engine.faulted || (wide && loops->moves->any_reaches(at->count, indices, e->limit)))
        return NULL;
    const uint32_t *bins = converted_keys(at->count, indices, index->type, IMPEL_U32, key_tile(g, local));
    return wide || !loops->slots->any_reaches(at->count, bins, (uint32_t)e->limit) ? bins : NULL;
}

const void *read_keys(const grouping *g, thread_state *local, const window *at)
{
    const void *keys = g->bins ? plain_bins(g, local, at) : NULL;
    if (keys)
        return keys;
    keys = evaluate(&local->engine, g->key, at, NULL);
    return g->bins || local->engine.faulted
               ? keys
               : converted_keys(at->count, keys, g->key->type, IMPEL_U64, key_tile(g, local));
}

size_t private_share_count(const grouping *g, size_t slots)
{
    const size_t cheap = g->n / slots / ELEMENTS_PER_PRIVATE_SLOT / LEAST_SHARES * LEAST_SHARES;
    return g->alone ? 1 : smaller(smaller(larger(cheap, LEAST_SHARES), MOST_SHARES), divide_up(g->n, LEAST_CHUNK));
}

impel_status grouping_reserve(grouping *g, size_t own_bytes, size_t partition_bytes)
{
    g->own_bytes = whole_lines(own_bytes);
    g->s.n = g->n;
    g->s.chunk_length = g->share_length;
    g->s.extra_bytes = g->own_bytes + reading_bytes(g) + partition_bytes;
    g->s.threads = threads_for(g->s.job, g->n, larger(g->s.nodes.bytes, 1));
    return schedule_reserve(&g->s);
}

impel_status share_by_chunks(grouping *g, size_t count, size_t own_bytes)
{
    g->parts = 0;
    g->share_length = count > 1 ? align_up(divide_up(g->n, count), 64) : g->n;
    g->share_count = divide_up(g->n, g->share_length);
    return grouping_reserve(g, own_bytes, 0);
}

void visit_shares(grouping *g, bool (*visit)(schedule *s, thread_state *local, chunk part))
{
    /* Nothing is prefetched beyond the schedule's length, so that is at least the input's. */
    g->s.chunk_length = g->parts ? divide_up(g->n, larger(g->share_count, 1)) : g->share_length;
    g->s.n = g->parts ? g->share_count * g->s.chunk_length : g->n;
    g->s.visit = visit;
    schedule_pass(&g->s);
}
