/* Adapts the macro-expanded text of a function from a C++ file to a GPU compiler. C goes through translator/. */
#ifndef IMPEL_GPU_REWRITE_H
#define IMPEL_GPU_REWRITE_H

#include <stdio.h>

void rewrite(FILE *out, const char *source);

#endif
