#include "elements.h"

#include "suite.h"

#define CHANGES(name, T, ...)                               \
    IMPEL_FUNCTION(T, changed_##name, (T before), {         \
        T *x = &before;                                     \
        __VA_ARGS__;                                        \
        return before;                                      \
    });                                                     \
    IMPEL_ACTION(change_##name, (T * x), { __VA_ARGS__; }); \
    static void plain_change_##name(void *element_)         \
    {                                                       \
        T *x = element_;                                    \
        __VA_ARGS__;                                        \
    }

#define DESCRIBE(name, T, set, holds, equal, op) \
    static element describe_##name(void)         \
    {                                            \
        return (element){impel_type_of(T),       \
                         make_##name,            \
                         set,                    \
                         changed_##name,         \
                         change_##name,          \
                         holds,                  \
                         equal,                  \
                         op,                     \
                         plain_change_##name,    \
                         plain_holds_##name,     \
                         plain_op_##name};       \
    }

/* Sums go through `Wide`, in which they wrap. */
#define NUMBER(name, T, Wide, made, pivot)                                \
    CHANGES(name, T, *x = (T)((Wide)*x - 1))                              \
    static void make_##name(void *x, uint64_t bits)                       \
    {                                                                     \
        *(T *)x = (T)(made);                                              \
    }                                                                     \
    static void set_##name(void *x, size_t number)                        \
    {                                                                     \
        *(T *)x = (T)number;                                              \
    }                                                                     \
    static bool plain_holds_##name(const void *x)                         \
    {                                                                     \
        return *(const T *)x > (T)(pivot);                                \
    }                                                                     \
    static void plain_op_##name(void *left, const void *right)            \
    {                                                                     \
        *(T *)left = (T)((Wide) * (T *)left + (Wide) * (const T *)right); \
    }                                                                     \
    DESCRIBE(name, T, set_##name, impel_bind(impel_greater, impel_val((T)(pivot))), impel_equal_to, impel_plus)

NUMBER(flag, bool, uint64_t, bits % 3 == 0, 0)
NUMBER(i8, int8_t, uint64_t, bits, 0)
NUMBER(u8, uint8_t, uint64_t, bits, INT8_MAX)
NUMBER(i16, int16_t, uint64_t, bits, 0)
NUMBER(u16, uint16_t, uint64_t, bits, INT16_MAX)
NUMBER(i32, int32_t, uint64_t, bits, 0)
NUMBER(u32, uint32_t, uint64_t, bits, INT32_MAX)
NUMBER(i64, int64_t, uint64_t, bits, 0)
NUMBER(u64, uint64_t, uint64_t, bits, INT64_MAX)
NUMBER(f32, float, float, (int)(bits % 17) - 8, 0)
NUMBER(f64, double, double, (int)(bits % 2001) - 1000, 0)

/* The first two words are the map x -> w[0] * x + w[1], and the operator composes such maps. An odd factor keeps every
 * operand's trace in the result. */
#define COMPOSE(a, b, words)                   \
    (a).w[1] = (a).w[1] * (b).w[0] + (b).w[1]; \
    (a).w[0] *= (b).w[0];                      \
    for (int k = 2; k < words; k++)            \
    (a).w[k] += (b).w[k]

#define RECORD(T, words)                                                                                           \
    IMPEL_SHARED(typedef struct { uint32_t w[words]; } T;);                                                        \
    CHANGES(T, T, x->w[words - 1] += x->w[0])                                                                      \
    IMPEL_FUNCTION(bool, holds_##T, (T x), { return x.w[words - 1] >> 31; });                                      \
    IMPEL_FUNCTION(bool, equal_##T, (T a, T b), { return a.w[0] == b.w[0] && a.w[words - 1] == b.w[words - 1]; }); \
    IMPEL_FUNCTION(T, op_##T, (T a, T b), {                                                                        \
        COMPOSE(a, b, words);                                                                                      \
        return a;                                                                                                  \
    });                                                                                                            \
    static void make_##T(void *x, uint64_t bits)                                                                   \
    {                                                                                                              \
        for (uint64_t k = 0; k < words; k++)                                                                       \
            ((T *)x)->w[k] = (uint32_t)noise(bits + k) | (k == 0);                                                 \
    }                                                                                                              \
    static bool plain_holds_##T(const void *x)                                                                     \
    {                                                                                                              \
        return ((const T *)x)->w[words - 1] >> 31;                                                                 \
    }                                                                                                              \
    static void plain_op_##T(void *left, const void *right)                                                        \
    {                                                                                                              \
        COMPOSE(*(T *)left, *(const T *)right, words);                                                             \
    }                                                                                                              \
    DESCRIBE(T, T, NULL, holds_##T, equal_##T, op_##T)

RECORD(bytes12, 3)
RECORD(bytes384, 96)
RECORD(bytes1024, 256)

element element_type(int which)
{
    static element (*const describe[ELEMENT_TYPES])(void) = {
        describe_flag, describe_i8,      describe_u8,       describe_i16,      describe_u16,
        describe_i32,  describe_u32,     describe_i64,      describe_u64,      describe_f32,
        describe_f64,  describe_bytes12, describe_bytes384, describe_bytes1024};
    return describe[which]();
}

void *some_elements(const element *e, size_t n, uint64_t seed)
{
    void *elements = temporary(n * e->type.size);
    for (size_t i = 0; i < n; i++)
        e->make(element_at(e, elements, i), noise(i + (seed << 40)));
    return elements;
}
