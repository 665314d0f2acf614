/* This is a sample sort. Each rank sorts its part, the ranks find where to cut the parts and exchange the pieces, and
 * each merges the runs that it has received, or sorts them anew. It is stable if the local sorts are. */
#include "backends/mpi/sort.h"

#include "backends/mpi/slots.h"

#include <impel/backend.h>

/* A local sort's scratch may exceed the part by this fraction of it, and by this many bytes. */
enum { EXCESS_SHARE = 8, SCRATCH_ALLOWANCE = 128 << 10 };

/* This is enough for a zip of two bytes, which needs the most scratch for its size. */
enum { MOST_SLICES = 17 };

/* These are keys, and the values that stand beside them if there are any. */
typedef struct pairs {
    impel_range keys;
    impel_range values;
} pairs;

typedef struct sorter {
    group *g;
    impel_policy local;
    pairs part;
    size_t n;
    schema key_columns;
    schema value_columns; /* It has no columns in a sort without values. */
    const impel_fn *less;
    bool stable;
} sorter;

/* This is room for another copy of the part. */
typedef struct spare {
    table keys;
    table values;
} spare;

static bool has_values(const sorter *s)
{
    return s->value_columns.count > 0;
}

static impel_status borrow_spare(const sorter *s, spare *room)
{
    room->values = (table){0};
    const impel_status status = borrow_table(s->local, &s->key_columns, s->n, &room->keys);
    return status ? status : borrow_table(s->local, &s->value_columns, s->n, &room->values);
}

static void return_spare(const spare *room)
{
    return_table(&room->values);
    return_table(&room->keys);
}

/* Copies the elements from `first` to before `end`. */
OWN_FRAME static impel_status copy_run(const sorter *s, const pairs *from, const pairs *to, size_t first, size_t end)
{
    const size_t n = end - first;
    const impel_status status = impel_copy(s->local, slice_of(&from->keys, first, n), slice_of(&to->keys, first, n));
    if (status || !has_values(s))
        return status;
    return impel_copy(s->local, slice_of(&from->values, first, n), slice_of(&to->values, first, n));
}

static impel_type position_type(const sorter *s)
{
    return s->n < UINT32_MAX ? impel_type_of(uint32_t) : impel_type_of(uint64_t);
}

/* Merges the two runs that lie between three bounds. */
OWN_FRAME static impel_status merge_columns(const sorter *s, const pairs *from, const pairs *to, const uint64_t *bounds)
{
    const size_t left = bounds[1] - bounds[0];
    const size_t right = bounds[2] - bounds[1];
    const impel_range a = slice_of(&from->keys, bounds[0], left);
    const impel_range b = slice_of(&from->keys, bounds[1], right);
    const impel_range out = slice_of(&to->keys, bounds[0], left + right);
    if (!has_values(s))
        return impel_merge(s->local, a, b, out, *s->less);
    return impel_merge_by_key(s->local, a, b, slice_of(&from->values, bounds[0], left),
                              slice_of(&from->values, bounds[1], right), out,
                              slice_of(&to->values, bounds[0], left + right), *s->less);
}

/* Merges the keys with their positions, and then gathers the values by those. */
OWN_FRAME static impel_status merge_by_positions(const sorter *s, const pairs *from, const pairs *to,
                                                 const uint64_t *bounds)
{
    const size_t n = bounds[2] - bounds[0];
    const pairs numbered = {from->keys, impel_cast_typed(impel_indices(s->n), position_type(s))};
    table origins;
    impel_status status = borrow_table(s->local, &(schema){1, {position_type(s)}}, s->n, &origins);
    if (!status)
        status = merge_columns(s, &numbered, &(pairs){to->keys, table_rows(&origins, 0, s->n)}, bounds);
    if (!status)
        status = impel_gather(s->local, table_rows(&origins, bounds[0], n), from->values,
                              slice_of(&to->values, bounds[0], n));
    return_table(&origins);
    return status;
}

/* A merge takes fewer columns than a sort, so if there are too many, positions stand in for the values. */
static impel_status merge_pair(const sorter *s, const pairs *from, const pairs *to, const uint64_t *bounds)
{
    const bool fits = s->key_columns.count + s->value_columns.count <= IMPEL_MAX_COLUMNS;
    return (fits ? merge_columns : merge_by_positions)(s, from, to, bounds);
}

/* Leaves the part sorted, given `count` sorted runs in it or in the spare. Each pass, from one to the other, halves
 * their number. What is complete in the spare is copied back even after a failure. */
static impel_status merge_runs(const sorter *s, const spare *room, bool in_spare, uint64_t *bounds, size_t count)
{
    const pairs other = {table_rows(&room->keys, 0, s->n),
                         table_rows(has_values(s) ? &room->values : &room->keys, 0, s->n)};
    size_t runs = 0;
    for (size_t r = 1; r <= count; r++)
        if (bounds[r] > bounds[runs])
            bounds[++runs] = bounds[r];
    impel_status status = IMPEL_OK;
    for (; runs > 1 && !status; runs = (runs + 1) / 2) {
        const pairs *from = in_spare ? &other : &s->part;
        const pairs *to = in_spare ? &s->part : &other;
        for (size_t i = 0; i < runs && !status; i += 2) {
            status = i + 1 < runs ? merge_pair(s, from, to, bounds + i) : copy_run(s, from, to, bounds[i], s->n);
            bounds[i / 2] = bounds[i];
        }
        bounds[(runs + 1) / 2] = s->n;
        in_spare ^= !status;
    }
    const impel_status copied = in_spare ? copy_run(s, &other, &s->part, 0, s->n) : IMPEL_OK;
    return copied ? copied : status;
}

