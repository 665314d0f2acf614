/* Every algorithm that the MPI system offers gives the serial result. */
#include "tests/mpi/sample.h"

#include <math.h>

IMPEL_FUNCTION(affine, compose, (affine a, affine b), {
    const affine both = {a.scale * b.scale, a.shift * b.scale + b.shift};
    return both;
});
IMPEL_FUNCTION(bool, by_top_bits, (affine a, affine b), { return a.shift >> 28 < b.shift >> 28; });
IMPEL_FUNCTION(bool, is_next, (uint64_t before, uint64_t after), { return after == before + 1 && after % 611; });
IMPEL_FUNCTION(uint32_t, tripled, (int32_t i), { return 3u * (uint32_t)i; });
IMPEL_FUNCTION(double, with_oddities, (double x), { return x == 7 ? NAN : x == 8 ? -0.0 : x; });
IMPEL_FUNCTION(uint32_t, echo, (uint32_t x), { return x; });
IMPEL_ACTION(increment, (uint32_t * x), { ++*x; });

#define AFFINE(scale, shift) impel_val((affine){scale, shift})

static impel_fn below(size_t limit)
{
    return impel_bind(impel_less, impel_val(limit));
}

LIKE_SERIAL(reduce_counts_its_init_once_and_widens)
{
    TRY(impel_reduce(p, s->values, impel_into(&s->found->wide), impel_val(5), impel_plus));
    return impel_reduce(p, s->bytes, impel_into(&s->found->real), impel_val(-0.5), impel_minimum);
}

LIKE_SERIAL(reduce_keeps_the_order_of_operands)
{
    TRY(impel_reduce(p, s->maps, impel_into(&s->found->map), AFFINE(3, 4), compose));
    return impel_reduce(p, s->values, impel_into(&s->found->narrow), impel_none, impel_project2nd);
}

LIKE_SERIAL(reduce_takes_zips)
{
    const impel_range result = impel_zip(impel_into(&s->found->narrow), impel_into(&s->found->real));
    const struct {
        uint8_t byte;
        double real;
    } init = {200, 0.5};
    return impel_reduce(p, impel_zip(s->bytes, s->reals), result, impel_val(init), impel_plus);
}

/* Halves of several parts add up to what none of them would keep. */
LIKE_SERIAL(reduce_does_not_narrow_partial_results)
{
    const impel_range halves = impel_mapped(s->reals, impel_bind(impel_divides, impel_val(2)));
    return impel_reduce(p, halves, impel_into((int64_t *)&s->found->wide), impel_val(0), impel_plus);
}

LIKE_SERIAL(derived_reductions_are_global)
{
    TRY(impel_count(p, s->keys, impel_val(0), &s->found->index[0]));
    TRY(impel_count_if(p, s->wide, below(s->total / 2), &s->found->index[1]));
    TRY(impel_transform_reduce(p, s->reals, impel_into(&s->found->real), impel_val(1), impel_square, impel_plus));
    return impel_inner_product(p, s->bytes, s->keys, impel_into(&s->found->wide), impel_val(9), impel_plus,
                               impel_multiplies);
}

IMPEL_FUNCTION(uint64_t, last_digit, (const uint64_t *x), { return *x % 10; });

LIKE_SERIAL(for_each_reduce_folds_every_rank)
{
    TRY(impel_for_each_reduce(p, s->reals, impel_into(&s->found->real), impel_val(1), impel_square, impel_plus));
    return impel_for_each_reduce(p, s->wide, impel_into(&s->found->wide), impel_val(9), last_digit, impel_plus);
}

LIKE_SERIAL(extremes_are_the_first_of_the_whole)
{
    TRY(impel_min_element(p, s->values, impel_less, &s->found->index[0]));
    return impel_max_element(p, s->keys, impel_less, &s->found->index[1]);
}

LIKE_SERIAL(minmax_takes_a_comparator)
{
    return impel_minmax_element(p, s->maps, by_top_bits, &s->found->index[0], &s->found->index[1]);
}

LIKE_SERIAL(finds_give_a_global_index)
{
    TRY(impel_find(p, s->wide, impel_val(s->total - 1), &s->found->index[0]));
    TRY(impel_find_if_not(p, s->wide, below(s->total), &s->found->index[1]));
    TRY(impel_partition_point(p, s->wide, below(s->total / 2), &s->found->wide));
    return impel_find_if(p, s->wide, below(1), NULL);
}

