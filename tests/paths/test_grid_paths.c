/* Memory under axes is used in its own order: row by row, in blocks where it runs across the positions, and a row at a
 * time where segments are its columns. */
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <math.h>

RECORD_PATHS;

typedef struct shape {
    size_t rows, columns;
} shape;

IMPEL_FUNCTION(int, cross, (int up, int left, int down), { return up + 3 * left - down; });
IMPEL_FUNCTION(int, cross_at, (size_t y, size_t x, const int *u, size_t width),
               { return u[(y - 1) * width + x] + 3 * u[y * width + x - 1] - u[(y + 1) * width + x]; });

static impel_range inner(impel_range r, shape s, size_t top, size_t left)
{
    return impel_block(r, s.columns, top, left, s.rows - 2, s.columns - 2);
}

TEST_ONCE(a_stencil_goes_row_by_row)
{
    const shape shapes[] = {{9, 3001}, {70, 131}, {900, 18}, {900, 5}};
    for (const shape *s = shapes; s < shapes + LENGTH(shapes); s++) {
        const size_t n = s->rows * s->columns, width = s->columns;
        TABULATE(int, u, n, noise(i) % 1000);
        TABULATE(int, expected, n,
                 i > width && i + width < n && (i + 1) % width > 1
                     ? IMPEL_HOST_FUNCTION(cross_at)(i / width, i % width, u, width)
                     : u[i]);
        const impel_range in = input(u, n), by_blocks = in_out(u, n), by_coordinates = in_out(u, n);
        describe_case("%zu columns", width);
        forget_paths();
        expect_ok(impel_transform(p, impel_zip(inner(in, *s, 0, 1), inner(in, *s, 1, 0), inner(in, *s, 2, 1)),
                                  inner(by_blocks, *s, 1, 1), cross));
        expect_elements(by_blocks, expected);
        if (!on_gpu())
            expect_path(width > 5 ? "map by rows" : "axes, rows moved");
        forget_paths();
        expect_ok(impel_transform(p, inner(impel_grid(s->rows, width), *s, 1, 1), inner(by_coordinates, *s, 1, 1),
                                  impel_bind(cross_at, in, width)));
        expect_elements(by_coordinates, expected);
        expect_path(on_gpu() ? "a thread for each index" : width > 5 ? "map by rows, with coordinates" : "map, zipped");
    }
}

/* Either side may be the one that is transposed, and a second input may run with the output. */
TEST_CASES_ONCE(a_transpose_goes_in_blocks, 3)
{
    const shape shapes[] = {{67, 131}, {3, 1500}, {1500, 3}, {600, 70}};
    for (const shape *s = shapes; s < shapes + (on_emulator() ? 1 + (which == 0) : LENGTH(shapes)); s++) {
        const size_t n = s->rows * s->columns;
        TABULATE(int, matrix, n, noise(i) % 1000);
        TABULATE(int, expected, n, matrix[i % s->rows * s->columns + i / s->rows] - (which == 2 ? matrix[i] : 0));
        const impel_range in = input(matrix, n), out = blank(int, n);
        describe_case("%zu x %zu", s->rows, s->columns);
        forget_paths();
        if (which == 0)
            expect_ok(impel_copy(p, impel_transposed(in, s->rows, s->columns), out));
        else if (which == 1)
            expect_ok(impel_copy(p, in, impel_transposed(out, s->columns, s->rows)));
        else
            expect_ok(impel_transform(p, impel_zip(impel_transposed(in, s->rows, s->columns), in), out, impel_minus));
        expect_path(on_gpu() || (which == 1 ? s->columns : s->rows) > 3 ? "transpose*" : "axes, rows moved");
        expect_elements(out, expected);
    }
}

/* The mask holds nowhere in some blocks, everywhere in others, and here and there in the rest. */
TEST_CPU(a_masked_transpose_goes_in_blocks_and_leaves_the_other_elements)
{
    enum { ROWS = 400, COLUMNS = 150, N = ROWS * COLUMNS };
    TABULATE(int, matrix, N, i<N / 3 ? 0 : i> N / 2 ? 1 + i : noise(i) % 2 * i);
    TABULATE(int, transposed, N, matrix[i % ROWS * COLUMNS + i / ROWS]);
    TABULATE(int, before, N, i);
    TABULATE(int, expected, N, transposed[i] ? -transposed[i] : before[i]);
    const impel_range out = in_out(before, N);
    forget_paths();
    expect_ok(
        impel_transform_if(p, impel_transposed(input(matrix, N), ROWS, COLUMNS), out, impel_negate, impel_identity));
    expect_path("transpose in blocks");
    expect_elements(out, expected);
}

