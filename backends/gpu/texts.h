/* The files that kernels are made of, embedded by the build. */
#ifndef IMPEL_GPU_TEXTS_H
#define IMPEL_GPU_TEXTS_H

extern const char atomics_text[], operations_text[], library_text[], elements_text[], tile_text[], exchange_text[],
    look_back_text[];
extern const char copy_text[], reduce_text[], find_text[], scan_text[], select_text[];

#endif
