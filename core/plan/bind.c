/* This file binds parameters. It belongs to the plan layer because only lowering tells if a range is contiguous. */
#include "core/plan/range_query.h"

#include <string.h>

/* Each of these writes an argument's node to `to`, or returns why it cannot. */

static const char *write_value(const held_value *v, node *to)
{
    const char *problem = value_problem(v);
    if (!problem)
        write_value_node(to, NODE_CONSTANT, v);
    return problem;
}

static const char *write_plain(const impel_argument_ *argument, node *to)
{
    if (argument->type.size > IMPEL_MAX_VALUE_SIZE)
        return "a struct of more than 128 bytes is not copied; bind impel_ref(&it)";
    const impel_value value = impel_val_typed(argument->type, argument->data);
    return write_value(value_of(&value), to);
}

static const char *write_range(const range *r, node *to)
{
    if (r->root.kind == NODE_MEMORY) {
        /* A span needs no lowering, which would cost a short call more than its work. */
        *(pointer_node *)to = (pointer_node){*(const memory_node *)r->words, r->length};
        to->kind = NODE_POINTER;
        to->own_size = to->size = sizeof(pointer_node);
        return NULL;
    }
    contiguous found;
    if (!range_is_contiguous(r, &found))
        return "the range is not contiguous memory";
    const node head = {.kind = NODE_POINTER,
                       .writable = found.writable,
                       .own_size = sizeof(pointer_node),
                       .size = sizeof(pointer_node),
                       .type = found.type};
    *(pointer_node *)to = (pointer_node){{head, found.data, found.owner}, r->length};
    return NULL;
}

static const char *write_argument(const impel_argument_ *argument, node *to)
{
    if (argument->form == IMPEL_BOUND_RANGE_)
        return write_range(range_of(argument->data), to);
    if (argument->form == IMPEL_BOUND_VALUE_)
        return write_value(value_of(argument->data), to);
    return write_plain(argument, to);
}

/* Fixes the last free parameter, whose node goes in front of the others. Returns the problem, or NULL. */
static const char *prepend(function *fn, const impel_argument_ *argument)
{
    uint64_t words[MAX_VALUE_NODE_BYTES / 8];
    const node *made = (node *)words;
    const char *problem = write_argument(argument, (node *)words);
    if (problem)
        return problem;
    if (fn->bound_size + made->size > sizeof fn->bound)
        return "the bound values are too large together; bind a large struct as impel_ref(&it)";
    memmove((char *)fn->bound + made->size, fn->bound, fn->bound_size);
    memcpy(fn->bound, made, made->size);
    fn->bound_size += made->size;
    fn->which.bound_count++;
    return NULL;
}

static const range *range_in(const impel_argument_ *argument)
{
    return argument->form == IMPEL_BOUND_RANGE_ ? range_of(argument->data) : NULL;
}

static void bind(function *fn, const impel_argument_ *arguments, size_t count, const char *caller)
{
    for (size_t k = 0; k < count; k++)
        if (range_in(&arguments[k]))
            fn->tagged = combine_tags(fn->tagged, range_in(&arguments[k])->tagged);
    if (!function_is_sound(fn, &fn->error))
        return;
    if (count > (size_t)IMPEL_MAX_BOUND - fn->which.bound_count)
        carry_error(&fn->error, IMPEL_E_ARGUMENT, "%s: at most %d parameters can be bound; pass more as one struct",
                    caller, IMPEL_MAX_BOUND);
    for (size_t k = count; k-- > 0 && !fn->status;) {
        if (range_in(&arguments[k]) && !range_is_sound(range_in(&arguments[k]), &fn->error))
            return;
        const char *problem = prepend(fn, &arguments[k]);
        if (problem && count == 1)
            carry_error(&fn->error, IMPEL_E_ARGUMENT, "%s: %s", caller, problem);
        else if (problem)
            carry_error(&fn->error, IMPEL_E_ARGUMENT, "%s: bound argument %zu: %s", caller, k + 1, problem);
    }
}

impel_fn impel_bind_all_(impel_fn fn, const impel_argument_ *arguments, size_t count)
{
    bind((function *)&fn, arguments, count, "impel_bind");
    return fn;
}

impel_fn(impel_bind)(impel_fn fn, impel_value value)
{
    bind((function *)&fn, &(impel_argument_){.form = IMPEL_BOUND_VALUE_, .data = &value}, 1, "impel_bind");
    return fn;
}

impel_fn impel_bind_range(impel_fn fn, impel_range memory)
{
    bind((function *)&fn, &(impel_argument_){.form = IMPEL_BOUND_RANGE_, .data = &memory}, 1, "impel_bind_range");
    return fn;
}
