/* These are the sorts under any order, which are both stable.
 *
 * The samplesort distributes a long input into buckets by a search among splitters (samplesort.c). It needs a
 * comparator with loops of its own. The merge sort takes short buckets, input that has long runs, and all other orders
 * (merge_sort.c). */
#ifndef IMPEL_CPU_SORT_COMPARISON_H
#define IMPEL_CPU_SORT_COMPARISON_H

#include "backends/cpu/primitives/sort/merger.h"
#include "backends/cpu/primitives/sort/sorter.h"

/* These are the tables of a samplesort pass. The team has one set, and each thread has its own. */
typedef struct sample_tables {
    char *splitters;   /* These form the tree of an impel_bucket_loop. */
    uint16_t *pieces;  /* Each chunk has the length of its piece of each bucket. */
    size_t *positions; /* Each share has a position for each bucket. */
    uint64_t *offsets; /* These are the buckets' offsets. Those of nested passes follow. */
    size_t passes_left;
} sample_tables;

typedef struct comparison_local {
    merger merge;
    tile_engine engine;
    sample_tables tables;
    uint16_t *buckets; /* This has room for a chunk. */
    uint32_t *counts;
} comparison_local;

typedef struct comparison_team {
    sample_tables tables;
    span *sources; /* Each share of a merge level's output has its two inputs here. */
} comparison_team;

static inline span span_of(const items *all, size_t first, size_t n)
{
    return (span){all->column, first, n, NULL};
}

/* Returns whether every key belongs before its predecessor if `falling` is set, and otherwise whether none does. */
bool keeps_direction(const merger *m, double_buffer whole, bool falling);

/* Returns the number of shares in which a team's merge sort cuts n items. It is a power of two. */
size_t merge_shares(const sorter *s, size_t n);

void merge_sort(const sorter *s, comparison_local *local, double_buffer whole);

#endif
