#include "../launch.h"
#include "../primitives.h"
#include "../texts.h"
#include "../tuning/streaming.h"

static const char reduce_text[] = {
#include "backends/gpu/kernels/reduce.cuh.inc"
};

static const gpu_kernel kernel = {.name = "reduce", reduce_geometry, {EXCHANGE_PART, {"reduce.cuh", reduce_text}}};

impel_status gpu_reduce(impel_job *job, const impel_reduce_task *t)
{
    const gpu_task task = {&kernel, t->n, .in = &t->in, .op = &t->op, .init = &t->init, .out = &t->out};
    launch l;
    const impel_status status = launch_prepare(&l, job, &task);
    if (status)
        return status;
    l.head->limit = divide_up(l.head->tiles, resident_blocks(&l));
    const size_t blocks = divide_up(l.head->tiles, l.head->limit);
    return launch_run(&l, blocks, blocks > 1 ? state_with_slots(blocks, row_size(&t->in)) : 0);
}
