/* A sample sort: each rank sorts its part, the ranks find where to cut the parts and exchange the pieces, and each
 * merges the runs that it has received. It is stable if the first step is. */
#include "sort.h"

#include "slots.h"

/* Keys, and the values that stand beside them if there are any. */
typedef struct pairs {
    impel_range keys;
    impel_range values;
} pairs;

typedef struct sorter {
    group *g;
    impel_policy local;
    pairs part;
    bool has_values;
    impel_fn less;
} sorter;

static impel_status sort_part(const sorter *s, bool stable)
{
    if (s->has_values)
        return (stable ? impel_stable_sort_by_key : impel_sort_by_key)(s->local, s->part.keys, s->part.values, s->less);
    return (stable ? impel_stable_sort : impel_sort)(s->local, s->part.keys, s->less);
}

/* Copies the elements from `first` to before `end`. */
static impel_status copy_run(const sorter *s, const pairs *from, const pairs *to, size_t first, size_t end)
{
    const size_t n = end - first;
    const impel_status status = impel_copy(s->local, slice_of(&from->keys, first, n), slice_of(&to->keys, first, n));
    if (status || !s->has_values)
        return status;
    return impel_copy(s->local, slice_of(&from->values, first, n), slice_of(&to->values, first, n));
}

/* Merges the two runs that lie between three bounds. */
static impel_status merge_pair(const sorter *s, const pairs *from, const pairs *to, const uint64_t *bounds)
{
    const size_t left = bounds[1] - bounds[0];
    const size_t right = bounds[2] - bounds[1];
    const impel_range a = slice_of(&from->keys, bounds[0], left);
    const impel_range b = slice_of(&from->keys, bounds[1], right);
    const impel_range out = slice_of(&to->keys, bounds[0], left + right);
    if (!s->has_values)
        return impel_merge(s->local, a, b, out, s->less);
    return impel_merge_by_key(s->local, a, b, slice_of(&from->values, bounds[0], left),
                              slice_of(&from->values, bounds[1], right), out,
                              slice_of(&to->values, bounds[0], left + right), s->less);
}

/* Halves the number of runs in each pass, back and forth between what was received and the part itself. */
static impel_status merge_runs(const sorter *s, const pairs *received, uint64_t *bounds)
{
    size_t runs = 0;
    for (int r = 1; r <= s->g->size; r++)
        if (bounds[r] > bounds[runs])
            bounds[++runs] = bounds[r];
    const size_t n = bounds[runs];
    const pairs *from = received;
    impel_status status = IMPEL_OK;
    for (; runs > 1 && !status; runs = (runs + 1) / 2) {
        const pairs *to = from == received ? &s->part : received;
        for (size_t i = 0; i < runs && !status; i += 2) {
            status = i + 1 < runs ? merge_pair(s, from, to, bounds + i) : copy_run(s, from, to, bounds[i], n);
            bounds[i / 2] = bounds[i];
        }
        bounds[(runs + 1) / 2] = n;
        from = to;
    }
    return status || from != received ? status : copy_run(s, received, &s->part, 0, n);
}

static impel_status receive(const sorter *s, const routes *planned, const impel_range *part, table *received)
{
    const shape columns = shape_of(*part);
    const impel_status status = borrow_table(s->local, &columns, impel_length(*part), received);
    return status ? status : exchange(s->g, s->local, planned, part, received);
}

/* No rank overwrites its part until all have received their elements, so a failure up to there loses none. */
static impel_status redistribute(const sorter *s, const routes *planned)
{
    table keys = {0};
    table values = {0};
    impel_status status = receive(s, planned, &s->part.keys, &keys);
    if (!status && s->has_values)
        status = receive(s, planned, &s->part.values, &values);
    if (!status)
        status = vote(s->g, 0, 0, 0, NULL);
    if (!status) {
        const pairs received = {table_rows(&keys, 0, keys.rows),
                                table_rows(s->has_values ? &values : &keys, 0, keys.rows)};
        status = merge_runs(s, &received, planned->runs);
    }
    return_table(&values);
    return_table(&keys);
    return status;
}

static impel_status sort_across(const sorter *s)
{
    const size_t entries = (size_t)s->g->size + 1;
    void *memory = NULL;
    impel_status status = take_buffer(s->g, s->local, 2 * entries * sizeof(uint64_t), &memory);
    if (status)
        return status;
    const routes planned = {memory, (uint64_t *)memory + entries};
    status = find_routes(s->g, s->local, &s->part.keys, s->less, &planned);
    return status ? status : redistribute(s, &planned);
}

static impel_status run_sort(impel_policy p, const impel_range *keys, const impel_range *values, impel_fn less,
                             bool stable)
{
    const sorter s = {impel_state(p), impel_parent(p), {*keys, values ? *values : *keys}, values != NULL, less};
    const size_t n = impel_length(*keys);
    const shape key_columns = shape_of(*keys);
    const shape value_columns = values ? shape_of(*values) : (shape){0};
    census counted;
    impel_status status = vote(s.g, mix(shape_hash(&key_columns), shape_hash(&value_columns)), n, 0, &counted);
    if (!status)
        status = sort_part(&s, stable);
    return status || counted.holders < 2 ? status : sort_across(&s);
}

impel_status global_sort(impel_policy p, impel_range keys, impel_fn less)
{
    return run_sort(p, &keys, NULL, less, false);
}

impel_status global_stable_sort(impel_policy p, impel_range keys, impel_fn less)
{
    return run_sort(p, &keys, NULL, less, true);
}

impel_status global_sort_by_key(impel_policy p, impel_range keys, impel_range values, impel_fn less)
{
    return run_sort(p, &keys, &values, less, false);
}

impel_status global_stable_sort_by_key(impel_policy p, impel_range keys, impel_range values, impel_fn less)
{
    return run_sort(p, &keys, &values, less, true);
}
