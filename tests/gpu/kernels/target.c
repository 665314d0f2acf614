#include "tests/gpu/kernels/target.h"

#include "tests/gpu/emulated/emulated.h"
#include "tests/gpu/kernels/code_object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* These are the vendors' figures. */
static const gpu_properties targets[] = {{.architecture = "sm_52", .warp = 32, .threads = 2048, .shared = 48 << 10},
                                         {.architecture = "sm_80", .warp = 32, .threads = 2048, .shared = 163 << 10},
                                         {.architecture = "sm_89", .warp = 32, .threads = 1536, .shared = 99 << 10},
                                         {.architecture = "sm_90", .warp = 32, .threads = 2048, .shared = 227 << 10},
                                         {.architecture = "gfx90a", .warp = 64, .threads = 2048, .shared = 64 << 10},
                                         {.architecture = "gfx942", .warp = 64, .threads = 2048, .shared = 64 << 10},
                                         {.architecture = "gfx1030", .warp = 32, .threads = 2048, .shared = 64 << 10},
                                         {.architecture = "gfx1100", .warp = 32, .threads = 2048, .shared = 64 << 10}};

static gpu_properties target;
static unsigned kernels;
static size_t most_spills;

static impel_status describe(int device, gpu_properties *gpu)
{
    (void)device;
    *gpu = target;
    return IMPEL_OK;
}

static impel_status load(const void *image, size_t size, void **kernel)
{
    resources needs;
    if (!read_resources(image, size, &needs))
        return impel_fail(IMPEL_E_DEVICE, "the compiler's output is not machine code with the entry impel_kernel");
    kernels++;
    *kernel = memcpy(malloc(sizeof needs), &needs, sizeof needs);
    return IMPEL_OK;
}

static void unload(void *kernel, bool lost)
{
    (void)lost;
    free(kernel);
}

static impel_status launch(void *kernel, void *stream, unsigned blocks, unsigned threads, unsigned shared,
                           void *argument, size_t size)
{
    (void)stream, (void)blocks, (void)threads, (void)argument, (void)size;
    const resources *needs = kernel;
    most_spills = needs->spills > most_spills ? needs->spills : most_spills;
    if (needs->shared + shared > (size_t)target.shared)
        return impel_fail(IMPEL_E_DEVICE, "a block needs %zu bytes of shared memory, and the target has %d",
                          needs->shared + shared, target.shared);
    return IMPEL_OK;
}

/* It asks in a child, because an architecture that hipRTC does not know can crash it. */
static bool knows(const gpu_compiler *compiler, const char *architecture)
{
    const pid_t child = fork();
    if (child == 0) {
        void *image;
        size_t size;
        close(STDERR_FILENO);
        _exit(compiler->compile("extern \"C\" __global__ void impel_kernel() {}", architecture, &image, &size) !=
              IMPEL_OK);
    }
    int status = 1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

impel_status target_open(const gpu_compiler *compiler, const char *architecture, impel_policy *p)
{
    impel_status status = compiler->open(architecture);
    if (status)
        return status;
    if (!knows(compiler, architecture))
        return impel_fail(IMPEL_E_UNSUPPORTED, "this compiler does not know the architecture (%s)",
                          compiler->identity(architecture));
    for (size_t k = 0; k < sizeof targets / sizeof *targets; k++)
        if (strcmp(targets[k].architecture, architecture) == 0)
            target = targets[k];
    if (!target.warp)
        return impel_fail(IMPEL_E_ARGUMENT, "target.c has no figures for the architecture");
    target.memory = 1 << 30;
    target.multiprocessors = 16; /* So few make an input of some megabytes a long one. */

    static gpu_runtime runtime;
    runtime = *emulated_runtime(target.warp);
    runtime.describe = describe;
    runtime.load = load;
    runtime.unload = unload;
    runtime.launch = launch;
    status = impel_register_backend(gpu_backend("target", &runtime, compiler));
    *p = impel_backend("target");
    return status ? status : impel_policy_status(*p);
}

unsigned target_kernels(void)
{
    return kernels;
}

size_t target_take_spills(void)
{
    const size_t spills = most_spills;
    most_spills = 0;
    return spills;
}
