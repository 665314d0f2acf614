// What the kernels that merge are made of. A merge is cut at a rank by a binary search, its "path", and each thread
// then merges ITEMS elements serially. Ties go to the first run.
//
// Every search stays within its bounds whatever `less` returns. But unless that is an order and the runs are sorted, a
// later cut may lie before an earlier one, so callers check.

namespace impel_gpu {

constexpr int ITEMS = ROUNDS; // odd, so that the threads' stretches start in different banks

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

// Two ways to find the first index from `low` on where `holds` is false, or `high`.
struct Alone {
    template <class Index, class Test>
    IMPEL_DEVICE Index operator()(Index low, Index high, Test holds) const
    {
        while (low < high) {
            const Index middle = (low + high) >> 1;
            if (holds(middle))
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }
};

// A whole warp waits for memory a fifth as often, and reads several times as much.
struct Together {
    template <class Test>
    IMPEL_DEVICE u64 operator()(u64 low, u64 high, Test holds) const
    {
        while (low < high) {
            const u64 step = (high - low + WARP - 1) / WARP, probe = low + (lane_index() + 1) * step - 1;
            low += step * count_ones(ballot(probe < high && holds(probe)));
            high = least(high, low + step - 1);
        }
        return low;
    }
};

// For how many indices from 0 on `holds` is true, up to `limit`, in time that grows with the answer alone.
template <class Index, class Test>
IMPEL_DEVICE Index gallop(Index limit, Test holds)
{
    Index low = 0, probe = 0;
    for (; probe < limit && holds(probe); probe = 2 * probe + 1)
        low = probe + 1;
    return Alone()(low, least(probe, limit), holds);
}

// How many of a merge's first `rank` elements are from the first run. `x` and `y` read the runs by index.
template <class Search, class Index, class X, class Y>
IMPEL_DEVICE Index merge_path(const Args &a, X x, Index x_count, Y y, Index y_count, Index rank)
{
    return Search()(rank > y_count ? rank - y_count : 0, least(rank, x_count),
                    [&](Index i) { return !less(a, y(rank - 1 - i), x(i)); });
}

// Two runs that one function reads: from i to before i_end, and from j to before j_end.
struct Cursor {
    int i, i_end, j, j_end;
};

// Where the merge of the runs from `begin` and from `middle` stands after `rank` elements.
template <class Read>
IMPEL_DEVICE Cursor cursor_at(const Args &a, Read read, int begin, int middle, int end, int rank)
{
    const int taken = merge_path<Alone>(
        a, [&](int i) { return read(begin + i); }, middle - begin, [&](int j) { return read(middle + j); },
        end - middle, rank);
    return {begin + taken, middle, middle + rank - taken, end};
}

// Calls emit(k, element, index) for the next ITEMS elements, and returns how far the first run has come. Past the runs'
// ends it reads and emits up to ITEMS further indices, but does not compare them.
template <class Read, class Emit>
IMPEL_DEVICE int merge_serially(const Args &a, Read read, Cursor at, Emit emit)
{
    auto x = read(at.i), y = read(at.j);
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++) {
        const bool second = at.j < at.j_end && (at.i >= at.i_end || less(a, y, x));
        const int from = second ? at.j : at.i;
        emit(k, pick(second, y, x), from);
        at.i = second ? at.i : from + 1;
        at.j = second ? from + 1 : at.j;
        // One read for both runs meets fewer bank conflicts than one for each.
        const auto next = read(from + 1);
        x = pick(second, x, next);
        y = pick(second, next, y);
    }
    return at.i;
}

template <class Item>
struct Stage {
    Item items[TILE + ITEMS + 1];
    u16 cuts[THREADS];
};

IMPEL_DEVICE void barrier_among(int threads)
{
    if (threads <= WARP)
        warp_barrier();
    else
        block_barrier();
}

// Merges the staged runs from `begin` and from `middle` in place. All of a `team` of threads call it, each with its
// `place` among those that work on these runs. Returns false if elements were lost, since `less` is no order.
template <class Item>
IMPEL_DEVICE bool merge_staged(const Args &a, Stage<Item> &stage, int begin, int middle, int end, int place, int team)
{
    const int first = begin + place * ITEMS;
    const bool works = begin < middle && middle < end && first < end;
    Item merged[ITEMS];
    int reached = 0;
    barrier_among(team);
    if (works) {
        const auto read = [&](int i) { return stage.items[i]; };
        const Cursor at = cursor_at(a, read, begin, middle, end, first - begin);
        stage.cuts[thread_index()] = u16(at.i);
        reached = merge_serially(a, read, at, [&](int k, Item item, int) { merged[k] = item; });
    }
    barrier_among(team);
    if (!works)
        return true;
    if (first + ITEMS < end) {
        IMPEL_UNROLL
        for (int k = 0; k < ITEMS; k++)
            stage.items[first + k] = merged[k];
        return stage.cuts[thread_index() + 1] == reached;
    }
    IMPEL_UNROLL
    for (int k = 0; k < ITEMS; k++)
        if (first + k < end)
            stage.items[first + k] = merged[k];
    return true;
}

} // namespace impel_gpu
