/* These tests run the HIP backend over a mock runtime that behaves as ROCm documents. Kernels do nothing. */
#include "backends/hip/compiler.h"
#include "backends/hip/platform.h"
#include "tests/gpu/emulated/forked.h"
#include "tests/gpu/mocked/expect.h"

/* The mock's definitions keep the parameters that they do not use, as the header declares them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)

static bool is_rocm_7; /* From then on an error stays until it is read, and hipErrorNotReady is not one. */
static hipError_t last_error;
static bool another_thread_captures, capture_is_invalid;
static hipStreamCaptureMode capture_mode = hipStreamCaptureModeGlobal;
static int loads;
static int resident_blocks; /* The last kernel was compiled for this many on a compute unit. */

/* An allocation's id is its index. Those before `first_live` were destroyed by a reset. */
static struct {
    char *start;
    size_t size;
    bool pinned;
} allocations[256];
static unsigned allocation_count, first_live;

static hipError_t result(hipError_t error)
{
    if (error != hipSuccess && !(is_rocm_7 && error == hipErrorNotReady))
        last_error = error;
    return error;
}

/* An unsafe call invalidates another thread's capture, unless this thread's mode is relaxed. */
static hipError_t unsafe_call(void)
{
    capture_is_invalid |= another_thread_captures && capture_mode != hipStreamCaptureModeRelaxed;
    return hipSuccess;
}

static hipError_t add(void **start, size_t size, bool pinned)
{
    ck_assert_uint_lt(allocation_count, sizeof allocations / sizeof *allocations);
    ck_assert_int_eq(posix_memalign(start, 256, size), 0);
    allocations[allocation_count].start = *start;
    allocations[allocation_count].size = size;
    allocations[allocation_count++].pinned = pinned;
    return unsafe_call();
}

static int find(const void *pointer)
{
    for (unsigned i = first_live; i < allocation_count; i++)
        if ((uintptr_t)pointer - (uintptr_t)allocations[i].start < allocations[i].size)
            return (int)i;
    return -1;
}

hipError_t hipPeekAtLastError(void)
{
    return last_error;
}

hipError_t hipGetLastError(void)
{
    const hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    *properties = (hipDeviceProp_t){.name = "mock",
                                    .gcnArchName = "gfx90a",
                                    .totalGlobalMem = 1 << 30,
                                    .sharedMemPerBlock = 64 << 10,
                                    .warpSize = 64,
                                    .maxThreadsPerMultiProcessor = 2048,
                                    .multiProcessorCount = 100};
    return hipSuccess;
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
    const hipStreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer)
{
    const int i = find(pointer);
    if (i < 0)
        return result(hipErrorInvalidValue);
    *attributes = (hipPointerAttribute_t){.devicePointer = (void *)(uintptr_t)pointer};
    MEMORY_TYPE(*attributes) = allocations[i].pinned ? hipMemoryTypeHost : hipMemoryTypeDevice;
    return hipSuccess;
}

hipError_t hipPointerGetAttribute(void *answer, hipPointer_attribute attribute, hipDeviceptr_t pointer)
{
    const int i = find(pointer);
    if (i < 0)
        return result(hipErrorInvalidValue);
    if (attribute == HIP_POINTER_ATTRIBUTE_BUFFER_ID)
        *(uint32_t *)answer = (uint32_t)i;
    else if (attribute == HIP_POINTER_ATTRIBUTE_RANGE_SIZE)
        *(size_t *)answer = allocations[i].size;
    else
        *(void **)answer = allocations[i].start;
    return hipSuccess;
}

const char *hipGetErrorString(hipError_t error)
{
    return "refused";
}
hipError_t hipGetDeviceCount(int *count)
{
    *count = 1;
    return hipSuccess;
}
hipError_t hipGetDevice(int *device)
{
    *device = 0;
    return hipSuccess;
}
hipError_t hipMalloc(void **start, size_t size)
{
    return add(start, size, false);
}
hipError_t hipHostMalloc(void **start, size_t size, unsigned flags)
{
    return add(start, size, true);
}
hipError_t hipMallocManaged(void **start, size_t size, unsigned flags)
{
    return add(start, size, true);
}
hipError_t hipFree(void *start)
{
    ck_assert_int_ge(find(start), 0);
    return unsafe_call();
}
hipError_t hipHostFree(void *start)
{
    return hipFree(start);
}
hipError_t hipMemsetAsync(void *start, int byte, size_t size, hipStream_t stream)
{
    ck_assert_int_ge(find(start), 0);
    return hipSuccess;
}
hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream)
{
    ck_assert(find(to) >= 0 || find(from) >= 0);
    return hipSuccess;
}
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status)
{
    *status = hipStreamCaptureStatusNone;
    return hipSuccess;
}
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t function, void *context, unsigned flags)
{
    function(stream, hipSuccess, context);
    return hipSuccess;
}
hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags)
{
    *event = (hipEvent_t)&loads;
    return hipSuccess;
}
hipError_t hipEventQuery(hipEvent_t event)
{
    return result(hipErrorNotReady);
}
hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    loads++;
    return add((void **)module, 1, false);
}
hipError_t hipModuleUnload(hipModule_t module)
{
    return hipFree(module);
}
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    *function = (hipFunction_t)module;
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                                 hipStream_t stream, void **arguments, void **extra)
{
    ck_assert_int_ge(find(function), 0);
    return hipSuccess;
}

#define SUCCEEDS(name, ...)      \
    hipError_t name(__VA_ARGS__) \
    {                            \
        return hipSuccess;       \
    }
