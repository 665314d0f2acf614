/* CUB is called with its scratch allocated beforehand, and its result is copied to the host. As "cub-pinned" it
 * writes the result straight to pinned memory. */
#ifndef BENCH_PEERS_CUB_HPP
#define BENCH_PEERS_CUB_HPP

#include "tests/bench/peers/typed.hpp"

#include <cuda_runtime.h>

#include <cstring>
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

inline device_buffer cub_scratch, cub_result;
inline answer *pinned_result;
inline bool writes_to_pinned;

constexpr unsigned INDEXED_TASKS =
    TASK(COPY_IF) | TASK(REDUCE_BY_KEY) | TASK(PARTITION) | TASK(UNIQUE) | TASK(MIN_ELEMENT);

/* Returns where a call leaves its result. */
inline answer *device_answer()
{
    return writes_to_pinned ? pinned_result : static_cast<answer *>(cub_result.data);
}

inline void fetch_result(void *to, const void *from, size_t size)
{
    check(writes_to_pinned ? cudaStreamSynchronize(nullptr) : cudaMemcpy(to, from, size, cudaMemcpyDeviceToHost));
    if (writes_to_pinned)
        std::memcpy(to, from, size);
}

template <class T>
void finish_cub(const typed<T> &t, answer *a)
{
    a->rest_in_out = true;
    if (t.what == TASK_REDUCE)
        fetch_result(&t.sum, &device_answer()->sum, sizeof t.sum);
    else if (BIT(t.what) & INDEXED_TASKS)
        fetch_result(&t.index, &device_answer()->index, sizeof t.index);
    else
        check(cudaStreamSynchronize(nullptr));
}

template <class Family, unsigned Types, bool Pinned>
const char *run_cub(const problem *p, answer *a)
{
    writes_to_pinned = Pinned;
    return with_type<Types>(p, a, [a](const auto &t) {
        size_t size = cub_scratch.capacity;
        check(Family::launch(t, cub_scratch.data, size));
        finish_cub(t, a);
    });
}

/* Enters a family whose `launch`, like CUB's own functions, only gives the size of its scratch when that is null. */
template <class Family, unsigned Types>
bool enter_cub(const char *name = "cub")
{
    const auto prepare = [](const problem *p) {
        answer unused;
        return with_type<Types>(p, &unused, [](const auto &t) {
            size_t size = 1;
            cub_result.reserve(sizeof(answer));
            if (!pinned_result)
                check(cudaMallocHost(&pinned_result, sizeof(answer)));
            check(Family::launch(t, nullptr, size));
            cub_scratch.reserve(size + 1);
        });
    };
    constexpr unsigned with_results = Family::tasks & (INDEXED_TASKS | TASK(REDUCE));
    return enter_peer({name, VENUE_CUDA, Family::tasks, Types, prepare, run_cub<Family, Types, false>}) &&
           (!with_results ||
            enter_peer({"cub-pinned", VENUE_CUDA, with_results, Types, prepare, run_cub<Family, Types, true>}));
}

#endif
