/* Linear search. `*index` is the first match, or the length. The search stops soon after a match, but may look at
 * elements past it. */
#ifndef IMPEL_ALGORITHMS_FIND_H
#define IMPEL_ALGORITHMS_FIND_H

#include "../range.h"

IMPEL_BEGIN_

/* The first element that equals `value`. Structs have no equality: give impel_find_if a predicate. Dispatches through
 * impel_find_if. */
IMPEL_API impel_status impel_find(impel_policy p, impel_range in, impel_value value, size_t *index);

/* The first element that satisfies pred. */
IMPEL_API impel_status impel_find_if(impel_policy p, impel_range in, impel_fn pred, size_t *index);

/* The first element that does not. Dispatches through impel_find_if. */
IMPEL_API impel_status impel_find_if_not(impel_policy p, impel_range in, impel_fn pred, size_t *index);

IMPEL_END_

#endif
