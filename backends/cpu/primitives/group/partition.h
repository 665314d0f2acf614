/* This partitions the rows by the top bits of their bins or by a hash of their keys, so that each part's table fits the
 * cache. Each chunk is partitioned by itself, and a share is one part of consecutive chunks: of all of them, unless the
 * part is long.
 *
 * A chunk is clustered if its rows of each part lie close together already, as they do if the bins are in order. It is
 * not moved. Each share then reads its extent of the input, and leaves out the rows of other parts. */
#ifndef IMPEL_CPU_GROUP_PARTITION_H
#define IMPEL_CPU_GROUP_PARTITION_H

#include "backends/cpu/primitives/group/rows.h"

enum { MOST_PARTS = 256 };

/* These return how many parts a partition makes, and its `part_shift`. */
size_t part_count(const grouping *g);
unsigned part_shift_of(const grouping *g);

/* Returns whether a few chunks suggest that a partition by bin would move none. It needs the shares' scratch. */
bool seems_clustered(const grouping *g, thread_state *local);

/* Takes the scratch, with `own_bytes` for each thread, and makes the shares in a pass over the input, which may fault.
 */
impel_status share_by_parts(grouping *g, size_t own_bytes);

/* A thread partitions a chunk in this memory. */
typedef struct partition_room {
    void *keys;
    void *columns[IMPEL_MAX_COLUMNS];
    unsigned char *parts;
    uint32_t *targets;
    void *ordered; /* This takes one column at a time, so that the scattered stores stay in the cache. */
} partition_room;

partition_room room_of(const grouping *g, const thread_state *local);

#endif
