/* Finding and opening backend modules. */
#ifndef IMPEL_CORE_MODULES_H
#define IMPEL_CORE_MODULES_H

#include <impel/backend.h>

/* Calls `found` with the NAME of each libimpel_NAME.so on the search path. */
void modules_list(void (*found)(const char *name));

/* Opens the first module of this name on the search path, for good. */
impel_status module_open(const char *name, const impel_backend_table **table);

#endif
