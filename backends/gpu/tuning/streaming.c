#include "backends/gpu/tuning/streaming.h"

#include "backends/gpu/tuning/tuning.h"

/* The first four are in bytes for each multiprocessor. */
enum {
    /* From this load, having many bytes in flight matters more than having many short blocks. */
    LARGE = 128 << 10,
    /* From this load, having few tiles to look back over matters more than having short ones. */
    MEDIUM = 12 << 10,
    /* From this load, the input cannot be in the last-level cache, and is prefetched AHEAD bytes early. */
    UNCACHED = 512 << 10,
    AHEAD = 24 << 10,
    /* An ItemMask has this many bits. */
    MOST_ITEMS = 64,
    /* With elements of this size or more, registers limit the kernel. */
    BULKY_ELEMENT = 64,
    BULKY_THREADS = 128
};

/* These tables were measured on an H100. */
// clang-format off
static const tuning_row copy_rows[] = {
    {"", 1, 0, {128, 16, 1, 16}},
    {"", 4, LARGE, {512, 16, 1, 4}},
    {"", 0, 0, {256, 32, 1, 8}}};
static const tuning_row scattered_copy_rows[] = {
    {"", 0, LARGE, {512, 32, 1, 4}},
    {"", 0, 0, {128, 8, 1, 16}}};
static const tuning_row indexed_rows[] = {
    {"", 0, LARGE, {256, 16, 1, 16}},
    {"", 0, 0, {256, 1, 1, 16}}};
static const tuning_row reduce_rows[] = {
    {"", 0, LARGE, {512, 128, 1, 2}},
    {"", 0, 0, {256, 64, 1, 2}}};
static const tuning_row find_rows[] = {
    {"", 0, LARGE, {512, 64, 1, 3}},
    {"", 0, 0, {256, 64, 1, 4}}};
static const tuning_row scan_rows[] = {
    {"", 1, LARGE, {128, 256, 5, 0}},
    {"", 4, LARGE, {512, 128, 2, 0}},
    {"", 8, LARGE, {256, 256, 2, 0}},
    {"", 0, LARGE, {512, 128, 2, 0}},
    {"sm_", 0, MEDIUM, {512, 64, 2, 0}},
    {"", 0, 0, {256, 32, 1, 0}}};
static const tuning_row scan_by_key_rows[] = {
    {"", 1, LARGE, {256, 384, 2, 0}},
    {"", 4, LARGE, {256, 192, 3, 0}},
    {"", 8, LARGE, {256, 288, 2, 0}},
    {"", 0, LARGE, {512, 128, 2, 0}},
    {"sm_", 0, MEDIUM, {256, 128, 1, 0}},
    {"", 0, 0, {256, 64, 1, 0}}};
static const tuning_row reproducible_scan_rows[] = {
    {"", 0, LARGE, {256, 128, 4, 0}},
    {"", 0, 0, {256, 64, 1, 0}}};
static const tuning_row select_rows[] = {
    {"", 0, LARGE, {256, 160, 4, 0}},
    {"", 0, 0, {256, 64, 1, 0}}};
static const tuning_row reduce_by_key_rows[] = {
    {"", 4, LARGE, {256, 160, 4, 0}},
    {"", 8, LARGE, {256, 192, 3, 0}},
    {"", 0, LARGE, {128, 256, 6, 0}},
    {"sm_", 0, MEDIUM, {256, 128, 1, 0}},
    {"", 0, 0, {256, 64, 1, 0}}};
// clang-format on

typedef struct kernel_traits {
    tuned_table table;
    const tuning_row *rows;
    /* A thread that holds its elements until it has ranked or scanned them needs at least this many registers for
     * each. */
    size_t registers;
    bool single;   /* A thread takes one element at a time, not a vector. */
    size_t staged; /* Each element takes this many bytes of shared memory. */
    bool keyed;    /* A round costs so much that a vector of 8-byte elements spans two accesses. */
} kernel_traits;

static launch_config streaming_config(const kernel_signature *s, const gpu_properties *gpu, kernel_traits traits)
{
    const size_t element = tuple_size(s->task->in);
    /* A reduction folds each element at once, so only its loads take registers. Structs count all the same, because
     * they are slow to combine. */
    const size_t widest = larger(s->widest ? s->widest : 4, traits.registers || element > 8 ? element : 0);
    size_t item = larger(s->loaded_bytes, widest);
    item = larger(item, 4 * traits.registers);

    const tile_choice choice = tuned_tile(traits.table, traits.rows, gpu, widest, s->task->n);
    const size_t threads = item >= BULKY_ELEMENT ? BULKY_THREADS : (size_t)choice.threads;
    size_t items = smaller((size_t)choice.bytes / item, traits.single || widest > 8 ? MOST_ITEMS / 4 : MOST_ITEMS);
    if (traits.staged)
        items = smaller(items, SHARED_BYTES / (threads * traits.staged));
    size_t vector =
        traits.single ? 1 : vector_length(larger(widest, traits.staged && items ? divide_up(16, items) : 0));
    vector *= traits.keyed && widest == 8 && items >= 8 ? 2 : 1;
    /* Asking for several blocks bounds the registers, which suits only the plain cases that were measured. */
    const bool plain = element <= 8 && s->loaded_bytes <= 16 && s->node_count <= 16;
    return (launch_config){(int)threads, (int)vector, (int)larger(items / vector, 1),
                           plain ? fitting_blocks(gpu, choice.blocks, threads * items * traits.staged) : 1,
                           (int)larger((size_t)choice.waves, 1)};
}

