/* Moving elements of any width. */
#include "../loops.h"

#include <string.h>

#ifdef WIDE_LOOPS
#include <immintrin.h>
#endif

enum { PREFETCH_DISTANCE = 32 };

/* Repeats a statement with `w` a constant for the common widths, so that its memcpy becomes one move. */
#define WITH_WIDTH(constant, ...)  \
    case constant: {               \
        const size_t w = constant; \
        __VA_ARGS__                \
    } break;
// clang-format off
#define BY_WIDTH(...) \
    switch (width) { \
    WITH_WIDTH(1, __VA_ARGS__) WITH_WIDTH(2, __VA_ARGS__) WITH_WIDTH(4, __VA_ARGS__) \
    WITH_WIDTH(8, __VA_ARGS__) WITH_WIDTH(12, __VA_ARGS__) WITH_WIDTH(16, __VA_ARGS__) \
    default: { \
        const size_t w = width; \
        __VA_ARGS__ \
    } \
    }
// clang-format on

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
    BY_WIDTH(for (size_t i = 0; i < n; i++)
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

#ifdef WIDE_LOOPS
/* For each set of eight flags, the lanes that are set, a byte each. */
static uint64_t set_lanes[256];

__attribute__((constructor, target("no-avx,no-popcnt"))) static void list_set_lanes(void)
{
    for (unsigned flags = 0; flags < 256; flags++)
        for (unsigned lane = 8; lane-- > 0;)
            if (flags >> lane & 1)
                set_lanes[flags] = set_lanes[flags] << 8 | lane;
}

/* Compresses whole vectors of 4-byte or 8-byte elements, and returns how many elements it consumed. */
static inline size_t compress_vectors(size_t n, size_t width, char *to, const char *from, const unsigned char *flags,
                                      size_t *kept)
{
    const size_t step = 32 / width;
    size_t i = 0;
    for (; i + 8 <= n; i += step) {
        __m128i bytes = _mm_loadl_epi64((const void *)(flags + i));
        bytes = width == 8 ? _mm_unpacklo_epi8(bytes, bytes) : bytes;
        const unsigned words = (unsigned)_mm_movemask_epi8(_mm_slli_epi16(bytes, 7)) & 255U;
        const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&set_lanes[words]));
        const __m256i elements = _mm256_loadu_si256((const void *)(from + i * width));
        _mm256_storeu_si256((void *)(to + *kept * width), _mm256_permutevar8x32_epi32(elements, order));
        *kept += (size_t)__builtin_popcount(words) / (width / 4);
    }
    return i;
}
#endif

static size_t compress(size_t n, size_t width, void *restrict to, const void *restrict from, const unsigned char *flags)
{
    size_t kept = 0;
    size_t i = 0;
#ifdef WIDE_LOOPS
    if (width == 4)
        i = compress_vectors(n, 4, to, from, flags, &kept);
    else if (width == 8)
        i = compress_vectors(n, 8, to, from, flags, &kept);
#endif
    BY_WIDTH(for (; i < n; i++) {
        if (w <= 16 || flags[i]) /* a needless small copy is cheaper than a wrong branch */
            memcpy((char *)to + kept * w, (const char *)from + i * w, w);
        kept += flags[i];
    })
    return kept;
}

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

static void stream(void *to, const void *from, size_t size)
{
    size_t done = 0;
#ifdef WIDE_LOOPS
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

static void drain(void)
{
#ifdef WIDE_LOOPS
    _mm_sfence();
#endif
}

const move_loops BUILT(moves) = {strided, gather, scatter, compress, progression, any_reaches, stream, drain};
