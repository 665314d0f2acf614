// The stable sort of each segment within a tile. Segments keep their positions, so where two neighbouring runs meet,
// only the one segment that lies in both needs merging.

#include "backends/gpu/kernels/merge_sort_data.cuh"
#include "backends/gpu/kernels/order_test.cuh"

namespace impel_gpu {

constexpr u32 ALL_JOINED = (1U << (ITEMS - 1)) - 1;

// Finds the segments of this thread's items, in the tile from `start` to `stop`. Bit k of the result is clear if a
// segment ends after item k.
IMPEL_DEVICE u32 find_segments(const Args &a, SortStorage &shared, const Extent &extent, u64 start, u64 stop)
{
    const u64 first = start + thread_index() * ITEMS, end = least(first + ITEMS, stop);
    const u64 count = a.params.segment_count;
    const auto end_of = [&](u64 s) { return offset_at(a, s + 1) - extent.base; };
    if (first >= stop) {
        shared.bounds[thread_index()] = {0, 0};
        return 0;
    }
    u64 s = ThreadSearch<>()(u64(0), count - 1, [&](u64 k) { return end_of(k) <= first; });
    Segment segment = {offset_at(a, s) - extent.base, end_of(s)};
    shared.bounds[thread_index()] = {u16(greatest(segment.begin, start) - start),
                                     u16(least(segment.end, stop) - start)};
    if (first == start)
        shared.first = segment;
    u32 joined = ALL_JOINED;
    while (segment.end < end) {
        joined &= ~(1U << int(segment.end - first - 1));
        // This skips empty segments.
        s += 1 + gallop(count - s - 2, [&](u64 k) { return end_of(s + 1 + k) <= segment.end; });
        segment = {segment.end, end_of(s)};
    }
    if (end == stop)
        shared.last = segment;
    return joined;
}

IMPEL_DEVICE void record_longest(SortStorage &shared)
{
    int longest = shared.bounds[thread_index()].end - shared.bounds[thread_index()].begin;
    IMPEL_UNROLL
    for (int distance = 1; distance < WARP; distance *= 2)
        longest = greatest(longest, shuffle(longest, lane_index() ^ distance));
    if (lane_index() == 0)
        shared.longest[warp_index()] = u16(longest);
}

// Sorts a thread's items by odd-even transposition, which is stable. Items k and k + 1 are compared only if bit k of
// `joined` is set.
IMPEL_DEVICE void sort_own(const Args &a, Item *own, u32 joined)
{
    Item items[ITEMS];
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++)
        items[k] = own[k];
    IMPEL_ROLLED
    for (int round = 0; round < ITEMS; round += 2) {
        IMPEL_UNROLL
        for (int pair = 0; pair < ITEMS - 1; pair++) {
            const int k = pair < ITEMS / 2 ? 2 * pair : 2 * (pair - ITEMS / 2) + 1;
            const Item x = items[k], y = items[k + 1];
            const bool swaps = (joined >> k & 1) && less(a, y, x);
            items[k] = pick(swaps, y, x);
            items[k + 1] = pick(swaps, x, y);
        }
    }
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++)
        own[k] = items[k];
}

// Merges the threads' sorted items, level by level. Once no segment is longer than a run, none crosses two of the runs'
// ends, so one last level can merge at all of those ends.
IMPEL_DEVICE void merge_levels(const Args &a, SortStorage &shared, int count)
{
    const int thread = thread_index();
    int longest = SEGMENTED ? 0 : count;
    IMPEL_UNROLL
    for (int w = 0; SEGMENTED && w < WARPS; w++)
        longest = greatest(longest, int(shared.longest[w]));
    IMPEL_ROLLED
    for (int half = 1; half * ITEMS < count; half *= 2) {
        const bool last = SEGMENTED && longest <= half * ITEMS;
        const int leader = thread & (last ? -half : -2 * half), second = last ? leader : leader + half;
        int begin = (second - half) * ITEMS, end = least((second + half) * ITEMS, count);
        if (SEGMENTED && second * ITEMS < end) {
            begin = greatest(begin, int(shared.bounds[second].begin));
            end = least(end, int(shared.bounds[second].end));
        }
        if (!merge_staged(a, shared.stage, begin, second * ITEMS, end, thread - leader, last ? THREADS : 2 * half))
            shared.inconsistent = true;
        if (last)
            break;
    }
}

IMPEL_DEVICE void sort_staged(const Args &a, SortStorage &shared, int count, u32 joined)
{
    const int own = count - thread_index() * ITEMS;
    Item *items = shared.stage.items + thread_index() * ITEMS;
    if (thread_index() < TESTED_PAIRS && own > 0)
        test_order(a, items[0], items[least(own, ITEMS) - 1]);
    if (!SEGMENTED && own >= ITEMS)
        sort_own(a, items, ALL_JOINED);
    else if (own > 1)
        sort_own(a, items, joined & ((1U << (least(own, ITEMS) - 1)) - 1));
    merge_levels(a, shared, count);
}

// Stores each segment in the buffer that its first pass reads. Only a tile's first and last segment can need passes.
IMPEL_DEVICE void store_tile(const Args &a, SortStorage &shared, const Extent &extent, u64 start, int count)
{
    const Segment first = SEGMENTED ? shared.first : Segment{0, extent.n}, last = SEGMENTED ? shared.last : first;
    const int begin = first.spare_before(0) ? int(least(first.end - start, u64(count))) : 0;
    const int end = last.spare_before(0) ? greatest(int(greatest(last.begin, start) - start), begin) : count;
    IMPEL_ROLLED
    for (int part = 0, from = 0; from < count; part++) {
        const int to = part == 0 ? begin : part == 1 ? end : count;
        unstage_items(buffer_at(a, extent, part != 1, start + from), shared.stage.items + from, to - from);
        from = to;
    }
    if (SEGMENTED && extent.tiles > 1 && thread_index() == 0)
        pass_state_of(a)->first_segments()[start / STRIDE] = first;
}

IMPEL_DEVICE void sort_tile(const Args &a, SortStorage &shared, const Extent &extent, u64 start)
{
    const int count = int(least(extent.n - start, u64(STRIDE)));
    const Buffer source = buffer_at(a, extent, false, start);
    stage_items<ITEMS>(shared.stage.items, source, count);
    const u32 joined = SEGMENTED ? find_segments(a, shared, extent, start, start + count) : ALL_JOINED;
    if (SEGMENTED)
        record_longest(shared);
    if (thread_index() == 0)
        shared.inconsistent = false;
    IMPEL_AWAIT_COPIES();
    block_barrier();
    sort_staged(a, shared, count, joined);
    block_barrier();
    // If `less` is inconsistent, any order is acceptable, so the tile is reloaded and no element is lost.
    if (shared.inconsistent) {
        IMPEL_ROLLED
        for (int i = thread_index(); i < count; i += THREADS)
            load_item(shared.stage.items[i], source, i);
        block_barrier();
    }
    store_tile(a, shared, extent, start, count);
    block_barrier();
}

} // namespace impel_gpu
