/* A driver copies pageable memory on one thread, at a fraction of the link's speed. Here several threads copy it to or
 * from pinned buffers, while the device moves the buffers before or after those. */
#ifndef IMPEL_GPU_PAGEABLE_H
#define IMPEL_GPU_PAGEABLE_H

#include "backends/gpu/device/driver.h"

/* Returns false if the copy is better left to the driver: it is short, it is not between pageable memory and a device,
 * or there are no buffers for it. Otherwise it copies in the stream's order, waits, and sets *status. The calling
 * thread must have entered the device. */
bool transfer_pageable(int device, void *stream, void *to, const void *from, size_t size, const impel_pacer *pacer,
                       impel_status *status);

/* Returns the size from which two such copies gain by running at once. */
size_t least_paced_bytes(void);

#endif