OWN_FRAME static impel_status sort_slice(const sorter *s, size_t first, size_t end)
{
    const impel_range keys = slice_of(&s->part.keys, first, end - first);
    const impel_range values = slice_of(&s->part.values, first, end - first);
    if (has_values(s))
        return (s->stable ? impel_stable_sort_by_key : impel_sort_by_key)(s->local, keys, values, *s->less);
    return (s->stable ? impel_stable_sort : impel_sort)(s->local, keys, *s->less);
}

/* Returns the most scratch that a local sort takes for each element. The primitive takes a copy of what it sorts, which
 * is one array of keys and one of small values or of positions. Anything else is first copied into that form, and a zip
 * is copied as a struct or a word at a time. */
static size_t scratch_per_element(const sorter *s)
{
    const size_t keys = row_size(&s->key_columns);
    const size_t values = row_size(&s->value_columns);
    const size_t positions = 2 * (size_t)position_type(s).size;
    const bool small = s->value_columns.count < 2 && values <= IMPEL_MAX_SORT_VALUE && !(values & (values - 1));
    if (small && impel_range_data(s->part.keys) && impel_range_data(s->part.values))
        return keys + values;
    const size_t as_structs = 2 * struct_layout(&s->key_columns).size + values + (small ? values : positions);
    const size_t as_words = keys + values + positions + 2 * sizeof(uint64_t);
    return s->key_columns.count > 1 ? larger(as_structs, as_words) : as_structs;
}

/* Returns in how many slices the part is sorted, so that the local sort's scratch is not much larger than the part. */
static size_t slice_count(const sorter *s)
{
    const size_t row = row_size(&s->key_columns) + row_size(&s->value_columns);
    const size_t affordable = row + row / EXCESS_SHARE + SCRATCH_ALLOWANCE / larger(s->n, 1);
    return lesser((scratch_per_element(s) + affordable - 1) / affordable, MOST_SLICES);
}

/* The longer slices go first, so that the scratch which they leave in the cache serves the rest. */
static impel_status sort_part(const sorter *s)
{
    const size_t slices = slice_count(s);
    if (slices < 2)
        return sort_slice(s, 0, s->n);
    uint64_t bounds[MOST_SLICES + 1] = {0};
    spare room;
    impel_status status = borrow_spare(s, &room);
    for (size_t i = 0; i < slices && !status; i++) {
        bounds[i + 1] = bounds[i] + s->n / slices + (i < s->n % slices);
        status = sort_slice(s, bounds[i], bounds[i + 1]);
    }
    if (!status)
        status = merge_runs(s, &room, false, bounds, slices);
    return_spare(&room);
    return status;
}

/* Returns whether sorting the received runs is faster than merging them. Numbers in a built-in order are sorted by
 * radix, which costs less than one merging pass for each two bytes of a key and one more. */
static bool sorts_anew(const sorter *s, const uint64_t *bounds)
{
    const size_t key_size = s->key_columns.types[0].size;
    size_t runs = 0;
    for (int r = 0; r < s->g->size; r++)
        runs += bounds[r + 1] > bounds[r];
    return s->key_columns.count == 1 && key_size <= sizeof(uint64_t) && impel_operation_of(*s->less) &&
           slice_count(s) < 2 && runs > (size_t)1 << (key_size + 1) / 2;
}

/* No rank overwrites its part until all have received their elements, so a failure up to there loses none. */
static impel_status redistribute(const sorter *s, const routes *planned)
{
    const bool anew = sorts_anew(s, planned->runs);
    spare received;
    impel_status status = borrow_spare(s, &received);
    if (!status)
        status = exchange(s->g, s->local, planned, &s->part.keys, &received.keys);
    if (!status && has_values(s))
        status = exchange(s->g, s->local, planned, &s->part.values, &received.values);
    if (!status)
        status = agree(s->g, 0, 0, 0, NULL);
    if (!status && anew) /* As a single run, they are only copied back. */
        status = merge_runs(s, &received, true, (uint64_t[]){0, s->n}, 1);
    else if (!status)
        status = merge_runs(s, &received, true, planned->runs, (size_t)s->g->size);
    return_spare(&received);
    return status || !anew ? status : sort_slice(s, 0, s->n);
}

static impel_status sort_across(const sorter *s)
{
    const size_t entries = (size_t)s->g->size + 1;
    void *memory = NULL;
    impel_status status = take_buffer(s->g, s->local, 2 * entries * sizeof(uint64_t), &memory);
    if (status)
        return status;
    const routes planned = {memory, (uint64_t *)memory + entries};
    status = find_routes(s->g, s->local, &s->part.keys, *s->less, &planned);
    return status ? status : redistribute(s, &planned);
}

static impel_status run_sort(impel_policy p, const impel_range *keys, const impel_range *values, impel_fn less,
                             bool stable)
{
    const sorter s = {.g = impel_state(p),
                      .local = impel_parent(p),
                      .part = {*keys, values ? *values : *keys},
                      .n = impel_length(*keys),
                      .key_columns = schema_of(*keys),
                      .value_columns = values ? schema_of(*values) : (schema){0},
                      .less = &less,
                      .stable = stable};
    distribution counted;
    impel_status status = agree(s.g, mix(schema_hash(&s.key_columns), schema_hash(&s.value_columns)), s.n, 0, &counted);
    if (!status)
        status = sort_part(&s);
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
