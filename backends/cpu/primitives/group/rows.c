#include "backends/cpu/primitives/group/rows.h"

#include "backends/cpu/engine/runs.h"

#include <string.h>

enum {
    LEAST_SHARES = 16, /* Unless the input is short, it has from this many shares to MOST_SHARES. */
    MOST_SHARES = 256,
    LEAST_CHUNK = 2048,
    LEAST_PARTS = 16,
    RUN_PROBES = 4,
    SPARSE_MASK = 8,     /* If a mask keeps less than this fraction of a tile, the next is not prefetched. */
    LONG_PARTS = 64,     /* A part is split if it has more than this fraction of the rows, and twice its due. */
    CLUSTERED_READS = 2, /* The extents of a clustered chunk cover it at most this many times. */
    EXTENT_STEPS = 8,    /* They are found in at least this many steps. */
    CLUSTER_PROBES = 4,
    PROBED_ROWS = 64
};

/* Reading the input */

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

/* After the primitive's own, a thread's extra memory has a tile of keys, room for the runs of a batch, the windows of a
 * mask and of a part, and what a partition needs. */
static void *key_tile(const grouping *g, const thread_state *local)
{
    return (char *)local->extra + g->own_bytes;
}

static size_t key_tile_bytes(const grouping *g)
{
    return whole_lines(g->s.tile_length * sizeof(uint64_t));
}

/* The runs have a key, a position and a flag for each row, and then their folds. */
static size_t mask_offset(const grouping *g)
{
    const size_t length = g->s.tile_length;
    return 3 * key_tile_bytes(g) + whole_lines(length) + columns_size(g->in, length / LONG_RUN);
}

static size_t part_offset(const grouping *g)
{
    return mask_offset(g) + (g->mask ? whole_lines(flagged_size(g->s.tile_length)) : 0);
}

static size_t reading_bytes(const grouping *g)
{
    return part_offset(g) + (g->parts ? whole_lines(flagged_size(g->s.tile_length)) : 0);
}

/* Returns the window of the rows among some positions. */
static window rows_at(const grouping *g, thread_state *local, size_t first, size_t count)
{
    tile_engine *t = &local->engine;
    const window whole = window_at(t, first, count, NULL);
    const unsigned char *flags = g->mask ? evaluate(t, g->mask, &whole, NULL) : NULL;
    return flags && !t->faulted ? flagged_window(t, &whole, flags, (char *)key_tile(g, local) + mask_offset(g)) : whole;
}

static const void *converted(size_t n, const void *values, impel_type type, impel_kind kind, void *into)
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
    const uint32_t *bins = converted(at->count, indices, index->type, IMPEL_U32, key_tile(g, local));
    return wide || !loops->slots->any_reaches(at->count, bins, (uint32_t)e->limit) ? bins : NULL;
}

const void *read_keys(const grouping *g, thread_state *local, const window *at)
{
    const void *keys = g->bins ? plain_bins(g, local, at) : NULL;
    if (keys)
        return keys;
    keys = evaluate(&local->engine, g->key, at, NULL);
    return g->bins || local->engine.faulted ? keys
                                            : converted(at->count, keys, g->key->type, IMPEL_U64, key_tile(g, local));
}

/* Making the shares */

size_t private_share_count(const grouping *g, size_t slots)
{
    const size_t cheap = g->n / slots / ELEMENTS_PER_PRIVATE_SLOT / LEAST_SHARES * LEAST_SHARES;
    return g->alone ? 1 : smaller(smaller(larger(cheap, LEAST_SHARES), MOST_SHARES), divide_up(g->n, LEAST_CHUNK));
}

static impel_status reserve(grouping *g, size_t own_bytes, size_t partition_bytes)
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
    return reserve(g, own_bytes, 0);
}

static size_t partition_length(const grouping *g)
{
    const size_t cached = smaller(PARTITION_ROWS, PARTITION_BYTES / (tuple_bytes(g->in) + sizeof(uint64_t)));
    return align_up(smaller(cached, g->alone ? g->n : larger(g->n / LEAST_SHARES / 2, LEAST_CHUNK)), 64);
}

size_t part_count(const grouping *g)
{
    size_t parts = LEAST_PARTS;
    while (parts < MOST_PARTS && 2 * parts * ROWS_PER_PART <= partition_length(g))
        parts *= 2;
    return parts;
}

