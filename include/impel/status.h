/* Statuses and messages. The library never aborts, exits or prints unasked. */
#ifndef IMPEL_STATUS_H
#define IMPEL_STATUS_H

#include "detail/base.h"

IMPEL_BEGIN_

typedef enum impel_status {
    IMPEL_OK = 0,
    IMPEL_E_ARGUMENT,    /* a null pointer, an unknown name, a forbidden overlap, a capacity exceeded */
    IMPEL_E_TYPE,        /* elements, values and functions that do not fit together */
    IMPEL_E_RANGE,       /* a length or an index */
    IMPEL_E_MEMORY,      /* an allocation failed */
    IMPEL_E_UNAVAILABLE, /* the backend or device cannot be used on this machine */
    IMPEL_E_UNSUPPORTED, /* the system does not offer this call */
    IMPEL_E_COMPILE,     /* the GPU compiler rejected a function */
    IMPEL_E_DEVICE       /* the driver or the device failed */
} impel_status;

/* The message of this thread's latest failure, or "". It lasts until the thread's next failure. */
IMPEL_API const char *impel_last_error(void);

/* The enumerator's name, such as "IMPEL_E_RANGE". */
IMPEL_API const char *impel_status_name(impel_status status);

/* Sets this thread's message and returns `status`, for custom systems and backends. An argument may be
 * impel_last_error(). */
IMPEL_API impel_status impel_fail(impel_status status, const char *format, ...) IMPEL_PRINTF_(2, 3);

IMPEL_END_

#endif
