/* These algorithms reduce groups of elements: runs of equal keys, and bins. No output overlaps an input.
 * Operators accumulate as in impel_reduce. */
#ifndef IMPEL_ALGORITHMS_GROUP_H
#define IMPEL_ALGORITHMS_GROUP_H

#include "../range.h"

IMPEL_BEGIN_

/* For each run of neighbours with equal(keys[i - 1], keys[i]), stores its first key and the fold of its elements of
 * `in`. `*count` is the number of runs. Outputs that prove too short give IMPEL_E_RANGE, with the count they need. It
 * is one pass, with scratch for a few tiles. */
IMPEL_API impel_status impel_reduce_by_key(impel_policy p, impel_range keys, impel_range in, impel_range keys_out,
                                           impel_range out, impel_fn equal, impel_fn op, size_t *count);

/* Stores the first element and the length of each run. A length that an integer output cannot hold is IMPEL_E_RANGE.
 * Dispatches through impel_reduce_by_key. */
IMPEL_API impel_status impel_run_length_encode(impel_policy p, impel_range in, impel_range out, impel_range lengths,
                                               impel_fn equal, size_t *count);

/* Sets counts[b] to how many numbers fall in bin b, where the bins divide [lower, upper) evenly and are as many as
 * `counts` is long. Other numbers and NaN are not counted. An integer is compared with the exact edges, and a floating
 * element with the edges rounded to its type. A count that an integer output cannot hold is IMPEL_E_RANGE. It is one
 * pass, with scratch for the counts of each thread or block. */
IMPEL_API impel_status impel_histogram(impel_policy p, impel_range in, impel_range counts, impel_value lower,
                                       impel_value upper);

/* Does the same for the bins [edges[b], edges[b + 1]), which are one fewer than the edges. An edge that decreases or is
 * NaN is IMPEL_E_RANGE. */
IMPEL_API impel_status impel_histogram_edges(impel_policy p, impel_range in, impel_range edges, impel_range counts);

IMPEL_END_

#endif
