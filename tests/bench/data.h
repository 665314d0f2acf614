/* The benchmark's data as functions of the index, so that filling and checking are parallel and keep no copy.
 *
 * Values are integers modulo 2^64. Floating elements are small odd numbers of either sign, whose sums are exact in any
 * order, so every check is for equality. */
#ifndef BENCH_DATA_H
#define BENCH_DATA_H

#include "bench.h"

/* SplitMix64. */
static inline uint64_t hash(uint64_t x)
{
    x = (x + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

static inline bool is_floating(element type)
{
    return type == ELEMENT_f32 || type == ELEMENT_f64;
}

/* The largest value, which only the middle element has. */
static inline uint64_t needle_of(element type)
{
    return is_floating(type) ? 17 : type == ELEMENT_u8 ? UINT8_MAX : type == ELEMENT_u32 ? UINT32_MAX : UINT64_MAX;
}

/* Half of the values are less. */
static inline uint64_t pivot_of(element type)
{
    return is_floating(type) ? 0 : needle_of(type) / 2 + 1;
}

static inline bool below_pivot(element type, uint64_t value)
{
    return is_floating(type) ? (int64_t)value < 0 : value < pivot_of(type);
}

static inline uint64_t value_at(element type, size_t n, size_t i)
{
    const uint64_t needle = needle_of(type);
    if (i == n / 2)
        return needle;
    if (is_floating(type))
        return (hash(i) & 15) * 2 - 15;
    const uint64_t value = hash(i) & needle;
    return value - (value == needle);
}

/* A random permutation of [0, 2^bits), or its inverse: a Feistel network, whose rounds each undo themselves. */
static inline size_t permute(size_t i, int bits, bool inverse)
{
    const uint64_t low = (UINT64_C(1) << bits / 2) - 1, high = ((UINT64_C(1) << bits) - 1) ^ low;
    for (uint64_t step = 0; step < 4; step++) {
        const uint64_t round = inverse ? 3 - step : step, changed = round & 1 ? low : high;
        i ^= hash((i & ~changed) | (round + 1) << 32) & changed;
    }
    return i;
}

static inline void store(element type, void *array, size_t i, uint64_t value)
{
#define STORE(name, T)          \
    if (type == ELEMENT_##name) \
        ((T *)array)[i] = (T)(int64_t)value;
    ELEMENTS(STORE)
#undef STORE
}

static inline bool holds(element type, const void *array, size_t i, uint64_t value)
{
#define HOLDS(name, T)          \
    if (type == ELEMENT_##name) \
        return ((const T *)array)[i] == (T)(int64_t)value;
    ELEMENTS(HOLDS)
#undef HOLDS
    return false;
}

#endif
