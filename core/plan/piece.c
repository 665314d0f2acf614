#include "core/plan/piece.h"

#include "core/plan/lower_range.h"
#include "core/plan/lower_store.h"
#include "core/plan/reproducible_sum.h"

/* Nodes */

typedef const impel_expr *leaf_rule(plan *p, const impel_expr *leaf, const void *context);

/* Returns `root` with each leaf replaced by what the rule gives. A node's args have lower numbers than it has, so two
 * loops do this without recursion. */
static const impel_expr *plan_rebuilt(plan *p, const impel_expr *root, leaf_rule *rule, const void *context)
{
    const impel_expr *made[IMPEL_MAX_EXPRESSIONS] = {0};
    made[root->id] = root;
    for (size_t id = root->id; id > 0; id--)
        for (size_t k = 0; made[id] && k < made[id]->arg_count; k++)
            made[made[id]->args[k]->id] = made[id]->args[k];
    for (size_t id = 0; id <= root->id; id++) {
        const impel_expr *e = made[id], *args[IMPEL_MAX_PARAMETERS];
        bool changed = false;
        for (size_t k = 0; e && k < e->arg_count; k++) {
            args[k] = made[e->args[k]->id];
            changed |= args[k] != e->args[k];
        }
        if (changed) {
            plan_expr *t = plan_new_expr(p, (impel_expr_kind)e->kind, e->type, e->arg_count, args);
            t->expr.operation = e->operation;
            t->expr.offset = e->offset;
            made[id] = &t->expr;
        } else if (e && !e->arg_count) {
            made[id] = rule(p, e, context);
        }
    }
    return made[root->id];
}

static const impel_expr *element_for_operand(plan *p, const impel_expr *leaf, const void *context)
{
    (void)p;
    const impel_tuple *const *sides = context;
    return leaf->kind == IMPEL_EXPR_OPERAND ? sides[leaf->side]->column[leaf->column] : leaf;
}

/* Applies an operator's column, a relation or a sink's value to actual elements. */
static const impel_expr *plan_applied(plan *p, const impel_expr *e, const impel_tuple *left, const impel_tuple *right)
{
    return plan_rebuilt(p, e, element_for_operand, (const impel_tuple *[]){left, right});
}

static const impel_expr *one_position_earlier(plan *p, const impel_expr *leaf, const void *context)
{
    const roles *r = context;
    if (r->of[leaf->id] != 1U << ROLE_INPUT)
        return leaf;
    plan_expr *t = plan_new_expr(p, (impel_expr_kind)leaf->kind, leaf->type, 0, NULL);
    t->expr.offset = leaf->offset - (uint64_t)leaf->stride;
    t->expr.stride = leaf->stride;
    t->use = plan_expr_of(leaf)->use;
    return &t->expr;
}

static const impel_expr *plan_host_memory(plan *p, impel_type type, void *data, size_t n, access use)
{
    const memory_node memory = {{.writable = true, .type = type}, data, NULL};
    return lower_memory(p, &memory, (view){0, 1, n, use, NULL});
}

static size_t column_size(const impel_expr *column, size_t n)
{
    return align_up(n * column->type.size, IMPEL_MAX_ALIGNMENT);
}

static size_t carry_size(const impel_tuple *like, size_t n)
{
    size_t size = 0;
    for (size_t c = 0; c < like->count; c++)
        size += column_size(like->column[c], n);
    return size;
}

/* Returns the nodes of a carry of n elements, in which each column follows the one before. */
static impel_tuple plan_carry(plan *p, unsigned char *carry, const impel_tuple *like, size_t n, access use)
{
    impel_tuple nodes = *like;
    for (size_t c = 0; c < like->count; carry += column_size(like->column[c++], n))
        nodes.column[c] = plan_host_memory(p, like->column[c]->type, carry, n, use);
    return nodes;
}

/* Returns a carry of one element as an init. */
static impel_tuple plan_carried_init(plan *p, const unsigned char *carry, const impel_tuple *like)
{
    impel_tuple init = *like;
    for (size_t c = 0; c < like->count; carry += column_size(like->column[c++], 1))
        init.column[c] = plan_constant(p, like->column[c]->type, carry);
    return init;
}

static const impel_expr *plan_answer(plan *p, progress *g)
{
    return plan_host_memory(p, type_of_kind(IMPEL_U64), &g->answer, 1, ACCESS_WRITE);
}

/* The start */

/* Even a minimum of floats can show how its operands were grouped, since it may give either of two zeros. */
static void survey_fold(progress *g, const impel_tuple *in, const impel_tuple *op, size_t carries)
{
    give_tuple_role(&g->roles, in, ROLE_INPUT);
    give_tuple_role(&g->roles, op, ROLE_WHOLE);
    for (size_t c = 0; c < op->count; c++)
        g->in_windows |= !is_integer(op->column[c]->type) && !adds_partial_sums(op->column[c]);
    g->carry_size = g->in_windows ? 0 : carry_size(op, carries);
}

