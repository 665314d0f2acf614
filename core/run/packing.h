/* Staged elements with gaps between them, such as a block of a large matrix, are moved without those gaps. */
#ifndef IMPEL_CORE_PACKING_H
#define IMPEL_CORE_PACKING_H

#include "core/plan/overlap.h"
#include "core/run/job.h"

/* This is memory that the job's device cannot use where it lies. */
typedef struct remote {
    plan_expr *t;
    device_record *home;
    extent original;
    impel_axes addresses; /* These are the addresses of its elements at home. */
    bool joins;           /* It lies in the same region as the node before it. */
} remote;

/* A packing is a box of bytes that holds all the elements of some nodes. Along its first axis the bytes are
 * consecutive. The copy has the same box with its rows close together. */
typedef struct packing {
    size_t rank;
    uint64_t extents[IMPEL_MAX_RANK + 1];
    uint64_t pitches[IMPEL_MAX_RANK + 1]; /* These are the strides in the program's memory. */
    uint64_t packed[IMPEL_MAX_RANK + 1];  /* These are the strides in the copy. */
    uintptr_t corner;                     /* The box starts here, which may be before the memory does. */
    size_t size;                          /* The copy takes this many bytes. */
} packing;

/* Looks for a box round the `count` nodes that share a region of host memory. Returns whether it found one that is
 * much smaller than the region. */
bool packing_find(packing *box, const remote *nodes, size_t count, extent region);

/* Copies the bytes that are in both the box and the region to `copy`, on the job's device. */
impel_status packing_copy_in(const packing *box, extent region, void *copy, const job *j, const impel_stream *stream);

/* Makes a node find its elements in the copy. */
void packing_redirect(const packing *box, const remote *r, plan *p, void *copy);

/* Copies the first `count` elements of a staged node back to host memory, and writes no other byte. */
impel_status copy_out_elements(const remote *r, size_t count, const job *j, const impel_stream *stream);

#endif
