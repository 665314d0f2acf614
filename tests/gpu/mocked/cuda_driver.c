#include "tests/gpu/mocked/cuda_driver.h"

#include <impel/backend.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* The definitions below keep the parameters that they do not use, as the header declares them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)

const impel_backend_table *impel_backend_cuda(void);

mock_machine mock;

/* The machine */

static void run(const char *command)
{
    ck_assert_msg(system(command) == 0, "%s", command);
}

void mock_start(void)
{
    mock = (mock_machine){
        .driver_version = 13000, .device_count = 1, .architectures = {90, 90}, .concurrent_managed_access = true};
    snprintf(mock.folder, sizeof mock.folder, "%s/impel-mock-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    ck_assert(mkdtemp(mock.folder) && setenv("MOCK_FOLDER", mock.folder, true) == 0);
    mock_set_variable("IMPEL_CACHE_DIR", "cache");
    unsetenv("IMPEL_BACKEND");
    expect_ok(impel_register_backend(impel_backend_cuda()));
}

void mock_stop(void)
{
    run("rm -r \"$MOCK_FOLDER\"");
}

void mock_set_variable(const char *name, const char *path)
{
    char whole[2 * PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", mock.folder, path);
    setenv(name, whole, true);
}

const char *mock_install_nvrtc(const char *path)
{
    char program[PATH_MAX];
    ck_assert(realpath("/proc/self/exe", program) && setenv("MOCK_PROGRAM", program, true) == 0);
    mock_set_variable("MOCK_NVRTC", path);
    run("install -D \"${MOCK_PROGRAM%/*}/nvrtc.so\" \"$MOCK_NVRTC\"");
    return getenv("MOCK_NVRTC");
}

void *real_dlopen(const char *path, int flags) __asm__("__real_dlopen");
void *wrapped_dlopen(const char *path, int flags) __asm__("__wrap_dlopen");

void *wrapped_dlopen(const char *path, int flags)
{
    if (strcmp(path, "libcuda.so.1") == 0)
        return real_dlopen(NULL, flags);
    return strncmp(path, mock.folder, strlen(mock.folder)) == 0 ? real_dlopen(path, flags) : NULL;
}

/* Objects. Each is a mapping, so one that a reset has destroyed cannot be touched, and its address is used again. */

typedef struct object {
    mock_kind kind;
    char *start;
    size_t size;
} object;

static object objects[4096];
static size_t object_count;
static unsigned long long context_id = 1;
static bool context_is_active;
static char contexts[MOCK_DEVICES + 1]; /* A context is the address of one of these. The last is the program's own. */
static _Thread_local CUcontext current;

static void *add(mock_kind kind, void *start, size_t size)
{
    ck_assert(context_is_active && object_count < sizeof objects / sizeof *objects);
    if (!start)
        start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    objects[object_count++] = (object){kind, start, size};
    return start;
}

static object *find(uintptr_t address)
{
    for (object *o = objects; o < objects + object_count; o++)
        if (o->kind && address - (uintptr_t)o->start < o->size)
            return o;
    return NULL;
}

static object *require(mock_kind kind, const void *handle)
{
    object *o = find((uintptr_t)handle);
    ck_assert_msg(o && o->kind == kind, "the driver was given an object of kind %d that does not exist", (int)kind);
    return o;
}

static CUresult destroy(object *o)
{
    if (o->kind && o->kind != MOCK_REGISTERED)
        munmap(o->start, o->size);
    o->kind = MOCK_FREE;
    return CUDA_SUCCESS;
}

int mock_count(mock_kind kind)
{
    int count = 0;
    for (size_t i = 0; i < object_count; i++)
        count += objects[i].kind == kind;
    return count;
}

void mock_reset(void)
{
    while (object_count)
        destroy(&objects[--object_count]);
    context_is_active = false;
    context_id++;
}

void mock_register(void *start, size_t size)
{
    add(MOCK_REGISTERED, start, size);
}

/* Devices and contexts */

CUresult cuInit(unsigned flags)
{
    return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int *version)
{
    *version = mock.driver_version;
    return CUDA_SUCCESS;
}
CUresult cuGetErrorName(CUresult result, const char **name)
{
    *name = "MOCK";
    return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult result, const char **text)
{
    *text = "refused";
    return CUDA_SUCCESS;
}
CUresult cuDeviceGetCount(int *count)
{
    *count = mock.device_count;
    return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice *device, int number)
{
    *device = number;
    return CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, (size_t)size, "mock %d", device);
    return CUDA_SUCCESS;
}
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = (size_t)16 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR         ? mock.architectures[device] / 10
             : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR       ? mock.architectures[device] % 10
             : attribute == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS      ? mock.concurrent_managed_access
             : attribute == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR ? 2048
             : attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT           ? 80
                                                                               : 96 << 10;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = (CUcontext)&contexts[device];
    context_is_active |= mock.context_results[device] == CUDA_SUCCESS;
    return mock.context_results[device];
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    *id = context_id;
    return context_is_active ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}
CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current;
    return CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = current == (CUcontext)&contexts[1];
    return current ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}
CUresult cuCtxPushCurrent(CUcontext context)
{
    current = context;
    return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext *context)
{
    current = NULL;
    return CUDA_SUCCESS;
}

/* Streams and events. Work is done as soon as it is queued. */

static char foreign_stream;

CUstream mock_foreign_stream(void)
{
    return (CUstream)&foreign_stream;
}

static CUresult use(CUstream stream)
{
    if (stream && stream != mock_foreign_stream())
        require(MOCK_STREAM, stream);
    mock.capture_is_invalid |= !stream && mock.capturing;
    return !stream && mock.capturing ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : CUDA_SUCCESS;
}