TEST_CPU(elements_of_odd_sizes_are_transposed)
{
    enum { ROWS = 37, COLUMNS = 21, N = ROWS * COLUMNS };
    const size_t widths[] = {3, 6, 12, 24, 40, 100};
    for (const size_t *w = widths; w < widths + LENGTH(widths); w++) {
        const impel_type type = impel_type_make(IMPEL_OPAQUE, *w, 1);
        TABULATE(unsigned char, bytes, N **w, noise(i));
        TABULATE(unsigned char, expected, N **w, bytes[(i / *w % ROWS * COLUMNS + i / *w / ROWS) * *w + i % *w]);
        const impel_range out = buffer(type, NULL, N, false);
        expect_ok(impel_copy(p, impel_transposed(buffer(type, bytes, N, true), ROWS, COLUMNS), out));
        expect(!memcmp(contents(out), expected, N * *w));
    }
}

TEST_ONCE(a_repeated_vector_meets_each_row)
{
    const shape shapes[] = {{300, 48}, {300, 6}};
    for (const shape *s = shapes; s < shapes + LENGTH(shapes); s++) {
        const size_t n = s->rows * s->columns, extents[] = {s->rows, s->columns};
        TABULATE(int, matrix, n, noise(i) % 1000);
        TABULATE(int, expected, n, matrix[i] + 3 * matrix[i % s->columns] - matrix[i / s->columns]);
        const impel_range in = input(matrix, n), out = in_out(matrix, n);
        const impel_range each_row = impel_layout(in, 2, extents, (const size_t[]){0, 1});
        const impel_range each_column = impel_layout(in, 2, extents, (const size_t[]){1, 0});
        expect_ok(impel_transform(p, impel_zip(out, each_row, each_column), out, cross));
        expect_elements(out, expected);
        int sum = 0, total = 0;
        for (size_t i = 0; i < n; i++)
            sum += matrix[i % s->columns];
        expect_ok(impel_reduce(p, each_row, impel_into(&total), impel_val(0), impel_plus));
        expect_equal(total, sum);
        if (!on_gpu())
            expect_path("axes, one row repeated");
    }
}

/* Elements of each width are split into planes and joined again, as the channels of pixels are. */
TEST_CPU(a_few_channels_are_split_and_joined)
{
    enum { PIXELS = 211, MOST = 5 * PIXELS };
    const impel_range arrays[][3] = {{blank(uint8_t, MOST), blank(uint8_t, MOST), blank(uint8_t, MOST)},
                                     {blank(uint16_t, MOST), blank(uint16_t, MOST), blank(uint16_t, MOST)},
                                     {blank(uint32_t, MOST), blank(uint32_t, MOST), blank(uint32_t, MOST)},
                                     {blank(uint64_t, MOST), blank(uint64_t, MOST), blank(uint64_t, MOST)}};
    for (size_t round = 0; round < 4 * LENGTH(arrays); round++) {
        const size_t channels = 2 + round % 4, n = channels * PIXELS;
        const impel_range *r = arrays[round / 4], wide = blank(int, n);
        TABULATE(int, packed, n, noise(i) % 256);
        TABULATE(int, planar, n, packed[i % PIXELS * channels + i / PIXELS]);
        expect_ok(impel_copy(p, input(packed, n), r[0]));
        expect_ok(impel_copy(p, impel_transposed(r[0], PIXELS, channels), r[1]));
        expect_ok(impel_copy(p, impel_slice(r[1], 0, n), wide));
        expect_elements(wide, planar);
        expect_ok(impel_copy(p, impel_transposed(r[1], channels, PIXELS), r[2]));
        expect_ok(impel_copy(p, impel_slice(r[2], 0, n), wide));
        expect_elements(wide, packed);
    }
}

