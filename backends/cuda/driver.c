#include "backends/cuda/driver.h"

#include "backends/gpu/device/large_stack.h"

#include <stdio.h>
#include <stdlib.h>

cuda_driver *_Atomic driver;

__attribute__((cold)) static impel_status fail(const cuda_api *api, impel_status status, const char *what,
                                               CUresult result, const char *advice)
{
    const char *name = NULL, *text = NULL;
    api->cuGetErrorName(result, &name);
    api->cuGetErrorString(result, &text);
    return impel_fail(result == CUDA_ERROR_OUT_OF_MEMORY ? IMPEL_E_MEMORY : status, "%s: %s (%s)%s", what,
                      text ? text : "failed", name ? name : "an unknown error", advice);
}

impel_status driver_check(const char *call, CUresult result)
{
    if (result == CUDA_SUCCESS)
        return IMPEL_OK;
    return fail(&driver->api, result == CUDA_ERROR_NOT_SUPPORTED ? IMPEL_E_UNSUPPORTED : IMPEL_E_DEVICE, call, result,
                "");
}

static const char *advice_on_starting(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_NO_DEVICE:
        return "; check CUDA_VISIBLE_DEVICES, and that a container has been given the GPU";
    case CUDA_ERROR_STUB_LIBRARY:
        return "; install the driver, and take the toolkit's stubs folder out of LD_LIBRARY_PATH";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
    case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
        return "; restart the machine if the driver was just updated, or install the " DRIVER_LIBRARY
               " that matches its kernel module";
    default:
        return "; check that nvidia-smi works, or install the driver again";
    }
}

static impel_status find_devices(cuda_driver *found)
{
    const cuda_api *api = &found->api;
    CUresult result = api->cuInit(0);
    if (!result)
        result = api->cuDeviceGetCount(&found->device_count);
    if (!result && found->device_count == 0)
        result = CUDA_ERROR_NO_DEVICE;
    if (found->device_count > MAX_DEVICES)
        found->device_count = MAX_DEVICES;
    for (int i = 0; !result && i < found->device_count; i++) {
        cuda_device *d = &found->devices[i];
        int concurrent = 0;
        result = api->cuDeviceGet(&d->handle, i);
        if (!result)
            result = api->cuDeviceGetAttribute(&concurrent, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, d->handle);
        d->concurrent_managed_access = concurrent;
    }
    return result
               ? fail(api, IMPEL_E_UNAVAILABLE, "the NVIDIA driver does not start", result, advice_on_starting(result))
               : IMPEL_OK;
}

static impel_status start_driver(cuda_driver *found)
{
    cuda_api *api = &found->api;
    void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return impel_fail(IMPEL_E_UNAVAILABLE, "there is no NVIDIA driver: %s; for an NVIDIA GPU, install its driver",
                          dlerror());
    const char *missing = NULL;
    DRIVER_CALLS(SYMBOL_FIND)
    if (missing)
        return impel_fail(IMPEL_E_UNAVAILABLE, "the NVIDIA driver lacks %s; " NEWER_DRIVER_ADVICE, missing);
    OPTIONAL_DRIVER_CALLS(SYMBOL_FIND)
    find_symbol(library, "cuMemPrefetchAsync", &api->prefetch, &missing);
    find_symbol(library, "cuStreamGetCaptureInfo_v2", &api->get_capture, &missing);
    return find_devices(found);
}

/* Threads that come here together each fill in a record, and the first to finish publishes its own. */
impel_status driver_open(int *count)
{
    if (!driver) {
        cuda_driver *found = calloc(1, sizeof *found), *none = NULL;
        if (!found)
            return impel_fail(IMPEL_E_MEMORY, "out of memory");
        const impel_status status = start_driver(found);
        if (status || !atomic_compare_exchange_strong(&driver, &none, found))
            free(found);
        if (status)
            return status;
    }
    *count = driver->device_count;
    return IMPEL_OK;
}

impel_status driver_describe(int device, gpu_properties *gpu)
{
    const CUdevice handle = driver->devices[device].handle;
    int major = 0, minor = 0;
    impel_status status = CALL(cuDeviceGetName, gpu->name, (int)sizeof gpu->name, handle);
    if (!status)
        status = CALL(cuDeviceTotalMem, &gpu->memory, handle);
    if (!status)
        status = CALL(cuDeviceGetAttribute, &gpu->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, handle);
    if (!status)
        status = CALL(cuDeviceGetAttribute, &gpu->threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, handle);
    if (!status)
        status =
            CALL(cuDeviceGetAttribute, &gpu->shared, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, handle);
    if (!status)
        status = CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle);
    if (!status)
        status = CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle);
    snprintf(gpu->architecture, sizeof gpu->architecture, "sm_%d%d", major, minor);
    gpu->warp = 32;
    return status;
}

int driver_current(void)
{
    const cuda_driver *d = driver;
    CUdevice handle;
    if (d->device_count > 1 && d->api.cuCtxGetDevice(&handle) == CUDA_SUCCESS)
        for (int i = 0; i < d->device_count; i++)
            if (d->devices[i].handle == handle)
                return i;
    return 0;
}

cuda_device *entered_device(void)
{
    return &driver->devices[driver_current()];
}

/* A primary context keeps its handle across a reset, but gets a new id. Until something uses it again, it has none. */
static CUresult generation_of(CUcontext context, uint64_t *generation)
{
    unsigned long long id = 0;
    const CUresult result = driver->api.cuCtxGetId ? driver->api.cuCtxGetId(context, &id) : CUDA_SUCCESS;
    *generation = id + 1;
    return result;
}

/* Threads that race here get the same context. */
static impel_status retain_context(void *device)
{
    cuda_device *d = device;
    CUcontext context = NULL;
    uint64_t generation = 0;
    CUresult result = driver->api.cuDevicePrimaryCtxRetain(&context, d->handle);
    if (!result)
        result = generation_of(context, &generation);
    if (result == CUDA_ERROR_DEVICE_UNAVAILABLE || result == CUDA_ERROR_INVALID_DEVICE ||
        result == CUDA_ERROR_NOT_PERMITTED)
        return fail(
            &driver->api, IMPEL_E_UNAVAILABLE, "the GPU gives this process no context", result,
            "; its compute mode is prohibited, or is exclusive and another process has it (nvidia-smi shows both)");
    if (result)
        return driver_check("cuDevicePrimaryCtxRetain", result);
    if (d->generation != generation)
        d->signals = NULL;
    d->context = context;
    d->generation = generation;
    return IMPEL_OK;
}

impel_status driver_attach(int device, uint64_t *generation)
{
    cuda_device *d = &driver->devices[device];
    const uint64_t known = d->generation;
    if (known && generation_of(d->context, generation) == CUDA_SUCCESS && *generation == known)
        return IMPEL_OK;
    const impel_status status = on_large_stack(retain_context, d);
    *generation = d->generation;
    return status;
}

/* *pushed is the context that driver_leave must pop, or NULL. */
impel_status driver_enter(int device, void **pushed)
{
    const CUcontext context = driver->devices[device].context;
    CUcontext now = NULL;
    *pushed = NULL;
    if (driver->api.cuCtxGetCurrent(&now) == CUDA_SUCCESS && now == context)
        return IMPEL_OK;
    const impel_status status = CALL(cuCtxPushCurrent, context);
    if (!status)
        *pushed = context;
    return status;
}

void driver_leave(void *pushed)
{
    CUcontext popped;
    if (pushed)
        driver->api.cuCtxPopCurrent(&popped);
}
