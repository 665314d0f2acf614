// The binary search. Every needle takes the same number of steps, so the elements that the first steps look at form a
// tree. It is stored in Eytzinger order: the root is node 1, and node k has the children 2k and 2k + 1. A block keeps
// the top of the tree in shared memory.
//
// In a long range each deeper node would take a cache line of its own. For many needles, an earlier launch therefore
// packs more of the tree into a table, which then stays in the cache.
//
// Each warp takes a share of consecutive needles. While their results rise in small steps, as those of sorted needles
// do, it first looks just past its last result.

#include "backends/gpu/kernels/length.cuh"
#include "backends/gpu/kernels/search.h"

namespace impel_gpu {

typedef Conditional<OPTIONS.wide != 0, u64, u32>::type Position;
constexpr int SPARE_BITS = 64 - 8 * sizeof(Position);

struct SearchStorage {
    Sorted top[OPTIONS.top_nodes];
};

// Halves the candidates, which run from some position to `span` past it, and returns how far the upper half lies from
// the lower. It works with `span` because their number, which is one more, might overflow.
IMPEL_DEVICE Position halve(Position &span)
{
    const Position half = span - span / 2;
    span /= 2;
    return half;
}

IMPEL_DEVICE void fill_tree(const Args &a, Sorted *tree, int steps, int first, int stride)
{
    for (int node = 1 + first; node < 1 << steps; node += stride) {
        Position span = Position(a.params.length), low = 0;
        for (int bit = 62 - leading_zeros(node); bit >= 0; bit--)
            low += halve(span) * (node >> bit & 1);
        tree[node] = read_Sorted(a, low + halve(span) - 1);
    }
}

struct Needles {
    Needle of[ROUNDS];
};

// A thread searches for several needles at once, so that their loads are in flight together.
struct Searches {
    Needles needles;
    Position low[ROUNDS], span;
    u32 nodes[ROUNDS];

    IMPEL_DEVICE void start(Position length)
    {
        span = length;
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++) {
            low[r] = 0;
            nodes[r] = 1;
        }
    }

    // Takes one step for each needle. look(node, position) returns the element to compare with.
    template <class Look>
    IMPEL_DEVICE void step(const Args &a, Look look)
    {
        const Position half = halve(span);
        Sorted probes[ROUNDS];
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++)
            probes[r] = look(nodes[r], low[r] + half - 1);
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++) {
            const bool beyond = less(a, probes[r], needles.of[r]);
            low[r] += beyond ? half : 0;
            nodes[r] = 2 * nodes[r] + beyond;
        }
    }

    IMPEL_DEVICE void finish(const Args &a)
    {
        while (span)
            step(a, [&](u32, Position at) { return read_Sorted(a, at); });
    }
};

// This holds the candidates among which a warp expects its next needles. Their number is a power of two, and a multiple
// of WARP. The span is 0 if the warp has no such guess.
struct Guess {
    Position low, span;
};

// Returns whether the guess held for all the warp's needles. A result at an end of the candidates proves nothing,
// unless the range ends there too. Each lane loads one of the elements that the first steps look at, so the warp waits
// for memory once.
IMPEL_DEVICE bool search_near(const Args &a, Searches &s, Guess guess)
{
    const Position stride = guess.span / WARP + 1;
    const Sorted own = read_Sorted(a, guess.low + stride * (lane_index() ? lane_index() : 1) - 1);
    s.span = stride - 1;
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++) {
        int lane = 0;
        IMPEL_UNROLL
        for (int half = WARP / 2; half > 0; half /= 2)
            lane += less(a, shuffle(own, lane + half), s.needles.of[r]) ? half : 0;
        s.low[r] = guess.low + stride * lane;
    }
    s.finish(a);
    bool missed = false;
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        missed |= (s.low[r] == guess.low && s.low[r] != 0) ||
                  (s.low[r] == guess.low + guess.span && s.low[r] != Position(a.params.length));
    return !ballot(missed);
}

IMPEL_DEVICE void search_everywhere(const Args &a, const SearchStorage &shared, Searches &s)
{
    s.start(Position(a.params.length));
    int steps = 0;
    IMPEL_ROLLED
    for (; steps < int(a.params.top_steps); steps++)
        s.step(a, [&](u32 node, Position) { return shared.top[node]; });
    IMPEL_ROLLED
    for (; steps < int(a.params.table_steps); steps++)
        s.step(a, [&](u32 node, Position) { return ((const Sorted *)a.params.table)[node]; });
    s.finish(a);
}

// Expects the next needles to go on from the last one, with room to advance twice as far as these did. That is worth a
// try if it leaves fewer candidates than the top of the tree does.
IMPEL_DEVICE Guess guess_after(const Args &a, const Searches &s)
{
    const Position length = Position(a.params.length), last = shuffle(s.low[ROUNDS - 1], WARP - 1);
    const Position advance = last - shuffle(s.low[0], 0);
    if (advance >= length >> a.params.top_steps >> 2)
        return {};
    const Position low = last - (last != 0), span = ~Position(0) >> (leading_zeros(2 * advance + WARP) - SPARE_BITS);
    return span > length ? Guess{} : Guess{span < length - low ? low : length - span, span};
}

// The positions of a span that lie past the end repeat its first needle.
IMPEL_DEVICE Needles read_needles(const Args &a, u64 first)
{
    Needles needles;
    const int left = elements_from(a, first);
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        needles.of[r] = read_Needle(a, first + (offset_in_span(r) < left ? offset_in_span(r) : 0));
    return needles;
}

IMPEL_DEVICE void search_span(const Args &a, const SearchStorage &shared, u64 first, Searches &s, Guess &guess)
{
    const int left = elements_from(a, first);
    if (!guess.span || !search_near(a, s, guess))
        search_everywhere(a, shared, s);
    struct Found {
        u64 c0;
    };
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (offset_in_span(r) < left)
            put_one(a, first + offset_in_span(r), Found{s.low[r]});
    if (!OPTIONS.is_short)
        guess = guess_after(a, s);
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(Args a)
{
    read_length(a);
    IMPEL_BLOCK_SHARED(SearchStorage, shared);
    if (a.params.only_fills_table)
        return fill_tree(a, (Sorted *)a.params.table, int(a.params.table_steps),
                         block_index() * THREADS + thread_index(), block_count() * THREADS);
    if (a.params.table_steps >= a.params.top_steps)
        for (int node = 1 + thread_index(); node < 1 << a.params.top_steps; node += THREADS)
            shared.top[node] = ((const Sorted *)a.params.table)[node];
    else
        fill_tree(a, shared.top, int(a.params.top_steps), thread_index(), THREADS);
    block_barrier();
    const u64 share = (a.launch.tiles + block_count() - 1) / block_count() * WARP_SPAN;
    u64 first = (u64(block_index()) * WARPS + warp_index()) * share;
    const u64 end = first + share < a.launch.n ? first + share : a.launch.n;
    if (first >= end)
        return;
    // The next needles load while these are searched for.
    Needles next = read_needles(a, first);
    for (Guess guess = {}; first < end; first += WARP_SPAN) {
        Searches s = {next};
        if (first + WARP_SPAN < end)
            next = read_needles(a, first + WARP_SPAN);
        search_span(a, shared, first, s, guess);
    }
}

} // namespace impel_gpu