/* A kernel or an event must belong to the context of its stream. */
static CUresult use_with(CUstream stream, mock_kind kind, const void *handle)
{
    require(kind, handle);
    return stream == mock_foreign_stream() ? CUDA_ERROR_INVALID_HANDLE : use(stream);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    *stream = add(MOCK_STREAM, NULL, 1);
    return CUDA_SUCCESS;
}
CUresult cuStreamDestroy(CUstream stream)
{
    return destroy(require(MOCK_STREAM, stream));
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    *context = stream == mock_foreign_stream() ? (CUcontext)&contexts[MOCK_DEVICES] : current;
    return CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream stream)
{
    mock.synchronizations++;
    mock.capture_is_invalid |= stream && stream == mock.capturing;
    return use(stream);
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    require(MOCK_EVENT, event);
    return use(stream);
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr word, cuuint32_t value, unsigned flags)
{
    require(MOCK_PINNED, (void *)word);
    *(cuuint32_t *)word = value;
    return use(stream);
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *context)
{
    function(context);
    return use(stream);
}
CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    *event = add(MOCK_EVENT, NULL, 1);
    return CUDA_SUCCESS;
}
CUresult cuEventDestroy(CUevent event)
{
    return destroy(require(MOCK_EVENT, event));
}
CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return use_with(stream, MOCK_EVENT, event);
}
CUresult cuEventSynchronize(CUevent event)
{
    require(MOCK_EVENT, event);
    return CUDA_SUCCESS;
}
CUresult cuEventQuery(CUevent event)
{
    require(MOCK_EVENT, event);
    mock.queries++;
    return mock.work_is_unfinished ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

/* Memory */

CUresult cuMemAlloc(CUdeviceptr *start, size_t size)
{
    *start = (uintptr_t)add(MOCK_DEVICE_MEMORY, NULL, size);
    return CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr start)
{
    return destroy(require(MOCK_DEVICE_MEMORY, (void *)start));
}
CUresult cuMemHostAlloc(void **start, size_t size, unsigned flags)
{
    *start = add(MOCK_PINNED, NULL, size);
    return CUDA_SUCCESS;
}
CUresult cuMemFreeHost(void *start)
{
    return destroy(require(MOCK_PINNED, start));
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *asked, void **answers, CUdeviceptr pointer)
{
    const object *o = find(pointer);
    for (unsigned k = 0; o && k < count; k++) {
        if (asked[k] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
            *(unsigned *)answers[k] = o->kind == MOCK_DEVICE_MEMORY ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
        else if (asked[k] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
            *(CUdeviceptr *)answers[k] = pointer;
        else if (asked[k] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
            *(CUdeviceptr *)answers[k] = (uintptr_t)o->start;
        else if (asked[k] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
            *(size_t *)answers[k] = o->size;
        else
            *(int *)answers[k] = 0;
    }
    return CUDA_SUCCESS;
}

static bool overruns(CUdeviceptr start, size_t size)
{
    const object *o = find(start);
    return o && start + size > (uintptr_t)o->start + o->size;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    if (overruns(to, size) || overruns(from, size))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy((void *)to, (void *)from, size);
    return use(stream);
}

CUresult cuMemsetD8Async(CUdeviceptr start, unsigned char byte, size_t size, CUstream stream)
{
    require(MOCK_DEVICE_MEMORY, (void *)start);
    memset((void *)start, byte, size);
    return use(stream);
}

/* Kernels */

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    snprintf(mock.last_image, sizeof mock.last_image, "%s", (const char *)image);
    mock.loads++;
    *module = add(MOCK_MODULE, NULL, 1);
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    return destroy(require(MOCK_MODULE, module));
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = (CUfunction)module;
    return CUDA_SUCCESS;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared, CUstream stream, void **arguments,
                        void **extra)
{
    mock.launches++;
    return use_with(stream, MOCK_MODULE, function);
}

/* The graph that is being captured has a single node, which allocates `graph_memory`. */

static struct {
    CUhostFn destructor;
    void *context;
} user_objects[64];
static size_t user_object_count;
static cuuint64_t capture_id;

void mock_destroy_graphs(void)
{
    for (; user_object_count; user_object_count--)
        user_objects[user_object_count - 1].destructor(user_objects[user_object_count - 1].context);
    capture_id++;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status = stream && stream == mock.capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return !stream && mock.capturing ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : CUDA_SUCCESS;
}

CUresult get_capture(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                     const CUgraphNode **nodes, size_t *count) __asm__("cuStreamGetCaptureInfo_v2");

CUresult get_capture(CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id, CUgraph *graph,
                     const CUgraphNode **nodes, size_t *count)
{
    *id = capture_id;
    return cuStreamIsCapturing(stream, status);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    return CUDA_SUCCESS;
}

CUresult cuUserObjectCreate(CUuserObject *made, void *context, CUhostFn destructor, unsigned references, unsigned flags)
{
    user_objects[user_object_count].destructor = destructor;
    user_objects[user_object_count++].context = context;
    return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject held, unsigned references, unsigned flags)
{
    return CUDA_SUCCESS;
}
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    *count = mock.graph_memory != NULL;
    return CUDA_SUCCESS;
}
CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    *type = CU_GRAPH_NODE_TYPE_MEM_ALLOC;
    return CUDA_SUCCESS;
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *parameters)
{
    *parameters = (CUDA_MEM_ALLOC_NODE_PARAMS){.dptr = (uintptr_t)mock.graph_memory, .bytesize = 4096};
    return CUDA_SUCCESS;
}

// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