TEST_ONCE(rows_are_scanned_without_marks)
{
    enum { ROWS = 700, COLUMNS = 13, N = ROWS * COLUMNS };
    TABULATE(int, x, N, noise(i) % 100);
    TABULATE(int, sums, N, x[i] + (i % COLUMNS ? sums[i - 1] : 0));
    const impel_range in = input(x, N), out = blank(int, N);
    forget_paths();
    expect_ok(impel_segmented_inclusive_scan(p, in, impel_even_offsets(ROWS, COLUMNS), out, impel_plus));
    expect_elements(out, sums);
    if (on_gpu())
        expect_equal(path_count("expand*"), 0);
    else
        expect_path("runs, rows of a grid");
    expect_error(impel_segmented_inclusive_scan(p, in, impel_even_offsets(ROWS + 1, COLUMNS), out, impel_plus),
                 IMPEL_E_RANGE, "offsets");
}

/* The halves of a word are the map x -> a * x + b. Composing such maps is associative, and does not commute. */
IMPEL_FUNCTION(uint64_t, compose, (uint64_t f, uint64_t g, uint32_t odd), {
    const uint32_t a = (uint32_t)(f >> 32) | odd, c = (uint32_t)(g >> 32) | odd;
    return (uint64_t)(a * c) << 32 | (uint32_t)((uint32_t)f * c + (uint32_t)g);
});

/* A matrix is a block of a wider one, and each of its columns is a segment. */
typedef struct columns {
    size_t rows, count, width, n;
    impel_range offsets;
} columns;

static bool next_matrix(size_t round, columns *m)
{
    const shape shapes[] = {{2500, 3}, {7, 300}, {700, 70}, {40000, 2}, {37, 2100}, {2, 2}};
    buffers_finish();
    if (round == (on_emulator() ? 2 : LENGTH(shapes)))
        return false;
    const shape s = shapes[round];
    *m = (columns){s.rows, s.columns, s.columns + round % 2, s.rows * (s.columns + round % 2),
                   impel_even_offsets(s.columns, s.rows)};
    describe_case("%zu x %zu", s.rows, s.columns);
    forget_paths();
    return true;
}

#define FOR_MATRICES(m) for (size_t round = 0; next_matrix(round, &(m)); round++)

static impel_range by_columns(impel_range r, const columns *m)
{
    return impel_transposed(impel_block(r, m->width, 0, 0, m->rows, m->count), m->rows, m->count);
}

TEST_ONCE(columns_are_reduced_and_scanned_in_order)
{
    const impel_fn op = impel_bind(compose, 1);
    columns m;
    FOR_MATRICES(m)
    {
        TABULATE(uint64_t, x, m.n, noise(i));
        TABULATE(uint64_t, totals, m.count, 77);
        TABULATE(uint64_t, scanned, m.n, x[i]);
        for (size_t i = 0; i < m.n; i++)
            if (i % m.width < m.count)
                totals[i % m.width] = IMPEL_HOST_FUNCTION(compose)(scanned[i] = totals[i % m.width], x[i], 1);
        const impel_range data = in_out(x, m.n), out = blank(uint64_t, m.count), in = by_columns(data, &m);
        expect_ok(impel_segmented_reduce(p, in, m.offsets, out, impel_val(77), op));
        expect_elements(out, totals);
        expect_ok(impel_segmented_exclusive_scan(p, in, m.offsets, in, impel_val(77), op));
        expect_elements(data, scanned);
        expect_equal(path_count("column*fold*"), 2);
        if (!on_gpu() && m.count < 4 && m.rows > 100)
            expect_path("columns, scanned one by one");
    }
}

TEST_ONCE(column_sums_of_floats_are_accurate_and_never_fall)
{
    columns m;
    FOR_MATRICES(m)
    {
        TABULATE(float, x, m.n, noise(i) % 3 ? 0 : 0.1 * (double)(1 + noise(~i) % 3));
        const impel_range in = by_columns(input(x, m.n), &m), sums = blank(float, m.count), running = blank(float, m.n);
        expect_ok(impel_segmented_reduce(p, in, m.offsets, sums, impel_val(1), impel_plus));
        expect_ok(impel_segmented_inclusive_scan(p, in, m.offsets, by_columns(running, &m), impel_plus));
        expect_equal(path_count("column*fold*"), 2);
        const float *totals = contents(sums), *so_far = contents(running);
        for (size_t column = 0; column < m.count; column++) {
            double sum = 0;
            for (size_t i = column; i < m.n; i += m.width) {
                sum += x[i];
                expect(fabs(so_far[i] - sum) <= 2e-6 * sum && (i == column || so_far[i] >= so_far[i - m.width]));
            }
            expect(fabs(totals[column] - (sum + 1)) <= 2e-6 * (sum + 1));
        }
    }
}

