// The radix sort's first kernel. It counts the digits of all passes at once, and clears Onesweep's tile statuses.

#include "backends/gpu/kernels/block_histogram.cuh"
#include "backends/gpu/kernels/radix_keys.cuh"

namespace impel_gpu {

constexpr int COPIES = OPTIONS.copies;

struct CountStorage {
    u32 counters[PASSES * RADIX * COPIES];
    bool is_first;
};

// After an odd number of passes the keys would end in the spare buffer, unless they start there. If a sample expects
// that, this kernel copies them as it reads them, which costs less than a further pass. Every warp takes the same
// sample.
IMPEL_DEVICE bool expects_odd_passes(const Args &a, Bits first_key)
{
    const Bits key = memory_at<Bits>(a.params.keys.own)[a.launch.n / WARP * (lane_index() + 1) - 1];
    bool odd = false;
    IMPEL_UNROLL
    for (int pass = 0; pass < PASSES; pass++)
        odd ^= ballot(digit_of(ordered(key), pass) != digit_of(ordered(first_key), pass)) != 0;
    return odd;
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    if (is_skipped(a))
        return;
    IMPEL_LAUNCH_SHARED(CountStorage, shared);
    PassState *const pass_state = memory_at<PassState>(a.params.pass_state);
    const Bits first_key = *memory_at<Bits>(a.params.keys.own);
    const bool copies_keys =
        PASSES > 1 && !a.params.values.own && a.launch.n >= WARP && expects_odd_passes(a, first_key);
    for (int i = thread_index(); i < PASSES * RADIX * COPIES; i += THREADS)
        shared.counters[i] = 0;
    clear_totals(a, (u64 *)pass_state, sizeof(PassState) / 8, shared.is_first);

    const u64 status_bytes = a.params.keys.spare - a.params.pass_state - RADIX_PASS_STATE_BYTES;
    u128 *const statuses = (u128 *)((char *)pass_state + RADIX_PASS_STATE_BYTES);
    for (u64 i = u64(block_index()) * THREADS + thread_index(); i < status_bytes / 16; i += block_count() * THREADS)
        store_word(statuses + i, u128{});

    u32 *const own = shared.counters + thread_index() % COPIES;
    const auto count_digits = [&](const Element &element) {
        IMPEL_UNROLL
        for (int pass = 0; pass < PASSES; pass++)
            shared_add(own + (pass * RADIX + digit_of(ordered(element.c0), pass)) * COPIES, 1);
    };
    visit_share(a, count_digits, [&](u64 position, const auto &cells) {
        typedef Word<sizeof cells> Vector;
        if (copies_keys)
            store_word((Vector *)((Bits *)a.params.keys.spare + position), member_at<Vector>(cells, 0));
    });

    await_cleared_totals(a);
    if (copies_keys && thread_index() == 0)
        pass_state->keys_copied = 1;
    for (int i = thread_index(); i < PASSES * RADIX; i += THREADS) {
        const int pass = i / RADIX;
        const u32 digit = i % RADIX, count = sum_of_copies(shared.counters + i * COPIES, COPIES);
        if (count)
            fetch_add(&pass_state->totals[pass][digit_at_rank(a, digit, pass)], count);
        if (ballot(count && digit != digit_of(ordered(first_key), pass)) && lane_index() == 0)
            pass_state->varies.of_pass[pass] = 1;
    }
}

} // namespace impel_gpu