LIKE_SERIAL(truths_are_of_the_whole)
{
    TRY(impel_all_of(p, s->wide, below(s->total - 1), &s->found->truth[0]));
    TRY(impel_all_of(p, s->wide, below(s->total), &s->found->truth[1]));
    TRY(impel_any_of(p, s->wide, below(1), &s->found->truth[2]));
    return impel_none_of(p, s->wide, below(1), &s->found->truth[3]);
}

LIKE_SERIAL(comparisons_are_of_the_whole)
{
    const impel_range capped = impel_mapped(s->wide, impel_bind(impel_minimum, impel_val(s->total * 3 / 4)));
    TRY(impel_mismatch(p, s->wide, capped, impel_equal_to, &s->found->index[0]));
    TRY(impel_equal(p, s->wide, capped, impel_equal_to, &s->found->truth[0]));
    return impel_equal(p, s->wide, capped, impel_greater_equal, &s->found->truth[1]);
}

/* In the even layout each part is in order, and only the borders are not. */
LIKE_SERIAL(order_is_checked_across_borders)
{
    const impel_range teeth = impel_mapped(s->wide, impel_bind(impel_modulus, impel_val((uint64_t)1500)));
    TRY(impel_is_sorted_until(p, teeth, impel_less, &s->found->index[0]));
    TRY(impel_is_sorted(p, teeth, impel_less, &s->found->truth[0]));
    TRY(impel_is_sorted(p, s->wide, impel_less, &s->found->truth[1]));
    TRY(impel_is_partitioned(p, teeth, below(700), &s->found->truth[2]));
    return impel_is_partitioned(p, s->wide, below(s->total * 2 / 3), &s->found->truth[3]);
}

LIKE_SERIAL(histograms_count_the_whole)
{
    enum { BINS = 300, FEW = 5 }; /* These are too many bins for one piece. */
    impel_vector *counts = NULL;
    TRY(impel_vector_new_pinned(p, impel_type_of(uint32_t), BINS + FEW, &counts));
    const impel_range bins = impel_vector_range(counts);
    impel_status status =
        impel_histogram(p, s->values, impel_slice(bins, 0, BINS), impel_val(0), impel_val(4000000000u));
    if (!status)
        status =
            impel_histogram_edges(p, s->reals, impel_counting(impel_val(-2.0), FEW + 1), impel_slice(bins, BINS, FEW));
    for (size_t b = 0; b < BINS + FEW; b++)
        s->found->wide = s->found->wide * 31 + ((const uint32_t *)impel_vector_data(counts))[b];
    impel_vector_free(counts);
    return status;
}

LIKE_SERIAL(scans_widen)
{
    TRY(impel_inclusive_scan(p, s->values, s->wide, impel_plus));
    return impel_exclusive_scan(p, s->bytes, s->reals, impel_val(300.5), impel_minimum);
}

LIKE_SERIAL(scans_keep_the_order_of_operands)
{
    TRY(impel_inclusive_scan(p, s->maps, s->maps, compose));
    TRY(impel_exclusive_scan(p, s->maps, s->maps, AFFINE(3, 4), compose));
    return impel_inclusive_scan_init(p, s->maps, s->maps, AFFINE(5, 6), compose);
}

LIKE_SERIAL(scans_take_zips)
{
    const impel_range both = impel_zip(s->bytes, s->reals);
    TRY(impel_exclusive_scan(p, both, impel_zip(s->wide, s->reals), impel_val(2), impel_plus));
    return impel_inclusive_scan(p, both, both, impel_plus);
}

LIKE_SERIAL(derived_scans_are_global)
{
    TRY(impel_transform_inclusive_scan(p, s->values, s->wide, impel_identity, impel_plus));
    return impel_transform_exclusive_scan(p, s->reals, s->reals, impel_val(1), impel_square, impel_plus);
}

LIKE_SERIAL(segments_cross_ranks)
{
    TRY(impel_inclusive_scan_by_key(p, s->keys, s->maps, s->maps, impel_equal_to, compose));
    return impel_exclusive_scan_by_key(p, s->keys, s->maps, s->maps, AFFINE(3, 4), impel_equal_to, compose);
}

LIKE_SERIAL(segments_follow_any_relation_and_may_overwrite_their_keys)
{
    return impel_exclusive_scan_by_key(p, s->wide, s->values, s->wide, impel_val(7), is_next, impel_plus);
}

