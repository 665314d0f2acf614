/* The CPU backends' sizes and thresholds. */
#ifndef IMPEL_CPU_TUNING_H
#define IMPEL_CPU_TUNING_H

enum {
    TILE_BYTES = 24 << 10,        /* all of a thread's tile buffers: within the first-level cache */
    TILE_MOST = 4096,             /* elements in a tile */
    PIECE_BYTES = 32 << 10,       /* what one call of a fold loop takes */
    BLOCK_BYTES = 128 << 10,      /* what a scan reads twice: within the second-level cache */
    STREAM_BLOCK_BYTES = 1 << 20, /* a block that is read once: long enough for the prefetchers */
    PARALLEL_BYTES = 512 << 10,   /* a call that moves less stays on its thread, unless the policy has a threshold */
    BYPASS_BYTES = 32 << 20,      /* an output at least this large is written past the caches */
    BLOCKS_PER_THREAD = 8,
    SPINS_BEFORE_YIELD = 256
};

#endif
