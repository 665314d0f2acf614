#include "../launch.h"
#include "../primitives.h"
#include "../tuning/merge.h"

static const char search_text[] = {
#include "backends/gpu/kernels/search.cuh.inc"
};

static const gpu_kernel kernel = {.name = "search", search_geometry, {{"search.cuh", search_text}}};

enum { LENGTH, TOP_STEPS }; /* as in kernels/search.cuh */

impel_status gpu_search(impel_job *job, const impel_search_task *t)
{
    const size_t top_nodes = search_top_nodes(row_size(&t->sorted));
    const gpu_task task = {&kernel,
                           t->n,
                           .less = t->before,
                           .out = &t->out,
                           .rows = {{"Sorted", &t->sorted}, {"Needle", &t->needles}},
                           .constants = {{"WIDE", t->length >= UINT32_MAX}, {"TOP_NODES", (int)top_nodes}}};
    launch l;
    const impel_status status = launch_prepare(&l, job, &task);
    if (status)
        return status;
    const size_t blocks = smaller(l.head->tiles, resident_blocks(&l));
    /* A block loads no more nodes than it has needles. */
    const size_t nodes = smaller(smaller(top_nodes, t->length + 1), t->n / blocks);
    l.head->words[LENGTH] = t->length;
    l.head->words[TOP_STEPS] = (uint64_t)(63 - __builtin_clzll(nodes));
    return launch_run(&l, blocks, 0);
}
