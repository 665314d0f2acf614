#include "backends/gpu/tuning/merge.h"

#include "backends/gpu/kernels/merge.h"
#include "backends/gpu/kernels/merge_sort_data.h"
#include "backends/gpu/kernels/search.h"
#include "backends/gpu/tuning/tuning.h"

enum {
    /* From this many bytes for each multiprocessor, throughput matters more than latency. */
    LARGE = 128 << 10,
    /* From this many, a four-way merge saves more in passes than it spends on planning them. */
    FOUR_WAY_LOAD = 192 << 10,
    /* A search keeps this much of its tree in shared memory. */
    TOP_BYTES = 32 << 10,
    /* Its table must leave room in the cache, and a small one is not worth a launch. */
    TABLE_BYTES = 8 << 20,
    LEAST_TABLE_BYTES = 512 << 10,
    /* The table takes under 2% of the range's size, and each node must serve several needles. */
    ELEMENTS_PER_NODE = 64,
    NEEDLES_PER_NODE = 4,
    /* Two warps of any width find a tile's two splits. */
    FEWEST_THREADS = 128,
    /* With elements larger than this, registers limit a search. */
    BULKY_ELEMENT = 32,
    BULKY_WAVES = 6,
    /* A thread's masks have 32 bits, one for each item and one more. */
    FEWEST_ITEMS = 3,
    MOST_ITEMS = 31,
    /* A thread needs this much shared memory besides its items. */
    THREAD_BYTES = 8
};

/* These tables were measured on an H100. */
static const tuning_row two_way_rows[] = {{"", 4, LARGE / 8, {256, 68, 4, 4}},
                                          {"sm_", 4, 0, {512, 36, 2, 2}},
                                          {"", 4, 0, {256, 68, 4, 4}},
                                          {"", 0, 0, {512, 68, 2, 2}}};
static const tuning_row four_way_rows[] = {{"", 4, 0, {256, 92, 5, 5}}, {"", 0, 0, {256, 144, 4, 4}}};
static const tuning_row merge_rows[] = {
    {"", 4, LARGE, {256, 124, 4, 4}}, {"", 0, LARGE, {256, 152, 3, 4}}, {"", 0, 0, {256, 36, 1, 4}}};
static const tuning_row set_rows[] = {{"", 0, LARGE, {256, 124, 4, 4}}, {"", 0, 0, {256, 36, 1, 4}}};
static const tuning_row short_search_rows[] = {{"", 0, LARGE / 4, {1024, 16, 1, 1}}, {"", 0, 0, {256, 4, 1, 4}}};
/* A multiprocessor runs two blocks, because one alone cannot hide the latency of sorted needles. */
static const tuning_row search_rows[] = {{"", 0, LARGE / 32, {1024, 4, 2, 2}}, {"", 0, 0, {256, 4, 1, 4}}};

int merge_sort_ways(const gpu_properties *gpu, size_t bytes)
{
    return bytes >= (size_t)gpu->multiprocessors * tuned_threshold(TUNE_FOUR_WAY_LOAD, FOUR_WAY_LOAD) ? 4 : 2;
}

/* Returns the largest power of two up to `most`, or 1. */
static size_t tree_size(size_t most)
{
    return (size_t)1 << (63 - __builtin_clzll(most | 1));
}

bool search_is_short(size_t element, size_t length)
{
    return length <= LARGE / element;
}

size_t search_top_nodes(size_t element)
{
    return tree_size(smaller(tuned_threshold(TUNE_SEARCH_TOP, TOP_BYTES), SHARED_BYTES) / element);
}

size_t search_table_nodes(size_t element, size_t length, size_t needles)
{
    const size_t most = smaller(tuned_threshold(TUNE_SEARCH_TABLE, TABLE_BYTES), INT32_MAX / 2) / element;
    const size_t nodes = tree_size(smaller(most, smaller(length / ELEMENTS_PER_NODE, needles / NEEDLES_PER_NODE)));
    return nodes * element >= tuned_threshold(TUNE_SEARCH_LEAST_TABLE, LEAST_TABLE_BYTES) ? nodes : 0;
}

