/* Impel is a library of parallel algorithms for C. This header brings in all that a program needs. A name that
 * ends in an underscore is for the macros here alone. */
#ifndef IMPEL_IMPEL_H
#define IMPEL_IMPEL_H

#include "algorithms.h"
#include "async.h"
#include "atomic.h"
#include "builtins.h"
#include "function.h"
#include "memory.h"
#include "policy.h"
#include "range.h"
#include "rng.h"
#include "sequential.h"
#include "status.h"
#include "system.h"
#include "types.h"
#include "vector.h"
#include "version.h"

#endif
