/* The options and parameters of the kernels that are built on columns.cuh. */
#ifndef IMPEL_GPU_KERNELS_COLUMNS_H
#define IMPEL_GPU_KERNELS_COLUMNS_H

#include "backends/gpu/kernels/launch.h"

typedef struct column_options {
    int scans;
    int few_rows; /* If this is not 0, the input has no more rows than this. */
} column_options;

/* A launch works on one level. Level 0 is the input, and each other level has a row of partial results for each part
 * of the level below it. */
typedef struct column_parameters {
    gpu_size columns;
    gpu_size length; /* The input has this many rows. */
    gpu_size first;  /* Its first column starts at this position. */
    gpu_size rows;
    gpu_size parts;     /* A thread takes one part of one column. The top level has one part. */
    gpu_size part_rows; /* A part has at most this many rows. */
    gpu_address values; /* These are the level's rows, or 0 for the input. */
    gpu_address totals; /* These are the next level's rows. */

    /* A scan goes up the levels, and on its way down makes each level's inclusive scan from the next's. */
    gpu_size descends;
    gpu_address scanned;
    gpu_address scanned_totals;
} column_parameters;

#endif
