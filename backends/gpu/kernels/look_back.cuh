// The prefix of a tile, in one pass and in an order that timing cannot change.
//
// Tiles form groups of WARP. Within its group, a tile scans the totals before it in a fixed tree. Across groups it
// takes the nearest published prefix and adds the later groups' totals from left to right, which gives the same bits
// whichever prefix was nearest. Slots: two for each group (total, prefix), then one for each tile.

namespace impel_gpu {

constexpr int GROUP_WINDOW = 4;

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

// A block has no loads in flight while it scans and waits. So each warp asks the cache for the span Head::words[1]
// elements on, which keeps the memory busy and lets a later tile find its input near.
IMPEL_DEVICE void prefetch_later_span(const Args &a, u64 first)
{
    const u64 later = first + a.head.words[1];
    if (a.head.words[1] && later + WARP_SPAN <= a.head.n && lane_index() == 0)
        prefetch_cells(a, later, WARP_SPAN);
}

// Each of the first LANES lanes gets the run of the lanes up to it. Two votes settle all flags, so only values move.
template <int LANES, class T>
IMPEL_DEVICE Run<T> scan_lanes(const Args &a, const Run<T> &own)
{
    if constexpr (IS_COUNT<T>)
        return {sum_through_lane<LANES>(own.value), 0};
    const int lane = lane_index(), to_top = WARP - 1 - lane;
    // In these masks this lane is the top bit, and `values` has only the lanes from the nearest cut on.
    const lane_mask cuts = ballot(own.flags & CUT) << to_top;
    const lane_mask values =
        ballot(own.flags & HAS_VALUE) << to_top & ~lanes_below(cuts ? 63 - leading_zeros(cuts) : 0);
    T value = own.value;
    IMPEL_UNROLL
    for (int distance = 1; distance < LANES; distance *= 2) {
        const Run<T> earlier = {shuffle(value, lane - distance),
                                values << distance >> (WARP - distance) ? HAS_VALUE : 0U};
        const Run<T> later = {value, values >> (WARP - distance) ? HAS_VALUE : 0U};
        value = pick(lane >= distance, join(a, earlier, later).value, value);
    }
    return {value, (values ? HAS_VALUE : 0U) | (cuts ? CUT : 0U)};
}

// The run of the earlier tiles in the same group, whose slots start at `first_slot`.
template <class T>
IMPEL_DEVICE Run<T> await_neighbours(const Args &a, u64 first_slot, int place)
{
    const bool watches = lane_index() < place;
    Glimpse<T> neighbour;
    IMPEL_ROLLED
    for (;; spin_pause()) {
        neighbour.read(a, first_slot + lane_index(), watches);
        if (!ballot(watches && !neighbour.whole(a)))
            return shuffle(scan_lanes<WARP>(a, neighbour.run()), place - 1);
    }
}

// The run of all earlier groups. Lane k watches the group k + 1 back.
template <class T>
IMPEL_DEVICE Run<T> await_groups(const Args &a, u64 group)
{
    const bool watches = lane_index() < GROUP_WINDOW && u64(lane_index()) < group;
    Glimpse<T> total, prefix;
    lane_mask nearer; // than the nearest prefix
    IMPEL_ROLLED
    for (;; spin_pause()) {
        total.read(a, 2 * (group - 1 - lane_index()), watches);
        prefix.read(a, 2 * (group - 1 - lane_index()) + 1, watches);
        const lane_mask prefixes = ballot(prefix.whole(a));
        const lane_mask totals = ballot(total.whole(a));
        nearer = ~prefixes & (prefixes - 1);
        if (prefixes && !(nearer & ~totals))
            break;
    }
    int lane = count_ones(nearer);
    const Run<T> mine = lane_index() == lane ? prefix.run() : total.run();
    Run<T> before = shuffle(mine, lane);
    IMPEL_ROLLED
    while (lane-- > 0)
        before = join(a, before, shuffle(mine, lane));
    return before;
}

// One warp calls this with the tile's total, and all its lanes get the run of all earlier tiles.
template <class T>
IMPEL_DEVICE Run<T> look_back(const Args &a, u64 tile, const Run<T> &own)
{
    const int place = int(tile % WARP);
    const u64 group = tile / WARP;
    const u64 tile_slots = 2 * (a.head.tiles / WARP);
    const bool closes_group = place == WARP - 1 && lane_index() == 0;
    if (lane_index() == 0 && tile + 1 < a.head.tiles)
        publish(a, tile_slots + tile, own);
    const Run<T> within = place > 0 ? await_neighbours<T>(a, tile_slots + group * WARP, place) : Run<T>{};
    const Run<T> group_total = closes_group ? join(a, within, own) : Run<T>{};
    if (closes_group)
        publish(a, 2 * group, group_total);
    const Run<T> before = group > 0 ? await_groups<T>(a, group) : Run<T>{};
    if (closes_group)
        publish(a, 2 * group + 1, join(a, before, group_total));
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
