/* A scan in chunks sums each one twice, in different groupings: once for the carry, and once for the results. The last
 * floating results of a chunk may therefore round above the carry, from which the next chunk starts, and a running sum
 * of positive terms would fall there. So the carry is a ceiling for every result that no negative term follows. */
#ifndef IMPEL_CPU_CEILING_H
#define IMPEL_CPU_CEILING_H

#include "backends/cpu/engine/operator.h"

/* Positions are relative to the chunk. */
typedef struct ceiling {
    size_t from; /* The run that goes on into the next chunk starts here. It equals `end` if there is none. */
    size_t end;
    size_t searched[IMPEL_MAX_COLUMNS]; /* The search for a negative term has come this far. */
    double value[IMPEL_MAX_COLUMNS];    /* Each floating sum has its ceiling here. */
} ceiling;

/* Makes the next chunk's carry the ceiling for the results from position `from` on. */
void set_ceiling(const cpu_operator *o, ceiling *limit, size_t from, const accumulator *next);

/* Lowers to the ceiling those of `count` results of column c, from position `at` on, that rounding has put above it.
 * *running is the sum after them. Of the chunk's `terms`, only those that follow the results are read. */
void apply_ceiling(const cpu_operator *o, size_t c, ceiling *limit, const void *terms, size_t at, size_t count,
                   void *results, const accumulator *running);

#endif
