/* This makes bins whose bounds or edges are floating, or whose elements are.
 *
 * An element is compared with the exact edge if it is an integer, and otherwise with the edge rounded to its own type.
 * So the floats 0, 0.1f, ..., 0.9f fall one into each of ten bins of [0, 1). */
#include "core/algorithms/common/floating_bins.h"

#include "core/plan/lower_function.h"

#include <float.h>
#include <string.h>

// clang-format off
IMPEL_SHARED(
    /* This is a number that is kept as the sum of two doubles. `rounded` is the nearest double to that sum. */
    typedef struct double_double { double rounded, rest; } double_double;

    /* Adds two doubles without losing anything, by Knuth's TwoSum. */
    static inline double_double two_sum(double a, double b)
    {
        const double sum = a + b;
        const double from_b = sum - a;
        const double_double result = {sum, (a - (sum - from_b)) + (b - from_b)};
        return result;
    }

    /* `sign` is the top bit if the integer is signed, and otherwise 0. */
    static inline double_double split_integer(uint64_t bits, uint64_t sign)
    {
        const double top = (double)(uint32_t)((bits ^ sign) >> 32) - (double)(uint32_t)(sign >> 32);
        return two_sum(top * 4294967296.0, (double)(uint32_t)bits);
    }

    /* Rounds a number from 0 to 2^52 to a whole one. */
    static inline double nearest_whole(double x)
    {
        return (x + 4503599627370496.0) - 4503599627370496.0;
    }

    /* Converts a whole number through int32_t, offset by 2^31, which a CPU can do in vectors. */
    static inline uint32_t whole_to_unsigned(double x)
    {
        return (uint32_t)(int32_t)(x - 2147483648.0) ^ 0x80000000U;
    }

    /* Edge k is high + k * high_step + (low + k * low_step) / bins. The first part has no rounding error, and the second
     * is so small that its error does not show. A function takes all this as one struct, which a CPU's loop then keeps in
     * registers. */
    typedef struct even_bins {
        double lower, upper, scale, bins;
        double high, high_step, low, low_step;
    } even_bins;

    /* Returns the bin that starts at an edge, or the one before it. With no branch, its caller vectorises. */
    static inline uint32_t bin_at_edge(uint32_t edge, bool below, uint32_t last, bool inside)
    {
        const uint32_t bin = edge - ((uint32_t)below & (uint32_t)(edge != 0));
        return (bin < last ? bin : last) | ((uint32_t)inside - 1);
    }

    static inline uint32_t bin_beside(double k, bool below, double bins, bool inside)
    {
        return bin_at_edge(whole_to_unsigned(k), below, whole_to_unsigned(bins) - 1, inside);
    }

    /* Edge origin + j is high + j * high_step + (low + j * low_step). The origin is the edge nearest to 0, so no other
     * cancels, and the second part needs no exact division. */
    typedef struct float_bins {
        double high, high_step, low, low_step;
        float lower, upper, scale;
        int32_t origin;
        uint32_t last;
    } float_bins;

    static inline double edge_at(double k, even_bins b)
    {
        return (b.high + k * b.high_step) + (b.low + k * b.low_step) / b.bins;
    }

    /* Estimates which edge is nearest, and then finds out on which side of it x lies. */
    static inline uint32_t bin_of_double(double x, even_bins b)
    {
        const bool inside = (x >= b.lower) & (x < b.upper);
        const double k = nearest_whole(((inside ? x : b.lower) - b.lower) * b.scale);
        return bin_beside(k, x < edge_at(k, b), b.bins, inside);
    }

    /* Returns the greatest double that rounds to x in a narrower type, whose last digit is the bit `unit` of a double.
     * It is at least an edge exactly if x is at least the rounded edge. `least` is half of that type's least positive
     * number. */
    static inline double rounding_limit(double x, uint64_t unit, double least)
    {
        uint64_t bits;
        double limit;
        memcpy(&bits, &x, sizeof bits);
        const uint64_t half = unit / 2 - ((bits & unit) != 0);
        bits += x < 0 ? 0 - half : half;
        memcpy(&limit, &bits, sizeof limit);
        return limit < x + least ? x + least : limit;
    }
);
// clang-format on

