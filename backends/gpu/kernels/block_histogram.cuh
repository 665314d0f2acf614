// What the histogram kernels share. Each block counts its share of the input in a private histogram in shared memory,
// and adds that to the totals in global memory.

#include "backends/gpu/kernels/tile.cuh"

namespace impel_gpu {

// Calls visit(element) for this block's share of the input, and loaded(position, cells) for each vector that it loads.
template <class Visit, class Loaded>
IMPEL_DEVICE void visit_share(const Args &a, Visit visit, Loaded loaded)
{
    const u64 whole_tiles = a.launch.n / TILE;
    for (u64 tile = block_index(); tile < whole_tiles; tile += block_count()) {
        const u64 first = tile * TILE + warp_index() * WARP_SPAN;
        Span span;
        fetch_span<true>(a, first, WARP_SPAN, span);
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++) {
            loaded(first + offset_in_span(r), span.cells[r]);
            IMPEL_UNROLL
            for (int k = 0; k < VECTOR; k++)
                visit(input(a, first + offset_in_span(r) + k, span.cells[r][k]));
        }
    }
    const u64 stride = u64(block_count()) * THREADS;
    for (u64 i = whole_tiles * TILE + u64(block_index()) * THREADS + thread_index(); i < a.launch.n; i += stride) {
        const Cell one[1] = {fetch_one(a, i)};
        loaded(i, one);
        visit(input(a, i, one[0]));
    }
}

template <class Visit>
IMPEL_DEVICE void visit_share(const Args &a, Visit visit)
{
    visit_share(a, visit, [](u64, const auto &) {});
}

// Returns the sum of a counter's copies, whose number is a power of two. Each thread starts at another copy, which
// avoids bank conflicts.
IMPEL_DEVICE u32 sum_of_copies(const u32 *first, u32 copies)
{
    u32 sum = 0;
    for (u32 c = 0; c < copies; c++)
        sum += first[(c + thread_index()) & (copies - 1)];
    return sum;
}

// The block that starts first clears the totals, which saves a launch. It announces that in the state's first status.
// The whole block calls this, and it has a barrier.
IMPEL_DEVICE void clear_totals(const Args &a, u64 *totals, u32 words, bool &is_first)
{
    if (thread_index() == 0)
        is_first = draw_ticket(a, block_count()) == 0;
    block_barrier();
    if (!is_first)
        return;
    for (u32 i = thread_index(); i < words; i += THREADS)
        totals[i] = 0;
    device_fence();
    block_barrier();
    if (thread_index() == 0)
        store_relaxed(a.launch.state + FIRST_STATUS_WORD, u64(a.launch.epoch) << 34);
}

// Waits until the totals are clear. The whole block calls this, and it ends in a barrier.
IMPEL_DEVICE void await_cleared_totals(const Args &a)
{
    if (thread_index() == 0) {
        while (load_relaxed(a.launch.state + FIRST_STATUS_WORD) >> 34 != a.launch.epoch)
            spin_pause();
        device_fence();
    }
    block_barrier();
}

} // namespace impel_gpu
