// Compaction. Each warp packs what it keeps in shared memory, and then stores that in whole lines. A thread with one
// item stores it itself, which lets an element be larger than shared memory would allow.

namespace impel_gpu {

constexpr bool STAGED = ROUNDS * VECTOR > 1;

struct SelectStorage {
    PrefixStorage<u64> prefixes;
    Row kept[STAGED ? TILE : 1];
};

// Calls put(rank, row) for each element that this thread keeps, and returns how many the warp keeps.
template <bool FULL, class Put>
IMPEL_DEVICE int rank_span(const Args &a, u64 first, int left, Put put)
{
    Span span;
    fetch_span<FULL>(a, first, left, span);
    int total = 0;
    // Two rounds share each scan, in the halves of a word.
    IMPEL_UNROLL_ROUNDS
    for (int pair = 0; pair < ROUNDS; pair += 2) {
        bool keeps[2][VECTOR];
        u32 counts = 0;
        IMPEL_UNROLL
        for (int item = 0; item < 2 * VECTOR; item++) {
            const int half = item / VECTOR, k = item % VECTOR, at = offset_in_span(pair + half) + k;
            keeps[half][k] =
                pair + half < ROUNDS && (FULL || at < left) && flag(a, first + at, span.cells[pair + half][k]);
            counts += u32(keeps[half][k]) << 16 * half;
        }
        u32 through = counts;
        IMPEL_UNROLL
        for (int distance = 1; distance < WARP; distance *= 2) {
            const u32 earlier = shuffle(through, lane_index() - distance);
            through += lane_index() >= distance ? earlier : 0;
        }
        const u32 all = shuffle(through, WARP - 1);
        IMPEL_UNROLL
        for (int half = 0; half < 2; half++) {
            int rank = total + int((through - counts) >> 16 * half & 0xffff);
            IMPEL_UNROLL
            for (int k = 0; k < VECTOR; k++)
                if (keeps[half][k])
                    put(rank++, input(a, first + offset_in_span(pair + half) + k, span.cells[pair + half][k]));
            total += int(all >> 16 * half & 0xffff);
        }
    }
    return total;
}

struct Keeper {
    Row *staged;
    Row &own;
    int &own_rank;

    IMPEL_DEVICE void operator()(int rank, const Row &row) const
    {
        if (STAGED) {
            staged[rank] = row;
        } else {
            own = row;
            own_rank = rank;
        }
    }
};

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_BLOCK_SHARED(SelectStorage, shared);
    for (u64 turn = block_index(); turn < a.head.tiles; turn += block_count()) {
        const u64 tile = take_tile(a, shared.prefixes);
        const u64 first = tile * TILE + warp_index() * WARP_SPAN;
        const int left = elements_from(a, first);
        Row own;
        int own_rank = WARP_SPAN;
        const Keeper keeper = {shared.kept + (STAGED ? warp_index() * WARP_SPAN : 0), own, own_rank};
        const int count = STAGED && left >= WARP_SPAN ? rank_span<true>(a, first, left, keeper)
                                                      : rank_span<false>(a, first, left, keeper);

        const u64 before = prefix_of_warp(a, shared.prefixes, tile, Run<u64>{u64(count), HAS_VALUE}).value;
        const int room = before >= a.head.limit               ? 0
                         : a.head.limit - before < u64(count) ? int(a.head.limit - before)
                                                              : count;
        if (STAGED) {
            for (int rank = lane_index() - int(before % WARP); rank < room; rank += WARP)
                if (rank >= 0)
                    put_one(a, before + rank, keeper.staged[rank]);
        } else if (own_rank < room) {
            put_one(a, before + own_rank, own);
        }
        if (tile + 1 == a.head.tiles && thread_index() == THREADS - 1)
            report_count(a, before + count);
    }
}

} // namespace impel_gpu
