#include "backends/cpu/engine/columns.h"

enum {
    WINDOW_BYTES = 8 << 10, /* A window and the results that it joins fit the first-level cache. */
    PANELS = 64,            /* A large matrix has about this many, for threads to share. */
    LEAST_PART_WINDOWS = 16,
    LONG_LINE = 64, /* A strip this wide is read where it lies, a row at a time. */
    JOINED_WIDTH = 256
};

column_cut cut_into_strips(column_segments matrix, size_t element_bytes, size_t strips, size_t most_bytes)
{
    const size_t planes = matrix.count / matrix.adjacent;
    const size_t most = larger(WINDOW_BYTES / element_bytes, 16);
    const size_t even =
        divide_up(matrix.adjacent, larger(divide_up(strips, planes),
                                          divide_up(matrix.adjacent, larger(most_bytes / element_bytes, 16))));
    const size_t width = smaller(align_up(even, 16), matrix.adjacent);
    return (column_cut){
        .matrix = matrix,
        .width = width,
        .strips = planes * divide_up(matrix.adjacent, width),
        .lines = width < matrix.adjacent && width >= LONG_LINE ? 1 : smaller(larger(most / width, 1), matrix.length),
        .part_rows = matrix.length,
        .parts = 1};
}

column_cut cut_columns(column_segments matrix, size_t element_bytes)
{
    column_cut cut = cut_into_strips(matrix, element_bytes, 1, WINDOW_BYTES);
    const size_t windows = divide_up(divide_up(matrix.length, cut.lines), divide_up(PANELS, cut.strips));
    cut.part_rows = larger(windows, LEAST_PART_WINDOWS) * cut.lines;
    cut.parts = divide_up(matrix.length, cut.part_rows);
    return cut;
}

void narrow_strips(column_cut *cut)
{
    cut->width = smaller(cut->width, JOINED_WIDTH);
    cut->strips = cut->matrix.count / cut->matrix.adjacent * divide_up(cut->matrix.adjacent, cut->width);
}

void schedule_panels(schedule *s, const column_cut *cut, const impel_tuple *tuple, size_t tiles, size_t lists)
{
    s->threads = s->nodes.costly ? s->threads : threads_for(s->job, s->n, tuple_bytes(tuple));
    s->tile_length = larger(cut->width * cut->lines, 2);
    s->n = cut->strips * cut->parts;
    s->chunk_length = 1;
    s->extra_bytes =
        tiles * columns_size(tuple, s->tile_length) + (lists + 1) * whole_lines(s->tile_length * sizeof(uint64_t));
}

panel panel_of(const column_cut *cut, size_t number)
{
    const size_t part = number / cut->strips, strip = number % cut->strips;
    const size_t adjacent = cut->matrix.adjacent, each_plane = divide_up(adjacent, cut->width);
    const size_t left = strip % each_plane * cut->width;
    return (panel){part, part * cut->part_rows, smaller((part + 1) * cut->part_rows, cut->matrix.length),
                   strip / each_plane * adjacent + left, smaller(cut->width, adjacent - left)};
}

static rectangle rows_from(const column_cut *cut, const panel *at, size_t row, size_t lines)
{
    return (rectangle){.first = cut->matrix.first + at->left * cut->matrix.length + row,
                       .lines = smaller(lines, at->bottom - row),
                       .pitch = 1,
                       .columns = at->width,
                       .step = cut->matrix.length};
}

window rows_window(thread_state *local, const column_cut *cut, const panel *at, size_t row)
{
    const rectangle rows = rows_from(cut, at, row, cut->lines);
    return rectangle_window(&local->engine, &rows, local->extra);
}

patch rows_in_place(const impel_expr *e, const column_cut *cut, const panel *at)
{
    const rectangle all = rows_from(cut, at, at->top, SIZE_MAX);
    patch found;
    const bool dense = is_laid_out(e) && patch_of(e, &all, &found) && found.stride == (ptrdiff_t)e->type.size &&
                       (cut->lines == 1 || found.pitch == (ptrdiff_t)at->width * found.stride);
    return dense ? found : (patch){NULL, 0, 0};
}
