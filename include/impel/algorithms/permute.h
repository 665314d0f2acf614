/* These algorithms move elements by a map of integer indices. Each is one pass without scratch, and `out` overlaps no
 * input. A GPU's large scatter takes a second pass through scratch if it can have that, which is faster. */
#ifndef IMPEL_ALGORITHMS_PERMUTE_H
#define IMPEL_ALGORITHMS_PERMUTE_H

#include "../range.h"

IMPEL_BEGIN_

/* Sets out[map[i]] = in[i]. Where indices repeat, the element keeps an unspecified value. */
IMPEL_API impel_status impel_scatter(impel_policy p, impel_range in, impel_range map, impel_range out);

/* Does the same where pred(stencil[i]); other indices are not used. For plain flags, pred is impel_identity. */
IMPEL_API impel_status impel_scatter_if(impel_policy p, impel_range in, impel_range map, impel_range stencil,
                                        impel_range out, impel_fn pred);

/* Sets out[i] = in[map[i]]. */
IMPEL_API impel_status impel_gather(impel_policy p, impel_range map, impel_range in, impel_range out);

/* Does the same where pred(stencil[i]); other indices are not used, and those out[i] stay. */
IMPEL_API impel_status impel_gather_if(impel_policy p, impel_range map, impel_range stencil, impel_range in,
                                       impel_range out, impel_fn pred);

/* Copies `in` to `out` in a pseudo-random order that depends on the length and the seed alone, and so is the same on
 * every backend. It is not for cryptography. */
IMPEL_API impel_status impel_shuffle_copy(impel_policy p, impel_range in, impel_range out, uint64_t seed);

/* Gives the same order in place, through a temporary copy. */
IMPEL_API impel_status impel_shuffle(impel_policy p, impel_range data, uint64_t seed);

IMPEL_END_

#endif
