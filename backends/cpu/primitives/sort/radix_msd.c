/* This is the radix sort's MSD pass, which distributes a long input into buckets, on one thread or on all. */
#include "backends/cpu/primitives/sort/radix.h"

#include <assert.h>
#include <string.h>

typedef struct msd_pass {
    const sorter *s;
    double_buffer whole;
    size_t shares;
    msd_tables tables;
    bool sampled; /* The range is that of a sample, so some keys may lie outside it. */
    digit top;
    size_t buckets;
} msd_pass;

static size_t lsd_length(const sorter *s)
{
    return LSD_BYTES / item_bytes(s);
}

static uint64_t highest_radix_key(const sorter *s)
{
    return UINT64_MAX >> (64 - 8 * s->width[KEYS]);
}

static unsigned bits_for_length(const sorter *s, size_t n, unsigned most)
{
    return (unsigned)larger(MSD_MIN_BITS, smaller(most, bits_of((n * item_bytes(s) - 1) / BUCKET_BYTES)));
}

static unsigned most_bits(const sorter *s)
{
    const size_t bucket_cost = s->threads * COMBINING_BYTES * (s->width[VALUES] ? 3 : 2);
    const size_t affordable = s->n * item_bytes(s) / TABLES_DIVISOR / bucket_cost;
    return bits_for_length(s, s->n, (unsigned)smaller(MSD_MAX_BITS, bits_of(affordable / 2)));
}

static msd_tables allocate_tables(const sorter *s, bump_allocator *memory, size_t shares)
{
    const unsigned bits = most_bits(s);
    /* The first digit may be remapped, clamped or narrow, and so takes one more level. A pass around a majority may
     * come before each level and after the last, and has four offsets. */
    const size_t depth = divide_up(8 * s->width[KEYS], MSD_MIN_BITS) + 1;
    msd_tables tables = {0};
    tables.ranges = bump_allocate(memory, shares * sizeof(key_range));
    tables.positions = bump_allocate(memory, shares * sizeof(size_t) << bits);
    tables.offsets = bump_allocate(memory, (depth * (((size_t)1 << bits) + 1) + (depth + 1) * 4) * sizeof(uint64_t));
    return tables;
}

static void *lay_out_team(const sorter *s, bump_allocator *memory)
{
    msd_tables *at = bump_allocate(memory, sizeof *at);
    const msd_tables tables = allocate_tables(s, memory, s->threads * SHARES_PER_THREAD);
    if (at)
        *at = tables;
    return at;
}

static uint64_t flip_of(const impel_sort_task *task)
{
    const impel_traits *traits = impel_type_traits(task->keys->type);
    const bool is_signed = traits->is_integer && traits->is_signed;
    const uint64_t sign = (uint64_t)is_signed << (8 * task->keys->type.size - 1);
    return task->order.direction < 0 ? ~sign : sign;
}

static void *lay_out_local(const sorter *s, bump_allocator *memory)
{
    const impel_type type = s->task->keys->type;
    const bool has_msd_pass = s->threads > 1 || s->n > lsd_length(s);
    const size_t max_serial_length = s->threads > 1 ? s->max_serial_length : s->n;
    const bool suits_vectors = s->width[KEYS] >= 4 && !s->width[VALUES];
    radix_local *at = bump_allocate(memory, sizeof *at);
    radix_local local = {.encoding = {{s->width[KEYS], s->width[VALUES]}, flip_of(s->task)},
                         .keys = (*loops->keys)[type.kind],
                         .simd = suits_vectors ? loops->simd_insertion[s->width[KEYS] / 8] : NULL,
                         .quicksort = suits_vectors ? loops->quicksort : NULL,
                         .floating = impel_type_traits(type)->is_floating,
                         .countable = impel_type_traits(type)->is_integer && !s->width[VALUES],
                         .msd_bits = has_msd_pass ? most_bits(s) : 0};
    const size_t buckets = (size_t)1 << local.msd_bits;
    local.digits = bump_allocate(memory, DIGIT_TILE * sizeof *local.digits);
    local.count_room = larger(lsd_counts(smaller(max_serial_length, lsd_length(s)), local.simd != NULL), buckets);
    if (max_serial_length > lsd_length(s))
        local.tables = allocate_tables(s, memory, 1);
    /* Nothing is counted while an MSD pass scatters, so the counts and the write-combining buffers share their
     * memory. */
    const size_t columns = !has_msd_pass ? 0 : s->width[VALUES] ? 2 : 1;
    char *room =
        bump_allocate(memory, larger(local.count_room * sizeof *local.counts, columns * buckets * COMBINING_BYTES));
    local.counts = (void *)room;
    for (size_t c = KEYS; c < columns; c++) {
        local.columns[c].width = s->width[c];
        local.columns[c].buffers = room ? room + c * buckets * COMBINING_BYTES : NULL;
        local.columns[c].next = bump_allocate(memory, buckets * sizeof(uint32_t));
        local.columns[c].written = bump_allocate(memory, buckets * sizeof(size_t));
    }
    if (at)
        *at = local;
    return at;
}

