// The second kernel of a binned scatter.

namespace impel_gpu {

// A bin's capacity is whole tiles.
IMPEL_DEVICE void drain_tile(const Args &a, u32 tile)
{
    const u32 tiles_in_bin = u32(a.head.words[CAPACITY_WORD] / TILE), bin = tile / tiles_in_bin;
    const u64 fill = *fill_of(a, bin), first = u64(tile % tiles_in_bin) * TILE + thread_index();
    if (first >= fill)
        return;
    if (a.head.words[AHEAD_WORD]) {
        const u32 shift = u32(a.head.words[SHIFT_WORD]), share = ((1U << shift) / tiles_in_bin + 1);
        const u64 from = (u64(bin + a.head.words[AHEAD_WORD] - 1) << shift) + u64(tile % tiles_in_bin) * share;
        for (u32 k = thread_index() * NEAR * 2; k < share && from + k < a.head.limit; k += THREADS * NEAR * 2)
            prefetch(target_at(a, u32(from + k)));
    }
    Record records[ROUNDS];
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++) {
        records[r].index = NOWHERE;
        if (first + r * THREADS < fill)
            records[r] = bit_cast<Record>(read_once(records_of(a, bin) + first + r * THREADS));
    }
    store_records(a, records);
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    for (u32 tile = block_index(); tile < a.head.tiles; tile += block_count())
        drain_tile(a, tile);
}

} // namespace impel_gpu
