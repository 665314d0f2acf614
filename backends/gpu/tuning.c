#include "tuning.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct tile_choice {
    long threads;
    long bytes; /* of elements that a thread holds */
    long blocks;
    long waves;
} tile_choice;

typedef struct tuning {
    const char *name;
    tile_choice small; /* many short blocks, for latency */
    tile_choice large; /* many bytes in flight, for bandwidth */
} tuning;

enum { TUNING_SCAN_BY_KEY = KERNEL_KINDS, TUNINGS };

/* Measured on an H100. */
static tuning tunings[TUNINGS] = {
    [KERNEL_COPY] = {"copy", {256, 32, 1, 0}, {256, 32, 1, 0}},
    [KERNEL_REDUCE] = {"reduce", {256, 64, 1, 2}, {512, 128, 1, 2}},
    [KERNEL_FIND] = {"find", {256, 64, 1, 4}, {512, 64, 1, 3}},
    [KERNEL_SCAN] = {"scan", {256, 64, 1, 0}, {512, 128, 2, 0}},
    [KERNEL_SELECT] = {"select", {256, 64, 1, 0}, {256, 160, 4, 0}},
    [TUNING_SCAN_BY_KEY] = {"scan_by_key", {256, 64, 1, 0}, {512, 128, 2, 0}},
};

enum {
    LARGE_BYTES_PER_MULTIPROCESSOR = 128 << 10,
    MOST_ITEMS = 64,          /* the bits of a scan's ItemMask */
    STAGING_BYTES = 47 << 10, /* of the 48 KB of static shared memory */
    BULKY_ROW = 64,           /* from here on registers set the pace */
    BULKY_THREADS = 128
};

/* IMPEL_GPU_TUNE="scan=512,128,2,0 copy=256,64,1,0" replaces a kernel's four numbers at every length, for sweeps. */
static void read_overrides(void)
{
    for (const char *at = getenv("IMPEL_GPU_TUNE"); at && *(at += strspn(at, " "));) {
        const char *name = at;
        const size_t length = strcspn(at, "= ");
        long numbers[4] = {0};
        at += length;
        for (int i = 0; i < 4 && (*at == '=' || *at == ','); i++) {
            char *end = NULL;
            numbers[i] = strtol(at + 1, &end, 10);
            at = end;
        }
        at += strcspn(at, " ");
        const tile_choice given = {numbers[0], numbers[1], numbers[2], numbers[3]};
        const bool sane = given.threads >= 64 && given.threads <= 1024 && given.threads % 64 == 0 && given.bytes > 0 &&
                          given.blocks > 0 && given.blocks <= 32 && given.waves >= 0 && given.waves <= 1024;
        for (int i = 0; i < TUNINGS && sane; i++)
            if (strlen(tunings[i].name) == length && strncmp(tunings[i].name, name, length) == 0)
                tunings[i].small = tunings[i].large = given;
    }
}

/* The most elements, as a power of two, that fit one 16-byte access. */
static size_t vector_length(size_t widest)
{
    size_t length = 16;
    while (length > 1 && length * widest > 16)
        length /= 2;
    return length;
}

geometry choose_geometry(const shape *s, const gpu_facts *facts)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_overrides);

    const gpu_task *task = s->task;
    const size_t row = row_size(task->in);
    const bool keeps_rows = task->kind == KERNEL_SCAN || task->kind == KERNEL_SELECT;
    /* A reduction folds its rows at once, unless they are structs, which are slow to combine in any number. */
    const size_t widest = larger(s->widest ? s->widest : 4, keeps_rows || row > 8 ? row : 0);
    size_t item = larger(s->loaded_bytes, widest);
    item = keeps_rows ? larger(item, 4) : item; /* a register each */

    const tuning *entry = &tunings[task->differs ? TUNING_SCAN_BY_KEY : task->kind];
    const bool large = task->n >= (size_t)facts->multiprocessors * LARGE_BYTES_PER_MULTIPROCESSOR / widest;
    const tile_choice *choice = large ? &entry->large : &entry->small;

    /* Single elements side by side coalesce where a vector's would not. */
    const size_t vector = task->kind == KERNEL_COPY && s->scattered ? 1 : vector_length(widest);
    const size_t threads = item >= BULKY_ROW ? BULKY_THREADS : (size_t)choice->threads;
    size_t items = smaller((size_t)choice->bytes / item, vector == 1 ? MOST_ITEMS / 4 : MOST_ITEMS);
    if (task->kind == KERNEL_SELECT)
        items = smaller(items, STAGING_BYTES / (threads * row));
    /* A bound on registers suits the plain cases that it was measured with. */
    const bool plain = row <= 8 && s->loaded_bytes <= 16 && s->node_count <= 16;
    return (geometry){(int)threads, (int)vector, (int)larger(items / vector, 1), plain ? (int)choice->blocks : 1,
                      (int)larger((size_t)choice->waves, 1)};
}
