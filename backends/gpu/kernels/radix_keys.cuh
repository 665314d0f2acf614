// What the radix sort's kernels share. A key is moved as its unchanged Bits, and its digits are taken from ordered().

#include "backends/gpu/kernels/radix_rank.cuh"
#include "backends/gpu/kernels/radix_sort.h"

namespace impel_gpu {

typedef KeyType Bits;
constexpr bool FLOATING = OPTIONS.fraction_bits != 0, HAS_VALUES = OPTIONS.has_values;
constexpr int PASSES = sizeof(Bits);
typedef Wrapping<Bits> Ordered;
constexpr Ordered SIGN_BIT = Ordered(1) << (8 * PASSES - 1);
constexpr Ordered INFINITE = SIGN_BIT - (Ordered(1) << OPTIONS.fraction_bits);

// The histogram kernel clears this and fills it in for the passes.
struct PassState : radix_summary {
    alignas(64) u64 totals[PASSES][RADIX]; // Digits are indexed by their rank in the sorted order.
    u64 tickets[8];
};
static_assert(sizeof(PassState) <= RADIX_PASS_STATE_BYTES, "the host reserves that much");

template <class T>
IMPEL_DEVICE T *memory_at(gpu_address address)
{
    return (T *)global_address(address);
}

IMPEL_DEVICE bool is_nan(Ordered bits)
{
    const auto number = bit_cast<typename Conditional<PASSES == 8, f64, f32>::type>(bits);
    return PASSES == 2 ? (bits & ~SIGN_BIT) > INFINITE : number != number;
}

// Returns the unsigned number that a key's digits are taken from. Among floating-point keys, minus infinity gives 0,
// both zeros give the same number, and any NaN gives the largest.
IMPEL_DEVICE Ordered ordered(Ordered bits, Ordered infinite = INFINITE)
{
    if constexpr (FLOATING) {
        return is_nan(bits) ? ~Ordered(0) : bits & SIGN_BIT ? infinite + SIGN_BIT - bits : infinite + bits;
    }
    return bits;
}

IMPEL_DEVICE u32 digit_of(Ordered number, int pass)
{
    return PASSES == 8 ? u32(number >> 8 * pass) % RADIX : byte_of(u32(number), pass);
}

// Returns the digit that has this rank in the sorted order. The flip has the sign bit for a signed integer, and is
// inverted for a descending order. Applying it to the digits' ranks saves applying it to every key.
IMPEL_DEVICE u32 digit_at_rank(const Args &a, u32 rank, int pass)
{
    return (rank ^ u32(a.params.flip >> 8 * pass)) % RADIX;
}

// Returns a key that has the last digit in every pass. It pads a partial tile, and stays behind the real keys.
IMPEL_DEVICE Bits padding(const Args &a)
{
    const Ordered flip = Ordered(a.params.flip);
    return Bits(FLOATING && flip ? SIGN_BIT | INFINITE : ~flip);
}

} // namespace impel_gpu
