#include "core/plan/window.h"

enum { MOVING_BITS = (1 << MOVING_ROLES) - 1, RESULT_BIT = 1 << ROLE_RESULT };

static bool is_uniform_leaf(const impel_expr *e)
{
    const bool steps = e->kind == IMPEL_EXPR_MEMORY || e->kind == IMPEL_EXPR_ADDRESS || e->kind == IMPEL_EXPR_INDEX;
    return !e->arg_count && (!steps || e->stride == 0);
}

void give_role(roles *r, const impel_expr *e, role given)
{
    if (!e)
        return;
    const role unmoved = given == ROLE_RESULT ? given : ROLE_WHOLE;
    const uint8_t bit = (uint8_t)(1U << (is_uniform_leaf(e) ? unmoved : given));
    if (r->of[e->id] & bit)
        return;
    r->of[e->id] |= bit;
    for (size_t k = 0; k < e->arg_count; k++)
        give_role(r, e->args[k], e->kind == IMPEL_EXPR_GATHER && k == 0 ? unmoved : given);
}

void give_tuple_role(roles *r, const impel_tuple *tuple, role given)
{
    for (size_t c = 0; c < tuple->count; c++)
        give_role(r, tuple->column[c], given);
}

void give_sink_role(roles *r, const impel_sink *sink, role given)
{
    for (size_t s = 0; s < sink->count; s++) {
        give_role(r, sink->store[s].target, given);
        give_role(r, sink->store[s].value, given);
    }
}

void give_copy_role(roles *r, const impel_copy_task *task, role given)
{
    give_role(r, task->mask, given);
    give_sink_role(r, &task->out, given);
}

static bool can_narrow(const plan_expr *t, unsigned bits)
{
    const bool moves = bits & MOVING_BITS;
    /* Staging copies back a node that is written, and not its aliases, so the two must have one window. */
    if (t->use.count && t->use.writes && (!bits || t->use.is_alias))
        return false;
    if (t->expr.arg_count)
        return !moves || !impel_expr_places(&t->expr);
    const bool in_scratch = t->use.count ? t->use.temporary : t->use.base != NULL;
    return !moves || (!in_scratch && (bits & (bits - 1)) == 0);
}

bool has_windows(const plan *p, const roles *r)
{
    for (size_t id = 0; id < p->expr_count; id++)
        if (!can_narrow(&p->exprs[id], r->of[id]))
            return false;
    return true;
}

static void leave_out(plan_expr *t)
{
    if (t->use.count && !t->use.temporary)
        t->use.count = 0;
}

static void move_leaf(plan_expr *t, uint64_t positions)
{
    t->expr.offset += positions * (uint64_t)t->expr.stride; /* For memory this member is the address. */
    t->use.moved = true;
}

void move_window(plan *p, uint64_t positions)
{
    for (plan_expr *t = p->exprs; t < p->exprs + p->expr_count; t++)
        if (t->use.moved)
            move_leaf(t, positions);
}

void narrow_to_window(plan *p, const roles *r, const size_t origins[MOVING_ROLES], size_t length, bool keeps_results)
{
    for (plan_expr *t = p->exprs; t < p->exprs + p->expr_count; t++) {
        const unsigned bits = r->of[t->expr.id];
        t->use.moved = false; /* A node without memory does not start with a value here. */
        if (!bits || bits == RESULT_BIT) {
            if (!bits || !keeps_results)
                leave_out(t);
        } else if (!(bits & MOVING_BITS)) {
            t->use.partly = true; /* What other windows write must be kept. */
        } else if (!t->expr.arg_count) {
            const size_t origin = origins[__builtin_ctz(bits)];
            const size_t reach = length + (r->looks_ahead && t->use.count && t->use.reads);
            move_leaf(t, origin);
            t->use.count = t->use.count > origin ? smaller(t->use.count - origin, reach) : 0;
        }
    }
}

void narrow_to_results(plan *p, const roles *r)
{
    for (plan_expr *t = p->exprs; t < p->exprs + p->expr_count; t++)
        if (!(r->of[t->expr.id] & RESULT_BIT))
            leave_out(t);
}