/* Returns how many items of `staged` bytes each thread has room for in shared memory. The tile holds one spare item. */
static size_t room_for(size_t threads, size_t staged)
{
    return (SHARED_BYTES - threads * THREAD_BYTES) / ((threads + 1) * staged);
}

/* An item takes `held` bytes of registers and `staged` bytes of shared memory. */
static launch_config merging_config(const gpu_properties *gpu, tile_choice choice, size_t held, size_t staged)
{
    size_t threads = larger((size_t)choice.threads, FEWEST_THREADS);
    while (threads > FEWEST_THREADS && room_for(threads, staged) < FEWEST_ITEMS)
        threads = align_up(threads / 2, FEWEST_THREADS);
    const size_t wanted = larger((size_t)choice.bytes / larger(held, 4), FEWEST_ITEMS) | 1;
    const size_t items = (smaller(smaller(wanted, room_for(threads, staged)), MOST_ITEMS) - 1) | 1;
    /* Asking for several blocks bounds the registers, which suits only the small items that were measured. */
    return (launch_config){(int)threads, 1, (int)items,
                           held <= 16 ? fitting_blocks(gpu, choice.blocks, threads * (items * staged + THREAD_BYTES))
                                      : 1,
                           (int)larger((size_t)choice.waves, 1)};
}

launch_config merge_sort_config(const kernel_signature *s, const gpu_properties *gpu)
{
    const gpu_task *task = s->task;
    const merge_sort_options *options = task->options;
    const size_t key_width = (size_t)options->key_width, value_width = (size_t)options->value_width;
    const size_t item = align_up(align_up(task->key_type.size, value_width) + (size_t)options->value_bytes, key_width);
    const tile_choice choice = options->ways == 4 ? tuned_tile(TUNE_FOUR_WAY, four_way_rows, gpu, item, task->n)
                                                  : tuned_tile(TUNE_TWO_WAY, two_way_rows, gpu, item, task->n);
    return merging_config(gpu, choice, item, item);
}

launch_config merge_config(const kernel_signature *s, const gpu_properties *gpu)
{
    const gpu_task *task = s->task;
    const merge_options *options = task->options;
    const size_t key = (size_t)options->key_bytes;
    const bool sets = options->kind != IMPEL_MERGE_ALL;
    const bool staged = options->staged;
    const size_t source = sets || !staged || options->has_values ? sizeof(uint16_t) : 0;
    const tile_choice choice =
        tuned_tile(sets ? TUNE_SET : TUNE_MERGE, sets ? set_rows : merge_rows, gpu, key, task->n);
    return merging_config(gpu, choice, key, (staged ? key : 0) + source);
}

launch_config search_config(const kernel_signature *s, const gpu_properties *gpu)
{
    const gpu_task *task = s->task;
    const search_options *options = task->options;
    const size_t element = larger((size_t)options->element_bytes, 4);
    const tile_choice choice = options->is_short
                                   ? tuned_tile(TUNE_SHORT_SEARCH, short_search_rows, gpu, element, task->n)
                                   : tuned_tile(TUNE_SEARCH, search_rows, gpu, element, task->n);
    if (element > BULKY_ELEMENT)
        return (launch_config){FEWEST_THREADS, 1, 1, 1, BULKY_WAVES};
    const size_t needles = smaller(larger((size_t)choice.bytes / element, 1), MOST_ITEMS);
    return (launch_config){(int)choice.threads, 1, (int)needles,
                           element <= 8 ? fitting_blocks(gpu, choice.blocks,
                                                         (size_t)options->top_nodes * tuple_size(task->tuples[0].tuple))
                                        : 1,
                           (int)larger((size_t)choice.waves, 1)};
}
