/* This reads what a compiled kernel needs from its ELF file, as NVRTC or hipRTC writes it. */
#ifndef IMPEL_TESTS_KERNELS_CODE_OBJECT_H
#define IMPEL_TESTS_KERNELS_CODE_OBJECT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct resources {
    size_t shared; /* A block has this many bytes of static shared memory. */
    size_t spills; /* This many instructions move spilled registers; on AMD's GPUs it counts those registers. */
} resources;

/* Returns false if the image is no machine code with the entry impel_kernel. */
bool read_resources(const void *image, size_t size, resources *needs);

#endif
