#include "radix.h"

#include "../tuning.h"

enum {
    LARGE = 64 << 10,
    BLOCK_THREADS = 512,
    PASS_BYTES = 48 << 10,
    PASS_EXTRAS = 160, /* what a pass keeps in shared memory beside its tile, counters and shifts */
    FILING_EXTRAS = 3 << 10,
    MOST_ITEMS = 64
};

/* Measured on an H100. A pass's tile is no multiple of 16 * RADIX: evenly spread digits would start in one bank. */
static const tuning_row keys_rows[] = {{"", 0, LARGE, {256, 152, 3, 0}}, {"", 0, 0, {512, 36, 1, 0}}};
static const tuning_row pairs_rows[] = {{"", 0, LARGE, {256, 120, 3, 0}}, {"", 0, 0, {512, 36, 1, 0}}};
static const tuning_row count_rows[] = {{"", 0, LARGE, {512, 64, 3, 3}}, {"", 0, 0, {512, 32, 1, 1}}};
static const tuning_row refill_rows[] = {{"", 0, 0, {256, 16, 1, 8}}};
static const tuning_row histogram_rows[] = {{"", 0, LARGE, {512, 64, 3, 3}}, {"", 0, 0, {512, 32, 1, 1}}};
static const tuning_row filing_rows[] = {{"", 0, 0, {256, 168, 3, 0}}};
static const tuning_row draining_rows[] = {{"", 0, 0, {256, 64, 1, 0}}};

/* What an element takes in registers, where each of its words has one. */
static size_t held_bytes(impel_type type)
{
    return type.alignment < 4 ? 4 * type.size / type.alignment : type.size;
}

static size_t counter_bytes(size_t threads, const gpu_facts *facts)
{
    return threads / (size_t)facts->warp * RADIX * sizeof(uint32_t);
}

static size_t block_items(size_t key_size)
{
    return key_size <= 4 ? 10 : 6;
}

size_t radix_block_limit(size_t key_size)
{
    const size_t most = BLOCK_THREADS * block_items(key_size);
    return smaller(tuned_threshold("radix_block", most), most);
}

geometry radix_block_geometry(const shape *s, const gpu_facts *facts)
{
    (void)facts;
    return (geometry){BLOCK_THREADS, 1, (int)block_items(s->task->types[0].type.size), 1, 1};
}

size_t radix_wide_threshold(void)
{
    const size_t most = ((size_t)1 << 30) - (1 << 16); /* the last tile counts its padding too */
    return smaller(tuned_threshold("radix_wide", most), most);
}

geometry radix_pass_geometry(const shape *s, const gpu_facts *facts)
{
    const impel_type key = s->task->types[0].type, value = s->task->types[1].type;
    const bool pairs = s->task->constants[1].value;
    const size_t n = s->task->n, staged = larger(key.size, value.size),
                 held = larger(held_bytes(key), held_bytes(value));
    const tile_choice choice = pairs ? tuned_tile("radix_pairs", pairs_rows, facts, held, n)
                                     : tuned_tile("radix_keys", keys_rows, facts, held, n);
    const size_t threads = smaller(larger((size_t)choice.threads, RADIX), BLOCK_THREADS);
    const size_t room = PASS_BYTES - PASS_EXTRAS - RADIX * (n >= radix_wide_threshold() ? 8U : 4U);
    size_t items = smaller((size_t)choice.bytes / held, (room - counter_bytes(threads, facts)) / staged / threads);
    if (pairs) /* the keys' digits take the counters' place */
        items = smaller(items, room / (staged + 1) / threads);
    return (geometry){(int)threads, 1, (int)larger(smaller(items, MOST_ITEMS), 1), (int)choice.blocks, 1};
}

int radix_window(void)
{
    return (int)larger(smaller(tuned_threshold("radix_window", 8), 16), 1);
}

size_t radix_prefetch_distance(const gpu_facts *facts)
{
    return tuned_threshold("radix_ahead", (size_t)facts->multiprocessors);
}

static geometry tally_geometry(const char *name, const tuning_row *rows, const shape *s, const gpu_facts *facts)
{
    const size_t widest = s->widest ? s->widest : 4, vector = vector_length(widest);
    const tile_choice choice = tuned_tile(name, rows, facts, widest, s->task->n);
    const size_t items = smaller((size_t)choice.bytes / larger(s->loaded_bytes, widest), 32);
    return (geometry){(int)larger((size_t)choice.threads, RADIX), (int)vector, (int)larger(items / vector, 1),
                      s->loaded_bytes <= 16 ? (int)choice.blocks : 1, (int)larger((size_t)choice.waves, 1)};
}

geometry radix_count_geometry(const shape *s, const gpu_facts *facts)
{
    return tally_geometry("radix_count", count_rows, s, facts);
}

geometry radix_refill_geometry(const shape *s, const gpu_facts *facts)
{
    const tile_choice choice = tuned_tile("radix_refill", refill_rows, facts, 1, s->task->n);
    return (geometry){(int)larger((size_t)choice.threads, RADIX), 16, 1, 1, (int)larger((size_t)choice.waves, 1)};
}

geometry histogram_geometry(const shape *s, const gpu_facts *facts)
{
    return tally_geometry("histogram", histogram_rows, s, facts);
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
    return size <= 16 && bytes >= tuned_threshold("binned_scatter", (size_t)128 << 20) &&
           bytes / RADIX <= (size_t)16 << 20 && n >= length / 4;
}

static geometry record_geometry(const char *name, const tuning_row *rows, const shape *s, const gpu_facts *facts)
{
    const impel_type value = s->task->types[0].type;
    const size_t size = record_size(value), held = larger(larger(size, 4 + held_bytes(value)), s->loaded_bytes);
    const tile_choice choice = tuned_tile(name, rows, facts, size, s->task->n);
    const size_t threads = smaller(larger((size_t)choice.threads, RADIX), 512);
    const size_t items = smaller((size_t)choice.bytes / held, (SHARED_BYTES - FILING_EXTRAS) / size / threads);
    return (geometry){(int)threads, 1, (int)larger(items, 4), (int)choice.blocks, 1};
}

geometry filing_geometry(const shape *s, const gpu_facts *facts)
{
    return record_geometry("filing", filing_rows, s, facts);
}

geometry draining_geometry(const shape *s, const gpu_facts *facts)
{
    return record_geometry("draining", draining_rows, s, facts);
}
