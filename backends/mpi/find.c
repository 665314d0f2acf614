/* In a search, each rank searches its part, and its status record carries the index that it found. */
#include "backends/mpi/slots.h"
#include "backends/mpi/table.h"

/* This is what the ranks found together. */
typedef struct finding {
    size_t index; /* It counts from the start of the whole, and is the total if there is no match. */
    distribution counted;
} finding;

/* `index` is this rank's first match, or `n`. */
static impel_status first_match(group *g, size_t n, size_t index, finding *found)
{
    const impel_status status = agree(g, 0, n, index, &found->counted);
    found->index = 0;
    for (const status_record *b = g->records; b < g->records + g->size; b++) {
        found->index += b->payload;
        if (b->payload < b->length)
            break;
    }
    return status;
}

static impel_status search(impel_policy p, const impel_range *in, impel_fn pred, finding *found)
{
    size_t index = 0;
    const impel_status status = impel_find_if(impel_parent(p), *in, pred, &index);
    return status ? status : first_match(impel_state(p), impel_length(*in), index, found);
}

static impel_status deliver_truth(impel_policy p, bool truth, bool *result)
{
    return deliver(impel_parent(p), impel_type_of(bool), &truth, result);
}

static bool is_missing(const finding *found)
{
    return found->index == found->counted.total;
}

impel_status global_find_if(impel_policy p, impel_range in, impel_fn pred, size_t *index)
{
    finding found;
    const impel_status status = search(p, &in, pred, &found);
    return status ? status : deliver_index(impel_parent(p), found.index, index);
}

impel_status global_any_of(impel_policy p, impel_range in, impel_fn pred, bool *result)
{
    finding found;
    const impel_status status = search(p, &in, pred, &found);
    return status ? status : deliver_truth(p, !is_missing(&found), result);
}

impel_status global_none_of(impel_policy p, impel_range in, impel_fn pred, bool *result)
{
    finding found;
    const impel_status status = search(p, &in, pred, &found);
    return status ? status : deliver_truth(p, is_missing(&found), result);
}

impel_status global_all_of(impel_policy p, impel_range in, impel_fn pred, bool *result)
{
    return global_none_of(p, in, impel_not(pred), result);
}

impel_status global_equal(impel_policy p, impel_range a, impel_range b, impel_fn equal, bool *result)
{
    size_t index = 0;
    finding found;
    impel_status status = impel_mismatch(impel_parent(p), a, b, equal, &index);
    if (!status)
        status = first_match(impel_state(p), impel_length(a), index, &found);
    return status ? status : deliver_truth(p, is_missing(&found), result);
}

/* A range is partitioned if no element satisfies `pred` after the first one that does not. */
impel_status global_is_partitioned(impel_policy p, impel_range in, impel_fn pred, bool *result)
{
    finding point;
    const impel_status status = search(p, &in, impel_not(pred), &point);
    if (status)
        return status;
    const size_t n = impel_length(in);
    const size_t skipped = lesser(point.index - lesser(point.index, point.counted.offset), n);
    return global_none_of(p, slice_of(&in, skipped, n - skipped), pred, result);
}

/* A part's first element is compared with the last of the part before. */
static impel_status find_descent(impel_policy p, const impel_range *in, impel_fn less, finding *found)
{
    const impel_policy local = impel_parent(p);
    const size_t n = impel_length(*in);
    table lasts;
    distribution counted;
    bool descends = false;
    size_t index = 0;
    impel_status status = share_elements(impel_state(p), local, in, n - 1, &lasts, &counted);
    if (!status && n && counted.holders_before)
        status = impel_lexicographical_compare(local, slice_of(in, 0, 1),
                                               table_rows(&lasts, counted.holders_before - 1, 1), less, &descends);
    if (!status && !descends)
        status = impel_is_sorted_until(local, *in, less, &index);
    return status ? status : first_match(impel_state(p), n, index, found);
}

impel_status global_is_sorted_until(impel_policy p, impel_range in, impel_fn less, size_t *index)
{
    finding found;
    const impel_status status = find_descent(p, &in, less, &found);
    return status ? status : deliver_index(impel_parent(p), found.index, index);
}

impel_status global_is_sorted(impel_policy p, impel_range in, impel_fn less, bool *result)
{
    finding found;
    const impel_status status = find_descent(p, &in, less, &found);
    return status ? status : deliver_truth(p, is_missing(&found), result);
}
