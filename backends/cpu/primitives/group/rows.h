/* A row is an element of a grouping with its key, which may be a bin. The rows are cut into shares, each of which one
 * thread folds into a private table. If the groups are few, a share is a chunk of the input, and otherwise a part of a
 * partition. Either way the rows of a group keep their order, and the shares depend on the number of threads only if
 * the operator is exact. */
#ifndef IMPEL_CPU_GROUP_ROWS_H
#define IMPEL_CPU_GROUP_ROWS_H

#include "backends/cpu/engine/operator.h"
#include "backends/cpu/engine/schedule.h"
#include "backends/cpu/primitives/group/group_table.h"

/* Unless the input is short, it has at least so many shares, and a chunk at least so many rows. */
enum { LEAST_SHARES = 16, LEAST_CHUNK = 2048 };

typedef struct share {
    size_t part;
    size_t first, end; /* These are chunks if the rows are partitioned, and otherwise positions. */
} share;

/* These are positions in a chunk. */
typedef struct extent {
    uint32_t first, end;
} extent;

typedef struct grouping {
    schedule s;
    cpu_operator op;
    table_layout layout;
    size_t n;
    const impel_tuple *in;
    const impel_expr *key;  /* It is a u32 or a u64. */
    const impel_expr *mask; /* It may be NULL. */
    size_t bins;            /* It is 0 unless the keys are bins. */
    bool alone;             /* One table may take all rows. */

    size_t share_count;
    size_t share_length; /* A chunk has this many positions. */
    size_t own_bytes;    /* The primitive has this much of each thread's extra memory. */

    /* These are set if the rows are partitioned. */
    size_t parts;
    unsigned part_shift; /* A bin's part is what remains after this shift. A key's hash has this many bits. */
    impel_tuple sources; /* The values are moved in the form of these. */
    void *keys;
    void *columns[IMPEL_MAX_COLUMNS];
    extent *extents; /* For each chunk, this says where each part lies in it. */
    bool *clustered; /* This says which chunks are clustered, and so were not moved. */
    share *shares;
} grouping;

/* Starts the schedule for the rows and whatever else is in `nodes`. The members up to `bins` must be set, but for the
 * first three. */
void grouping_start(grouping *g, impel_job *job, const impel_tuple *op, footprint *nodes);

/* Returns how many chunks suit private tables of that many slots. */
size_t private_share_count(const grouping *g, size_t slots);

/* Takes the scratch for shares of `share_length`, with so many bytes for each thread's primitive and partition. */
impel_status grouping_reserve(grouping *g, size_t own_bytes, size_t partition_bytes);

/* Makes each of about `count` chunks a share, and takes the scratch. */
impel_status share_by_chunks(grouping *g, size_t count, size_t own_bytes);

/* Calls `visit` for each share, with its number as that of the chunk. */
void visit_shares(grouping *g, bool (*visit)(schedule *s, thread_state *local, chunk part));

/* Returns the window of the rows among some positions. */
window rows_at(const grouping *g, thread_state *local, size_t first, size_t count);

/* Returns the keys of a window. Bins are u32, and other keys are u64. */
const void *read_keys(const grouping *g, thread_state *local, const window *at);

/* Returns integers as u32 or u64. It uses `into` only if they have another size. */
const void *converted_keys(size_t n, const void *values, impel_type type, impel_kind kind, void *into);

/* After the primitive's own, a thread's extra memory has a tile of keys, room for the runs of a batch, the windows of a
 * mask and of a part, and what a partition needs. */
static inline void *key_tile(const grouping *g, const thread_state *local)
{
    return (char *)local->extra + g->own_bytes;
}

static inline size_t key_tile_bytes(const grouping *g)
{
    return whole_lines(g->s.tile_length * sizeof(uint64_t));
}

/* The runs have a key, a position and a flag for each row, and then their folds. */
static inline size_t mask_offset(const grouping *g)
{
    const size_t length = g->s.tile_length;
    return 3 * key_tile_bytes(g) + whole_lines(length) + columns_size(g->in, length / LONG_RUN);
}

static inline size_t part_offset(const grouping *g)
{
    return mask_offset(g) + (g->mask ? whole_lines(flagged_size(g->s.tile_length)) : 0);
}

static inline size_t reading_bytes(const grouping *g)
{
    return part_offset(g) + (g->parts ? whole_lines(flagged_size(g->s.tile_length)) : 0);
}

#endif
