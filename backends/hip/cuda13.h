/* HIP 5's headers for NVIDIA's platform wrap calls and fields that CUDA 13 changed or removed. Impel uses none of them;
 * these stand-ins only let the headers compile. */
#ifndef IMPEL_HIP_CUDA13_H
#define IMPEL_HIP_CUDA13_H

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR < 6 && CUDA_VERSION >= 13000
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch

/* Each becomes a field that CUDA has and HIP lacks, since the name changes in both structs. */
#define clockRate deviceNumaId
#define memoryClockRate deviceNumaConfig
#define computeMode hostNumaId
#define cooperativeMultiDeviceLaunch mpsEnabled
#define kernelExecTimeoutEnabled unifiedFunctionPointers
#endif

#endif
