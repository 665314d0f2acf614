#ifndef IMPEL_TESTS_WRAP_H
#define IMPEL_TESTS_WRAP_H

/* Starts the function that stands in for `name` under the linker's --wrap, which faults.mk must ask for. The original
 * is real_NAME. */
#define WRAP(R, name, parameters)                         \
    R real_##name parameters __asm__("__real_" #name);    \
    R wrapped_##name parameters __asm__("__wrap_" #name); \
    R wrapped_##name parameters

#endif
