// The kernels' dialect on NVIDIA GPUs. NVRTC is told to treat unmarked functions as device code.

#define IMPEL_DEVICE __device__ __forceinline__
#define IMPEL_KERNEL(threads, blocks) extern "C" __global__ __launch_bounds__(threads, blocks)
#define IMPEL_BLOCK_SHARED(T, name) __shared__ T name
#define IMPEL_USER_BEGIN
#define IMPEL_USER_END
// Left to itself, NVRTC splits some 16-byte stores into four.
#define IMPEL_STORE_16(to, x, y, z, w) \
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" : : "l"(to), "r"(x), "r"(y), "r"(z), "r"(w) : "memory")

namespace impel_gpu {

typedef unsigned lane_mask;

IMPEL_DEVICE unsigned thread_index()
{
    return threadIdx.x;
}
IMPEL_DEVICE unsigned block_index()
{
    return blockIdx.x;
}
IMPEL_DEVICE unsigned block_count()
{
    return gridDim.x;
}
IMPEL_DEVICE void block_barrier()
{
    __syncthreads();
}
IMPEL_DEVICE void warp_barrier()
{
    __syncwarp();
}
IMPEL_DEVICE unsigned shuffle_word(unsigned word, int lane)
{
    return __shfl_sync(~0U, word, lane);
}
IMPEL_DEVICE lane_mask ballot(bool vote)
{
    return __ballot_sync(~0U, vote);
}
IMPEL_DEVICE int count_ones(unsigned long long bits)
{
    return __popcll(bits);
}
IMPEL_DEVICE int leading_zeros(unsigned long long bits)
{
    return __clzll(bits);
}

IMPEL_DEVICE unsigned long long load_relaxed(const unsigned long long *word)
{
#if __CUDA_ARCH__ >= 700
    unsigned long long value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
#else
    return *(const volatile unsigned long long *)word;
#endif
}

IMPEL_DEVICE void store_relaxed(unsigned long long *word, unsigned long long value)
{
#if __CUDA_ARCH__ >= 700
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
#else
    *(volatile unsigned long long *)word = value;
#endif
}

IMPEL_DEVICE unsigned long long fetch_add(unsigned long long *word, unsigned long long value)
{
    return atomicAdd(word, value);
}
IMPEL_DEVICE unsigned long long fetch_max(unsigned long long *word, unsigned long long value)
{
    return atomicMax(word, value);
}
IMPEL_DEVICE void device_fence()
{
    __threadfence();
}

IMPEL_DEVICE void spin_pause()
{
#if __CUDA_ARCH__ >= 700
    __nanosleep(40);
#endif
}

} // namespace impel_gpu
