// The prefix of a tile, in one pass and in an order that timing cannot change.
//
// Tiles form groups of WARP. Within its group, a tile scans the totals before it in a fixed tree. Across groups it
// takes the nearest published prefix and adds the later groups' totals from left to right, which gives the same bits
// whichever prefix was nearest. Slots: two for each group (total, prefix), then one for each tile.

namespace impel_gpu {

constexpr int GROUP_WINDOW = 8;

template <class T>
struct PrefixStorage {
    u64 tile;
    Run<T> warps[WARPS];
};

// Tiles are taken by ticket, because launch order is not promised: a tile then waits only for ones that have started.
template <class T>
IMPEL_DEVICE u64 take_tile(const Args &a, PrefixStorage<T> &shared)
{
    if (thread_index() == 0)
        shared.tile = draw_ticket(a, a.head.tiles);
    block_barrier();
    return shared.tile;
}

template <int LANES, class T>
IMPEL_DEVICE Run<T> scan_lanes(const Args &a, Run<T> run)
{
    for (int distance = 1; distance < LANES; distance *= 2) {
        const Run<T> earlier = shuffle(run, lane_index() - distance);
        if (lane_index() >= distance)
            run = join(a, earlier, run);
    }
    return run;
}

// Sets `before` to the run of all earlier groups, if the glimpses of them are enough for that.
template <class T>
IMPEL_DEVICE bool join_groups(const Args &a, const Glimpse<T> &total, const Glimpse<T> &prefix, Run<T> &before)
{
    const lane_mask prefixes = ballot(prefix.whole(a));
    const lane_mask totals = ballot(total.whole(a));
    const lane_mask nearer = ~prefixes & (prefixes - 1);
    if (!prefixes || (nearer & ~totals))
        return false;
    int lane = count_ones(nearer);
    const Run<T> mine = lane_index() == lane ? prefix.run() : total.run();
    for (before = shuffle(mine, lane); lane-- > 0;)
        before = join(a, before, shuffle(mine, lane));
    return true;
}

// One warp calls this with the tile's total, and all its lanes get the run of all earlier tiles.
template <class T>
IMPEL_DEVICE Run<T> look_back(const Args &a, u64 tile, const Run<T> &own)
{
    const int lane = lane_index();
    const int place = int(tile % WARP);
    const u64 group = tile / WARP;
    const u64 tile_slots = 2 * (a.head.tiles / WARP);
    const bool closes_group = place == WARP - 1;
    if (lane == 0 && tile + 1 < a.head.tiles)
        publish(a, tile_slots + tile, own);

    Run<T> within = {};
    Run<T> before = {};
    bool needs_within = place > 0;
    bool needs_before = group > 0;
    while (needs_within || needs_before) {
        const bool watches_group = needs_before && lane < GROUP_WINDOW && u64(lane) < group;
        Glimpse<T> neighbour, total, prefix;
        neighbour.read(a, tile_slots + group * WARP + lane, needs_within && lane < place);
        total.read(a, 2 * (group - 1 - lane), watches_group);
        prefix.read(a, 2 * (group - 1 - lane) + 1, watches_group);
        if (needs_within && !ballot(lane < place && !neighbour.whole(a))) {
            needs_within = false;
            within = shuffle(scan_lanes<WARP>(a, neighbour.run()), place - 1);
            if (closes_group && lane == 0)
                publish(a, 2 * group, join(a, within, own));
        }
        needs_before = needs_before && !join_groups(a, total, prefix, before);
        if (needs_within || needs_before)
            spin_pause();
    }
    if (closes_group && lane == 0)
        publish(a, 2 * group + 1, join(a, before, join(a, within, own)));
    return join(a, before, within);
}

// The whole block calls this with each warp's total, and each warp gets the run of everything before it. By then all
// earlier tiles have read their input, so the output may overwrite it.
template <class T>
IMPEL_DEVICE Run<T> prefix_of_warp(const Args &a, PrefixStorage<T> &shared, u64 tile, const Run<T> &warp_total)
{
    const int lane = lane_index();
    if (lane == 0)
        shared.warps[warp_index()] = warp_total;
    block_barrier();
    if (warp_index() == 0) {
        const Run<T> through = scan_lanes<WARPS>(a, lane < WARPS ? shared.warps[lane] : Run<T>{});
        const Run<T> earlier = shuffle(through, lane - 1);
        const Run<T> before = look_back(a, tile, shuffle(through, WARPS - 1));
        if (lane < WARPS)
            shared.warps[lane] = lane ? join(a, before, earlier) : before;
    }
    block_barrier();
    return shared.warps[warp_index()];
}

} // namespace impel_gpu
