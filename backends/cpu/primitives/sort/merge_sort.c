/* This is the stable merge sort. A thread sorts depth first, so that the lower levels stay in its caches. A team has
 * each thread sort some shares, and then merges them level by level, with every merge cut into equal parts. */
#include "backends/cpu/primitives/sort/comparison.h"

#include <string.h>

size_t merge_shares(const sorter *s, size_t n)
{
    const size_t worth = larger(s->threads, n / MERGE_KEYS_PER_THREAD);
    return (size_t)1 << bits_of(smaller(s->threads * SHARES_PER_THREAD, worth) - 1);
}

static void merge_long(const merger *m, span a, span b, span out)
{
    span rest[2] = {a, b};
    for (size_t done = 0; done < out.n; done += MERGE_PIECE) {
        span piece[2];
        take_front(m, rest, smaller(MERGE_PIECE, out.n - done), piece, rest);
        merge_spans(m, 1, piece[0], piece[1], span_part(out, done, 0));
    }
}

bool keeps_direction(const merger *m, double_buffer whole, bool falling)
{
    /* The first few keys are enough to show most disorder. */
    for (size_t i = 1, count = 0; i < whole.n; i += count) {
        count = smaller(i > 1 ? SUB_MERGES : 8, whole.n - i);
        if (memchr(each_precedes(m, span_of(&whole.current, i, count), span_of(&whole.current, i - 1, count)), !falling,
                   count))
            return false;
    }
    return true;
}

INLINED void move_by_ranks(size_t n, const unsigned char *ranks, const char *from, char *to, size_t width)
{
    for (size_t i = 0; i < n; i++)
        memcpy(to + (i / 8 * 8 + ranks[i]) * width, from + i * width, width);
}

/* Does the work of a leaf's first three levels, for as many items as it returns. */
static size_t sort_octets(const sorter *s, const merger *m, double_buffer leaf)
{
    const size_t n = m->function ? leaf.n / 8 * 8 : 0;
    if (n)
        m->function->octets(n, leaf.current.column[KEYS], leaf.alternate.column[KEYS], m->sides, m->bound);
    if (s->width[VALUES])
        WITH_CONSTANT(s->width[VALUES], move_by_ranks, n, m->sides, leaf.current.column[VALUES],
                      leaf.alternate.column[VALUES]);
    return n;
}

static double_buffer sort_leaf(const sorter *s, const merger *m, double_buffer leaf)
{
    if (leaf.n >= SUB_MERGES && keeps_direction(m, leaf, false)) {
        TRACE_PATH("merge sort, sorted leaf");
        return leaf;
    }
    if (leaf.n >= SUB_MERGES && keeps_direction(m, leaf, true)) {
        TRACE_PATH("merge sort, reversed leaf");
        return reversed(s, leaf);
    }
    const size_t in_octets = sort_octets(s, m, leaf);
    for (unsigned level = 0; (size_t)1 << level < leaf.n; level++, leaf = swapped(leaf)) {
        const size_t length = (size_t)1 << level;
        const size_t first = length < 8 ? in_octets : 0;
        const size_t pairs = (leaf.n - first) >> (level + 1);
        const size_t paired = first + 2 * length * pairs;
        const size_t middle = smaller(paired + length, leaf.n);
        if (pairs)
            merge_spans(m, pairs, span_of(&leaf.current, first, length), span_of(&leaf.current, first + length, length),
                        span_of(&leaf.alternate, first, 0));
        if (paired < leaf.n)
            merge_spans(m, 1, span_of(&leaf.current, paired, middle - paired),
                        span_of(&leaf.current, middle, leaf.n - middle), span_of(&leaf.alternate, paired, 0));
    }
    return leaf;
}

/* Returns the same items, with the other of the two buffers as their destination. */
static double_buffer retargeted(double_buffer whole)
{
    whole.ends_in_alternate = !whole.ends_in_alternate;
    return whole;
}

static void sort_serially(const sorter *s, comparison_local *local, double_buffer whole)
{
    /* The engine needs a longer leaf, to have many sub-merges. */
    if (whole.n <= (local->merge.loop ? LEAF_KEYS : MERGE_PIECE)) {
        copy_back(s, local, sort_leaf(s, &local->merge, whole));
        return;
    }
    const size_t half = align_up(whole.n / 2, LEAF_KEYS / 8);
    sort_serially(s, local, retargeted(part_of(s, whole, 0, half)));
    sort_serially(s, local, retargeted(part_of(s, whole, half, whole.n - half)));
    const double_buffer halves = whole.ends_in_alternate ? whole : swapped(whole);
    const span both = span_of(&halves.current, 0, whole.n);
    if (precedes(&local->merge, both, half, both, half - 1))
        merge_long(&local->merge, span_part(both, 0, half), span_part(both, half, whole.n - half),
                   span_of(&halves.alternate, 0, whole.n));
    else
        copy_back(s, local, halves);
}

typedef struct team_sort {
    const sorter *s;
    double_buffer whole;
    size_t shares;
    span *sources;
} team_sort;

static void sort_share(void *context, void *local, size_t k)
{
    const team_sort *t = context;
    t->s->method->sort(t->s, local, share_of(t->s, t->whole, t->shares, k));
}

static void merge_share(void *context, void *local, size_t k)
{
    const team_sort *t = context;
    const span *sources = t->sources + 2 * k;
    merge_long(&((comparison_local *)local)->merge, sources[0], sources[1],
               span_of(&t->whole.alternate, share_start(t->whole.n, t->shares, k), sources[0].n + sources[1].n));
}

/* Finds the inputs of each share. Each cut starts from the one before it, so that no element is lost or doubled
 * whatever the comparator does. */
static void cut_level(const team_sort *t, const merger *m, size_t shares_in_span)
{
    const size_t n = t->whole.n;
    for (size_t first = 0; first < t->shares; first += 2 * shares_in_span) {
        span rest[2];
        for (size_t side = 0; side < 2; side++) {
            const size_t start = share_start(n, t->shares, first + side * shares_in_span);
            rest[side] = span_of(&t->whole.current, start,
                                 share_start(n, t->shares, first + (side + 1) * shares_in_span) - start);
        }
        for (size_t k = first; k < first + 2 * shares_in_span; k++)
            take_front(m, rest, share_of(t->s, t->whole, t->shares, k).n, t->sources + 2 * k, rest);
    }
}

static void sort_in_parallel(const sorter *s, double_buffer whole)
{
    const size_t shares = merge_shares(s, whole.n);
    const unsigned levels = bits_of(shares - 1);
    team_sort t = {s, levels % 2 ? retargeted(whole) : whole, shares, ((comparison_team *)s->team)->sources};
    TRACE_PATH("merge sort, by the team");
    parallel_for(s, NULL, t.shares, sort_share, &t);
    if (t.whole.ends_in_alternate)
        t.whole = swapped(t.whole);
    for (size_t shares_in_span = 1; shares_in_span < t.shares; shares_in_span *= 2) {
        cut_level(&t, &((comparison_local *)(void *)s->locals)->merge, shares_in_span);
        parallel_for(s, NULL, t.shares, merge_share, &t);
        t.whole = swapped(t.whole);
    }
}

void merge_sort(const sorter *s, comparison_local *local, double_buffer whole)
{
    if (local)
        sort_serially(s, local, whole);
    else
        sort_in_parallel(s, whole);
}
