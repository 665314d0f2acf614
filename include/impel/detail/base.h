/* Linkage and attributes for the other headers. Names that end in an underscore are not for programs. */
#ifndef IMPEL_DETAIL_BASE_H
#define IMPEL_DETAIL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IMPEL_API __attribute__((visibility("default")))
#define IMPEL_PRINTF_(text, first) __attribute__((format(printf, text, first)))

/* These keep compilers from taking a span of an output for a read of uninitialised memory. */
#define IMPEL_ADDRESS_(pointer) ((const void *)(uintptr_t)(pointer))
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__CUDACC__)
#define IMPEL_UNREAD_(parameter) __attribute__((access(none, parameter)))
#else
#define IMPEL_UNREAD_(parameter)
#endif

#ifdef __cplusplus
#define IMPEL_BEGIN_ extern "C" {
#define IMPEL_END_ }
#else
#define IMPEL_BEGIN_
#define IMPEL_END_
#endif

#endif
