/* These are the launch configurations of the kernels that read their input once, in order. For a reduction or a scan
 * the configuration decides how floating-point operations are grouped. It therefore depends on the length, the types
 * and the device, but never on alignment. */
#ifndef IMPEL_GPU_TUNING_STREAMING_H
#define IMPEL_GPU_TUNING_STREAMING_H

#include "backends/gpu/codegen/signature.h"

launch_config copy_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config reduce_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config find_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config scan_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config reproducible_scan_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config select_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config extreme_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config reduce_by_key_config(const kernel_signature *s, const gpu_properties *gpu);

/* Returns how many elements ahead a kernel that looks back prefetches its input, or 0 if it does not. */
unsigned prefetch_distance(size_t n, size_t loaded_bytes, const gpu_properties *gpu);

#endif