IMPEL_FUNCTION(uint32_t, double_bin, (double x, even_bins b), { return bin_of_double(x, b); });

/* Rounding an edge is faster than finding a rounding limit, but it needs bins so wide that no two edges round alike. */
IMPEL_FUNCTION(uint32_t, float_bin, (float x, float_bins b), {
    const bool inside = (x >= b.lower) & (x < b.upper);
    const int32_t k = (int32_t)(((inside ? x : b.lower) - b.lower) * b.scale + 0.5F);
    const double j = k - b.origin;
    return bin_at_edge((uint32_t)k, x < (float)((b.high + j * b.high_step) + (b.low + j * b.low_step)), b.last, inside);
});

IMPEL_FUNCTION(uint32_t, rounded_bin, (float x, even_bins b, uint64_t unit, double least),
               { return bin_of_double(rounding_limit(x, unit, least), b); });

/* The integers from `first` to first + span are those between the bounds. */
IMPEL_FUNCTION(uint32_t, integer_bin, (uint64_t bits, even_bins b, uint64_t sign, uint64_t first, uint64_t span), {
    const bool inside = bits - first <= span;
    const double_double x = split_integer(inside ? bits : first, sign);
    const double k = nearest_whole((x.rounded - b.lower) * b.scale);
    const double_double edge = two_sum(b.high + k * b.high_step, (b.low + k * b.low_step) / b.bins);
    return bin_beside(k, (x.rounded - edge.rounded) + x.rest < edge.rest, b.bins, inside);
});

/* Between bounds below 2^52 a double holds each integer, and its distance from the exact part of the nearest edge. */
IMPEL_FUNCTION(uint32_t, small_integer_bin, (double x, even_bins b), {
    const bool inside = (x >= b.lower) & (x < b.upper);
    const double k = nearest_whole(((inside ? x : b.lower) - b.lower) * b.scale);
    return bin_beside(k, (x - (b.high + k * b.high_step)) * b.bins < b.low + k * b.low_step, b.bins, inside);
});

/* Returns the greatest double that is at most the integer. */
IMPEL_FUNCTION(double, rounded_down, (uint64_t integer, uint64_t sign), {
    double_double x = split_integer(integer, sign);
    uint64_t bits;
    memcpy(&bits, &x.rounded, sizeof bits);
    bits -= x.rest >= 0 ? 0 : x.rounded > 0 ? 1 : ~(uint64_t)0;
    memcpy(&x.rounded, &bits, sizeof bits);
    return x.rounded;
});

/* Starts the args of a function that takes an integer as its bits and its sign. */
static impel_tuple integer_args(plan *p, const impel_expr *x)
{
    return (impel_tuple){
        2, {plan_cast(p, x, type_of_kind(IMPEL_U64)), plan_size(p, (uint64_t)is_signed_integer(x->type) << 63)}};
}

const impel_expr *plan_rounded_down(plan *p, const impel_expr *x)
{
    const impel_type f64 = type_of_kind(IMPEL_F64);
    if (holds_all(f64, x->type))
        return plan_cast(p, x, f64);
    const impel_tuple args = integer_args(p, x);
    return plan_own_call(p, &rounded_down, &args);
}

static long double magnitude_of(long double lower, long double upper)
{
    return upper > -lower ? upper : -lower;
}

/* Says whether floats can find the nearest edge. With bins this wide, all their roundings err by less than a third of
 * one. */
static bool floats_resolve(long double lower, long double upper, size_t bins)
{
    const long double width = (upper - lower) / (long double)bins;
    const long double magnitude = magnitude_of(lower, upper);
    return magnitude <= FLT_MAX / 8 && width >= FLT_MIN && width >= 16 * FLT_EPSILON * magnitude;
}