/* The larger team cuts the rows into narrow strips, of which the last has four columns. */
DEFINE_TEST(the_bits_of_a_scan_of_columns_do_not_depend_on_the_threads, ON_CPU, 2)
{
    enum { ROWS = 40, COLUMNS = 1060, N = ROWS * COLUMNS };
    TABULATE(double, x, N, 1 + (double)(noise(i) % 1000) / 7000);
    TABULATE(double, sums, N, i < COLUMNS ? x[i] : sums[i - COLUMNS] + x[i]);
    TABULATE(double, products, N, i < COLUMNS ? x[i] : products[i - COLUMNS] * x[i]);
    const impel_range in = impel_transposed(input(x, N), ROWS, COLUMNS), offsets = impel_even_offsets(COLUMNS, ROWS);
    const impel_range out = blank(double, N), by_column = impel_transposed(out, ROWS, COLUMNS);
    p = impel_with_threshold(impel_with_threads(p, which ? 24 : 1), 0);
    expect_ok(impel_segmented_inclusive_scan(p, in, offsets, by_column, impel_plus));
    expect_elements(out, sums);
    expect_ok(impel_segmented_inclusive_scan(p, in, offsets, by_column, impel_multiplies));
    expect_elements(out, products);
    if (which && !strcmp(backend_name(), "openmp"))
        expect_path("columns, scanned one by one");
}

TEST_CPU(a_transposed_matrix_is_reduced_by_its_columns_in_order)
{
    columns m;
    FOR_MATRICES(m)
    {
        TABULATE(uint64_t, x, m.n, noise(i));
        TABULATE(float, y, m.n, 0.1 * (double)(noise(i) % 9));
        uint64_t composed = 77, result = 0;
        size_t small = 0, count = 0;
        double exact = 0;
        for (size_t column = 0; column < m.count; column++)
            for (size_t i = column; i < m.n; i += m.width) {
                composed = IMPEL_HOST_FUNCTION(compose)(composed, x[i], 1);
                small += y[i] < 0.25F;
                exact += y[i];
            }
        const impel_range words = by_columns(input(x, m.n), &m), floats = by_columns(input(y, m.n), &m);
        float sum = 0, again = 0;
        expect_ok(impel_reduce(p, words, impel_into(&result), impel_val(77), impel_bind(compose, 1)));
        expect_ok(impel_count_if(p, floats, impel_bind(impel_less, 0.25F), &count));
        expect_ok(impel_reduce(impel_with_threads(p, 3), floats, impel_into(&sum), impel_none, impel_plus));
        expect_ok(impel_reduce(impel_with_threads(p, 1), floats, impel_into(&again), impel_none, impel_plus));
        expect(result == composed && count == small && sum == again && fabs(sum - exact) <= 2e-6 * exact);
        expect_equal(path_count("columns, folded by rows"), m.n > 20000 ? 4 : 0);
    }
}

TEST_ONCE(the_first_columns_may_be_left_out)
{
    enum { ROWS = 70, COLUMNS = 60, N = ROWS * COLUMNS, LEFT = 7, COUNT = COLUMNS - LEFT };
    TABULATE(int, x, N, noise(i) % 50);
    int sums[COUNT] = {0};
    size_t least[COUNT] = {0};
    for (size_t k = 0; k < COUNT; k++)
        for (size_t row = 0; row < ROWS; row++) {
            sums[k] += x[row * COLUMNS + LEFT + k];
            least[k] = x[row * COLUMNS + LEFT + k] < x[least[k] * COLUMNS + LEFT + k] ? row : least[k];
        }
    const impel_range in = impel_transposed(input(x, N), ROWS, COLUMNS), a = blank(int, COUNT),
                      b = blank(size_t, COUNT);
    const impel_range offsets = impel_slice(impel_even_offsets(COLUMNS, ROWS), LEFT, COUNT + 1);
    forget_paths();
    expect_ok(impel_segmented_reduce(p, in, offsets, a, impel_val(0), impel_plus));
    expect_ok(impel_segmented_min_element(p, in, offsets, b, impel_less));
    expect_elements(a, sums);
    expect_elements(b, least);
    expect_path(on_gpu() ? "column_fold*" : "columns, folded by rows");
    expect_path(on_gpu() ? "column_least*" : "columns, searched by rows");
}

