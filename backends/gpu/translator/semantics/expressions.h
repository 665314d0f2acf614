/* Builds typed expressions by C's rules. Operations on constants are done at once, so a constant expression is a single
 * node. A function that takes values applies value_of to them itself. */
#ifndef IMPEL_GPU_TRANSLATOR_EXPRESSIONS_H
#define IMPEL_GPU_TRANSLATOR_EXPRESSIONS_H

#include "backends/gpu/translator/semantics/types.h"

/* objects.c */

c_node *new_node(translation *t, c_node_kind kind, const c_type *type, c_node *first, c_node *second);
bool node_is_object(const c_node *node);

c_node *symbol_node(translation *t, c_symbol *symbol);
c_node *dereference(translation *t, c_node *pointer);
c_node *address_of(translation *t, c_node *object);
c_node *member_node(translation *t, c_node *whole, const c_member *member);
c_node *named_member(translation *t, c_node *record, const c_name *name);

/* Loads an object, and turns an array or a function into a pointer. */
c_node *value_of(translation *t, c_node *node);

/* Returns a node that may be used several times and is evaluated once, by its first user. That user must always run. */
c_node *saved_node(translation *t, c_node *node);

/* Returns the size in bytes of the type, which may be a variable-length array. */
c_node *size_node(translation *t, const c_type *type);

/* Returns the largest power of two that divides both. */
unsigned alignment_at(unsigned alignment, uint64_t offset);

/* conversions.c */

c_node *converted(translation *t, c_node *node, const c_type *type);
c_node *promoted(translation *t, c_node *node);
c_node *truth_of(translation *t, c_node *node); /* Returns a _Bool. */

/* Converts as an assignment to that bit-field does. */
c_node *converted_for_bit_field(translation *t, c_node *node, const c_member *bit_field);

/* Returns the result of the usual arithmetic conversions on two promoted numbers. */
const c_type *common_type(translation *t, const c_type *a, const c_type *b);

/* An operator whose result has `type` takes its operands from the first, and gives its result to the second. */
c_node *as_operand(translation *t, c_node *node, const c_type *type);
c_node *as_result(translation *t, c_node *node, const c_type *type);

/* Returns a value for any use but as an operand of + - * /. For that, clang rounds off a half's excess precision. */
c_node *outside_arithmetic(translation *t, c_node *node);

/* operators.c */

c_node *unary_operation(translation *t, char op, c_node *operand);
c_node *binary_operation(translation *t, const char *op, c_node *left, c_node *right);
c_node *conditional_operation(translation *t, c_node *condition, c_node *if_true, c_node *if_false);
c_node *comma_operation(translation *t, c_node *first, c_node *second);
c_node *assignment(translation *t, c_node *object, c_node *value);
c_node *compound_assignment(translation *t, const char *op, c_node *object, c_node *value);
c_node *postfix_operation(translation *t, const char *op, c_node *object);
c_node *call_node(translation *t, c_node *callee, c_node **arguments, size_t count);

/* complex.c */

c_node *complex_node(translation *t, c_node *real, c_node *imaginary);
c_node *complex_part(translation *t, c_node *number, bool imaginary); /* It is an object if the number is one. */
c_node *complex_conversion(translation *t, c_node *value, const c_type *type);
c_node *complex_negation(translation *t, c_node *value, bool imaginary_only);
c_node *complex_operation(translation *t, const char *op, c_node *left, c_node *right);

/* constants.c */

c_node *integer_constant(translation *t, const c_type *type, wide_unsigned value); /* The type may also be a pointer. */
c_node *real_constant(translation *t, const c_type *type, long double value);
bool constant_is_negative(const c_node *constant);

/* They return the constant that the node equals, or else the node. */
c_node *folded_conversion(translation *t, c_node *conversion);
c_node *folded_binary(translation *t, c_node *binary);

/* Returns how a real constant that is not a long double is stored. */
uint64_t bits_of_real(const c_node *constant);

#endif
