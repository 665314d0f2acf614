// One pass of the Onesweep radix sort (Adinets and Merrill, 2022), which reads and writes each element once.
//
// A block takes a tile by ticket, counts its digits, and publishes each count in a tile status. It then ranks the tile
// in shared memory, finds by decoupled look-back where each digit's run belongs, and stores the runs.

#include "backends/gpu/kernels/radix_keys.cuh"

namespace impel_gpu {

// A tile status has the type of a position. Its top two bits say whether the others hold the tile's aggregate or its
// inclusive prefix. One of them is inverted in every second pass, so what one pass leaves reads as absent in the next,
// and the statuses are cleared only once.
typedef Conditional<OPTIONS.wide != 0, u64, u32>::type Position;
constexpr int WINDOW = OPTIONS.window;
constexpr int FLAG_SHIFT = 8 * sizeof(Position) - 2;
constexpr Position AGGREGATE = Position(1) << FLAG_SHIFT, INCLUSIVE_PREFIX = Position(2) << FLAG_SHIFT;
static_assert(WINDOW * RADIX * sizeof(Position) <= RADIX_PASS_STATE_BYTES,
              "a look past the first tile stays in the pass state");

// NVRTC 13.0 reads a larger argument in another way, and then never finishes compiling look_back.
static_assert(sizeof(Args) <= 128, "Onesweep's argument is small");

// When this many lanes have the same digit, their atomics take longer than a match.
constexpr int MATCH_THRESHOLD = 6;

// This extracts a pass's digit. Each phase reads it anew from shared memory. Otherwise the compiler would keep every
// key's digit from one phase to the next, and run out of registers.
struct Digit {
    int pass;
    Ordered infinite;

    IMPEL_DEVICE u32 of(Bits key) const
    {
        return digit_of(ordered(key, infinite), pass);
    }
};

// tuning/radix.c computes a bound on the size of this struct, and must follow any change to it.
struct PassStorage {
    union {
        Bits keys[TILE];
        ValueType values[HAS_VALUES ? TILE : 1];
    };
    union {
        WarpCounters counters;
        u8 digits[HAS_VALUES ? TILE : 1];
    };
    Position shifts[RADIX]; // A digit's shift turns an offset in the tile into a position in the output.
    Position total_sums[RADIX_WARPS];
    u32 sums[RADIX_WARPS];
    Digit digit;
    u32 tile;
    bool is_live, is_odd, from_spare;
};

struct Tile {
    int pass;
    bool is_odd, from_spare;
    u32 index;
    int length;
};

// This records where each of a thread's items went in the tile, two to a word.
struct Offsets {
    u32 pairs[(ROUNDS + 1) / 2];

    IMPEL_DEVICE void set(int r, u32 offset)
    {
        pairs[r / 2] = r % 2 ? pairs[r / 2] + (offset << 16) : offset;
    }

    IMPEL_DEVICE u32 get(int r) const
    {
        return r % 2 ? pairs[r / 2] >> 16 : pairs[r / 2] & 0xFFFF;
    }
};

// Returns a byte for each pass, which is 1 if the pass runs. A pass whose digit never varies is skipped, unless it is
// needed for the keys to end in their own buffer.
IMPEL_DEVICE u64 live_passes(const PassState *pass_state)
{
    const u64 varies = pass_state->varies.all, idle = varies ^ 0x0101010101010101;
    return PASSES == 1 ? 1 : count_ones(varies) % 2 && !pass_state->keys_copied ? varies | (idle & -idle) : varies;
}

template <class T>
IMPEL_DEVICE T *half_of(const double_buffer &buffer, bool spare)
{
    return (T *)global_address(pick(spare, buffer.spare, buffer.own));
}

template <class T>
IMPEL_DEVICE void load_items(const Tile &tile, const double_buffer &buffer, T filler, T (&items)[ROUNDS])
{
    const int first = warp_index() * WARP_SPAN + lane_index();
    const T *const from = half_of<T>(buffer, tile.from_spare) + u64(tile.index) * TILE + first;
    if (tile.length == TILE) {
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++)
            items[r] = from[r * WARP];
    } else {
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++) {
            items[r] = filler;
            if (r * WARP < tile.length - first)
                items[r] = from[r * WARP];
        }
    }
}

