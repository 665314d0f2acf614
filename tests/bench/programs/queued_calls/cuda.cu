#include "tests/bench/programs/cuda.cuh"
#include "tests/bench/programs/queued_calls/data.h"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

static const char *run(instance *d)
{
    const uint32_t *numbers = at<uint32_t>(d, NUMBERS);
    uint32_t *results = at<uint32_t>(d, RESULTS);
    with_scratch(d, [&](void *scratch, size_t &size) {
        for (int call = 0; call < (scratch ? CALLS : 1); call++)
            if (d->parameter == SUMS)
                cub::DeviceReduce::Sum(scratch, size, numbers, results, int(d->n));
            else if (scratch)
                cub::DeviceTransform::Transform(numbers, results, int(d->n), cuda::std::negate<uint32_t>());
    });
    return finish();
}

static const bool entered = enter_side("queued_calls", "cub", VENUE_CUDA, run);