static const char *survey_long_step(progress *g, const planned_step *step)
{
    roles *r = &g->roles;
    switch (step->kind) {
    case STEP_COPY:
        give_copy_role(r, &step->copy, ROLE_INPUT);
        return NULL;
    case STEP_REDUCE:
        give_sink_role(r, &step->reduce.out, ROLE_RESULT);
        survey_fold(g, &step->reduce.in, &step->reduce.op, 1);
        return NULL;
    case STEP_SCAN:
        give_sink_role(r, &step->scan.out, ROLE_INPUT);
        give_tuple_role(r, &step->scan.keys, ROLE_INPUT);
        give_role(r, step->scan.differs, ROLE_WHOLE);
        g->in_windows = r->looks_ahead = step->scan.keys.count > 0;
        survey_fold(g, &step->scan.in, &step->scan.op, 1);
        return NULL;
    case STEP_FIND:
        give_role(r, step->find.match, ROLE_INPUT);
        give_role(r, step->find.index, ROLE_RESULT);
        return NULL;
    case STEP_EXTREME:
        give_tuple_role(r, &step->extreme.in, ROLE_INPUT);
        give_role(r, step->extreme.order.less, ROLE_WHOLE);
        give_role(r, step->extreme.least, ROLE_RESULT);
        give_role(r, step->extreme.greatest, ROLE_RESULT);
        g->carry_size = 2 * carry_size(&step->extreme.in, 1);
        return NULL;
    case STEP_SELECT:
        give_tuple_role(r, &step->select.in, ROLE_INPUT);
        give_tuple_role(r, &step->select.keys, ROLE_INPUT);
        give_role(r, step->select.keep, ROLE_INPUT);
        give_role(r, step->select.differs, ROLE_WHOLE);
        give_sink_role(r, &step->select.out, ROLE_KEPT);
        give_sink_role(r, &step->select.rejects, ROLE_REJECTS);
        give_role(r, step->select.count, ROLE_RESULT);
        return NULL;
    case STEP_HISTOGRAM:
        give_role(r, step->histogram.bin, ROLE_INPUT);
        give_sink_role(r, &step->histogram.out, ROLE_RESULT);
        g->carry_size = align_up(step->histogram.bins * sizeof(uint64_t), IMPEL_MAX_ALIGNMENT);
        return NULL;
    case STEP_REDUCE_BY_INDEX:
        give_role(r, step->reduce_by_index.bin, ROLE_INPUT);
        give_role(r, step->reduce_by_index.mask, ROLE_INPUT);
        give_tuple_role(r, &step->reduce_by_index.start, ROLE_WHOLE);
        give_sink_role(r, &step->reduce_by_index.out, ROLE_RESULT);
        survey_fold(g, &step->reduce_by_index.in, &step->reduce_by_index.op, step->reduce_by_index.bins);
        return NULL;
    default:
        return "it needs all its elements at once";
    }
}

/* Each piece gets a fallback of its own length. */
static void drop_fallback(plan *p)
{
    if (!p->fallback_step)
        return;
    p->step_count = p->fallback_step;
    p->expr_count = p->fallback_expr;
    p->fallback_step = 0;
    p->fallback_expr = SIZE_MAX;
}

/* The only other steps that a plan may have are the copies that prepare a histogram's edges, and those that make a
 * result of a first match. */
const char *progress_start(progress *g, plan *p)
{
    drop_fallback(p);
    *g = (progress){0};
    while (g->step + 1 < p->step_count && p->steps[g->step].kind == STEP_COPY)
        g->step++;
    const planned_step *step = &p->steps[g->step];
    const char *obstacle = survey_long_step(g, step);
    if (obstacle)
        return obstacle;
    g->n = step->n;
    for (const planned_step *other = p->steps; other < p->steps + p->step_count; other++) {
        if (other->length ||
            (other != step && (other->kind != STEP_COPY || step->kind != (other < step ? STEP_HISTOGRAM : STEP_FIND))))
            return "it has several passes";
        if (other != step)
            give_copy_role(&g->roles, &other->copy, other < step ? ROLE_WHOLE : ROLE_RESULT);
    }
    return has_windows(p, &g->roles) ? NULL : "it does not take its elements in a line, one at a time";
}

/* Pieces */

static void plan_reduce_piece(plan *p, const progress *g, impel_reduce_task task)
{
    const impel_tuple carry = plan_carry(p, g->carry, &task.op, 1, ACCESS_WRITE);
    if (g->done)
        task.init = plan_carried_init(p, g->carry, &task.op);
    plan_operand_sink(p, p->argument, &carry, &task.op, &task.out);
    plan_step(p, STEP_REDUCE)->reduce = task;
}

