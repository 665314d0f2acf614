/* Long transforms of host arrays. Their elements are wide, so that an emulated GPU has few to compute. */
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <stdlib.h>

RECORD_PATHS;

__attribute__((constructor)) static void shrink_buffers(void)
{
    setenv("IMPEL_GPU_TUNE", "staging_paced=1000000 staging_buffer=65536 staging_share=65536 staging_threads=2", false);
}

IMPEL_SHARED(typedef struct { uint64_t first, middle[30], last; } wide;);

IMPEL_FUNCTION(wide, shifted, (wide x, uint64_t by), {
    x.first += by;
    x.last -= by;
    return x;
});

enum { N = (1 << 13) + 77 };

static wide *numbered(void)
{
    wide *x = ARRAY(wide, N);
    for (size_t i = 0; i < N; i++)
        x[i] = (wide){i, {[7] = noise(i)}, 5 * i};
    return x;
}

/* Returns how many elements are those of numbered(), with element i shifted by `factor` times i. */
static size_t count_shifted(const wide *x, uint64_t factor)
{
    size_t count = 0;
    for (size_t i = 0; i < N; i++)
        count += x[i].first == i + factor * i && x[i].middle[7] == noise(i) && x[i].last == 5 * i - factor * i;
    return count;
}

TEST_GPU(a_pipeline_gives_each_window_its_own_positions)
{
    wide *x = numbered(), *y = ARRAY(wide, N);
    TABULATE(uint64_t, steps, N, 2 * i);
    forget_paths();
    expect_ok(impel_transform(p, impel_zip(impel_span(x, N), impel_indices(N)), impel_span(y, N), shifted));
    expect_ok(impel_transform(p, impel_zip(impel_span(y, N), impel_span(steps, N)), impel_span(y, N), shifted));
    expect_equal(path_count("pipeline"), 2);
    expect_equal(count_shifted(x, 0), N);
    expect_equal(count_shifted(y, 3), N);
}

TEST_GPU(a_bad_index_in_the_last_window_leaves_the_array_as_it_was)
{
    wide *x = numbered();
    TABULATE(int, indices, N, i == N - 1);
    const uint64_t step = 1;
    const impel_range all = impel_span(x, N), steps = impel_permuted(impel_span(&step, 1), impel_span(indices, N));
    forget_paths();
    expect_error(impel_transform(p, impel_zip(all, steps), all, shifted), IMPEL_E_RANGE, "index");
    expect_path("pipeline");
    expect_equal(count_shifted(x, 0), N);
}

/* A thread's plan is used again, so the second call's nodes lie where the first one's have moved. */
TEST_GPU(the_lazy_source_of_a_gather_does_not_move_with_the_window)
{
    wide *x = numbered();
    TABULATE(uint64_t, steps, N, i);
    const impel_range all = impel_span(x, N), positions = impel_span(steps, N);
    const impel_range sums = impel_mapped(impel_zip(positions, positions), impel_plus);
    forget_paths();
    expect_ok(impel_transform(p, impel_zip(all, sums), all, shifted));
    expect_ok(impel_transform(p, impel_zip(all, impel_permuted(impel_indices(N), positions)), all, shifted));
    expect_equal(path_count("pipeline"), 2);
    expect_equal(count_shifted(x, 3), N);
}
