/* One small call of each algorithm, worked by hand, for tests of what all of them share. */
#ifndef IMPEL_TESTS_CALLS_H
#define IMPEL_TESTS_CALLS_H

#include "expect.h"

#define ALGORITHM_NUMBER(name) CALL_##name,
enum { IMPEL_ALGORITHMS(ALGORITHM_NUMBER) ALGORITHMS };

#define EACH_ALGORITHM(k) for (int k = 0; k < ALGORITHMS && (describe_case("%s", algorithm_name(k)), true); k++)

enum { UNTOUCHED = 99 }; /* what the output and the count hold at first */

/* Ranges of ints. The stencil also serves as keys, and for_each works on `out`. */
typedef struct arguments {
    impel_range in, map, stencil, out;
    size_t count;
} arguments;

/* Four elements each. */
arguments *usual_arguments(void);

/* No elements, in front of guard bytes; a reduction keeps its output. */
arguments *empty_arguments(int algorithm);

impel_status call_algorithm(int algorithm, impel_policy p, arguments *a);

/* Without the prefix, as an `around` slot sees it. */
const char *algorithm_name(int algorithm);

bool gives_count(int algorithm);
bool gives_output(int algorithm);

/* The output and the count are right for the usual arguments. */
void expect_usual_results(int algorithm, const arguments *a);

/* The usual arguments are as they were made. */
void expect_untouched(const arguments *a);

#endif
