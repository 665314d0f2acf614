/* A primitive whose chunks are fixed by its grouping, or wait for each other, cannot share out a short and slow input.
 * So the team first computes that input into scratch, in any order, and the engine then finds it there. */
#ifndef IMPEL_CPU_PRECOMPUTE_H
#define IMPEL_CPU_PRECOMPUTE_H

#include "backends/cpu/engine/schedule.h"

impel_status precompute_columns(schedule *s, const impel_tuple *tuple, const impel_expr *also, size_t first, size_t n);

/* Computes n positions of a tuple from `first` on, and of `also` unless that is NULL, if their time calls for it. It
 * follows schedule_by_time, and may leave the rest of the task to one thread. */
static inline impel_status precompute(schedule *s, const impel_tuple *tuple, const impel_expr *also, size_t first,
                                      size_t n)
{
    return is_cut_by_time(s) && n ? precompute_columns(s, tuple, also, first, n) : IMPEL_OK;
}

/* Chunks that group an inexact operator alike for any team would only slow a task that is too short for one. This
 * follows `precompute`, and gives such a task one thread for good, unless a function beside its input may prove slow.
 * It returns whether it did. Each element counts as `bytes`, which must follow from the types alone. */
bool keep_short_alone(schedule *s, const impel_tuple *in, size_t bytes);

#endif
