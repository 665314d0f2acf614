#include "backends/cpu/primitives/group/batch.h"

#include "backends/cpu/engine/runs.h"
#include "backends/cpu/primitives/group/partition.h"

#include <string.h>

enum {
    RUN_PROBES = 4,
    SPARSE_MASK = 8 /* If a mask keeps less than this fraction of a tile, the next is not prefetched. */
};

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
        b->keys = converted_keys(b->count, b->keys, g->key->type, IMPEL_U64, key_tile(g, local));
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
