/* These are the sizes and thresholds of the CPU's sorts and merges. tuning.h declares them, and says how to sweep
 * them. */
#ifndef IMPEL_CPU_SORT_TUNING_H
#define IMPEL_CPU_SORT_TUNING_H

// clang-format off
#define SORT_SIZES(X) \
    /* These divide the work among threads. A policy's threshold replaces the first three. */ \
    X(RADIX_KEYS_PER_THREAD, 16 << 10)    /* Fewer keys do not pay for another thread. */ \
    X(MERGE_KEYS_PER_THREAD, 2 << 10) \
    X(SEGMENT_KEYS_PER_THREAD, 2 << 10)   /* A thread that sorts whole segments pays with fewer. */ \
    X(SHARES_PER_THREAD, 4)               /* The whole team sorts a segment that is longer than a share. */ \
    X(TICKETS_PER_THREAD, 32)             /* Shorter segments are handed out in this many groups. */ \
    X(TICKET_KEYS, 1024)                  /* A group has at least this many keys, or else is a share. */ \
    /* These are for the radix sort within the cache. */ \
    X(DIGIT_TILE, 512)                    /* The digits of this many keys are taken at once. */ \
    X(ONE_PASS_KEYS, 512)                 /* One pass nearly sorts this many keys. */ \
    X(LSD_BYTES, 768 << 10)               /* Two passes nearly sort this much. More needs an MSD pass first. */ \
    X(LSD_DIGIT_BITS, 12)                 /* An LSD pass takes at most this many bits. */ \
    X(ONE_PASS_SPARE_BITS, 2)             /* Sorting this many bits beyond those of the length makes ties rare. */ \
    X(TWO_PASS_SPARE_BITS, 6) \
    X(INSERTION_REACH, 8)                 /* A key that must move further is in a tie that needs its own passes. */ \
    /* Integers that repeat this often on average are counted, not moved. */ \
    X(COUNTING_SORT_REPEATS, 8) \
    X(SIMD_MAX_BUCKETS, 1 << 15) \
    X(SIMD_BUCKET_KEYS, 5)                /* The mean bucket has at most this many keys. */ \
    X(SIMD_OVERSIZED_DIVISOR, 8)          /* At most one key in this many may be in a bucket beyond SIMD_REACH. */ \
    /* These are for the vector quicksort. */ \
    X(SHORT_SEGMENTS, 16)                 /* One call takes this many segments that fit its network. */ \
    X(QUICKSORT_NETWORKS, 4)              /* It is the fastest for keys that would fill so many networks. */ \
    X(QUICKSORT_KEYS, 2048)               /* With AVX-512 it is the fastest for so few keys. */ \
    X(NARROW_QUICKSORT_KEYS, 8192)        /* So it is for more 4-byte keys than this, which overflow the cache. */ \
    X(WIDE_QUICKSORT_KEYS, 4 << 20)       /* It replaces one thread's MSD pass, unless 8-byte keys exceed this. */ \
    X(REPEATS_MIN_KEYS, 1024)             /* From this length on, a sample shows whether keys repeat. */ \
    X(QUICKSORT_REPEATS, 2)               /* It takes keys in the cache if so many in that sample are repeats. */ \
    X(LONG_QUICKSORT_REPEATS, 16)         /* With so many, it replaces one thread's MSD pass. */ \
    /* These are for the MSD pass. */ \
    X(BUCKET_BYTES, 128 << 10)            /* A pass aims at buckets of this size. */ \
    X(BUCKET_MIN_KEYS, 2048) \
    X(MSD_MIN_BITS, 8)                    /* Single bytes get no alternate buffer, so one pass must take 8 bits. */ \
    X(MSD_MAX_BITS, 11) \
    X(MSD_NON_TEMPORAL_BYTES, 16 << 20)   /* A pass over at least this much uses non-temporal stores. */ \
    X(SAMPLED_RANGE_BYTES, 16 << 20)      /* From this size on, a sample gives the range of the keys. */ \
    X(TABLES_DIVISOR, 16)                 /* The threads' tables take about the data's size divided by this. */ \
    /* Radix keys are remapped if a sample shows that this spreads them twice as well. */ \
    X(REMAP_MIN_KEYS, 256) \
    X(REMAP_MIN_BITS, 16)                 /* Fewer bits take at most two passes anyway. */ \
    X(REMAP_MIN_COLLISIONS, 8)            /* A sample of evenly spread keys has about two collisions. */ \
    /* These are for the samplesort. */ \
    X(SAMPLESORT_MIN_KEYS, 1536)          /* Fewer keys are merged. */ \
    X(SAMPLESORT_TEAM_KEYS, 32 << 10)     /* Threads with fewer keys each would wait too long for the sample. */ \
    X(SAMPLESORT_BUCKET_KEYS, 256)        /* A pass aims at buckets of at most this many keys. */ \
    X(SAMPLESORT_CHUNK, 16 << 10)         /* This many keys are distributed at once. It must fit 16 bits. */ \
    X(SAMPLESORT_PASSES, 4)               /* A key takes at most this many passes of the team, and of one thread. */ \
    X(SAMPLESORT_SHARES, 16)              /* A pass of the team has this many shares for each thread. */ \
    X(MOST_SPLITTERS, 256) \
    X(SPLITTER_BYTES, 8 << 10)            /* Large keys have only as many splitters as fit in this. */ \
    X(KEYS_PER_SAMPLE, 512)               /* A sample has two keys for each bucket, and one more for so many keys. */ \
    X(MOST_OVERSAMPLING, 16) \
    X(PROBED_LEAVES, 8)                   /* This many leaves show whether the input has long runs. */ \
    /* These are for merging. */ \
    X(LEAF_KEYS, 2048)                    /* A leaf is sorted level by level, within the first-level cache. */ \
    X(MERGE_PIECE, 16 << 10)              /* One call of a merge loop takes this many. It is at least a leaf. */ \
    X(MERGE_CHUNK_BYTES, 64 << 10)        /* A chunk of a merge or set operation has this much output. */ \
    X(SUB_MERGE_MIN_LENGTH, 32)           /* A sub-merge of a batch has at least this many elements. */
// clang-format on

/* These shape loops and arrays, and are always constants. */
enum {
    TINY_KEYS = 32,          /* Up to this many keys are each compared with every other. A sample has as many. */
    RANGE_SAMPLE_KEYS = 512, /* The sample that gives a range has this many keys. */
    SAMPLE_BITS = 8,         /* A sample's digits have this many bits. */
    COMBINING_BYTES = 256,   /* This is the size of a write-combining buffer. It is a power of two, at least 64. */
    SIMD_REACH = 12,         /* The vector registers hold this many keys in each lane. */
    SIMD_MIN_KEYS = 256,
    INTERLEAVED_LENGTH = 128, /* An interleaved sub-merge of numbers takes this many steps. */
    SUB_MERGES = 64           /* This many sub-merges advance together when the tile engine compares. */
};

#endif
