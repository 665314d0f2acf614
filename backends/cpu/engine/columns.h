/* This cuts a matrix, whose columns are segments, into panels that are read a few rows at a time. A panel is one part
 * of the rows in one strip of the columns. */
#ifndef IMPEL_CPU_COLUMNS_H
#define IMPEL_CPU_COLUMNS_H

#include "backends/cpu/engine/schedule.h"

typedef struct column_cut {
    column_segments matrix;
    size_t width, strips;
    size_t lines; /* A window has this many rows, so that it is long even if they are short. */
    size_t part_rows, parts;
} column_cut;

typedef struct panel {
    size_t part;
    size_t top, bottom;
    size_t left, width;
} panel;

/* Cuts a matrix whose elements have so many bytes. The cut depends on nothing else, so it may decide how floats are
 * grouped. */
column_cut cut_columns(column_segments matrix, size_t element_bytes);

/* Cuts it into this many strips or more, whose rows have about `most_bytes` at most. All rows are in one part. */
column_cut cut_into_strips(column_segments matrix, size_t element_bytes, size_t strips, size_t most_bytes);

/* Keeps the parts but narrows the strips, so that many threads can share the joining of the parts' results. */
void narrow_strips(column_cut *cut);

/* Makes each panel a chunk of a schedule that has been started. Each thread gets `tiles` buffers of a window of the
 * tuple, and `lists` of a window of u64. */
void schedule_panels(schedule *s, const column_cut *cut, const impel_tuple *tuple, size_t tiles, size_t lists);

/* Those buffers are taken one by one, from where this function says on. */
static inline char *panel_buffers(const thread_state *local)
{
    return (char *)local->extra + whole_lines(local->engine.length * sizeof(uint64_t));
}

static inline void *take_buffer(char **next, const thread_state *local, size_t element_bytes)
{
    void *buffer = *next;
    *next += whole_lines(local->engine.length * element_bytes);
    return buffer;
}

panel panel_of(const column_cut *cut, size_t number);

/* Returns the window of a panel's rows from `row` on. */
window rows_window(thread_state *local, const column_cut *cut, const panel *at, size_t row);

/* Returns where a node's elements in a panel lie, if those of each window are contiguous. Otherwise `at` is NULL. */
patch rows_in_place(const impel_expr *e, const column_cut *cut, const panel *at);

#endif
