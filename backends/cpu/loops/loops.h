/* This declares the innermost loops. They are built once for any processor and, on x86-64, once more for AVX2.
 * A few files are built for AVX-512 too, with AVX512_LOOPS defined as well as AVX2_LOOPS. */
#ifndef IMPEL_CPU_LOOPS_H
#define IMPEL_CPU_LOOPS_H

#include <impel/backend.h>

/* These gather and scatter in contiguous memory, at positions of 32 or of 64 bits. They stop at a position that reaches
 * `limit`, and return false. Only an `uncached` target is worth prefetching. */
typedef bool checked_gather_loop(size_t n, size_t width, void *to, const void *from, const void *positions,
                                 size_t limit);
typedef bool checked_scatter_loop(size_t n, size_t width, void *to, const void *positions, size_t limit,
                                  const void *from, bool uncached);

/* These move elements of `width` bytes. Strides are in bytes, and nothing overlaps. */
typedef struct move_loops {
    void (*strided)(size_t n, size_t width, void *to, ptrdiff_t to_stride, const void *from, ptrdiff_t from_stride);
    void (*gather)(size_t n, size_t width, void *to, const void *from, ptrdiff_t stride, const uint64_t *positions);
    void (*scatter)(size_t n, size_t width, void *to, ptrdiff_t stride, const uint64_t *positions, const void *from);
    checked_gather_loop *gather32, *gather64;
    checked_scatter_loop *scatter32, *scatter64;
    /* Sets to[i] to offset + stride * positions[i], wrapped to `width`. Without `positions` they are 0, 1 and so on. */
    void (*progression)(size_t n, size_t width, void *to, uint64_t offset, uint64_t stride, const uint64_t *positions);
    bool (*any_reaches)(size_t n, const uint64_t *positions, uint64_t limit);
    /* Returns whether each position is one more than the one before. */
    bool (*consecutive)(size_t n, const uint64_t *positions);
    void (*clamp)(size_t n, uint32_t *to, const uint32_t *from, uint32_t most);
    /* Copies to a destination that nothing will read soon. Call `store_fence` before another thread may read it. */
    void (*copy_non_temporal)(void *to, const void *from, size_t size);
    void (*store_fence)(void);
} move_loops;

/* In a patch, the element in line y and column x lies at + y * pitch + x * stride. */
typedef struct patch {
    char *at;
    ptrdiff_t stride;
    ptrdiff_t pitch;
} patch;

/* Moves a rectangle of elements between two patches that do not overlap. */
typedef void rectangle_loop(size_t lines, size_t columns, size_t width, patch to, patch from);
rectangle_loop generic_rectangle, avx2_rectangle;

/* For these loops each flag is 0 or 1, and nothing overlaps. */
typedef struct flag_loops {
    size_t (*count)(size_t n, const unsigned char *flags);
    void (*invert)(size_t n, unsigned char *to, const unsigned char *flags);
    /* Packs the elements whose flag is 1 and returns their number. It may write as far as if all were kept. */
    size_t (*compress)(size_t n, size_t width, void *to, const void *from, const unsigned char *flags);
    /* Does the same for the elements' positions, which are counted from `first`. */
    size_t (*list)(size_t n, uint64_t *to, uint64_t first, const unsigned char *flags);
    void (*choose)(size_t n, size_t width, void *to, const unsigned char *flags, const void *if_set,
                   const void *if_clear);
    /* Adds one of two steps to each position. */
    void (*advance)(size_t n, uint64_t *positions, const unsigned char *flags, uint64_t if_set, uint64_t if_clear);
} flag_loops;

/* This is a hash table that numbers keys. primitives/group/dictionary.h has its functions. */
typedef struct dictionary {
    uint64_t *keys;    /* They stand at their numbers. */
    uint32_t *entries; /* Each is the number of a key. */
    uint64_t multiplier;
    unsigned entry_bits; /* So many top bits of a key times the multiplier choose its first entry. */
    unsigned changes;    /* The multiplier has been changed this often. */
    size_t count;
    size_t room; /* The entries must grow before there are more keys than this. */
    size_t capacity;
    ptrdiff_t spare_probes;
} dictionary;

/* A bundle is up to four columns that are summed together. Its fold is a vector, with a double for each floating column
 * and a 64-bit integer for each other. */
