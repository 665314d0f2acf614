/* The typed macros ask the compiler these questions about a type. Each is answered once for C and once for C++. */
#ifndef IMPEL_DETAIL_REFLECT_H
#define IMPEL_DETAIL_REFLECT_H

/* Gives the kind of an integer type that may have no row of its own, such as char or long long. */
#define IMPEL_IF_INTEGER_(kind, T, W, CLASS, short_name, row_is_signed, digits, exponent, rank, size, is_signed) \
    sizeof(T) == (size) && (row_is_signed) == (is_signed) ? (int)IMPEL_##kind:
#define IMPEL_INTEGER_KIND_(size, is_signed)                  \
    (IMPEL_INTEGER_TYPES_(IMPEL_IF_INTEGER_, size, is_signed) \
         IMPEL_WIDE_TYPES_(IMPEL_IF_INTEGER_, size, is_signed)(int) IMPEL_OPAQUE)

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
}
#endif

#include "layout.h"

#ifdef __cplusplus

extern "C++" {
namespace impel_detail {

template <class T, bool = std::is_enum<T>::value>
struct kind {
    static constexpr int value = std::is_pointer<T>::value    ? int(IMPEL_POINTER)
                                 : std::is_integral<T>::value ? IMPEL_INTEGER_KIND_(sizeof(T), std::is_signed<T>::value)
                                                              : int(IMPEL_OPAQUE);
};

#define IMPEL_SPECIALISE_(KIND, T, ...)            \
    template <>                                    \
    struct kind<T, false> {                        \
        static constexpr int value = IMPEL_##KIND; \
    };
IMPEL_NUMBER_TYPES_(IMPEL_SPECIALISE_, 0)
IMPEL_NATIVE_HALF_(IMPEL_SPECIALISE_)
IMPEL_NATIVE_BFLOAT16_(IMPEL_SPECIALISE_)

template <class T>
struct kind<T, true> : kind<typename std::underlying_type<T>::type> {
};

template <class T>
constexpr int kind_of()
{
    static_assert(std::is_trivially_copyable<T>::value, "Impel copies elements as bytes");
    return kind<typename std::remove_cv<T>::type>::value;
}

template <class T, class Pointee = typename std::remove_cv<typename std::remove_pointer<T>::type>::type>
constexpr int pointee_kind()
{
    return !std::is_pointer<T>::value || std::is_void<Pointee>::value || std::is_array<Pointee>::value
               ? int(IMPEL_VOID)
               : kind<typename std::conditional<std::is_arithmetic<Pointee>::value || std::is_enum<Pointee>::value,
                                                Pointee, impel_type>::type>::value;
}

template <class T>
impel_value value_of(T x)
{
    return impel_val_typed(
        impel_type_reflected_(kind_of<T>(), sizeof(T), alignof(T), pointee_kind<T>(), IMPEL_IMAGE_(T, 0)), &x);
}

template <class F, int K>
struct parameter {
    typedef char type;
};

template <class R, class First, class... Rest, int K>
struct parameter<R(First, Rest...), K> {
    typedef typename std::conditional<K == 0, First, typename parameter<R(Rest...), K - 1>::type>::type type;
};

template <class T>
using target = typename std::remove_pointer<typename std::decay<T>::type>::type;

template <class T>
using sized = typename std::conditional<std::is_void<T>::value, char, T>::type;

} // namespace impel_detail
}

#define IMPEL_CPLUSPLUS_ 1
#define IMPEL_KIND_(T) impel_detail::kind_of<T>()
#define IMPEL_SAME_(A, B) (std::is_same<A const, B const>::value)
#define IMPEL_CLASS_(T) (std::is_pointer<T>::value ? 5 : std::is_class<T>::value ? 12 : int(std::is_integral<T>::value))
#define IMPEL_ASSERT_ static_assert
#define IMPEL_POINTEE_KIND_(T) impel_detail::pointee_kind<T>()
#define IMPEL_ELEMENT_TYPE_(pointer) impel_type_of(IMPEL_TARGET_(pointer))
#define IMPEL_TARGET_(pointer) impel_detail::target<decltype(pointer)>
#define IMPEL_WRITABLE_(pointer) (!std::is_const<IMPEL_TARGET_(pointer)>::value)
#define IMPEL_CHOOSE_(condition, A, B) std::conditional<(condition), A, B>::type
#define IMPEL_VAL_(x) impel_detail::value_of x
#define IMPEL_CLEARED_ \
    {                  \
    }

