#ifndef IMPEL_CPU_FOOTPRINT_H
#define IMPEL_CPU_FOOTPRINT_H

#include <impel/backend.h>

enum { MAX_PREFETCHED_INPUTS = 8, MAX_TIMED_NODES = 3 };

/* A footprint sums up the nodes of a task, each counted once, so that tiles can be sized. */
typedef struct footprint {
    uint64_t seen[IMPEL_MAX_EXPRESSIONS / 64];
    size_t nodes;
    size_t loop_count;     /* So many of them are a loop of a function, a built-in or a cast. */
    size_t fusions;        /* So many may be the root of a fused loop. */
    size_t bytes;          /* The nodes take this many bytes at each position. */
    size_t idle_bytes;     /* This many of them belong to nodes that a loop takes as one value, or fuses. */
    bool relaxed;          /* A function is compiled under -ffast-math. */
    bool costly;           /* The nodes may take much longer than moving those bytes would. */
    bool has_axes;         /* Some node is a leaf under axes. */
    bool has_indexed_loop; /* One node is a function of an index and of memory that is bound to it. */
    size_t input_count;
    /* These are the first few distinct arrays that are read in order. */
    const impel_expr *inputs[MAX_PREFETCHED_INPUTS];
    size_t timed_count; /* So many nodes are functions or costly built-ins, whose time can only be measured. */
    const impel_expr *timed[MAX_TIMED_NODES]; /* These are the first few. */
} footprint;

/* Returns whether a node may take much longer than moving its bytes would. */
static inline bool is_costly(const impel_expr *e)
{
    if (e->kind == IMPEL_EXPR_BUILTIN)
        return impel_operation_traits(e->operation)->costly;
    return e->kind == IMPEL_EXPR_CALL || e->kind == IMPEL_EXPR_GATHER;
}

static inline bool footprint_has(const footprint *f, const impel_expr *e)
{
    return f->seen[e->id / 64] >> e->id % 64 & 1;
}

/* Returns whether a node reads the same elements as a contiguous one. */
static inline bool is_same_array(const impel_expr *e, const impel_expr *array)
{
    return impel_expr_contiguous(e) && e->data == array->data && e->stride == array->stride;
}

/* Returns the bytes that `inputs` have at each position. */
static inline size_t footprint_input_bytes(const footprint *f)
{
    size_t bytes = 0;
    for (size_t k = 0; k < f->input_count; k++)
        bytes += f->inputs[k]->type.size;
    return bytes;
}

void footprint_add(footprint *f, const impel_expr *e);
void footprint_add_tuple(footprint *f, const impel_tuple *tuple);
void footprint_add_sink(footprint *f, const impel_sink *sink);

/* Takes note of the cost of a fold's operator, which needs no buffers. */
void footprint_add_operator(footprint *f, const impel_expr *op);

/* Prefetches some positions of the inputs that are read in order. Unless this is inlined first, gcc takes it for a
 * function without effect and drops its calls. */
static inline __attribute__((always_inline)) void footprint_prefetch(const footprint *f, size_t first, size_t count)
{
    for (size_t k = 0; k < f->input_count; k++) {
        const size_t width = f->inputs[k]->type.size;
        const char *memory = (const char *)f->inputs[k]->data + first * width;
        for (size_t line = 0; line < count * width; line += 64)
            __builtin_prefetch(memory + line, 0, 2);
    }
}

#endif
