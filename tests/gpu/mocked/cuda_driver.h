/* This is a mock CUDA driver. Memory and copies are real, and kernels do nothing. It fails the test when it is given
 * something that a reset has destroyed, and refuses the rest as NVIDIA's driver does. */
#ifndef IMPEL_TESTS_MOCK_CUDA_DRIVER_H
#define IMPEL_TESTS_MOCK_CUDA_DRIVER_H

#include "tests/gpu/mocked/expect.h"

#include <cuda.h>
#include <limits.h>

enum { MOCK_DEVICES = 2 };

typedef struct mock_machine {
    /* A test sets these. */
    int driver_version;
    int device_count;
    int architectures[MOCK_DEVICES];
    CUresult context_results[MOCK_DEVICES];
    bool concurrent_managed_access;
    CUstream capturing;      /* This blocking stream is capturing a graph. */
    char *graph_memory;      /* That graph allocates 4096 bytes here. */
    bool work_is_unfinished; /* Events are not ready. */

    /* A test reads these. */
    char folder[PATH_MAX]; /* It is empty at first, and the only place where an NVRTC can be found. */
    char last_image[128];
    int loads, launches, queries, synchronizations;
    bool capture_is_invalid;
} mock_machine;

extern mock_machine mock;

/* These are the fixture. The machine has one sm_90, CUDA 13's driver, and no NVRTC. */
void mock_start(void);
void mock_stop(void);

/* Puts the mock NVRTC at this path under the folder, and returns its whole path. */
const char *mock_install_nvrtc(const char *path);

/* Sets a variable to this path under the folder. */
void mock_set_variable(const char *name, const char *path);

/* These do what cudaDeviceReset, cudaHostRegister, cuStreamCreate in another context and cudaGraphDestroy do. */
void mock_reset(void);
void mock_register(void *start, size_t size);
CUstream mock_foreign_stream(void);
void mock_destroy_graphs(void);

typedef enum mock_kind {
    MOCK_FREE,
    MOCK_DEVICE_MEMORY,
    MOCK_PINNED,
    MOCK_REGISTERED,
    MOCK_STREAM,
    MOCK_EVENT,
    MOCK_MODULE
} mock_kind;

/* Returns how many objects of the kind exist. */
int mock_count(mock_kind kind);

#endif
