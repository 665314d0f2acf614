/* The tile engine evaluates expressions over a cache-sized window of positions, with one loop call for each node.
 * tiles.c evaluates, sinks.c stores, and positions.c serves both. */
#ifndef IMPEL_CPU_TILES_H
#define IMPEL_CPU_TILES_H

#include "backends/common/sizes.h"
#include "backends/cpu/engine/footprint.h"
#include "backends/cpu/engine/places.h"
#include "backends/cpu/engine/rows.h"
#include "backends/cpu/engine/trace.h"

/* The first window of consecutive positions finds out how to call a node's loop, and later ones repeat that. Bit k of
 * each mask stands for arg k. */
typedef struct loop_call {
    impel_map_loop *loop; /* It is NULL until then, and for a node that needs more than these. */
    uint16_t singles;     /* These are constants that the loop takes as one value. */
    uint16_t contiguous;  /* These are read where they lie. */
    uint16_t uniform;     /* This is the loop's last argument. */
} loop_call;

/* This holds a node's values, and the stamp of the window that they are for. */
typedef struct node_buffer {
    void *buffer;
    const void *result;
    uint64_t stamp;
    loop_call call;
    struct fusion *fused; /* The root of a fused loop has its instructions here, once it has run. */
    bool broadcast;
} node_buffer;

/* This describes the latest window of flagged_window. Its list is filled only once a node needs it. */
typedef struct flagged_positions {
    uint64_t stamp; /* It is that of the window. */
    size_t first;   /* The flags are those of `count` positions from here on. */
    size_t count;
    const unsigned char *flags;
    uint64_t *unfilled; /* It is the window's list, and NULL once that has been filled. */
    size_t packed_count;
    const impel_expr *packed[MAX_PREFETCHED_INPUTS]; /* These are the first nodes whose memory has been packed. */
} flagged_positions;

/* This does the same for rectangle_window. */
typedef struct rectangle_positions {
    uint64_t stamp;
    rectangle shape;
    uint64_t *unfilled;
} rectangle_positions;

/* These nodes' values are known at the n positions from `first` on. */
typedef struct precomputed_columns {
    size_t first, n;
    size_t count;
    const impel_expr *node[IMPEL_MAX_COLUMNS + 1];
    char *values[IMPEL_MAX_COLUMNS + 1];
} precomputed_columns;

/* The engine prefetches `step` of these positions of the inputs before each loop. */
typedef struct pending_prefetches {
    const footprint *nodes;
    size_t first, count, step;
} pending_prefetches;

static inline void prefetch_one_step(pending_prefetches *p)
{
    if (!p->count)
        return;
    const size_t count = smaller(p->step, p->count);
    footprint_prefetch(p->nodes, p->first, count);
    p->first += count;
    p->count -= count;
}

/* Each thread has an engine of its own. */
typedef struct tile_engine {
    size_t length; /* A window has at most this many positions. It is at least 2. */
    node_buffer *buffers;
    char *spare; /* The next node that needs a buffer gets it here. */
    uint64_t stamp;
    const void *operand[2][IMPEL_MAX_COLUMNS];
    flagged_positions flagged;
    rectangle_positions rectangle;
    const precomputed_columns *precomputed; /* It is usually NULL. */
    pending_prefetches prefetches;
    const loop_table *maps; /* The nodes' loops come from this table. */
    impel_report *report;
    bool faulted;      /* After a fault the results are garbage, and no function is called. */
    bool non_temporal; /* Contiguous targets are written with non-temporal stores. */
    bool has_axes;     /* It is as in the footprint. */
} tile_engine;

/* A window is the positions in `list`, or those from `first` on if that is NULL. */
typedef struct window {
    size_t first;
    size_t count;
    const uint64_t *list;
    uint64_t stamp;
} window;

static inline size_t whole_lines(size_t bytes)
{
    return align_up(bytes, 64);
}

/* The first returns the memory that one engine needs, and the second makes an engine in that memory. */
size_t engine_size(const impel_job *job, const footprint *f, size_t length);
void engine_start(tile_engine *t, const impel_job *job, const footprint *f, size_t length, void *memory);

/* Makes a window. A new one must be made whenever the operands change. */
static inline window window_at(tile_engine *t, size_t first, size_t count, const uint64_t *list)
{
    return (window){first, count, list, ++t->stamp};
}

/* Returns the window of those positions of `at` whose flag is set, so that nothing is evaluated at the
 * others. It lasts until the next such window, and keeps its state in flagged_size(t->length) bytes at `memory`. */
window flagged_window(tile_engine *t, const window *at, const unsigned char *flags, void *memory);

static inline size_t flagged_size(size_t length)
{
    return length * (sizeof(uint64_t) + 1);
}

/* Returns the window of a rectangle's positions. It lasts until the next such window, and needs room at `memory` for a
 * list of them. */
