#include "backends/cpu/engine/places.h"

#include "backends/cpu/engine/trace.h"

enum { BATCH = 128 }; /* Places that are found one by one are listed this many at a time. */

/* Splits a position on the axes into its coordinates, and returns how far its place is from the offset. */
static inline uint64_t split(const impel_axes *axes, uint64_t position, uint64_t *coordinates)
{
    uint64_t distance = 0;
    const size_t last = axes->rank - 1;
    for (size_t k = 0; k < last; k++) {
        const impel_axis *axis = &axes->axis[k];
        const uint64_t doubled = 2 * position;
        const uint64_t quotient =
            (uint64_t)((impel_uint128)axis->reciprocal * doubled >> 64) >> impel_axis_shift(axis->extent);
        coordinates[k] = position - quotient * axis->extent;
        distance += coordinates[k] * (uint64_t)axis->stride;
        position = quotient;
    }
    coordinates[last] = position;
    return distance + position * (uint64_t)axes->axis[last].stride;
}

/* A leaf's place is `base` plus `unit` times the place that its axes give. An ADDRESS keeps its pointer in a union with
 * `offset`, and so does MEMORY. */
typedef struct leaf_parts {
    const impel_axes *axes;
    const impel_expr *index;
    uint64_t base, unit;
} leaf_parts;

static leaf_parts parts_of(const impel_expr *leaf)
{
    const impel_expr *places = impel_expr_places(leaf);
    const impel_axes *axes = impel_places_axes(places);
    const uint64_t unit = leaf == places ? 1 : (uint64_t)leaf->args[0]->stride;
    return (leaf_parts){axes, places->args[0], (leaf == places ? 0 : leaf->args[0]->offset) + unit * axes->offset,
                        unit};
}

void cursor_start(row_cursor *c, const impel_expr *leaf, size_t position)
{
    const leaf_parts parts = parts_of(leaf);
    const impel_axis *axis = parts.axes->axis;
    uint64_t coordinates[IMPEL_MAX_RANK] = {0};
    c->at = parts.base + parts.unit * split(parts.axes, parts.index->offset + position, coordinates);
    c->stride = parts.unit * (uint64_t)axis[0].stride;
    c->left = axis[0].extent - coordinates[0];
    c->row_length = axis[0].extent;
    c->row = c->at - coordinates[0] * c->stride;
    c->pitch = parts.unit * (uint64_t)axis[1].stride;
    c->rows_left = coordinates[1] < axis[1].extent ? axis[1].extent - 1 - coordinates[1] : 0;
    c->leaf = leaf;
    c->next = position + c->left + c->rows_left * c->row_length;
}

bool patch_of(const impel_expr *memory, const rectangle *r, patch *found)
{
    if (memory->kind == IMPEL_EXPR_MEMORY) {
        *found = (patch){(char *)memory->data + (ptrdiff_t)r->first * memory->stride,
                         (ptrdiff_t)r->step * memory->stride, (ptrdiff_t)r->pitch * memory->stride};
        return true;
    }
    const leaf_parts parts = parts_of(memory);
    uint64_t corner[IMPEL_MAX_RANK], steps[IMPEL_MAX_RANK], pitches[IMPEL_MAX_RANK];
    found->at = (char *)(parts.base + parts.unit * split(parts.axes, parts.index->offset + r->first, corner));
    found->stride = (ptrdiff_t)(parts.unit * split(parts.axes, r->step, steps));
    found->pitch = (ptrdiff_t)(parts.unit * split(parts.axes, r->pitch, pitches));
    bool even = goes_by_rows(memory);
    for (size_t k = 0; k < parts.axes->rank; k++)
        even &= corner[k] + (r->columns - 1) * steps[k] + (r->lines - 1) * pitches[k] < parts.axes->axis[k].extent;
    return even;
}

static void count_places(const row_cursor *c, size_t lines, size_t columns, uint64_t *places)
{
    if (columns >= 16) {
        for (size_t y = 0; y < lines; y++)
            loops->moves->progression(columns, sizeof *places, places + y * columns, c->at + y * c->pitch, c->stride,
                                      NULL);
        return;
    }
    for (size_t x = 0; x < columns; x++)
        for (uint64_t y = 0, place = c->at + x * c->stride, pitch = c->pitch; y < lines; y++, place += pitch)
            places[y * columns + x] = place;
}

/* Each step takes a part of one row, or as many whole rows as lie evenly spaced. */
static void move_rows(const impel_expr *leaf, size_t first, size_t count, char *values, bool writes)
{
    const size_t width = leaf->type.size;
    TRACE_PATH("axes, rows moved");
    row_cursor c;
    cursor_start(&c, leaf, first);
    for (size_t done = 0; done < count;) {
        const size_t columns = smaller(c.left, count - done);
        const size_t lines = even_lines(&c, (count - done) / columns, columns);
        const patch there = {(char *)c.at, (ptrdiff_t)c.stride, (ptrdiff_t)c.pitch};
        const patch here = {values + done * width, (ptrdiff_t)width, (ptrdiff_t)(columns * width)};
        if (is_laid_out(leaf))
            loops->rectangle(lines, columns, width, writes ? there : here, writes ? here : there);
        else
            count_places(&c, lines, columns, (void *)here.at);
        done += lines * columns;
        if (done < count)
            cursor_skip_lines(&c, lines, columns);
    }
}

static void move_listed(const impel_expr *leaf, size_t first, size_t count, const uint64_t *list, char *values,
                        bool writes)
{
    const leaf_parts parts = parts_of(leaf);
    const size_t width = leaf->type.size;
    for (size_t done = 0; done < count; done += BATCH) {
        uint64_t batch[BATCH], coordinates[IMPEL_MAX_RANK];
        const size_t n = smaller(BATCH, count - done);
        for (size_t i = 0; i < n; i++) {
            const uint64_t position = list ? list[done + i] : first + done + i;
            batch[i] = split(parts.axes, parts.index->offset + (uint64_t)parts.index->stride * position, coordinates);
        }
        if (!is_laid_out(leaf))
            loops->moves->progression(n, width, values + done * width, parts.base, parts.unit, batch);
        else if (writes)
            loops->moves->scatter(n, width, (void *)parts.base, (ptrdiff_t)parts.unit, batch, values + done * width);
        else
            loops->moves->gather(n, width, values + done * width, (const void *)parts.base, (ptrdiff_t)parts.unit,
                                 batch);
    }
}

static void move_leaf(const impel_expr *leaf, size_t first, size_t count, const uint64_t *list, char *values,
                      bool writes)
{
    if (!list && goes_by_rows(leaf))
        move_rows(leaf, first, count, values, writes);
    else
        move_listed(leaf, first, count, list, values, writes);
}

void read_leaf(const impel_expr *leaf, size_t first, size_t count, const uint64_t *list, void *values)
{
    move_leaf(leaf, first, count, list, values, false);
}

void write_leaf(const impel_expr *leaf, size_t first, size_t count, const uint64_t *list, const void *values)
{
    move_leaf(leaf, first, count, list, IMPEL_ADDRESS_(values), true);
}
