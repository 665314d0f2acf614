#include "tests/bench/programs/cuda.cuh"
#include "tests/bench/programs/polynomial/data.h"

#include <cub/device/device_transform.cuh>

struct polynomial {
    __device__ float operator()(float x) const
    {
        float y = x;
        for (int k = 0; k < DEGREE; k++)
            y = y * x + 0.25F;
        return y;
    }
};

static const char *run(instance *d)
{
    cub::DeviceTransform::Transform(at<const float>(d, POINTS), at<float>(d, VALUES), int(d->n), polynomial());
    return finish();
}

static const bool entered = enter_side("polynomial", "cub", VENUE_CUDA, run);