/* The high parts are multiples of a quantum, a power of two so coarse that each is less than 2^53 quanta. */
static even_bins even_bins_of(long double lower, long double upper, size_t bins)
{
    double power = (double)magnitude_of(lower, upper);
    uint64_t bits = 0;
    memcpy(&bits, &power, sizeof bits);
    bits &= (uint64_t)0x7FF << 52;
    memcpy(&power, &bits, sizeof bits);
    const double quantum = power * 0x1p-51 > DBL_TRUE_MIN ? power * 0x1p-51 : DBL_TRUE_MIN;
    const int64_t first = (int64_t)(lower / quantum);
    const int64_t last = (int64_t)(upper / quantum);
    const int64_t step = (last - first) / (int64_t)bins;
    const long double lower_rest = lower - (long double)first * quantum;
    const long double upper_rest = upper - (long double)last * quantum;
    return (even_bins){
        .lower = (double)lower,
        .upper = (double)upper,
        .scale = (double)((long double)bins / (upper - lower)),
        .bins = (double)bins,
        .high = (double)first * quantum,
        .high_step = (double)step * quantum,
        .low = (double)(lower_rest * (long double)bins),
        .low_step = (double)((long double)((last - first) % (int64_t)bins) * quantum + (upper_rest - lower_rest))};
}

static const impel_expr *plan_even_bins(plan *p, long double lower, long double upper, size_t bins)
{
    const even_bins b = even_bins_of(lower, upper, bins);
    return plan_constant(p, impel_type_of(even_bins), &b);
}

static const impel_expr *plan_float_bins(plan *p, long double lower, long double upper, size_t bins)
{
    const even_bins even = even_bins_of(lower, upper, bins);
    const int32_t origin = lower >= 0 ? 0 : upper <= 0 ? (int32_t)bins : (int32_t)(0.5 - even.lower * even.scale);
    const float_bins b = {.high = even.high + origin * even.high_step,
                          .high_step = even.high_step,
                          .low = (even.low + origin * even.low_step) / even.bins,
                          .low_step = even.low_step / even.bins,
                          .lower = (float)even.lower,
                          .upper = (float)even.upper,
                          .scale = (float)even.scale,
                          .origin = origin,
                          .last = (uint32_t)bins - 1};
    return plan_constant(p, impel_type_of(float_bins), &b);
}

const impel_expr *plan_floating_bin(plan *p, const impel_expr *x, long double lower, long double upper, size_t bins)
{
    if (x->type.kind == IMPEL_F32 && floats_resolve(lower, upper, bins))
        return plan_own_call(p, &float_bin, &(impel_tuple){2, {x, plan_float_bins(p, lower, upper, bins)}});
    const impel_expr *b = plan_even_bins(p, lower, upper, bins);
    if (x->type.kind == IMPEL_F64)
        return plan_own_call(p, &double_bin, &(impel_tuple){2, {x, b}});
    const impel_traits *traits = impel_type_traits(x->type);
    const impel_expr *unit = plan_size(p, (uint64_t)1 << (DBL_MANT_DIG - traits->digits));
    const int least_exponent = 2 - (1 << traits->exponent_bits) / 2 - traits->digits;
    const uint64_t least_bits = (uint64_t)(DBL_MAX_EXP - 1 + least_exponent) << (DBL_MANT_DIG - 1);
    const impel_expr *least = plan_constant(p, type_of_kind(IMPEL_F64), &least_bits);
    return plan_own_call(p, &rounded_bin, &(impel_tuple){4, {x, b, unit, least}});
}

const impel_expr *plan_fractional_bin(plan *p, const impel_expr *x, uint64_t first, uint64_t span, long double lower,
                                      long double upper, size_t bins)
{
    const impel_expr *b = plan_even_bins(p, lower, upper, bins);
    if (magnitude_of(lower, upper) < 0x1p52L)
        return plan_own_call(p, &small_integer_bin, &(impel_tuple){2, {plan_cast(p, x, type_of_kind(IMPEL_F64)), b}});
    const impel_tuple integer = integer_args(p, x);
    return plan_own_call(
        p, &integer_bin,
        &(impel_tuple){5, {integer.column[0], b, integer.column[1], plan_size(p, first), plan_size(p, span)}});
}
