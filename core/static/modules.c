/* Takes the place of ../modules.c in libimpel.a. A module needs libimpel.so, whose state would be apart from this
 * copy's, so none is opened: the CPU backends are linked in. */
#include "../modules.h"

#include <string.h>

const impel_backend_table *impel_backend_serial(void);
const impel_backend_table *impel_backend_openmp(void);

void modules_list(void (*found)(const char *name))
{
    (void)found;
}

impel_status module_open(const char *name, const impel_backend_table **table)
{
    *table = strcmp(name, "serial") == 0 ? impel_backend_serial() : NULL;
#ifdef WITH_OPENMP
    if (strcmp(name, "openmp") == 0)
        *table = impel_backend_openmp();
#endif
    return *table ? IMPEL_OK
                  : impel_fail(IMPEL_E_UNAVAILABLE,
                               "it is not in libimpel.a, and only a program linked with libimpel.so opens modules");
}
