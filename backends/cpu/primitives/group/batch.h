/* This reads the rows of a share in batches, from the input or from where a partition has moved them. */
#ifndef IMPEL_CPU_GROUP_BATCH_H
#define IMPEL_CPU_GROUP_BATCH_H

#include "backends/cpu/primitives/group/rows.h"

/* A batch is at most a tile of rows. */
typedef struct batch {
    size_t count;
    const void *keys; /* They are as read_keys gives them. */
    const void *columns[IMPEL_MAX_COLUMNS];
    share left; /* The share goes on here. */
    size_t row; /* This many rows of the part have been read in the first chunk that is left. */
} batch;

/* The first prepares to read a share. The second returns false at its end, and after a fault. */
void batch_start(const grouping *g, size_t share_number, batch *b);
bool batch_next(const grouping *g, thread_state *local, batch *b);

#endif
