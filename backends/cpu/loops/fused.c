/* These loops compute a tree of arithmetic built-ins in one pass. They run its instructions on a block of numbers that
 * stays in vector registers, so that only the leaves are loaded and only the root is stored. */
#include "backends/cpu/loops/loops.h"

#include <string.h>

/* A block is as long as the registers allow, which spreads the cost of each instruction's jump. */
#if defined(AVX512_LOOPS)
enum { VECTOR_BYTES = 64, VECTORS = 8 };
#elif defined(AVX2_LOOPS)
enum { VECTOR_BYTES = 32, VECTORS = 12 };
#else
enum { VECTOR_BYTES = 16, VECTORS = 12 };
#endif
enum { BLOCK_BYTES = VECTORS * VECTOR_BYTES };
_Static_assert(BLOCK_BYTES <= (int)FUSED_BLOCK_BYTES, "a block fits the memory that callers set aside for one");

#define EACH_VECTOR(...)                   \
    _Pragma("GCC unroll 12")               \
    for (size_t v = 0; v < VECTORS; v++) { \
        __VA_ARGS__                        \
    }

/* The block is `a`, and the instruction's operand is `b`. Subtracting 0 repeats a number, and keeps the sign of a
 * zero. */
#define WITH_OPERAND(code, result)                                                                              \
    case code:                                                                                                  \
        EACH_VECTOR(const vector a = block[v]; vector b; memcpy(&b, operand + v * sizeof b, sizeof b); (void)a; \
                    block[v] = (result);)                                                                       \
        continue;                                                                                               \
    case code + FUSED_SINGLE: {                                                                                 \
        const vector b = *(const number *)operand - (vector){0};                                                \
        EACH_VECTOR(const vector a = block[v]; (void)a; block[v] = (result);)                                   \
        continue;                                                                                               \
    }
#define ALONE(code, result)                                          \
    case code:                                                       \
        EACH_VECTOR(const vector a = block[v]; block[v] = (result);) \
        continue;

#define WRAPPING(a, operator, b) (vector)((wrapping)(a) operator(wrapping)(b))

/* These choose as the scalar operations do. */
#define PICK(first, a, b) (vector)(((mask)(a) & (first)) | ((mask)(b) & ~(first)))
#define INTEGER_MINIMUM(a, b) PICK((b) < (a), b, a)
#define INTEGER_MAXIMUM(a, b) PICK((a) < (b), b, a)
#define FLOATING_MINIMUM(a, b) PICK(((a) <= (b)) | ((b) != (b)), a, b)
#define FLOATING_MAXIMUM(a, b) PICK(((b) <= (a)) | ((a) != (a)), a, b)

#define INTEGER_INSTRUCTIONS          \
    WITH_OPERAND(FUSED_BIT_AND, a &b) \
    WITH_OPERAND(FUSED_BIT_OR, a | b) WITH_OPERAND(FUSED_BIT_XOR, a ^ b) ALONE(FUSED_BIT_NOT, ~a)
#define FLOATING_INSTRUCTIONS WITH_OPERAND(FUSED_DIVIDES, a / b) WITH_OPERAND(FUSED_DIVIDED_INTO, b / a)

/* Returns where the block after the one at `at` starts. Blocks may overlap, which aligns the stores of a long output
 * and leaves no numbers over. */
static inline size_t next_block(size_t at, size_t size, const void *out)
{
    const size_t next = at + BLOCK_BYTES - (at || size / BLOCK_BYTES < 16 ? 0 : (uintptr_t)out % VECTOR_BYTES);
    return next + BLOCK_BYTES <= size ? next : size - BLOCK_BYTES;
}

// clang-format off
#define FUSED(kind, T, W, CLASS)                                                                               \
    static void fused_##kind(size_t n, void *out, const fused_instruction *instructions)                       \
    {                                                                                                          \
        typedef T number;                                                                                      \
        typedef T vector __attribute__((vector_size(VECTOR_BYTES)));                                           \
        typedef W wrapping __attribute__((vector_size(VECTOR_BYTES)));                                         \
        typedef __typeof__((vector){0} < (vector){0}) mask;                                                    \
        vector block[VECTORS] = {{0}};                                                                         \
        size_t at = 0;                                                                                         \
        for (const fused_instruction *next = instructions;;) {                                                 \
            const fused_instruction *instruction = next++;                                                     \
            const char *operand = (const char *)((uintptr_t)instruction->operand + (at & instruction->moves)); \
            switch (instruction->code) {                                                                       \
            WITH_OPERAND(FUSED_LOAD, b)                                                                        \
            WITH_OPERAND(FUSED_PLUS, WRAPPING(a, +, b))                                                        \
            WITH_OPERAND(FUSED_MINUS, WRAPPING(a, -, b))                                                       \
            WITH_OPERAND(FUSED_SUBTRACTED_FROM, WRAPPING(b, -, a))                                             \
            WITH_OPERAND(FUSED_MULTIPLIES, WRAPPING(a, *, b))                                                  \
            WITH_OPERAND(FUSED_MINIMUM, CLASS##_MINIMUM(a, b))                                                 \
            WITH_OPERAND(FUSED_LATER_MINIMUM, CLASS##_MINIMUM(b, a))                                           \
            WITH_OPERAND(FUSED_MAXIMUM, CLASS##_MAXIMUM(a, b))                                                 \
            WITH_OPERAND(FUSED_LATER_MAXIMUM, CLASS##_MAXIMUM(b, a))                                           \
            ALONE(FUSED_SQUARE, WRAPPING(a, *, a))                                                             \
            ALONE(FUSED_NEGATE, (vector)-(wrapping)a)                                                          \
            CLASS##_INSTRUCTIONS                                                                               \
            case FUSED_SAVE:                                                                                   \
                EACH_VECTOR(const vector a = block[v]; ((vector *)IMPEL_ADDRESS_(operand))[v] = a;)            \
                continue;                                                                                      \
            case FUSED_END:                                                                                    \
                EACH_VECTOR(const vector a = block[v]; memcpy((char *)out + at + v * sizeof a, &a, sizeof a);) \
                if (at + BLOCK_BYTES == n * sizeof(T))                                                         \
                    return;                                                                                    \
                at = next_block(at, n * sizeof(T), out);                                                       \
                next = instructions;                                                                           \
                continue;                                                                                      \
            default:                                                                                           \
                __builtin_unreachable();                                                                       \
            }                                                                                                  \
        }                                                                                                      \
    }
// clang-format on

#define PROMOTED_TYPES(X)               \
    X(I32, int32_t, uint32_t, INTEGER)  \
    X(U32, uint32_t, uint32_t, INTEGER) \
    X(I64, int64_t, uint64_t, INTEGER) X(U64, uint64_t, uint64_t, INTEGER) FLOATING_TYPES(X)
PROMOTED_TYPES(FUSED)

#define ENTRY(kind, ...) [IMPEL_##kind] = fused_##kind,
fused_table FOR_THIS_ISA(fused) = {PROMOTED_TYPES(ENTRY)};
