/* A kernel's whole text. */
#ifndef IMPEL_GPU_SOURCE_H
#define IMPEL_GPU_SOURCE_H

#include "shape.h"
#include "text.h"

void write_source(text *out, const shape *s, const char *dialect, int warp);

#endif
