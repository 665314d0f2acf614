/* These loops fold many short segments in vectors, under the built-ins whose operands commute.
 *
 * A segment's last two vectors are read whole, and what does not belong to them is replaced by a neutral element. So a
 * segment of up to two vectors takes no branch that depends on its length. Each segment leaves one vector, and the
 * lanes of four of those are then folded together. Positions and sizes are in bytes here. */
#include "backends/common/operations.h"
#include "backends/common/sizes.h"
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/loops/words.h"
#include "backends/cpu/tuning/tuning.h"

#include <string.h>

#ifdef AVX2_LOOPS
#include <immintrin.h>
#endif

enum {
    VECTOR = sizeof(words),
    PAIR = 2 * VECTOR,
    TOGETHER = 4,
    NEAR_ROW = 256, /* A processor takes rows up to this size for one stream, and prefetches them better by itself. */
    ROUND = 64,     /* So many segments leave their vectors before those are folded. */
    /* A float's chain of additions stays short enough for the promised accuracy up to this size. The sums of such
     * pieces are added as doubles. */
    LONGEST_SUM = 24 * PAIR
};

#define EIGHT(x) x, x, x, x, x, x, x, x
#define THIRTY_TWO(x) EIGHT(x), EIGHT(x), EIGHT(x), EIGHT(x)
static const unsigned char rising[2 * PAIR] = {[PAIR] = THIRTY_TWO(255), THIRTY_TWO(255)};
static const unsigned char falling[PAIR] = {THIRTY_TWO(255)};

typedef words unaligned_words __attribute__((aligned(1)));

/* Sets each lane of `a` to its combination with that of `b`. */
typedef void lanewise(words *a, const words *b);

/* All that takes this is inlined, so the width and the functions are constants. */
typedef struct vector_fold {
    size_t width;
    lanewise *combine;
    lanewise *multiply; /* If this is set, the terms are the products of `left` and `right`, and otherwise `left`. */
    const char *left, *right;
    words neutral, init;
    long_sum_loop *long_sum; /* If this is set, it takes the segments beyond LONGEST_SUM. */
    bool idempotent;         /* A term may be taken twice. */
} vector_fold;

INLINED void load_terms(const vector_fold *f, size_t at, words *terms)
{
    *terms = *(const unaligned_words *)(f->left + at);
    if (f->multiply) {
        const words factors = *(const unaligned_words *)(f->right + at);
        f->multiply(terms, &factors);
    }
}

INLINED void load_some_terms(const vector_fold *f, size_t at, const unsigned char *mask, words *some)
{
    words terms, kept;
    load_terms(f, at, &terms);
    memcpy(&kept, mask, VECTOR);
#ifdef AVX2_LOOPS
    *some = f->width < sizeof(float) ? (words)_mm256_blendv_epi8((__m256i)f->neutral, (__m256i)terms, (__m256i)kept)
                                     : (words)_mm256_blendv_ps((__m256)f->neutral, (__m256)terms, (__m256)kept);
#else
    *some = (terms & kept) | (f->neutral & ~kept);
#endif
}

INLINED void prefetch_terms(const char *terms, size_t at)
{
    __builtin_prefetch(terms + at + RUNS_AHEAD_BYTES, 0, 2);
}

/* Folds the segment that has this size and this end into one vector. The end must be at least PAIR. */
INLINED void fold_into_vector(const vector_fold *f, size_t size, size_t end, words *vector)
{
    words low, high, next;
    const bool overlaps = f->idempotent && size > PAIR;
    const size_t last = overlaps ? PAIR : size <= PAIR ? size : (size - 1) % PAIR + 1;
    prefetch_terms(f->left, end - PAIR);
    if (overlaps) {
        load_terms(f, end - PAIR, &low);
        load_terms(f, end - VECTOR, &high);
    } else {
        load_some_terms(f, end - PAIR, rising + last, &low);
        load_some_terms(f, end - VECTOR, rising + last + VECTOR, &high);
    }
    for (size_t at = end - size; at < end - last; at += PAIR) {
        prefetch_terms(f->left, at);
        if (f->multiply)
            prefetch_terms(f->right, at);
        load_terms(f, at, &next);
        f->combine(&low, &next);
        load_terms(f, at + VECTOR, &next);
        f->combine(&high, &next);
    }
    f->combine(&low, &high);
    *vector = low;
}

