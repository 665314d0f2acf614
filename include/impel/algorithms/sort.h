/* These algorithms sort, or select elements by their place in the sorted order.
 *
 * `less` is a strict weak order that returns bool; for zipped keys it takes the columns of one key, then those of the
 * other. One that is true in both orders for any of a few sampled pairs, as a <= b and a - b are, is IMPEL_E_ARGUMENT.
 * With a subtler flaw the order is unspecified, but no element is lost and no memory outside the ranges is touched.
 * impel_less and impel_greater sort numbers and zips of them by radix, in linear time; a function is inlined in a merge
 * sort, which on a CPU follows a samplesort.
 *
 * A sort takes scratch for a copy of the data, and a second one if that is zipped or not contiguous; zipped keys take
 * up to 24 bytes more for each element. If it cannot be had, the status is IMPEL_E_MEMORY and the data is as it was. */
#ifndef IMPEL_ALGORITHMS_SORT_H
#define IMPEL_ALGORITHMS_SORT_H

#include "../range.h"

IMPEL_BEGIN_

/* Sorts in place. Equivalent keys end in any order. */
IMPEL_API impel_status impel_sort(impel_policy p, impel_range keys, impel_fn less);

/* Sorts in place. Equivalent keys keep their order. */
IMPEL_API impel_status impel_stable_sort(impel_policy p, impel_range keys, impel_fn less);

/* These do the same as those two, and each value moves with its key. */
IMPEL_API impel_status impel_sort_by_key(impel_policy p, impel_range keys, impel_range values, impel_fn less);
IMPEL_API impel_status impel_stable_sort_by_key(impel_policy p, impel_range keys, impel_range values, impel_fn less);

/* Sets order[i] to the position of the key that a stable sort would put at i, and leaves the keys alone. `order` does
 * not overlap them, and a type too narrow for the positions is IMPEL_E_RANGE. It takes scratch for two copies of the
 * keys with their positions. */
IMPEL_API impel_status impel_argsort(impel_policy p, impel_range keys, impel_range order, impel_fn less);

/* Stably sorts whole elements by key(data[i]), whose results `less` compares. The keys are computed once, into scratch,
 * so with a built-in `less` this is a radix sort, and much faster than a comparison of the elements. */
IMPEL_API impel_status impel_sort_by(impel_policy p, impel_range data, impel_fn key, impel_fn less);

/* These stably sort each segment; elements in no segment stay. segment.h gives the forms of `offsets`, and their
 * errors. */
IMPEL_API impel_status impel_segmented_sort(impel_policy p, impel_range keys, impel_range offsets, impel_fn less);
IMPEL_API impel_status impel_segmented_sort_by_key(impel_policy p, impel_range keys, impel_range values,
                                                   impel_range offsets, impel_fn less);

/* Fills `out` with the elements that a stable sort would put first, in that order; impel_greater gives the largest.
 * `out` is no longer than `in` and does not overlap it. It reads `in` once and sorts little more than it keeps, but
 * reserves scratch for two copies, as does impel_nth_element. */
IMPEL_API impel_status impel_top_k(impel_policy p, impel_range in, impel_range out, impel_fn less);

/* Does the same, with the values that stand beside those keys. The two outputs have equal lengths. */
IMPEL_API impel_status impel_top_k_by_key(impel_policy p, impel_range keys, impel_range values, impel_range keys_out,
                                          impel_range values_out, impel_fn less);

/* Moves to data[nth] the element that a sort would put there, with none greater before it and none less after it.
 * `nth` is below the length, unless both are 0. It takes a few passes. */
IMPEL_API impel_status impel_nth_element(impel_policy p, impel_range data, size_t nth, impel_fn less);

/* Moves the `middle` least elements to the front in sorted order, and leaves the others behind them in any order.
 * `middle` is at most the length. Up to an eighth of a long range takes two passes, and more costs a sort. */
IMPEL_API impel_status impel_partial_sort(impel_policy p, impel_range data, size_t middle, impel_fn less);

IMPEL_END_

#endif
