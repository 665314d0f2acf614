/* The innermost loops. The files in loops/ are built once for any CPU and, on x86-64, once more for AVX2. */
#ifndef IMPEL_CPU_LOOPS_H
#define IMPEL_CPU_LOOPS_H

#include <impel/backend.h>

enum { NUMBER_KINDS = IMPEL_F64 + 1, OPERATIONS = IMPEL_PROJECT2ND + 1 };

/* Elements of `width` bytes. Strides are in bytes, and nothing overlaps. */
typedef struct move_loops {
    void (*strided)(size_t n, size_t width, void *to, ptrdiff_t to_stride, const void *from, ptrdiff_t from_stride);
    void (*gather)(size_t n, size_t width, void *to, const void *from, ptrdiff_t stride, const uint64_t *positions);
    void (*scatter)(size_t n, size_t width, void *to, ptrdiff_t stride, const uint64_t *positions, const void *from);
    /* Packs the elements whose flag is 1 and returns their number. It may write as far as if all were kept. */
    size_t (*compress)(size_t n, size_t width, void *to, const void *from, const unsigned char *flags);
    /* to[i] = offset + stride * position, wrapped to `width`. Without `positions` they are 0, 1, ... */
    void (*progression)(size_t n, size_t width, void *to, uint64_t offset, uint64_t stride, const uint64_t *positions);
    bool (*any_reaches)(size_t n, const uint64_t *positions, uint64_t limit);
    /* memcpy for a destination that nothing will read soon. Call `drain` before another thread may. */
    void (*stream)(void *to, const void *from, size_t size);
    void (*drain)(void);
} move_loops;

/* A bool uses the entries of IMPEL_U8, except in a cast. */
typedef impel_map_loop *const cast_table[NUMBER_KINDS][NUMBER_KINDS]; /* from, to */
typedef impel_map_loop *const map_table[NUMBER_KINDS][OPERATIONS];
typedef impel_fold_loop *const fold_table[NUMBER_KINDS][OPERATIONS];
typedef impel_scan_loop *const scan_table[NUMBER_KINDS][OPERATIONS];

extern const move_loops plain_moves, wide_moves;
extern cast_table plain_casts, wide_casts;
extern map_table plain_maps, wide_maps;
extern fold_table plain_folds, wide_folds;
extern scan_table plain_scans; /* a scan gains nothing from AVX2 */

#ifdef WIDE_LOOPS
#define BUILT(name) wide_##name
#else
#define BUILT(name) plain_##name
#endif

/* X(kind, T, W, class), with W as in operations.h. */
// clang-format off
#define INTEGER_TYPES(X) \
    X(I8, int8_t, uint32_t, INTEGER) X(U8, uint8_t, uint32_t, INTEGER) \
    X(I16, int16_t, uint32_t, INTEGER) X(U16, uint16_t, uint32_t, INTEGER) \
    X(I32, int32_t, uint32_t, INTEGER) X(U32, uint32_t, uint32_t, INTEGER) \
    X(I64, int64_t, uint64_t, INTEGER) X(U64, uint64_t, uint64_t, INTEGER)
// clang-format on
#define FLOATING_TYPES(X) X(F32, float, void, FLOATING) X(F64, double, void, FLOATING)

#endif
