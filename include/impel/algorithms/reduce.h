/* Reductions. Each is one pass, with one partial result of scratch for each block. The result overlaps no input. */
#ifndef IMPEL_ALGORITHMS_REDUCE_H
#define IMPEL_ALGORITHMS_REDUCE_H

#include "../range.h"

IMPEL_BEGIN_

/* result[0] = init op in[0] op in[1] ..., for an associative op. With impel_none for init, an empty input leaves the
 * result as it was. A built-in sum or product accumulates in a type as wide as input and result, floating if either is;
 * a user operator (T, T) -> T accumulates in T. */
IMPEL_API impel_status impel_reduce(impel_policy p, impel_range in, impel_range result, impel_value init, impel_fn op);

/* impel_reduce over fn(in[i]), through which it dispatches. */
IMPEL_API impel_status impel_transform_reduce(impel_policy p, impel_range in, impel_range result, impel_value init,
                                              impel_fn fn, impel_fn op);

/* How many elements equal `value`. Structs have no equality: give impel_count_if a predicate. Dispatches through
 * impel_count_if. */
IMPEL_API impel_status impel_count(impel_policy p, impel_range in, impel_value value, size_t *count);

/* How many elements satisfy pred. Dispatches through impel_reduce. */
IMPEL_API impel_status impel_count_if(impel_policy p, impel_range in, impel_fn pred, size_t *count);

IMPEL_END_

#endif
