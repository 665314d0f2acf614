/* CUB, with its scratch allocated beforehand and its result copied to the host; and cudaMemcpy as the limit. */
#include "typed.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>

#include <stdexcept>

static void *scratch, *result;
static size_t scratch_size;

static void check(cudaError_t status)
{
    if (status)
        throw std::runtime_error(cudaGetErrorString(status));
}

/* Without `memory`, only sets scratch_size, as CUB's own functions do. */
template <class T>
static cudaError_t launch(const problem *p, const typed<T> &t, void *memory)
{
    const int n = int(p->n);
    switch (p->what) {
    case TASK_TRANSFORM:
        return memory ? cub::DeviceTransform::Transform(t.in, t.out, n, cuda::std::negate<T>()) : cudaSuccess;
    case TASK_REDUCE:
        return cub::DeviceReduce::Sum(memory, scratch_size, t.in, static_cast<T *>(result), n);
    case TASK_SCAN:
        return cub::DeviceScan::InclusiveSum(memory, scratch_size, t.in, t.out, n);
    case TASK_SCAN_BY_KEY:
        return cub::DeviceScan::InclusiveSumByKey(memory, scratch_size, p->keys, t.in, t.out, n);
    case TASK_COPY_IF:
        return cub::DeviceSelect::If(memory, scratch_size, t.in, t.out, static_cast<size_t *>(result), n, t.keep);
    default:
        return cudaErrorNotSupported;
    }
}

static const char *prepare(const problem *p)
{
    answer unused;
    return with_type(p, &unused, [&](auto t) {
        if (!result)
            check(cudaMalloc(&result, sizeof(answer)));
        check(cudaFree(scratch));
        scratch = nullptr;
        scratch_size = 1;
        check(launch(p, t, nullptr));
        check(cudaMalloc(&scratch, scratch_size));
    });
}

static const char *run(const problem *p, answer *a)
{
    return with_type(p, a, [&](auto t) {
        check(launch(p, t, scratch));
        if (p->what == TASK_REDUCE)
            check(cudaMemcpy(&t.sum, result, sizeof t.sum, cudaMemcpyDeviceToHost));
        else if (p->what == TASK_COPY_IF)
            check(cudaMemcpy(&a->index, result, sizeof a->index, cudaMemcpyDeviceToHost));
        else
            check(cudaStreamSynchronize(nullptr));
    });
}

static const char *run_memcpy(const problem *p, answer *a)
{
    return with_type(p, a, [&](auto t) {
        check(cudaMemcpyAsync(t.out, t.in, p->n * sizeof *t.in, cudaMemcpyDeviceToDevice));
        check(cudaStreamSynchronize(nullptr));
    });
}

const contestant cub_peer = {"cub", VENUE_CUDA,
                             TASK_BIT(TASK_TRANSFORM) | TASK_BIT(TASK_REDUCE) | TASK_BIT(TASK_SCAN) |
                                 TASK_BIT(TASK_SCAN_BY_KEY) | TASK_BIT(TASK_COPY_IF),
                             prepare, run};

const contestant cuda_memcpy_peer = {"cudaMemcpy", VENUE_CUDA, TASK_BIT(TASK_COPY), nullptr, run_memcpy};