/* An inclusive scan has no init, so the carry joins its first element. */
static void plan_joined_first(plan *p, const progress *g, impel_scan_task *task)
{
    const impel_tuple carry = plan_carry(p, g->carry, &task->op, 1, ACCESS_READ);
    impel_tuple joined = task->op;
    for (size_t c = 0; c < joined.count; c++)
        joined.column[c] = plan_applied(p, task->op.column[c], &carry, &task->in);
    plan_hold(p, 1, &joined);
    const impel_expr *is_first =
        plan_builtin(p, IMPEL_EQUAL_TO, plan_index(p, type_of_kind(IMPEL_U64), 0, 1), plan_size(p, 0));
    for (size_t c = 0; c < joined.count; c++)
        task->in.column[c] = plan_choose(p, is_first, plan_alias(p, joined.column[c], 0, 0), task->in.column[c]);
}

/* A reduction finds the next carry, before the scan can overwrite its input. */
static void plan_scan_piece(plan *p, const progress *g, impel_scan_task task)
{
    const impel_reduce_task total = {.n = task.n, .in = task.in, .op = task.op, .init = task.init};
    if (g->done && task.init.count)
        task.init = plan_carried_init(p, g->carry, &task.op);
    else if (g->done)
        plan_joined_first(p, g, &task);
    plan_reduce_piece(p, g, total);
    plan_step(p, STEP_SCAN)->scan = task;
}

/* Adds the step by which a piece's least element, or on side 1 its greatest, replaces the carry if it beats that. */
static void plan_contest(plan *p, progress *g, const impel_extreme_task *task, size_t side)
{
    const impel_expr *found = side ? task->greatest : task->least;
    if (!found)
        return;
    unsigned char *carry = g->carry + side * g->carry_size / 2;
    const impel_tuple best = plan_carry(p, carry, &task->in, 1, ACCESS_READ);
    const impel_tuple next = plan_carry(p, carry, &task->in, 1, ACCESS_WRITE);
    const impel_tuple element = plan_gathered(p, &task->in, found, task->n);
    const impel_tuple position = tuple_of(plan_builtin(p, IMPEL_PLUS, found, plan_size(p, g->done)));
    const impel_tuple kept = tuple_of(plan_host_memory(p, found->type, &g->positions[side], 1, ACCESS_WRITE));
    plan_edit_expr(p, kept.column[0])->use.partly = true;
    impel_copy_task *copy = plan_copy(p, 1, p->argument, &next, &element);
    plan_more_stores(p, p->argument, &kept, &position, &copy->out);
    copy->in_place = true;
    if (g->done)
        copy->mask = plan_applied(p, task->order.less, side ? &best : &element, side ? &element : &best);
}

static void plan_extreme_piece(plan *p, progress *g, impel_extreme_task task)
{
    task.least = task.least ? plan_temporary(p, type_of_kind(IMPEL_U64), 1) : NULL;
    task.greatest = task.greatest ? plan_temporary(p, type_of_kind(IMPEL_U64), 1) : NULL;
    plan_step(p, STEP_EXTREME)->extreme = task;
    plan_contest(p, g, &task, 0);
    plan_contest(p, g, &task, 1);
}

/* Compares each key with the one before it, so that a run can go on from the piece before. In place that piece's last
 * key is still there, since only a copy of itself can have been stored over it. */
static void plan_later_runs(plan *p, const progress *g, impel_select_task *task)
{
    impel_tuple earlier = task->keys;
    for (size_t c = 0; c < earlier.count; c++)
        earlier.column[c] = plan_rebuilt(p, earlier.column[c], one_position_earlier, &g->roles);
    task->keep = plan_applied(p, task->differs, &earlier, &task->keys);
    task->keys.count = 0;
    task->differs = NULL;
}

static size_t room_left(size_t capacity, size_t used, size_t most)
{
    return smaller(capacity - smaller(used, capacity), most);
}

static void plan_select_piece(plan *p, progress *g, impel_select_task task)
{
    if (g->done && task.keys.count)
        plan_later_runs(p, g, &task);
    task.capacity = room_left(task.capacity, g->produced, task.n);
    task.reject_capacity = room_left(task.reject_capacity, g->done - g->produced, task.n);
    task.count = plan_answer(p, g);
    plan_step(p, STEP_SELECT)->select = task;
}

static void plan_histogram_piece(plan *p, const progress *g, impel_histogram_task task)
{
    const impel_tuple like = tuple_of(plan_size(p, 0));
    const impel_tuple before = plan_carry(p, g->carry, &like, task.bins, ACCESS_READ);
    const impel_tuple after = plan_carry(p, g->carry, &like, task.bins, ACCESS_WRITE);
    impel_tuple counts = {0};
    plan_operands(p, &like, 0, &counts);
    counts.column[0] = plan_builtin(p, IMPEL_PLUS, before.column[0], counts.column[0]);
    plan_sink(p, p->argument, &after, &counts, &task.out);
    plan_step(p, STEP_HISTOGRAM)->histogram = task;
}

