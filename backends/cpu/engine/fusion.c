#include "backends/cpu/engine/fusion.h"

#include <assert.h>

/* An operation has one instruction for when the block is its first operand, and one for when it is its second. */
static const struct {
    fused_code first, second;
} codes[IMPEL_OPERATION_COUNT] = {[IMPEL_PLUS] = {FUSED_PLUS, FUSED_PLUS},
                                  [IMPEL_MINUS] = {FUSED_MINUS, FUSED_SUBTRACTED_FROM},
                                  [IMPEL_MULTIPLIES] = {FUSED_MULTIPLIES, FUSED_MULTIPLIES},
                                  [IMPEL_DIVIDES] = {FUSED_DIVIDES, FUSED_DIVIDED_INTO},
                                  [IMPEL_MINIMUM] = {FUSED_MINIMUM, FUSED_LATER_MINIMUM},
                                  [IMPEL_MAXIMUM] = {FUSED_MAXIMUM, FUSED_LATER_MAXIMUM},
                                  [IMPEL_BIT_AND] = {FUSED_BIT_AND, FUSED_BIT_AND},
                                  [IMPEL_BIT_OR] = {FUSED_BIT_OR, FUSED_BIT_OR},
                                  [IMPEL_BIT_XOR] = {FUSED_BIT_XOR, FUSED_BIT_XOR},
                                  [IMPEL_NEGATE] = {FUSED_NEGATE, FUSED_NEGATE},
                                  [IMPEL_BIT_NOT] = {FUSED_BIT_NOT, FUSED_BIT_NOT}};

/* A node that reads memory under axes is left to run by rows, which copies nothing. */
bool has_instruction(const impel_expr *e)
{
    return e->kind == IMPEL_EXPR_BUILTIN && codes[e->operation].first != FUSED_END && (*loops->fused)[e->type.kind] &&
           (e->operation != IMPEL_DIVIDES || impel_type_traits(e->type)->is_floating) && !is_laid_out(e->args[0]) &&
           !is_laid_out(e->args[e->arg_count - 1]);
}

fused_code fused_code_of(const impel_expr *e, bool second)
{
    return second ? codes[e->operation].second : codes[e->operation].first;
}

static void add_instruction(fusion *f, fused_code code, const void *operand)
{
    assert(f->instruction_count < MAX_INSTRUCTIONS);
    f->leaves[f->instruction_count] = NULL;
    f->instructions[f->instruction_count++] = (fused_instruction){code, operand, 0};
}

static void add_leaf(fusion *f, fused_code code, const impel_expr *leaf)
{
    if (leaf->kind == IMPEL_EXPR_CONSTANT) {
        add_instruction(f, code + FUSED_SINGLE, leaf->data);
        return;
    }
    add_instruction(f, code, NULL);
    f->instructions[f->instruction_count - 1].moves = SIZE_MAX;
    f->leaves[f->instruction_count - 1] = leaf;
}

static bool takes_in(fusion *f, const impel_expr *e)
{
    const bool takes = f->node_count < MAX_FUSED_NODES && has_instruction(e);
    f->node_count += takes;
    return takes;
}

/* Adds the instructions that leave a node's values in the block. So many blocks have been saved, and are still
 * needed. */
static void add_tree(fusion *f, const impel_expr *e, size_t saved)
{
    const impel_expr *left = e->args[0], *right = e->args[e->arg_count - 1];
    const bool alone = e->arg_count == 1 || (left == right && e->operation == IMPEL_MULTIPLIES);
    const bool left_is_tree = takes_in(f, left);
    const bool right_is_tree = !alone && (!left_is_tree || saved < MAX_SAVED_BLOCKS) && takes_in(f, right);
    if (left_is_tree)
        add_tree(f, left, saved);
    else if (!right_is_tree)
        add_leaf(f, FUSED_LOAD, left);
    if (alone) {
        add_instruction(f, e->arg_count == 1 ? codes[e->operation].first : FUSED_SQUARE, NULL);
    } else if (!right_is_tree) {
        add_leaf(f, codes[e->operation].first, right);
    } else if (!left_is_tree) {
        add_tree(f, right, saved);
        add_leaf(f, codes[e->operation].second, left);
    } else {
        add_instruction(f, FUSED_SAVE, f->saved[saved]);
        add_tree(f, right, saved + 1);
        add_instruction(f, codes[e->operation].second, f->saved[saved]);
    }
}

void fuse(fusion *f, const impel_expr *root)
{
    f->node_count = 1;
    f->instruction_count = 0;
    add_tree(f, root, 0);
    add_instruction(f, FUSED_END, NULL);
}