// clang-format off
SUCCEEDS(hipSetDevice, int device)
SUCCEEDS(hipMemPrefetchAsync, const void *start, size_t size, int device, hipStream_t stream)
SUCCEEDS(hipStreamCreate, hipStream_t *stream)
SUCCEEDS(hipStreamDestroy, hipStream_t stream)
SUCCEEDS(hipStreamSynchronize, hipStream_t stream)
SUCCEEDS(hipStreamWaitEvent, hipStream_t stream, hipEvent_t event, unsigned flags)
SUCCEEDS(hipEventDestroy, hipEvent_t event)
SUCCEEDS(hipEventRecord, hipEvent_t event, hipStream_t stream)
SUCCEEDS(hipEventSynchronize, hipEvent_t event)
// clang-format on

static const char *identity(const char *architecture)
{
    return "mock";
}
static impel_status open_compiler(const char *architecture)
{
    return IMPEL_OK;
}

static impel_status compile(const char *source, const char *architecture, void **image, size_t *size)
{
    ck_assert_int_eq(sscanf(strstr(source, ", BLOCKS = "), ", BLOCKS = %d", &resident_blocks), 1);
    *image = calloc(*size = 1, 1);
    return IMPEL_OK;
}

const gpu_compiler hip_compiler = {"", identity, open_compiler, compile, NULL};

// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)

/* The tests */

const impel_backend_table *impel_backend_hip(void);

static int numbers[100000];

static void start(void)
{
    setenv("IMPEL_CACHE_DIR", "", true);
    expect_ok(impel_register_backend(impel_backend_hip()));
}

static void scan_host_memory(void)
{
    const impel_range array = impel_span(numbers, sizeof numbers / sizeof *numbers);
    expect_ok(impel_inclusive_scan(impel_hip(), array, array, impel_plus));
}

START_TEST(polling_leaves_no_error_and_erases_none)
{
    is_rocm_7 = _i;
    impel_event *event = NULL;
    size_t sum = 0;
    expect_ok(
        impel_reduce(impel_async(impel_hip(), &event), impel_indices(9), impel_into(&sum), impel_val(0), impel_plus));
    ck_assert(!impel_event_ready(event) && hipGetLastError() == hipSuccess);
    last_error = hipErrorInvalidConfiguration;
    ck_assert(!impel_event_ready(event));
    ck_assert_int_eq(hipGetLastError(), is_rocm_7 ? hipErrorInvalidConfiguration : hipSuccess);
}
END_TEST

START_TEST(allocating_leaves_another_threads_capture_valid)
{
    another_thread_captures = true;
    scan_host_memory();
    expect_ok(impel_trim(impel_hip()));
    ck_assert(allocation_count > 3 && !capture_is_invalid && capture_mode == hipStreamCaptureModeGlobal);
}
END_TEST

START_TEST(calls_work_after_a_reset)
{
    impel_vector *old = NULL;
    expect_ok(impel_vector_from(impel_hip(), impel_span(numbers, 9), &old));
    scan_host_memory();
    first_live = allocation_count;
    scan_host_memory();
    ck_assert(loads == 2 && hipGetLastError() == hipSuccess);
    expect_error(impel_fill(impel_hip(), impel_vector_range(old), impel_val(1)), IMPEL_E_DEVICE, "reset");
    impel_vector_free(old);
    expect_ok(impel_trim(impel_hip()));
}
END_TEST

START_TEST(an_array_is_used_in_place_only_if_all_of_it_is_pinned)
{
    allocations[0].start = (char *)numbers;
    allocations[0].size = 100 * sizeof *numbers;
    allocations[allocation_count++].pinned = true;
    const impel_policy direct = impel_without_staging(impel_hip());
    expect_ok(impel_fill(direct, impel_span(numbers, 100), impel_val(1)));
    expect_error(impel_fill(direct, impel_span(numbers, 101), impel_val(1)), IMPEL_E_ARGUMENT, "staging");
}
END_TEST

IMPEL_FUNCTION(bool, is_less, (int a, int b), { return a < b; });

/* A kernel that is compiled for more blocks than fit the 64 KB of a compute unit has too few registers, and spills. */
START_TEST(a_kernel_with_a_large_tile_gets_all_the_registers)
{
    impel_vector *keys = NULL, *values = NULL;
    size_t count = 0;
    expect_ok(impel_vector_new(impel_hip(), impel_type_of(int), 6 << 20, &keys));
    expect_ok(impel_vector_new(impel_hip(), impel_type_of(int), 6 << 20, &values));
    const impel_range x = impel_vector_range(keys), y = impel_vector_range(values);
    expect_ok(impel_copy_if(impel_hip(), x, y, impel_bind(is_less, impel_val(1)), &count));
    ck_assert_int_eq(resident_blocks, 1);
    expect_ok(impel_stable_sort_by_key(impel_hip(), x, y, is_less));
    ck_assert_int_eq(resident_blocks, 1);
    expect_ok(impel_stable_sort(impel_hip(), x, is_less));
    ck_assert_int_eq(resident_blocks, 2);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("hip");
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_loop_test(tests, polling_leaves_no_error_and_erases_none, 0, 2);
    tcase_add_test(tests, allocating_leaves_another_threads_capture_valid);
    tcase_add_test(tests, calls_work_after_a_reset);
    tcase_add_test(tests, an_array_is_used_in_place_only_if_all_of_it_is_pinned);
    tcase_add_test(tests, a_kernel_with_a_large_tile_gets_all_the_registers);
    return run_forked("HIP over a mock runtime", tests);
}
