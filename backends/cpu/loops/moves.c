/* These loops move elements of any width. */
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/tuning/tuning.h"

#include <string.h>

#ifdef AVX2_LOOPS
#include <immintrin.h>
#endif

#define UNROLLED _Pragma("GCC unroll 4")

static void broadcast(size_t n, size_t width, char *restrict to, const char *restrict from)
{
    BY_WIDTH(for (size_t i = 0; i < n; i++) memcpy(to + i * w, from, w);)
}

static void strided(size_t n, size_t width, void *restrict to, ptrdiff_t to_stride, const void *restrict from,
                    ptrdiff_t from_stride)
{
    if (to_stride == (ptrdiff_t)width && from_stride == 0) {
        broadcast(n, width, to, from);
    } else if (to_stride == (ptrdiff_t)width && from_stride == to_stride) {
        memcpy(to, from, n * width);
    } else {
        BY_WIDTH(for (ptrdiff_t i = 0; i < (ptrdiff_t)n; i++)
                     memcpy((char *)to + i * to_stride, (const char *)from + i * from_stride, w);)
    }
}

static void gather(size_t n, size_t width, void *restrict to, const void *restrict from, ptrdiff_t stride,
                   const uint64_t *positions)
{
    BY_WIDTH(UNROLLED for (size_t i = 0; i < n; i++)
                 memcpy((char *)to + i * w, (const char *)from + (ptrdiff_t)positions[i] * stride, w);)
}

/* Stores leave the core in order, so without a prefetch their misses would barely overlap. */
static void scatter(size_t n, size_t width, void *restrict to, ptrdiff_t stride, const uint64_t *positions,
                    const void *restrict from)
{
    BY_WIDTH(for (size_t i = 0; i < n; i++) {
        if (i + PREFETCH_DISTANCE < n)
            __builtin_prefetch((char *)to + (ptrdiff_t)positions[i + PREFETCH_DISTANCE] * stride, 1);
        memcpy((char *)to + (ptrdiff_t)positions[i] * stride, (const char *)from + i * w, w);
    })
}

INLINED size_t position_at(size_t size, const void *positions, size_t i)
{
    return size == sizeof(uint32_t) ? ((const uint32_t *)positions)[i] : ((const uint64_t *)positions)[i];
}

INLINED bool gather_some(size_t first, size_t n, size_t width, char *restrict to, const char *restrict from,
                         size_t size, const void *positions, size_t limit)
{
    _Pragma("GCC unroll 16")
    for (size_t k = 0; k < n; k++) {
        const size_t at = position_at(size, positions, first + k);
        if (at >= limit)
            return false;
        memcpy(to + (first + k) * width, from + at * width, width);
    }
    return true;
}

/* The positions for the next call are prefetched, since the processor forgets their stream between the calls. So are a
 * few elements of a large source, since a processor reaches only a few misses at once where the positions come in runs.
 */
INLINED bool checked_gather(size_t n, size_t width, void *restrict to, const void *restrict from, size_t size,
                            const void *positions, size_t limit)
{
    enum { GROUP = 16 };
    const size_t whole = n - n % GROUP, prefetched = limit * width >= UNCACHED_TARGET_BYTES ? whole : 0;
    for (size_t i = 0; i < GATHER_DISTANCE && i < prefetched; i += GROUP / 2)
        __builtin_prefetch((const void *)((uintptr_t)from + position_at(size, positions, i) * width));
    BY_WIDTH(for (size_t i = 0; i < whole; i += GROUP) {
        for (size_t line = 0; line < GROUP * size; line += 64)
            __builtin_prefetch((const char *)positions + i * size + line + POSITIONS_AHEAD_BYTES, 0, 2);
        for (size_t k = 0; k < GROUP && i + GATHER_DISTANCE < prefetched; k += GROUP / 2)
            __builtin_prefetch(
                (const void *)((uintptr_t)from + position_at(size, positions, i + GATHER_DISTANCE + k) * w));
        if (!gather_some(i, GROUP, w, to, from, size, positions, limit))
            return false;
    })
    BY_WIDTH(for (size_t i = whole; i < n; i++) {
        if (!gather_some(i, 1, w, to, from, size, positions, limit))
            return false;
    })
    return true;
}

/* Stores COUNT elements if all their positions are good. It loads the positions before any store, because a load that
 * follows a store to an unknown address may have to wait for it. */