static void plan_bins_piece(plan *p, const progress *g, impel_reduce_by_index_task task, const void *arguments)
{
    const impel_tuple carry = plan_carry(p, g->carry, &task.op, task.bins, ACCESS_WRITE);
    if (!g->done)
        plan_copy(p, task.bins, p->argument, &carry, &task.start);
    task.start = plan_carry(p, g->carry, &task.op, task.bins, ACCESS_READ);
    plan_operand_sink(p, p->argument, &carry, &task.op, &task.out);
    plan_step(p, STEP_REDUCE_BY_INDEX)->reduce_by_index = task;
    plan_fallback(p);
    p->plan_bins_fallback(p, arguments, &task, &carry);
}

static void prepare_for_carry(plan *p)
{
    p->argument = "the carry";
    p->checks.capacity = SIZE_MAX; /* The caller checks the total count. */
    p->checks.total = 0;
}

void plan_piece(plan *p, progress *g, size_t length, const void *arguments)
{
    planned_step step = p->steps[g->step];
    step.n = length;
    const size_t origins[MOVING_ROLES] = {
        [ROLE_INPUT] = g->done, [ROLE_KEPT] = g->produced, [ROLE_REJECTS] = g->done - g->produced};
    narrow_to_window(p, &g->roles, origins, length, g->in_windows && g->done + length == g->n);
    if (g->in_windows) {
        g->window.first = g->done;
        g->window.end = g->done + length;
        p->window = &g->window;
        return;
    }
    prepare_for_carry(p);
    p->step_count = g->step;
    switch (step.kind) {
    case STEP_REDUCE:
        plan_reduce_piece(p, g, step.reduce);
        break;
    case STEP_SCAN:
        plan_scan_piece(p, g, step.scan);
        break;
    case STEP_FIND:
        step.find.index = plan_answer(p, g);
        *plan_step(p, step.kind) = step;
        break;
    case STEP_EXTREME:
        plan_extreme_piece(p, g, step.extreme);
        break;
    case STEP_SELECT:
        plan_select_piece(p, g, step.select);
        break;
    case STEP_HISTOGRAM:
        plan_histogram_piece(p, g, step.histogram);
        break;
    case STEP_REDUCE_BY_INDEX:
        plan_bins_piece(p, g, step.reduce_by_index, arguments);
        break;
    default:
        *plan_step(p, step.kind) = step;
    }
}

void progress_advance(progress *g, step_kind kind, size_t length)
{
    g->produced += g->answer;
    g->done = kind == STEP_FIND && g->answer < length ? g->n : g->done + length;
}

/* The ending */

/* Runs the long step's own sink on the carry. */
static void plan_carry_out(plan *p, const progress *g, const impel_tuple *like, size_t n, const impel_sink *sink)
{
    const impel_tuple carry = plan_carry(p, g->carry, like, n, ACCESS_READ);
    impel_copy_task task = {.n = n, .out = *sink};
    for (size_t s = 0; s < sink->count; s++)
        task.out.store[s].value = plan_applied(p, sink->store[s].value, &carry, NULL);
    plan_step(p, STEP_COPY)->copy = task;
}

void plan_ending(plan *p, progress *g)
{
    const planned_step step = p->steps[g->step];
    const size_t step_count = p->step_count;
    narrow_to_results(p, &g->roles);
    prepare_for_carry(p);
    p->step_count = 0;
    if (g->in_windows)
        return;
    switch (step.kind) {
    case STEP_REDUCE:
        plan_carry_out(p, g, &step.reduce.op, 1, &step.reduce.out);
        break;
    case STEP_FIND:
        plan_result(p, step.find.index, plan_size(p, g->produced));
        p->step_count = step.find.index ? step_count : 0; /* The steps that read the match are still in place. */
        break;
    case STEP_EXTREME:
        plan_result(p, step.extreme.least, plan_size(p, g->positions[0]));
        plan_result(p, step.extreme.greatest, plan_size(p, g->positions[1]));
        break;
    case STEP_SELECT:
        plan_result(p, step.select.count, plan_size(p, g->produced));
        break;
    case STEP_HISTOGRAM: {
        const impel_tuple like = tuple_of(plan_size(p, 0));
        plan_carry_out(p, g, &like, step.histogram.bins, &step.histogram.out);
        break;
    }
    case STEP_REDUCE_BY_INDEX:
        plan_carry_out(p, g, &step.reduce_by_index.op, step.reduce_by_index.bins, &step.reduce_by_index.out);
        break;
    default:
        break;
    }
}