unsigned part_shift_of(const grouping *g)
{
    const size_t parts = part_count(g);
    unsigned shift = 0;
    while (g->bins ? (g->bins - 1) >> shift >= parts : 1U << shift < parts)
        shift++;
    return shift;
}

/* Finds the least and the greatest part of the rows among some positions, and returns false if there are none. `spare`
 * has a byte for each position. */
static bool find_parts(const grouping *g, thread_state *local, size_t first, size_t count, unsigned shift,
                       unsigned char *spare, unsigned char bounds[2])
{
    const window at = rows_at(g, local, first, count);
    const uint32_t *bins = at.count && !local->engine.faulted ? read_keys(g, local, &at) : NULL;
    if (!bins || local->engine.faulted)
        return false;
    loops->slots->parts_of_bins(at.count, spare, bins, shift);
    builtin_fold_loop(impel_type_of(uint8_t), IMPEL_MINIMUM)(at.count, spare, &bounds[0], NULL);
    builtin_fold_loop(impel_type_of(uint8_t), IMPEL_MAXIMUM)(at.count, spare, &bounds[1], NULL);
    return true;
}

bool seems_clustered(const grouping *g, thread_state *local)
{
    const size_t count = smaller(PROBED_ROWS, local->engine.length), distance = partition_length(g) / EXTENT_STEPS;
    unsigned char spare[PROBED_ROWS], here[2], later[2];
    for (size_t k = 0; k < CLUSTER_PROBES; k++) {
        const size_t first = g->n / CLUSTER_PROBES * k + distance;
        if (!find_parts(g, local, first, count, part_shift_of(g), spare, here) ||
            !find_parts(g, local, first + smaller(distance, local->engine.length), count, part_shift_of(g), spare,
                        later) ||
            larger(here[1], later[1]) - smaller(here[0], later[0]) >= CLUSTERED_READS)
            return false;
    }
    return true;
}

/* Finds the extents of a chunk as it lies. It returns false as soon as they show that it is not clustered. */
static bool find_extents(const grouping *g, thread_state *local, chunk part, unsigned char *spare, extent *extents)
{
    const size_t step = smaller(local->engine.length, g->share_length / EXTENT_STEPS);
    size_t covered = 0;
    memset(extents, 0, g->parts * sizeof *extents);
    for (size_t done = 0; done < part.count && covered <= CLUSTERED_READS * part.count; done += step) {
        const size_t end = smaller(done + step, part.count);
        unsigned char bounds[2];
        if (!find_parts(g, local, part.first + done, end - done, g->part_shift, spare, bounds))
            continue;
        for (extent *e = extents + bounds[0]; e <= extents + bounds[1]; e++) {
            covered += end - (e->end ? e->end : done);
            *e = (extent){e->end ? e->first : (uint32_t)done, (uint32_t)end};
        }
    }
    return covered <= CLUSTERED_READS * part.count;
}

/* A thread partitions a chunk in this memory. */
typedef struct partition_room {
    void *keys;
    void *columns[IMPEL_MAX_COLUMNS];
    unsigned char *parts;
    uint32_t *targets;
    void *ordered; /* This takes one column at a time, so that the scattered stores stay in the cache. */
} partition_room;

/* Returns the size of that memory. */
static size_t lay_out_room(const grouping *g, char *memory, partition_room *room)
{
    const size_t length = g->share_length;
    size_t widest = g->key->type.size;
    for (size_t c = 0; c < g->sources.count; c++)
        widest = larger(widest, g->sources.column[c]->type.size);
    const size_t parts_at = length * g->key->type.size;
    const size_t targets_at = parts_at + length;
    const size_t ordered_at = targets_at + length * sizeof *room->targets;
    const size_t columns_at = ordered_at + length * widest;
    if (room) {
        *room = (partition_room){memory, .parts = (unsigned char *)memory + parts_at,
                                 .targets = (void *)(memory + targets_at), .ordered = memory + ordered_at};
        lay_out_columns(&g->sources, length, memory + columns_at, room->columns);
    }
    return columns_at + columns_size(&g->sources, length);
}

static partition_room room_of(const grouping *g, const thread_state *local)
{
    partition_room room;
    lay_out_room(g, (char *)key_tile(g, local) + reading_bytes(g), &room);
    return room;
}

static bool is_borrowed(const grouping *g, const impel_expr *e)
{
    return !g->mask && impel_expr_contiguous(e);
}

