/* Random values are functions of a position, written as a user would write them, so backends need not know of them. */
#include "core/plan/random.h"
#include "core/plan/expression.h"
#include "core/plan/lower_function.h"

// clang-format off
IMPEL_SHARED(
    /* This is the finaliser of SplitMix64, a bijection in which every bit of x affects every bit of the result. */
    static inline uint64_t mixed(uint64_t x)
    {
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ULL;
        x = (x ^ x >> 27) * 0x94D049BB133111EBULL;
        return x ^ x >> 31;
    }

    /* The key enters twice, so that one seed's values are not another's, shifted. */
    static inline uint64_t drawn(uint64_t i, uint64_t key)
    {
        return mixed(mixed(i * 0x9E3779B97F4A7C15ULL + key) ^ (key << 32 | key >> 32));
    }

    static inline double fraction(uint64_t bits)
    {
        return (double)(int64_t)(bits >> 11) * (1.0 / 9007199254740992.0);
    }
);
// clang-format on

IMPEL_FUNCTION(uint64_t, random_bits, (uint64_t i, uint64_t key), { return drawn(i, key); });
IMPEL_FUNCTION(bool, random_bool, (uint64_t i, uint64_t key), { return drawn(i, key) >> 63; });
IMPEL_FUNCTION(double, random_double, (uint64_t i, uint64_t key), { return fraction(drawn(i, key)); });
IMPEL_FUNCTION(float, random_float, (uint64_t i, uint64_t key),
               { return (float)(int32_t)(drawn(i, key) >> 40) * (1.0F / 16777216.0F); });

/* Returns a multiple of `unit` below 1, from the bits that are left after the shift. A half holds it exactly. */
IMPEL_FUNCTION(float, random_half, (uint64_t i, uint64_t key, uint32_t shift, float unit),
               { return (float)(int32_t)(drawn(i, key) >> shift) * unit; });

/* A Feistel network permutes the numbers of `bits` bits, and is repeated until it lands below n. Its rounds add, since
 * with exclusive or it would give even permutations only. */
IMPEL_FUNCTION(uint64_t, shuffled, (uint64_t i, uint64_t n, uint64_t key, uint32_t bits), {
    const uint32_t low_bits = bits / 2;
    const uint64_t low_mask = (1ULL << low_bits) - 1;
    const uint64_t high_mask = (1ULL << (bits - low_bits)) - 1;
    do {
        uint64_t low = i & low_mask;
        uint64_t high = i >> low_bits;
        for (uint64_t pass = 0; pass < 8; pass += 2) {
            low = (low + mixed(key + (pass << 32) + high)) & low_mask;
            high = (high + mixed(key + ((pass + 1) << 32) + low)) & high_mask;
        }
        i = high << low_bits | low;
    } while (i >= n);
    return i;
});

IMPEL_FUNCTION(uint64_t, sampled, (uint64_t i, uint64_t n, double step), {
    const uint64_t position = (uint64_t)(((double)i + fraction(drawn(i, n))) * step);
    return position < n ? position : n - 1;
});

static uint64_t key_of(uint64_t seed)
{
    return mixed(seed + 0x9E3779B97F4A7C15ULL);
}

static impel_range random_wide_integers(uint64_t seed, size_t n, impel_type type)
{
    const impel_range words[] = {impel_random(seed, n, uint64_t), impel_random(~key_of(seed), n, uint64_t)};
    return impel_as_typed(impel_zip_array(words, 2), type);
}

static impel_range random_halves(uint64_t seed, size_t n, impel_type type)
{
    const uint32_t digits = impel_type_traits(type)->digits;
    const impel_fn fn = impel_bind(random_half, key_of(seed), 64 - digits, 1.0F / (float)(1U << digits));
    return impel_cast_typed(impel_mapped(impel_indices(n), fn), type);
}

impel_range impel_random_typed(uint64_t seed, size_t n, impel_type type)
{
    if (type_problem(type) || !impel_type_traits(type)->is_ordered)
        return range_failed(IMPEL_E_TYPE, "impel_random: the type is not a number, or is complex");
    if (is_wide_integer(type))
        return random_wide_integers(seed, n, type);
    if (is_half(type))
        return random_halves(seed, n, type);
    const impel_fn *fn = is_floating(type)         ? (type.kind == IMPEL_F32 ? &random_float : &random_double)
                         : type.kind == IMPEL_BOOL ? &random_bool
                                                   : &random_bits;
    return impel_cast_typed(impel_mapped(impel_indices(n), impel_bind(*fn, impel_val(key_of(seed)))), type);
}

static uint32_t shuffled_bits(size_t n)
{
    uint32_t bits = 8; /* Narrower halves would mix poorly. */
    while (bits < 64 && (uint64_t)1 << bits < n)
        bits++;
    return bits;
}

impel_range impel_shuffled(impel_range r, uint64_t seed)
{
    const uint64_t n = range_length(range_of(&r));
    return impel_permuted(r, impel_mapped(impel_indices(n), impel_bind(shuffled, n, key_of(seed), shuffled_bits(n))));
}

const impel_expr *plan_shuffled_positions(plan *p, size_t n, uint64_t seed)
{
    const uint32_t bits = shuffled_bits(n);
    return plan_own_call(
        p, &shuffled,
        &(impel_tuple){4,
                       {plan_index(p, type_of_kind(IMPEL_U64), 0, 1), plan_size(p, n), plan_size(p, key_of(seed)),
                        plan_constant(p, type_of_kind(IMPEL_U32), &bits)}});
}

const impel_expr *plan_sampled_positions(plan *p, size_t n, size_t count)
{
    const double step = (double)n / (double)count;
    return plan_own_call(p, &sampled,
                         &(impel_tuple){3,
                                        {plan_index(p, type_of_kind(IMPEL_U64), 0, 1), plan_size(p, n),
                                         plan_constant(p, type_of_kind(IMPEL_F64), &step)}});
}
