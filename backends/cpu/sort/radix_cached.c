/* The radix sort of a stretch that fits the cache. */
#include "radix.h"

#include "../processor.h"

#include <string.h>

size_t cached_counts(size_t n)
{
    return (size_t)1 << smaller(CACHED_DIGIT_BITS, bits_of(n) + ONE_PASS_SPARE_BITS);
}

void count_digits(const radix_seat *seat, size_t n, const char *keys, digit d, uint32_t *counts)
{
    for (size_t done = 0; done < n; done += DIGIT_TILE) {
        const size_t count = smaller(DIGIT_TILE, n - done);
        seat->keys->digits(&seat->ranks, count, keys + done * seat->ranks.width[KEYS], d, seat->digits);
        seat->deals->tally(count, seat->digits, counts);
    }
}

static void count_afresh(const radix_seat *seat, stretch whole, digit d)
{
    memset(seat->counts, 0, sizeof *seat->counts << d.bits);
    count_digits(seat, whole.n, whole.at.column[KEYS], d, seat->counts);
}

static stretch pass(const sorter *s, const radix_seat *seat, stretch whole, digit d)
{
    count_afresh(seat, whole, d);
    seat->deals->starts((size_t)1 << d.bits, seat->counts);
    for (size_t done = 0; done < whole.n; done += DIGIT_TILE) {
        const size_t count = smaller(DIGIT_TILE, whole.n - done);
        const items from = items_from(s, whole.at, done);
        if (whole.n > DIGIT_TILE) /* else counting has left them there */
            seat->keys->digits(&seat->ranks, count, from.column[KEYS], d, seat->digits);
        seat->deals->deal(&seat->ranks, count, seat->digits, seat->counts, from, whole.other);
    }
    return moved(whole);
}

static void sort_tiny(const sorter *s, radix_seat *seat, stretch whole)
{
    uint32_t next[TINY_KEYS];
    for (uint32_t place = 0; place < TINY_KEYS; place++)
        next[place] = place;
    seat->keys->places(&seat->ranks, whole.n, whole.at.column[KEYS], seat->digits);
    seat->deals->deal(&seat->ranks, whole.n, seat->digits, next, whole.at, whole.other);
    bring_home(s, seat, moved(whole));
}

static void reverse(const sorter *s, radix_seat *seat, stretch whole)
{
    const items last = items_from(s, whole.at, whole.n - 1);
    const ptrdiff_t width = (ptrdiff_t)s->width[KEYS];
    moves->strided(whole.n, s->width[KEYS], whole.other.column[KEYS], width, last.column[KEYS], -width);
    bring_home(s, seat, moved(whole));
}

static void count_and_fill(const sorter *s, const radix_seat *seat, stretch whole, digit d)
{
    count_afresh(seat, whole, d);
    char *keys = (whole.away ? whole.other : whole.at).column[KEYS];
    for (size_t bucket = 0; bucket < (size_t)1 << d.bits; bucket++) {
        seat->keys->fill(&seat->ranks, seat->counts[bucket], keys, d.least + bucket);
        keys += seat->counts[bucket] * s->width[KEYS];
    }
}

/* The bits of key i that `d` and the digits above it cover. */
static uint64_t prefix_at(const radix_seat *seat, stretch whole, size_t i, digit d)
{
    return (seat->keys->rank(&seat->ranks, whole.at.column[KEYS] + i * seat->ranks.width[KEYS]) - d.least) >> d.shift;
}

/* The last position, going from `inside` by at most `room` steps of `direction`, whose key has the same prefix. */
static size_t end_of_tie(const radix_seat *seat, stretch whole, digit d, size_t inside, size_t direction, size_t room)
{
    const uint64_t prefix = prefix_at(seat, whole, inside, d);
    size_t reached = 0;
    size_t step = 1;
    for (; step <= room - reached && prefix_at(seat, whole, inside + direction * (reached + step), d) == prefix;
         step *= 2)
        reached += step;
    while (step /= 2)
        if (step <= room - reached && prefix_at(seat, whole, inside + direction * (reached + step), d) == prefix)
            reached += step;
    return inside + direction * reached;
}

/* Finishes items at home that are sorted by the digit `d` and all above it. */
static void settle_ties(const sorter *s, radix_seat *seat, stretch whole, digit d)
{
    for (size_t i = 1; (i = seat->keys->insert(&seat->ranks, i, whole.n, whole.at)) < whole.n;) {
        const size_t first = end_of_tie(seat, whole, d, i, SIZE_MAX, i);
        i = end_of_tie(seat, whole, d, i, 1, whole.n - 1 - i) + 1;
        sort_cached(s, seat, part_of(s, whole, first, i - first));
    }
}

/* A pass writes all over its room, which would miss the cache line by line. */
static void fetch_room(const sorter *s, stretch whole)
{
    for (size_t c = KEYS; c <= VALUES; c++)
        for (size_t offset = 0; offset < whole.n * s->width[c]; offset += 64)
            __builtin_prefetch(whole.other.column[c] + offset, 1, 2);
}

static void sort_by_passes(const sorter *s, radix_seat *seat, stretch whole, uint64_t least, unsigned bits)
{
    const unsigned length_bits = bits_of(whole.n - 1);
    const unsigned widest = (unsigned)smaller(CACHED_DIGIT_BITS, length_bits + ONE_PASS_SPARE_BITS);
    const bool once = bits <= widest || whole.n <= ONE_PASS_KEYS;
    const unsigned enough = once ? widest : (unsigned)smaller(2 * (size_t)widest, length_bits + TWO_PASS_SPARE_BITS);
    const unsigned sorted = (unsigned)smaller(bits, enough);
    const digit low = {least, bits - sorted, once ? sorted : sorted / 2};
    if (whole.away)
        fetch_room(s, whole);
    whole = pass(s, seat, whole, low);
    if (!once)
        whole = pass(s, seat, whole, (digit){least, low.shift + low.bits, sorted - low.bits});
    bring_home(s, seat, whole);
    if (low.shift)
        settle_ties(s, seat, whole.away ? moved(whole) : whole, low);
}

void sort_cached(const sorter *s, radix_seat *seat, stretch whole)
{
    if (whole.n <= TINY_KEYS) {
        sort_tiny(s, seat, whole);
        return;
    }
    const survey found = seat->keys->survey(&seat->ranks, whole.n, whole.at.column[KEYS]);
    const unsigned bits = bits_of(found.greatest - found.least);
    if (!found.falls)
        bring_home(s, seat, whole);
    else if (!found.rises && seat->rank_is_all)
        reverse(s, seat, whole);
    else if (seat->rank_is_all && bits <= CACHED_DIGIT_BITS && whole.n >> bits >= 8)
        count_and_fill(s, seat, whole, (digit){found.least, 0, bits});
    else
        sort_by_passes(s, seat, whole, found.least, bits);
}
