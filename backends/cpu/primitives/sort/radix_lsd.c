/* This is the radix sort of items that fit the cache. */
#include "backends/cpu/primitives/sort/radix.h"

#include <assert.h>
#include <string.h>

size_t lsd_counts(size_t n, bool with_simd)
{
    return ((size_t)1 << smaller(LSD_DIGIT_BITS, bits_of(n) + ONE_PASS_SPARE_BITS)) +
           (with_simd ? smaller(SIMD_MAX_BUCKETS, 2 * (n / SIMD_BUCKET_KEYS)) : 0);
}

void count_digits(const radix_local *local, size_t n, const char *keys, digit d, uint32_t *counts, uintptr_t soon)
{
    const size_t width = local->encoding.width[KEYS];
    for (size_t done = 0; done < n; done += DIGIT_TILE) {
        const size_t count = smaller(DIGIT_TILE, n - done);
        local->keys->digits(&local->encoding, count, keys + done * width, d, local->digits);
        loops->scatters->count_digits(count, local->digits, counts, soon + done * width, width);
    }
}

/* Counts the keys in each bucket, and prefetches the alternate buffer. The scatter will write all over that buffer, and
 * would otherwise miss the cache line by line. */
static void count_buckets(const radix_local *local, double_buffer whole, digit d, uint32_t *counts)
{
    assert(counts + buckets_of(d) <= local->counts + local->count_room);
    memset(counts, 0, buckets_of(d) * sizeof *counts);
    count_digits(local, whole.n, whole.current.column[KEYS], d, counts, (uintptr_t)whole.alternate.column[KEYS]);
}

/* Scatters items that count_buckets has counted, and leaves in `counts` where each bucket ends. */
static double_buffer scatter_counted(const sorter *s, const radix_local *local, double_buffer whole, digit d,
                                     uint32_t *counts)
{
    loops->scatters->starts(buckets_of(d), counts);
    for (size_t done = 0; done < whole.n; done += DIGIT_TILE) {
        const size_t count = smaller(DIGIT_TILE, whole.n - done);
        const items from = items_from(s, whole.current, done);
        if (whole.n > DIGIT_TILE) /* The digits of a single tile are still there from counting. */
            local->keys->digits(&local->encoding, count, from.column[KEYS], d, local->digits);
        loops->scatters->scatter(&local->encoding, count, local->digits, counts, from, whole.alternate);
    }
    return swapped(whole);
}

static double_buffer pass(const sorter *s, const radix_local *local, double_buffer whole, digit d)
{
    count_buckets(local, whole, d, local->counts);
    return scatter_counted(s, local, whole, d, local->counts);
}

static void enumeration_sort(const sorter *s, radix_local *local, double_buffer whole)
{
    uint32_t next[TINY_KEYS];
    TRACE_PATH("radix sort, enumeration");
    for (uint32_t target = 0; target < TINY_KEYS; target++)
        next[target] = target;
    local->keys->count_smaller(&local->encoding, whole.n, whole.current.column[KEYS], local->digits);
    loops->scatters->scatter(&local->encoding, whole.n, local->digits, next, whole.current, whole.alternate);
    copy_back(s, local, swapped(whole));
}

static void counting_sort(const sorter *s, const radix_local *local, double_buffer whole, digit d)
{
    TRACE_PATH("radix sort, counting in the cache");
    count_buckets(local, whole, d, local->counts);
    char *keys = (whole.ends_in_alternate ? whole.alternate : whole.current).column[KEYS];
    for (size_t bucket = 0; bucket < buckets_of(d); bucket++) {
        local->keys->fill(&local->encoding, local->counts[bucket], keys, d.least + bucket);
        keys += local->counts[bucket] * s->width[KEYS];
    }
}

/* Returns the bits of key i that `d` and the digits above it cover. */
static uint64_t prefix_at(const radix_local *local, double_buffer whole, size_t i, digit d)
{
    const uint64_t radix_key =
        local->keys->radix_key(&local->encoding, whole.current.column[KEYS] + i * local->encoding.width[KEYS]);
    return ((d.remapped ? local->keys->remap(radix_key, d.pivot) : radix_key) - d.least) >> d.shift;
}

/* Returns the last position whose key has the same prefix, going from `inside` by at most `room` steps of
 * `direction`. */
static size_t end_of_tie(const radix_local *local, double_buffer whole, digit d, size_t inside, size_t direction,
                         size_t room)
{
    const uint64_t prefix = prefix_at(local, whole, inside, d);
    size_t reached = 0;
    size_t step = 1;
    for (; step <= room - reached && prefix_at(local, whole, inside + direction * (reached + step), d) == prefix;
         step *= 2)
        reached += step;
    while (step /= 2)
        if (step <= room - reached && prefix_at(local, whole, inside + direction * (reached + step), d) == prefix)
            reached += step;
    return inside + direction * reached;
}

