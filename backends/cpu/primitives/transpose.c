/* This is the copy in which some memory runs across the order of the positions. Its windows are rectangles, whose lines
 * are whole cache lines of some memory and whose columns are those of the rest. */
#include "backends/cpu/primitives/grids.h"

enum {
    FEW_COLUMNS = 16,       /* With no more, a tile of whole rows already reads only a few streams. */
    BLOCK_BYTES = 32 << 10, /* A block of the first target has this size. */
    BLOCK_HEIGHT_BYTES = 128
};

typedef struct transpose_state {
    schedule s;
    const impel_copy_task *task;
    crossing across;
    size_t lines, columns; /* A block has at most this many. */
    size_t down, along;    /* A matrix has this many blocks in those two directions. */
} transpose_state;

bool suits_blocks(const impel_copy_task *task, crossing across)
{
    return across.step > FEW_COLUMNS && task->n % (across.step * across.extent) == 0;
}

static bool copy_blocks(schedule *s, thread_state *local, chunk part)
{
    const transpose_state *state = (transpose_state *)s;
    const impel_copy_task *task = state->task;
    const crossing across = state->across;
    tile_engine *t = &local->engine;
    for (size_t block = part.first / t->length; block * t->length < part.first + part.count && !t->faulted; block++) {
        const size_t matrix = block / (state->down * state->along);
        const size_t top = block % state->down * state->lines;
        const size_t left = block / state->down % state->along * state->columns;
        const rectangle r = {.first = (matrix * across.extent + top) * across.step + left,
                             .lines = smaller(state->lines, across.extent - top),
                             .pitch = across.step,
                             .columns = smaller(state->columns, across.step - left),
                             .step = 1};
        window at = rectangle_window(t, &r, local->extra);
        const unsigned char *flags = task->mask ? evaluate(t, task->mask, &at, NULL) : NULL;
        if (flags && !t->faulted)
            at = flagged_window(t, &at, flags, (uint64_t *)local->extra + t->length);
        if (at.count && !t->faulted)
            store_window(t, &task->out, &at, task->in_place);
    }
    return true;
}

impel_status cpu_transpose(impel_job *job, const impel_copy_task *task, const footprint *nodes, crossing across)
{
    transpose_state state = {.task = task, .across = across};
    schedule *s = &state.s;
    schedule_start(s, job, task->n, nodes);
    schedule_by_cost(s);
    TRACE_PATH("transpose in blocks");
    const size_t width = larger(task->out.store[0].target->type.size, 2);
    const size_t area = larger(BLOCK_BYTES / width, 16);
    state.lines = smaller(across.extent, larger(BLOCK_HEIGHT_BYTES / width, 4));
    state.columns = smaller(across.step, align_up(area / state.lines, 16));
    state.lines = smaller(across.extent, larger(state.lines, area / state.columns));
    state.down = divide_up(across.extent, state.lines);
    state.along = divide_up(across.step, state.columns);
    /* The schedule counts the positions of whole blocks. */
    const size_t blocks = task->n / (across.step * across.extent) * state.down * state.along;
    s->tile_length = state.lines * state.columns;
    s->n = blocks * s->tile_length;
    s->chunk_length = divide_up(blocks, (size_t)s->threads * CHUNKS_PER_THREAD) * s->tile_length;
    s->extra_bytes = s->tile_length * sizeof(uint64_t) + (task->mask ? flagged_size(s->tile_length) : 0);
    /* A few long lines are streams that the processor prefetches by itself. */
    s->large_output = task->in_place || task->mask || across.extent <= FEW_COLUMNS ? NULL : &task->out;
    s->unordered = true;
    s->visit = copy_blocks;
    return schedule_execute(s);
}
