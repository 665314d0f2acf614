/* The options and parameters of merge.cuh. */
#ifndef IMPEL_GPU_KERNELS_MERGE_H
#define IMPEL_GPU_KERNELS_MERGE_H

#include "backends/gpu/kernels/launch.h"

typedef struct merge_options {
    int kind;      /* This is an impel_merge_kind. */
    int key_bytes; /* A key has this size. */
    int staged;    /* Keys are small enough to be merged in shared memory. */
    int has_values;
    int plain_width; /* If both inputs' keys are plain arrays, this is the widest access to a key. Otherwise it is 0. */
} merge_options;

typedef struct merge_parameters {
    gpu_size a_count, b_count;
    gpu_address a_keys, b_keys; /* These are used only if there is a `plain_width`. */
    gpu_size capacity;          /* The output has room for this many elements. */
    gpu_size most_kept;         /* Sorted inputs cannot give more elements than this. */
    gpu_address splits;         /* Scratch holds where each tile starts in both inputs. If 0, blocks search for it. */
    gpu_size only_splits;       /* This launch fills in the splits and merges nothing. */
    gpu_size tiles_ahead;       /* A block prefetches the keys of the tile this far on, unless it is 0. */
} merge_parameters;

#endif
