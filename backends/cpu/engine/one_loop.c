#include "backends/cpu/engine/one_loop.h"

#include "backends/cpu/engine/special_maps.h"
#include "backends/cpu/loops/table.h"

#include <string.h>

bool is_one_loop(const impel_expr *e)
{
    if (e->kind != IMPEL_EXPR_CAST && e->kind != IMPEL_EXPR_BUILTIN && e->kind != IMPEL_EXPR_CALL)
        return impel_expr_contiguous(e);
    for (size_t k = 0; k < e->arg_count; k++)
        if (!impel_expr_contiguous(e->args[k]) && !takes_one_value(special_map_of(e, true), k) &&
            !(e->kind == IMPEL_EXPR_BUILTIN && is_single(e, k)))
            return false;
    return true;
}

void run_one_loop(const impel_expr *e, size_t n, void *out)
{
    const void *in[IMPEL_MAX_PARAMETERS];
    for (size_t k = 0; k < e->arg_count; k++)
        in[k] = e->args[k]->data;
    const impel_special_map *special = special_map_of(e, true);
    if (e->kind == IMPEL_EXPR_MEMORY)
        memcpy(out, e->data, n * e->type.size);
    else if (special)
        special_map_run(special, e, 0, n, out, in);
    else
        map_loop_in(loops_for_length(n), e)(n, out, in, singles_of(e));
}
