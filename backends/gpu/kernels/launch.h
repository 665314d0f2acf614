/* What every launch passes to its kernel. Like all headers in this folder, it is compiled both as the host's C and as
 * part of a kernel, so it can include no system header. */
#ifndef IMPEL_GPU_KERNELS_LAUNCH_H
#define IMPEL_GPU_KERNELS_LAUNCH_H

typedef unsigned long long gpu_size;

/* An address in device memory. A kernel turns it into a pointer where it uses it. */
typedef unsigned long long gpu_address;

/* This has the layout of impel_report. */
typedef struct kernel_report {
    gpu_size faulted, index, limit, produced;
} kernel_report;

/* This is IMPEL_FAULT_ASSERTION. */
enum { FAULT_ASSERTION = 8 };

/* A kernel finds these in `a.launch`, and its own parameters in `a.params`. */
typedef struct launch_parameters {
    gpu_size n;
    gpu_size tiles;
    const gpu_size *length; /* With HAS_LENGTH the true n lies here, and `n` only bounds it. */
    union {
        unsigned spans_per_warp;    /* In a fold, each warp takes this many consecutive spans. */
        unsigned prefetch_distance; /* A kernel that looks back prefetches this many elements ahead, unless it is 0. */
    };
    /* Where each block has a share of the input, this many at each end of the grid are outside the job's window. */
    unsigned short blocks_before, blocks_after;
    gpu_size *count; /* The task's count or index goes here, unless it is null. */
    kernel_report *report;
    gpu_size *state;
    const gpu_size *skip; /* The kernels of a fallback do nothing if this is given and points to other than 0. */
    unsigned epoch;       /* Tile statuses that carry another number are left from earlier launches. */
    unsigned replayed;    /* The launch is part of a graph, so no call reads its report afterwards. */
} launch_parameters;

/* The state is made of 8-byte words. It starts with two counters, each in a cache line of its own, which are zero
 * between launches. The tile statuses follow. */
enum { LINE_WORDS = 16, TICKET_WORD = 0, BEST_WORD = LINE_WORDS, FIRST_STATUS_WORD = 2 * LINE_WORDS };

/* Shared memory has BANKS banks, and the kernels that distribute elements use RADIX digits or bins. */
enum { BANKS = 32, RADIX = 256 };

#endif
