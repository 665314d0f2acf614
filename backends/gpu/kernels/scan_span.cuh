// The scan of one warp's span, with or without keys.
//
// Segments are marked where they end. The last element, and every place after it, also counts as an end: that one rule
// keeps the operator away from elements that do not exist. CUTS is false only where there can be no end.

namespace impel_gpu {

typedef typename Choose<(ROUNDS * VECTOR > 32), u64, u32>::type ItemMask;

struct Items {
    Row rows[ROUNDS][VECTOR];
    ItemMask ends;  // a segment ends with the item
    ItemMask joins; // no segment ends between the start of the warp's span and the item
};

IMPEL_DEVICE bool has_item(ItemMask mask, int round, int k)
{
    return mask >> (round * VECTOR + k) & 1;
}

template <bool FULL>
IMPEL_DEVICE void read_items(const Args &a, u64 first, int left, Items &items)
{
    Span span;
    fetch_span<FULL>(a, first, left, span);
    const bool peeks = KEYED && lane_index() == 0 && (FULL || left > WARP_SPAN);
    const Cell beyond = peeks ? fetch_one(a, first + WARP_SPAN) : Cell();
    Key next_round = peeks ? key(a, first + WARP_SPAN, beyond) : Key();
    items.ends = 0;
    IMPEL_UNROLL_ROUNDS
    for (int r = ROUNDS - 1; r >= 0; r--) {
        const int at = offset_in_span(r);
        Key keys[VECTOR + 1];
        IMPEL_UNROLL
        for (int k = 0; k < VECTOR; k++) {
            items.rows[r][k] = FULL || at + k < left ? input(a, first + at + k, span.cells[r][k]) : Row();
            keys[k] = FULL || at + k < left ? key(a, first + at + k, span.cells[r][k]) : Key();
        }
        if (KEYED) {
            keys[VECTOR] = shuffle(pick(lane_index() == 0, next_round, keys[0]), lane_index() + 1);
            next_round = keys[0];
        }
        IMPEL_UNROLL
        for (int k = 0; k < VECTOR; k++)
            if ((!FULL && at + k + 1 >= left) || (KEYED && differs(a, keys[k], keys[k + 1])))
                items.ends |= ItemMask(1) << (r * VECTOR + k);
    }
}

// Scans the warp's span as if nothing came before it, and returns its run.
template <bool FULL, bool CUTS = KEYED || !FULL>
IMPEL_DEVICE Run<Row> scan_span(const Args &a, Items &items)
{
    const int lane = lane_index();
    Run<Row> carry = {};
    items.joins = 0;
    IMPEL_UNROLL_ROUNDS
    for (int r = 0; r < ROUNDS; r++) {
        Row(&rows)[VECTOR] = items.rows[r];
        const u32 ends = CUTS ? u32(items.ends >> r * VECTOR) & ((1U << VECTOR) - 1) : 0;
        IMPEL_UNROLL
        for (int k = 1; k < VECTOR; k++)
            if (!(ends >> (k - 1) & 1))
                rows[k] = combine(a, rows[k - 1], rows[k]);

        // A lane's last item takes in the lanes back to the nearest one in which, or just before which, a segment ends.
        const lane_mask closed = CUTS ? ballot(ends >> (VECTOR - 1)) : 0;
        const lane_mask broken = CUTS && VECTOR > 1 ? ballot(ends & ((1U << (VECTOR - 1)) - 1)) : 0;
        const lane_mask starts = (broken | closed << 1) & (lanes_below(lane) << 1 | 1);
        const int reach = starts ? lane - (63 - leading_zeros(starts)) : lane;
        Row &sum = rows[VECTOR - 1];
        IMPEL_UNROLL
        for (int distance = 1; distance < WARP; distance *= 2) {
            const Row earlier = shuffle(sum, lane - distance);
            if (distance <= reach)
                sum = combine(a, earlier, sum);
        }
        if (carry.flags & HAS_VALUE && !starts)
            sum = combine(a, carry.value, sum);

        const u32 leading = (ends ^ (ends - 1)) & ((1U << VECTOR) - 1); // the items up to the thread's first end
        if (VECTOR > 1) {
            const Row previous = shuffle(sum, lane - 1);
            const bool continues = lane ? !(closed >> (lane - 1) & 1) : carry.flags & HAS_VALUE;
            IMPEL_UNROLL
            for (int k = 0; k < VECTOR - 1; k++)
                if (continues && leading >> k & 1)
                    rows[k] = combine(a, pick(lane, previous, carry.value), rows[k]);
        }
        if (!(carry.flags & CUT) && !((closed | broken) & lanes_below(lane)))
            items.joins |= ItemMask(leading) << r * VECTOR;
        carry.value = shuffle(sum, WARP - 1);
        carry.flags = (closed >> (WARP - 1) ? 0U : HAS_VALUE) | (closed | broken ? CUT : carry.flags & CUT);
    }
    return carry;
}

} // namespace impel_gpu