/* Returns whether some function has a pointer that it can store through, or a struct that may hold one. */
static bool may_store(const kernel_signature *s)
{
    for (size_t i = 0; i < s->node_count; i++) {
        const impel_expr *e = s->nodes[i].e;
        for (size_t k = 0; calls_function(e) && k < e->arg_count; k++) {
            const impel_parameter *parameter = &e->function->parameters[k];
            if (parameter->type.kind == IMPEL_POINTER ? parameter->writes : parameter->type.kind == IMPEL_OPAQUE)
                return true;
        }
    }
    return false;
}

/* A function that indexes memory gets a thread for each position, as in a hand-written kernel. Its own accesses then
 * coalesce, and a short loop over costly work still fills the GPU. In a long loop a thread takes a few, a warp apart,
 * so that a cheap function has enough loads in flight. One that stores gains nothing by that, because its stores keep
 * the next position's loads from starting early. */
static launch_config indexed_config(const kernel_signature *s, const gpu_properties *gpu)
{
    impel_trace("path: a thread for each index");
    launch_config config = streaming_config(s, gpu, (kernel_traits){TUNE_INDEXED, indexed_rows, .single = true});
    if (may_store(s) && !tile_override(TUNE_INDEXED))
        config.rounds = 1;
    /* Told that one block is enough, the compiler spends registers freely. Told of more, it spills a large function. */
    config.blocks = config.blocks > 1 ? config.blocks : 0;
    return config;
}

launch_config copy_config(const kernel_signature *s, const gpu_properties *gpu)
{
    if (s->indexed)
        return indexed_config(s, gpu);
    /* The blocks of a stencil overlap, so they have fewer bytes in flight than they load. */
    if (s->scattered && s->laid_out && s->loaded_bytes <= 16 * s->widest) {
        launch_config config = streaming_config(s, gpu, (kernel_traits){TUNE_INDEXED, indexed_rows, .single = true});
        const tile_choice choice = tuned_tile(TUNE_INDEXED, indexed_rows, gpu, s->widest, s->task->n);
        config.rounds = (int)larger(smaller((size_t)choice.bytes / s->widest, MOST_ITEMS / 8), 1);
        config.blocks = 0;
        return config;
    }
    /* When lanes take single elements side by side, their accesses coalesce even though a vector's would not. */
    return streaming_config(s, gpu,
                            s->scattered ? (kernel_traits){TUNE_SCATTERED_COPY, scattered_copy_rows, .single = true}
                                         : (kernel_traits){.table = TUNE_COPY, copy_rows});
}

launch_config reduce_config(const kernel_signature *s, const gpu_properties *gpu)
{
    if (s->indexed)
        return indexed_config(s, gpu);
    return streaming_config(s, gpu, (kernel_traits){.table = TUNE_REDUCE, reduce_rows});
}

launch_config find_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return streaming_config(s, gpu, (kernel_traits){.table = TUNE_FIND, find_rows});
}

launch_config scan_config(const kernel_signature *s, const gpu_properties *gpu)
{
    launch_config config = streaming_config(
        s, gpu,
        s->task->differs ? (kernel_traits){TUNE_SCAN_BY_KEY, scan_by_key_rows, .registers = 2, .keyed = true}
                         : (kernel_traits){TUNE_SCAN, scan_rows, .registers = 1});
    /* The look-back of a floating sum needs a lane for each warp, and one more. */
    config.threads = (int)smaller((size_t)config.threads, (size_t)gpu->warp * (size_t)(gpu->warp - 1));
    return config;
}

launch_config reproducible_scan_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return streaming_config(s, gpu,
                            (kernel_traits){TUNE_REPRODUCIBLE_SCAN, reproducible_scan_rows, .registers = 1,
                                            .staged = tuple_size(s->task->in)});
}

launch_config select_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return streaming_config(
        s, gpu, (kernel_traits){TUNE_SELECT, select_rows, .registers = 1, .staged = tuple_size(s->task->in)});
}

launch_config extreme_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return streaming_config(s, gpu, (kernel_traits){.table = TUNE_EXTREME, reduce_rows});
}

launch_config reduce_by_key_config(const kernel_signature *s, const gpu_properties *gpu)
{
    const size_t staged = tuple_size(s->task->in) + sizeof(uint16_t);
    return streaming_config(
        s, gpu,
        (kernel_traits){TUNE_REDUCE_BY_KEY, reduce_by_key_rows, .registers = 2, .staged = staged, .keyed = true});
}

unsigned prefetch_distance(size_t n, size_t loaded_bytes, const gpu_properties *gpu)
{
    const size_t count = (size_t)gpu->multiprocessors;
    if (!loaded_bytes || n < count * UNCACHED / loaded_bytes)
        return 0;
    return (unsigned)align_up(count * tuned_threshold(TUNE_PREFETCH, AHEAD) / loaded_bytes, 256);
}