enum { BUNDLE_COLUMNS = 4, BUNDLE_BYTES = 8 * BUNDLE_COLUMNS };

typedef struct bundle {
    impel_kind kinds[BUNDLE_COLUMNS];  /* Each is IMPEL_F32, IMPEL_F64, IMPEL_I32 or IMPEL_I64. */
    uint64_t floating[BUNDLE_COLUMNS]; /* It is all ones for a floating column. */
    const void *columns[BUNDLE_COLUMNS];
} bundle;

typedef struct slot_loops {
    bool (*any_reaches)(size_t n, const uint32_t *bins, uint32_t limit);
    /* Gives each element a copy of the slot bins[i] - first, in turn from copy `turn` on. `slots` may be `bins`. */
    void (*spread)(size_t n, uint32_t *slots, const uint32_t *bins, uint32_t first, unsigned copy_bits, uint32_t turn);
    /* Stores what each key's first entry holds. It lists the keys for which that is not their number, and counts
     * them. */
    size_t (*look_up)(size_t n, const uint64_t *keys, const dictionary *d, uint32_t *slots, uint32_t *missed);
    void (*parts_of_keys)(size_t n, unsigned char *parts, const uint64_t *keys, unsigned part_bits);
    void (*parts_of_bins)(size_t n, unsigned char *parts, const uint32_t *bins, unsigned shift);
    /* Finds where a stable sort by part puts each element, where each part then starts, and where the last ends. */
    void (*rank)(size_t n, const unsigned char *parts, size_t part_count, uint32_t *starts, uint32_t *targets);
    /* These add to the folds at the slots. The first adds the columns' rows from `first` to before `end`, and the
     * second other folds. */
    void (*add_bundle)(size_t first, size_t end, const uint32_t *slots, const bundle *in, void *table);
    void (*merge_bundle)(size_t n, const uint32_t *slots, const bundle *like, const void *folds, void *table);
} slot_loops;

/* Returns the position of the first number that is neither less nor greater than *value, or n if there is none. */
typedef size_t locate_loop(size_t n, const void *in, const void *value);

/* A loop prefetches address + i * stride as it works on position i, so that memory does not idle meanwhile. The address
 * need not be valid. With cuts, a built-in's scan loop may find one of these at bound[0], and then prefetches its own
 * input too. */
typedef struct wanted_soon {
    uintptr_t address;
    size_t stride;
} wanted_soon;

/* Sums `count` runs that follow each other. `in` starts at position `first`, and run r ends before ends[r]. */
typedef void run_sum_loop(size_t count, const uint64_t *ends, uint64_t first, const void *in, void *sums,
                          wanted_soon next);

/* This is an impel_segment_loop for a sum of the terms in `left`, times those in `right` unless that is NULL. */
typedef void segment_sum_loop(size_t count, const uint64_t *offsets, const void *left, const void *right,
                              const void *init, void *out);

/* Sums n such terms, which take at least 64 bytes, into a double. It reads them as one stream, and prefetches what
 * follows, so it is faster than a fold loop on short pieces of a long input. */
typedef void long_sum_loop(size_t n, const void *left, const void *right, void *result);

/* These are the least elements of a segment so far, in order, with their positions. */
typedef struct least_list {
    size_t k, held;
    void *columns[IMPEL_MAX_COLUMNS];
    uint64_t *positions;
} least_list;

/* Offers n later numbers to a list. Their positions are in `listed`, or run from `first` on if that is NULL. */
typedef void keep_loop(least_list *list, size_t n, const void *in, uint64_t first, const uint64_t *listed);

/* This stands for the number first + per_segment * s + per_rank * rank at each element of each segment s. If there are
 * `bases`, then bases[s] takes the place of the first two terms. */
typedef struct ramp {
    const uint64_t *bases;
    uint64_t first, per_segment, per_rank;
} ramp;

typedef struct vector_segment_loops {
    segment_sum_loop *sums[IMPEL_KIND_COUNT];
    long_sum_loop *long_sums[IMPEL_KIND_COUNT];                         /* Only floating numbers have one. */
    impel_segment_loop *folds[IMPEL_KIND_COUNT][IMPEL_OPERATION_COUNT]; /* These replace some other segment loops. */
} vector_segment_loops;

