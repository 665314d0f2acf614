/* This header keeps the text that a file shares with GPUs: that of each IMPEL_SHARED, or all that impel-share found. */
#ifndef IMPEL_DETAIL_SHARED_H
#define IMPEL_DETAIL_SHARED_H

#include "../backend/definition.h"
#include "optimize.h"
#include "order.h"

#define IMPEL_TEXT_(...) __extension__ #__VA_ARGS__

static impel_shared_text *impel_shared_texts_ __attribute__((unused));

static inline void impel_link_shared_(impel_shared_text *text)
{
    impel_shared_text **at = &impel_shared_texts_;
    while (*at && (*at)->order < text->order)
        at = &(*at)->next;
    text->next = *at;
    *at = text;
}

/* The priority puts a text in the list before the program's own constructors run. */
#define IMPEL_EARLY_ __attribute__((constructor(101))) static

#define IMPEL_DEFINE_SHARED_(order, ...) IMPEL_NUMBERED_SHARED_(order, __VA_ARGS__)

#if defined(IMPEL_SHARE_SCANS_)

/* impel-share is preprocessing the file. It reads the next line, which also tells it where Impel's headers are. */
impel_share_file_ __BASE_FILE__;
#define IMPEL_NUMBERED_SHARED_(order, ...) \
    impel_share_begin_;                    \
    __VA_ARGS__;                           \
    impel_share_end_

#elif defined(IMPEL_FILE_TEXT_) && !defined(__cplusplus)

/* impel-share has defined the text of the whole file, which includes that of each IMPEL_SHARED. */
IMPEL_EARLY_ void impel_share_file_(void)
{
    static impel_shared_text text = {NULL, NULL, __BASE_FILE__, 1, -1, IMPEL_PACKING_};
    text.text = __extension__ IMPEL_FILE_TEXT_;
    impel_link_shared_(&text);
}
#define IMPEL_NUMBERED_SHARED_(order, ...) IMPEL_MATH_BEGIN_ __VA_ARGS__ IMPEL_MATH_END_ struct impel_shared_text

#else

// clang-format off
#define IMPEL_NUMBERED_SHARED_(order, ...)                                                          \
    enum { impel_packing_##order##_ = IMPEL_PACKING_ };                                             \
    IMPEL_MATH_BEGIN_ __VA_ARGS__ IMPEL_MATH_END_                                                   \
    IMPEL_EARLY_ void impel_share_##order##_(void)                                                  \
    {                                                                                               \
        static impel_shared_text impel_text_ = {NULL, IMPEL_TEXT_(__VA_ARGS__), __FILE__, __LINE__, \
                                                order, impel_packing_##order##_};                   \
        impel_link_shared_(&impel_text_);                                                           \
    }                                                                                               \
    struct impel_shared_text
// clang-format on

#endif

#endif
