/* The sizes and thresholds of the CPU's sorts and merges. */
#ifndef IMPEL_CPU_SORT_TUNING_H
#define IMPEL_CPU_SORT_TUNING_H

/* Sharing work. A policy's threshold replaces the first two. */
enum {
    RADIX_KEYS_PER_THREAD = 16 << 10, /* fewer do not pay for another thread */
    MERGE_KEYS_PER_THREAD = 2 << 10,
    SHARES_PER_THREAD = 4,  /* of a pass; a segment longer than such a share is sorted by all threads together */
    TICKETS_PER_THREAD = 32 /* groups of shorter segments */
};

/* The radix sort. */
enum {
    DIGIT_TILE = 512,         /* keys whose digits are taken at once */
    TINY_KEYS = 32,           /* up to here each key is compared with every other */
    ONE_PASS_KEYS = 512,      /* up to here one pass nearly sorts them */
    CACHED_BYTES = 768 << 10, /* up to here two do; more is first split into buckets */
    CACHED_DIGIT_BITS = 12,   /* at most, in one such pass */
    ONE_PASS_SPARE_BITS = 2,  /* sorted bits beyond those of the length, which make ties rare */
    TWO_PASS_SPARE_BITS = 6,
    INSERTION_REACH = 8,      /* a key that is further from its place shows a tie that needs passes of its own */
    BUCKET_BYTES = 128 << 10, /* what a split aims at */
    SPLIT_LEAST_BITS = 8,
    SPLIT_MOST_BITS = 11,
    BURST_BYTES = 256,         /* what a split collects for a bucket before it writes; a power of two, at least 64 */
    STREAMED_BYTES = 16 << 20, /* a split of at least this much writes past the caches */
    TABLES_SHARE = 16          /* the threads' tables for a split take at most about this fraction of the data */
};

/* A curve replaces the rank if a sample of TINY_KEYS shows that it spreads the keys twice as well. */
enum {
    CURVED_LEAST_KEYS = 256,
    CURVED_LEAST_BITS = 16, /* fewer take two passes at most anyway */
    SAMPLE_BITS = 8,
    CURVED_LEAST_COLLISIONS = 8 /* among the sample's digits; evenly spread keys have two */
};

/* Keys of four bytes without values take one pass into buckets of a few keys each, which vectors then comb. */
enum {
    COMB_LEAST_KEYS = 256,
    COMB_MOST_BUCKETS = 1 << 15,
    COMB_BUCKET_KEYS = 5,  /* the mean at most */
    COMB_REACH = 12,       /* what the registers hold; a bucket of more than one key beyond that is sorted apart */
    COMB_CROWDED_SHARE = 8 /* unless more than this fraction of the keys would be */
};

/* Merging. */
enum {
    LEAF_KEYS = 2048,             /* sorted level by level, within the first-level cache */
    MERGE_PIECE = 16 << 10,       /* elements in one call of a merge loop */
    MERGE_BLOCK_BYTES = 64 << 10, /* of a merge's or set operation's output */
    LANES = 64,                   /* merges that advance together when the tile engine compares */
    LANE_LEAST = 32               /* elements in one of them */
};

#endif