typedef struct segment_loops {
    keep_loop *keep[IMPEL_KIND_COUNT][2]; /* The second keeps the greatest. */
    impel_least_loop *least[IMPEL_KIND_COUNT];
    bool (*any_falls)(size_t count, const uint64_t *offsets);
    /* Writes such numbers of 4 or 8 bytes, with the segments end to end. */
    void (*ramps)(size_t count, const uint64_t *offsets, const ramp *numbers, size_t width, void *to);
} segment_loops;

/* Sums n >= 1 products, grouped as the fold of the same products would be. */
typedef void dot_loop(size_t n, const void *left, const void *right, void *result);

/* Without cuts, a floating sum or product is scanned in blocks of this size, which are counted from the first element
 * of the loop's call. So its bits are independent of how it is cut into calls if those take whole blocks. */
enum { SCAN_BLOCK_BYTES = 16 };

/* These stand in for the loops of a sum of floats. The result, the carry and the init are doubles. */
typedef struct float_sum_loops {
    impel_fold_loop *fold;
    dot_loop *dot;
    impel_scan_loop *scan;
} float_sum_loops;

/* These take the terms of a reproducible sum. The result, the carry and the init are impel_limbs, and a scan writes
 * doubles to an `out` that does not overlap `in`. */
typedef struct reproducible_loops {
    impel_fold_loop *fold;
    impel_scan_loop *scan;
} reproducible_loops;
typedef const reproducible_loops reproducible_table[IMPEL_KIND_COUNT];

/* An instruction of a fused loop changes a block of numbers. Those from FUSED_LOAD on take an operand, which is one
 * number if FUSED_SINGLE is added to their code. */
typedef enum fused_code {
    FUSED_END,  /* The block is the result. */
    FUSED_SAVE, /* The block is stored at the operand, which has room for FUSED_BLOCK_BYTES and is aligned to 64. */
    FUSED_SQUARE,
    FUSED_NEGATE,
    FUSED_BIT_NOT,
    FUSED_LOAD,
    FUSED_PLUS,
    FUSED_MINUS,
    FUSED_SUBTRACTED_FROM,
    FUSED_MULTIPLIES,
    FUSED_DIVIDES, /* Only floating numbers are divided. */
    FUSED_DIVIDED_INTO,
    FUSED_MINIMUM,
    FUSED_LATER_MINIMUM, /* Of two equal numbers, this and the next but one keep the operand. */
    FUSED_MAXIMUM,
    FUSED_LATER_MAXIMUM,
    FUSED_BIT_AND,
    FUSED_BIT_OR,
    FUSED_BIT_XOR,
    FUSED_SINGLE
} fused_code;
enum { FUSED_BLOCK_BYTES = 512 };

typedef struct fused_instruction {
    size_t code;
    const void *operand;
    size_t moves; /* It is all ones if the operand is an array, and 0 if it is the same for every block. */
} fused_instruction;

/* Runs the instructions for n numbers, which take at least FUSED_BLOCK_BYTES. `out` overlaps no operand. */
typedef void fused_loop(size_t n, void *out, const fused_instruction *instructions);

/* The map loop of a built-in takes an operand of at most MAX_SINGLE_OPERAND bytes as one value if its last argument is
 * one of these. Only an inequality, whose operands core may have swapped, takes its first operand so. */
enum { FIRST_IS_SINGLE = 1, SECOND_IS_SINGLE = 2, MAX_SINGLE_OPERAND = 8 };

/* A bool uses the entries of IMPEL_U8, except in a cast. A cast is found by its source and then by its result. */
typedef impel_map_loop *const cast_table[IMPEL_KIND_COUNT][IMPEL_KIND_COUNT];
typedef impel_map_loop *const map_table[IMPEL_KIND_COUNT][IMPEL_OPERATION_COUNT];
typedef impel_fold_loop *const fold_table[IMPEL_KIND_COUNT][IMPEL_OPERATION_COUNT];
typedef impel_fold_loop *const widening_table[IMPEL_KIND_COUNT][IMPEL_KIND_COUNT]; /* It is like a cast_table. */
typedef impel_scan_loop *const scan_table[IMPEL_KIND_COUNT][IMPEL_OPERATION_COUNT];
typedef impel_table_loop *const table_loop_table[IMPEL_KIND_COUNT][IMPEL_OPERATION_COUNT];
typedef impel_segment_loop *const segment_fold_table[IMPEL_KIND_COUNT][IMPEL_OPERATION_COUNT];
typedef run_sum_loop *const run_sum_table[IMPEL_KIND_COUNT];
typedef fused_loop *const fused_table[IMPEL_KIND_COUNT]; /* Narrower numbers are promoted before any arithmetic. */
typedef dot_loop *const dot_table[IMPEL_KIND_COUNT];
typedef locate_loop *const locate_table[IMPEL_KIND_COUNT];