/* Finishes items that are in their destination and sorted by the digit `d` and all above it. */
static void sort_ties(const sorter *s, radix_local *local, double_buffer whole, digit d)
{
    for (size_t i = 1; (i = local->keys->insert(&local->encoding, i, whole.n, whole.current)) < whole.n;) {
        const size_t first = end_of_tie(local, whole, d, i, SIZE_MAX, i);
        i = end_of_tie(local, whole, d, i, 1, whole.n - 1 - i) + 1;
        TRACE_PATH("radix sort, long tie");
        lsd_sort(s, local, part_of(s, whole, first, i - first));
    }
}

static void fetch_values(const sorter *s, double_buffer whole)
{
    for (size_t offset = 0; offset < whole.n * s->width[VALUES]; offset += 64) {
        __builtin_prefetch(whole.current.column[VALUES] + offset, 0, 2);
        __builtin_prefetch(whole.alternate.column[VALUES] + offset, 1, 2);
    }
}

static void sort_by_passes(const sorter *s, radix_local *local, double_buffer whole, digit all)
{
    const unsigned length_bits = bits_of(whole.n - 1);
    const unsigned widest = (unsigned)smaller(LSD_DIGIT_BITS, length_bits + ONE_PASS_SPARE_BITS);
    const bool once = all.bits <= widest || whole.n <= ONE_PASS_KEYS;
    const unsigned enough = once ? widest : (unsigned)smaller(2 * (size_t)widest, length_bits + TWO_PASS_SPARE_BITS);
    const digit sorted = top_bits(all, enough);
    const digit high = top_bits(sorted, once ? enough : (sorted.bits + 1) / 2);
    digit low = sorted;
    low.bits -= high.bits;
    if (whole.ends_in_alternate)
        fetch_values(s, whole);
    if (low.bits) {
        TRACE_PATH("radix sort, two LSD passes");
        whole = pass(s, local, whole, low);
    }
    whole = pass(s, local, whole, high);
    copy_back(s, local, whole);
    if (!is_last(sorted))
        sort_ties(s, local, whole.ends_in_alternate ? swapped(whole) : whole, sorted);
}

/* Returns the narrowest top digit that leaves at most SIMD_BUCKET_KEYS keys in the mean bucket. */
static digit simd_digit(size_t n, digit all)
{
    const size_t least = n / SIMD_BUCKET_KEYS;
    const digit top = top_bits(all, bits_of(least));
    return buckets_of(top) > least ? top : top_bits(all, bits_of(least) + 1);
}

static bool takes_one_pass(double_buffer whole, digit all)
{
    return all.bits <= smaller(LSD_DIGIT_BITS, bits_of(whole.n));
}

/* Returns whether the SIMD insertion sort can be used and is worth it. It is needless where one pass sorts the keys. */
static bool suits_simd_insertion(const radix_local *local, double_buffer whole, digit all)
{
    return local->simd && whole.n >= SIMD_MIN_KEYS && !takes_one_pass(whole, all) &&
           buckets_of(simd_digit(whole.n, all)) <= SIMD_MAX_BUCKETS &&
           local->keys->are_canonical(whole.n, whole.current.column[KEYS]);
}

static void sort_oversized(const sorter *s, radix_local *local, double_buffer whole, const uint32_t *ends,
                           size_t oversized)
{
    simd_insertion_loop *simd = local->simd;
    local->simd = NULL; /* Its counts are in use. */
    whole.ends_in_alternate = false;
    for (size_t first = 0; oversized; first = *ends++) {
        if (*ends - first > SIMD_REACH + 1) {
            lsd_sort(s, local, part_of(s, whole, first, *ends - first));
            TRACE_PATH("radix sort, oversized bucket");
            oversized -= *ends - first;
        }
    }
    local->simd = simd;
}

/* Sorts by one pass and the SIMD insertion sort. Returns false, with nothing moved, if the keys are spread too
 * unevenly. */
static bool sort_by_simd_insertion(const sorter *s, radix_local *local, double_buffer whole, digit all)
{
    const digit top = simd_digit(whole.n, all);
    uint32_t *counts = local->counts + local->count_room - buckets_of(top);
    count_buckets(local, whole, top, counts);
    const size_t oversized = is_last(top) ? 0 : loops->scatters->oversized(buckets_of(top), counts, SIMD_REACH + 1);
    if (oversized > whole.n / SIMD_OVERSIZED_DIVISOR)
        return false;
    if (is_last(top)) {
        copy_back(s, local, scatter_counted(s, local, whole, top, counts));
        return true;
    }
    whole = scatter_counted(s, local, whole, top, counts);
    sort_oversized(s, local, whole, counts, oversized);
    TRACE_PATH("radix sort, SIMD insertion");
    local->simd(&local->encoding, local->floating, whole.n, whole.current.column[KEYS], whole.alternate.column[KEYS]);
    copy_back(s, local, swapped(whole));
    return true;
}

