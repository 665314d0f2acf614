/* Entry points of a library opened at run time, so that the module loads, and can say why it is of no use, on a machine
 * without it. A list is a macro that applies its argument to each name. */
#ifndef IMPEL_CUDA_SYMBOLS_H
#define IMPEL_CUDA_SYMBOLS_H

#include <dlfcn.h>
#include <string.h>

#define SYMBOL_TEXT(name) #name

/* The vendor's header renames some functions, cuMemAlloc to cuMemAlloc_v2 for one. Both macros expand `name` before
 * they use it, so a symbol always matches its prototype. SYMBOL_FIND needs `library`, `api` and `missing` in scope. */
#define SYMBOL_MEMBER(name) __typeof__(name) *name;
#define SYMBOL_FIND(name) find_symbol(library, SYMBOL_TEXT(name), &api.name, &missing);

static inline void find_symbol(void *library, const char *name, void *member, const char **missing)
{
    void *address = dlsym(library, name);
    memcpy(member, &address, sizeof address);
    if (!address)
        *missing = name;
}

#define DRIVER_LIBRARY "libcuda.so.1"

#endif
