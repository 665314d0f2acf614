#include "backends/gpu/tuning/radix.h"

#include "backends/gpu/kernels/radix_sort.h"
#include "backends/gpu/tuning/tuning.h"

enum {
    /* These three are loads, in bytes of elements for each multiprocessor. */
    MEDIUM = 24 << 10,
    LARGE = 64 << 10,
    VAST = 512 << 10,
    BLOCK_THREADS = 512,
    /* Onesweep keeps this much shared memory besides its tile, counters and shifts. */
    PASS_EXTRAS = 192,
    /* The scatter's partition keeps this much besides its records. */
    PARTITION_EXTRAS = 12 * RADIX + 64,
    MOST_ITEMS = 80
};

/* These tables were measured on an H100. A pass pays for each run of equal digits that it stores, so a few large
 * tiles are best. A pass's tile must not be a multiple of 16 * RADIX, or evenly spread digits would all start in one
 * bank. */
static const tuning_row keys_rows[] = {{"", 4, VAST, {384, 216, 2, 0}},
                                       {"", 0, VAST, {512, 152, 2, 0}},
                                       {"", 0, MEDIUM, {256, 152, 3, 0}},
                                       {"", 0, 0, {256, 36, 1, 0}}};
static const tuning_row pairs_rows[] = {
    {"", 0, VAST, {512, 216, 1, 0}}, {"", 0, MEDIUM, {512, 92, 2, 0}}, {"", 0, 0, {256, 36, 1, 0}}};
static const tuning_row radix_histogram_rows[] = {{"", 0, MEDIUM, {1024, 64, 1, 1}}, {"", 0, 0, {512, 32, 1, 1}}};
static const tuning_row counting_sort_rows[] = {{"", 0, 0, {256, 16, 1, 8}}};
static const tuning_row histogram_rows[] = {{"", 0, LARGE, {512, 64, 3, 3}}, {"", 0, 0, {512, 32, 1, 1}}};
static const tuning_row scatter_partition_rows[] = {{"", 0, 0, {512, 168, 2, 0}}};
static const tuning_row scatter_store_rows[] = {{"", 0, 0, {256, 64, 1, 0}}};

/* Returns the shared memory that a block can have when that many share a multiprocessor. */
static size_t shared_room(const gpu_properties *gpu, long blocks)
{
    return larger(((size_t)gpu->shared + RESERVED_SHARED) / (size_t)blocks - RESERVED_SHARED, SHARED_BYTES);
}

static size_t digit_threads(tile_choice choice)
{
    return larger((size_t)choice.threads, RADIX);
}

/* Returns the bytes of registers that an element takes. Each of its words takes a whole register, however narrow. */
static size_t held_bytes(impel_type type)
{
    return type.alignment < 4 ? 4 * type.size / type.alignment : type.size;
}

static size_t block_items(size_t key_size)
{
    return key_size <= 4 ? 10 : 6;
}

size_t radix_block_limit(size_t key_size)
{
    const size_t most = BLOCK_THREADS * block_items(key_size);
    return smaller(tuned_threshold(TUNE_RADIX_BLOCK, most), most);
}

launch_config radix_block_config(const kernel_signature *s, const gpu_properties *gpu)
{
    (void)gpu;
    return (launch_config){BLOCK_THREADS, 1, (int)block_items(s->task->key_type.size), 1, 1};
}

size_t radix_wide_threshold(void)
{
    const size_t most = ((size_t)1 << 30) - (1 << 16); /* The last tile also counts its padding. */
    return smaller(tuned_threshold(TUNE_RADIX_WIDE, most), most);
}

static bool has_values(const gpu_task *task)
{
    return ((const radix_sort_options *)task->options)->has_values;
}

/* Returns an upper bound on the size of onesweep.cuh's PassStorage. */
static size_t pass_storage(const gpu_task *task, const gpu_properties *gpu, size_t threads, size_t items)
{
    const size_t key = task->key_type.size, value = task->value_type.size, tile = threads * items;
    const size_t counters = threads / (size_t)gpu->warp * RADIX * sizeof(uint32_t);
    const size_t rest = RADIX * (task->n >= radix_wide_threshold() ? 8U : 4U) + PASS_EXTRAS;
    return tile * larger(key, value) + larger(counters, has_values(task) ? tile : 0) + rest;
}

launch_config onesweep_config(const kernel_signature *s, const gpu_properties *gpu)
{
    const gpu_task *task = s->task;
    const size_t held = larger(held_bytes(task->key_type), held_bytes(task->value_type));
    const tile_choice choice = has_values(task) ? tuned_tile(TUNE_RADIX_PAIRS, pairs_rows, gpu, held, task->n)
                                                : tuned_tile(TUNE_RADIX_KEYS, keys_rows, gpu, held, task->n);
    const size_t threads = digit_threads(choice);
    size_t items = larger(smaller((size_t)choice.bytes / held, smaller(MOST_ITEMS, UINT16_MAX / threads)), 1);
    while (items > 1 && pass_storage(task, gpu, threads, items) > shared_room(gpu, choice.blocks))
        items--;
    return (launch_config){(int)threads, 1, (int)items,
                           fitting_blocks(gpu, choice.blocks, pass_storage(task, gpu, threads, items)), 1};
}