/* Reads a chunk's rows and finds their parts. Returns their number. */
static size_t hold_rows(const grouping *g, thread_state *local, chunk part, const partition_room *room)
{
    tile_engine *t = &local->engine;
    size_t held = 0;
    for (size_t done = 0; done < part.count && !t->faulted; done += t->length) {
        const window at = rows_at(g, local, part.first + done, smaller(t->length, part.count - done));
        const void *keys = at.count && !t->faulted ? read_keys(g, local, &at) : NULL;
        if (!keys || t->faulted)
            continue;
        char *own_keys = (char *)room->keys + held * g->key->type.size;
        if (g->bins) {
            loops->slots->parts_of_bins(at.count, room->parts + held, keys, g->part_shift);
            memcpy(own_keys, keys, at.count * sizeof(uint32_t));
        } else {
            loops->slots->parts_of_keys(at.count, room->parts + held, keys, g->part_shift);
            if (!is_borrowed(g, g->key))
                evaluate(t, g->key, &at, own_keys);
        }
        for (size_t c = 0; c < g->sources.count; c++) {
            const impel_expr *e = g->sources.column[c];
            if (!is_borrowed(g, e))
                evaluate(t, e, &at, (char *)room->columns[c] + held * e->type.size);
        }
        held += at.count;
    }
    return held;
}

static bool partition_chunk(schedule *s, thread_state *local, chunk part)
{
    const grouping *g = (grouping *)s;
    const partition_room room = room_of(g, local);
    extent *extents = g->extents + part.number * g->parts;
    g->clustered[part.number] = g->bins && find_extents(g, local, part, room.parts, extents);
    if (g->clustered[part.number]) {
        TRACE_PATH("groups, a clustered chunk is not moved");
        return true;
    }
    const size_t held = hold_rows(g, local, part, &room);
    if (local->engine.faulted)
        return false;
    uint32_t starts[MOST_PARTS + 1];
    loops->slots->rank(held, room.parts, g->parts, starts, room.targets);
    for (size_t k = 0; k < g->parts; k++)
        extents[k] = (extent){starts[k], starts[k + 1]};
    const bool uncached = g->n >= NON_TEMPORAL_BYTES / (tuple_bytes(&g->sources) + g->key->type.size);
    for (size_t c = 0; c <= g->sources.count && held; c++) {
        const bool is_key = c == g->sources.count;
        const impel_expr *e = is_key ? g->key : g->sources.column[c];
        const void *from = is_borrowed(g, e) ? element_at(e, part.first) : is_key ? room.keys : room.columns[c];
        char *to = (char *)(is_key ? g->keys : g->columns[c]) + part.first * e->type.size;
        loops->moves->scatter32(held, e->type.size, room.ordered, room.targets, held, from, false);
        if (uncached)
            loops->moves->copy_non_temporal(to, room.ordered, held * e->type.size);
        else
            memcpy(to, room.ordered, held * e->type.size);
    }
    loops->moves->store_fence();
    return true;
}

/* Cuts a part into `count` shares with about as many rows each, unless too few chunks have its rows. */
static void split_part(grouping *g, size_t part, size_t rows, size_t count)
{
    TRACE_PATH("groups, a long part is split");
    for (size_t first = 0, end = 0, done = 0, k = 1; done < rows; first = end, k = done * count / rows + 1) {
        for (; done * count < rows * k; end++)
            done += g->extents[end * g->parts + part].end - g->extents[end * g->parts + part].first;
        g->shares[g->share_count++] = (share){part, first, end};
    }
}

static void cut_parts(grouping *g, size_t chunks)
{
    const size_t longest = g->alone ? SIZE_MAX : larger(2 * g->n / g->parts, g->n / LONG_PARTS) + 1;
    size_t totals[MOST_PARTS] = {0};
    for (const extent *extents = g->extents; extents < g->extents + chunks * g->parts; extents += g->parts)
        for (size_t part = 0; part < g->parts; part++)
            totals[part] += extents[part].end - extents[part].first;
    for (size_t part = 0; part < g->parts; part++) {
        if (totals[part] > longest)
            split_part(g, part, totals[part], divide_up(totals[part], longest));
        else if (totals[part])
            g->shares[g->share_count++] = (share){part, 0, chunks};
    }
}

