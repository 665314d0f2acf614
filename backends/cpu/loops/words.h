/* This is the vector that the loops for tables and for segments work on, whatever their elements are. */
#ifndef IMPEL_CPU_LOOPS_WORDS_H
#define IMPEL_CPU_LOOPS_WORDS_H

#include <stdint.h>

typedef uint64_t words __attribute__((vector_size(32), aligned(8), may_alias));

/* The lanes of `a` are numbered from 0, and those of `b` from 4. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (words){__VA_ARGS__})
#endif

#endif
