/* These are C's conversions. The host's compiler has accepted the text, so they check only what the writer relies
 * on. */
#include "backends/gpu/translator/semantics/expressions.h"

static bool is_convertible(const c_type *from, const c_type *to)
{
    if (from->kind == TYPE_POINTER || to->kind == TYPE_POINTER)
        return (from->kind == TYPE_POINTER || from->kind == TYPE_INTEGER) &&
               (to->kind == TYPE_POINTER || to->kind == TYPE_INTEGER);
    return type_is_number(from) && type_is_number(to);
}

c_node *outside_arithmetic(translation *t, c_node *node)
{
    return node->kind == NODE_EXCESS_PRECISION && t->host.clang ? converted(t, node->operands[0], node->type) : node;
}

c_node *converted(translation *t, c_node *node, const c_type *type)
{
    node = outside_arithmetic(t, value_of(t, node));
    if (node->kind == NODE_EXCESS_PRECISION)
        node = node->operands[0];
    type = unqualified_type(t, type);
    if (type->kind == TYPE_VOID)
        return new_node(t, NODE_CONVERSION, type, node, NULL);
    require_complete(t, type);
    if (type->kind == TYPE_RECORD && type->record == node->type->record)
        return node;
    if (node->type->kind == TYPE_VOID)
        refuse_text(t, "the expression has no value%s", node->kind == NODE_PRINT ? ": printf has none on a GPU" : "");
    if (!is_convertible(node->type, type))
        refuse_text(t, "this conversion is not supported");
    if (type->kind == TYPE_COMPLEX || node->type->kind == TYPE_COMPLEX)
        return complex_conversion(t, node, type);
    if (node->type == type && (node->kind == NODE_BINARY || node->kind == NODE_CONVERSION))
        return node;
    c_node *conversion = new_node(t, NODE_CONVERSION, type, node, NULL);
    conversion->alignment = node->type->kind == TYPE_POINTER ? node->alignment : 0;
    return folded_conversion(t, conversion);
}

c_node *truth_of(translation *t, c_node *node)
{
    return converted(t, node, C_BOOL);
}

c_node *converted_for_bit_field(translation *t, c_node *node, const c_member *bit_field)
{
    return converted(t, converted(t, node, bit_field->type), bit_field_type(t, bit_field->type, bit_field->width));
}

/* clang gives a bit-field its declared type, but promotes it by its width. */
static const c_member *bit_field_behind(const c_node *node)
{
    while (node->kind == NODE_LOAD || node->kind == NODE_ASSIGNMENT || node->kind == NODE_COMMA)
        node = node->operands[node->kind == NODE_COMMA];
    return node_is_object(node) && node->member && node->member->is_bit_field ? node->member : NULL;
}

c_node *promoted(translation *t, c_node *node)
{
    node = value_of(t, node);
    const c_type *type = node->type;
    if (type->kind != TYPE_INTEGER)
        return node;
    const c_member *bit_field = bit_field_behind(node);
    const unsigned bits = bit_field ? bit_field->width : type->bits;
    if (bits <= C_INT->bits)
        return converted(t, node, integer_type(RANK_INT, bits < C_INT->bits || type->is_signed));
    return type->enumeration ? converted(t, node, integer_type(type->rank, type->is_signed)) : node;
}

const c_type *common_type(translation *t, const c_type *a, const c_type *b)
{
    if (!type_is_number(a) || !type_is_number(b))
        refuse_text(t, "an operand is not a number");
    const c_rank rank = a->rank > b->rank ? a->rank : b->rank;
    if (a->kind == TYPE_COMPLEX || b->kind == TYPE_COMPLEX)
        return complex_type(t, real_type(rank));
    if (a->kind == TYPE_REAL || b->kind == TYPE_REAL)
        return real_type(rank);
    const c_type *wider = a->bits > b->bits ? a : b;
    const c_type *standard = a->bits == b->bits ? integer_type(rank, a->is_signed && b->is_signed)
                                                : integer_type(wider->rank, wider->is_signed);
    return bit_field_type(t, standard, wider->bits);
}

/* Arithmetic on 16-bit floats is done in float. Unless the processor has such arithmetic, gcc rounds only at a cast or
 * an assignment, and clang wherever a result leaves that arithmetic. */
static bool has_excess_precision(const translation *t, const c_type *type)
{
    return type_is_half(type) && !(type->rank == RANK_FLOAT16 && t->host.half_arithmetic);
}

c_node *as_operand(translation *t, c_node *node, const c_type *type)
{
    if (node->kind == NODE_EXCESS_PRECISION && node->type == type)
        return node->operands[0];
    if (!has_excess_precision(t, type) || t->host.clang)
        node = converted(t, node, type);
    return type_is_half(type) ? converted(t, node, real_type(RANK_FLOAT)) : node;
}

c_node *as_result(translation *t, c_node *node, const c_type *type)
{
    if (has_excess_precision(t, type))
        return new_node(t, NODE_EXCESS_PRECISION, type, node, NULL);
    return type_is_half(type) ? converted(t, node, type) : node;
}
