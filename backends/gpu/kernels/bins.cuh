// A scatter in two kernels, for a target far larger than the cache. The first files each element, with its index, in
// the bin for that part of the target. The second empties one bin after another, so that the stores to a line
// meet in the cache.
//
// Bins have a fixed capacity, so nothing is counted beforehand and each element is evaluated once. What a bin has no
// room for is stored at once, and so is a tile whose indices lie close together anyway.

namespace impel_gpu {

// As in primitives/binned_scatter.c. Head::limit is the target's length.
enum { TARGET_WORD, STRIDE_WORD, FILLS_WORD, RECORDS_WORD, CAPACITY_WORD, SHIFT_WORD };

constexpr u32 NOWHERE = ~0U;
constexpr u32 NEAR = 32 / sizeof(Value); // elements in a sector of the cache

struct alignas(alignof(Value) > 8 ? alignof(Value) : 8) Record {
    u32 index;
    Value value;
};

// A record as whole words. Stored member by member, its padding would leave the lines incomplete.
typedef Bytes<sizeof(Record), sizeof(Record) % 16 ? 8 : 16> Filed;

IMPEL_DEVICE Value *target_at(const Args &a, u32 index)
{
    return (Value *)global_address(a.head.words[TARGET_WORD] + a.head.words[STRIDE_WORD] * index);
}

IMPEL_DEVICE u32 bin_of(const Args &a, u32 index)
{
    return index >> u32(a.head.words[SHIFT_WORD]);
}

IMPEL_DEVICE Filed *records_of(const Args &a, u32 bin)
{
    return (Filed *)global_address(a.head.words[RECORDS_WORD]) + bin * a.head.words[CAPACITY_WORD];
}

IMPEL_DEVICE u64 *fill_of(const Args &a, u32 bin)
{
    return (u64 *)global_address(a.head.words[FILLS_WORD]) + bin;
}

IMPEL_DEVICE void store_records(const Args &a, const Record (&records)[ROUNDS])
{
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (records[r].index != NOWHERE)
            *target_at(a, records[r].index) = records[r].value;
}

} // namespace impel_gpu