impel_status share_by_parts(grouping *g, size_t own_bytes)
{
    g->parts = part_count(g);
    g->part_shift = part_shift_of(g);
    g->sources.count = 0;
    for (size_t c = 0; c < g->in->count; c++)
        if (!impel_expr_uniform(g->in->column[c]))
            g->sources.column[g->sources.count++] = impel_expr_source(g->in->column[c]);
    g->share_length = partition_length(g);
    const size_t chunks = divide_up(g->n, g->share_length);
    const size_t length = chunks * g->share_length;
    const size_t row_bytes = size_of_many(length, tuple_bytes(&g->sources) + g->key->type.size);
    const size_t share_bytes = (g->parts + (size_t)CLUSTERED_READS * LONG_PARTS) * sizeof *g->shares;
    const size_t extent_bytes = chunks * g->parts * sizeof *g->extents;
    void *memory = NULL;
    impel_status status = impel_job_scratch(g->s.job, row_bytes + share_bytes + extent_bytes + chunks, &memory);
    if (!status)
        status = reserve(g, own_bytes, lay_out_room(g, NULL, NULL));
    if (status)
        return status;
    g->keys = lay_out_columns(&g->sources, length, memory, g->columns);
    g->shares = (void *)((char *)memory + row_bytes);
    g->extents = (void *)((char *)memory + row_bytes + share_bytes);
    g->clustered = (void *)((char *)memory + row_bytes + share_bytes + extent_bytes);
    g->s.visit = partition_chunk;
    schedule_pass(&g->s);
    g->share_count = 0;
    if (!g->s.job->report->faulted)
        cut_parts(g, chunks);
    return IMPEL_OK;
}

/* Reading the shares */

void visit_shares(grouping *g, bool (*visit)(schedule *s, thread_state *local, chunk part))
{
    /* Nothing is prefetched beyond the schedule's length, so that is at least the input's. */
    g->s.chunk_length = g->parts ? divide_up(g->n, larger(g->share_count, 1)) : g->share_length;
    g->s.n = g->parts ? g->share_count * g->s.chunk_length : g->n;
    g->s.visit = visit;
    schedule_pass(&g->s);
}

void batch_start(const grouping *g, size_t share_number, batch *b)
{
    const size_t first = share_number * g->share_length;
    b->left = g->parts ? g->shares[share_number] : (share){0, first, first + smaller(g->share_length, g->n - first)};
    b->row = 0;
}

/* Returns the window of those rows that belong to the batch's part, and keeps only their bins. */
static window rows_of_part(const grouping *g, thread_state *local, const window *at, batch *b)
{
    const partition_room room = room_of(g, local);
    const unsigned char part = (unsigned char)b->left.part;
    unsigned char *flags = room.ordered;
    loops->slots->parts_of_bins(at->count, room.parts, b->keys, g->part_shift);
    builtin_map_loop(impel_type_of(uint8_t), IMPEL_EQUAL_TO)(at->count, flags, (const void *[]){room.parts, &part},
                                                             SECOND_IS_SINGLE);
    const window own = flagged_window(&local->engine, at, flags, (char *)key_tile(g, local) + part_offset(g));
    if (own.count < at->count) {
        loops->flags->compress(at->count, sizeof(uint32_t), room.keys, b->keys, flags);
        b->keys = room.keys;
    }
    return own;
}

static void read_input(const grouping *g, thread_state *local, size_t first, size_t count, batch *b)
{
    tile_engine *t = &local->engine;
    window at = rows_at(g, local, first, count);
    if (at.count >= count / SPARSE_MASK)
        prefetch_ahead(&g->s, t, first, count);
    if (at.count && !t->faulted)
        b->keys = read_keys(g, local, &at);
    if (at.count && !t->faulted && g->parts)
        at = rows_of_part(g, local, &at, b);
    b->count = at.count;
    for (size_t c = 0; c < g->in->count && at.count; c++)
        b->columns[c] = evaluate(t, g->in->column[c], &at, NULL);
}

static void read_chunk(const grouping *g, thread_state *local, batch *b)
{
    const size_t count = smaller(local->engine.length, b->left.end - b->left.first);
    read_input(g, local, b->left.first, count, b);
    b->left.first += count;
}

/* A part's rows in one chunk are too few for the processor to notice that they are read in order. */
static void prefetch_part(const grouping *g, size_t chunk_number, size_t part)
{
    const extent *rows = &g->extents[chunk_number * g->parts + part];
    const size_t first = chunk_number * g->share_length + rows->first;
    const size_t count = smaller(rows->end - rows->first, 2 * (size_t)ROWS_PER_PART);
    __builtin_prefetch(rows + g->parts);
    for (size_t c = 0; c <= g->sources.count && !g->clustered[chunk_number]; c++) {
        const size_t width = (c < g->sources.count ? g->sources.column[c] : g->key)->type.size;
        const char *column = (char *)(c < g->sources.count ? g->columns[c] : g->keys) + first * width;
        for (size_t line = 0; line < count * width; line += 64)
            __builtin_prefetch(column + line, 0, 2);
    }
}

