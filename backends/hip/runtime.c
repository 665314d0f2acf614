/* This is the HIP runtime. It leaves out graph capture, whose calls ROCm 5 only partly has. */
#include "backends/hip/compiler.h"
#include "backends/hip/platform.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEVICES = 64 };

/* HIP also keeps a failure for hipGetLastError, where the program would take it for its own, so it is cleared. From
 * ROCm 7 on, hipErrorNotReady is not kept, and what is there then is the program's own error, which must stay. */
static hipError_t forget(hipError_t result)
{
    if (result != hipSuccess && hipPeekAtLastError() == result)
        (void)hipGetLastError();
    return result;
}

static impel_status check(const char *call, hipError_t result)
{
    if (forget(result) == hipSuccess)
        return IMPEL_OK;
    return impel_fail(result == hipErrorOutOfMemory ? IMPEL_E_MEMORY : IMPEL_E_DEVICE, "%s: %s", call,
                      hipGetErrorString(result));
}

#define CALL(name, ...) check(#name, name(__VA_ARGS__))

static impel_status open_runtime(int *count)
{
    const hipError_t result = forget(hipGetDeviceCount(count));
    if (result != hipSuccess || *count == 0)
        return impel_fail(
            IMPEL_E_UNAVAILABLE,
            "HIP finds no GPU: %s; for an AMD GPU, install the amdgpu driver and give this user access to /dev/kfd",
            hipGetErrorString(result != hipSuccess ? result : hipErrorNoDevice));
    if (*count > MAX_DEVICES)
        *count = MAX_DEVICES;
    return IMPEL_OK;
}

static impel_status describe(int device, gpu_properties *gpu)
{
    hipDeviceProp_t properties;
    const impel_status status = CALL(hipGetDeviceProperties, &properties, device);
    if (status)
        return status;
    snprintf(gpu->name, sizeof gpu->name, "%.*s", (int)sizeof gpu->name - 1, properties.name);
#ifdef __HIP_PLATFORM_NVIDIA__
    /* On NVIDIA's platform hipRTC gives only PTX. */
    snprintf(gpu->architecture, sizeof gpu->architecture, "compute_%d%d", properties.major, properties.minor);
#else
    snprintf(gpu->architecture, sizeof gpu->architecture, "%.*s", (int)sizeof gpu->architecture - 1,
             properties.gcnArchName);
#endif
    gpu->memory = properties.totalGlobalMem;
    gpu->shared = (int)properties.sharedMemPerBlock;
    gpu->warp = properties.warpSize;
    gpu->threads = properties.maxThreadsPerMultiProcessor;
    gpu->multiprocessors = properties.multiProcessorCount;
    return IMPEL_OK;
}

static int current(void)
{
    int device = 0;
    return forget(hipGetDevice(&device)) == hipSuccess ? device : 0;
}

/* *previous is NULL, or one more than the device to go back to. The device is set even if it is the current one: on
 * NVIDIA's platform that gives a new thread its context. */
static impel_status enter(int device, void **previous)
{
    const int before = current();
    *previous = before == device ? NULL : (void *)((intptr_t)before + 1);
    return CALL(hipSetDevice, device);
}

static void leave(void *previous)
{
    if (previous)
        forget(hipSetDevice((int)((intptr_t)previous - 1)));
}

static void exchange_capture_mode(int *mode)
{
    hipStreamCaptureMode native = (hipStreamCaptureMode)(*mode ^ hipStreamCaptureModeRelaxed);
    forget(hipThreadExchangeStreamCaptureMode(&native));
    *mode = (int)native ^ hipStreamCaptureModeRelaxed;
}

/* HIP has no id for a context. A reset is noticed because it frees a sentinel allocation, whose id is never reused. */
typedef struct sentinel {
    void *_Atomic memory;
    _Atomic(uint64_t) id; /* This is 0 if the runtime does not tell an allocation's id. */
    _Atomic(uint64_t) generation;
} sentinel;

static uint64_t allocation_id(void *memory)
{
    uint64_t id = 0;
    return forget(hipPointerGetAttribute(&id, HIP_POINTER_ATTRIBUTE_BUFFER_ID, (hipDeviceptr_t)memory)) == hipSuccess
               ? id + 1
               : 0;
}

static bool is_intact(const sentinel *s)
{
    return s->memory && (!s->id || allocation_id(s->memory) == s->id);
}