bool try_quicksort(const radix_local *local, double_buffer whole)
{
    char *const buffers[2] = {whole.current.column[KEYS], whole.alternate.column[KEYS]};
    if (!local->quicksort || !local->keys->are_canonical(whole.n, buffers[0]))
        return false;
    TRACE_PATH("radix sort, vector quicksort");
    local->quicksort->sort(&local->encoding, local->floating, whole.n, buffers, buffers[whole.ends_in_alternate]);
    return true;
}

static bool fits_network(const radix_local *local, size_t n)
{
    return local->quicksort && n * local->encoding.width[KEYS] <= local->quicksort->network_bytes;
}

size_t sort_short_segments(void *context, double_buffer first, const uint64_t *offsets, size_t count, size_t longest)
{
    const radix_local *local = context;
    size_t taken = 0;
    for (; taken < smaller(count, SHORT_SEGMENTS); taken++) {
        const size_t n = offsets[taken + 1] - offsets[taken];
        if (n > longest || !fits_network(local, n))
            break;
    }
    const char *keys = first.current.column[KEYS];
    while (taken && !local->keys->are_canonical(offsets[taken] - offsets[0], keys))
        taken /= 4;
    if (!taken)
        return 0;
    TRACE_PATH("radix sort, short segments");
    /* In place, a masked load waits for the last segment's masked store, although they share no key. That costs more
     * than a copy if the segments are shorter than a cache line. */
    const size_t bytes = (offsets[taken] - offsets[0]) * local->encoding.width[KEYS];
    if (taken > 1 && bytes <= taken * 64 && !first.ends_in_alternate)
        keys = memcpy(first.alternate.column[KEYS], keys, bytes);
    local->quicksort->sort_segments(&local->encoding, local->floating, taken, offsets, keys,
                                    (first.ends_in_alternate ? first.alternate : first.current).column[KEYS]);
    return taken;
}

/* The passes are slow on keys that repeat, since each count waits for the one before. The quicksort is done with such a
 * key as soon as it is a pivot. */
static bool favours_quicksort(const radix_local *local, double_buffer whole, key_range found)
{
    const bool one_pass = takes_one_pass(whole, linear_digit(found));
    const bool many_narrow = local->encoding.width[KEYS] == 4 && whole.n > NARROW_QUICKSORT_KEYS && !one_pass;
    if (fits_network(local, whole.n / QUICKSORT_NETWORKS) ||
        (quicksort_outruns_passes(local) && (whole.n <= QUICKSORT_KEYS || many_narrow)))
        return true;
    return local->quicksort && whole.n >= REPEATS_MIN_KEYS && !one_pass &&
           sampled_repetition(local, whole).repeats >= QUICKSORT_REPEATS;
}

static void sort_unordered(const sorter *s, radix_local *local, double_buffer whole, key_range found)
{
    if (favours_quicksort(local, whole, found) && try_quicksort(local, whole))
        return;
    const digit all = spreading_digit(local, whole, found);
    if (suits_simd_insertion(local, whole, all) && sort_by_simd_insertion(s, local, whole, all))
        return;
    if (takes_one_pass(whole, all) || !quicksort_outruns_passes(local) || !try_quicksort(local, whole))
        sort_by_passes(s, local, whole, all);
}

void lsd_sort(const sorter *s, radix_local *local, double_buffer whole)
{
    if (fits_network(local, whole.n) && try_quicksort(local, whole))
        return;
    if (whole.n <= TINY_KEYS) {
        enumeration_sort(s, local, whole);
        return;
    }
    const key_range found = local->keys->find_range(&local->encoding, whole.n, whole.current.column[KEYS]);
    const unsigned bits = bits_of(found.greatest - found.least);
    if (!found.falls) {
        TRACE_PATH("radix sort, sorted already");
        copy_back(s, local, whole);
    } else if (!found.rises && local->countable) {
        TRACE_PATH("radix sort, reversed");
        copy_back(s, local, reversed(s, whole));
    } else if (local->countable && bits <= LSD_DIGIT_BITS && whole.n >> bits >= COUNTING_SORT_REPEATS) {
        counting_sort(s, local, whole, linear_digit(found));
    } else {
        sort_unordered(s, local, whole, found);
    }
}
