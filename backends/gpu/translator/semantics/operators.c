/* This reduces C's operators to the few kinds of node that the writer knows. */
#include "backends/gpu/translator/semantics/expressions.h"

#include "backends/gpu/translator/base/lexer.h"

#include <string.h>

static c_node *binary_node(translation *t, const char *op, const c_type *type, c_node *left, c_node *right)
{
    c_node *node = new_node(t, NODE_BINARY, type, left, right);
    node->text = op;
    return folded_binary(t, node);
}

static bool is_comparison(const char *op)
{
    return word_is_among(op, "== != < > <= >=");
}

static void require_integer(translation *t, const c_node *operand, const char *op)
{
    if (operand->type->kind != TYPE_INTEGER)
        refuse_text(t, "an operand of %s is not an integer", op);
}

c_node *unary_operation(translation *t, char op, c_node *operand)
{
    if (op == '!')
        return binary_operation(t, "==", truth_of(t, operand), integer_constant(t, C_INT, 0));
    operand = promoted(t, operand);
    const c_type *type = common_type(t, operand->type, operand->type);
    if (op == '+')
        return as_result(t, as_operand(t, operand, type), type);
    if (type->kind == TYPE_COMPLEX)
        return complex_negation(t, operand, op == '~');
    if (op == '~')
        return binary_operation(t, "^", operand, converted(t, integer_constant(t, C_INT, ~(wide_unsigned)0), type));
    if (type->kind == TYPE_INTEGER)
        return binary_operation(t, "-", integer_constant(t, type, 0), operand);
    operand = as_operand(t, operand, type);
    return as_result(t,
                     operand->kind == NODE_CONSTANT ? real_constant(t, operand->type, -operand->real)
                                                    : new_node(t, NODE_NEGATION, operand->type, operand, NULL),
                     type);
}

static c_node *element_size(translation *t, const c_node *pointer)
{
    return converted(t, size_node(t, pointer->type->target), C_LONG);
}

static c_node *moved_pointer(translation *t, const char *op, c_node *pointer, c_node *count)
{
    require_integer(t, count, op);
    c_node *bytes = binary_node(t, "*", C_LONG, converted(t, count, C_LONG), element_size(t, pointer));
    c_node *moved = binary_node(t, op, pointer->type, pointer, bytes);
    moved->alignment = pointer->alignment;
    return moved;
}

static c_node *pointer_operation(translation *t, const char *op, c_node *left, c_node *right)
{
    const c_type *type = (left->type->kind == TYPE_POINTER ? left : right)->type;
    if (is_comparison(op))
        return binary_node(t, op, C_INT, converted(t, left, type), converted(t, right, type));
    if (strcmp(op, "+") == 0 && left->type->kind != TYPE_POINTER) {
        left = saved_node(t, left);
        return comma_operation(t, left, moved_pointer(t, op, right, left));
    }
    if (!word_is_among(op, "+ -") || left->type->kind != TYPE_POINTER)
        refuse_text(t, "an operand of %s is not a number", op);
    if (strcmp(op, "-") == 0 && right->type->kind == TYPE_POINTER)
        return binary_node(t, "/", C_LONG, binary_node(t, op, C_LONG, left, right), element_size(t, left));
    return moved_pointer(t, op, left, right);
}

/* Says whether the expression does no more than compare parameters and constants, so that it may always be
 * evaluated. */
static bool only_compares(const c_node *node, int depth)
{
    const c_node *first = node->operands[0];
    if (!depth || (node->type->qualifiers & QUALIFIER_VOLATILE))
        return false;
    if (node->kind == NODE_BINARY && (is_comparison(node->text) || word_is_among(node->text, "& |")))
        return only_compares(first, depth - 1) && only_compares(node->operands[1], depth - 1);
    if (node->kind == NODE_CONVERSION && first->type->kind == TYPE_REAL && node->type->kind != TYPE_REAL)
        return false;
    if (node->kind == NODE_CONVERSION || node->kind == NODE_LOAD || node->kind == NODE_MEMBER)
        return only_compares(first, depth - 1);
    return node->kind == NODE_CONSTANT || (node->kind == NODE_SYMBOL && node->symbol->is_parameter);
}

static c_node *logical_operation(translation *t, bool is_or, c_node *left, c_node *right)
{
    enum { MAX_DEPTH = 32 };
    c_node *decided = integer_constant(t, C_INT, is_or);
    left = truth_of(t, left);
    right = truth_of(t, right);
    /* A GPU compiler would keep the branches of a comparator such as `a.x < b.x || (a.x == b.x && a.y < b.y)`. */
    if (left->kind != NODE_CONSTANT && only_compares(right, MAX_DEPTH))
        return binary_operation(t, is_or ? "|" : "&", left, right);
    return conditional_operation(t, left, is_or ? decided : right, is_or ? right : decided);
}

