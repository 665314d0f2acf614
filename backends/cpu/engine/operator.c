#include "backends/cpu/engine/operator.h"

#include "backends/common/sizes.h"

#include <assert.h>
#include <string.h>

/* Several columns are numbers or partial reproducible sums, none of which needs more alignment than this. */
enum { COLUMN_ALIGNMENT = 16 };

/* Most elements are numbers, which are quicker to move than memcpy is to call. */
static inline void copy_element(void *to, const void *from, size_t size)
{
    if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else
        memcpy(to, from, size);
}

void operator_start(cpu_operator *o, const impel_tuple *op)
{
    const impel_expr *first = op->column[0];
    o->op = op;
    o->size = 0;
    o->exact = true;
    o->terms = NULL;
    o->bound[0] = NULL;
    for (size_t c = 0; c < op->count; c++) {
        const impel_expr *column = op->column[c];
        o->offset[c] = o->size;
        o->size += op->count > 1 ? align_up(accumulator_size(column), COLUMN_ALIGNMENT) : accumulator_size(column);
        o->exact &= impel_type_traits(column->type)->is_integer || is_reproducible(column);
    }
    assert(o->size <= sizeof(accumulator));
    for (size_t k = 2; k < first->arg_count; k++) {
        o->addresses[k] = first->args[k]->data;
        o->bound[k] = first->args[k]->kind == IMPEL_EXPR_ADDRESS ? &o->addresses[k] : first->args[k]->data;
    }
}

void accumulator_load(const cpu_operator *o, size_t c, const void *element, void *sum)
{
    if (sums_floats(o->op->column[c]))
        *(double *)column_of(o, sum, c) = *(const float *)element;
    else
        copy_element(column_of(o, sum, c), element, o->op->column[c]->type.size);
}

void accumulator_store(const cpu_operator *o, size_t c, const void *sum, void *element)
{
    if (sums_floats(o->op->column[c]))
        *(float *)element = (float)*(const double *)column_of(o, sum, c);
    else
        copy_element(element, column_of(o, sum, c), o->op->column[c]->type.size);
}

void accumulator_from(const cpu_operator *o, const impel_tuple *constants, accumulator *sum)
{
    for (size_t c = 0; c < constants->count; c++)
        accumulator_load(o, c, constants->column[c]->data, sum);
}

void operator_combine(const cpu_operator *o, void *left, const void *right)
{
    const void *in[IMPEL_MAX_PARAMETERS];
    for (size_t c = 0; c < o->op->count; c++) {
        const impel_expr *op = o->op->column[c];
        accumulator result;
        in[0] = column_of(o, left, c);
        in[1] = column_of(o, right, c);
        for (size_t k = 2; k < op->arg_count; k++)
            in[k] = o->bound[k];
        if (sums_floats(op)) {
            *(double *)column_of(o, left, c) += *(const double *)in[1];
        } else {
            map_loop_of(op)(1, &result, in, 0);
            copy_element(column_of(o, left, c), &result, op->type.size);
        }
    }
}

void operator_fold(const cpu_operator *o, const void *const *columns, size_t first, size_t count, accumulator *sum)
{
    if (o->terms) {
        const impel_type type = o->terms->type;
        (*loops->reproducible)[type.kind].fold(count, (const char *)columns[0] + first * type.size, sum, NULL);
        return;
    }
    for (size_t c = 0; c < o->op->count; c++) {
        const impel_expr *op = o->op->column[c];
        fold_loop_of(op)(count, (const char *)columns[c] + first * op->type.size, column_of(o, sum, c), o->bound);
    }
}
