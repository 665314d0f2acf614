// A fold of each segment. A batch of short segments gives each as few lanes as can load it at once, and a long one is
// folded by the whole warp. The share in which a split segment ends adds the folds that the earlier ones publish.
//
// A kernel that includes this has a type Part for the fold of a few elements, and a type Sum for any number of them. It
// defines add_element for a Part, combine for both, widen from one to the other, and finish_segment for a Sum.

#include "backends/gpu/kernels/fold.cuh"
#include "backends/gpu/kernels/segments.cuh"

namespace impel_gpu {

// Gives the first of each group of `lanes` lanes the fold of the group. Its lanes that have started must come first.
template <class T>
IMPEL_DEVICE Total<T> fold_group(const Args &a, Total<T> total, int lanes)
{
    const lane_mask started = ballot(total.started) >> lane_index();
    IMPEL_ROLLED
    for (int distance = 1; distance < lanes; distance *= 2) {
        const T later = shuffle(total.value, lane_index() + distance);
        if (!(lane_index() & (2 * distance - 1)) && started >> distance & 1)
            total.value = combine(a, total.value, later);
    }
    return total;
}

// These are the items that a lane loads at once: a vector at `base`, and one every `stride` positions after it. It has
// those from base + from to before base + to, and with FULL all.
template <bool FULL>
struct OwnItems {
    Count base;
    int from, to, stride;

    IMPEL_DEVICE Count position(int round, int k) const
    {
        return base + Count(round * stride + k);
    }

    IMPEL_DEVICE bool has(int round, int k) const
    {
        return FULL || (k < to - round * stride && (round > 0 || k >= from));
    }

