/* IMPEL_NEXT_ORDER_ numbers a file's functions and shared texts. A recent clang warns of __COUNTER__ under -Wpedantic,
 * except in the macros of a system header. */
#ifndef IMPEL_DETAIL_ORDER_H
#define IMPEL_DETAIL_ORDER_H

#if defined(__clang__) && __INCLUDE_LEVEL__ > 0
#pragma clang system_header
#endif

#define IMPEL_NEXT_ORDER_ __COUNTER__

#endif