/* Stores for each of four vectors the fold of the init and its lanes. */
INLINED void fold_lanes(const vector_fold *f, const words *v, char *out)
{
    words even = SHUFFLE(v[0], v[2], 0, 1, 4, 5), odd = SHUFFLE(v[1], v[3], 0, 1, 4, 5);
    words upper = SHUFFLE(v[0], v[2], 2, 3, 6, 7), results = f->init;
    f->combine(&even, &upper);
    upper = SHUFFLE(v[1], v[3], 2, 3, 6, 7);
    f->combine(&odd, &upper);
    words folds = SHUFFLE(even, odd, 0, 4, 2, 6);
    upper = SHUFFLE(even, odd, 1, 5, 3, 7);
    f->combine(&folds, &upper);
    _Pragma("GCC unroll 3")
    for (size_t half = 4; half >= f->width; half /= 2) {
        upper = folds >> 8 * half;
        f->combine(&folds, &upper);
    }
    f->combine(&results, &folds);
#define STORE_AS(T)                                                                                 \
    if (f->width == sizeof(T)) {                                                                    \
        typedef T narrow __attribute__((vector_size(TOGETHER * sizeof(T)), aligned(1), may_alias)); \
        *(narrow *)out = __builtin_convertvector(results, narrow);                                  \
    }
    STORE_AS(uint8_t) STORE_AS(uint16_t) STORE_AS(uint32_t) STORE_AS(uint64_t)
}

static inline bool are_all_within(size_t count, const uint64_t *offsets, size_t longest)
{
    if (offsets[count] - offsets[0] > count * longest)
        return false;
    uint64_t beyond = 0;
    for (size_t s = 0; s < count; s++)
        beyond |= longest - (offsets[s + 1] - offsets[s]);
    return !(beyond >> 63);
}

/* Leaves a vector for each of `count` segments, whose positions are counted from the offset `start`. Returns whether
 * one is too long for that. Each kind of size has a loop of its own, in which the branches for the others are gone. */
INLINED bool fold_into_vectors(const vector_fold *f, size_t count, const uint64_t *offsets, uint64_t start,
                               words *vectors)
{
    bool too_long = false;
    size_t s = 0, end = (offsets[0] - start) * f->width, size;
#define NEXT_HAS(test) (s < count && (size = (offsets[s + 1] - start) * f->width - end, test))
    if (are_all_within(count, offsets, VECTOR / f->width)) {
        for (; NEXT_HAS(true); s++, end += size) {
            prefetch_terms(f->left, end);
            load_some_terms(f, end + size - VECTOR, rising + size + VECTOR, &vectors[s]);
        }
    }
    while (s < count) {
        for (; NEXT_HAS(size <= PAIR); s++, end += size)
            fold_into_vector(f, size, end + size, &vectors[s]);
        for (; NEXT_HAS(size > PAIR && (!f->long_sum || size <= LONGEST_SUM)); s++, end += size)
            fold_into_vector(f, size, end + size, &vectors[s]);
        for (; NEXT_HAS(f->long_sum && size > LONGEST_SUM); s++, end += size) {
            vectors[s] = f->neutral;
            too_long = true;
        }
    }
    return too_long;
}

INLINED void sum_long_segments(const vector_fold *f, size_t count, const uint64_t *offsets, uint64_t start, char *out)
{
    for (size_t s = 0; s < count; s++) {
        const size_t n = offsets[s + 1] - offsets[s], at = (offsets[s] - start) * f->width;
        double sum;
        if (n * f->width <= LONGEST_SUM)
            continue;
        f->long_sum(n, f->left + at, f->multiply ? f->right + at : NULL, &sum);
        if (f->width == sizeof(float))
            ((float *)out)[s] = (float)(((float *)out)[s] + sum);
        else
            ((double *)out)[s] += sum;
    }
}

/* The vectors of the first few segments would start before the input, so those are read from a copy. Returns their
 * number. */
static size_t copy_head(size_t width, size_t count, const uint64_t *offsets, const void *left, const void *right,
                        char copies[2][2 * PAIR])
{
    size_t head = 0;
    while (head < count && (offsets[head + 1] - offsets[0]) * width < PAIR)
        head++;
    const size_t size = (offsets[head] - offsets[0]) * width;
    memset(copies, 0, 2 * sizeof *copies);
    if (size)
        memcpy(copies[0] + PAIR, left, size);
    if (size && right)
        memcpy(copies[1] + PAIR, right, size);
    return head;
}

