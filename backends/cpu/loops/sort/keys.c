/* These are the radix sort's loops that look into keys. The others see only their digits. */
#include "backends/cpu/loops/sort/radix_keys.h"

#include <string.h>

/* Moves the element at `from` back to `to`, and those between them one on. */
INLINED void move_back(char *column, size_t from, size_t to, size_t width)
{
    char held[IMPEL_MAX_SORT_VALUE];
    memcpy(held, column + from * width, width);
    for (; from > to; from--) {
        memcpy(column + from * width, column + (from - 1) * width, width);
        IMPEL_HIDE_(from); /* This keeps the loop from becoming a memmove, which costs more than these few moves. */
    }
    memcpy(column + to * width, held, width);
}

static void move_value_back(const key_encoding *r, items at, size_t from, size_t to)
{
    WITH_CONSTANT(r->width[VALUES], move_back, at.column[VALUES], from, to);
}

/* U and S are the unsigned and signed integers of the key's width. Vectors compare only signed integers, so an ordinal
 * is a radix key with its top bit inverted. `infinity` has the bits of that number, and is 0 for integers. */
#define KEY_LOOPS(name, U, S, infinity)                                                                              \
    INLINED U name##_radix_key_at(const void *keys, size_t i, U flip)                                                \
    {                                                                                                                \
        U bits;                                                                                                      \
        memcpy(&bits, (const char *)keys + i * sizeof bits, sizeof bits);                                            \
        return (U)(name##_encode(bits) ^ flip);                                                                      \
    }                                                                                                                \
    INLINED S name##_ordinal(const void *keys, size_t i, U flip)                                                     \
    {                                                                                                                \
        return (S)name##_radix_key_at(keys, i, flip ^ TOP_BIT(U));                                                   \
    }                                                                                                                \
    static uint64_t name##_radix_key(const key_encoding *r, const void *key)                                         \
    {                                                                                                                \
        return name##_radix_key_at(key, 0, (U)r->flip);                                                              \
    }                                                                                                                \
    static key_range name##_find_range(const key_encoding *r, size_t n, const void *keys)                            \
    {                                                                                                                \
        const U flip = (U)r->flip;                                                                                   \
        S least = name##_ordinal(keys, 0, flip);                                                                     \
        S greatest = least;                                                                                          \
        U falls = 0;                                                                                                 \
        U rises = 0;                                                                                                 \
        size_t i = 1;                                                                                                \
        while (i < n && !(falls && rises)) {                                                                         \
            for (const size_t end = smaller(n, i + 64 + i / 4); i < end; i++) {                                      \
                const S key = name##_ordinal(keys, i, flip);                                                         \
                const S before = name##_ordinal(keys, i - 1, flip);                                                  \
                least = key < least ? key : least;                                                                   \
                greatest = key > greatest ? key : greatest;                                                          \
                falls |= (U) - (U)(key < before);                                                                    \
                rises |= (U) - (U)(key > before);                                                                    \
            }                                                                                                        \
        }                                                                                                            \
        for (; i < n; i++) {                                                                                         \
            const S key = name##_ordinal(keys, i, flip);                                                             \
            least = key < least ? key : least;                                                                       \
            greatest = key > greatest ? key : greatest;                                                              \
        }                                                                                                            \
        return (key_range){(U)((U)least ^ TOP_BIT(U)), (U)((U)greatest ^ TOP_BIT(U)), falls != 0, rises != 0};       \
    }                                                                                                                \
    static bool name##_are_canonical(size_t n, const void *keys)                                                     \
    {                                                                                                                \
        U others = 0;                                                                                                \
        for (size_t i = 0; (infinity) && i < n; i++) {                                                               \
            U bits;                                                                                                  \
            memcpy(&bits, (const char *)keys + i * sizeof bits, sizeof bits);                                        \
            others |= (U) - (U)(bits == TOP_BIT(U)) | (U) - (U)((S)(bits & ~TOP_BIT(U)) > (S)(infinity));            \
        }                                                                                                            \
        return !others;                                                                                              \
    }                                                                                                                \
    static uint64_t name##_remap(uint64_t radix_key, uint64_t pivot)                                                 \
    {                                                                                                                \
        return name##_remap_of((U)radix_key, (U)pivot);                                                              \
    }                                                                                                                \
    static void name##_digits(const key_encoding *r, size_t n, const void *keys, digit d, uint16_t *restrict digits) \
    {                                                                                                                \
        const U flip = (U)r->flip;                                                                                   \
        const uint16_t mask = (uint16_t)((1U << d.bits) - 1);                                                        \
        for (size_t i = 0; i < n; i++) {                                                                             \
            U radix_key = name##_radix_key_at(keys, i, flip);                                                        \
            if (d.clamped) {                                                                                         \
                radix_key = radix_key < (U)d.floor ? (U)d.floor : radix_key;                                         \
                radix_key = radix_key > (U)d.ceiling ? (U)d.ceiling : radix_key;                                     \
            }                                                                                                        \
            const U position = d.remapped ? name##_remap_of(radix_key, (U)d.pivot) : radix_key;                      \
            digits[i] = (uint16_t)((U)(position - (U)d.least) >> d.shift) & mask;                                    \
        }                                                                                                            \
    }                                                                                                                \
    INLINED void name##_count_before(size_t n, const S *ordinals, uint16_t *targets, size_t lanes)                   \
    {                                                                                                                \
        S before[TINY_KEYS] = {0};                                                                                   \
        for (size_t j = 0; j < n; j++) {                                                                             \
            IMPEL_HIDE_(j); /* This makes the compiler vectorise the inner loop and not this one. */                 \
            _Pragma("GCC unroll 1")                                                                                  \
            for (size_t i = 0; i < lanes; i++)                                                                       \
                before[i] = (S)(before[i] + (ordinals[j] < ordinals[i]));                                            \
        }                                                                                                            \
        for (size_t i = 0; i < lanes; i++)                                                                           \
            targets[i] = (uint16_t)before[i];                                                                        \
    }                                                                                                                \
    static void name##_count_smaller(const key_encoding *r, size_t n, const void *keys, uint16_t *targets)           \
    {                                                                                                                \
        S ordinals[TINY_KEYS] = {0};                                                                                 \
        for (size_t i = 0; i < n; i++)                                                                               \
            ordinals[i] = name##_ordinal(keys, i, (U)r->flip);                                                       \
        if (n <= TINY_KEYS / 2)                                                                                      \
            name##_count_before(n, ordinals, targets, TINY_KEYS / 2);                                                \
        else                                                                                                         \
            name##_count_before(n, ordinals, targets, TINY_KEYS);                                                    \
    }                                                                                                                \
    static size_t name##_insert(const key_encoding *r, size_t first, size_t n, items at)                             \
    {                                                                                                                \
        const U flip = (U)r->flip;                                                                                   \
        char *keys = at.column[KEYS];                                                                                \
        U greatest = name##_radix_key_at(keys, first - 1, flip);                                                     \
        for (size_t i = first; i < n; i++) {                                                                         \
            const U radix_key = name##_radix_key_at(keys, i, flip);                                                  \
            if (__builtin_expect(radix_key >= greatest, 1)) {                                                        \
                greatest = radix_key;                                                                                \
                continue;                                                                                            \
            }                                                                                                        \
            size_t target = i - 1;                                                                                   \
            for (; target && radix_key < name##_radix_key_at(keys, target - 1, flip); target--)                      \
                if (i - target == INSERTION_REACH)                                                                   \
                    return i;                                                                                        \
            move_back(keys, i, target, sizeof(U));                                                                   \
            if (r->width[VALUES])                                                                                    \
                move_value_back(r, at, i, target);                                                                   \
        }                                                                                                            \
        return n;                                                                                                    \
    }                                                                                                                \
    static void name##_fill(const key_encoding *r, size_t n, void *keys, uint64_t radix_key)                         \
    {                                                                                                                \
        const U key = (U)(radix_key ^ r->flip);                                                                      \
        for (size_t i = 0; i < n; i++)                                                                               \
            memcpy((char *)keys + i * sizeof key, &key, sizeof key);                                                 \
    }                                                                                                                \
    static const key_loops name = {name##_radix_key,     name##_pivot,         name##_remap,                         \
                                   name##_find_range,    name##_are_canonical, name##_digits,                        \
                                   name##_count_smaller, name##_insert,        name##_fill}

KEY_LOOPS(bits8, uint8_t, int8_t, 0);
KEY_LOOPS(bits16, uint16_t, int16_t, 0);
KEY_LOOPS(bits32, uint32_t, int32_t, 0);
KEY_LOOPS(bits64, uint64_t, int64_t, 0);
KEY_LOOPS(halves, uint16_t, int16_t, 0x7C00);
KEY_LOOPS(bfloats, uint16_t, int16_t, 0x7F80);
KEY_LOOPS(floats, uint32_t, int32_t, 0x7F800000);
KEY_LOOPS(doubles, uint64_t, int64_t, 0x7FF0000000000000);

key_table FOR_THIS_ISA(keys) = {
    [IMPEL_BOOL] = &bits8,   [IMPEL_I8] = &bits8,   [IMPEL_U8] = &bits8,   [IMPEL_I16] = &bits16, [IMPEL_U16] = &bits16,
    [IMPEL_I32] = &bits32,   [IMPEL_U32] = &bits32, [IMPEL_I64] = &bits64, [IMPEL_U64] = &bits64, [IMPEL_F16] = &halves,
    [IMPEL_BF16] = &bfloats, [IMPEL_F32] = &floats, [IMPEL_F64] = &doubles};
