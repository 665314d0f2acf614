/* This file lets core see the members of a struct, which C has no way to list.
 *
 * The image of a struct is an object of that type whose scalars are all initialised to IMPEL_IMAGE_MARK_, without
 * naming any. Each scalar converts the mark in its own way, so the image's bytes show where it lies, how wide it is and
 * whether it is an integer or floating; core/base/layout.c reads them. An initialiser has a fixed length, so it may end
 * before the struct does. The scalar at which it may have ended gets IMPEL_LAST_MARK_, and what follows is unknown.
 *
 * An initialiser that does not suit its type is an error, so each compiler has a method of its own; docs/types.md lists
 * the few structs that defeat GCC's. A type that the method cannot describe has no image, and then matches any struct
 * of its size and alignment. A long double has an image too, so that it does not pass for a 128-bit integer. */
#ifndef IMPEL_DETAIL_LAYOUT_H
#define IMPEL_DETAIL_LAYOUT_H

#ifdef __INCLUDE_LEVEL__
#if __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif
#endif

/* Every floating type holds the marks exactly. In an integer, one distinct byte is followed by bytes of all ones. They
 * are even, so that a bit-field of one bit does not look like a bool. */
#define IMPEL_IMAGE_MARK_ -126
#define IMPEL_LAST_MARK_ -124

#if defined(IMPEL_UNCHECKED_LAYOUTS) || defined(__clang_analyzer__) || !defined(__GNUC__)

#define IMPEL_IMAGE_(T, reach) ((const void *)0)

#elif defined(__cplusplus)

/* C++ can ask whether an initialiser would compile, so it uses the longest that does. */
extern "C++" {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Woverflow"

namespace impel_detail {

enum { MOST_MARKS = 64 };

/* It converts to a scalar alone, so that an initialiser descends into the members that are aggregates. A pointer cannot
 * be given the mark in a constant expression, and an enum with no fixed type may not hold it. */
template <long long value>
struct mark {
    template <class T, typename std::enable_if<std::is_arithmetic<T>::value ||
                                                   (std::is_enum<T>::value && !std::is_convertible<T, int>::value),
                                               int>::type = 0>
    constexpr operator T() const noexcept
    {
        return static_cast<T>(value);
    }

    template <class T>
    constexpr operator T *() const noexcept
    {
        return nullptr;
    }
};

typedef mark<IMPEL_IMAGE_MARK_> common_mark;
typedef mark<IMPEL_LAST_MARK_> last_mark;

template <class... Marks>
struct marks {
};

/* A member's constructor that may throw is not given a mark. */
template <class T, class... Marks>
auto compiles(marks<Marks...>)
    -> decltype(void(T{Marks{}...}), std::integral_constant<bool, noexcept(T{Marks{}...})>());
template <class T>
std::false_type compiles(...);

template <class T, class... Marks>
struct accepts : decltype(compiles<T>(marks<Marks...>())) {
};

template <class T, class... Marks>
auto goes_on_after(marks<Marks...>) -> decltype(void(T{Marks{}..., {}}), std::true_type());
template <class T>
std::false_type goes_on_after(...);

template <class T, bool exists, class... Marks>
struct image_object {
    static constexpr const void *address()
    {
        return nullptr;
    }
};

template <class T, class... Marks>
struct image_object<T, true, Marks...> {
    static const T object;
    static constexpr const void *address()
    {
        return __builtin_addressof(object);
    }
};

template <class T, class... Marks>
const T image_object<T, true, Marks...>::object{Marks{}...};

/* T accepts `Marks` and one mark more. */
template <class T, bool accepts_another, class... Marks>
struct longest_image
    : longest_image<
          T, sizeof...(Marks) + 2 < MOST_MARKS && accepts<T, common_mark, common_mark, common_mark, Marks...>::value,
          common_mark, Marks...> {
};

template <class T, class... Marks>
struct longest_image<T, false, Marks...>
    : std::conditional<decltype(goes_on_after<T>(marks<common_mark, Marks...>()))::value,
                       image_object<T, true, Marks..., last_mark>, image_object<T, true, Marks..., common_mark>>::type {
};

/* A member's default initialiser could pass for a mark. */
template <class T, bool = (std::is_class<T>::value && sizeof(T) <= IMPEL_MAX_ELEMENT_SIZE && __is_aggregate(T) &&
                           std::is_trivially_default_constructible<T>::value)>
struct image : image_object<T, std::is_same<T, long double>::value, common_mark> {
};

template <class T>
struct image<T, true>
    : std::conditional<accepts<T, common_mark>::value, longest_image<T, accepts<T, common_mark, common_mark>::value>,
                       image_object<T, false>>::type {
};

/* G++ cannot put the built-in trait above into a symbol's name, so a template's signature must see only this. */
template <class T>
constexpr const void *image_address()
{
    return image<typename std::remove_cv<T>::type>::address();
}

} // namespace impel_detail

#pragma GCC diagnostic pop
}

