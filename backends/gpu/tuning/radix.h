/* These are the launch configurations and thresholds of the kernels that count or distribute: the radix sort, the
 * histogram and the binned scatter. */
#ifndef IMPEL_GPU_TUNING_RADIX_H
#define IMPEL_GPU_TUNING_RADIX_H

#include "backends/gpu/codegen/signature.h"

launch_config radix_block_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config onesweep_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config radix_histogram_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config counting_sort_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config histogram_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config scatter_partition_config(const kernel_signature *s, const gpu_properties *gpu);
launch_config scatter_store_config(const kernel_signature *s, const gpu_properties *gpu);

/* Returns the most keys that one block sorts. */
size_t radix_block_limit(size_t key_size);

/* Returns the number of keys from which positions take 64 bits. */
size_t radix_wide_threshold(void);

/* Returns how many tile statuses Onesweep reads at once when it looks back. */
int radix_window(size_t n, const gpu_properties *gpu);

/* Returns whether a sort is so long that waiting to learn its idle passes costs less than launching them. */
bool radix_asks_for_passes(size_t n, size_t key_size, const gpu_properties *gpu);

/* Returns how many copies of each counter the radix histogram keeps in shared memory. */
size_t radix_histogram_copies(size_t n, size_t key_size, const gpu_properties *gpu);

/* These return the shared memory that a launch must ask for. */
size_t onesweep_shared(const kernel_signature *s, const gpu_properties *gpu);
size_t scatter_partition_shared(const kernel_signature *s);

/* Returns how many counters a histogram's block has in shared memory. */
size_t histogram_counters(void);

/* Returns whether it pays to bin a scatter of n elements of that size into a target of `length` elements. */
bool binning_pays(size_t n, size_t size, size_t length);

/* Returns the size of a Record of kernels/binned_scatter.cuh. */
size_t record_size(impel_type value);

#endif