static impel_status place_sentinel(int device, sentinel *s)
{
    void *previous = NULL, *memory = NULL;
    int mode = 0;
    impel_status status = enter(device, &previous);
    if (status)
        return status == IMPEL_E_MEMORY
                   ? status
                   : impel_fail(IMPEL_E_UNAVAILABLE, "the GPU cannot be used: %s", impel_last_error());
    exchange_capture_mode(&mode);
    status = CALL(hipMalloc, &memory, 1);
    if (!status) {
        s->memory = NULL;
        s->generation++;
        s->id = allocation_id(memory);
        s->memory = memory;
    }
    exchange_capture_mode(&mode);
    leave(previous);
    return status;
}

static impel_status attach(int device, uint64_t *generation)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static sentinel sentinels[MAX_DEVICES];
    sentinel *s = &sentinels[device];
    impel_status status = IMPEL_OK;
    if (!is_intact(s)) {
        pthread_mutex_lock(&lock);
        status = is_intact(s) ? IMPEL_OK : place_sentinel(device, s);
        pthread_mutex_unlock(&lock);
    }
    *generation = s->generation;
    return status;
}

static impel_status allocate(impel_memory_kind kind, size_t size, void **memory)
{
    if (kind == IMPEL_MEMORY_PINNED)
        return CALL(hipHostMalloc, memory, size, hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
    if (kind == IMPEL_MEMORY_MANAGED)
        return CALL(hipMallocManaged, memory, size, hipMemAttachGlobal);
    return CALL(hipMalloc, memory, size);
}

static void release(impel_memory_kind kind, void *memory)
{
    forget(kind == IMPEL_MEMORY_PINNED ? hipHostFree(memory) : hipFree(memory));
}

static gpu_location locate(int device, const void *pointer)
{
    hipPointerAttribute_t attributes = {0};
    const bool known = forget(hipPointerGetAttributes(&attributes, pointer)) == hipSuccess;
    if (IS_MANAGED(known, attributes, pointer))
        return GPU_REACHABLE;
    if (!known)
        return GPU_ON_HOST;
    if (MEMORY_TYPE(attributes) == hipMemoryTypeDevice)
        return attributes.device == device ? GPU_REACHABLE : GPU_ON_OTHER_DEVICE;
    /* A kernel may see registered memory at another address. */
    return MEMORY_TYPE(attributes) == hipMemoryTypeHost && attributes.devicePointer == pointer ? GPU_PINNED
                                                                                               : GPU_ON_HOST;
}

static size_t pinned_bytes(const void *pointer)
{
    hipPointerAttribute_t attributes = {0};
    const hipDeviceptr_t asked = (hipDeviceptr_t)(uintptr_t)pointer;
    uintptr_t start = 0;
    size_t size = 0;
    if (forget(hipPointerGetAttributes(&attributes, pointer)) != hipSuccess || attributes.isManaged ||
        MEMORY_TYPE(attributes) != hipMemoryTypeHost ||
        forget(hipPointerGetAttribute(&start, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, asked)) != hipSuccess ||
        forget(hipPointerGetAttribute(&size, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, asked)) != hipSuccess ||
        (uintptr_t)pointer - start >= size)
        return 0;
    return size - ((uintptr_t)pointer - start);
}

/* A device that cannot prefetch still reaches the pages, so a failure does not matter. */
static void prefetch(int device, void *stream, const void *memory, size_t size)
{
    forget(hipMemPrefetchAsync(memory, size, device, stream));
}

static impel_status transfer(void *stream, void *to, const void *from, size_t size)
{
    return CALL(hipMemcpyAsync, to, from, size, hipMemcpyDefault, stream);
}

static impel_status clear(void *stream, void *memory, size_t size)
{
    return CALL(hipMemsetAsync, memory, 0, size, stream);
}

static impel_status stream_new(void **stream)
{
    hipStream_t made = NULL;
    const impel_status status = CALL(hipStreamCreate, &made);
    *stream = made;
    return status;
}

static void stream_free(void *stream)
{
    forget(hipStreamDestroy(stream));
}

static impel_status stream_wait(void *stream)
{
    return CALL(hipStreamSynchronize, stream);
}

static impel_status stream_follow(void *stream, void *event)
{
    return CALL(hipStreamWaitEvent, stream, event, 0);
}

typedef struct host_call {
    void (*function)(void *context);
    void *context;
} host_call;

static void run_host_call(hipStream_t stream, hipError_t result, void *data)
{
    (void)stream;
    const host_call *call = data;
    if (result == hipSuccess)
        call->function(call->context);
    free(data);
}

/* ROCm 5 lacks hipLaunchHostFunc. */
static impel_status call_on_host(void *stream, void (*function)(void *context), void *context)
{
    host_call *call = malloc(sizeof *call);
    if (!call)
        return impel_fail(IMPEL_E_MEMORY, "out of memory");
    *call = (host_call){function, context};
    const impel_status status = CALL(hipStreamAddCallback, stream, run_host_call, call, 0);
    if (status)
        free(call);
    return status;
}

static impel_status event_new(void **event)
{
    hipEvent_t made = NULL;
    const impel_status status = CALL(hipEventCreateWithFlags, &made, hipEventDisableTiming);
    *event = made;
    return status;
}

static void event_free(void *event)
{
    forget(hipEventDestroy(event));
}

static impel_status event_record(void *event, void *stream)
{
    return CALL(hipEventRecord, event, stream);
}

static impel_status event_poll(void *event, bool wait, bool *done)
{
    const hipError_t result = forget(wait ? hipEventSynchronize(event) : hipEventQuery(event));
    *done = result != hipErrorNotReady;
    return *done ? check(wait ? "hipEventSynchronize" : "hipEventQuery", result) : IMPEL_OK;
}

/* A module may go on pointing into its image, so the kernel keeps a copy. */
typedef struct hip_kernel {
    hipModule_t module;
    hipFunction_t function;
    _Alignas(max_align_t) char image[];
} hip_kernel;

static void unload(void *kernel, bool lost)
{
    if (!lost)
        forget(hipModuleUnload(((hip_kernel *)kernel)->module));
    free(kernel);
}

static impel_status load(const void *image, size_t size, void **kernel)
{
    hip_kernel *k = calloc(1, sizeof *k + size);
    if (!k)
        return impel_fail(IMPEL_E_MEMORY, "no memory for a kernel of %zu bytes", size);
    impel_status status = CALL(hipModuleLoadData, &k->module, memcpy(k->image, image, size));
    const bool loaded = !status;
    if (loaded)
        status = CALL(hipModuleGetFunction, &k->function, k->module, "impel_kernel");
    if (status)
        unload(k, !loaded);
    else
        *kernel = k;
    return status;
}

static impel_status launch(void *kernel, void *stream, unsigned blocks, unsigned threads, unsigned shared,
                           void *argument, size_t size)
{
    /* The argument goes in a buffer, because ROCm 5 documents the array of parameters as unimplemented. */
    void *buffer[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, argument, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                      HIP_LAUNCH_PARAM_END};
    return CALL(hipModuleLaunchKernel, ((const hip_kernel *)kernel)->function, blocks, 1, 1, threads, 1, 1, shared,
                stream, NULL, buffer);
}

/* This serves only to refuse a captured call, whose kernel would replay with stale state. */
static impel_status capturing(void *stream, bool *is_capturing)
{
    hipStreamCaptureStatus state = hipStreamCaptureStatusNone;
    const hipError_t result = forget(hipStreamIsCapturing(stream, &state));
    *is_capturing = result == hipSuccess && state != hipStreamCaptureStatusNone;
    return result == hipErrorStreamCaptureImplicit ? fail_for_default_stream() : IMPEL_OK;
}

static const gpu_runtime runtime = {
    .open = open_runtime,
    .describe = describe,
    .current = current,
    .attach = attach,
    .enter = enter,
    .leave = leave,
    .allocate = allocate,
    .release = release,
    .locate = locate,
    .pinned_bytes = pinned_bytes,
    .prefetch = prefetch,
    .transfer = transfer,
    .clear = clear,
    .stream_new = stream_new,
    .stream_free = stream_free,
    .stream_wait = stream_wait,
    .stream_follow = stream_follow,
    .call_on_host = call_on_host,
    .event_new = event_new,
    .event_free = event_free,
    .event_record = event_record,
    .event_poll = event_poll,
    .load = load,
    .unload = unload,
    .launch = launch,
    .capturing = capturing,
    .exchange_capture_mode = exchange_capture_mode,
};

IMPEL_API const impel_backend_table *impel_backend_hip(void);

const impel_backend_table *impel_backend_hip(void)
{
    return gpu_backend("hip", &runtime, &hip_compiler);
}