INLINED void fold_segments(const vector_fold *f, size_t count, const uint64_t *offsets, char *out)
{
    char copies[2][2 * PAIR], rest[VECTOR];
    _Alignas(VECTOR) words vectors[ROUND];
    const size_t head = copy_head(f->width, count, offsets, f->left, f->right, copies);
    for (size_t first = 0, some; first < count; first += some) {
        some = smaller((first < head ? head : count) - first, ROUND);
        vector_fold own = *f;
        own.left = first < head ? copies[0] : f->left;
        own.right = first < head ? copies[1] : f->right;
        const bool too_long =
            fold_into_vectors(&own, some, offsets + first, offsets[0] - (first < head ? PAIR / f->width : 0), vectors);
        for (size_t s = some; s % TOGETHER; s++)
            vectors[s] = f->neutral;
        for (size_t s = 0; s < some; s += TOGETHER)
            fold_lanes(f, vectors + s, s + TOGETHER <= some ? out + (first + s) * f->width : rest);
        for (size_t k = 0; k < some % TOGETHER; k++)
            memcpy(out + (first + some - some % TOGETHER + k) * f->width, rest + k * f->width, f->width);
        if (f->long_sum && too_long)
            sum_long_segments(f, some, offsets + first, offsets[0], out + first * f->width);
    }
}

/* Returns the length that all the segments have, or 0 if they differ. */
static size_t common_length(size_t count, const uint64_t *offsets)
{
    const size_t length = offsets[1] - offsets[0];
    if (offsets[count] - offsets[0] != count * length)
        return 0;
    uint64_t differences = 0;
    for (size_t s = 1; s < count; s++)
        differences |= (offsets[s + 1] - offsets[s]) ^ length;
    return differences ? 0 : length;
}

/* Folds rows of one size by an idempotent operator, four at a time and in registers. A row's vectors overlap, or its
 * only one is masked, or rows of one number share a vector. Returns the number of rows done, which leaves those whose
 * vector would pass the end. */
INLINED size_t fold_rows(const vector_fold *f, size_t count, size_t size, char *out)
{
    size_t s = 0;
    for (; size == f->width && (count - s) * size >= VECTOR; s += VECTOR / f->width) {
        words results = f->init, terms;
        load_terms(f, s * size, &terms);
        f->combine(&results, &terms);
        *(unaligned_words *)(out + s * size) = results;
    }
    for (; (s + TOGETHER - 1) * size + larger(size, VECTOR) <= count * size; s += TOGETHER) {
        words vectors[TOGETHER], next;
        if (size < VECTOR) {
            for (size_t k = 0; k < TOGETHER; k++)
                load_some_terms(f, (s + k) * size, falling + VECTOR - size, &vectors[k]);
        } else {
            for (size_t k = 0; k < TOGETHER; k++)
                load_terms(f, (s + k + 1) * size - VECTOR, &vectors[k]);
            for (size_t at = 0; at + VECTOR < size; at += VECTOR) {
                for (size_t line = 0; line < 2 && size > NEAR_ROW; line++)
                    prefetch_terms(f->left, s * size + at * TOGETHER + line * PAIR);
                for (size_t k = 0; k < TOGETHER; k++) {
                    load_terms(f, (s + k) * size + at, &next);
                    f->combine(&vectors[k], &next);
                }
            }
        }
        fold_lanes(f, vectors, out + s * f->width);
    }
    return s;
}

#define LANES(kind, T, ...) typedef T lanes_##kind __attribute__((vector_size(VECTOR)));
INTEGER_TYPES(LANES)
FLOATING_TYPES(LANES)
#define IN_EACH_LANE(kind, value) ((words)((value) - (lanes_##kind){0}))

/* Sums */

/* The neutral element is -0, which changes no sum. */
#define SUM(kind, T, multiplication, start, long_loop)                                               \
    (&(vector_fold){sizeof(T), add_##kind, multiplication, left, right, (words) - (lanes_##kind){0}, \
                    IN_EACH_LANE(kind, start), long_loop, false})

