// The first kernel of a binned scatter. A Row is an index and a value.

namespace impel_gpu {

constexpr u32 FEW_BINS = 4;

struct BinStorage {
    Filed records[TILE];
    u64 shifts[RADIX]; // from a place in the tile to one in its bin
    u32 counters[RADIX];
    u32 sums[RADIX_WARPS];
    u32 length, neighbours, bins_used;
    u32 shift; // read anew, or the compiler would keep each record's bin in a register that it does not have
};

IMPEL_DEVICE void read_records(const Args &a, u64 first, Record (&records)[ROUNDS])
{
    Cell cells[ROUNDS];
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        cells[r] = fetch_one(a, first + offset_in_span(0) + r * WARP);
    u64 highest = 0;
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++) {
        const u64 i = first + offset_in_span(0) + r * WARP;
        records[r] = {NOWHERE};
        if (MASKED && !flag(a, i, cells[r]))
            continue;
        const Row row = input(a, i, cells[r]);
        records[r] = {row.c0 < u32(a.head.limit) ? u32(row.c0) : NOWHERE, row.c1};
        highest = row.c0 > highest ? row.c0 : highest;
    }
    if (highest >= a.head.limit)
        report_fault(a.head, highest, a.head.limit);
}

// Whether half of a sample of the tile lies next to the element before it, or all of it in a few bins.
IMPEL_DEVICE bool has_locality(const Args &a, BinStorage &shared, u32 sample)
{
    const u32 step = sample - shuffle(sample, lane_index() - 1);
    const u32 neighbours = count_ones(ballot(sample != NOWHERE && step + NEAR <= 2 * NEAR));
    if (lane_index() == 0)
        shared_add(&shared.neighbours, neighbours);
    if (sample != NOWHERE && shared_add(&shared.counters[bin_of(a, sample)], 1) == 0)
        shared_add(&shared.bins_used, 1);
    block_barrier();
    return shared.neighbours >= THREADS / 2 || shared.bins_used <= FEW_BINS;
}

IMPEL_DEVICE void file_records(const Args &a, BinStorage &shared, const Record (&records)[ROUNDS])
{
    IMPEL_UNROLL
    for (int r = 1; r < ROUNDS; r++) // the first was the sample
        if (records[r].index != NOWHERE)
            shared_add(&shared.counters[bin_of(a, records[r].index)], 1);
    block_barrier();
    const u32 count = has_digit() ? shared.counters[thread_index()] : 0;
    const u64 start = count ? fetch_add(fill_of(a, thread_index()), count) : 0;
    const u32 first_place = sum_below_digit(count, shared.sums);
    if (has_digit())
        shared.counters[thread_index()] = first_place;
    if (thread_index() == RADIX - 1) {
        shared.length = first_place + count;
        shared.shift = u32(a.head.words[SHIFT_WORD]);
    }
    block_barrier();
    const u32 shift = shared.shift;
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (records[r].index != NOWHERE)
            shared.records[shared_add(&shared.counters[records[r].index >> shift], 1)] = bit_cast<Filed>(records[r]);
    if (has_digit())
        shared.shifts[thread_index()] = start - first_place;
    block_barrier();
    const u32 length = shared.length;
    IMPEL_PRAGMA(unroll 4)
    for (u32 place = thread_index(); place < length; place += THREADS) {
        const Filed filed = shared.records[place];
        const Record record = bit_cast<Record>(filed);
        const u32 bin = bin_of(a, record.index);
        const u64 at = shared.shifts[bin] + place;
        if (at < a.head.words[CAPACITY_WORD])
            records_of(a, bin)[at] = filed;
        else
            *target_at(a, record.index) = record.value;
    }
}

IMPEL_DEVICE void file_tile(const Args &a, BinStorage &shared, u64 tile)
{
    Record records[ROUNDS];
    read_records(a, tile * TILE + warp_index() * WARP_SPAN, records);
    if (has_digit())
        shared.counters[thread_index()] = 0;
    if (thread_index() == 0)
        shared.neighbours = shared.bins_used = 0;
    block_barrier();
    if (has_locality(a, shared, records[0].index))
        store_records(a, records);
    else
        file_records(a, shared, records);
}

IMPEL_DEVICE void store_last_tile(const Args &a, u64 first)
{
    for (u64 i = first + thread_index(); i < a.head.n; i += THREADS) {
        const Cell cell = fetch_one(a, i);
        if (MASKED && !flag(a, i, cell))
            continue;
        const Row row = input(a, i, cell);
        bool ok = true;
        if (in_range(a.head, row.c0, a.head.limit, ok))
            *target_at(a, u32(row.c0)) = row.c1;
    }
}

// There is a block for each tile.
IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_LAUNCH_SHARED(BinStorage, shared);
    if (block_index() < a.head.n / TILE)
        file_tile(a, shared, block_index());
    else
        store_last_tile(a, u64(block_index()) * TILE);
}

} // namespace impel_gpu