size_t onesweep_shared(const kernel_signature *s, const gpu_properties *gpu)
{
    return pass_storage(s->task, gpu, (size_t)s->config.threads, (size_t)s->config.rounds);
}

static bool is_vast(size_t bytes, const gpu_properties *gpu)
{
    return bytes >= (size_t)gpu->multiprocessors * VAST;
}

bool radix_asks_for_passes(size_t n, size_t key_size, const gpu_properties *gpu)
{
    return key_size > 4 &&
           n * key_size >= (size_t)gpu->multiprocessors * tuned_threshold(TUNE_RADIX_ASK, (size_t)4 * VAST);
}

/* A few tiles all start together, so each must look far back. Among many, a tile finds its predecessor nearly done. */
int radix_window(size_t n, const gpu_properties *gpu)
{
    return (int)larger(smaller(tuned_threshold(TUNE_RADIX_WINDOW, is_vast(4 * n, gpu) ? 1 : 8), 16), 1);
}

size_t radix_histogram_copies(size_t n, size_t key_size, const gpu_properties *gpu)
{
    const size_t room = is_vast(n * key_size, gpu) ? (size_t)gpu->shared : SHARED_BYTES;
    size_t copies = BANKS;
    while (copies * key_size * RADIX * sizeof(uint32_t) >= room)
        copies /= 2;
    return copies;
}

static launch_config counting_config(tuned_table table, const tuning_row *rows, const kernel_signature *s,
                                     const gpu_properties *gpu)
{
    const size_t widest = s->widest ? s->widest : 4, vector = vector_length(widest);
    const tile_choice choice = tuned_tile(table, rows, gpu, widest, s->task->n);
    const size_t items = smaller((size_t)choice.bytes / larger(s->loaded_bytes, widest), 32);
    return (launch_config){(int)digit_threads(choice), (int)vector, (int)larger(items / vector, 1),
                           s->loaded_bytes <= 16 ? (int)choice.blocks : 1, (int)larger((size_t)choice.waves, 1)};
}

launch_config radix_histogram_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return counting_config(TUNE_RADIX_HISTOGRAM, radix_histogram_rows, s, gpu);
}

launch_config counting_sort_config(const kernel_signature *s, const gpu_properties *gpu)
{
    const tile_choice choice = tuned_tile(TUNE_COUNTING_SORT, counting_sort_rows, gpu, 1, s->task->n);
    return (launch_config){(int)digit_threads(choice), 16, 1, 1, (int)larger((size_t)choice.waves, 1)};
}

launch_config histogram_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return counting_config(TUNE_HISTOGRAM, histogram_rows, s, gpu);
}

size_t histogram_counters(void)
{
    return SHARED_BYTES / sizeof(uint32_t);
}

size_t record_size(impel_type value)
{
    return align_up(larger(value.alignment, 4) + value.size, larger(value.alignment, 8));
}

bool binning_pays(size_t n, size_t size, size_t length)
{
    /* A bin's part of the target must fit the cache, and most of its lines must be stored to more than once. */
    const size_t bytes = length * size;
    return size <= 16 && bytes >= tuned_threshold(TUNE_BINNED_SCATTER, (size_t)48 << 20) &&
           bytes / RADIX <= (size_t)16 << 20 && n >= length / 4;
}

static launch_config record_config(tuned_table table, const tuning_row *rows, const kernel_signature *s,
                                   const gpu_properties *gpu)
{
    const impel_type value = s->task->value_type;
    const size_t size = record_size(value), held = larger(larger(size, 4 + held_bytes(value)), s->loaded_bytes);
    const tile_choice choice = tuned_tile(table, rows, gpu, size, s->task->n);
    const size_t threads = smaller(digit_threads(choice), BLOCK_THREADS);
    const size_t room = shared_room(gpu, choice.blocks) - PARTITION_EXTRAS;
    const size_t items = larger(smaller((size_t)choice.bytes / held, room / size / threads), 2);
    return (launch_config){(int)threads, 1, (int)items, fitting_blocks(gpu, choice.blocks, threads * items * size), 1};
}

size_t scatter_partition_shared(const kernel_signature *s)
{
    return (size_t)s->config.threads * (size_t)s->config.rounds * record_size(s->task->value_type) + PARTITION_EXTRAS;
}

launch_config scatter_partition_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return record_config(TUNE_SCATTER_PARTITION, scatter_partition_rows, s, gpu);
}

launch_config scatter_store_config(const kernel_signature *s, const gpu_properties *gpu)
{
    return record_config(TUNE_SCATTER_STORE, scatter_store_rows, s, gpu);
}