// The order of a warp's keys matters only if the sort is stable, or if earlier passes established it. They did not if
// its first and last key agree in all lower digits.
IMPEL_DEVICE bool may_take_any_order(const Args &a, const Tile &tile, const Bits (&keys)[ROUNDS])
{
    if (a.params.stable || tile.length < TILE)
        return false;
    const Ordered difference = shuffle(ordered(keys[0]), 0) ^ shuffle(ordered(keys[ROUNDS - 1]), WARP - 1);
    return !(difference & ((Ordered(1) << 8 * tile.pass) - 1)) &&
           !ballot(count_ones(match_byte(digit_of(ordered(keys[0]), tile.pass))) >= MATCH_THRESHOLD);
}

// Writes the keys to shared memory in the order of their digits. Atomics are issued a few at a time, ahead of the
// stores that wait for them.
template <bool IN_ORDER>
IMPEL_DEVICE void stage_keys(PassStorage &shared, const Bits (&keys)[ROUNDS], Offsets &offsets)
{
    constexpr int BATCH = IN_ORDER ? 1 : 4;
    u32 *const next = shared.counters.own();
    warp_barrier();
    const Digit digit = shared.digit;
    IMPEL_UNROLL
    for (int first = 0; first < ROUNDS; first += BATCH) {
        u32 taken[BATCH];
        IMPEL_UNROLL
        for (int k = 0; k < BATCH && first + k < ROUNDS; k++)
            taken[k] = IN_ORDER ? rank_by_match(next, digit.of(keys[first + k]))
                                : shared_add(next + digit.of(keys[first + k]), 1);
        IMPEL_UNROLL
        for (int k = 0; k < BATCH && first + k < ROUNDS; k++) {
            shared.keys[taken[k]] = keys[first + k];
            offsets.set(first + k, taken[k]);
        }
    }
}

// Returns where the run of this status's digit starts in the output. It reads WINDOW earlier statuses at once.
IMPEL_DEVICE Position look_back(const Position *status, Position inversion)
{
    for (Position sum = 0;;) {
        Position seen[WINDOW], last = AGGREGATE;
        IMPEL_UNROLL
        for (int k = 0; k < WINDOW; k++)
            seen[k] = load_relaxed(status - (k + 1) * RADIX);
        int taken = 0;
        IMPEL_UNROLL
        for (int k = 0; k < WINDOW; k++) {
            const bool goes_on = last >> FLAG_SHIFT == 1;
            last = goes_on ? seen[k] ^ inversion : last;
            const bool counts = goes_on && last >= AGGREGATE;
            sum += counts ? last : 0;
            taken += counts;
        }
        if (last >= INCLUSIVE_PREFIX)
            return sum % AGGREGATE;
        if (!taken)
            spin_pause();
        status -= taken * RADIX;
    }
}

