// What all kernels share. It builds on the prelude, which codegen/prelude.h describes.
//
// A block works on one tile at a time, and each warp on one span of that tile. A thread takes VECTOR consecutive
// elements in each of ROUNDS rounds, and these are its items. A warp's vectors lie side by side, so every access is
// coalesced.

#include "backends/gpu/kernels/elements.cuh"

namespace impel_gpu {

constexpr int WARP = IMPEL_WARP;
constexpr int WARPS = THREADS / WARP;
constexpr int WARP_SPAN = WARP * VECTOR * ROUNDS;
constexpr int TILE = WARPS * WARP_SPAN;

// Only a task's last tile is partial. Where that tile has code of its own, its long loops are not unrolled, which saves
// compile time.
#define IMPEL_PRAGMA(text) _Pragma(#text)
#define IMPEL_UNROLL_ROUNDS IMPEL_PRAGMA(unroll(FULL || ROUNDS <= 4 ? ROUNDS : 1))

IMPEL_DEVICE int lane_index()
{
    return thread_index() % WARP;
}

IMPEL_DEVICE int warp_index()
{
    return thread_index() / WARP;
}

IMPEL_DEVICE lane_mask lanes_below(int lane)
{
    return ((lane_mask)1 << lane) - 1;
}

// Returns where this thread's vector of a round starts within its warp's span.
IMPEL_DEVICE int offset_in_span(int round)
{
    return (round * WARP + lane_index()) * VECTOR;
}

// Returns how many elements there are from `first` on, but at most one more than a span.
IMPEL_DEVICE int elements_from(const Args &a, u64 first)
{
    return first >= a.launch.n ? 0 : a.launch.n - first > WARP_SPAN ? WARP_SPAN + 1 : int(a.launch.n - first);
}

template <class T>
constexpr int WORDS_IN = (sizeof(T) + 3) / 4;

// Returns another lane's value. `lane` is taken modulo the warp's width.
template <class T>
IMPEL_DEVICE T shuffle(const T &mine, int lane)
{
    u32 words[WORDS_IN<T>];
    words[WORDS_IN<T> - 1] = 0;
    memcpy(words, &mine, sizeof mine);
    IMPEL_UNROLL_WORDS
    for (int k = 0; k < WORDS_IN<T>; k++)
        words[k] = shuffle_word(words[k], lane & (WARP - 1));
    return member_at<T>(words, 0);
}

// Returns the inclusive prefix sum across the warp. It is valid in the first LANES lanes.
template <int LANES = WARP, class T>
IMPEL_DEVICE T sum_through_lane(T mine)
{
    IMPEL_UNROLL
    for (int distance = 1; distance < LANES; distance *= 2) {
        const T earlier = shuffle(mine, lane_index() - distance);
        mine += lane_index() >= distance ? earlier : 0;
    }
    return mine;
}

// Returns how many of `count` elements, from position `first` on, lie below `limit`.
IMPEL_DEVICE int room_for(int count, u64 first, u64 limit)
{
    return first >= limit ? 0 : limit - first < u64(count) ? int(limit - first) : count;
}

IMPEL_DEVICE Cell fetch_one(const Args &a, u64 i)
{
    Cell one[1];
    fetch(a, i, one);
    return one[0];
}

// A thread's cells are wrapped in a struct. The compiler would merge a bare array with that of a loop that is not
// unrolled, and keep both in memory.
struct Span {
    Cell cells[ROUNDS][VECTOR];
};

// Returns how many of this thread's items lie in the first `count` positions of its warp's span. They are always its
// first items.
IMPEL_DEVICE int items_within(int count)
{
    const int present = count < 0 ? 0 : count < WARP_SPAN ? count : WARP_SPAN;
    const int last_round = present % (WARP * VECTOR) - lane_index() * VECTOR;
    return present / (WARP * VECTOR) * VECTOR + (last_round < 0 ? 0 : last_round < VECTOR ? last_round : VECTOR);
}

// An ItemMask has a bit for each of a thread's items.
typedef typename Conditional<(ROUNDS * VECTOR > 32), u64, u32>::type ItemMask;

IMPEL_DEVICE ItemMask first_items(int count)
{
    return count < int(8 * sizeof(ItemMask)) ? (ItemMask(1) << count) - 1 : ~ItemMask(0);
}

IMPEL_DEVICE u32 round_of(ItemMask mask, int round)
{
    return u32(mask >> round * VECTOR) & ((1U << VECTOR) - 1);
}

// Loads this thread's part of the warp's span at `first`, of which `left` elements exist. The other cells are zero.
template <bool FULL>
IMPEL_DEVICE void fetch_span(const Args &a, u64 first, int left, Span &span)
{
    if (!FULL)
        span = {};
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (FULL || offset_in_span(r) + VECTOR <= left)
            fetch(a, first + offset_in_span(r), span.cells[r]);
    if (FULL || left >= WARP_SPAN || left % VECTOR == 0)
        return;
    // At most one vector is partial, so the code for it stands here once and not in every round.
    const int whole = left - left % VECTOR;
    IMPEL_UNROLL
    for (int k = 0; k < VECTOR - 1; k++) {
        const Cell cell = whole + k < left ? fetch_one(a, first + whole + k) : Cell();
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++)
            span.cells[r][k] = pick(offset_in_span(r) == whole, cell, span.cells[r][k]);
    }
}

// Loads a span for a kernel that treats whole and partial spans alike. A whole span takes a path without conditions, so
// that all its loads are in flight at once.
IMPEL_DEVICE void fetch_any_span(const Args &a, u64 first, int left, Span &span)
{
    if (ROUNDS * VECTOR > 1 && left >= WARP_SPAN)
        fetch_span<true>(a, first, left, span);
    else
        fetch_span<false>(a, first, left, span);
}

// Returns whether the launch belongs to a fallback that has proved needless. The kernels that a fallback uses, those of
// the copy, the radix sort and the reduction by key, ask this first.
IMPEL_DEVICE bool is_skipped(const Args &a)
{
    return a.launch.skip && *a.launch.skip;
}

IMPEL_DEVICE bool is_outside_window(const Args &a)
{
    return block_index() < a.launch.blocks_before || block_index() + a.launch.blocks_after >= block_count();
}

// Reports the full length of a compacted output, which may exceed its capacity.
IMPEL_DEVICE void report_count(const Args &a, u64 count, u64 capacity)
{
    if (a.launch.count)
        *a.launch.count = count;
    // No call reads the count of a replayed graph, so there an overflow is reported as a fault.
    if (a.launch.replayed && count > capacity)
        report_fault(a.launch, count - 1, capacity);
    else if (!a.launch.replayed)
        a.launch.report->produced = count;
}

// Returns the next of `count` tickets. One thread of a block calls it. Whoever draws the last ticket resets the counter
// for the next launch.
IMPEL_DEVICE u64 draw_ticket(const Args &a, u64 count)
{
    if (count == 1)
        return 0;
    const u64 ticket = fetch_add(a.launch.state + TICKET_WORD, 1);
    if (ticket == count - 1)
        store_relaxed(a.launch.state + TICKET_WORD, 0);
    return ticket;
}

} // namespace impel_gpu