static inline window rectangle_window(tile_engine *t, const rectangle *shape, void *memory)
{
    const window w = window_at(t, 0, shape->lines * shape->columns, memory);
    t->rectangle = (rectangle_positions){w.stamp, *shape, memory};
    return w;
}

static inline void *element_at(const impel_expr *memory, size_t position)
{
    return (char *)memory->data + (ptrdiff_t)position * memory->stride;
}

/* Returns the values of `e`. They are in `into` if that is given, and otherwise last until the next window is
 * evaluated. `into` must overlap nothing that `e` reads. For a flagged window it needs room for a value at each flag.
 */
const void *evaluate(tile_engine *t, const impel_expr *e, const window *w, void *into);

/* Makes `values` those of `e` in this window, so that neither it nor what it depends on is evaluated. */
static inline void supply(tile_engine *t, const impel_expr *e, const window *w, const void *values)
{
    t->buffers[e->id].result = values;
    t->buffers[e->id].stamp = w->stamp;
}

/* Stops the engine. Returns whether this is the job's first fault, which is the one that is reported. */
bool report_fault(tile_engine *t, impel_fault fault);

/* Evaluates a sink and stores the values. With `in_place`, a target may be memory that the values read. */
void store_window(tile_engine *t, const impel_sink *sink, const window *w, bool in_place);

/* Returns whether store_window takes consecutive positions of any number, because it runs one loop by rows. */
bool stores_by_rows(const impel_sink *sink);

/* Reads any number of consecutive positions of a tuple. A column is left where it lies if it is contiguous and `borrow`
 * is set. Otherwise it is put in its buffer. */
void read_span(tile_engine *t, const impel_tuple *tuple, size_t first, size_t count, void *const *buffers, bool borrow,
               const void **columns);

/* C does not add the inner const by itself. */
static inline const void *const *as_read(void *const *columns)
{
    return (const void *const *)columns;
}

/* Makes the elements from `first` on in `columns`, which have the types of `like`, the operands of one side. */
void set_operands(tile_engine *t, int side, const impel_tuple *like, const void *const *columns, size_t first);

/* Evaluates a relation over `count` pairs of operands, and returns the flags. */
const unsigned char *relate(tile_engine *t, const impel_expr *relation, size_t count, unsigned char *into);

/* Stores through a sink the elements in `columns`, which have the types of `like`. */
void write_span(tile_engine *t, const impel_sink *sink, size_t first, size_t count, const impel_tuple *like,
                const void *const *columns);

/* Does the same, but leaves out the first `skip` elements and any that would land at or beyond `capacity`. */
void write_fitting(tile_engine *t, const impel_sink *sink, size_t first, size_t count, size_t capacity,
                   const impel_tuple *like, void *const *columns, size_t skip);

/* The rest is only for the engine's own files. */

/* Returns a node's buffer, which it gets at its first use. */
static inline void *buffer_of(tile_engine *t, const impel_expr *e)
{
    node_buffer *s = &t->buffers[e->id];
    if (!s->buffer) {
        s->buffer = t->spare;
        t->spare += whole_lines(t->length * e->type.size);
    }
    return s->buffer;
}

/* Runs a loop by rows over a window of consecutive positions. `out` means what it does for row_map_run. */
void apply_by_rows(tile_engine *t, const row_map *map, const window *w, void *out);

/* Returns the window's list, which is filled now if that has been put off. */
const uint64_t *list_of(tile_engine *t, const window *w);

/* Returns the window at which a GATHER's source is evaluated. Consecutive positions need no list. */
window gathered(tile_engine *t, const impel_expr *e, const window *w);

/* These are positions for a loop that checks them as it moves elements. Those from `limit` on are bad, and are left to
 * `gathered` to report. */
typedef struct raw_positions {
    const void *list;
    size_t limit;
    bool narrow; /* They have 32 bits, and need no widening. */
} raw_positions;

/* The list is NULL unless the node is a GATHER of contiguous memory, at positions that are not consecutive. */
raw_positions raw_positions_of(tile_engine *t, const impel_expr *e, const window *w);

/* Returns the address of a leaf's elements in the window if they are contiguous there, and otherwise NULL. */
void *contiguous_part(const tile_engine *t, const impel_expr *e, const window *w);

/* Returns whether the window is a rectangle in which the elements of this memory are evenly spaced, and finds them. */
static inline bool has_patch(const tile_engine *t, const impel_expr *e, const window *w, patch *found)
{
    return w->stamp == t->rectangle.stamp && (e->kind == IMPEL_EXPR_MEMORY || is_laid_out(e)) &&
           patch_of(e, &t->rectangle.shape, found);
}

static inline patch dense_patch(const tile_engine *t, const impel_expr *e, const void *values)
{
    return (patch){IMPEL_ADDRESS_(values), e->type.size, (ptrdiff_t)(t->rectangle.shape.columns * e->type.size)};
}

#endif