extern const move_loops generic_moves, avx2_moves;
extern const flag_loops generic_flags, avx2_flags, avx512_flags;
extern const slot_loops generic_slots, avx2_slots;
extern run_sum_table generic_run_sums, avx2_run_sums;
extern const float_sum_loops generic_float_sums, avx2_float_sums;
extern reproducible_table generic_reproducible, avx2_reproducible, avx512_reproducible;
extern const segment_loops generic_segments, avx2_segments;
extern const vector_segment_loops generic_vector_segments, avx2_vector_segments;
extern segment_fold_table generic_segment_folds;
extern dot_table generic_dots, avx2_dots;
extern locate_table generic_locates, avx2_locates;
extern cast_table generic_casts, avx2_casts, avx512_casts;
extern map_table generic_maps, avx2_maps, avx512_maps;
extern fused_table generic_fused, avx2_fused, avx512_fused;
extern fold_table generic_folds, avx2_folds;
extern widening_table generic_widening_sums, avx2_widening_sums, avx512_widening_sums;
extern scan_table generic_scans;
extern scan_table generic_vector_scans, avx2_vector_scans;
extern table_loop_table generic_table_loops; /* The folds of a sum of floats are doubles. */

/* For each set of eight flags, this lists the lanes that are set and then the others, in a byte each. */
extern __attribute__((visibility("hidden"))) uint64_t set_lanes[256];

#ifdef AVX2_LOOPS
#define AT_MOST_AVX2(name) avx2_##name
#else
#define AT_MOST_AVX2(name) generic_##name
#endif

#ifdef AVX512_LOOPS
#define FOR_THIS_ISA(name) avx512_##name
#else
#define FOR_THIS_ISA AT_MOST_AVX2
#endif

/* Without optimisation, inlining would gain nothing and make very large frames. */
#ifdef __OPTIMIZE__
#define INLINED static inline __attribute__((always_inline))
#else
#define INLINED static inline
#endif

#ifdef AVX2_LOOPS
#include <emmintrin.h>

/* This does what _mm_loadu_si32 should. That fills the wrong lane in gcc 11.1 and 11.2. */
INLINED __m128i four_bytes(const void *from)
{
    int bytes;
    __builtin_memcpy(&bytes, from, sizeof bytes);
    return _mm_cvtsi32_si128(bytes);
}
#endif

/* Repeats a statement with `w` a constant for the common widths, so that its memcpy becomes one move. gcc 11 would
 * misplace a _Pragma in it if it were passed on to another macro. */
// clang-format off
#define BY_WIDTH(...) \
    switch (width) { \
    case 1: { const size_t w = 1; __VA_ARGS__ } break; \
    case 2: { const size_t w = 2; __VA_ARGS__ } break; \
    case 4: { const size_t w = 4; __VA_ARGS__ } break; \
    case 8: { const size_t w = 8; __VA_ARGS__ } break; \
    case 12: { const size_t w = 12; __VA_ARGS__ } break; \
    case 16: { const size_t w = 16; __VA_ARGS__ } break; \
    default: { const size_t w = width; __VA_ARGS__ } \
    }
// clang-format on

/* These call X(kind, T, W, class) for each row of a part of the list of types. */
#define FIRST_COLUMNS(kind, T, W, CLASS, name, is_signed, digits, exponent, rank, X) X(kind, T, W, CLASS)
#define INTEGER_TYPES(X) IMPEL_INTEGER_TYPES_(FIRST_COLUMNS, X)
#define WIDE_TYPES(X) IMPEL_WIDE_TYPES_(FIRST_COLUMNS, X)
#define FLOATING_TYPES(X) IMPEL_FLOATING_TYPES_(FIRST_COLUMNS, X)
#define COMPLEX_TYPES(X) IMPEL_COMPLEX_TYPES_(FIRST_COLUMNS, X)

#endif
