/* These are the rows and element types that the command line selects from. */
#include "tests/bench/bench.h"

#include <stdlib.h>

#define ONLY_NUMBERS (~BIT(ELEMENT_rec16))
#define ONLY_FLOATING (BIT(ELEMENT_f32) | BIT(ELEMENT_f64))

const row rows[] = {
    {"copy", TASK_COPY, EVERY, .in = SOURCE_TERMS},
    {"transform", TASK_TRANSFORM, EVERY, .in = SOURCE_TERMS},
    {"transform_user", TASK_TRANSFORM, ONLY_NUMBERS, SOURCE_TERMS, .user_function = true},
    {"reduce", TASK_REDUCE, EVERY, .in = SOURCE_TERMS},
    {"reduce_user", TASK_REDUCE, ONLY_NUMBERS, SOURCE_TERMS, .user_function = true},
    {"chain", TASK_CHAIN, ONLY_U32, SOURCE_TERMS, .aux = SOURCE_OPERANDS},
    {"min_element", TASK_MIN_ELEMENT, EVERY, .in = SOURCE_RANDOM},
    {"find", TASK_FIND, ONLY_NUMBERS, .in = SOURCE_TERMS},
    {"scan", TASK_SCAN, EVERY, .in = SOURCE_TERMS},
    {"scan_user", TASK_SCAN, ONLY_NUMBERS, SOURCE_TERMS, .user_function = true},
    {"scan_by_key", TASK_SCAN_BY_KEY, EVERY, SOURCE_TERMS, .aux = SOURCE_RUNS},
    {"reduce_by_key", TASK_REDUCE_BY_KEY, EVERY, SOURCE_TERMS, .aux = SOURCE_RUNS},
    {"copy_if", TASK_COPY_IF, EVERY, .in = SOURCE_TERMS},
    {"partition", TASK_PARTITION, ONLY_U32, .in = SOURCE_TERMS},
    {"unique", TASK_UNIQUE, ONLY_U32, .in = SOURCE_RUNS},
    {"scatter", TASK_SCATTER, EVERY, SOURCE_TERMS, .aux = SOURCE_PERMUTATION},
    {"sort", TASK_SORT, EVERY, .in = SOURCE_RANDOM},
    {"sort_by_key", TASK_SORT_BY_KEY, EVERY, SOURCE_RANDOM, .aux = SOURCE_INDICES},
    {"stable_sort_user", TASK_STABLE_SORT, EVERY, .in = SOURCE_RANDOM},
    {"merge", TASK_MERGE, ONLY_U32, .in = SOURCE_TWO_SETS},
    {"set_union", TASK_SET_UNION, ONLY_U32, .in = SOURCE_TWO_SETS},
    {"set_intersection", TASK_SET_INTERSECTION, ONLY_U32, .in = SOURCE_TWO_SETS},
    {"set_difference", TASK_SET_DIFFERENCE, ONLY_U32, .in = SOURCE_TWO_SETS},
    {"set_symmetric_difference", TASK_SET_SYMMETRIC_DIFFERENCE, ONLY_U32, .in = SOURCE_TWO_SETS},
    {"lower_bound", TASK_LOWER_BOUND, ONLY_U32, SOURCE_SET, .aux = SOURCE_OPERANDS},
    {"lower_bound_sorted", TASK_LOWER_BOUND, ONLY_U32, SOURCE_SET, .aux = SOURCE_NEEDLES},
    {"histogram", TASK_HISTOGRAM, ONLY_U32 | BIT(ELEMENT_u8), .in = SOURCE_SAMPLES},
    {"segmented_reduce_short", TASK_SEGMENTED_REDUCE, EVERY, SOURCE_TERMS, .aux = SOURCE_SHORT},
    {"segmented_reduce_uneven", TASK_SEGMENTED_REDUCE, EVERY, SOURCE_TERMS, .aux = SOURCE_UNEVEN},
    {"segmented_sort_short", TASK_SEGMENTED_SORT, EVERY, SOURCE_RANDOM, .aux = SOURCE_SHORT},
    {"segmented_sort_uneven", TASK_SEGMENTED_SORT, EVERY, SOURCE_RANDOM, .aux = SOURCE_UNEVEN},
    {"top_k", TASK_TOP_K, ONLY_U32, .in = SOURCE_RANDOM},
    {"nth_element", TASK_NTH_ELEMENT, EVERY, .in = SOURCE_RANDOM},
    {"sort_sorted", TASK_SORT, EVERY, .in = SOURCE_ASCENDING},
    {"sort_reversed", TASK_SORT, EVERY, .in = SOURCE_DESCENDING},
    {"sort_few", TASK_SORT, EVERY, .in = SOURCE_FEW},
    {"sort_zipf", TASK_SORT, EVERY, .in = SOURCE_ZIPF},
    {"sort_zipf_hashed", TASK_SORT, EVERY, .in = SOURCE_HASHED},
    {"sort_nearly_sorted", TASK_SORT, EVERY, .in = SOURCE_NEARLY},
    {"sort_equal", TASK_SORT, EVERY, .in = SOURCE_EQUAL},
    {"stable_sort_user_sorted", TASK_STABLE_SORT, EVERY, .in = SOURCE_ASCENDING},
    {"stable_sort_user_reversed", TASK_STABLE_SORT, EVERY, .in = SOURCE_DESCENDING},
    {"stable_sort_user_few", TASK_STABLE_SORT, EVERY, .in = SOURCE_FEW},
    {"stable_sort_user_equal", TASK_STABLE_SORT, EVERY, .in = SOURCE_EQUAL},
    {"sort_narrow", TASK_SORT, ONLY_U32 | BIT(ELEMENT_u64), .in = SOURCE_NARROW},
    {"reduce_reproducible", TASK_REDUCE, ONLY_FLOATING, SOURCE_TERMS, .reproducible = true},
    {"scan_reproducible", TASK_SCAN, ONLY_FLOATING, SOURCE_TERMS, .reproducible = true},
    {"staging", TASK_STAGING, EVERY, .in = SOURCE_TERMS},
    {0},
};

const char *element_name(element type)
{
#define NAME(name, T) #name,
    static const char *const names[] = {ELEMENTS(NAME)};
    return names[type];
}

impel_type element_type(element type)
{
#define TYPE(name, T)           \
    if (type == ELEMENT_##name) \
        return impel_type_of(T);
    ELEMENTS(TYPE)
    abort();
}
