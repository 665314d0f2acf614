#include "backends/cpu/primitives/group/partition.h"

#include <string.h>

enum {
    LEAST_PARTS = 16,
    LONG_PARTS = 64,     /* A part is split if it has more than this fraction of the rows, and twice its due. */
    CLUSTERED_READS = 2, /* The extents of a clustered chunk cover it at most this many times. */
    EXTENT_STEPS = 8,    /* They are found in at least this many steps. */
    CLUSTER_PROBES = 4,
    PROBED_ROWS = 64
};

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

/* Returns the size of a thread's room, and describes it unless `room` is NULL. */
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

partition_room room_of(const grouping *g, const thread_state *local)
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
        status = grouping_reserve(g, own_bytes, lay_out_room(g, NULL, NULL));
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
