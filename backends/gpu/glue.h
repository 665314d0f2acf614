/* The generated part of a kernel, between elements.cuh and tile.cuh. It defines, in namespace impel_gpu:
 *
 *   THREADS, VECTOR, ROUNDS, BLOCKS             the geometry
 *   MASKED, KEYED, HAS_INIT, COMMUTATIVE        what the task has
 *   Args                                        the kernel's argument
 *   Cell, fetch(a, i, cells)                    the streamed memory at one position; loads 1 or VECTOR of them
 *   Row, input(a, i, cell)                      an input element
 *   Key, key(a, i, cell), differs(a, x0, x1)    a key, and whether a segment ends between two
 *   flag(a, i, cell)                            the mask, the match or what to keep
 *   combine(a, x0, x1), initial(a)              the operator and the init
 *   Output, output(a, i, x0), store(a, i, out)  what to store for a Row, or in a copy a Cell; stores 1 or VECTOR */
#ifndef IMPEL_GPU_GLUE_H
#define IMPEL_GPU_GLUE_H

#include "shape.h"
#include "text.h"

void write_glue(text *out, const shape *s);

#endif
