/* This is a backend that compiles each kernel with a vendor's real compiler, and runs nothing. */
#ifndef KERNELS_TARGET_H
#define KERNELS_TARGET_H

#include "backends/gpu/device/driver.h"

/* Fails with IMPEL_E_UNAVAILABLE if the compiler is missing, and with IMPEL_E_UNSUPPORTED if it makes not even an empty
 * kernel for `architecture`. */
impel_status target_open(const gpu_compiler *compiler, const char *architecture, impel_policy *p);

/* Returns how many kernels have come out of the compiler as machine code. */
unsigned target_kernels(void);

/* Returns the most spills among the kernels launched since the last call. */
size_t target_take_spills(void);

#endif
