// The radix sort's first kernel: it counts the digits of all passes, and clears the chain of Head::limit bytes.

namespace impel_gpu {

struct CountStorage {
    u32 counters[PASSES * RADIX * COPIES];
    bool is_first;
};

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_LAUNCH_SHARED(CountStorage, shared);
    Ledger *const ledger = memory_at<Ledger>(a, LEDGER_WORD);
    const Bits first_key = *memory_at<Bits>(a, KEYS_WORD);
    for (int i = thread_index(); i < PASSES * RADIX * COPIES; i += THREADS)
        shared.counters[i] = 0;
    clear_totals(a, (u64 *)ledger, sizeof(Ledger) / 8, shared.is_first);

    u128 *const chain = (u128 *)((char *)ledger + LEDGER_BYTES);
    for (u64 i = u64(block_index()) * THREADS + thread_index(); i < a.head.limit / 16; i += block_count() * THREADS)
        store_word(chain + i, u128{});

    u32 *const own = shared.counters + thread_index() % COPIES;
    visit_share(a, [&](const Row &row) {
        IMPEL_UNROLL
        for (int pass = 0; pass < PASSES; pass++)
            shared_add(own + (pass * RADIX + digit_of(ordered(row.c0), pass)) * COPIES, 1);
    });

    await_cleared_totals(a);
    for (int i = thread_index(); i < PASSES * RADIX; i += THREADS) {
        const int pass = i / RADIX;
        const u32 digit = i % RADIX, count = sum_of_copies(shared.counters + i * COPIES, COPIES);
        if (count)
            fetch_add(&ledger->totals[pass][digit_at_rank(a, digit, pass)], count);
        if (ballot(count && digit != digit_of(ordered(first_key), pass)) && lane_index() == 0)
            ledger->varies.of_pass[pass] = 1;
    }
}

} // namespace impel_gpu
