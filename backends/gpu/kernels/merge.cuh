// The merge and the set operations, by merge path. Each tile of the output takes a part of both inputs, and stages
// their keys side by side in shared memory unless they are too large. Values are read only once it is known where they
// go.
//
// If the grid is too large to be resident at once, an earlier launch finds the splits.

#include "backends/gpu/kernels/decoupled_look_back.cuh"
#include "backends/gpu/kernels/merge.h"
#include "backends/gpu/kernels/merge_path.cuh"

namespace impel_gpu {

enum Kind { ALL, UNION, INTERSECTION, DIFFERENCE, SYMMETRIC_DIFFERENCE }; // This repeats impel_merge_kind.

constexpr int KIND = OPTIONS.kind, PLAIN_WIDTH = OPTIONS.plain_width;
constexpr bool STAGED = OPTIONS.staged, HAS_VALUES = OPTIONS.has_values;
constexpr bool SETS = KIND != ALL;
constexpr int STRIDE = TILE - SETS; // A balanced split may fall one element short.
constexpr bool INDIRECT = SETS || HAS_VALUES || !STAGED;
constexpr int KEY_WIDTH = (sizeof(AKey) | 16) & -(sizeof(AKey) | 16);

// A staged key is aligned, so that it moves in few accesses.
struct alignas(KEY_WIDTH) AlignedKey : AKey {};

// This stands for a key that is too large to stage.
struct KeyReference {
    u64 position;
    bool in_b;
};

typedef Conditional<STAGED, AlignedKey, KeyReference>::type MergeKey;

IMPEL_DEVICE AKey read_key(const Args &a, bool in_b, u64 i)
{
    return in_b ? bit_cast<AKey>(read_BKey(a, i)) : read_AKey(a, i);
}

template <class T = MergeKey>
IMPEL_DEVICE T key_at(const Args &a, bool in_b, u64 i)
{
    if constexpr (STAGED)
        return T{read_key(a, in_b, i)};
    else
        return T{i, in_b};
}

// This is not inlined, because a copy at each use would take many seconds to compile.
IMPEL_USER_BEGIN
__attribute__((noinline)) inline bool less(const Args &a, KeyReference x, KeyReference y)
{
    return less(a, read_key(a, x.in_b, x.position), read_key(a, y.in_b, y.position));
}
IMPEL_USER_END

template <class Index>
struct Split {
    Index i, j;
};

// This finds the balanced path. A set operation pairs the kth of a's equivalent elements with the kth of b's, so no
// split may separate such a pair. Within a run of equivalent elements, this moves the merge path's split so that it
// takes equally many from both inputs for as long as both have some.
template <class Index, class X, class Y>
IMPEL_DEVICE Split<Index> balanced_path(const Args &a, X x, Y y, Index y_count, Index i, Index j)
{
    if (!SETS || j == y_count)
        return {i, j};
    const MergeKey next = y(j);
    const Index x_taken = gallop(i, [&](Index k) { return !less(a, x(i - 1 - k), next); });
    if (x_taken == 0)
        return {i, j};
    const Index y_taken = gallop(j, [&](Index k) { return !less(a, y(j - 1 - k), next); });
    if (x_taken <= y_taken)
        return {i, j};
    const Index even = (x_taken - y_taken) / 2;
    const Index moved = gallop(least(even, y_count - j), [&](Index k) { return !less(a, next, y(j + k)); });
    return {i - (moved < even ? moved : x_taken - y_taken - even), j + moved};
}

// Returns where a tile starts in both inputs. Either a thread calls it alone, or its whole warp does.
IMPEL_DEVICE Split<u64> tile_split(const Args &a, u64 tile, bool alone)
{
    const auto x = [&](u64 i) { return key_at(a, false, i); };
    const auto y = [&](u64 j) { return key_at(a, true, j); };
    const u64 x_count = a.params.a_count, y_count = a.params.b_count, rank = least(tile * STRIDE, a.launch.n);
    const u64 i = alone ? merge_path<ThreadSearch<STRIDE>>(a, x, x_count, y, y_count, rank)
                        : merge_path<WarpSearch>(a, x, x_count, y, y_count, rank);
    return balanced_path(a, x, y, y_count, i, rank - i);
}

struct NoStage {
    MergeKey items[1];
};

template <class T>
struct MergeStorage {
    typename Conditional<STAGED, Stage<T>, NoStage>::type stage;
    u16 sources[INDIRECT ? TILE + SETS * THREADS : 1]; // This holds each output's index in the tile.
    Split<u16> starts[SETS ? THREADS + 1 : 1];
    Split<u64> splits[2];
    PrefixStorage<Count> prefixes;
};

// This reads a tile's elements by index. Those of a come before `middle`, and those of b from there on.
struct Tile {
    const Args &a;
    const MergeKey *staged;
    u64 a_origin, b_origin;
    int middle, count;

    IMPEL_DEVICE u64 position(int index) const
    {
        return (index >= middle ? b_origin : a_origin) + index;
    }

