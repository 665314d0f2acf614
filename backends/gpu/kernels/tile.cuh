// What all kernels share, on top of the glue that glue.h describes.
//
// A thread takes VECTOR consecutive elements in each of ROUNDS rounds, and a warp's vectors lie side by side, so every
// access is coalesced.

namespace impel_gpu {

constexpr int WARP = IMPEL_WARP;
constexpr int WARPS = THREADS / WARP;
constexpr int WARP_SPAN = WARP * VECTOR * ROUNDS;
constexpr int TILE = WARPS * WARP_SPAN;

// Only a task's last tile is partial. Its loops over many rounds stay rolled, which more than halves the compile time.
#define IMPEL_PRAGMA(text) _Pragma(#text)
#define IMPEL_UNROLL_ROUNDS IMPEL_PRAGMA(unroll(FULL || ROUNDS <= 4 ? ROUNDS : 1))

// The layout of Head::state. Both counters are zero between kernels.
constexpr int LINE_WORDS = 16;
constexpr int TICKET_WORD = 0;
constexpr int BEST_WORD = LINE_WORDS;
constexpr int FIRST_SLOT_WORD = 2 * LINE_WORDS;

IMPEL_DEVICE int lane_index()
{
    return thread_index() % WARP;
}

IMPEL_DEVICE int warp_index()
{
    return thread_index() / WARP;
}

IMPEL_DEVICE lane_mask lanes_below(int lane)
{
    return ((lane_mask)1 << lane) - 1;
}

// Where this thread's vector of a round starts, within its warp's span.
IMPEL_DEVICE int offset_in_span(int round)
{
    return (round * WARP + lane_index()) * VECTOR;
}

// How many elements there are from `first` on, counted no further than just past a warp's span.
IMPEL_DEVICE int elements_from(const Args &a, u64 first)
{
    return first >= a.head.n ? 0 : a.head.n - first > WARP_SPAN ? WARP_SPAN + 1 : int(a.head.n - first);
}

template <class T>
constexpr int WORDS_IN = (sizeof(T) + 3) / 4;

// `lane` counts round the warp.
template <class T>
IMPEL_DEVICE T shuffle(const T &mine, int lane)
{
    u32 words[WORDS_IN<T>];
    words[WORDS_IN<T> - 1] = 0;
    memcpy(words, &mine, sizeof mine);
    IMPEL_UNROLL_WORDS
    for (int k = 0; k < WORDS_IN<T>; k++)
        words[k] = shuffle_word(words[k], lane & (WARP - 1));
    return member_at<T>(words, 0);
}

// The sum over this lane and those before it.
template <class T>
IMPEL_DEVICE T sum_through_lane(T mine)
{
    IMPEL_UNROLL
    for (int distance = 1; distance < WARP; distance *= 2) {
        const T earlier = shuffle(mine, lane_index() - distance);
        mine += lane_index() >= distance ? earlier : 0;
    }
    return mine;
}

// How many of `count` elements, from position `first` on, lie below `limit`.
IMPEL_DEVICE int room_for(int count, u64 first, u64 limit)
{
    return first >= limit ? 0 : limit - first < u64(count) ? int(limit - first) : count;
}

IMPEL_DEVICE Cell fetch_one(const Args &a, u64 i)
{
    Cell one[1];
    fetch(a, i, one);
    return one[0];
}

// A struct, since the compiler would merge a bare array with that of a rolled loop, and keep both in memory.
struct Span {
    Cell cells[ROUNDS][VECTOR];
};

// Loads this thread's part of the warp's span at `first`, of which `left` elements exist.
template <bool FULL>
IMPEL_DEVICE void fetch_span(const Args &a, u64 first, int left, Span &span)
{
    IMPEL_UNROLL_ROUNDS
    for (int r = 0; r < ROUNDS; r++) {
        const int at = offset_in_span(r);
        if (FULL || at + VECTOR <= left) {
            fetch(a, first + at, span.cells[r]);
        } else {
            IMPEL_UNROLL
            for (int k = 0; k < VECTOR; k++)
                span.cells[r][k] = k < VECTOR - 1 && at + k < left ? fetch_one(a, first + at + k) : Cell();
        }
    }
}

// The full length of a compacted output, whose capacity is the head's limit.
IMPEL_DEVICE void report_count(const Args &a, u64 count)
{
    if (a.head.count)
        *a.head.count = count;
    // Nobody looks at a replay's count.
    if (a.head.replayed && count > a.head.limit)
        report_fault(a.head, count - 1, a.head.limit);
    else if (!a.head.replayed)
        a.head.report->produced = count;
}

// The next number of `count`, for one thread. The last one resets the counter for the next kernel.
IMPEL_DEVICE u64 draw_ticket(const Args &a, u64 count)
{
    if (count == 1)
        return 0;
    const u64 ticket = fetch_add(a.head.state + TICKET_WORD, 1);
    if (ticket == count - 1)
        store_relaxed(a.head.state + TICKET_WORD, 0);
    return ticket;
}

} // namespace impel_gpu
