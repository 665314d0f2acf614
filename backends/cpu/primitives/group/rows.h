/* A row is an element of a grouping with its key, which may be a bin. This file cuts the rows into shares, each of
 * which one thread folds into a private table, and reads a share in batches.
 *
 * If the groups are few, a share is a chunk of the input. Otherwise the rows are partitioned first, by the top bits of
 * their bins or by a hash of their keys, so that each part's table fits the cache. Each chunk is partitioned by itself,
 * and a share is one part of consecutive chunks: of all of them, unless the part is long. Either way the rows of a
 * group keep their order, and the shares depend on the number of threads only if the operator is exact.
 *
 * A chunk is clustered if its rows of each part lie close together already, as they do if the bins are in order. It is
 * not moved. Each share then reads its extent of the input, and leaves out the rows of other parts. */
#ifndef IMPEL_CPU_GROUP_ROWS_H
#define IMPEL_CPU_GROUP_ROWS_H

#include "backends/cpu/engine/operator.h"
#include "backends/cpu/engine/schedule.h"
#include "backends/cpu/primitives/group/group_table.h"

enum { MOST_PARTS = 256 };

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

/* These return how many parts a partition makes, and its `part_shift`. */
size_t part_count(const grouping *g);
unsigned part_shift_of(const grouping *g);

/* Returns whether a few chunks suggest that a partition by bin would move none. It needs the shares' scratch. */
bool seems_clustered(const grouping *g, thread_state *local);

/* Each of these takes the scratch and makes the shares, with `own_bytes` for each thread. The second makes a pass over
 * the input, which may fault. */
impel_status share_by_chunks(grouping *g, size_t count, size_t own_bytes);
impel_status share_by_parts(grouping *g, size_t own_bytes);

/* Calls `visit` for each share, with its number as that of the chunk. */
void visit_shares(grouping *g, bool (*visit)(schedule *s, thread_state *local, chunk part));

/* A batch is at most a tile of rows. */
typedef struct batch {
    size_t count;
    const void *keys; /* Bins are u32, and other keys are u64. */
    const void *columns[IMPEL_MAX_COLUMNS];
    share left; /* The share goes on here. */
    size_t row; /* This many rows of the part have been read in the first chunk that is left. */
} batch;

/* The first prepares to read a share. The second returns false at its end, and after a fault. */
void batch_start(const grouping *g, size_t share_number, batch *b);
bool batch_next(const grouping *g, thread_state *local, batch *b);

/* Returns the keys of a window as a batch has them. */
const void *read_keys(const grouping *g, thread_state *local, const window *at);

#endif
