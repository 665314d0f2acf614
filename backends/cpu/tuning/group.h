/* These are the sizes and thresholds of the grouping primitives. tuning.h says how to sweep them. */
#ifndef IMPEL_CPU_TUNING_GROUP_H
#define IMPEL_CPU_TUNING_GROUP_H

// clang-format off
#define GROUP_SIZES(X) \
    X(GROUPING_TILE_LENGTH, 1024)          /* A tile has at least this many rows, */ \
    X(GROUPING_TILE_BYTES, 256 << 10)      /* unless its nodes would take more than this. */ \
    X(TABLE_PREFETCH_BYTES, 1280)          /* A table loop stops to prefetch this much at a time. */ \
    X(REPLICATED_FOLD_BYTES, 12 << 10)     /* The copies of a small table of folds may take this much. */ \
    X(ELEMENTS_PER_PRIVATE_SLOT, 256)      /* More private tables are used while each slot gets this many elements. */ \
    X(LEAST_ELEMENTS_PER_SLOT, 2)          /* With fewer for each slot of a private table, rows are partitioned. */ \
    X(CLUSTERED_ELEMENTS_PER_SLOT, 16)     /* Rows that need not be moved for it are partitioned with fewer than this. */ \
    X(LEAST_ELEMENTS_PER_GROUP, 6)         /* With fewer for each 8-byte key of a hash table, a sort is faster. */ \
    X(PRIVATE_GROUP_BYTES, 1 << 20)        /* A private hash table of more than this is replaced by a partition. */ \
    X(MOST_TABLE_GROUPS, 1 << 17)          /* A private hash table has room for at most this many keys. */ \
    X(SPARSE_ENTRIES, 8)                   /* A small dictionary has at least this many entries for each key, */ \
    X(SPARSE_DICTIONARY_BYTES, 128 << 10)  /* while they take no more than this. */ \
    X(LEAST_HASHED_ROWS, 1024)             /* Fewer rows than this are grouped by a sort. */ \
    X(LEAST_PARTITIONED_ROWS, 32 << 10)    /* Fewer rows than this are not partitioned. */ \
    X(PARTITION_ROWS, 64 << 10)            /* A chunk that is partitioned has at most this many rows, */ \
    X(PARTITION_BYTES, 2 << 20)            /* and at most this many bytes. */ \
    X(ROWS_PER_PART, 256)                  /* It has about this many rows in each part. */ \
    X(SAMPLED_KEYS, 1 << 18)               /* A sample of keys has at most this many, */ \
    X(SAMPLE_SQUARED_PER_ELEMENT, 8)       /* and its length squared is this many times the input's. */
// clang-format on

#endif