// Leaves the ranked keys and the shifts in shared memory.
IMPEL_DEVICE void order_tile(const Args &a, PassStorage &shared, const Tile &tile, Offsets &offsets)
{
    PassState *const pass_state = memory_at<PassState>(a.params.pass_state);
    Position *const status =
        (Position *)((char *)pass_state + RADIX_PASS_STATE_BYTES) + u64(tile.index) * RADIX + thread_index();
    const Position inversion = tile.is_odd ? INCLUSIVE_PREFIX : 0;

    Bits keys[ROUNDS];
    load_items(tile, a.params.keys, padding(a), keys);
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        shared_add(shared.counters.own() + digit_of(ordered(keys[r]), tile.pass), 1);
    block_barrier();

    const u32 digit = digit_at_rank(a, thread_index(), tile.pass), count = shared.counters.total(digit);
    Position start = 0;
    if (tile.index == 0)
        start = sum_below_digit(Position(has_digit() ? pass_state->totals[tile.pass][thread_index()] : 0),
                                shared.total_sums);
    if (has_digit())
        store_relaxed(status, ((tile.index ? AGGREGATE : INCLUSIVE_PREFIX) + start + count) ^ inversion);
    const u32 first_offset = sum_below_digit(count, shared.sums);
    shared.counters.start_at(digit, first_offset);
    block_barrier();

    if (may_take_any_order(a, tile, keys))
        stage_keys<false>(shared, keys, offsets);
    else
        stage_keys<true>(shared, keys, offsets);

    if (has_digit() && tile.index) {
        start = look_back(status, inversion);
        store_relaxed(status, (INCLUSIVE_PREFIX + start + count) ^ inversion);
    }
    if (has_digit())
        shared.shifts[digit] = start - first_offset;
}

// Stores one item. A key's digit is computed from the key, and is left in shared memory for its value.
template <bool KEYS, class T>
IMPEL_DEVICE void store_item(PassStorage &shared, const Tile &tile, u32 offset, const T &item, T *to)
{
    u32 digit;
    if constexpr (KEYS)
        digit = digit_of(ordered(item), tile.pass);
    else
        digit = shared.digits[offset];
    to[Position(shared.shifts[digit] + offset)] = item;
    if (KEYS && HAS_VALUES)
        shared.digits[offset] = u8(digit);
}

template <bool KEYS, class T>
IMPEL_DEVICE void store_runs(PassStorage &shared, const Tile &tile, const T *staged, T *to)
{
    if (tile.length == TILE) {
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++)
            store_item<KEYS>(shared, tile, r * THREADS + thread_index(), T(staged[r * THREADS + thread_index()]), to);
    } else {
        IMPEL_PRAGMA(unroll 2)
        for (int offset = thread_index(); offset < tile.length; offset += THREADS)
            store_item<KEYS>(shared, tile, offset, T(staged[offset]), to);
    }
}

// Two warps share this work, so that their waits for memory overlap.
IMPEL_DEVICE void take_tile(const Args &a, PassStorage &shared, int pass)
{
    PassState *const pass_state = memory_at<PassState>(a.params.pass_state);
    if (thread_index() == 0)
        shared.tile = u32(fetch_add(pass_state->tickets + pass, 1));
    if (thread_index() == WARP) {
        const u64 live = live_passes(pass_state);
        shared.is_live = live >> 8 * pass & 1;
        shared.is_odd = count_ones(live & ((u64(1) << 8 * pass) - 1)) % 2;
        shared.from_spare = PASSES > 1 && count_ones(live >> 8 * pass) % 2;
        shared.digit = {pass, INFINITE};
        if (block_index() == 0 && shared.is_live)
            pass_state->passes_run++;
    }
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    if (is_skipped(a))
        return;
    IMPEL_LAUNCH_SHARED(PassStorage, shared);
    const int pass = int(a.params.pass);
    shared.counters.clear_own();
    take_tile(a, shared, pass);
    block_barrier();
    if (!shared.is_live)
        return;
    const u64 left = a.launch.n - u64(shared.tile) * TILE;
    const Tile tile = {pass, shared.is_odd, shared.from_spare, shared.tile, left < TILE ? int(left) : TILE};

    Offsets offsets;
    order_tile(a, shared, tile, offsets);
    ValueType values[ROUNDS];
    if (HAS_VALUES)
        load_items(tile, a.params.values, ValueType{}, values);
    block_barrier();
    store_runs<true>(shared, tile, shared.keys, half_of<Bits>(a.params.keys, !tile.from_spare));
    if (!HAS_VALUES)
        return;
    block_barrier();
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        shared.values[offsets.get(r)] = values[r];
    block_barrier();
    store_runs<false>(shared, tile, shared.values, half_of<ValueType>(a.params.values, !tile.from_spare));
}

} // namespace impel_gpu
