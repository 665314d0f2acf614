/* These loops find the least numbers of segments, check their offsets, and number their elements. */
#include "backends/common/operations.h"
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/tuning/tuning.h"

#include <impel/detail/least_loop.h>
#include <string.h>

/* Selection */

/* Once the list is full, a group of numbers is compared with its last one as a vector, and most groups end there. */
#define KEEP_LEAST(name, T, BEFORE)                                                                             \
    INLINED void insert_##name(T *kept, uint64_t *positions, size_t place, T x, uint64_t position)              \
    {                                                                                                           \
        for (; place > 0 && BEFORE(x, kept[place - 1]); place--) {                                              \
            kept[place] = kept[place - 1];                                                                      \
            positions[place] = positions[place - 1];                                                            \
        }                                                                                                       \
        kept[place] = x;                                                                                        \
        positions[place] = position;                                                                            \
    }                                                                                                           \
    static void keep_##name(least_list *list, size_t n, const void *in, uint64_t first, const uint64_t *listed) \
    {                                                                                                           \
        enum { GROUP = sizeof(T) < 4 ? 32 : 16 };                                                               \
        const T *x = in;                                                                                        \
        T *kept = list->columns[0];                                                                             \
        uint64_t *positions = list->positions;                                                                  \
        const size_t k = list->k;                                                                               \
        size_t i = 0, held = list->held;                                                                        \
        for (; i < n && held < k; i++)                                                                          \
            insert_##name(kept, positions, held++, x[i], listed ? listed[i] : first + i);                       \
        list->held = held;                                                                                      \
        while (i < n) {                                                                                         \
            T last = kept[k - 1];                                                                               \
            for (; i + GROUP <= n; i += GROUP) {                                                                \
                unsigned any = 0;                                                                               \
                __builtin_prefetch((const char *)(x + i) + RUNS_AHEAD_BYTES, 0, 2);                             \
                _Pragma("GCC unroll 1")                                                                         \
                for (size_t j = 0; j < GROUP; j++)                                                              \
                    any |= BEFORE(x[i + j], last);                                                              \
                if (any)                                                                                        \
                    break;                                                                                      \
            }                                                                                                   \
            for (const size_t end = n - i < GROUP ? n : i + GROUP; i < end; i++) {                              \
                if (BEFORE(x[i], last)) {                                                                       \
                    insert_##name(kept, positions, k - 1, x[i], listed ? listed[i] : first + i);                \
                    last = kept[k - 1];                                                                         \
                }                                                                                               \
            }                                                                                                   \
        }                                                                                                       \
    }

/* The order of numbers without a NaN is C's, for which a compiler needs no branch. */
#define LEAST_NUMBERS(kind, T)                                                                                  \
    INLINED bool precedes_##kind(const T *a, const T *b, const void *const *bound)                              \
    {                                                                                                           \
        (void)bound;                                                                                            \
        return rises_##kind(*a, *b);                                                                            \
    }                                                                                                           \
    INLINED bool less_##kind(const T *a, const T *b, const void *const *bound)                                  \
    {                                                                                                           \
        (void)bound;                                                                                            \
        return *a < *b;                                                                                         \
    }                                                                                                           \
    INLINED IMPEL_LEAST_LOOP_(any_least_##kind, T, precedes_##kind) INLINED IMPEL_LEAST_LOOP_(                  \
        plain_least_##kind, T, less_##kind) static void least_##kind(size_t count, const uint64_t *offsets,     \
                                                                     const void *in, size_t k, bool reversed,   \
                                                                     uint64_t *ranks, const void *const *bound) \
    {                                                                                                           \
        const T *x = in;                                                                                        \
        unsigned any_nan = 0;                                                                                   \
        for (size_t i = 0, n = offsets[count] - offsets[0]; i < n; i++)                                         \
            any_nan |= x[i] != x[i];                                                                            \
        if (any_nan || k > 1)                                                                                   \
            any_least_##kind(count, offsets, in, k, reversed, ranks, bound);                                    \
        else                                                                                                    \
            plain_least_##kind(count, offsets, in, 1, reversed, ranks, bound);                                  \
    }

#define SELECTIONS(kind, T, W, CLASS)                \
    INLINED bool rises_##kind(T a, T b)              \
    {                                                \
        return IMPEL_##CLASS##_PRECEDES(T, W, a, b); \
    }                                                \
    INLINED bool falls_##kind(T a, T b)              \
    {                                                \
        return rises_##kind(b, a);                   \
    }                                                \
    LEAST_NUMBERS(kind, T)                           \
    KEEP_LEAST(least_##kind, T, rises_##kind)        \
    KEEP_LEAST(greatest_##kind, T, falls_##kind)
INTEGER_TYPES(SELECTIONS)
FLOATING_TYPES(SELECTIONS)
#define SELECTION_ENTRY(kind, ...) [IMPEL_##kind] = {keep_least_##kind, keep_greatest_##kind},
#define LEAST_ENTRY(kind, ...) [IMPEL_##kind] = least_##kind,

/* Offsets */

static bool any_falls(size_t count, const uint64_t *offsets)
{
    uint64_t any = 0;
    for (size_t s = 0; s < count; s++)
        any |= offsets[s + 1] < offsets[s];
    return any;
}

/* Whole cache lines of numbers are stored, which later segments overwrite in part. So a short segment takes no branch
 * that depends on its length. Only the last few are stored exactly. */
#define RAMPS(kind, T)                                                                            \
    static void ramps_##kind(size_t count, const uint64_t *offsets, ramp numbers, T *restrict to) \
    {                                                                                             \
        enum { LANES = 32 / sizeof(T), PAIR = 2 * LANES };                                        \
        const T step = (T)numbers.per_rank;                                                       \
        const uint64_t start = offsets[0], size = offsets[count] - start;                         \
        typedef T lanes __attribute__((vector_size(32)));                                         \
        lanes slope;                                                                              \
        for (unsigned k = 0; k < LANES; k++)                                                      \
            slope[k] = k * step;                                                                  \
        for (size_t s = 0; s < count; s++, numbers.first += numbers.per_segment) {                \
            T base = (T)(numbers.bases ? numbers.bases[s] : numbers.first);                       \
            size_t i = offsets[s] - start;                                                        \
            const size_t end = offsets[s + 1] - start;                                            \
            while (i + PAIR <= size) {                                                            \
                const lanes low = slope + base, high = low + LANES * step;                        \
                memcpy(to + i, &low, sizeof low);                                                 \
                memcpy(to + i + LANES, &high, sizeof high);                                       \
                base += PAIR * step;                                                              \
                if ((i += PAIR) >= end)                                                           \
                    break;                                                                        \
            }                                                                                     \
            for (; i < end; i++, base += step)                                                    \
                to[i] = base;                                                                     \
        }                                                                                         \
    }
RAMPS(U32, uint32_t)
RAMPS(U64, uint64_t)

static void ramps(size_t count, const uint64_t *offsets, const ramp *numbers, size_t width, void *to)
{
    if (width == sizeof(uint32_t))
        ramps_U32(count, offsets, *numbers, to);
    else
        ramps_U64(count, offsets, *numbers, to);
}

const segment_loops FOR_THIS_ISA(segments) = {.keep = {INTEGER_TYPES(SELECTION_ENTRY) FLOATING_TYPES(SELECTION_ENTRY)},
                                              .least = {INTEGER_TYPES(LEAST_ENTRY) FLOATING_TYPES(LEAST_ENTRY)},
                                              .any_falls = any_falls,
                                              .ramps = ramps};