static void read_moved(const grouping *g, thread_state *local, size_t first, size_t count, batch *b)
{
    tile_engine *t = &local->engine;
    b->count = count;
    b->keys = (char *)g->keys + first * g->key->type.size;
    if (!g->bins)
        b->keys = converted(b->count, b->keys, g->key->type, IMPEL_U64, key_tile(g, local));
    /* The window has a list so that the engine takes no memory in place. Nothing reads it, since each source is
     * supplied. */
    const window at = window_at(t, 0, b->count, key_tile(g, local));
    for (size_t c = 0; c < g->sources.count; c++)
        supply(t, g->sources.column[c], &at, (char *)g->columns[c] + first * g->sources.column[c]->type.size);
    for (size_t c = 0; c < g->in->count; c++) {
        const impel_expr *e = g->in->column[c];
        const window any = window_at(t, 0, b->count, NULL);
        b->columns[c] = evaluate(t, e, impel_expr_uniform(e) ? &any : &at, NULL);
    }
}

static void read_part(const grouping *g, thread_state *local, batch *b)
{
    const size_t number = b->left.first;
    const extent rows = g->extents[number * g->parts + b->left.part];
    const size_t first = number * g->share_length + rows.first + b->row;
    const size_t rest = rows.end - rows.first - b->row, count = smaller(local->engine.length, rest);
    if (b->row == 0 && number + 1 < b->left.end)
        prefetch_part(g, number + 1, b->left.part);
    b->row = count < rest ? b->row + count : 0;
    b->left.first += count == rest;
    if (count)
        (g->clustered[number] ? read_input : read_moved)(g, local, first, count, b);
}

/* Returns whether all but one of a few keys are the same as their successors. They are spaced by the golden ratio,
 * since even spaces could meet the ends of runs of one length. */
static bool seems_to_have_runs(const char *keys, size_t width, size_t count)
{
    size_t changes = 0;
    for (size_t k = 0; k < RUN_PROBES; k++) {
        const char *key = keys + ((count - 1) * (uint32_t)((k + 1) * 0x9E3779B9U) >> 32) * width;
        changes += memcmp(key, key + width, width) != 0;
    }
    return changes <= 1;
}

/* Neighbours with one key would wait for each other in a table. So if a batch is long runs, each becomes one row. */
static void fold_long_runs(const grouping *g, thread_state *local, batch *b)
{
    const impel_type type = g->bins ? impel_type_of(uint32_t) : impel_type_of(uint64_t);
    const char *keys = b->keys;
    if (b->count < LONG_RUN || !seems_to_have_runs(keys, type.size, b->count))
        return;
    char *run_keys = (char *)key_tile(g, local) + key_tile_bytes(g);
    uint64_t *list = (void *)(run_keys + key_tile_bytes(g));
    unsigned char *ends = (unsigned char *)list + key_tile_bytes(g);
    builtin_map_loop(type, IMPEL_NOT_EQUAL_TO)(b->count - 1, ends, (const void *[]){keys, keys + type.size}, 0);
    ends[b->count - 1] = true;
    const size_t runs = loops->flags->count(b->count, ends);
    if (runs * LONG_RUN > b->count)
        return;
    TRACE_PATH("groups, long runs are folded first");
    void *folds[IMPEL_MAX_COLUMNS];
    lay_out_columns(g->in, runs, ends + whole_lines(g->s.tile_length), folds);
    loops->flags->list(b->count, list, 1, ends);
    loops->flags->compress(b->count, type.size, run_keys, keys, ends);
    fold_each_run(&g->op, b->columns, 0, list, runs, folds, 0, (wanted_soon){0, 0});
    memcpy(b->columns, folds, g->in->count * sizeof *folds);
    b->keys = run_keys;
    b->count = runs;
}

bool batch_next(const grouping *g, thread_state *local, batch *b)
{
    for (b->count = 0; !b->count && b->left.first < b->left.end && !local->engine.faulted;)
        (g->parts ? read_part : read_chunk)(g, local, b);
    if (!b->count || local->engine.faulted)
        return false;
    fold_long_runs(g, local, b);
    return true;
}