c_node *binary_operation(translation *t, const char *op, c_node *left, c_node *right)
{
    if (word_is_among(op, "&& ||"))
        return logical_operation(t, *op == '|', left, right);
    left = promoted(t, left);
    right = promoted(t, right);
    if (left->type->kind == TYPE_POINTER || right->type->kind == TYPE_POINTER)
        return pointer_operation(t, op, left, right);
    if (word_is_among(op, "<< >> % & | ^")) {
        require_integer(t, left, op);
        require_integer(t, right, op);
    }
    if (word_is_among(op, "<< >>"))
        return binary_node(t, op, left->type, left, right);
    const c_type *type = common_type(t, left->type, right->type);
    if (type->kind == TYPE_COMPLEX)
        return complex_operation(t, op, left, right);
    const bool compares = is_comparison(op);
    left = as_operand(t, compares ? outside_arithmetic(t, left) : left, type);
    right = as_operand(t, compares ? outside_arithmetic(t, right) : right, type);
    if (compares)
        return binary_node(t, op, C_INT, left, right);
    return as_result(t, binary_node(t, op, left->type, left, right), type);
}

static bool is_null_pointer_constant(const c_node *node)
{
    return node->kind == NODE_CONSTANT && !node->integer && node->type->target->kind == TYPE_VOID &&
           !node->type->target->qualifiers;
}

static const c_type *type_of_either_pointer(translation *t, const c_node *a, const c_node *b)
{
    if (b->type->kind != TYPE_POINTER || (a->type->kind == TYPE_POINTER && is_null_pointer_constant(b)))
        return a->type;
    if (a->type->kind != TYPE_POINTER || is_null_pointer_constant(a))
        return b->type;
    const c_type *x = a->type->target, *y = b->type->target;
    const bool second_tells_more = y->kind == TYPE_VOID || (x->kind == TYPE_ARRAY && x->length == UNKNOWN_LENGTH);
    return pointer_type(t, qualified_type(t, second_tells_more ? y : x, x->qualifiers | y->qualifiers));
}

static const c_type *type_of_either(translation *t, const c_node *a, const c_node *b)
{
    if (a->type->kind == TYPE_VOID || b->type->kind == TYPE_VOID)
        return &c_void;
    if (a->type->kind == TYPE_POINTER || b->type->kind == TYPE_POINTER)
        return type_of_either_pointer(t, a, b);
    return a->type->kind == TYPE_RECORD ? a->type : common_type(t, a->type, b->type);
}

c_node *conditional_operation(translation *t, c_node *condition, c_node *if_true, c_node *if_false)
{
    condition = truth_of(t, condition);
    if_true = promoted(t, if_true);
    if_false = promoted(t, if_false);
    const c_type *type = type_of_either(t, if_true, if_false);
    if_true = as_operand(t, outside_arithmetic(t, if_true), type);
    if_false = as_operand(t, outside_arithmetic(t, if_false), type);
    if (condition->kind == NODE_CONSTANT)
        return as_result(t, condition->integer ? if_true : if_false, type);
    c_node *node = new_node(t, NODE_CONDITIONAL, if_true->type, if_true, if_false);
    node->operands[2] = condition;
    node->alignment = alignment_at(if_true->alignment, if_false->alignment);
    return as_result(t, node, type);
}

c_node *comma_operation(translation *t, c_node *first, c_node *second)
{
    second = outside_arithmetic(t, value_of(t, second));
    if (first->kind == NODE_CONSTANT)
        return second;
    if (second->kind == NODE_EXCESS_PRECISION)
        return as_result(t, comma_operation(t, first, second->operands[0]), second->type);
    c_node *node = new_node(t, NODE_COMMA, second->type, value_of(t, first), second);
    node->alignment = second->alignment;
    return node;
}

c_node *assignment(translation *t, c_node *object, c_node *value)
{
    if (!node_is_object(object) || (!type_is_scalar(object->type) && object->type->kind != TYPE_RECORD)) {
        require_complete(t, object->type);
        refuse_text(t, "the left operand cannot be assigned to");
    }
    if (object->member && object->member->is_bit_field)
        value = converted_for_bit_field(t, value, object->member);
    value = converted(t, value, object->type);
    return new_node(t, NODE_ASSIGNMENT, value->type, object, value);
}

/* gcc and clang both evaluate the right operand first. */
c_node *compound_assignment(translation *t, const char *op, c_node *object, c_node *value)
{
    value = saved_node(t, promoted(t, value));
    object = saved_node(t, object);
    return comma_operation(t, value, assignment(t, object, binary_operation(t, op, object, value)));
}

c_node *postfix_operation(translation *t, const char *op, c_node *object)
{
    object = saved_node(t, object);
    c_node *old = saved_node(t, value_of(t, object));
    return comma_operation(t, assignment(t, object, binary_operation(t, op, old, integer_constant(t, C_INT, 1))), old);
}

c_node *call_node(translation *t, c_node *callee, c_node **arguments, size_t count)
{
    callee = value_of(t, callee);
    if (callee->type->kind != TYPE_POINTER || callee->type->target->kind != TYPE_FUNCTION)
        refuse_text(t, "what is called is not a function");
    const c_type *function = callee->type->target;
    if (function->is_variadic)
        refuse_text(t, "a call with a variable number of arguments is not supported, except of printf");
    c_node *call = new_node(t, NODE_CALL, unqualified_type(t, function->target), callee, NULL);
    call->arguments = arena_allocate(t, count * sizeof *arguments);
    const c_symbol *parameter = function->parameters;
    for (; parameter && call->argument_count < count; parameter = parameter->next_parameter, call->argument_count++)
        call->arguments[call->argument_count] = converted(t, arguments[call->argument_count], parameter->type);
    if (parameter || call->argument_count < count)
        refuse_text(t, "the arguments do not match a prototype of the function");
    require_complete(t, call->type);
    return call;
}
