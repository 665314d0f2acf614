/* These functions find the places of a leaf under axes, a row or a rectangle at a time, and move its elements. A leaf
 * is a node for which impel_expr_places is not NULL. Its place is a number, or else the address of an element. */
#ifndef IMPEL_CPU_PLACES_H
#define IMPEL_CPU_PLACES_H

#include "backends/common/axes.h"
#include "backends/common/sizes.h"
#include "backends/cpu/loops/table.h"

/* A rectangle is the positions first + line * pitch + column * step, line after line. */
typedef struct rectangle {
    size_t first;
    size_t lines, pitch;
    size_t columns, step;
} rectangle;

/* A cursor goes through the places of consecutive positions. */
typedef struct row_cursor {
    uint64_t at;     /* This is the present place. */
    uint64_t stride; /* The next one in its row is this much further. */
    size_t left;     /* The row has this many positions from here on. */
    size_t row_length;
    uint64_t row;   /* The row starts at this place. */
    uint64_t pitch; /* The next one starts this much further, and so do `rows_left` in all. */
    size_t rows_left;
    const impel_expr *leaf;
    size_t next; /* This is the position that follows those rows. */
} row_cursor;

/* Returns whether a leaf's consecutive positions go along its rows, which a cursor needs. */
static inline bool goes_by_rows(const impel_expr *leaf)
{
    return impel_expr_places(leaf)->args[0]->stride == 1;
}

static inline const impel_axis *row_axis(const impel_expr *leaf)
{
    return impel_places_axes(impel_expr_places(leaf))->axis;
}

/* Returns how far apart the places of a row are. */
static inline int64_t row_stride(const impel_expr *leaf)
{
    return (int64_t)((uint64_t)row_axis(leaf)->stride *
                     (leaf->kind == IMPEL_EXPR_GATHER ? (uint64_t)leaf->args[0]->stride : 1));
}

/* Returns whether a leaf is one row over and over, such as a vector that is repeated for each row of a matrix. */
static inline bool is_periodic(const impel_expr *e)
{
    const impel_axes *axes = is_laid_out(e) && goes_by_rows(e) ? impel_places_axes(e->args[1]) : NULL;
    return axes && axes->rank == 2 && axes->axis[1].stride == 0;
}

void cursor_start(row_cursor *c, const impel_expr *leaf, size_t position);

/* A line is n positions, which are at most `left`. From a cursor on, evenly spaced lines are whole rows or else parts
 * of one row. These return how many there are, up to `most`, and how far apart they start. */
static inline bool takes_whole_rows(const row_cursor *c, size_t n)
{
    return c->left == n && c->row_length == n;
}

static inline size_t even_lines(const row_cursor *c, size_t most, size_t n)
{
    return takes_whole_rows(c, n) ? smaller(most, c->rows_left + 1) : c->left >= most * n ? most : c->left / n;
}

static inline uint64_t line_pitch(const row_cursor *c, size_t n)
{
    return takes_whole_rows(c, n) ? c->pitch : n * c->stride;
}

/* Moves past some of those lines. */
static inline void cursor_skip_lines(row_cursor *c, size_t lines, size_t n)
{
    const size_t rows = takes_whole_rows(c, n) ? lines : 1;
    if (rows == 1 && c->left > lines * n) {
        c->left -= lines * n;
        c->at += lines * n * c->stride;
    } else if (c->rows_left < rows) {
        cursor_start(c, c->leaf, c->next);
    } else {
        c->rows_left -= rows;
        c->at = c->row += rows * c->pitch;
        c->left = c->row_length;
    }
}

/* Returns whether the elements of a leaf that is laid out, or of a MEMORY node, lie evenly spaced along both sides of a
 * rectangle. If they do, *found says where. */
bool patch_of(const impel_expr *memory, const rectangle *r, patch *found);

/* These read a leaf's values, or store to one that is laid out. The positions are those in `list`, or those from
 * `first` on if that is NULL. */
void read_leaf(const impel_expr *leaf, size_t first, size_t count, const uint64_t *list, void *values);
void write_leaf(const impel_expr *leaf, size_t first, size_t count, const uint64_t *list, const void *values);

#endif
