/* These calls take the largest tiles of each primitive, on numbers of 4 and 8 bytes. */
#include "tests/gpu/kernels/cases.h"

#define FITS(call) expect_spills(0, #call, call)

enum { N = 1 << 22, WIDTH = 1 << 11, FEW = 100 };

static impel_range first(impel_range r, size_t n)
{
    return impel_slice(r, 0, n);
}

static void folds(impel_policy p, impel_range keys, impel_range in, impel_range out)
{
    size_t count;
    FITS(impel_reduce(p, in, first(out, 1), impel_val(0), impel_plus));
    FITS(impel_inclusive_scan(p, in, out, impel_plus));
    FITS(impel_inclusive_scan_by_key(p, keys, in, out, impel_equal_to, impel_plus));
    FITS(impel_reduce_by_key(p, keys, in, impel_discard(N), out, impel_equal_to, impel_plus, &count));
    FITS(impel_segmented_reduce(p, in, first(keys, FEW), out, impel_val(0), impel_plus));
    FITS(impel_reduce_by_index(p, keys, in, first(out, FEW), impel_val(0), impel_plus));
    FITS(impel_copy_if(p, in, out, impel_identity, &count));
}

static void orderings(impel_policy p, impel_range keys, impel_range out)
{
    size_t count;
    FITS(impel_sort(p, keys, impel_less));
    FITS(impel_sort_by_key(p, keys, out, impel_less));
    /* The merge sort spills a few values between the loops of a tile. With room for them it takes a tenth longer. */
    expect_spills(16, "the merge sort", impel_segmented_sort(p, keys, impel_even_offsets(2, N / 2), impel_less));
    FITS(impel_merge(p, first(keys, N / 2), first(keys, N / 2), out, impel_less));
    FITS(impel_set_union(p, first(keys, N / 2), first(keys, N / 2), out, impel_less, &count));
    FITS(impel_lower_bound(p, keys, keys, out, impel_less));
}

void compile_shapes(impel_policy p)
{
    impel_vector *memory = NULL;
    FITS(impel_vector_new(p, impel_type_of(uint64_t), 3 * (size_t)N, &memory));
    uint64_t *a = impel_vector_data(memory), *b = a + N, *c = b + N;
    const impel_range keys = impel_span((int *)c, N), in = impel_span((float *)a, N), out = impel_span((float *)b, N);
    size_t index;
    FITS(impel_transform(p, in, out, impel_negate));
    FITS(impel_min_element(p, in, impel_less, &index));
    FITS(impel_find(p, keys, impel_val(1), &index));
    FITS(impel_histogram(p, keys, first(impel_span(a, N), FEW), impel_val(0), impel_val(1000)));
    FITS(impel_copy(p, impel_transposed(in, WIDTH, WIDTH), out));
    FITS(impel_segmented_reduce(p, impel_transposed(in, WIDTH, WIDTH), impel_even_offsets(WIDTH, WIDTH), out,
                                impel_val(0), impel_plus));
    folds(p, keys, in, out);
    folds(p, keys, impel_span((double *)a, N), impel_span((double *)b, N));
    orderings(p, keys, impel_span((int *)b, N));
    orderings(p, impel_span(a, N), impel_span(b, N));
    impel_vector_free(memory);
}
