#include "../dispatch.h"

static void plan_copy_if(plan *p, const impel_call *call)
{
    const bool has_stencil = call->ranges[2] != NULL;
    impel_select_task *task = &plan_step(p, STEP_SELECT)->select;
    task->keys.count = task->rejects.count = 0;
    task->differs = NULL;
    task->in_place = false;
    impel_row stencil;
    impel_row out;
    task->n = plan_input(p, &RANGE(0), "in", &task->in);
    if (has_stencil)
        plan_input_beside(p, &RANGE(1), "stencil", task->n, "in", &stencil);
    task->keep = plan_predicate(p, &FUNCTION(0), "pred", has_stencil ? &stencil : &task->in);

    const impel_range *target = &RANGE(has_stencil ? 2 : 1);
    const size_t length = range_length(range_of(target));
    task->capacity = length < task->n ? length : task->n;
    plan_output(p, target, "out", task->capacity, WRITE_FRONT, &out);
    plan_operand_sink(p, "out", &out, &task->in, &task->out);
    task->count = plan_count(p, COUNT, "count");
    plan_overlap(p, OVERLAP_NONE);
    if (task->n == 0) {
        p->step_count = 0;
        plan_zero_count(p, task->count);
    }
}

ALGORITHM(copy_if, plan_copy_if, NULL, RANGE(0), RANGE(1), FUNCTION(0), COUNT);
ALGORITHM(copy_if_stencil, plan_copy_if, NULL, RANGE(0), RANGE(1), RANGE(2), FUNCTION(0), COUNT);

impel_status impel_copy_if(impel_policy p, impel_range in, impel_range out, impel_fn pred, size_t *count)
{
    return dispatch(&p, &(impel_call){&copy_if_algorithm, .ranges = {&in, &out}, .functions = {&pred}, .count = count});
}

impel_status impel_copy_if_stencil(impel_policy p, impel_range in, impel_range stencil, impel_range out, impel_fn pred,
                                   size_t *count)
{
    return dispatch(&p, &(impel_call){&copy_if_stencil_algorithm, .ranges = {&in, &stencil, &out}, .functions = {&pred},
                                      .count = count});
}