#define IMPEL_IMAGE_(T, reach) impel_detail::image_address<T>()

#else

/* The image is a compound literal, because a static object needs a statement, and the macros can also stand outside
 * functions, in sizeof or typeof. Its padding must be zero. Both compilers clear the whole of a literal of which much
 * is left to its default, so zeros follow the struct. */

// clang-format off
/* The size of a struct or a long double, and 0 for any other type. */
#define IMPEL_IMAGE_SIZE_(T) \
    __builtin_choose_expr((IMPEL_CLASS_(T) == 12) | IMPEL_SAME_(T, long double), sizeof(T), 0UL)
#define IMPEL_HAS_IMAGE_(T) (IMPEL_IMAGE_SIZE_(T) - 1 < IMPEL_MAX_ELEMENT_SIZE)
#define IMPEL_EITHER_TYPE_(condition, A, B) __typeof__(*__builtin_choose_expr(condition, (__typeof__(A) *)0, (B *)0))
#define IMPEL_IMAGE_(T, reach) \
    __builtin_choose_expr(IMPEL_HAS_IMAGE_(T), (const void *)&IMPEL_LITERAL_(T, reach).impel_struct_, (const void *)0)

#ifdef __clang__

/* Clang lets an initialiser be too long, and refuses to leave out the braces of an empty member. So the marks come as a
 * tree of braces, with room for 16 members of 8 parts each. An _Atomic member and a flexible array refuse such braces.
 * Neither can be made by a constant bit cast, which is a question that can be asked without an error. A struct that
 * cannot be cast, as with a pointer, a union or a bit-field too, gets an image of zeros. So does an _Atomic struct,
 * about which the question cannot be asked, and whose value has another type than itself. */
typedef struct impel_uncastable_ { void *impel_pointer_; } impel_uncastable_;
typedef struct impel_nothing_ { } impel_nothing_;

#define IMPEL_MAY_CAST_(T) (IMPEL_HAS_IMAGE_(T) & IMPEL_SAME_(T, IMPEL_DECAYED_(IMPEL_OBJECT_(T))))
#define IMPEL_CASTS_(S) \
    __builtin_constant_p((__builtin_bit_cast(S, (struct { unsigned char impel_bytes_[sizeof(S)]; }){{0}}), 0))
#define IMPEL_PART_ {IMPEL_IMAGE_MARK_, IMPEL_LAST_MARK_},
#define IMPEL_MEMBER_ \
    {IMPEL_PART_ IMPEL_PART_ IMPEL_PART_ IMPEL_PART_ IMPEL_PART_ IMPEL_PART_ IMPEL_PART_ {IMPEL_LAST_MARK_}},
#define IMPEL_FIVE_MEMBERS_ IMPEL_MEMBER_ IMPEL_MEMBER_ IMPEL_MEMBER_ IMPEL_MEMBER_ IMPEL_MEMBER_
#define IMPEL_LITERAL_(T, reach) \
    (const struct { \
        IMPEL_EITHER_TYPE_(IMPEL_CASTS_(IMPEL_EITHER_TYPE_(IMPEL_MAY_CAST_(T), T, impel_uncastable_)), T, \
                           impel_nothing_) impel_struct_; \
        char impel_zeros_[3 * IMPEL_IMAGE_SIZE_(T) + 32]; \
    }){{IMPEL_FIVE_MEMBERS_ IMPEL_FIVE_MEMBERS_ IMPEL_FIVE_MEMBERS_ {{IMPEL_LAST_MARK_}}}}