    IMPEL_DEVICE MergeKey operator()(int index) const
    {
        if (STAGED)
            return staged[index];
        return key_at(a, index >= middle, position(index));
    }

    template <class T = AWhole>
    IMPEL_DEVICE T whole(int index) const
    {
        if constexpr (STAGED && !HAS_VALUES)
            return bit_cast<T>(staged[index]);
        else
            return index >= middle ? bit_cast<T>(read_BWhole(a, position(index))) : read_AWhole(a, position(index));
    }
};

// The splits of unsorted inputs may be out of order. They are clamped, so that the tile still reads only elements that
// exist.
IMPEL_DEVICE Tile tile_between(const Args &a, const MergeKey *staged, Split<u64> from, Split<u64> to, u64 most)
{
    const u64 a_count = least(greatest(to.i, from.i) - from.i, most);
    const u64 b_count = least(greatest(to.j, from.j) - from.j, most - a_count);
    return {a, staged, from.i, from.j - a_count, int(a_count), int(a_count + b_count)};
}

IMPEL_DEVICE void start_copies(MergeKey *to, u64 keys, u64 first, int count)
{
    const MergeKey *from = (const MergeKey *)keys + first;
    for_each_index(count, [&](int i, int k) { start_copy<PLAIN_WIDTH>(to + i + k, from + i + k); });
}

IMPEL_DEVICE void stage_keys(const Args &a, const Tile &tile, MergeKey *to)
{
    if (PLAIN_WIDTH >= NARROWEST_ASYNC) {
        start_copies(to, a.params.a_keys, tile.position(0), tile.middle);
        start_copies(to + tile.middle, a.params.b_keys, tile.position(tile.middle), tile.count - tile.middle);
        IMPEL_AWAIT_COPIES();
        return;
    }
    const int thread = thread_index(), a_left = tile.middle - thread, left = tile.count - thread;
    const u64 a_first = tile.a_origin + thread, b_first = tile.b_origin + thread;
    MergeKey keys[ITEMS] = {};
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++) {
        if (k * THREADS < a_left)
            keys[k] = key_at(a, false, a_first + k * THREADS);
        if (k * THREADS >= a_left && k * THREADS < left)
            keys[k] = key_at(a, true, b_first + k * THREADS);
    }
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++)
        to[k * THREADS + thread] = keys[k];
}

// A block has no loads in flight while it merges, so it asks the cache for the keys of a later tile.
IMPEL_DEVICE void prefetch_later_tile(const Args &a, const Split<u64> *splits, u64 number)
{
    const u64 later = number + a.params.tiles_ahead;
    if (!PLAIN_WIDTH || !a.params.tiles_ahead || later >= a.launch.tiles || thread_index() >= 2)
        return;
    const bool in_b = thread_index();
    const u64 from = (&splits[later].i)[in_b], count = (&splits[later + 1].i)[in_b] - from;
    if (from >= 16 && count >= 16 && count <= TILE)
        prefetch_column((const MergeKey *)pick(in_b, a.params.b_keys, a.params.a_keys) + from, int(count));
}

// Stores the outputs numbered `first`, `first` + STEP and so on, below `count`. The loads of a batch come before its
// stores, because the compiler cannot tell that they do not alias.
template <int STEP>
IMPEL_DEVICE void store_merged(const Args &a, const Tile &tile, const u16 *sources, u64 out, int first, int count)
{
    constexpr int BATCH = sizeof(AWhole) > 32 ? 1 : HAS_VALUES && sizeof(AWhole) <= 8 ? 8 : 4;
    IMPEL_ROLLED
    for (; first < count; first += BATCH * STEP) {
        const u64 position = out + first;
        const int left = count - first;
        AWhole batch[BATCH];
        IMPEL_UNROLL
        for (int k = 0; k < BATCH; k++)
            if (k * STEP < left)
                batch[k] = tile.whole(INDIRECT ? sources[first + k * STEP] : first + k * STEP);
        IMPEL_UNROLL
        for (int k = 0; k < BATCH; k++)
            if (k * STEP < left)
                put_one(a, position + k * STEP, batch[k]);
    }
}

template <class T>
IMPEL_DEVICE void merge_tile(const Args &a, MergeStorage<T> &shared, const Tile &tile, u64 number)
{
    const int first = thread_index() * ITEMS;
    if constexpr (INDIRECT) {
        block_barrier();
        if (first < tile.count)
            merge_serially<1>(a, tile, 0, tile.middle, tile.count, first,
                              [&](int k, const MergeKey &, int index) { shared.sources[first + k] = u16(index); });
    } else {
        merge_staged(a, shared.stage, 0, tile.middle, tile.count, thread_index(), THREADS);
    }
    block_barrier();
    store_merged<THREADS>(a, tile, shared.sources, number * STRIDE, thread_index(), tile.count);
}

// This is what is left of a thread's share of the two inputs, by index in the tile.
struct Cursor {
    int i, i_end, j, j_end;
};

