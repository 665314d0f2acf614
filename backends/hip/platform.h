/* This includes HIP's headers, and hides what differs between its platforms and versions. */
#ifndef IMPEL_HIP_PLATFORM_H
#define IMPEL_HIP_PLATFORM_H

#include <hip/hip_version.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#include "backends/hip/cuda13.h"
#endif

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <stdbool.h>

/* On NVIDIA's platform, HIP 5 declares these calls only for nvcc, or not at all. */
#ifdef __HIP_PLATFORM_NVIDIA__
#define hipStreamIsCapturing(stream, state) hipCUDAErrorTohipError(cudaStreamIsCapturing(stream, state))
#define hipThreadExchangeStreamCaptureMode(mode) hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(mode))
#endif

/* On NVIDIA's platform, HIP's own attributes never say that memory is managed. */
#ifdef __HIP_PLATFORM_NVIDIA__
static inline bool is_managed_for_cuda(const void *pointer)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess && attributes.type == cudaMemoryTypeManaged;
}
#define IS_MANAGED(known, attributes, pointer) is_managed_for_cuda(pointer)
#else
#define IS_MANAGED(known, attributes, pointer) ((known) && (attributes).isManaged)
#endif

#if HIP_VERSION_MAJOR >= 6
#define MEMORY_TYPE(attributes) ((attributes).type)
#else
#define MEMORY_TYPE(attributes) ((attributes).memoryType)
#endif

#endif
