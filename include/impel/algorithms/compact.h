/* Stream compaction, in order. Each is one pass, with scratch for a few blocks. `out` overlaps no input. It may be
 * shorter than the input; if it proves too short the status is IMPEL_E_RANGE and `*count` is the length it needs. */
#ifndef IMPEL_ALGORITHMS_COMPACT_H
#define IMPEL_ALGORITHMS_COMPACT_H

#include "../range.h"

IMPEL_BEGIN_

/* Copies the elements that satisfy pred to the front of `out`, and leaves the rest of it as it was. */
IMPEL_API impel_status impel_copy_if(impel_policy p, impel_range in, impel_range out, impel_fn pred, size_t *count);

/* The same for the elements where pred(stencil[i]). */
IMPEL_API impel_status impel_copy_if_stencil(impel_policy p, impel_range in, impel_range stencil, impel_range out,
                                             impel_fn pred, size_t *count);

IMPEL_END_

#endif
