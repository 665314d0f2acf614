/* This file chooses the table of loops and looks loops up in it. Unlike its neighbours, it is built only once. */
#include "backends/cpu/loops/table.h"
#include "backends/cpu/processor/processor.h"

#include <stdlib.h>
#include <string.h>

const loop_table *loops = &generic_loops;

/* Lists the tables that the processor can run, from the plainest to the best, and returns how many there are. */
static size_t usable_tables(const loop_table *tables[3])
{
    size_t count = 0;
    tables[count++] = &generic_loops;
#ifdef __x86_64__
    if (processor.has_avx2)
        tables[count++] = &avx2_loops;
    if (processor.has_avx512)
        tables[count++] = &avx512_loops;
#endif
    return count;
}

impel_status loops_choose(void)
{
    static const char *const others[] = {"", " and \"avx2\"", ", \"avx2\" and \"avx512\""};
    const loop_table *tables[3];
    const size_t count = usable_tables(tables);
    const char *asked = getenv("IMPEL_CPU_LOOPS");
    for (size_t k = count; k-- > 0;)
        if (!asked || !*asked || !strcmp(asked, tables[k]->name)) {
            loops = tables[k];
            impel_trace("path: loops, %s", loops->name);
            return IMPEL_OK;
        }
    return impel_fail(IMPEL_E_UNAVAILABLE, "IMPEL_CPU_LOOPS is \"%s\", but this processor's loops are \"generic\"%s",
                      asked, others[count - 1]);
}

static int loop_kind(impel_type type)
{
    return type.kind == IMPEL_BOOL ? IMPEL_U8 : type.kind;
}

static int operand_kind(const impel_expr *e)
{
    return loop_kind(e->args[0]->type);
}

static impel_map_loop *builtin_in(const loop_table *table, int kind, impel_operation operation)
{
    impel_map_loop *loop = (*table->maps)[kind][operation];
    return loop ? loop : (*table->narrow->maps)[kind][operation];
}

impel_map_loop *map_loop_in(const loop_table *table, const impel_expr *e)
{
    if (e->kind == IMPEL_EXPR_CALL)
        return e->function->map[loops->function_variant];
    return e->kind == IMPEL_EXPR_CAST ? (*table->casts)[e->args[0]->type.kind][e->type.kind]
                                      : builtin_in(table, operand_kind(e), e->operation);
}

impel_fold_loop *fold_loop_of(const impel_expr *op)
{
    if (sums_floats(op))
        return loops->float_sums->fold;
    return op->kind == IMPEL_EXPR_CALL ? op->function->fold[loops->function_variant]
                                       : (*loops->folds)[operand_kind(op)][op->operation];
}

impel_scan_loop *scan_loop_of(const impel_expr *op)
{
    if (sums_floats(op))
        return loops->float_sums->scan;
    if (op->kind == IMPEL_EXPR_CALL)
        return op->function->scan;
    const int kind = operand_kind(op);
    impel_scan_loop *in_vectors = (*loops->vector_scans)[kind][op->operation];
    return in_vectors ? in_vectors : (*loops->scans)[kind][op->operation];
}

impel_table_loop *table_loop_of(const impel_expr *op, bool takes_folds)
{
    if (op->kind == IMPEL_EXPR_CALL)
        return op->function->table;
    return (*loops->table_loops)[takes_folds && sums_floats(op) ? IMPEL_F64 : operand_kind(op)][op->operation];
}

run_sum_loop *run_sum_loop_of(const impel_expr *op)
{
    return is_builtin(op, IMPEL_PLUS) ? (*loops->run_sums)[operand_kind(op)] : NULL;
}

segment_sum_loop *segment_sum_loop_of(const impel_expr *op)
{
    return is_builtin(op, IMPEL_PLUS) ? loops->vector_segments->sums[operand_kind(op)] : NULL;
}

impel_segment_loop *segment_loop_of(const impel_expr *op)
{
    if (op->kind == IMPEL_EXPR_CALL)
        return op->function->segments;
    const int kind = operand_kind(op);
    impel_segment_loop *in_vectors = loops->vector_segments->folds[kind][op->operation];
    return in_vectors ? in_vectors : (*loops->segment_folds)[kind][op->operation];
}

dot_loop *dot_loop_of(const impel_expr *op, const impel_expr *in)
{
    if (!is_builtin(op, IMPEL_PLUS) || !is_builtin(in, IMPEL_MULTIPLIES))
        return NULL;
    return sums_floats(op) ? loops->float_sums->dot : (*loops->dots)[operand_kind(op)];
}

impel_map_loop *builtin_map_loop(impel_type type, impel_operation operation)
{
    return builtin_in(loops, loop_kind(type), operation);
}

impel_fold_loop *builtin_fold_loop(impel_type type, impel_operation operation)
{
    return (*loops->folds)[loop_kind(type)][operation];
}

locate_loop *locate_loop_of(impel_type type)
{
    return (*loops->locates)[loop_kind(type)];
}

keep_loop *keep_loop_of(impel_type type, int direction)
{
    return loops->segments->keep[loop_kind(type)][direction < 0];
}

impel_least_loop *least_loop_of(impel_type type)
{
    return loops->segments->least[loop_kind(type)];
}

static bool is_operand(const impel_expr *e, int side)
{
    return e->kind == IMPEL_EXPR_OPERAND && e->side == side;
}

const impel_definition *comparator_of(const impel_expr *less, bool reversed, const void **bound)
{
    if (less->kind != IMPEL_EXPR_CALL || !less->function->merge || !is_operand(less->args[0], reversed) ||
        !is_operand(less->args[1], !reversed))
        return NULL;
    for (size_t k = 2; k < less->arg_count; k++) {
        const impel_expr *arg = less->args[k];
        if (arg->kind != IMPEL_EXPR_ADDRESS && arg->kind != IMPEL_EXPR_CONSTANT)
            return NULL;
        bound[k] = arg->kind == IMPEL_EXPR_ADDRESS ? &arg->data : arg->data;
    }
    return less->function;
}
