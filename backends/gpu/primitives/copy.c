#include "../launch.h"
#include "../primitives.h"
#include "../texts.h"
#include "../tuning/streaming.h"

static const char copy_text[] = {
#include "backends/gpu/kernels/copy.cuh.inc"
};

static const gpu_kernel kernel = {
    .name = "copy", copy_geometry, {{"copy.cuh", copy_text}}, .sink_reads = true, .stores_vectors = true};

impel_status gpu_copy(impel_job *job, const impel_copy_task *t)
{
    bool done = false;
    impel_status status = gpu_binned_scatter(job, t, &done);
    if (status || done)
        return status;
    const gpu_task task = {&kernel, t->n, .flag = t->mask, .out = &t->out};
    launch l;
    status = launch_prepare(&l, job, &task);
    return status ? status : launch_run(&l, l.head->tiles, 0);
}
