/* CUB's radix sorts read one array and write another, so they take `in` where the others sort its copy in place. */
#include "tests/bench/peers/cub.hpp"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#if __has_include(<cub/device/device_topk.cuh>)
#include <cub/device/device_topk.cuh>

/* CUB's selection leaves the least keys in any order, so a sort of those follows. */
struct cub_top_k {
    static constexpr unsigned tasks = TASK(TOP_K);

    static cudaError_t launch(const typed<uint32_t> &t, void *scratch, size_t &size)
    {
        namespace execution = cuda::execution;
        const auto any_order =
            execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted);
        size_t sort_size = size;
        check(cub::DeviceTopK::MinKeys(scratch, size, t.in, t.out + t.m, int(t.n), int(t.m), any_order));
        const cudaError_t status = cub::DeviceRadixSort::SortKeys(scratch, sort_size, t.out + t.m, t.out, int(t.m));
        size = size > sort_size ? size : sort_size;
        return status;
    }
};

static const bool entered_top_k = enter_cub<cub_top_k, ONLY_U32>("cub-top-k");
#endif

/* A sort also stands in for top_k and nth_element. */
struct cub_sort {
    static constexpr unsigned tasks = TASK(SORT) | TASK(TOP_K) | TASK(NTH_ELEMENT);

    template <class T>
    static cudaError_t launch(const typed<T> &t, void *scratch, size_t &size)
    {
        if constexpr (std::is_arithmetic_v<T>)
            return cub::DeviceRadixSort::SortKeys(scratch, size, t.in, t.out, int(t.n), 0, t.key_bits);
        else
            return cub::DeviceMergeSort::SortKeys(scratch, size, t.out, int(t.n), user_less());
    }
};

struct cub_other_sorts {
    static constexpr unsigned tasks = TASK(SORT_BY_KEY) | TASK(STABLE_SORT) | TASK(SEGMENTED_SORT);

    static cudaError_t launch(const typed<uint32_t> &t, void *scratch, size_t &size)
    {
        const int n = int(t.n);
        if (t.what == TASK_SORT_BY_KEY)
            return cub::DeviceRadixSort::SortPairs(scratch, size, t.in, t.out, t.aux, t.aux_out, n);
        if (t.what == TASK_STABLE_SORT)
            return cub::DeviceMergeSort::StableSortKeys(scratch, size, t.out, n, user_less());
        return cub::DeviceSegmentedSort::SortKeys(scratch, size, t.in, t.out, n, int(t.m), t.aux, t.aux + 1);
    }
};

static const bool entered = enter_cub<cub_sort, EVERY>() && enter_cub<cub_other_sorts, ONLY_U32>();