// Bit k says whether step k of a set operation takes an element of a, and one of b. It takes both if they are a pair.
struct Steps {
    u32 a, b;

    IMPEL_DEVICE u32 kept() const
    {
        return KIND == UNION ? a | b : KIND == INTERSECTION ? a & b : KIND == DIFFERENCE ? a & ~b : a ^ b;
    }
};

IMPEL_DEVICE Steps walk(const Args &a, const Tile &tile, Cursor at)
{
    Steps steps = {0, 0};
    MergeKey x = tile(at.i), y = tile(at.j);
    IMPEL_PRAGMA(unroll 2)
    for (u32 k = 0, bit = 1; k <= ITEMS; k++, bit *= 2) {
        const bool has_x = at.i < at.i_end, has_y = at.j < at.j_end;
        const bool takes_x = has_x && !(has_y && less(a, y, x)), takes_y = has_y && !(has_x && less(a, x, y));
        if (takes_x) {
            steps.a |= bit;
            x = tile(++at.i);
        }
        if (takes_y) {
            steps.b |= bit;
            y = tile(++at.j);
        }
    }
    return steps;
}

// Lists in `sources` the elements that the warp keeps, and returns their number.
IMPEL_DEVICE int list_kept(u16 *sources, Cursor at, Steps steps)
{
    const u32 kept = steps.kept();
    const int through = sum_through_lane(count_ones(kept));
    int rank = through - count_ones(kept);
    IMPEL_UNROLL
    for (int k = 0; k <= ITEMS; k++) {
        const bool from_a = steps.a >> k & 1;
        if (kept >> k & 1)
            sources[rank++] = u16(from_a || KIND == INTERSECTION || KIND == DIFFERENCE ? at.i : at.j);
        at.i += from_a;
        at.j += steps.b >> k & 1;
    }
    return shuffle(through, WARP - 1);
}

template <class T>
IMPEL_DEVICE void combine_tile(const Args &a, MergeStorage<T> &shared, const Tile &tile, u64 number)
{
    const int thread = thread_index(), b_count = tile.count - tile.middle;
    block_barrier();
    const auto in_b = [&](int j) { return tile(tile.middle + j); };
    const int rank = least(thread * ITEMS, tile.count),
              i = merge_path<ThreadSearch<>>(a, tile, tile.middle, in_b, b_count, rank);
    const Split<int> start = balanced_path(a, tile, in_b, b_count, i, rank - i);
    shared.starts[thread] = {u16(start.i), u16(start.j)};
    if (thread == 0)
        shared.starts[THREADS] = {u16(tile.middle), u16(b_count)};
    block_barrier();
    const Split<u16> stop = shared.starts[thread + 1];
    const Cursor at = {start.i, stop.i, tile.middle + start.j, tile.middle + stop.j};
    u16 *sources = shared.sources + warp_index() * WARP * (ITEMS + 1);
    const int count = list_kept(sources, at, walk(a, tile, at));

    const u64 before = prefix_of_warp(a, shared.prefixes, number, Aggregate<Count>{Count(count), 0}).value;
    // Unsorted inputs could appear to have more to keep than any sorted ones, so the count is bounded.
    const u64 most = a.params.most_kept, limit = least(a.params.capacity, most);
    store_merged<WARP>(a, tile, sources, before, lane_index(), int(least(limit - least(before, limit), u64(count))));
    if (number + 1 == a.launch.tiles && thread == THREADS - 1)
        report_count(a, least(before + count, most), a.params.capacity);
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_BLOCK_SHARED(MergeStorage<MergeKey>, shared);
    Split<u64> *splits = (Split<u64> *)a.params.splits;
    const bool planned = a.params.splits, plans = a.params.only_splits;
    IMPEL_ROLLED
    for (u64 turn = block_index(); turn < (plans ? a.launch.tiles / THREADS + 1 : a.launch.tiles);
         turn += block_count()) {
        const u64 number = plans ? turn * THREADS + thread_index() : SETS ? take_tile(a, shared.prefixes) : turn;
        // Both launches find their splits in this one spot, because each copy of that code is slow to compile.
        if (plans ? number <= a.launch.tiles : !planned && warp_index() < 2) {
            const Split<u64> split = tile_split(a, plans ? number : number + warp_index(), plans);
            if (plans)
                splits[number] = split;
            else if (lane_index() == 0)
                shared.splits[warp_index()] = split;
        }
        if (plans)
            continue;
        if (!planned)
            block_barrier();
        const Split<u64> from = planned ? splits[number] : shared.splits[0],
                         to = planned ? splits[number + 1] : shared.splits[1];
        const Tile tile =
            tile_between(a, shared.stage.items, from, to, least(a.launch.n - number * STRIDE, u64(STRIDE)) + SETS);
        if (STAGED)
            stage_keys(a, tile, shared.stage.items);
        prefetch_later_tile(a, splits, number);
        if (SETS)
            combine_tile(a, shared, tile, number);
        else
            merge_tile(a, shared, tile, number);
        block_barrier();
    }
}

} // namespace impel_gpu
