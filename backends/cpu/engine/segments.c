#include "backends/cpu/engine/segments.h"

#include "backends/cpu/engine/precompute.h"

/* A primitive takes scratch for each chunk before the segments are checked, and bad bounds can claim any length. */
enum { MOST_CHUNKS = 4096 };

/* This point of the path lies before the element of that rank in that segment. */
typedef struct path_point {
    size_t segment;
    uint64_t rank;
} path_point;

static const impel_expr position = {
    .type = {.size = sizeof(uint64_t), .alignment = sizeof(uint64_t), .kind = IMPEL_U64}};
const impel_tuple two_positions = {2, {&position, &position}};

static uint64_t position_at(const impel_expr *list, size_t index)
{
    if (list->kind == IMPEL_EXPR_INDEX)
        return list->offset + (uint64_t)list->stride * index;
    const void *element = element_at(list, index);
    if (list->type.kind == IMPEL_I32)
        return (uint64_t)(int64_t)(*(const int32_t *)element);
    return list->type.kind == IMPEL_U32 ? *(const uint32_t *)element : *(const uint64_t *)element;
}

/* Returns `count` positions of a list as u64, in the buffer unless they are such already. */
static const uint64_t *read_positions(const impel_expr *list, size_t first, size_t count, uint64_t *buffer)
{
    /* The next batch reads on from here, after so much else that the processor has forgotten this stream. */
    for (size_t byte = 0; list->kind != IMPEL_EXPR_INDEX && byte < count * list->type.size; byte += 64)
        __builtin_prefetch((const char *)element_at(list, first + count) + byte, 0, 2);
    if (list->kind == IMPEL_EXPR_INDEX)
        loops->moves->progression(count, sizeof *buffer, buffer, position_at(list, first), (uint64_t)list->stride,
                                  NULL);
    else if (list->type.size < sizeof *buffer)
        (*loops->casts)[list->type.kind][IMPEL_U64](count, buffer, (const void *[]){element_at(list, first)}, 0);
    else
        return element_at(list, first);
    return buffer;
}

