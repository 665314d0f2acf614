/* A user function is written once in C, and inlined on every backend. */
#ifndef IMPEL_FUNCTION_H
#define IMPEL_FUNCTION_H

#include "types.h"

#include "detail/define.h"

IMPEL_BEGIN_

enum {
    IMPEL_MAX_PARAMETERS = 16, /* One function has at most this many. */
    IMPEL_MAX_BOUND = 15       /* At most this many parameters can be bound. */
};

/* This is a user function or a built-in, with its bound parameters. It is safe to copy, with nothing to free. */
typedef struct impel_fn {
    const struct impel_definition *definition_;
    uint64_t private_[82];
} impel_fn;

/* Returns the predicate that is true where `fn` is false. */
IMPEL_API impel_fn impel_not(impel_fn fn);

IMPEL_END_

/* Defines `name`, a static impel_fn, at file scope:
 *
 *     IMPEL_FUNCTION(float, saxpy, (float x, float y, float a), { return a * x + y; });
 *
 * Each parameter is a named value or a single pointer. The body may use the C language, <math.h> and what IMPEL_SHARED
 * has declared above it. It may run more than once for an element, on any thread. */
#define IMPEL_FUNCTION(R, name, params, ...) IMPEL_DEFINE_FUNCTION_(R, name, impel_fn_##name, params, __VA_ARGS__)

/* Defines a function without a result, for impel_for_each, which runs it exactly once for each element. */
#define IMPEL_ACTION(name, params, ...) IMPEL_DEFINE_ACTION_(name, impel_fn_##name, params, __VA_ARGS__)

/* Declares types, constants and static helpers for the host and for the functions after it in this translation unit:
 *
 *     IMPEL_SHARED(typedef struct { float x, y; } point;);
 */
#define IMPEL_SHARED(...) IMPEL_DEFINE_SHARED_(IMPEL_NEXT_ORDER_, __VA_ARGS__)

/* Names the plain C function behind `name`, so that host code can call it: IMPEL_HOST_FUNCTION(saxpy)(x, y, 2.0f). */
#define IMPEL_HOST_FUNCTION(name) impel_fn_##name##_body_

#endif
