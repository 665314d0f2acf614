/* This file cuts a task into chunks and has a team of threads visit them.
 *
 * Threads claim chunks in order from an atomic counter. So any team size works, and a chunk only ever waits for one
 * that has started. If the input is short and the order does not matter, the chunks are first divided into a share for
 * each thread, and claimed in order within each share. A brief task claims nothing: each thread visits its share, or
 * takes fixed turns if the order matters. */
#ifndef IMPEL_CPU_SCHEDULE_H
#define IMPEL_CPU_SCHEDULE_H

#include "backends/cpu/engine/cost.h"
#include "backends/cpu/engine/tiles.h"
#include "backends/cpu/tuning/tuning.h"

#include <stdatomic.h>

/* Each thread has one of these. */
typedef struct thread_state {
    tile_engine engine;
    void *columns[IMPEL_MAX_COLUMNS]; /* These have room for `buffer_length` elements of the tuple `buffered`. */
    void *extra;                      /* This has room for `extra_bytes`. */
} thread_state;

typedef struct chunk {
    size_t number;
    size_t first;
    size_t count;
} chunk;

typedef struct schedule {
    impel_job *job;
    size_t n;
    footprint nodes;
    size_t tile_length;
    size_t ahead;         /* A tile prefetches its input this many positions ahead, or not at all if it is 0. */
    size_t prefetch_step; /* With `ahead`, it does that in steps of this length between its loops, or at once if it is
                             0. */
    int threads;
    cost_meter cost;
    size_t timed_length; /* If the time that the elements take chose the threads, this is the chunk length for it. */
    bool starts_alone;   /* The calling thread visits chunks until their time shows that the team is worth calling. */
    bool brief;          /* A thread's share takes too little time for taking over another's chunks to pay. */
    const precomputed_columns *precomputed;

    /* A primitive sets these between schedule_start and schedule_execute. */
    size_t chunk_length;
    bool unordered; /* The chunks may be visited in any order. */
    const impel_tuple *buffered;
    size_t buffer_length;
    size_t extra_bytes;
    /* If this sink is large, it may be written with non-temporal stores. */
    const impel_sink *large_output;
    /* If this is set, each thread calls it before its first chunk. */
    void (*enter)(struct schedule *s, thread_state *local);
    /* This does the work of one chunk. Returning false ends this thread's work. */
    bool (*visit)(struct schedule *s, thread_state *local, chunk part);

    char *memory;
    size_t bytes_per_thread;
    bool resumed; /* The team goes on where the calling thread left off. */
    _Alignas(64) atomic_size_t next_chunk;
    size_t took_part; /* So many threads worked in the last pass. */
    _Alignas(64) atomic_size_t chunks_chained;
} schedule;

/* Chooses the tile length and the number of threads. */
void schedule_start(schedule *s, impel_job *job, size_t n, const footprint *nodes);

/* Times a task that has a function or a costly built-in, and gives it the team if such tasks have taken long. The first
 * of its kind starts alone. It also finds out whether any task is brief. A primitive that then works without a pass
 * calls cost_clock and cost_finish itself. */
void schedule_by_time(schedule *s);

/* Does the same for a primitive that adds little work to its nodes. That also uses one thread if the input is too short
 * for the whole team and the nodes are cheap. */
void schedule_by_cost(schedule *s);

/* Returns whether the time that the elements take has called for the team, and chunks may end anywhere. */
static inline bool is_cut_by_time(const schedule *s)
{
    return s->timed_length && (!s->nodes.relaxed || cost_per_element(&s->cost) >= COSTLY_NANOSECONDS);
}

/* Shortens the tiles of a long input and sets `ahead`, so that the memory does not idle while a tile is worked on. */
void schedule_prefetches(schedule *s);

/* Returns the number of threads for n elements that each cost as much as moving `bytes`. */
int threads_for(const impel_job *job, size_t n, size_t bytes);

/* Returns the length of one thread's share of n elements. Rounding up leaves no short chunk over. */
static inline size_t share_length(size_t n, size_t threads)
{
    const size_t even = divide_up(n, threads);
    return even >= 64 && even < SIZE_MAX / 2 ? align_up(even, 64) : even;
}

/* Returns a chunk length that spreads the work over the threads. It is for results that do not depend on the length. */
size_t balanced_length(const schedule *s, size_t most_bytes, size_t element_bytes);

/* Returns a chunk length that does not depend on the number of threads. It is for results that depend on the
 * grouping. */
size_t fixed_length(const schedule *s, size_t most_bytes, size_t element_bytes);

/* Returns the balanced length if the operator is exact or the backend has no threads, and otherwise the fixed one. */
size_t grouping_length(const schedule *s, bool exact, size_t most_bytes, size_t element_bytes);

size_t chunk_count(const schedule *s);
size_t tuple_bytes(const impel_tuple *tuple);

/* The first returns the memory that `count` elements of a tuple need. The second lays out its columns in that memory,
 * and returns the address that follows them. */
size_t columns_size(const impel_tuple *tuple, size_t count);
char *lay_out_columns(const impel_tuple *tuple, size_t count, void *memory, void **columns);

/* Visits every chunk, unless a fault ends the work early. */
impel_status schedule_execute(schedule *s);

/* These do what schedule_execute does in two steps. Between passes `n`, `chunk_length`, `enter` and `visit` may change.
 * A pass returns the number of threads that took part, and each thread's buffers keep their contents. */
impel_status schedule_reserve(schedule *s);
size_t schedule_pass(schedule *s);
void *schedule_extra(const schedule *s, size_t thread);

/* Makes an engine for the calling thread. The schedule's memory must have been reserved. */
void schedule_engine(const schedule *s, tile_engine *engine);

/* Prefetches some positions of the inputs that are read in order, if those positions exist. */
void prefetch_inputs(const schedule *s, size_t first, size_t count);

/* Has the engine do the same a step at a time, so that the memory works while its loops do. */
void spread_prefetches(const schedule *s, tile_engine *t, size_t first, size_t count);

/* A primitive calls this before it evaluates a tile. */
static inline void prefetch_ahead(const schedule *s, tile_engine *t, size_t first, size_t count)
{
    if (s->ahead && s->prefetch_step)
        spread_prefetches(s, t, first + s->ahead, count);
    else if (s->ahead)
        prefetch_inputs(s, first + s->ahead, count);
}

/* Reports how many elements a primitive made, and stores that in `count` unless that is NULL or there was a fault. */
void deliver_count(impel_job *job, const impel_expr *count, size_t produced);

/* Waits until the thread of an earlier chunk has stored this value. Returns false if a fault means that it never will.
 */
bool wait_until(schedule *s, atomic_size_t *word, size_t value);

/* These order the steps of a chained scan. The first waits until the preceding chunk has called the second, and returns
 * false if a fault means that it never will. */
static inline bool wait_for_predecessor(schedule *s, chunk part)
{
    return wait_until(s, &s->chunks_chained, part.number);
}

void release_successor(schedule *s, chunk part);

#endif