#define PUT_TOGETHER(COUNT)                                                      \
    {                                                                            \
        size_t at[COUNT];                                                        \
        UNROLLED for (size_t k = 0; k < (COUNT); k++)                            \
        {                                                                        \
            at[k] = position_at(size, positions, i + k);                         \
            if (at[k] >= limit)                                                  \
                return false;                                                    \
        }                                                                        \
        UNROLLED for (size_t k = 0; k < (COUNT); k++)                            \
            memcpy((char *)to + at[k] * w, (const char *)from + (i + k) * w, w); \
    }

INLINED bool checked_scatter(size_t n, size_t width, void *restrict to, const void *restrict from, size_t size,
                             const void *positions, size_t limit, bool uncached)
{
    const size_t ahead = uncached && n > PREFETCH_DISTANCE ? n - PREFETCH_DISTANCE : 0;
    size_t i = 0;
    BY_WIDTH(for (; i < ahead; i++) {
        __builtin_prefetch((const void *)((uintptr_t)to + position_at(size, positions, i + PREFETCH_DISTANCE) * w), 1);
        PUT_TOGETHER(1)
    })
    BY_WIDTH(for (; i + 4 <= n; i += 4) PUT_TOGETHER(4))
    BY_WIDTH(for (; i < n; i++) PUT_TOGETHER(1))
    return true;
}

#define CHECKED_MOVES(gather_name, scatter_name, T)                                                                   \
    static bool gather_name(size_t n, size_t width, void *to, const void *from, const void *positions, size_t limit)  \
    {                                                                                                                 \
        return checked_gather(n, width, to, from, sizeof(T), positions, limit);                                       \
    }                                                                                                                 \
    static bool scatter_name(size_t n, size_t width, void *to, const void *positions, size_t limit, const void *from, \
                             bool uncached)                                                                           \
    {                                                                                                                 \
        return checked_scatter(n, width, to, from, sizeof(T), positions, limit, uncached);                            \
    }
CHECKED_MOVES(gather32, scatter32, uint32_t)
CHECKED_MOVES(gather64, scatter64, uint64_t)

static void progression(size_t n, size_t width, void *restrict to, uint64_t offset, uint64_t stride,
                        const uint64_t *positions)
{
#define COUNT_IN(T)                                                                \
    case sizeof(T): {                                                              \
        T next = (T)offset;                                                        \
        for (size_t i = 0; i < n && positions; i++)                                \
            ((T *)to)[i] = (T)(offset + stride * positions[i]);                    \
        for (size_t i = 0; i < n && !positions; i++, next = (T)(next + (T)stride)) \
            ((T *)to)[i] = next;                                                   \
    } break;
    switch (width) {
        COUNT_IN(uint8_t) COUNT_IN(uint16_t) COUNT_IN(uint32_t) COUNT_IN(uint64_t) default : break;
    }
}

static bool any_reaches(size_t n, const uint64_t *positions, uint64_t limit)
{
    uint64_t any = 0;
    for (size_t i = 0; i < n; i++)
        any |= positions[i] >= limit;
    return any;
}

static bool consecutive(size_t n, const uint64_t *positions)
{
    if (positions[n - 1] - positions[0] != n - 1)
        return false;
    uint64_t gaps = 0;
    for (size_t i = 1; i < n; i++)
        gaps |= positions[i] - positions[i - 1] - 1;
    return !gaps;
}

static void clamp(size_t n, uint32_t *restrict to, const uint32_t *from, uint32_t most)
{
    for (size_t i = 0; i < n; i++)
        to[i] = from[i] < most ? from[i] : most;
}

static void copy_non_temporal(void *to, const void *from, size_t size)
{
    size_t done = 0;
#ifdef AVX2_LOOPS
    const size_t lead = -(uintptr_t)to & 63;
    if (size >= lead + 64) {
        memcpy(to, from, lead);
        for (done = lead; done + 64 <= size; done += 64) {
            _mm256_stream_si256((void *)((char *)to + done),
                                _mm256_loadu_si256((const void *)((const char *)from + done)));
            _mm256_stream_si256((void *)((char *)to + done + 32),
                                _mm256_loadu_si256((const void *)((const char *)from + done + 32)));
        }
    }
#endif
    memcpy((char *)to + done, (const char *)from + done, size - done);
}

static void store_fence(void)
{
#ifdef AVX2_LOOPS
    _mm_sfence();
#endif
}

const move_loops FOR_THIS_ISA(moves) = {strided,    gather,      scatter,     gather32,    gather64, scatter32,
                                        scatter64,  progression, any_reaches, consecutive, clamp,    copy_non_temporal,
                                        store_fence};