static void find_range_of_share(void *context, void *at, size_t k)
{
    const msd_pass *p = context;
    const radix_local *local = at;
    const double_buffer share = share_of(p->s, p->whole, p->shares, k);
    const size_t overlap = k + 1 < p->shares; /* The order of neighbours in different shares counts too. */
    p->tables.ranges[k] = local->keys->find_range(&local->encoding, share.n + overlap, share.current.column[KEYS]);
}

/* This is not inlined, so that nested passes do not each keep a sample on the stack. */
static __attribute__((noinline)) key_range sampled_range(const radix_local *any, double_buffer whole)
{
    uint64_t sample[RANGE_SAMPLE_KEYS];
    take_sample(any, whole, RANGE_SAMPLE_KEYS, sample);
    return any->keys->find_range(&any->encoding, RANGE_SAMPLE_KEYS, sample);
}

/* Returns the keys' range. It spares a pass if the first few already cover most of their type, or if a sample of a
 * long input is unsorted and too wide for one digit. */
static key_range find_whole_range(msd_pass *p, void *local, const radix_local *any)
{
    const uint64_t highest = highest_radix_key(p->s);
    const key_range first =
        any->keys->find_range(&any->encoding, smaller(p->whole.n, DIGIT_TILE), p->whole.current.column[KEYS]);
    if (!any->floating && first.falls && first.greatest - first.least > highest - highest / 4)
        return (key_range){0, highest, true, true};
    if (!p->tables.nested && p->whole.n * p->s->width[KEYS] >= SAMPLED_RANGE_BYTES) {
        const key_range sampled = sampled_range(any, p->whole);
        p->sampled = sampled.falls && bits_of(sampled.greatest - sampled.least) > any->msd_bits;
        if (p->sampled) {
            TRACE_PATH("radix sort, sampled range");
            return sampled;
        }
    }
    parallel_for(p->s, local, p->shares, find_range_of_share, p);
    key_range all = p->tables.ranges[0];
    for (const key_range *next = p->tables.ranges + 1; next < p->tables.ranges + p->shares; next++) {
        all.least = next->least < all.least ? next->least : all.least;
        all.greatest = next->greatest > all.greatest ? next->greatest : all.greatest;
        all.falls |= next->falls;
    }
    return all;
}

static void count_share(void *context, void *at, size_t k)
{
    const msd_pass *p = context;
    const radix_local *local = at;
    const double_buffer share = share_of(p->s, p->whole, p->shares, k);
    const size_t most = (size_t)1 << 24; /* The thread's counts have 32 bits, so it counts this many keys at a time. */
    size_t *counts = memset(p->tables.positions + k * p->buckets, 0, p->buckets * sizeof *counts);
    for (size_t done = 0; done < share.n; done += most) {
        memset(local->counts, 0, p->buckets * sizeof *local->counts);
        const char *keys = items_from(p->s, share.current, done).column[KEYS];
        count_digits(local, smaller(most, share.n - done), keys, p->top, local->counts,
                     (uintptr_t)keys + DIGIT_TILE * p->s->width[KEYS]);
        for (size_t d = 0; d < p->buckets; d++)
            counts[d] += local->counts[d];
    }
}

static void scatter_share(void *context, void *at, size_t k)
{
    const msd_pass *p = context;
    radix_local *local = at;
    const double_buffer share = share_of(p->s, p->whole, p->shares, k);
    const size_t columns = p->s->width[VALUES] ? 2 : 1;
    const bool non_temporal = p->whole.n * item_bytes(p->s) >= MSD_NON_TEMPORAL_BYTES;
    if (non_temporal)
        TRACE_PATH("radix sort, non-temporal stores");
    size_t *positions = p->tables.positions + k * p->buckets;
    for (size_t d = 0; d < p->buckets; d++)
        positions[d] += p->tables.offsets[d];
    for (size_t c = 0; c < columns; c++) {
        local->columns[c].to = p->whole.alternate.column[c];
        local->columns[c].non_temporal = non_temporal;
        loops->scatters->open(&local->columns[c], p->buckets, positions);
    }
    for (size_t done = 0; done < share.n; done += DIGIT_TILE) {
        const size_t count = smaller(DIGIT_TILE, share.n - done);
        const items from = items_from(p->s, share.current, done);
        local->keys->digits(&local->encoding, count, from.column[KEYS], p->top, local->digits);
        for (size_t c = 0; c < columns; c++)
            loops->scatters->collect(&local->columns[c], count, local->digits, from.column[c]);
    }
    for (size_t c = 0; c < columns; c++)
        loops->scatters->close(&local->columns[c], p->buckets);
}

