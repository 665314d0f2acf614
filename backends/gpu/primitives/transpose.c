/* This is the copy in which some memory runs across the order of the positions. */
#include "backends/gpu/kernels/transpose.h"
#include "backends/gpu/launch/launch.h"
#include "backends/gpu/primitives/grids.h"

enum {
    THREAD_BYTES = 64, /* A thread loads at most this much for each tile, so a larger cell takes the plain copy. */
    MOST_ROUNDS = 16,
    SQUARE_SIDE = 64
};

/* A square matrix is moved faster by a few blocks with more registers. A bound would hamper a function, though. */
static launch_config configure(const kernel_signature *s, const gpu_properties *gpu)
{
    (void)gpu;
    bool plain = s->loaded_bytes <= 8;
    for (size_t k = 0; k < s->node_count; k++)
        plain &= !calls_function(s->nodes[k].e);
    const transpose_options *options = s->task->options;
    return (launch_config){TRANSPOSE_THREADS, 1, options->rounds, plain ? 4 : 0, 1};
}

static const gpu_kernel kernel = {.name = "transpose",
                                  .configure = configure,
                                  .file = KERNEL_FILE("transpose.cuh"),
                                  .header = KERNEL_FILE("transpose.h"),
                                  .options = KERNEL_STRUCT(transpose_options),
                                  .parameters = KERNEL_STRUCT(transpose_parameters),
                                  .sink_reads = true};

/* The outputs are stored along the direction of the first target. Memory that runs that way too is read directly. */
typedef struct survey {
    crossing across;
    bool stores_across;
    bool seen[IMPEL_MAX_EXPRESSIONS];
    bool direct[IMPEL_MAX_EXPRESSIONS];
    impel_struct cell; /* The other memory makes a cell. */
} survey;

static void survey_node(survey *s, const impel_expr *e)
{
    if (!e || s->seen[e->id])
        return;
    s->seen[e->id] = true;
    if (is_laid_out(e) || (e->kind == IMPEL_EXPR_MEMORY && e->stride)) {
        s->direct[e->id] = (crossing_of_leaf(e).step == s->across.step) == s->stores_across;
        if (!s->direct[e->id])
            impel_struct_add(&s->cell, e->type);
    }
    for (size_t k = e->kind == IMPEL_EXPR_GATHER; k < e->arg_count; k++)
        survey_node(s, e->args[k]);
}

/* Returns the least power of two that is at least n, but at most `most`. */
static size_t side_for(size_t n, size_t most)
{
    size_t side = 1;
    while (side < n && side < most)
        side *= 2;
    return side;
}

impel_status gpu_transpose(impel_job *job, const impel_copy_task *t, crossing across, bool *done)
{
    survey s = {.across = across, .stores_across = crossing_of(t->out.store[0].target).step == across.step};
    s.stores_across |= t->out.store[0].target->kind == IMPEL_EXPR_DISCARD;
    survey_node(&s, t->mask);
    for (size_t k = 0; k < t->out.count; k++) {
        survey_node(&s, t->out.store[k].value);
        survey_node(&s, is_checked_gather(t->out.store[k].target) ? t->out.store[k].target : NULL);
    }
    const size_t rounds = THREAD_BYTES / side_for(impel_struct_size(&s.cell), SIZE_MAX);
    const size_t tile = TRANSPOSE_THREADS * smaller(rounds, MOST_ROUNDS);
    const size_t matrix = across.step * across.extent, matrices = t->n / matrix;
    if (rounds == 0 || matrices * matrix != t->n || matrix < tile / 4)
        return IMPEL_OK;
    const transpose_direction along = {.step = 1, .extent = across.step},
                              other = {.step = across.step, .extent = across.extent};
    transpose_parameters parameters = {s.stores_across ? along : other, s.stores_across ? other : along};
    /* A tile is about square, unless the matrix is narrower. */
    const size_t store_side = side_for(parameters.store.extent, tile / side_for(parameters.load.extent, SQUARE_SIDE));
    const transpose_options options = {(int)(tile / TRANSPOSE_THREADS), (int)(tile / store_side)};
    parameters.load.tiles = divide_up(parameters.load.extent, tile / store_side);
    parameters.store.tiles = divide_up(parameters.store.extent, store_side);
    const size_t tiles = parameters.load.tiles * parameters.store.tiles * matrices;
    if (tiles > INT32_MAX / TRANSPOSE_THREADS) /* No grid holds more blocks. */
        return IMPEL_OK;
    *done = true;
    const gpu_task task = {
        &kernel, t->n, &options, .flag = t->mask, .out = &t->out, .direct = s.direct, .count_type = count_type(t->n)};
    launch l;
    const impel_status status = launch_prepare(&l, job, &task);
    l.tiles = tiles;
    return status ? status : launch_run(&l, &parameters, tiles, 0);
}
