// Reduction in one launch. Each warp folds a contiguous share of the input, and the block that finishes last folds the
// blocks' results in their order.

namespace impel_gpu {

struct Total {
    Row value;
    bool started;

    IMPEL_DEVICE void add(const Args &a, const Row &next)
    {
        value = started ? combine(a, value, next) : next;
        started = true;
    }
};

// Lane 0 gets the fold of the first `live` lanes.
IMPEL_DEVICE Row fold_lanes(const Args &a, Row value, int live)
{
    IMPEL_UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Row later = shuffle(value, lane_index() + distance);
        if (lane_index() + distance < live)
            value = combine(a, value, later);
    }
    return value;
}

// With an operator that commutes each lane keeps a total of its own; otherwise only lane 0's counts.
template <bool FULL>
IMPEL_DEVICE void fold_span(const Args &a, u64 first, int left, Total &total)
{
    Span span;
    fetch_span<FULL>(a, first, left, span);
    IMPEL_UNROLL_ROUNDS
    for (int r = 0; r < ROUNDS; r++) {
        const int at = offset_in_span(r);
        Total part = {};
        IMPEL_UNROLL
        for (int k = 0; k < VECTOR; k++)
            if (FULL || at + k < left)
                part.add(a, input(a, first + at + k, span.cells[r][k]));
        if (!COMMUTATIVE)
            part.value = fold_lanes(a, part.value, FULL ? WARP : count_ones(ballot(part.started)));
        if (part.started && (COMMUTATIVE || lane_index() == 0))
            total.add(a, part.value);
    }
}

struct ReduceStorage {
    Total warps[WARPS];
    bool last;
};

// Thread 0 gets the fold of the threads' totals. In each warp those that have started come first, as do such warps.
IMPEL_DEVICE Row fold_block(const Args &a, ReduceStorage &shared, Total total)
{
    for (int level = 0;; level++) {
        total.value = fold_lanes(a, total.value, count_ones(ballot(total.started)));
        if (level == 1)
            return total.value;
        if (lane_index() == 0)
            shared.warps[warp_index()] = total;
        block_barrier();
        total = warp_index() == 0 && lane_index() < WARPS ? shared.warps[lane_index()] : Total{};
    }
}

IMPEL_DEVICE Total fold_share(const Args &a)
{
    Total total = {};
    u64 first = (u64(block_index()) * WARPS + warp_index()) * a.head.limit * WARP_SPAN;
    const u64 share_end = first + a.head.limit * WARP_SPAN;
    const u64 end = share_end < a.head.n ? share_end : a.head.n;
    for (; first + WARP_SPAN <= end; first += WARP_SPAN)
        fold_span<true>(a, first, WARP_SPAN, total);
    if (first < end)
        fold_span<false>(a, first, int(end - first), total);
    return total;
}

IMPEL_DEVICE Total collect_blocks(const Args &a)
{
    Total total = {};
    const unsigned each = (block_count() + THREADS - 1) / THREADS;
    for (unsigned block = thread_index() * each; block < (thread_index() + 1) * each && block < block_count();
         block++) {
        Glimpse<Row> partial;
        for (partial.read(a, block, true); !partial.whole(a); partial.read(a, block, true))
            spin_pause();
        total.add(a, partial.run().value);
    }
    return total;
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_BLOCK_SHARED(ReduceStorage, shared);
    Row result = fold_block(a, shared, fold_share(a));
    if (block_count() > 1) {
        if (thread_index() == 0) {
            publish(a, block_index(), Run<Row>{result, HAS_VALUE});
            shared.last = draw_ticket(a, block_count()) == block_count() - 1;
        }
        block_barrier();
        if (!shared.last)
            return;
        result = fold_block(a, shared, collect_blocks(a));
    }
    if (thread_index() == 0)
        put_one(a, 0, HAS_INIT ? combine(a, initial(a), result) : result);
}

} // namespace impel_gpu
