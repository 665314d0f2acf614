/* These are the environment variables of the GPU backends. They are read once.
 *
 * IMPEL_GPU_TUNE overrides the tables and thresholds of tuning/ by name, for sweeps and tests. Its items are separated
 * by spaces. "scan=512,128,2,0" gives the four numbers of a tile_choice at every size, and "radix_block=1000" sets a
 * threshold. settings.c has the names. */
#ifndef IMPEL_GPU_SETTINGS_H
#define IMPEL_GPU_SETTINGS_H

#include <impel/status.h>

#include <stddef.h>

typedef enum tuned_table {
    TUNE_COPY,
    TUNE_SCATTERED_COPY,
    TUNE_INDEXED,
    TUNE_REDUCE,
    TUNE_EXTREME,
    TUNE_FIND,
    TUNE_SCAN,
    TUNE_SCAN_BY_KEY,
    TUNE_REPRODUCIBLE_SCAN,
    TUNE_SELECT,
    TUNE_REDUCE_BY_KEY,
    TUNE_SEGMENTED_REDUCE,
    TUNE_COLUMNS,
    TUNE_HISTOGRAM,
    TUNE_TABLES,
    TUNE_RADIX_KEYS,
    TUNE_RADIX_PAIRS,
    TUNE_RADIX_HISTOGRAM,
    TUNE_COUNTING_SORT,
    TUNE_SCATTER_PARTITION,
    TUNE_SCATTER_STORE,
    TUNE_TWO_WAY,
    TUNE_FOUR_WAY,
    TUNE_MERGE,
    TUNE_SET,
    TUNE_SHORT_SEARCH,
    TUNE_SEARCH,
    TUNED_TABLES
} tuned_table;

typedef enum tuned_limit {
    TUNE_LAST_EPOCH,
    TUNE_LOADED_KERNELS,
    TUNE_LAUNCH_TILES,
    TUNE_PREFETCH,
    TUNE_PRIVATE_THREADS,
    TUNE_RADIX_BLOCK,
    TUNE_RADIX_WIDE,
    TUNE_RADIX_WINDOW,
    TUNE_RADIX_ASK,
    TUNE_BINNED_SCATTER,
    TUNE_FOUR_WAY_LOAD,
    TUNE_SEARCH_TOP,
    TUNE_SEARCH_TABLE,
    TUNE_SEARCH_LEAST_TABLE,
    TUNE_STAGING_BUFFER,
    TUNE_STAGING_PACED,
    TUNE_STAGING_SHARE,
    TUNE_STAGING_THREADS,
    TUNED_LIMITS
} tuned_limit;

/* This is what a tuning table chooses. The kernel's function in tuning/ turns it into a launch_config. */
typedef struct tile_choice {
    long threads;
    long bytes; /* A thread holds this many bytes of elements. */
    long blocks;
    long waves;
} tile_choice;

/* Fails with IMPEL_E_ARGUMENT, naming the variable and its fault, if a variable is malformed. */
impel_status settings_status(void);

/* Returns the choice that replaces a table, or NULL. */
const tile_choice *tile_override(tuned_table table);

/* Returns the threshold's override, or else `usual`. */
size_t tuned_threshold(tuned_limit threshold, size_t usual);

/* Returns the disk cache's limit in bytes, from IMPEL_CACHE_BYTES. */
size_t disk_cache_limit(void);

#endif