    // The lane's first item lies in its first vector, so whether the fold has started need not be tracked. `element`
    // is called only for the items that the lane has.
    template <class Part, class Source>
    IMPEL_DEVICE Total<Part> fold(const Args &a, Source element) const
    {
        Total<Part> part = {};
        IMPEL_UNROLL
        for (int item = 0; item < ITEMS; item++) {
            const int r = item / VECTOR, k = item % VECTOR;
            part.started = r > 0 || (k > 0 && (FULL || k > from));
            if (has(r, k))
                add_element(a, part, position(r, k), element(r, k));
        }
        part.started = FULL || (to > 0 && to > from);
        return part;
    }
};

// Folds an input that gathers. A branch round each item would make its gather wait for the one before, so in place of
// an item that the lane lacks it evaluates its first again.
template <class Part, bool FULL>
IMPEL_DEVICE Total<Part> fold_gathered_items(const Args &a, const OwnItems<FULL> &own, const Span &span)
{
    const int first = own.from > 0 ? own.from : 0;
    if (!FULL && first >= own.to)
        return {};
    Cell spare = span.cells[0][0];
    IMPEL_UNROLL
    for (int k = 1; k < VECTOR; k++)
        spare = pick(k == first, span.cells[0][k], spare);
    Element elements[ITEMS];
    IMPEL_UNROLL
    for (int item = 0; item < ITEMS; item++) {
        const int r = item / VECTOR, k = item % VECTOR;
        elements[item] = input(a, own.has(r, k) ? own.position(r, k) : own.position(0, first),
                               pick(own.has(r, k), span.cells[r][k], spare));
    }
    return own.template fold<Part>(a, [&](int r, int k) { return elements[r * VECTOR + k]; });
}

// Returns this lane's fold of the positions from base + from to before base + to, which its group loads at once. If
// FULL, those are as many as it can load.
template <class Part, bool FULL>
IMPEL_DEVICE Total<Part> fold_vectors(const Args &a, Count base, int from, int to, int lanes)
{
    const int start = (lane_index() & (lanes - 1)) * (COMMUTATIVE ? VECTOR : ITEMS);
    const OwnItems<FULL> own = {base + start, from - start, to - start, VECTOR * (COMMUTATIVE ? lanes : 1)};
    Span span = {}; // A cell that might stay unset would hold its registers throughout the kernel.
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (FULL || own.to - r * own.stride > 0)
            fetch(a, own.position(r, 0), span.cells[r]);
    if constexpr (OVERLAP_GATHERS)
        return fold_gathered_items<Part>(a, own, span);
    else
        return own.template fold<Part>(a, [&](int r, int k) { return input(a, own.position(r, k), span.cells[r][k]); });
}

// Gives the first of each group of `lanes` lanes the fold of that group's elements.
template <class Part, class Sum>
IMPEL_DEVICE Total<Sum> fold_piece(const Args &a, Count first, Count count, int lanes)
{
    const Count end = first + count < end_of_vectors(a) ? first + count : end_of_vectors(a);
    const int step = lanes * ITEMS;
    Total<Sum> total = {};
    Count left = first < end ? end - first + first % VECTOR : 0;
    IMPEL_ROLLED
    for (int from = int(first % VECTOR); ballot(left > 0); from = 0) {
        const int to = left < Count(step) ? int(left) : step;
        Total<Part> part = {};
        if (ITEMS > 1 && !ballot(to - from < step))
            part = fold_vectors<Part, true>(a, end - left, from, to, lanes);
        else
            part = fold_vectors<Part, false>(a, end - left, from, to, lanes);
        if (!COMMUTATIVE)
            part = fold_group(a, part, lanes);
        if (part.started && (COMMUTATIVE || !(lane_index() & (lanes - 1))))
            total.add(a, widen(part.value));
        left -= to;
    }
    if (COMMUTATIVE)
        total = fold_group(a, total, lanes);
    if (VECTOR > 1 && count && end < first + count && !(lane_index() & (lanes - 1))) {
        Total<Part> part = {};
        IMPEL_ROLLED
        for (Count i = first < end ? end : first; i < first + count; i++)
            add_element(a, part, i, input(a, i, fetch_one(a, i)));
        total.add(a, widen(part.value));
    }
    return total;
}

// Each lane folds the positions from base + from to before base + to by itself.
template <class Part, class Sum>
IMPEL_DEVICE Total<Sum> fold_own_piece(const Args &a, Count base, int from, int to)
{
    Total<Sum> total = {};
    IMPEL_ROLLED
    do {
        const Total<Part> part = fold_vectors<Part, false>(a, base, from, to, 1);
        if (part.started)
            total.add(a, widen(part.value));
        base += ITEMS, from = 0, to -= ITEMS;
    } while (ballot(to > 0));
    return total;
}

// Gives each lane the fold of its piece. Lanes work alone if most can load their pieces at once, and all in two goes.
template <class Part, class Sum>
IMPEL_DEVICE Total<Sum> fold_batch(const Args &a, const Piece &piece)
{
    const Count from = piece.first % VECTOR, loaded = piece.count ? from + piece.count : 0;
    if (ITEMS > 1 && !ballot(loaded > 2 * ITEMS || piece.first + piece.count > end_of_vectors(a)) &&
        count_ones(ballot(loaded > ITEMS)) <= WARP / 2)
        return fold_own_piece<Part, Sum>(a, piece.first - from, int(from), int(loaded));
    int few = 1;
    while (count_ones(ballot(loaded > Count(few * ITEMS))) > few)
        few *= 2;
    const lane_mask fitting = ballot(loaded <= Count(few * ITEMS));
    Total<Sum> mine = {};
    for (lane_mask pending = ballot(piece.count > 0); pending;) {
        const bool together = pending & fitting;
        const int lanes = together ? few : WARP, shift = last_lane_of(lanes), groups = WARP >> shift;
        const int leader = last_lane_of(together ? pending & fitting : pending) & -groups;
        const int group = lane_index() - leader, owner = leader + (lane_index() >> shift);
        const bool taken = group >= 0 && group < groups && (together ? pending & fitting : pending) >> lane_index() & 1;
        const Total<Sum> total =
            fold_piece<Part, Sum>(a, shuffle(piece.first, owner), shuffle(taken ? piece.count : 0, owner), lanes);
        const Sum sum = shuffle(total.value, group * lanes);
        if (taken)
            mine = {sum, true};
        pending &= ~ballot(taken);
    }
    return mine;
}

// Gives every lane the fold that the sharers have published.
template <class Sum>
IMPEL_DEVICE Total<Sum> await_sharers(const Args &a, const Sharers &sharers)
{
    constexpr int AT_ONCE = sizeof(Sum) <= 8 ? 4 : 1;
    const u32 each = (sharers.count + WARP - 1) / WARP, own = each * lane_index();
    const u32 end = own + each < sharers.count ? own + each : sharers.count;
    Total<Sum> total = {};
    for (u32 done = 0; done < each; done += AT_ONCE) {
        StatusSnapshot<Sum> statuses[AT_ONCE];
        for (bool waits = true; ballot(waits);) {
            waits = false;
            IMPEL_UNROLL
            for (int k = 0; k < AT_ONCE; k++)
                statuses[k].read(a, sharers[own + done + k], own + done + k < end);
            IMPEL_UNROLL
            for (int k = 0; k < AT_ONCE; k++)
                waits |= own + done + k < end && !statuses[k].is_ready(a);
            if (waits)
                spin_pause();
        }
        IMPEL_UNROLL
        for (int k = 0; k < AT_ONCE; k++)
            if (statuses[k].aggregate().flags & HAS_VALUE)
                total.add(a, statuses[k].aggregate().value);
    }
    // Bad offsets could leave a hole among the lanes that have started.
    const lane_mask started = ballot(total.started);
    total.started &= !(~started & lanes_below(lane_index()));
    return shuffle(fold_group(a, total, WARP), 0);
}

// The elements of the next batch lie just before those of this one, and are likely to be about as many. A
// batch of a whole span keeps the memory busy without this.
IMPEL_DEVICE void prefetch_next_batch(const Args &a, const Piece &piece)
{
    const Count count = shuffle(piece.first + piece.count, WARP - 1) - piece.first;
    if (lane_index() == 0 && count < WARP_SPAN && piece.first >= count + 16)
        prefetch_cells(a, piece.first - count, int(count));
}

template <class Sum>
IMPEL_DEVICE void publish_fold(const Args &a, const Share &share, const Total<Sum> &total)
{
    publish(a, share.number, Aggregate<Sum>{total.value, total.started ? HAS_VALUE : 0U});
}

template <class Part, class Sum>
IMPEL_DEVICE void fold_segments(const Args &a)
{
    IMPEL_BLOCK_SHARED(u32, ticket);
    const Share share = take_share(a, ticket);
    Batches batch(share);
    Piece piece = {};
    Total<Sum> total = {};
    if (!batch.left && lane_index() == 0)
        publish_fold(a, share, total);
    while (batch.advance(a)) {
        piece = batch.read_piece(a, share);
        if (!OPTIONS.has_begins && a.launch.prefetch_distance && batch.left)
            prefetch_next_batch(a, piece);
        total = fold_batch<Part, Sum>(a, piece);
        if (batch.segment == share.to.segment && !is_relay(share))
            publish_fold(a, share, total);
        if (piece.ends && !piece.rank)
            finish_segment(a, batch.segment, piece.first, total);
    }
    if (!is_relay(share) && !ballot(piece.rank && piece.ends))
        return;
    const Total<Sum> earlier = await_sharers<Sum>(a, Sharers(a, share));
    if (lane_index() != share.from.segment % WARP)
        return;
    if (earlier.started && total.started)
        total.value = combine(a, earlier.value, total.value);
    else if (earlier.started)
        total = earlier;
    if (is_relay(share))
        publish_fold(a, share, total);
    else
        finish_segment(a, share.from.segment, piece.first - piece.rank, total);
}

} // namespace impel_gpu
