/* The CPU backends' sizes and thresholds. */
#ifndef IMPEL_CPU_TUNING_H
#define IMPEL_CPU_TUNING_H

enum {
    TILE_BYTES = 24 << 10,           /* all of a thread's tile buffers: within the first-level cache */
    TILE_MOST = 4096,                /* elements in a tile */
    PIECE_BYTES = 32 << 10,          /* what one call of a fold loop takes */
    BLOCK_BYTES = 128 << 10,         /* what a scan reads twice: within the second-level cache */
    STREAM_BLOCK_BYTES = 1 << 20,    /* a block that is read once: long enough for the prefetchers */
    PARALLEL_BYTES = 512 << 10,      /* a call that moves less stays on its thread, unless the policy has a threshold */
    BYPASS_BYTES = 32 << 20,         /* an output at least this large is written past the caches */
    RUN_PIECE_BYTES = 8 << 10,       /* values whose runs are folded together */
    LONG_RUN = 12,                   /* from this mean length on, runs are folded one by one rather than scanned */
    PRIVATE_COUNTER_BYTES = 4 << 20, /* all threads' own histograms together, with another byte for ... */
    ELEMENTS_PER_COUNTER_BYTE = 16,  /* ... each so many elements */
    REPLICATED_COUNTER_BYTES = 32 << 10, /* a thread's copies of a small histogram */
    RECENT_BINS = 1024,                  /* bins of a shared histogram that a thread counts in private */
    BINS_PER_BLOCK = 32 << 10,
    SKEWED_SEARCH_LENGTH = 1024, /* a longer interval is split off centre */
    PREFETCH_DISTANCE = 32,      /* elements, for scattered writes */
    BLOCKS_PER_THREAD = 8,
    SPINS_BEFORE_YIELD = 256
};

#endif
