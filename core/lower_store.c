/* From a lowered output and the values for it to a list of stores. */
#include "plan.h"

static bool discards(const impel_expr *target)
{
    while (target->kind == IMPEL_EXPR_GATHER)
        target = target->args[0];
    return target->kind == IMPEL_EXPR_DISCARD;
}

static void add_stores(plan *p, const impel_expr *target, const impel_expr *e, impel_sink *sink);

static void add_member_stores(plan *p, const impel_expr *target, const impel_expr *e, impel_sink *sink)
{
    impel_row members = {target->arg_count, {NULL}};
    size_t offsets[IMPEL_MAX_COLUMNS];
    for (size_t c = 0; c < members.count; c++)
        members.column[c] = target->args[c];
    if (!plan_layout(p, &members, target->type, offsets))
        return;
    for (size_t c = 0; c < members.count; c++)
        add_stores(p, members.column[c], plan_field(p, e, offsets[c], members.column[c]->type), sink);
}

static void add_stores(plan *p, const impel_expr *target, const impel_expr *e, impel_sink *sink)
{
    if (!discards(target) && !same_type(target->type, e->type)) {
        if (!is_number(target->type) || !is_number(e->type))
            plan_fail(p, IMPEL_E_TYPE, "it holds %s, but is given %s", name_of(target->type).text,
                      name_of(e->type).text);
        e = plan_cast(p, e, target->type);
    }
    if (p->error.status)
        return;
    if (target->kind == IMPEL_EXPR_PACK) {
        add_member_stores(p, target, e, sink);
    } else if (target->kind == IMPEL_EXPR_GATHER) {
        size_t s = sink->count;
        add_stores(p, target->args[0], e, sink);
        for (; s < sink->count; s++) {
            const impel_expr **inner = &sink->store[s].target;
            *inner = *inner == target->args[0] ? target : plan_gather(p, *inner, target->args[1], target->limit);
        }
    } else if (target->kind != IMPEL_EXPR_MEMORY && target->kind != IMPEL_EXPR_DISCARD) {
        plan_fail(p, IMPEL_E_ARGUMENT, "a field of anything but memory cannot be written");
    } else if (sink->count == IMPEL_MAX_STORES) {
        plan_fail(p, IMPEL_E_ARGUMENT, "an element is split over more than %d ranges", IMPEL_MAX_STORES);
    } else {
        sink->store[sink->count++] = (impel_store){target, e};
    }
}

void plan_sink(plan *p, const char *argument, const impel_row *out, const impel_row *values, impel_sink *sink)
{
    p->argument = argument;
    sink->count = 0;
    const bool swallows = out->count == 1 && discards(out->column[0]);
    if (out->count != values->count && !swallows)
        plan_fail(p, IMPEL_E_TYPE, "it has %zu columns, but is given %zu; impel_as turns a zip into a struct",
                  out->count, values->count);
    for (size_t c = 0; c < values->count && !p->error.status; c++)
        add_stores(p, out->column[swallows ? 0 : c], values->column[c], sink);
}

void plan_operand_sink(plan *p, const char *argument, const impel_row *out, const impel_row *like, impel_sink *sink)
{
    impel_row operands = {0};
    plan_operands(p, like, 0, &operands);
    plan_sink(p, argument, out, &operands, sink);
}

impel_copy_task *plan_copy(plan *p, size_t n, const char *argument, const impel_row *out, const impel_row *values)
{
    impel_copy_task *task = &plan_step(p, STEP_COPY)->copy;
    task->n = n;
    task->mask = NULL;
    task->in_place = false;
    plan_sink(p, argument, out, values, &task->out);
    p->step_count -= n == 0; /* checked all the same */
    return task;
}

void plan_zero_count(plan *p, const impel_expr *count)
{
    if (!count)
        return;
    const impel_row out = row_of(count);
    const impel_row zero = row_of(plan_constant(p, count->type, &(size_t){0}));
    plan_copy(p, 1, "count", &out, &zero);
}

void plan_indexed(plan *p, size_t first, const impel_expr *index, size_t limit, impel_row *row)
{
    for (size_t id = first; id < p->term_count; id++) {
        memory_use *use = &p->terms[id].use;
        if (use->count) {
            use->tangled = use->through != NULL;
            use->through = index;
            use->partly = true;
        }
    }
    for (size_t c = 0; c < row->count; c++)
        row->column[c] = plan_gather(p, row->column[c], index, limit);
}

const impel_expr *plan_positions(plan *p, const impel_row *indices)
{
    const impel_expr *e = indices->column[0];
    if (indices->count != 1 || !is_integer(e->type))
        plan_fail(p, IMPEL_E_TYPE, "indices must be integers, not %s",
                  indices->count == 1 ? name_of(e->type).text : "a zip");
    return plan_cast(p, e, type_of_kind(IMPEL_U64));
}
