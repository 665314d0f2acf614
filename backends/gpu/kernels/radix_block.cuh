// The whole radix sort in one block. The keys lie still in shared memory while the passes move their positions.

namespace impel_gpu {

struct BlockStorage {
    Bits keys[TILE];
    u16 order[TILE];
    WarpCounters counters;
    u32 sums[RADIX_WARPS];
};

// In each of `rows` rows this thread has the element at from[row], which is to go to first + row * WARP.
struct Share {
    int first, rows;
    u32 from[ROUNDS];
};

IMPEL_DEVICE void run_pass(const Args &a, BlockStorage &shared, Share &share, int pass)
{
    u32 digits[ROUNDS];
    shared.counters.clear_own();
    warp_barrier();
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        digits[r] = r < share.rows ? digit_of(ordered(shared.keys[share.from[r]]), pass) : 0;
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (r < share.rows)
            shared_add(shared.counters.own() + digits[r], 1);
    block_barrier();
    const u32 digit = digit_at_rank(a, thread_index(), pass);
    shared.counters.start_at(digit, sum_below_digit(shared.counters.total(digit), shared.sums));
    block_barrier();
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (r < share.rows)
            shared.order[take_place_in_order(shared.counters.own(), digits[r])] = u16(share.from[r]);
    block_barrier();
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (r < share.rows)
            share.from[r] = shared.order[share.first + r * WARP];
}

template <class T>
IMPEL_DEVICE void move_share(const Share &share, int n, const T *from, T *to)
{
    T moved[ROUNDS];
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (r < share.rows && share.first + r * WARP < n)
            moved[r] = from[share.from[r]];
    block_barrier();
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (r < share.rows && share.first + r * WARP < n)
            to[share.first + r * WARP] = moved[r];
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_BLOCK_SHARED(BlockStorage, shared);
    Bits *const keys = memory_at<Bits>(a, KEYS_WORD);
    const int n = int(a.head.n), rows = (n + THREADS - 1) / THREADS;
    Share share = {warp_index() * rows * WARP + lane_index(), rows};
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++) {
        const int i = r * THREADS + thread_index();
        shared.keys[i] = i < n ? keys[i] : padding(a);
        share.from[r] = share.first + r * WARP;
    }
    block_barrier();
    IMPEL_ROLLED
    for (int pass = 0; pass < PASSES; pass++)
        run_pass(a, shared, share, pass);
    move_share(share, n, shared.keys, keys);
    if (HAS_VALUES)
        move_share(share, n, memory_at<Value>(a, VALUES_WORD), memory_at<Value>(a, VALUES_WORD));
}

} // namespace impel_gpu
