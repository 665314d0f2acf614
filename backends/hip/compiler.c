#include "backends/hip/compiler.h"

#include "backends/cuda/options.h"
#include "backends/cuda/symbols.h"
#include "backends/hip/platform.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#define DIALECT "backends/cuda/dialect.cuh.inc"
#define TARGET_OPTION "--gpu-architecture="
#define OPTIONS NVRTC_OPTIONS
#define MATH_OPTIONS NVRTC_MATH_OPTION
#else
#define DIALECT "backends/hip/dialect.cuh.inc"
#define TARGET_OPTION "--offload-arch="
/* A translated function reads the bytes of a struct as its members. */
#define OPTIONS "-std=c++20", "-O3", "-fno-strict-aliasing", "-w", "-Wno-c++11-narrowing"
/* -ffast-math itself would also let the compiler reorder the kernel's own sums, and assume that they meet no NaN. */
#define MATH_OPTIONS(math)                                                        \
    (math) == IMPEL_MATH_EXACT ? "-ffp-contract=off" : "-ffp-contract=fast",      \
        (math) == IMPEL_MATH_FAST ? "-fno-hip-fp32-correctly-rounded-divide-sqrt" \
                                  : "-fhip-fp32-correctly-rounded-divide-sqrt"
#endif

static const unsigned char dialect[] = {
#include DIALECT
};

static char identity[256];

/* hipRTC does not promise that threads may compile at once. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* hipRTC's own version has stood still over many releases, so the runtime's is part of the identity. */
static void write_identity(void)
{
    int major = 0, minor = 0, runtime = 0;
    (void)hiprtcVersion(&major, &minor);
    if (hipRuntimeGetVersion(&runtime) != hipSuccess)
        runtime = HIP_VERSION;
    snprintf(identity, sizeof identity, "hipRTC %d.%d of HIP %d %s", major, minor, runtime, OPTIONS_TEXT(OPTIONS));
}

static const char *get_identity(const char *architecture)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)architecture;
    pthread_once(&once, write_identity);
    return identity;
}

static impel_status fail_with_log(hiprtcProgram program, hiprtcResult result)
{
    size_t size = 0;
    char *log = program && !hiprtcGetProgramLogSize(program, &size) && size > 1 ? calloc(size + 1, 1) : NULL;
    const impel_status status =
        impel_fail(result == HIPRTC_ERROR_OUT_OF_MEMORY ? IMPEL_E_MEMORY : IMPEL_E_COMPILE, "%s",
                   log && !hiprtcGetProgramLog(program, log) ? log : hiprtcGetErrorString(result));
    free(log);
    return status;
}

/* hipRTC can corrupt the heap when it is given an architecture that it does not know, so the library behind it is asked
 * first. If that cannot be found, every architecture is tried. */
static bool knows(const char *architecture)
{
#ifdef __HIP_PLATFORM_NVIDIA__
    if (strncmp(architecture, "gfx", 3) == 0)
        return false;
#endif
    static const char *const libraries[] = {"libamd_comgr.so.3", "libamd_comgr.so.2"};
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof libraries / sizeof *libraries; i++)
        library = dlopen(libraries[i], RTLD_LAZY | RTLD_LOCAL);
    int (*name_at)(size_t index, const char **name) = NULL;
    const char *missing = NULL;
    if (library)
        find_symbol(library, "amd_comgr_get_isa_name", &name_at, &missing);
    if (!name_at || strncmp(architecture, "gfx", 3) != 0)
        return true;
    char wanted[128];
    snprintf(wanted, sizeof wanted, "amdgcn-amd-amdhsa--%.*s", (int)strcspn(architecture, ":"), architecture);
    const char *name = NULL;
    for (size_t i = 0; name_at(i, &name) == 0; i++)
        if (strcmp(name, wanted) == 0)
            return true;
    return false;
}

static impel_status open_compiler(const char *architecture)
{
    if (knows(architecture))
        return IMPEL_OK;
    return impel_fail(IMPEL_E_UNAVAILABLE,
                      "this hipRTC does not compile for %s; install a ROCm that supports the GPU, and rebuild Impel",
                      architecture);
}

static impel_status compile(const char *source, const char *architecture, void **image, size_t *size)
{
    char target[128];
    snprintf(target, sizeof target, TARGET_OPTION "%s", architecture);
    const char *options[] = {target, OPTIONS, MATH_OPTIONS(source_math(source))};

    hiprtcProgram program = NULL;
    char *code = NULL;
    pthread_mutex_lock(&lock);
    hiprtcResult result = hiprtcCreateProgram(&program, source, "impel_kernel.cu", 0, NULL, NULL);
    if (!result)
        result = hiprtcCompileProgram(program, sizeof options / sizeof *options, options);
    if (!result)
        result = hiprtcGetCodeSize(program, size);
    if (!result) {
        code = malloc(*size);
        result = code ? hiprtcGetCode(program, code) : HIPRTC_ERROR_OUT_OF_MEMORY;
    }
    const impel_status status = result ? fail_with_log(program, result) : IMPEL_OK;
    if (status)
        free(code);
    else
        *image = code;
    if (program)
        hiprtcDestroyProgram(&program);
    pthread_mutex_unlock(&lock);
    return status;
}

/* AMD's architectures before gfx10 have 64 lanes. */
static int warp_of(const char *architecture)
{
    return strncmp(architecture, "gfx", 3) != 0 ? 0 : architecture[3] == '1' ? 32 : 64;
}

const gpu_compiler hip_compiler = {(const char *)dialect, get_identity, open_compiler, compile, warp_of};
