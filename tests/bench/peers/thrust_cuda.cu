#include "thrust.hpp"

/* The wait is for thrust::copy, which may return before a copy within the device is complete. */
static const char *run(const problem *p, answer *a)
{
    const char *error = run_thrust(thrust::device, p, a);
    const cudaError_t waited = p->what == TASK_COPY ? cudaStreamSynchronize(nullptr) : cudaSuccess;
    return error ? error : waited ? cudaGetErrorString(waited) : nullptr;
}

const contestant thrust_cuda_peer = {"thrust", VENUE_CUDA, ALL_TASKS, nullptr, run};