static void fill_share(void *context, void *at, size_t k)
{
    const msd_pass *p = context;
    const radix_local *local = at;
    const items destination = p->whole.ends_in_alternate ? p->whole.alternate : p->whole.current;
    const size_t end = share_start(p->whole.n, p->shares, k + 1);
    for (size_t d = 0, next = share_start(p->whole.n, p->shares, k); next < end; d++) {
        const size_t stop = larger(next, smaller(end, p->tables.offsets[d + 1]));
        local->keys->fill(&local->encoding, stop - next, items_from(p->s, destination, next).column[KEYS],
                          p->top.least + d);
        next = stop;
    }
}

static digit clamped(digit d, key_range to)
{
    d.clamped = true;
    d.floor = to.least;
    d.ceiling = to.greatest;
    return d;
}

/* Chooses buckets for the keys before a radix key, for those that have it and for those after it. Ordinary digits would
 * move that key once for each of them that it shares with any other. */
static void choose_three_ways(msd_pass *p, uint64_t radix_key)
{
    const key_range around = {.least = radix_key - (radix_key > 0),
                              .greatest = radix_key + (radix_key < highest_radix_key(p->s))};
    TRACE_PATH("radix sort, around a majority");
    p->top = clamped(linear_digit(around), around);
    p->buckets = buckets_of(p->top);
}

/* Chooses all of the bits in which the keys differ if one pass can take them, and otherwise the top ones. */
static void choose_digit(msd_pass *p, key_range found, const radix_local *any)
{
    digit all = p->tables.nested ? linear_digit(found) : spreading_digit(any, p->whole, found);
    if (p->sampled)
        all = clamped(all, found);
    size_t bits = bits_for_length(p->s, p->whole.n, any->msd_bits);
    if (!p->tables.nested) /* A short input is distributed only to share it among threads. */
        bits = smaller(bits, larger(bits_of(p->whole.n / BUCKET_MIN_KEYS), bits_of(p->shares)));
    p->top = all.bits <= any->msd_bits ? all : top_bits(all, (unsigned)bits);
    p->buckets = buckets_of(p->top);
}

static size_t team_shares(const sorter *s, size_t n)
{
    return smaller(n, larger(s->threads, smaller(s->threads * SHARES_PER_THREAD, n / RADIX_KEYS_PER_THREAD)));
}

static bool quicksort_replaces_pass(const radix_local *local, double_buffer whole, repetition seen)
{
    const bool is_fast = local->encoding.width[KEYS] == 4 || whole.n <= WIDE_QUICKSORT_KEYS;
    return seen.repeats >= LONG_QUICKSORT_REPEATS || (quicksort_outruns_passes(local) && is_fast);
}

static void msd_sort(const sorter *s, radix_local *local, double_buffer whole)
{
    const radix_local *any = local ? local : (const void *)s->locals;
    msd_tables *tables = local ? &local->tables : s->team;
    msd_pass p = {s, whole, local ? 1 : team_shares(s, whole.n), *tables, false, {0}, 0};
    const key_range found = find_whole_range(&p, local, any);
    if (!found.falls) {
        TRACE_PATH("radix sort, sorted already");
        copy_back(s, local, whole);
        return;
    }
    const bool needs_passes = whole.n >= REMAP_MIN_KEYS && linear_digit(found).bits > any->msd_bits;
    const repetition seen = needs_passes ? sampled_repetition(any, whole) : (repetition){0};
    if (local && needs_passes && quicksort_replaces_pass(local, whole, seen) && try_quicksort(local, whole))
        return;
    /* Two such passes never follow each other, since a sample can mislead every time. */
    const bool around_majority = seen.most > TINY_KEYS / 2 && !tables->around_majority;
    if (around_majority)
        choose_three_ways(&p, seen.commonest);
    else
        choose_digit(&p, found, any);
    assert(p.buckets <= (size_t)1 << any->msd_bits);
    TRACE_PATH("radix sort, MSD pass");
    if (tables->nested)
        TRACE_PATH("radix sort, nested MSD pass");
    parallel_for(s, local, p.shares, count_share, &p);
    place_buckets(p.shares, p.buckets, p.tables.positions, p.tables.offsets);
    assert(p.tables.offsets[p.buckets] == whole.n);
    if (is_last(p.top) && any->countable) {
        TRACE_PATH("radix sort, counting");
        parallel_for(s, local, p.shares, fill_share, &p);
        return;
    }
    parallel_for(s, local, p.shares, scatter_share, &p);
    tables->offsets += p.buckets + 1;
    tables->nested = true;
    tables->around_majority = around_majority;
    if (!is_last(p.top))
        sort_segments(s, local, swapped(whole), p.tables.offsets, p.buckets, around_majority);
    else
        copy_back(s, local, swapped(whole));
    *tables = p.tables;
}

static void radix_sort(const sorter *s, void *local, double_buffer whole)
{
    if (local && whole.n <= lsd_length(s))
        lsd_sort(s, local, whole);
    else
        msd_sort(s, local, whole);
}

const sort_method radix_method = {lay_out_local, lay_out_team, radix_sort, sort_short_segments};
