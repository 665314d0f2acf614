#ifndef KERNELS_CASES_H
#define KERNELS_CASES_H

#include <impel/impel.h>

void compile_cases(impel_policy p);
void compile_shapes(impel_policy p);

/* The call must succeed, and none of its kernels may have more spills than that. */
void expect_spills(size_t most, const char *call, impel_status status);

/* Returns whether the next case is in the sample that IMPEL_TEST_SAMPLE asks for. */
bool takes_next_case(void);

/* `status` is that of a call which must have compiled a new kernel, or must have been refused for a fault at `line`. */
void expect_kernel(const char *call, impel_status status);
void expect_rejection(const char *call, impel_status status, const char *file, int line);

#endif
