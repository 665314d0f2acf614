/* CUB is called with its scratch allocated beforehand, and writes its result straight to pinned memory. */
#ifndef BENCH_PEERS_CUB_HPP
#define BENCH_PEERS_CUB_HPP

#include "tests/bench/peers/typed.hpp"

#include <cuda_runtime.h>

#include <stdexcept>

inline void check(cudaError_t status)
{
    if (status)
        throw std::runtime_error(cudaGetErrorString(status));
}

/* This is device memory that only grows. */
struct device_buffer {
    void *data;
    size_t capacity;

    void reserve(size_t size)
    {
        if (size <= capacity)
            return;
        check(cudaFree(data));
        *this = {};
        check(cudaMalloc(&data, size));
        capacity = size;
    }
};

inline device_buffer cub_scratch;

/* Returns where a call leaves its result. */
inline answer *device_answer()
{
    static answer *pinned;
    if (!pinned)
        check(cudaMallocHost(&pinned, sizeof *pinned));
    return pinned;
}

template <class T>
void finish_cub(const typed<T> &t, answer *a)
{
    constexpr unsigned indexed =
        TASK(COPY_IF) | TASK(REDUCE_BY_KEY) | TASK(PARTITION) | TASK(UNIQUE) | TASK(MIN_ELEMENT);
    a->rest_in_out = true;
    check(cudaStreamSynchronize(nullptr));
    if (t.what == TASK_REDUCE)
        t.sum = *reinterpret_cast<const T *>(&device_answer()->sum);
    else if (BIT(t.what) & indexed)
        t.index = device_answer()->index;
}

/* Enters a family whose `launch`, like CUB's own functions, only gives the size of its scratch when that is null. */
template <class Family, unsigned Types>
bool enter_cub(const char *name = "cub")
{
    const auto prepare = [](const problem *p) {
        answer unused;
        return with_type<Types>(p, &unused, [](const auto &t) {
            size_t size = 1;
            check(Family::launch(t, nullptr, size));
            cub_scratch.reserve(size + 1);
        });
    };
    const auto run = [](const problem *p, answer *a) {
        return with_type<Types>(p, a, [a](const auto &t) {
            size_t size = cub_scratch.capacity;
            check(Family::launch(t, cub_scratch.data, size));
            finish_cub(t, a);
        });
    };
    return enter_peer({name, VENUE_CUDA, Family::tasks, Types, prepare, run});
}

#endif