static bool refuse_offsets(const segment_walk *w)
{
    uint64_t none = 0;
    __atomic_compare_exchange_n(&w->s.job->report->faulted, &none, IMPEL_FAULT_OFFSETS, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return false;
}

/* Returns where the path is after some steps. With bad offsets that is any point, but always the same one, so some
 * chunk still meets each segment. */
static path_point point_after(const segment_walk *w, size_t steps)
{
    const impel_expr *offsets = w->bounds->offsets;
    const uint64_t start = position_at(offsets, 0);
    if (steps == w->s.n)
        return (path_point){w->bounds->count, 0};
    size_t low = 0;
    for (size_t high = smaller(w->bounds->count - 1, steps); low < high;) {
        const size_t middle = high - (high - low) / 2;
        if (position_at(offsets, middle) - start + middle <= steps)
            low = middle;
        else
            high = middle - 1;
    }
    const uint64_t begin = position_at(offsets, low), length = position_at(offsets, low + 1) - begin;
    return (path_point){low, length <= w->piece_length ? 0 : smaller(steps - (begin - start + low), length - 1)};
}

static bool lies_within(const segment_walk *w, const segment_batch *all)
{
    /* A batch of short, even steps can wrap only once, and then ends below its start. */
    const impel_expr *list = w->bounds->offsets;
    bool within = list->kind == IMPEL_EXPR_INDEX && (uint64_t)list->stride <= UINT32_MAX
                      ? all->offsets[0] <= all->offsets[all->count]
                      : !loops->segments->any_falls(all->count, all->offsets);
    if (!all->begins)
        return within && all->offsets[all->count] <= w->n;
    for (size_t s = 0; s < all->count; s++)
        within &= (all->begins[s] <= w->n) & (all->offsets[s + 1] - all->offsets[s] <= w->n - all->begins[s]);
    return within;
}

/* Returns how many of the segments from `first` on fit one piece together. */
static size_t segments_in_piece(const segment_walk *w, const segment_batch *all, size_t first)
{
    const uint64_t *offsets = all->offsets + first, *last = offsets;
    if (offsets[1] - offsets[0] > w->piece_length)
        return 0;
    for (size_t left = all->count - first + 1; left > 1; left -= left / 2)
        last += last[left / 2] - offsets[0] <= w->piece_length ? left / 2 : 0;
    return (size_t)(last - offsets);
}

/* Returns how many of the segments from `first` on come before one that is longer than a piece. */
static size_t segments_before_long(const segment_walk *w, const segment_batch *all, size_t first)
{
    size_t s = first;
    for (size_t step = 64; step; step /= 8)
        while (s + step <= all->count && all->offsets[s + step] - all->offsets[s] <= w->piece_length)
            s += step;
    return s - first;
}

static void visit_segments(segment_walk *w, thread_state *local, size_t chunk_number, const segment_batch *all,
                           path_point from, path_point to)
{
    for (size_t s = 0, count; s < all->count && !local->engine.faulted; s += larger(count, 1)) {
        const size_t segment = all->segment + s;
        const uint64_t *begins = all->begins ? all->begins + s : NULL;
        count = (w->joins_pieces ? segments_before_long : segments_in_piece)(w, all, s);
        if (count) {
            w->visit_batch(w, local, &(segment_batch){segment, count, all->offsets + s, begins, all->list});
            continue;
        }
        const bool ends = segment < to.segment;
        const uint64_t rank = segment == from.segment ? from.rank : 0;
        const uint64_t end = ends ? all->offsets[s + 1] - all->offsets[s] : to.rank;
        const uint64_t begin = begins ? *begins : all->offsets[s];
        if (rank < end)
            w->visit_part(w, local, &(segment_part){chunk_number, segment, begin + rank, end - rank, rank, ends});
    }
}

/* A list of offsets has one more than the segments. */
static size_t list_bytes(size_t count)
{
    return whole_lines((count + 1) * sizeof(uint64_t));
}

static bool visit_chunk(schedule *s, thread_state *local, chunk part)
{
    segment_walk *w = (segment_walk *)s;
    const path_point from = point_after(w, part.first), to = point_after(w, part.first + part.count);
    const size_t end = to.segment + (to.rank > 0), stride = list_bytes(w->batch_length) / sizeof(uint64_t);
    uint64_t *buffers = local->extra;
    for (size_t first = from.segment; first < end && !local->engine.faulted; first += w->batch_length) {
        segment_batch all = {first, .count = smaller(w->batch_length, end - first)};
        all.offsets = read_positions(w->bounds->offsets, first, all.count + 1, buffers);
        if (w->bounds->begins) {
            all.begins = read_positions(w->bounds->begins, first, all.count, buffers + stride);
            all.list = buffers + 2 * stride;
        }
        if (!lies_within(w, &all))
            return refuse_offsets(w);
        visit_segments(w, local, part.number, &all, from, to);
    }
    return !local->engine.faulted;
}

bool walk_start(segment_walk *w, impel_job *job, const impel_bounds *bounds, size_t n, const footprint *nodes,
                size_t element_bytes, bool exact)
{
    const uint64_t first = position_at(bounds->offsets, 0), last = position_at(bounds->offsets, bounds->count);
    const size_t steps = last - first + bounds->count;
    schedule *s = &w->s;
    s->job = job;
    if (last < first || (!bounds->begins && last > n) || steps < bounds->count)
        return refuse_offsets(w);
    w->bounds = bounds;
    w->n = n;
    w->joins_pieces = false;
    schedule_start(s, job, steps, nodes);
    schedule_by_cost(s);
    s->chunk_length = larger(grouping_length(s, exact, READ_ONCE_CHUNK_BYTES, element_bytes), steps / MOST_CHUNKS);
    s->unordered = true;
    s->visit = visit_chunk;
    s->buffer_length = w->piece_length = smaller(divide_up(RUN_PIECE_BYTES, element_bytes), steps);
    w->batch_length = smaller(smaller(w->piece_length, SEGMENTS_PER_BATCH), bounds->count);
    s->extra_bytes = w->own_offset =
        list_bytes(w->batch_length) + (bounds->begins ? list_bytes(w->batch_length) + list_bytes(w->piece_length) : 0);
    return true;
}

impel_status walk_precompute(segment_walk *w)
{
    schedule *s = &w->s;
    if (w->bounds->begins)
        return IMPEL_OK;
    return precompute(s, s->buffered, NULL, position_at(w->bounds->offsets, 0), s->n - w->bounds->count);
}

const uint64_t *batch_positions(const segment_batch *batch)
{
    if (!batch->begins)
        return NULL;
    loops->segments->ramps(batch->count, batch->offsets, &(ramp){batch->begins, .per_rank = 1}, sizeof(uint64_t),
                           batch->list);
    return batch->list;
}

void read_listed(tile_engine *t, const impel_tuple *tuple, const uint64_t *list, size_t count, void *const *buffers,
                 const void **columns)
{
    for (size_t c = 0; c < tuple->count; c++)
        columns[c] = buffers[c];
    for (size_t done = 0; done < count; done += t->length) {
        const window at = window_at(t, 0, smaller(t->length, count - done), list + done);
        for (size_t c = 0; c < tuple->count; c++)
            evaluate(t, tuple->column[c], &at, (char *)buffers[c] + done * tuple->column[c]->type.size);
    }
}

void read_batch(const segment_walk *w, thread_state *local, const segment_batch *batch, const void **columns)
{
    const impel_tuple *tuple = w->s.buffered;
    if (!batch->begins) {
        read_span(&local->engine, tuple, batch->offsets[0], batch_size(batch), local->columns, true, columns);
    } else if (batch_size(batch) < batch->count * LONG_SEGMENT) {
        TRACE_PATH("segments, gathered");
        read_listed(&local->engine, tuple, batch_positions(batch), batch_size(batch), local->columns, columns);
    } else {
        TRACE_PATH("segments, read singly");
        for (size_t s = batch->count; s-- > 0;) {
            void *buffers[IMPEL_MAX_COLUMNS];
            for (size_t c = 0; c < tuple->count; c++)
                buffers[c] =
                    (char *)local->columns[c] + (batch->offsets[s] - batch->offsets[0]) * tuple->column[c]->type.size;
            read_span(&local->engine, tuple, batch->begins[s], batch->offsets[s + 1] - batch->offsets[s], buffers,
                      batch->count == 1, columns);
        }
    }
}

void write_listed(tile_engine *t, const impel_sink *sink, size_t first, const uint64_t *list, size_t count,
                  const impel_tuple *like, const void *const *columns)
{
    for (size_t done = 0; done < count; done += t->length) {
        set_operands(t, 0, like, columns, done);
        const window at =
            window_at(t, list ? 0 : first + done, smaller(t->length, count - done), list ? list + done : NULL);
        store_window(t, sink, &at, false);
    }
}

bool stores_unchanged(const impel_sink *sink, size_t columns)
{
    bool direct = sink->count == columns;
    for (size_t c = 0; c < columns && direct; c++) {
        const impel_store *store = &sink->store[c];
        direct = impel_expr_contiguous(store->target) && store->value->kind == IMPEL_EXPR_OPERAND &&
                 store->value->column == c;
    }
    return direct;
}
