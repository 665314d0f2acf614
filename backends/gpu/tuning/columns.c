#include "backends/gpu/tuning/columns.h"

#include "backends/gpu/kernels/columns.h"
#include "backends/gpu/tuning/tuning.h"

enum {
    WAVE = 1 << 16,   /* This many columns fill a GPU. Fewer are cut into about as many parts for each wave. */
    MOST_ROUNDS = 32, /* A chain of this many additions of floats is still accurate enough. */
    LEAST_PART_ROWS = 16,
    UPPER_PART_ROWS = 64 /* Above the input, a part has this many rows. */
};

/* Unless it is told how many blocks are enough, the compiler saves registers by waiting for each load in turn. */
static const tuning_row choices[] = {{"", 8, 0, {256, 64, 4, 2}}, {"", 0, 0, {256, 64, 1, 8}}};

launch_config columns_config(const kernel_signature *s, const gpu_properties *gpu)
{
    const size_t bytes = larger(larger(s->loaded_bytes, tuple_size(s->task->in)), 4);
    const tile_choice choice = tuned_tile(TUNE_COLUMNS, choices, gpu, bytes, s->task->n);
    const size_t few_rows = (size_t)((const column_options *)s->task->options)->few_rows;
    const size_t rounds = larger(smaller((size_t)choice.bytes / bytes, few_rows ? few_rows : MOST_ROUNDS), 1);
    return (launch_config){(int)choice.threads, 1, (int)rounds, (int)choice.blocks,
                           (int)larger(smaller((size_t)choice.waves, 64), 1)};
}

size_t part_rows_of(launch_config config, size_t columns, size_t rows, bool is_input)
{
    if (columns >= WAVE || rows <= (is_input ? LEAST_PART_ROWS : 2 * UPPER_PART_ROWS))
        return rows;
    const size_t parts = (size_t)config.waves * WAVE / columns;
    return is_input ? align_up(divide_up(rows, parts), LEAST_PART_ROWS) : UPPER_PART_ROWS;
}