/* Memory is folded by a fused loop, and a lazy input by the operator's map loop. */
TEST_CPU(column_sums_have_the_same_bits_from_memory_and_from_a_lazy_input)
{
    const shape shapes[] = {{5, 4300}, {140, 2100}, {9001, 30}};
    for (const shape *s = shapes; s < shapes + LENGTH(shapes); s++) {
        const size_t n = s->rows * s->columns;
        TABULATE(float, x, n, 0.1 * (double)(noise(i) % 1000));
        const impel_range in = impel_transposed(input(x, n), s->rows, s->columns),
                          offsets = impel_even_offsets(s->columns, s->rows);
        const impel_range direct = blank(float, s->columns), lazy = blank(float, s->columns);
        forget_paths();
        expect_ok(impel_segmented_reduce(p, in, offsets, direct, impel_val(0), impel_plus));
        expect_path("columns, fused");
        expect_ok(impel_segmented_reduce(p, impel_mapped(in, impel_bind(impel_multiplies, 1)), offsets, lazy,
                                         impel_val(0), impel_plus));
        const float *sums = contents(direct);
        expect_elements(lazy, sums);
        for (size_t column = 0; column < s->columns; column++) {
            double sum = 0;
            for (size_t i = column; i < n; i += s->columns)
                sum += x[i];
            expect(fabs(sums[column] - sum) <= 2e-6 * sum);
        }
    }
}

TEST_ONCE(the_first_greatest_element_of_each_column_is_found)
{
    columns m;
    FOR_MATRICES(m)
    {
        TABULATE(short, x, m.n, noise(i) % (m.rows / 4 + 2));
        size_t *expected = ARRAY(size_t, m.count);
        for (size_t i = 0; i < m.n; i++)
            if (i % m.width < m.count && x[i] > x[expected[i % m.width] * m.width + i % m.width])
                expected[i % m.width] = i / m.width;
        const impel_range out = blank(size_t, m.count);
        expect_ok(impel_segmented_max_element(p, by_columns(input(x, m.n), &m), m.offsets, out, impel_less));
        expect_path(on_gpu() ? "column_least*" : "columns, searched by rows");
        expect_elements(out, expected);
    }
}

/* The segments run along the middle axis, so only some neighbouring columns lie side by side. */
TEST_CPU(any_axis_of_a_zip_is_reduced_by_rows)
{
    enum { PLANES = 5, ROWS = 30, COLUMNS = 900, N = PLANES * ROWS * COLUMNS, SUMS = PLANES * COLUMNS };
    TABULATE(int, x, N, noise(i) % 100);
    int *sums = ARRAY(int, SUMS);
    size_t *index_sums = ARRAY(size_t, SUMS);
    for (size_t i = 0; i < N; i++) {
        sums[i / COLUMNS / ROWS * COLUMNS + i % COLUMNS] += x[i];
        index_sums[i / COLUMNS / ROWS * COLUMNS + i % COLUMNS] += i;
    }
    const size_t extents[] = {PLANES, COLUMNS, ROWS}, strides[] = {N / PLANES, 1, COLUMNS};
    const impel_range in = impel_layout(impel_zip(input(x, N), impel_indices(N)), 3, extents, strides);
    const impel_range first = blank(int, SUMS), second = blank(size_t, SUMS);
    forget_paths();
    expect_ok(impel_segmented_reduce(p, in, impel_even_offsets(SUMS, ROWS), impel_zip(first, second), impel_val(0),
                                     impel_plus));
    expect_path("columns, folded by rows");
    expect_elements(first, sums);
    expect_elements(second, index_sums);
}
