/* These functions do arithmetic on sizes. */
#ifndef IMPEL_CORE_SIZES_H
#define IMPEL_CORE_SIZES_H

#include <stddef.h>

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The alignment is a power of two. */
static inline size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

#endif