/* Names the type of parameter k, and what it points to. */
#define IMPEL_RECOVER_(f, k, declaration)                                       \
    typedef impel_detail::parameter<decltype(f##_body_), k>::type f##_type_##k; \
    typedef impel_detail::target<f##_type_##k> f##_base_##k;                    \
    typedef impel_detail::sized<f##_base_##k> f##_target_##k;
#define IMPEL_CHECK_SIGNATURE_(R, f, params) static_assert(true, "")

#else

#define IMPEL_CPLUSPLUS_ 0
#define IMPEL_SAME_(A, B) __builtin_types_compatible_p(A, B)
/* The comma drops qualifiers and turns an array into a pointer. */
#define IMPEL_DECAYED_(x) __typeof__(((void)0, (x)))
/* This is an object that is never evaluated. Its address is not null, of which Clang would warn all the same. */
#define IMPEL_OBJECT_(T) (*(__typeof__(T) *)64UL)
/* This is 1 for an integer, 5 for a pointer and 12 for a struct. */
#define IMPEL_CLASS_(T) __builtin_classify_type(IMPEL_OBJECT_(T))
#define IMPEL_IS_POINTER_(T) ((IMPEL_CLASS_(T) == 5) & IMPEL_SAME_(T, IMPEL_DECAYED_(IMPEL_OBJECT_(T))))

enum {
    IMPEL_CHAR_KIND_ = IMPEL_INTEGER_KIND_(1, (char)-1 < 1),
    IMPEL_LONG_LONG_KIND_ = IMPEL_INTEGER_KIND_(sizeof(long long), true),
    IMPEL_UNSIGNED_LONG_LONG_KIND_ = IMPEL_INTEGER_KIND_(sizeof(long long), false)
};

// clang-format off
#define IMPEL_C_TYPES_(X) \
    IMPEL_NUMBER_TYPES_(X, 0) X(CHAR_KIND_, char, 0) X(LONG_LONG_KIND_, long long, 0) \
    X(UNSIGNED_LONG_LONG_KIND_, unsigned long long, 0) IMPEL_NATIVE_HALF_(X) IMPEL_NATIVE_BFLOAT16_(X)

#define IMPEL_ASSOCIATION_(kind, T, ...) T: IMPEL_##kind,
#define IMPEL_KIND_(T) \
    (__extension__ _Generic(IMPEL_OBJECT_(T), \
        IMPEL_C_TYPES_(IMPEL_ASSOCIATION_) default: IMPEL_IS_POINTER_(T) ? IMPEL_POINTER : IMPEL_OPAQUE))

/* Gives the kind of what T points to; it means nothing unless T is a pointer. The target may be incomplete, so only its
 * address is examined. An array of numbers can stand for its first, so its kind is left open. An enum matches only as
 * it is. */
#define IMPEL_POINTER_ASSOCIATION_(kind, T, ...) const volatile T *: IMPEL_##kind, const volatile T (*)[]: IMPEL_VOID,
#define IMPEL_POINTEE_KIND_(T) \
    _Generic((const volatile __typeof__(*__builtin_choose_expr( \
                  IMPEL_CLASS_(T) == 5, IMPEL_OBJECT_(T), (void *)0)) *)0, \
        IMPEL_C_TYPES_(IMPEL_POINTER_ASSOCIATION_) const volatile void *: IMPEL_VOID, \
        default: _Generic(IMPEL_OBJECT_(T), int *: IMPEL_I32, const int *: IMPEL_I32, unsigned *: IMPEL_U32, \
                          const unsigned *: IMPEL_U32, default: IMPEL_OPAQUE))
// clang-format on
#define IMPEL_ASSERT_ __extension__ _Static_assert
#define IMPEL_TARGET_(pointer) __typeof__(*(pointer))
/* The assertion puts a plain sentence before the errors that the other macros would give. The elements of an array
 * have no flexible member. */
#define IMPEL_ELEMENT_TYPE_(pointer)                                                                          \
    ((void)__extension__ sizeof(struct {                                                                      \
         _Static_assert(__builtin_classify_type(pointer) == 5 && !IMPEL_SAME_(__typeof__(pointer), void *) && \
                            !IMPEL_SAME_(__typeof__(pointer), const void *),                                  \
                        "Impel needs a pointer to the elements: add & or cast a void pointer");               \
         char impel_unused_;                                                                                  \
     }),                                                                                                      \
     IMPEL_TYPE_OF_(IMPEL_TARGET_(pointer), IMPEL_SAME_(__typeof__(pointer), IMPEL_DECAYED_(pointer))         \
                                                ? IMPEL_SAFE_REACH_(IMPEL_TARGET_(pointer))                   \
                                                : IMPEL_FULL_REACH_))
#define IMPEL_WRITABLE_(pointer) (!IMPEL_SAME_(IMPEL_TARGET_(pointer) *, IMPEL_TARGET_(pointer) const *))
#define IMPEL_CHOOSE_(condition, A, B) __typeof__(__builtin_choose_expr(condition, (A)0, (B)0))
#define IMPEL_VAL_(x)                                                                              \
    __extension__({                                                                                \
        __auto_type impel_held_ = x;                                                               \
        impel_val_typed(IMPEL_TYPE_OF_(__typeof__(impel_held_), IMPEL_FULL_REACH_), &impel_held_); \
    })
#define IMPEL_CLEARED_ \
    {                  \
        0              \
    }

/* Names the type of parameter k, and what it points to. A second declarator after the parameter's own points to its
 * base type; the parameter is either that pointer or the base type itself. */
#define IMPEL_RECOVER_(f, k, declaration)                                                                      \
    struct f##_probe_##k {                                                                                     \
        declaration, *impel_base_;                                                                             \
    };                                                                                                         \
    typedef __typeof__(*((struct f##_probe_##k *)0)->impel_base_) f##_base_##k;                                \
    typedef __typeof__(*__builtin_choose_expr(IMPEL_SAME_(f##_base_##k, void), (char *)0,                      \
                                              (f##_base_##k *)0)) f##_target_##k;                              \
    typedef IMPEL_DECAYED_(__builtin_choose_expr(IMPEL_SAME_(void (*)(declaration), void (*)(f##_base_##k *)), \
                                                 (f##_base_##k *)0, *(f##_target_##k *)0)) f##_type_##k;
#define IMPEL_TYPE_NAME_(f, k, declaration) f##_type_##k
#define IMPEL_CHECK_SIGNATURE_(R, f, params)                                                       \
    IMPEL_ASSERT_(IMPEL_SAME_(__typeof__(f##_body_), R(IMPEL_LIST_(IMPEL_TYPE_NAME_, f, params))), \
                  "a parameter must be a value or a single pointer; name other types with a typedef")

#endif

#define IMPEL_TYPE_OF_(T, reach)                                                                            \
    IMPEL_QUIETLY_(impel_type_reflected_(IMPEL_KIND_(T), sizeof(T), __alignof__(T), IMPEL_POINTEE_KIND_(T), \
                                         IMPEL_IMAGE_(T, reach)))

#if !defined(__CUDACC__) && (__GNUC__ >= 12 || (defined(__clang__) && __clang_major__ >= 10))
#define IMPEL_OBJECT_SIZE_(address) __builtin_dynamic_object_size(address, 0)
#else
#define IMPEL_OBJECT_SIZE_(address) __builtin_object_size(address, 0)
#endif

/* The bytes from a pointer to the end of its object, or SIZE_MAX where the compiler does not know. The pointer is not
 * evaluated.
 *
 * Clang has two faults here. Its parser takes a variable to end where its type does, although a flexible array goes on.
 * So the parser is asked only if it knows a least size, which it does not for such an array; otherwise an exclusive or
 * hides the address from it. Its optimiser can answer 0 for a pointer that was moved back from one of two objects, so
 * that answer counts as unknown. */
// clang-format off
#ifdef __clang__
#define IMPEL_ROOM_(pointer) \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wcast-qual\"") \
    (__builtin_object_size((const void *)(pointer), 3) ? IMPEL_OBJECT_SIZE_(IMPEL_ADDRESS_(pointer)) \
        : __extension__(IMPEL_OBJECT_SIZE_(IMPEL_ADDRESS_((uintptr_t)(pointer) ^ 0)) ?: SIZE_MAX)) \
    _Pragma("clang diagnostic pop")
#elif defined(__cplusplus)
/* G++ would warn that a side effect of the pointer occurs twice, but it does not look between braces. */
struct impel_room_ { size_t bytes; };
#define IMPEL_ROOM_(pointer) (impel_room_{IMPEL_OBJECT_SIZE_(IMPEL_ADDRESS_(pointer))}.bytes)
#else
#define IMPEL_ROOM_(pointer) IMPEL_OBJECT_SIZE_(IMPEL_ADDRESS_(pointer))
#endif
// clang-format on

/* This is an initialiser for an impel_type. An alignment that does not fit stays one that core refuses. */
// clang-format off
#define IMPEL_TYPE_INIT_(T, kind, pointee) \
    {sizeof(T), __alignof__(T) < 128 ? __alignof__(T) : 128, kind, (int)(kind) == IMPEL_POINTER ? (pointee) : 0}
// clang-format on

#endif
