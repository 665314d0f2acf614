/* Each instruction set has one table of all its loops. The rest of the backend reaches a loop only through here. */
#ifndef IMPEL_CPU_LOOP_TABLE_H
#define IMPEL_CPU_LOOP_TABLE_H

#include "backends/cpu/loops/loops.h"
#include "backends/cpu/loops/sort/sort_loops.h"
#include "backends/cpu/tuning/tuning.h"

typedef struct loop_table {
    const char *name;
    int function_variant; /* This selects among the builds of a user function's loops. */
    /* This is the best table whose vectors have at most 256 bits. It has the maps that this one may lack, those of
     * complex numbers and 128-bit integers. */
    const struct loop_table *narrow;
    const move_loops *moves;
    rectangle_loop *rectangle;
    const flag_loops *flags;
    const slot_loops *slots;
    cast_table *casts;
    map_table *maps;
    fused_table *fused;
    fold_table *folds;
    widening_table *widening_sums;
    scan_table *scans;
    table_loop_table *table_loops;
    scan_table *vector_scans; /* These replace some scans. */
    run_sum_table *run_sums;
    const segment_loops *segments;
    const vector_segment_loops *vector_segments;
    segment_fold_table *segment_folds;
    dot_table *dots;
    const float_sum_loops *float_sums;
    reproducible_table *reproducible;
    locate_table *locates;
    key_table *keys;
    const scatter_loops *scatters;
    /* These are NULL if the instruction set has no such loop. The first two are for keys of four and of eight bytes. */
    simd_insertion_loop *simd_insertion[2];
    const vector_quicksort *quicksort;
    const set_loops *sets;
} loop_table;

extern const loop_table generic_loops, avx2_loops, avx512_loops;

/* This is the table in use. */
extern const loop_table *loops;

/* Sets `loops` to the table that IMPEL_CPU_LOOPS names, or else to the best that the processor can run. */
impel_status loops_choose(void);

static inline bool is_builtin(const impel_expr *e, impel_operation operation)
{
    return e->kind == IMPEL_EXPR_BUILTIN && e->operation == operation;
}

/* Returns whether the operator is a sum of floats, whose fold, dot and scan loops keep their totals in double. */
static inline bool sums_floats(const impel_expr *op)
{
    return op->type.kind == IMPEL_F32 && is_builtin(op, IMPEL_PLUS);
}

/* Returns the bytes of such a total under any operator. */
static inline size_t accumulator_size(const impel_expr *op)
{
    return sums_floats(op) ? sizeof(double) : op->type.size;
}

/* Returns the table for mapping n elements without software prefetches. Some processors' own prefetchers keep up with
 * memory less well under 512-bit loads. */
static inline const loop_table *loops_for_length(size_t n)
{
    return n < STREAMED_LENGTH ? loops : loops->narrow;
}

/* These return the loop that evaluates a CAST, BUILTIN or CALL node. A function has the best variant in any table,
 * since its work may well outweigh its loads. */
impel_map_loop *map_loop_in(const loop_table *table, const impel_expr *e);

static inline impel_map_loop *map_loop_of(const impel_expr *e)
{
    return map_loop_in(loops, e);
}

/* These return the loops of the operator of a reduction or scan. */
impel_fold_loop *fold_loop_of(const impel_expr *op);
impel_scan_loop *scan_loop_of(const impel_expr *op);

/* Returns the operator's table loop, which takes elements or else the folds of another table. */
impel_table_loop *table_loop_of(const impel_expr *op, bool takes_folds);

/* Returns the loop that folds many runs in one call, or NULL if the operator has none. */
run_sum_loop *run_sum_loop_of(const impel_expr *op);

/* These return the loops that fold short segments. The first is NULL unless the operator is a sum that has one, and the
 * second serves the others. */
segment_sum_loop *segment_sum_loop_of(const impel_expr *op);
impel_segment_loop *segment_loop_of(const impel_expr *op);

/* Returns the fused loop for a sum of products, or NULL if `op` and `in` are anything else. */
dot_loop *dot_loop_of(const impel_expr *op, const impel_expr *in);

/* Returns the loop that sums the arg of a CAST into the cast's type, or NULL if there is none for `op` and `in`. */
static inline impel_fold_loop *widening_sum_of(const impel_expr *op, const impel_expr *in)
{
    return in->kind == IMPEL_EXPR_CAST && is_builtin(op, IMPEL_PLUS)
               ? (*loops->widening_sums)[in->args[0]->type.kind][in->type.kind]
               : NULL;
}

/* These return the loops for numbers of a given type. */
impel_map_loop *builtin_map_loop(impel_type type, impel_operation operation);
impel_fold_loop *builtin_fold_loop(impel_type type, impel_operation operation);
locate_loop *locate_loop_of(impel_type type);
keep_loop *keep_loop_of(impel_type type, int direction);
impel_least_loop *least_loop_of(impel_type type);

/* Returns a user's function, and fills in `bound`, if the relation is just that function on two keys and what is bound
 * to it, and the function has a comparator's loops. With `reversed` the second key must come first. Otherwise it
 * returns NULL. */
const impel_definition *comparator_of(const impel_expr *less, bool reversed, const void **bound);

#endif