#else

/* GCC warns of an initialiser that is too long, whatever the options, so arrays around the struct take the marks that
 * it has no use for. The struct gets reach + 1 of them. */
#define IMPEL_NINE_MARKS_ \
    IMPEL_IMAGE_MARK_, IMPEL_IMAGE_MARK_, IMPEL_IMAGE_MARK_, IMPEL_IMAGE_MARK_, IMPEL_IMAGE_MARK_, IMPEL_IMAGE_MARK_, \
    IMPEL_IMAGE_MARK_, IMPEL_IMAGE_MARK_, IMPEL_IMAGE_MARK_,
#define IMPEL_LITERAL_(T, reach) \
    (const struct { \
        _Bool impel_before_[IMPEL_FULL_REACH_ + 1]; \
        IMPEL_EITHER_TYPE_(IMPEL_HAS_IMAGE_(T), T, _Bool) impel_struct_; \
        _Bool impel_after_[IMPEL_FULL_REACH_ + 2]; \
    }){.impel_before_[reach] = IMPEL_IMAGE_MARK_, IMPEL_NINE_MARKS_ IMPEL_NINE_MARKS_ IMPEL_NINE_MARKS_ \
       IMPEL_NINE_MARKS_ IMPEL_NINE_MARKS_ IMPEL_NINE_MARKS_ IMPEL_NINE_MARKS_ IMPEL_LAST_MARK_}

#endif
// clang-format on

#endif

/* The reach tells GCC how many scalars after the first to mark. A mark that falls on a flexible array is an error, so a
 * type that may end in one gets only as many as its size and alignment suggest that it has. */
#define IMPEL_FULL_REACH_ 63
#define IMPEL_SURE_SCALARS_(T) ((IMPEL_IMAGE_SIZE_(T) - 1) / (__alignof__(T) < 4 ? 8 : __alignof__(T)))
#define IMPEL_SAFE_REACH_(T) (IMPEL_SURE_SCALARS_(T) < IMPEL_FULL_REACH_ ? IMPEL_SURE_SCALARS_(T) : IMPEL_FULL_REACH_)

/* Gives a C expression, without the warnings about what it does on purpose. Within an expression a pragma can stand
 * only among the members of a struct. The last literal makes GCC forget the braces that the expression left out, for
 * which it would blame an enclosing initialiser. IMPEL_IMAGE_ and IMPEL_POINTEE_KIND_ must stand in such an expression.
 */
// clang-format off
#ifdef __cplusplus
#define IMPEL_QUIETLY_(...) (__VA_ARGS__)
#elif defined(IMPEL_UNCHECKED_LAYOUTS) && !defined(__clang__)
#define IMPEL_QUIETLY_(...) (__extension__(__VA_ARGS__))
#else
#define IMPEL_QUIETLY_(...) \
    (__extension__ __builtin_choose_expr(sizeof(struct { IMPEL_QUIET_BEGIN_ char impel_unused_; }), __VA_ARGS__, \
                                         (struct { IMPEL_QUIET_END_ char impel_unused_; }){0}))
#endif
#ifdef __clang__
#define IMPEL_QUIET_BEGIN_ _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Weverything\"")
#define IMPEL_QUIET_END_ _Pragma("clang diagnostic pop")
#elif __GNUC__ < 12 /* It moves a pragma out of the arguments of a nested macro, and so out of its struct. */
#define IMPEL_QUIET_BEGIN_
#define IMPEL_QUIET_END_
#else
#define IMPEL_QUIET_BEGIN_ \
    _Pragma("GCC diagnostic push") \
    _Pragma("GCC diagnostic ignored \"-Wcast-qual\"") \
    _Pragma("GCC diagnostic ignored \"-Wconversion\"") \
    _Pragma("GCC diagnostic ignored \"-Wdesignated-init\"") \
    _Pragma("GCC diagnostic ignored \"-Wint-conversion\"") \
    _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"") \
    _Pragma("GCC diagnostic ignored \"-Woverflow\"") \
    _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")
#define IMPEL_QUIET_END_ _Pragma("GCC diagnostic pop")
#endif
// clang-format on

#endif
