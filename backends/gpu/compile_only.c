#include "backends/gpu/compile_only.h"

#include "backends/gpu/device/device.h"
#include "backends/gpu/primitives/primitives.h"

#include <stdio.h>

static const gpu_runtime *real;
static _Thread_local bool skipping;

static impel_status load(const void *image, size_t size, void **kernel)
{
    *kernel = NULL;
    return skipping ? IMPEL_OK : real->load(image, size, kernel);
}

static impel_status run(void *kernel, void *stream, unsigned blocks, unsigned threads, unsigned shared, void *argument,
                        size_t size)
{
    return skipping ? IMPEL_OK : real->launch(kernel, stream, blocks, threads, shared, argument, size);
}

static impel_status clear(void *stream, void *memory, size_t size)
{
    return skipping ? IMPEL_OK : real->clear(stream, memory, size);
}

static impel_status transfer(void *stream, void *to, const void *from, size_t size)
{
    return skipping ? IMPEL_OK : real->transfer(stream, to, from, size);
}

const gpu_runtime *runtime_that_can_skip(const gpu_runtime *vendor)
{
    static gpu_runtime table;
    if (real != vendor) {
        real = vendor;
        table = *vendor;
        table.load = load;
        table.launch = run;
        table.clear = clear;
        table.transfer = transfer;
    }
    return &table;
}

/* The job has no workspace, so a launch's state must come from its scratch. */
#define DEFINE_ENTRY(KIND, name, task_type)                                   \
    static impel_status compile_##name(impel_job *job, const task_type *task) \
    {                                                                         \
        job->device = ABSENT_DEVICE;                                          \
        job->own_allocator = true;                                            \
        skipping = true;                                                      \
        const impel_status status = gpu_##name(job, task);                    \
        skipping = false;                                                     \
        return status;                                                        \
    }
IMPEL_PRIMITIVES(DEFINE_ENTRY)

#define TABLE_ENTRY(KIND, name, task_type) .name = compile_##name,

impel_status gpu_compile_for(const char *architecture, const impel_backend_table **compiling)
{
    static const impel_backend_table table = {IMPEL_PRIMITIVES(TABLE_ENTRY)};
    const int warp = compiler->warp_of ? compiler->warp_of(architecture) : 0;
    *compiling = warp ? &table : NULL;
    if (!warp)
        return IMPEL_OK;
    /* These are the figures of a middling GPU. They only choose among tile sizes. */
    absent_device = (gpu_properties){
        .memory = (size_t)16 << 30, .warp = warp, .multiprocessors = 100, .threads = 1024, .shared = 48 << 10};
    snprintf(absent_device.architecture, sizeof absent_device.architecture, "%s", architecture);
    return compiler->open(absent_device.architecture);
}
