/* Atomic updates for actions, for hand-written CUDA and HIP kernels, and for the host.
 *
 * `pointer` points to a 32-bit or 64-bit integer, a float or a double. Each returns the value before the update and
 * orders no other memory. Minimum and maximum take NaN as the largest value. Floating-point additions arrive in no
 * fixed order, so their sum can differ from run to run. */
#ifndef IMPEL_ATOMIC_H
#define IMPEL_ATOMIC_H

#include "detail/atomics.h"

/* *pointer += value; integers wrap. */
#define impel_atomic_add(pointer, value) IMPEL_ATOMIC_(add, pointer)((pointer), (value))

/* *pointer = the lesser of the two. */
#define impel_atomic_min(pointer, value) IMPEL_ATOMIC_(min, pointer)((pointer), (value))

/* *pointer = the greater of the two. */
#define impel_atomic_max(pointer, value) IMPEL_ATOMIC_(max, pointer)((pointer), (value))

#endif
