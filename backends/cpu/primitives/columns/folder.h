/* A folder is one thread's work on a panel, in a reduction or a scan of each column of a matrix. The operator's map
 * loop joins a whole row to the results so far. */
#ifndef IMPEL_CPU_COLUMNS_FOLDER_H
#define IMPEL_CPU_COLUMNS_FOLDER_H

#include "backends/cpu/engine/columns.h"
#include "backends/cpu/engine/operator.h"

#include <assert.h>
#include <string.h>

typedef struct fold_state {
    schedule s;
    const column_fold *task;
    column_cut cut;
    /* Each part has a row of carries here, for each member of the tuple. It is the part's total, and in a scan it then
     * becomes the fold of all up to the part's end. */
    char *totals[IMPEL_MAX_COLUMNS];
} fold_state;

/* The first starts the schedule. The caller then sets the cut, and the second takes the scratch for it. */
void fold_start(fold_state *state, impel_job *job, const column_fold *task);
impel_status fold_reserve(fold_state *state);

void fold_pass(fold_state *state, size_t chunks, bool (*visit)(schedule *, thread_state *, chunk));

/* A running fold of rows is in one of two buffers, since a map loop's output may not be its input. */
typedef struct running {
    char *now, *spare;
    bool started;
} running;

/* This is the work on one member of the tuple. A carry is an element, except that a sum of floats is a double. */
typedef struct member {
    const impel_expr *op;
    size_t width, carry_width;
    impel_map_loop *loop;
    running batch, group, total;
    char *widened, *base;
    patch in_place;
    const char *next; /* If this is not NULL, the next window's elements start here. */
} member;

typedef struct folder {
    const fold_state *state;
    thread_state *local;
    panel at;
    const void *bound[IMPEL_MAX_PARAMETERS];
    unsigned single;
    member members[IMPEL_MAX_COLUMNS];
} folder;

void folder_start(folder *f, const fold_state *state, thread_state *local, size_t number);

/* Evaluates the rows from `row` on. Returns how many elements they have, or 0 after a fault. */
size_t read_rows(folder *f, size_t row, const void **values);

static inline impel_map_loop *carry_loop_of(const member *m)
{
    return sums_floats(m->op) ? builtin_map_loop(impel_type_of(double), IMPEL_PLUS) : m->loop;
}

static inline void combine(folder *f, impel_map_loop *loop, size_t n, void *out, const void *left, const void *right)
{
    f->bound[0] = left;
    f->bound[1] = right;
    loop(n, out, f->bound, f->single);
}

/* Does the same, or copies `right` if there is no `left`. */
static inline void join(folder *f, impel_map_loop *loop, size_t width, size_t n, void *out, const void *left,
                        const void *right)
{
    assert(out);
    if (left)
        combine(f, loop, n, out, left, right);
    else
        memcpy(out, right, n * width);
}

/* Does that in steps, between which as many elements of the member's next window are prefetched. */
static inline void join_ahead(folder *f, member *m, impel_map_loop *loop, size_t width, size_t n, char *out,
                              const char *left, const char *right)
{
    const size_t step = m->next ? divide_up(PREFETCH_STEP_BYTES, m->width) : n;
    for (size_t done = 0; done < n; done += step) {
        const size_t count = smaller(step, n - done), at = done * width;
        for (size_t line = 0; m->next && line < count * m->width; line += 64)
            __builtin_prefetch(m->next + line, 0, 2);
        m->next = m->next ? m->next + count * m->width : NULL;
        join(f, loop, width, count, out + at, left ? left + at : NULL, right + at);
    }
}

/* These return elements as carries and carries as elements. They use `room` only if the two differ. */
static inline const char *as_carries(const member *m, size_t n, const void *elements, void *room)
{
    if (!sums_floats(m->op))
        return elements;
    (*loops->casts)[IMPEL_F32][IMPEL_F64](n, room, &elements, 0);
    return room;
}

static inline const char *as_elements(const member *m, size_t n, const void *carries, void *room)
{
    if (!sums_floats(m->op))
        return carries;
    (*loops->casts)[IMPEL_F64][IMPEL_F32](n, room, &carries, 0);
    return room;
}

static inline char *totals_of(const folder *f, size_t c, size_t part)
{
    return f->state->totals[c] + (part * f->state->cut.matrix.count + f->at.left) * f->members[c].carry_width;
}

#endif