#define SUMS(kind, T, long_loop)                                                                            \
    static inline void add_##kind(words *a, const words *b)                                                 \
    {                                                                                                       \
        *a = (words)((lanes_##kind) * a + (lanes_##kind) * b);                                              \
    }                                                                                                       \
    static inline void multiply_##kind(words *a, const words *b)                                            \
    {                                                                                                       \
        *a = (words)((lanes_##kind) * a * (lanes_##kind) * b);                                              \
    }                                                                                                       \
    static void sums_##kind(size_t count, const uint64_t *offsets, const void *left, const void *right,     \
                            const void *init, void *out)                                                    \
    {                                                                                                       \
        if (right)                                                                                          \
            fold_segments(SUM(kind, T, multiply_##kind, *(const T *)init, long_loop), count, offsets, out); \
        else                                                                                                \
            fold_segments(SUM(kind, T, NULL, *(const T *)init, long_loop), count, offsets, out);            \
    }

static long_sum_loop long_sum_F32, long_sum_F64;
SUMS(U32, uint32_t, NULL)
SUMS(U64, uint64_t, NULL)
SUMS(F32, float, long_sum_F32)
SUMS(F64, double, long_sum_F64)

INLINED double sum_of_pieces(const vector_fold *f, size_t size)
{
    double sum = -0.0;
    for (size_t done = 0, piece; done < size; done += piece) {
        words vector;
        union {
            float narrow[TOGETHER];
            double wide[TOGETHER];
        } sums = {{0}};
        piece = smaller(size - done, LONGEST_SUM);
        fold_into_vector(f, piece, done + piece, &vector);
        fold_lanes(f, (const words[]){vector, vector, vector, vector}, (char *)&sums);
        sum += f->width == sizeof(float) ? sums.narrow[0] : sums.wide[0];
    }
    return sum;
}

#define LONG_SUM(kind, T)                                                                                    \
    static void long_sum_##kind(size_t n, const void *left, const void *right, void *result)                 \
    {                                                                                                        \
        *(double *)result = right ? sum_of_pieces(SUM(kind, T, multiply_##kind, -(T)0, NULL), n * sizeof(T)) \
                                  : sum_of_pieces(SUM(kind, T, NULL, -(T)0, NULL), n * sizeof(T));           \
    }
LONG_SUM(F32, float)
LONG_SUM(F64, double)

/* Minima and maxima */

/* A compiler takes a comparison of vectors apart into single numbers if they are wider than its registers. It also does
 * not find the instructions for the extremes of integers. */
#ifdef AVX2_LOOPS
enum { REGISTER = VECTOR };
#define MINIMUM_OF(lanes) _mm256_min_##lanes((__m256i)a, (__m256i)b)
#define MAXIMUM_OF(lanes) _mm256_max_##lanes((__m256i)a, (__m256i)b)
#define BY_INSTRUCTION(T, OF, otherwise) \
    _Generic((T)0, int8_t                \
             : OF(epi8), uint8_t         \
             : OF(epu8), int16_t         \
             : OF(epi16), uint16_t       \
             : OF(epu16), int32_t        \
             : OF(epi32), uint32_t       \
             : OF(epu32), default        \
             : (otherwise))
#else
enum { REGISTER = 16 };
#define BY_INSTRUCTION(T, OF, otherwise) (otherwise)
#endif

/* A compiler vectorises this across the rows, since their length is a constant. */
#define TINY_ROWS(LENGTH, T, CLASS, operation)                                           \
    if (length == (LENGTH)) {                                                            \
        for (size_t s = 0; s < count; s++) {                                             \
            T result = first;                                                            \
            for (size_t k = 0; k < (LENGTH); k++)                                        \
                result = IMPEL_##CLASS##_##operation(T, T, result, x[s * (LENGTH) + k]); \
            results[s] = result;                                                         \
        }                                                                                \
        return;                                                                          \
    }

/* The init is neutral here, since it may be taken any number of times. A NaN follows every number. */
#define EXTREME(operation, kind, T, CLASS, earlier, later)                                                             \
    static inline void lanes_##operation##_##kind(words *first, const words *second)                                   \
    {                                                                                                                  \
        typedef T part __attribute__((vector_size(REGISTER), aligned(8), may_alias));                                  \
        for (size_t p = 0; p < VECTOR / REGISTER; p++) {                                                               \
            const part a = ((const part *)first)[p], b = ((const part *)second)[p];                                    \
            const __typeof__(a < b) keeps_a = ((earlier) <= (later)) | ((later) != (later));                           \
            ((part *)first)[p] = (part)BY_INSTRUCTION(                                                                 \
                T, operation##_OF, ((__typeof__(keeps_a))a & keeps_a) | ((__typeof__(keeps_a))b & ~keeps_a));          \
        }                                                                                                              \
    }                                                                                                                  \
    static void segments_##operation##_##kind(size_t count, const uint64_t *offsets, const void *in, const void *init, \
                                              void *restrict out, impel_fold_loop *fold, const void *const *bound)     \
    {                                                                                                                  \
        (void)fold, (void)bound;                                                                                       \
        const T first = *(const T *)init, *x = in;                                                                     \
        T *results = out;                                                                                              \
        const words start = IN_EACH_LANE(kind, first);                                                                 \
        const size_t length = common_length(count, offsets);                                                           \
        vector_fold f = {sizeof(T),     lanes_##operation##_##kind, .left = in, .neutral = start,                      \
                         .init = start, .idempotent = true};                                                           \
        if (sizeof(T) >= sizeof(float)) {                                                                              \
            TINY_ROWS(2, T, CLASS, operation)                                                                          \
            TINY_ROWS(3, T, CLASS, operation)                                                                          \
            TINY_ROWS(4, T, CLASS, operation)                                                                          \
        }                                                                                                              \
        const size_t done = length ? fold_rows(&f, count, length * sizeof(T), out) : 0;                                \
        f.left = done ? f.left + done * length * sizeof(T) : f.left;                                                   \
        if (done < count)                                                                                              \
            fold_segments(&f, count - done, offsets + done, (char *)(results + done));                                 \
    }
#define EXTREMES(kind, T, W, CLASS) EXTREME(MINIMUM, kind, T, CLASS, a, b) EXTREME(MAXIMUM, kind, T, CLASS, b, a)
INTEGER_TYPES(EXTREMES)
FLOATING_TYPES(EXTREMES)
#define EXTREME_ENTRY(kind, ...) \
    [IMPEL_##kind][IMPEL_MINIMUM] = segments_MINIMUM_##kind, [IMPEL_##kind][IMPEL_MAXIMUM] = segments_MAXIMUM_##kind,

/* Other operators */

#define BY_OPERATOR(operation, operator, identity, kind, T, twin)                                                      \
    static inline void lanes_##operation##_##kind(words *a, const words *b)                                            \
    {                                                                                                                  \
        *a = (words)((lanes_##kind)(*a) operator(lanes_##kind)(*b));                                                   \
    }                                                                                                                  \
    static void segments_##operation##_##kind(size_t count, const uint64_t *offsets, const void *in, const void *init, \
                                              void *out, impel_fold_loop *fold, const void *const *bound)              \
    {                                                                                                                  \
        (void)fold, (void)bound;                                                                                       \
        fold_segments(&(vector_fold){sizeof(T), lanes_##operation##_##kind, .left = in,                                \
                                     .neutral = IN_EACH_LANE(kind, (T)(identity)),                                     \
                                     .init = IN_EACH_LANE(kind, *(const T *)init)},                                    \
                      count, offsets, out);                                                                            \
    }
#define OPERATOR_ENTRY(operation, operator, identity, kind, T, twin)   \
    [IMPEL_##kind][IMPEL_##operation] = segments_##operation##_##kind, \
    [IMPEL_##twin][IMPEL_##operation] = segments_##operation##_##kind,

/* An unsigned type serves its signed twin. Wider integers have their sums above, and AVX2 cannot multiply 64 bits.
 * Floats are multiplied in order, since lanes would overflow on factors that are large and small by turns. */
#define BIT_OPERATORS(X, ...) X(BIT_AND, &, -1, __VA_ARGS__) X(BIT_OR, |, 0, __VA_ARGS__) X(BIT_XOR, ^, 0, __VA_ARGS__)
#define WORD_OPERATORS(X, ...) BIT_OPERATORS(X, __VA_ARGS__) X(MULTIPLIES, *, 1, __VA_ARGS__)
#define NARROW_OPERATORS(X, ...) WORD_OPERATORS(X, __VA_ARGS__) X(PLUS, +, 0, __VA_ARGS__)
#ifdef AVX2_LOOPS
#define OTHER_OPERATORS(X)               \
    NARROW_OPERATORS(X, U8, uint8_t, I8) \
    NARROW_OPERATORS(X, U16, uint16_t, I16) WORD_OPERATORS(X, U32, uint32_t, I32) BIT_OPERATORS(X, U64, uint64_t, I64)
#else
#define OTHER_OPERATORS(X)
#endif
OTHER_OPERATORS(BY_OPERATOR)

const vector_segment_loops FOR_THIS_ISA(vector_segments) = {
    .sums = {[IMPEL_I32] = sums_U32,
             [IMPEL_U32] = sums_U32,
             [IMPEL_I64] = sums_U64,
             [IMPEL_U64] = sums_U64,
             [IMPEL_F32] = sums_F32,
             [IMPEL_F64] = sums_F64},
    .long_sums = {[IMPEL_F32] = long_sum_F32, [IMPEL_F64] = long_sum_F64},
    .folds = {OTHER_OPERATORS(OPERATOR_ENTRY) INTEGER_TYPES(EXTREME_ENTRY) FLOATING_TYPES(EXTREME_ENTRY)}};
