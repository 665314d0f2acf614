/* A user function may have map loops that take some parameters as single values, and not as arrays. */
#ifndef IMPEL_CPU_SPECIAL_MAPS_H
#define IMPEL_CPU_SPECIAL_MAPS_H

#include "backends/cpu/loops/loops.h"

/* These say whether an argument suits a parameter that is uniform, and one that is consecutive. */
static inline bool is_bound(const impel_expr *argument)
{
    return argument->kind == IMPEL_EXPR_CONSTANT || (argument->kind == IMPEL_EXPR_ADDRESS && argument->stride == 0);
}

static inline bool is_consecutive(const impel_expr *argument, const impel_parameter *parameter)
{
    if (argument->kind == IMPEL_EXPR_ADDRESS)
        return argument->stride == (int64_t)parameter->target.size;
    return argument->kind == IMPEL_EXPR_INDEX && argument->stride == 1;
}

/* Returns whether a node's general loop takes arg k as one value. */
static inline bool is_single(const impel_expr *e, size_t k)
{
    const impel_expr *arg = e->args[k];
    if (arg->kind != IMPEL_EXPR_CONSTANT)
        return false;
    if (e->kind != IMPEL_EXPR_BUILTIN)
        return arg->type.size > IMPEL_MAX_BROADCAST;
    return arg->type.size <= MAX_SINGLE_OPERAND &&
           (k == 1 || (impel_operation_traits(e->operation)->category == IMPEL_INEQUALITY &&
                       e->args[1]->kind != IMPEL_EXPR_CONSTANT));
}

/* Returns a bit for each arg that is single, as a map loop takes them. */
static inline unsigned singles_of(const impel_expr *e)
{
    unsigned singles = 0;
    for (size_t k = 0; k < e->arg_count; k++)
        singles |= (unsigned)is_single(e, k) << k;
    return singles;
}

const impel_special_map *special_map_of_call(const impel_expr *e, bool in_order);

/* Returns the special loop that suits a node, or NULL. `in_order` says that its positions will be consecutive. */
static inline const impel_special_map *special_map_of(const impel_expr *e, bool in_order)
{
    return e->kind == IMPEL_EXPR_CALL ? special_map_of_call(e, in_order) : NULL;
}

static inline bool takes_one_value(const impel_special_map *map, size_t parameter)
{
    return map && (map->uniform | map->consecutive) >> parameter & 1;
}

/* Runs the loop over `count` positions from `first` on. The caller has set in[k] for each parameter that is an array,
 * and this function sets the others. */
void special_map_run(const impel_special_map *map, const impel_expr *call, size_t first, size_t count, void *out,
                     const void **in);

#endif
