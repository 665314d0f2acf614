// The copy whose memory runs in two directions. A block loads a tile's cells with its lanes along one direction, and
// passes them through shared memory. It then computes and stores the outputs with its lanes along the other.

#include "backends/gpu/kernels/tile.cuh"
#include "backends/gpu/kernels/transpose.h"

namespace impel_gpu {

constexpr int LOAD_SIDE = OPTIONS.load_side;
constexpr int STORE_SIDE = TILE / LOAD_SIDE;
constexpr int GROUP = ROUNDS < 4 ? ROUNDS : 4;

// A spare cell after each run of this many spreads the lanes over the banks, in both directions.
constexpr int RUN = LOAD_SIDE > BANKS ? LOAD_SIDE : BANKS;

struct TransposeStorage {
    Cell cells[TILE + TILE / RUN];
};

// A tile starts at position `first`, and has this many positions along each direction.
struct Rectangle {
    Count first;
    int loads, stores;
};

// A point is a position in a tile, and the number of its cell.
struct Point {
    u32 load, store, cell;

    IMPEL_DEVICE bool is_in(const Rectangle &tile) const
    {
        return (int(load) < tile.loads) & (int(store) < tile.stores);
    }

    IMPEL_DEVICE Point nearest_in(const Rectangle &tile) const
    {
        const u32 last_load = tile.loads - 1, last_store = tile.stores - 1;
        return {load < last_load ? load : last_load, store < last_store ? store : last_store, cell};
    }

    IMPEL_DEVICE Count position(const Args &a, const Rectangle &tile) const
    {
        return tile.first + load * Count(a.params.load.step) + store * Count(a.params.store.step);
    }
};

template <bool STORES>
IMPEL_DEVICE Point point_of_item(u32 item)
{
    const u32 load = STORES ? item / STORE_SIDE : item % LOAD_SIDE,
              store = STORES ? item % STORE_SIDE : item / LOAD_SIDE;
    const u32 at = store * LOAD_SIDE + load;
    return {load, store, at + at / RUN};
}

// All sizes are powers of two, so a point is the thread's first one plus a constant for the round.
template <bool STORES>
IMPEL_DEVICE Point point_in(int round)
{
    const Point own = point_of_item<STORES>(thread_index()), shift = point_of_item<STORES>(round * THREADS);
    return {own.load + shift.load, own.store + shift.store, own.cell + shift.cell};
}

IMPEL_DEVICE Rectangle rectangle_of(const Args &a, u32 tile)
{
    const transpose_direction &load = a.params.load, &store = a.params.store;
    const u32 line = tile / u32(store.tiles), matrix = line / u32(load.tiles);
    const u64 loads = u64(line - matrix * u32(load.tiles)) * LOAD_SIDE;
    const u64 stores = u64(tile - line * u32(store.tiles)) * STORE_SIDE;
    return {Count(matrix * load.extent * store.extent + loads * load.step + stores * store.step),
            room_for(LOAD_SIDE, loads, load.extent), room_for(STORE_SIDE, stores, store.extent)};
}

// A point outside the matrix loads the nearest cell inside it, which takes fewer instructions than to skip the load.
template <bool FULL>
IMPEL_DEVICE void load_tile(const Args &a, const Rectangle &tile, TransposeStorage &shared)
{
    Cell cells[ROUNDS];
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        cells[r] = fetch_one(a, (FULL ? point_in<false>(r) : point_in<false>(r).nearest_in(tile)).position(a, tile));
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        shared.cells[point_in<false>(r).cell] = cells[r];
}

// A group's outputs are all computed before the first is stored, so that their own loads are in flight together.
template <bool FULL>
IMPEL_DEVICE void store_group(const Args &a, const Rectangle &tile, TransposeStorage &shared, int first_round)
{
    Output outputs[GROUP][1];
    bool wanted[GROUP];
    IMPEL_UNROLL
    for (int r = 0; r < GROUP; r++) {
        const Point at = point_in<true>(first_round + r);
        wanted[r] = (FULL || at.is_in(tile)) && (!MASKED || flag(a, at.position(a, tile), shared.cells[at.cell]));
        if (wanted[r])
            outputs[r][0] = output(a, at.position(a, tile), shared.cells[at.cell]);
    }
    IMPEL_UNROLL
    for (int r = 0; r < GROUP; r++)
        if (wanted[r])
            store(a, point_in<true>(first_round + r).position(a, tile), outputs[r]);
}

template <bool FULL>
IMPEL_DEVICE void move_tile(const Args &a, const Rectangle &tile, TransposeStorage &shared)
{
    load_tile<FULL>(a, tile, shared);
    block_barrier();
    IMPEL_UNROLL
    for (int round = 0; round < ROUNDS; round += GROUP)
        store_group<FULL>(a, tile, shared, round);
}

// Each tile has a block. In a loop over tiles the compiler would keep every round's constants in registers.
IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_BLOCK_SHARED(TransposeStorage, shared);
    const Rectangle tile = rectangle_of(a, block_index());
    if (tile.loads == LOAD_SIDE && tile.stores == STORE_SIDE)
        move_tile<true>(a, tile, shared);
    else
        move_tile<false>(a, tile, shared);
}

} // namespace impel_gpu
