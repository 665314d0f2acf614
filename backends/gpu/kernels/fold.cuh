// A fold of the whole input in one launch. Each block folds a share, and the block that finishes last folds
// the blocks' results in their order. A kernel that includes this defines fold_span and combine for its type T.

#include "backends/gpu/kernels/length.cuh"
#include "backends/gpu/kernels/tile_status.cuh"

namespace impel_gpu {

template <class T>
struct Total {
    T value;
    bool started;

    IMPEL_DEVICE void add(const Args &a, const T &next)
    {
        value = started ? combine(a, value, next) : next;
        started = true;
    }
};

// Gives lane 0 the fold of the first `live` lanes.
template <class T>
IMPEL_DEVICE T fold_lanes(const Args &a, T value, int live)
{
    IMPEL_UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const T later = shuffle(value, lane_index() + distance);
        if (lane_index() + distance < live)
            value = combine(a, value, later);
    }
    return value;
}

template <class T>
struct FoldStorage {
    Total<T> warps[WARPS];
    bool last;
};

// Gives thread 0 the fold of the threads' totals. The threads that have started must come first in each warp, and the
// warps that have any must come first in the block.
template <class T>
IMPEL_DEVICE T fold_block(const Args &a, FoldStorage<T> &shared, Total<T> total)
{
    for (int level = 0;; level++) {
        total.value = fold_lanes(a, total.value, count_ones(ballot(total.started)));
        if (level == 1)
            return total.value;
        if (lane_index() == 0)
            shared.warps[warp_index()] = total;
        block_barrier();
        total = warp_index() == 0 && lane_index() < WARPS ? shared.warps[lane_index()] : Total<T>{};
    }
}

IMPEL_DEVICE u64 spans_per_warp(const Args &a)
{
    return HAS_LENGTH ? (a.launch.tiles + block_count() - 1) / block_count() : a.launch.spans_per_warp;
}

// Returns how many blocks have a share of the input. The others do nothing.
IMPEL_DEVICE unsigned folding_blocks(const Args &a)
{
    if (!HAS_LENGTH)
        return block_count();
    return a.launch.tiles ? unsigned((a.launch.tiles - 1) / spans_per_warp(a)) + 1 : 0;
}

template <bool VALUE>
struct Full {
};

// If the operator commutes, a block's warps take its spans in turns, and so keep fewer rows of DRAM open. An indexed
// function's span is only a few positions for each lane, so there the warps of the whole grid take turns.
template <class T>
IMPEL_DEVICE Total<T> fold_share(const Args &a)
{
    constexpr bool WHOLE_GRID = INDEXED && COMMUTATIVE;
    const u32 turns = WHOLE_GRID ? folding_blocks(a) * WARPS : COMMUTATIVE ? WARPS : 1;
    const u32 warp = block_index() * WARPS + warp_index(), turn = WHOLE_GRID ? warp : COMMUTATIVE ? warp_index() : 0;
    const u64 start = (warp - turn) * spans_per_warp(a) * WARP_SPAN;
    const u64 share_end = start + turns * spans_per_warp(a) * WARP_SPAN;
    const u64 end = share_end < a.launch.n ? share_end : a.launch.n;
    Total<T> total = {};
    u64 first = start + u64(turn) * WARP_SPAN;
    for (; first + WARP_SPAN <= end; first += u64(turns) * WARP_SPAN)
        fold_span(a, Full<true>(), first, WARP_SPAN, total);
    if (first < end)
        fold_span(a, Full<false>(), first, int(end - first), total);
    return total;
}

template <class T>
IMPEL_DEVICE Total<T> collect_blocks(const Args &a)
{
    Total<T> total = {};
    const unsigned each = (folding_blocks(a) + THREADS - 1) / THREADS;
    for (unsigned block = thread_index() * each; block < (thread_index() + 1) * each && block < folding_blocks(a);
         block++) {
        StatusSnapshot<T> partial;
        for (partial.read(a, block, true); !partial.is_ready(a); partial.read(a, block, true))
            spin_pause();
        total.add(a, partial.aggregate().value);
    }
    return total;
}

// Returns true in the one thread of the grid that has the result.
template <class T>
IMPEL_DEVICE bool fold_all(const Args &a, FoldStorage<T> &shared, T &result)
{
    if (HAS_LENGTH ? block_index() >= folding_blocks(a) : is_outside_window(a))
        return false;
    result = fold_block(a, shared, fold_share<T>(a));
    if (folding_blocks(a) > 1) {
        if (thread_index() == 0) {
            publish(a, block_index(), Aggregate<T>{result, HAS_VALUE});
            shared.last = draw_ticket(a, folding_blocks(a)) == folding_blocks(a) - 1;
        }
        block_barrier();
        if (!shared.last)
            return false;
        result = fold_block(a, shared, collect_blocks<T>(a));
    }
    return thread_index() == 0;
}

} // namespace impel_gpu
