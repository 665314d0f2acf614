// Binary search. Every needle takes the same steps, so a thread keeps ROUNDS of them in flight, and the elements of the
// first steps are few enough for a block to keep in shared memory.

namespace impel_gpu {

enum { LENGTH, TOP_STEPS }; // the head's words, as in primitives/search.c

typedef Choose<WIDE, u64, u32>::type Position;

// The root is node 1, and the children of node k are 2k and 2k + 1.
struct SearchStorage {
    Sorted top[TOP_NODES];
};

// Takes a step among `candidates` answers, and returns how far the upper half lies from the lower.
IMPEL_DEVICE Position halve(Position &candidates)
{
    const Position half = candidates / 2;
    candidates -= half;
    return half;
}

IMPEL_DEVICE void fill_top(const Args &a, SearchStorage &shared, int steps)
{
    for (int node = 1 + thread_index(); node < 1 << steps; node += THREADS) {
        Position candidates = Position(a.head.words[LENGTH] + 1), low = 0;
        for (int bit = 62 - leading_zeros(node); bit >= 0; bit--)
            low += halve(candidates) * (node >> bit & 1);
        shared.top[node] = read_Sorted(a, low + candidates / 2 - 1);
    }
    block_barrier();
}

IMPEL_DEVICE void search_tile(const Args &a, const SearchStorage &shared, int top_steps, u64 first)
{
    Needle needles[ROUNDS];
    Position low[ROUNDS], candidates = Position(a.head.words[LENGTH] + 1);
    int nodes[ROUNDS];
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++) {
        needles[r] = read_Needle(a, first + r * THREADS < a.head.n ? first + r * THREADS : first);
        low[r] = 0;
        nodes[r] = 1;
    }
    IMPEL_PRAGMA(unroll 1)
    for (int step = 0; step < top_steps; step++) {
        const Position half = halve(candidates);
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++) {
            const bool beyond = less(a, shared.top[nodes[r]], needles[r]);
            low[r] += beyond ? half : 0;
            nodes[r] = 2 * nodes[r] + beyond;
        }
    }
    while (candidates > 1) {
        const Position half = halve(candidates);
        Sorted probes[ROUNDS];
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++)
            probes[r] = read_Sorted(a, low[r] + half - 1);
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++)
            low[r] += less(a, probes[r], needles[r]) ? half : 0;
    }
    struct Found {
        u64 c0;
    };
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (first + r * THREADS < a.head.n)
            put_one(a, first + r * THREADS, Found{low[r]});
}

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_BLOCK_SHARED(SearchStorage, shared);
    const int top_steps = int(a.head.words[TOP_STEPS]);
    fill_top(a, shared, top_steps);
    for (u64 first = u64(block_index()) * TILE + thread_index(); first < a.head.n; first += u64(block_count()) * TILE)
        search_tile(a, shared, top_steps, first);
}

} // namespace impel_gpu
