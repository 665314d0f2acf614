/* A merger lets one thread compare and merge under any order.
 *
 * If the order has a merge loop, that moves the keys. Otherwise the tile engine compares, for many short merges at
 * once. Either way the side that each element came from is noted, and the other columns are permuted to match. */
#ifndef IMPEL_CPU_SORT_MERGER_H
#define IMPEL_CPU_SORT_MERGER_H

#include "backends/cpu/engine/tiles.h"
#include "backends/cpu/loops/table.h"
#include "backends/cpu/primitives/sort/bump_allocator.h"

/* A span is consecutive elements. Those of a `lazy` tuple can only be searched. */
typedef struct span {
    char *const *columns;
    size_t first;
    size_t n;
    const impel_tuple *lazy;
} span;

typedef struct merger {
    tile_engine *engine;
    const impel_expr *less;
    impel_merge_loop *loop;           /* This is NULL if the engine compares. */
    const impel_definition *function; /* This is NULL unless the order is a function with loops. */
    const void *bound[IMPEL_MAX_PARAMETERS];
    size_t key_columns;
    size_t columns; /* The columns are those of the keys and then those of the values. */
    size_t width[IMPEL_MAX_COLUMNS];
    unsigned char *sides;                 /* After a merge, this is 1 for each element that came from b. */
    void *operands[2][IMPEL_MAX_COLUMNS]; /* This is room for the keys that the engine compares. */
} merger;

/* Starts a merger for elements with the types of `tuple`, in merges of at most `longest` at a time. The engine must
 * have room for order.less. */
void merger_start(merger *m, tile_engine *engine, impel_order order, const impel_tuple *tuple, size_t key_columns,
                  size_t longest, bump_allocator *memory);

static inline span span_part(span whole, size_t first, size_t n)
{
    return (span){whole.columns, whole.first + first, n, whole.lazy};
}

static inline char *span_element(const merger *m, span r, size_t c, size_t i)
{
    return r.columns[c] + (r.first + i) * m->width[c];
}

/* Returns whether x[i] comes before y[j], or false after a fault. */
bool precedes(const merger *m, span x, size_t i, span y, size_t j);

/* Returns whether x[i] comes before y[i] for each i below x.n, which is at most the engine's length. The flags last
 * until the engine is next used. */
const unsigned char *each_precedes(const merger *m, span x, span y);

/* Cuts two spans where their merge has `taken` elements. The cuts lie within the spans even if the relation is not an
 * order. `rest` may be `both`. */
void take_front(const merger *m, const span both[2], size_t taken, span front[2], span rest[2]);

/* Merges as an impel_merge_loop does, but moves all the columns. */
void merge_spans(const merger *m, size_t merges, span a, span b, span out);

/* Sets only the sides of such merges, and compares with the engine. */
void merge_batched(const merger *m, size_t merges, span a, span b);

/* Returns the merge loop for numbers under the built-in < or >. */
impel_merge_loop *number_merge_loop(impel_type type, int direction);

#endif