LIKE_SERIAL(segments_take_zipped_keys)
{
    const impel_range keys = impel_zip(s->keys, impel_mapped(s->wide, below(s->total / 3)));
    return impel_inclusive_scan_by_key(p, keys, s->reals, s->reals, impel_equal_to, impel_plus);
}

/* The init is no byte, so the maxima are doubles: far wider than what is read and written. */
LIKE_SERIAL(scans_take_zips_that_accumulate_in_wider_types)
{
    const impel_range both = impel_zip(s->bytes, impel_cast(s->keys, uint8_t));
    return impel_exclusive_scan(p, both, impel_zip(s->bytes, s->values), impel_val(0.5), impel_maximum);
}

LIKE_SERIAL(sort_orders_the_whole)
{
    TRY(impel_sort(p, s->values, impel_less));
    return impel_sort(p, s->keys, impel_greater);
}

LIKE_SERIAL(sort_by_key_moves_values)
{
    return impel_sort_by_key(p, s->wide, impel_zip(s->bytes, s->maps), impel_greater);
}

/* With the keys, they are more columns than a merge takes. */
LIKE_SERIAL(sort_by_key_moves_the_widest_zip)
{
    const size_t n = impel_length(s->wide);
    const impel_range bytes[] = {impel_span((uint8_t *)impel_range_data(s->wide), 8 * n),
                                 impel_span((uint8_t *)impel_range_data(s->maps), 8 * n)};
    impel_range rows[IMPEL_MAX_COLUMNS], columns[IMPEL_MAX_COLUMNS];
    for (size_t c = 0; c < LENGTH(columns); c++) {
        rows[c] = n ? impel_strided(impel_slice(bytes[c / 8], c % 8, 8 * n - c % 8), 8) : bytes[0];
        columns[c] = impel_borrow(&rows[c]);
    }
    return impel_stable_sort_by_key(p, s->bytes, impel_zip_array(columns, LENGTH(columns)), impel_less);
}

LIKE_SERIAL(stable_sort_keeps_equal_keys_in_order)
{
    return impel_stable_sort(p, s->maps, by_top_bits);
}

/* From three ranks on, such short keys are sorted anew and not merged. */
LIKE_SERIAL(stable_sort_keeps_the_values_of_equal_bytes_in_order)
{
    return impel_stable_sort_by_key(p, s->bytes, s->wide, impel_greater);
}

LIKE_SERIAL(stable_sort_orders_nan_and_zeros)
{
    TRY(impel_transform(p, s->reals, s->reals, with_oddities));
    return impel_stable_sort_by_key(p, s->reals, s->wide, impel_less);
}

LIKE_SERIAL(sort_takes_zipped_keys)
{
    return impel_sort(p, impel_zip(s->bytes, s->values), impel_less);
}

LIKE_SERIAL(positions_are_those_in_the_whole)
{
    TRY(impel_sequence(p, impel_zip(s->bytes, s->wide), impel_val(-5), impel_val(-3)));
    TRY(impel_sequence(p, s->reals, impel_val(0.1f), impel_val(0.3)));
    TRY(impel_sequence(p, s->keys, impel_none, impel_none));
    return impel_tabulate(p, s->values, tripled);
}

LIKE_SERIAL(transforms_run_on_each_part)
{
    TRY(impel_transform_if(p, s->wide, s->wide, impel_square, below(s->total / 2)));
    TRY(impel_transform_if_stencil(p, s->reals, s->bytes, s->reals, impel_negate, below(99)));
    TRY(impel_for_each(p, s->values, increment));
    TRY(impel_swap_ranges(p, s->values, s->keys));
    TRY(impel_copy(p, s->values, s->bytes));
    TRY(impel_fill(p, s->maps, AFFINE(1, 2)));
    return impel_generate(p, s->values, impel_bind(echo, impel_val(8)));
}

LIKE_SERIAL(replacements_run_on_each_part)
{
    TRY(impel_replace(p, s->keys, impel_val(0u), impel_val(9u)));
    TRY(impel_replace_if(p, s->wide, impel_val(1), below(s->total / 2)));
    TRY(impel_replace_if_stencil(p, s->values, s->bytes, impel_val(2), below(50)));
    TRY(impel_replace_copy(p, s->keys, s->keys, impel_val(1u), impel_val(3u)));
    TRY(impel_replace_copy_if(p, s->wide, s->wide, impel_val(4), below(2)));
    return impel_replace_copy_if_stencil(p, s->values, s->bytes, s->values, impel_val(5), below(20));
}
