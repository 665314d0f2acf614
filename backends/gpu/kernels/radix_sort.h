/* The options and parameters of the radix sort's kernels: radix_block.cuh, radix_histogram.cuh, onesweep.cuh and
 * counting_sort.cuh. */
#ifndef IMPEL_GPU_KERNELS_RADIX_SORT_H
#define IMPEL_GPU_KERNELS_RADIX_SORT_H

#include "backends/gpu/kernels/launch.h"

typedef struct radix_sort_options {
    int fraction_bits; /* A floating-point key stores this many bits of its significand. It is 0 for an integer. */
    int has_values;
    int wide;   /* Positions need 64 bits. */
    int window; /* Onesweep reads this many tile statuses at once when it looks back. */
    int copies; /* The histogram has this many counters for each digit in shared memory. */
} radix_sort_options;

/* A pass reads one half of this and writes the other. */
typedef struct double_buffer {
    gpu_address own, spare;
} double_buffer;

typedef struct radix_sort_parameters {
    double_buffer keys, values;
    /* Scratch holds a PassState here. The tile statuses start RADIX_PASS_STATE_BYTES later, and end at the spare keys.
     */
    gpu_address pass_state;
    gpu_size flip;   /* Keys are sorted as if these bits were inverted. */
    unsigned stable; /* Equal keys must keep their order. */
    unsigned pass;
} radix_sort_parameters;

/* This is the start of a PassState, which the host may read too. */
typedef struct radix_summary {
    unsigned passes_run;
    unsigned keys_copied; /* The spare buffer starts with the same keys as their own. */
    union {
        unsigned char of_pass[8];
        gpu_size all;
    } varies; /* A pass's byte is 1 unless all keys have the same digit in it. */
} radix_summary;

enum { RADIX_PASS_STATE_BYTES = 32 << 10 };

#endif
