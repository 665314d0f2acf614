/* This file walks over segments with merge-path load balancing. The work is a path with one step for each element and
 * one for each segment's end. Chunks are equal parts of it, so that neither huge segments nor empty ones unbalance
 * them. Only a long segment is ever split between chunks. Offsets are checked as they are read. */
#ifndef IMPEL_CPU_SEGMENTS_H
#define IMPEL_CPU_SEGMENTS_H

#include "backends/cpu/engine/schedule.h"

/* These are whole segments that together have at most `piece_length` elements, unless the walk joins pieces. They are
 * at most `batch_length` many. */
typedef struct segment_batch {
    size_t segment; /* This is the number of the first. */
    size_t count;
    const uint64_t *offsets; /* There are count + 1. */
    const uint64_t *begins;  /* This is NULL if the segments begin at their offsets. */
    uint64_t *list;          /* If there are `begins`, this has room for the positions of the batch. */
} segment_batch;

/* This is what one chunk has of a segment that is longer than a piece. */
typedef struct segment_part {
    size_t chunk;
    size_t segment;
    uint64_t first;
    uint64_t count; /* It is at least 1. */
    uint64_t
        rank;  /* The first element has this rank in its segment. If that is not 0, earlier chunks have the others. */
    bool ends; /* The segment ends in this chunk. */
} segment_part;

typedef struct segment_walk {
    schedule s;
    const impel_bounds *bounds;
    size_t n;
    size_t piece_length, batch_length;
    bool joins_pieces; /* The primitive needs no buffer, so a batch may have several pieces. */
    size_t own_offset; /* The primitive's memory starts here in a thread's extra memory. */
    void (*visit_batch)(struct segment_walk *w, thread_state *local, const segment_batch *batch);
    void (*visit_part)(struct segment_walk *w, thread_state *local, const segment_part *part);
} segment_walk;

/* Does schedule_start for segments within n elements of that many bytes, and chooses the lengths. If `exact` is false,
 * they do not depend on the number of threads. The primitive then sets the two visitors and may add to `extra_bytes`.
 * Returns false after reporting that the first or the last offset is bad. */
bool walk_start(segment_walk *w, impel_job *job, const impel_bounds *bounds, size_t n, const footprint *nodes,
                size_t element_bytes, bool exact);

/* Has the team compute the buffered input first, if it is slow and the segments leave no gaps. It is for a walk whose
 * chunks are fixed by an inexact operator. */
impel_status walk_precompute(segment_walk *w);

static inline void *walk_memory(const segment_walk *w, const thread_state *local)
{
    return (char *)local->extra + w->own_offset;
}

static inline size_t batch_size(const segment_batch *batch)
{
    return batch->offsets[batch->count] - batch->offsets[0];
}

/* Returns the positions of a batch's elements, or NULL if they follow each other from its first offset on. */
const uint64_t *batch_positions(const segment_batch *batch);

/* Reads the `buffered` tuple at the positions of a batch, so that its segments lie end to end. */
void read_batch(const segment_walk *w, thread_state *local, const segment_batch *batch, const void **columns);

/* Reads any number of listed positions of a tuple into the buffers. */
void read_listed(tile_engine *t, const impel_tuple *tuple, const uint64_t *list, size_t count, void *const *buffers,
                 const void **columns);

/* Does write_span at the positions in `list`, or from `first` on if that is NULL. */
void write_listed(tile_engine *t, const impel_sink *sink, size_t first, const uint64_t *list, size_t count,
                  const impel_tuple *like, const void *const *columns);

/* Returns whether a sink puts each of so many columns into contiguous memory as it is. */
bool stores_unchanged(const impel_sink *sink, size_t columns);

/* This is the tuple of two u64 that a sink gets from segmented_top_k and from expand. */
extern const impel_tuple two_positions;

#endif
