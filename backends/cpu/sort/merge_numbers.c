/* The merge loops of the built-in < and >. */
#include "../../operations.h"
#include "merger.h"

#define ORDER(name, T, class, x, y)                                            \
    INLINED bool name##_less(const T *a, const T *b, const void *const *bound) \
    {                                                                          \
        (void)bound;                                                           \
        return IMPEL_##class##_LESS(T, void, *x, *y);                          \
    }                                                                          \
    static IMPEL_MERGE_LOOP_(name, T, name##_less)

#define BOTH_ORDERS(kind, T, W, class) ORDER(rising_##kind, T, class, a, b) ORDER(falling_##kind, T, class, b, a)
#define ENTRY(kind, T, W, class) [IMPEL_##kind] = {rising_##kind, falling_##kind},

INTEGER_TYPES(BOTH_ORDERS)
FLOATING_TYPES(BOTH_ORDERS)

impel_merge_loop *number_merge_loop(impel_type type, int direction)
{
    static impel_merge_loop *const loops[NUMBER_KINDS][2] = {INTEGER_TYPES(ENTRY) FLOATING_TYPES(ENTRY)};
    return loops[type.kind == IMPEL_BOOL ? IMPEL_U8 : type.kind][direction < 0];
}
