/* The primitives that all algorithms are built on. In each, n >= 1.
 *
 * An operator `op` has one node for each column of the input: a BUILTIN or a CALL whose first two args are that
 * column's OPERAND of side 0 and of side 1, and whose other args are the same at every position. It is associative, but
 * need not commute or have an identity, and it must see only real elements. Floating-point grouping may depend on
 * length and type alone.
 *
 * Except in a copy, a sink reads the element to be stored as the OPERANDs of side 0, at the output's position. */
#ifndef IMPEL_BACKEND_PRIMITIVES_H
#define IMPEL_BACKEND_PRIMITIVES_H

#include "expression.h"

/* Runs the sink at each position where `mask` is true. Elsewhere it must not be evaluated. for_each is a copy of a CALL
 * of type void to DISCARD. */
typedef struct impel_copy_task {
    size_t n;
    const impel_expr *mask; /* bool, or NULL for everywhere */
    bool in_place;          /* a target is also read, at the same position */
    impel_sink out;
} impel_copy_task;

/* Stores init op in[0] op ... op in[n - 1] at position 0. */
typedef struct impel_reduce_task {
    size_t n;
    impel_row in;
    impel_row op;
    impel_row init; /* CONSTANTs, or no columns */
    impel_sink out;
} impel_reduce_task;

/* Stores the first position where `match` is true, or n. */
typedef struct impel_find_task {
    size_t n;
    const impel_expr *match;
    const impel_expr *index; /* MEMORY of one size_t, or NULL */
} impel_find_task;

/* A scan, exclusive if it has an init. The sink may overwrite `in` and `keys` at the same position. */
typedef struct impel_scan_task {
    size_t n;
    impel_row in;
    impel_row op;
    impel_row init;            /* CONSTANTs, or no columns */
    impel_row keys;            /* or no columns */
    const impel_expr *differs; /* over two neighbouring keys as OPERANDs: whether a segment ends between them */
    bool in_place;
    impel_sink out;
} impel_scan_task;

/* Stores the elements where `keep` is true, in order, at the positions below `capacity`. Their full number goes to
 * `count` and to the report's `produced`. */
typedef struct impel_select_task {
    size_t n;
    impel_row in;
    const impel_expr *keep;
    size_t capacity;
    const impel_expr *count; /* MEMORY of one size_t, or NULL */
    impel_sink out;
} impel_select_task;

#endif
