/* This is the expansion of impel_bind. It describes each argument by its type and address, and makes one call. */
#ifndef IMPEL_DETAIL_BIND_H
#define IMPEL_DETAIL_BIND_H

#include "each.h"

IMPEL_BEGIN_

enum { IMPEL_BOUND_PLAIN_, IMPEL_BOUND_VALUE_, IMPEL_BOUND_RANGE_ };

/* By its form, an argument's `data` points to an element of `type`, to an impel_value or to an impel_range. */
typedef struct impel_argument_ {
    unsigned form;
    impel_type type;
    const void *data;
} impel_argument_;

IMPEL_API impel_fn impel_bind_all_(impel_fn fn, const impel_argument_ *arguments, size_t count);

IMPEL_END_

#ifdef __cplusplus

#define IMPEL_FORM_(T)                                  \
    (IMPEL_SAME_(T, impel_value)   ? IMPEL_BOUND_VALUE_ \
     : IMPEL_SAME_(T, impel_range) ? IMPEL_BOUND_RANGE_ \
                                   : IMPEL_BOUND_PLAIN_)

extern "C++" template <class T>
using impel_plain_ = typename std::conditional<IMPEL_FORM_(T) == IMPEL_BOUND_PLAIN_, T, int>::type;

/* A single argument that converts to an impel_value is left to the plain function, which does that conversion. */
extern "C++" {
template <class... Arguments>
struct impel_bind_result_ : std::enable_if<true, impel_fn> {
};

template <class T>
struct impel_bind_result_<T> : std::enable_if<!std::is_convertible<T &, impel_value>::value, impel_fn> {
};
}

extern "C++" template <class... Arguments>
typename impel_bind_result_<Arguments...>::type impel_bind(const impel_fn &fn, Arguments... arguments)
{
    const impel_argument_ all[] = {{IMPEL_FORM_(Arguments), impel_type_of(impel_plain_<Arguments>), &arguments}...};
    return impel_bind_all_(fn, all, sizeof...(arguments));
}

#else

/* An argument is evaluated once, into a compound literal. It must not be evaluated in a statement expression, whose end
 * would end the life of any compound literal that the argument points to. Its type gets a name, or the argument's text
 * would be repeated dozens of times. A value and a range carry their own types, and are not worth describing. */
// clang-format off
#define IMPEL_BOUND_(unused, k, argument)                                                 \
    {_Generic((argument), impel_value: IMPEL_BOUND_VALUE_,                                \
              impel_range: IMPEL_BOUND_RANGE_, default: IMPEL_BOUND_PLAIN_),              \
     ({                                                                                   \
         typedef IMPEL_DECAYED_(_Generic((argument), impel_value: 0, impel_range: 0,      \
                                         default: (argument))) impel_bound_type_;         \
         IMPEL_TYPE_OF_(impel_bound_type_, IMPEL_FULL_REACH_);                            \
     }),                                                                                  \
     (IMPEL_DECAYED_(argument)[1]){argument}}
// clang-format on
#define IMPEL_BIND_(fn, arguments)                                                                           \
    (__extension__ impel_bind_all_((fn), (const impel_argument_[]){IMPEL_LIST_(IMPEL_BOUND_, 0, arguments)}, \
                                   IMPEL_COUNT_ arguments))

#endif

#endif
