/* A region is staged memory that shares one copy. Nodes that overlap lie in one region, so that they still do. */
#ifndef IMPEL_CORE_REGIONS_H
#define IMPEL_CORE_REGIONS_H

#include "core/run/packing.h"

typedef struct region {
    remote *first;
    size_t members;
    extent bytes;
    bool is_packed;
    packing box; /* It has a meaning only if the region is packed. */
} region;

/* Orders the nodes so that those of each region are neighbours, and sets their `joins`. */
void regions_arrange(remote *nodes, size_t count);

/* Returns the region that starts at `first`, among arranged nodes that end at `end`. */
region region_at(remote *first, const remote *end);

/* Returns the bytes of the copies of arranged nodes. */
size_t regions_size(remote *first, const remote *end);

/* Returns the bytes that the copy stands for, which have no gaps if it is packed. */
static inline extent region_moved(const region *r)
{
    return r->is_packed ? (extent){r->box.corner, r->box.size} : r->bytes;
}

#endif
