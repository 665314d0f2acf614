// Merge path (Odeh, Green, Mwassi, Shmueli and Birk, 2012), which the merge and the merge sort share. A binary search
// along a diagonal finds how many of the first outputs come from each run. From that split each thread merges ITEMS
// elements serially. Ties go to the first run.
//
// Every search stays within its bounds whatever `less` returns. But if `less` is not a strict weak order, or the runs
// are not sorted, a later split may lie before an earlier one, so callers must check for that.

#include "backends/gpu/kernels/tile.cuh"

namespace impel_gpu {

constexpr int ITEMS = ROUNDS; // It is odd, so that the threads' items start in different banks.

template <class T>
IMPEL_DEVICE T least(T x, T y)
{
    return x < y ? x : y;
}

template <class T>
IMPEL_DEVICE T greatest(T x, T y)
{
    return x < y ? y : x;
}

// Returns the first index from `low` on where `holds` is false, or else `high`. One thread searches alone, and first
// among the multiples of STEP. Searches along diagonals that are such multiples then read the same few elements of both
// runs, which stay in the cache.
template <int STEP = 1>
struct ThreadSearch {
    template <class Index, class Test>
    IMPEL_DEVICE Index operator()(Index low, Index high, Test holds) const
    {
        IMPEL_ROLLED
        while (low < high) {
            const Index middle = (low + high) >> 1, rounded = middle - middle % STEP;
            const Index probe = STEP == 1 || rounded >= low ? rounded : rounded + STEP < high ? rounded + STEP : middle;
            if (holds(probe))
                low = probe + 1;
            else
                high = probe;
        }
        return low;
    }
};

// This does the same with a whole warp. It waits for memory a fifth as often, but reads several times as much.
struct WarpSearch {
    template <class Test>
    IMPEL_DEVICE u64 operator()(u64 low, u64 high, Test holds) const
    {
        IMPEL_ROLLED
        while (low < high) {
            const u64 step = (high - low + WARP - 1) / WARP, probe = low + (lane_index() + 1) * step - 1;
            low += step * count_ones(ballot(probe < high && holds(probe)));
            high = least(high, low + step - 1);
        }
        return low;
    }
};

// Returns for how many indices from 0 on `holds` is true, up to `limit`. This is an exponential search, so its time
// depends only on the answer.
template <class Index, class Test>
IMPEL_DEVICE Index gallop(Index limit, Test holds)
{
    Index low = 0, probe = 0;
    IMPEL_ROLLED
    for (; probe < limit && holds(probe); probe = 2 * probe + 1)
        low = probe + 1;
    return ThreadSearch<>()(low, least(probe, limit), holds);
}

// Returns how many of a merge's first `diagonal` elements come from the first run. `x` and `y` read the runs by index.
template <class Search, class Index, class X, class Y>
IMPEL_DEVICE Index merge_path(const Args &a, X x, Index x_count, Y y, Index y_count, Index diagonal)
{
    return Search()(diagonal > y_count ? diagonal - y_count : 0, least(diagonal, x_count),
                    [&](Index i) { return !less(a, y(diagonal - 1 - i), x(i)); });
}

// Merges ITEMS elements of the runs that start at `begin` and at `middle`, after skipping the first `diagonal`. It
// calls emit(k, element, index) for each, and returns where the first run stood before and after. Past the runs' ends
// it emits up to ITEMS further indices, but reads nothing there, because another warp may be writing there.
//
// Indices and diagonals go up by UNIT for each element, so they can be byte offsets. That saves multiplications, which
// is also why this has a search of its own.
struct Progress {
    int before, after;
};

template <int UNIT, class Read, class Emit>
IMPEL_DEVICE Progress merge_serially(const Args &a, Read read, int begin, int middle, int end, int diagonal, Emit emit)
{
    const int sum = begin + middle + diagonal; // The indices in the two runs always add up to this.
    int i = greatest(begin, sum - end);
    IMPEL_ROLLED
    for (int high = least(middle, begin + diagonal); i < high;) {
        const int probe = u32(i + high) / (2 * UNIT) * UNIT;
        if (less(a, read(sum - probe - UNIT), read(probe)))
            high = probe;
        else
            i = probe + UNIT;
    }
    const int before = i;
    int j = sum - i;
    const int last = end - UNIT;
    auto x = read(least(i, last)), y = read(least(j, last));
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++) {
        const bool second = j < end && (i >= middle || less(a, y, x));
        const int from = second ? j : i;
        emit(k, pick(second, y, x), from);
        i = second ? i : i + UNIT;
        j = sum + (k + 1) * UNIT - i;
        // One read that serves both runs has fewer bank conflicts than one read for each.
        const auto next = read(least(from + UNIT, last));
        x = pick(second, x, next);
        y = pick(second, next, y);
    }
    return {before, i};
}

