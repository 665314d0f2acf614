/* Folds by index and by key take the whole range, and every rank receives all the results. */
#include "tests/mpi/sample.h"

#include <string.h>

enum { GROUPS = 37 };

IMPEL_FUNCTION(int, group_of, (uint32_t x), { return (int)(x % 37); });
IMPEL_FUNCTION(bool, is_odd, (uint8_t x), { return x % 2; });
IMPEL_FUNCTION(affine, then, (affine f, affine g), {
    return (affine){g.scale * f.scale, g.scale * f.shift + g.shift};
});

typedef struct results {
    uint64_t counts[GROUPS];
    double sums[GROUPS];
    affine maps[GROUPS];
    int keys[GROUPS];
} results;

/* The results lie in pinned memory, which a GPU reaches without staging. */
static impel_status digest(impel_policy p, const sample *s,
                           impel_status (*fold)(impel_policy, const sample *, results *))
{
    impel_vector *memory = NULL;
    TRY(impel_vector_new_pinned(p, impel_type_of(uint8_t), sizeof(results), &memory));
    unsigned char *bytes = memset(impel_vector_data(memory), 0, sizeof(results));
    const impel_status status = fold(p, s, impel_vector_data(memory));
    for (size_t i = 0; i < sizeof(results); i++)
        s->found->wide = s->found->wide * 31 + bytes[i];
    impel_vector_free(memory);
    return status;
}

static impel_status fold_bins(impel_policy p, const sample *s, results *r)
{
    const impel_range indices = impel_mapped(s->values, group_of);
    const impel_range out = impel_zip(impel_span(r->counts, GROUPS), impel_span(r->sums, GROUPS));
    TRY(impel_reduce_by_index(p, indices, impel_zip(s->bytes, s->reals), out, impel_val(7), impel_plus));
    return impel_reduce_by_index_if(p, indices, impel_zip(s->wide, s->values), s->bytes, out, impel_none,
                                    impel_reproducible_plus, is_odd);
}

LIKE_SERIAL(bins_fold_the_whole_and_the_init_once)
{
    return digest(p, s, fold_bins);
}

static impel_status fold_groups(impel_policy p, const sample *s, results *r)
{
    return impel_group_reduce(p, impel_mapped(s->values, group_of), s->maps, impel_span(r->keys, GROUPS),
                              impel_span(r->maps, GROUPS), then, &s->found->index[0]);
}

LIKE_SERIAL(groups_keep_the_order_of_the_whole)
{
    return digest(p, s, fold_groups);
}

TEST(every_rank_learns_of_a_short_output_or_a_bad_index)
{
    const int keys[] = {0, 1, 2 + w->rank};
    const impel_range in = impel_span(keys, 3);
    int out[3];
    size_t count = 0;
    EXPECT_ERROR(IMPEL_E_RANGE, "but needs",
                 impel_group_reduce(w->all, in, in, impel_discard(9), impel_span(out, 2), impel_plus, &count));
    EXPECT(count == 2 + (size_t)w->ranks);
    EXPECT_ERROR(IMPEL_E_RANGE, "the index 2 is outside",
                 impel_reduce_by_index(w->all, impel_slice(in, 0, w->rank ? 2 : 3), impel_slice(in, 0, w->rank ? 2 : 3),
                                       impel_span(out, 2), impel_val(0), impel_plus));
}
