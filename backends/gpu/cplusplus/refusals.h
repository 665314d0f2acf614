/* Refuses a function from a C++ file that a GPU's compiler would accept, but with another meaning than the host's. */
#ifndef IMPEL_GPU_REFUSALS_H
#define IMPEL_GPU_REFUSALS_H

#include <impel/backend.h>

/* Returns IMPEL_E_COMPILE if the function can reach long double, or a variable with static storage that is not const.
 */
impel_status check_cplusplus_function(const impel_definition *function);

#endif