template <class Item>
struct Stage {
    Item items[TILE + 1]; // A set operation looks one past its tile.
    u16 splits[THREADS];
};

// The block calls move(i, k) for each index i + k below `count`. Since k is a constant, it becomes an immediate offset
// in the address.
template <class Move>
IMPEL_DEVICE void for_each_index(int count, Move move)
{
    constexpr int BATCH = 4;
    int i = thread_index();
    IMPEL_ROLLED
    for (; i < count - (BATCH - 1) * THREADS; i += BATCH * THREADS) {
        IMPEL_UNROLL
        for (int k = 0; k < BATCH; k++)
            move(i, k * THREADS);
    }
    IMPEL_ROLLED
    for (; i < count; i += THREADS)
        move(i, 0);
}

// Where the GPU has asynchronous copies, keys go to shared memory without passing through registers.
#ifdef IMPEL_COPY_ASYNC
constexpr int NARROWEST_ASYNC = 4;
#else
constexpr int NARROWEST_ASYNC = 32;
#define IMPEL_COPY_ASYNC(to, from, bytes) (void)0
#define IMPEL_AWAIT_COPIES() (void)0
#endif

// Starts copying one element to shared memory. It has arrived after IMPEL_AWAIT_COPIES.
template <int WIDTH, class T>
IMPEL_DEVICE void start_copy(T *to, const T *from)
{
    if constexpr (WIDTH >= NARROWEST_ASYNC) {
        IMPEL_UNROLL
        for (int at = 0; at < int(sizeof(T)); at += WIDTH)
            IMPEL_COPY_ASYNC((char *)to + at, (const char *)from + at, WIDTH);
    }
}

IMPEL_DEVICE void barrier_among(int threads)
{
    if (threads <= WARP)
        warp_barrier();
    else
        block_barrier();
}

// Merges in place the staged runs that start at `begin` and at `middle`. A `team` of threads calls it together, and
// `member` numbers those that work on these runs. Returns false if elements were lost because `less` is inconsistent.
template <class Item>
IMPEL_DEVICE bool merge_staged(const Args &a, Stage<Item> &stage, int begin, int middle, int end, int member, int team)
{
    const int first = begin + member * ITEMS, left = end - first;
    const bool works = begin < middle && middle < end && left > 0;
    Item merged[ITEMS];
    int reached = 0;
    barrier_among(team);
    if (works) {
        constexpr int UNIT = sizeof(Item);
        const Progress progress = merge_serially<UNIT>(
            a, [&](int offset) { return *(const Item *)((const char *)stage.items + offset); }, begin * UNIT,
            middle * UNIT, end * UNIT, member * ITEMS * UNIT, [&](int k, Item item, int) { merged[k] = item; });
        stage.splits[thread_index()] = u16(progress.before);
        reached = progress.after;
    }
    barrier_among(team);
    if (!works)
        return true;
    if (left > ITEMS) {
        IMPEL_UNROLL
        for (int k = 0; k < ITEMS; k++)
            stage.items[first + k] = merged[k];
        return stage.splits[thread_index() + 1] == reached;
    }
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++)
        if (k < left)
            stage.items[first + k] = merged[k];
    return true;
}

} // namespace impel_gpu
