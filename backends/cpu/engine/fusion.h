/* Neighbouring arithmetic built-ins of one type are fused: the tree that they form becomes the instructions of one
 * loop. */
#ifndef IMPEL_CPU_FUSION_H
#define IMPEL_CPU_FUSION_H

#include "backends/common/axes.h"
#include "backends/cpu/loops/table.h"

/* A tree is cut where it would exceed either of these, and what is cut off becomes a leaf. */
enum { MAX_FUSED_NODES = 16, MAX_SAVED_BLOCKS = 3 };
enum { MAX_INSTRUCTIONS = 2 * MAX_FUSED_NODES + 2 };

typedef struct fusion {
    _Alignas(64) unsigned char saved[MAX_SAVED_BLOCKS][FUSED_BLOCK_BYTES];
    size_t node_count, instruction_count;
    fused_instruction instructions[MAX_INSTRUCTIONS];
    /* If an instruction has a leaf here, the caller points its operand at that node's values before each run. */
    const impel_expr *leaves[MAX_INSTRUCTIONS];
} fusion;

/* Returns whether a fused loop has an instruction for this node. */
bool has_instruction(const impel_expr *e);

/* Returns that instruction, for when the block is the node's first arg or for when it is the second. */
fused_code fused_code_of(const impel_expr *e, bool second);

/* Returns whether a node and one of its args both have such an instruction. */
static inline bool is_fused(const impel_expr *e)
{
    for (size_t k = 0; e->kind == IMPEL_EXPR_BUILTIN && k < e->arg_count; k++)
        if (e->args[k]->kind == IMPEL_EXPR_BUILTIN && has_instruction(e->args[k]))
            return has_instruction(e);
    return false;
}

/* Makes the instructions for such a node. */
void fuse(fusion *f, const impel_expr *root);

#endif
