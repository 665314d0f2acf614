/* Staging brings a plan's memory within reach of the backend, and its outputs back. */
#ifndef IMPEL_CORE_STAGING_H
#define IMPEL_CORE_STAGING_H

#include "core/run/packing.h"

typedef struct staging {
    size_t count;
    remote *remotes; /* It is NULL until there is one. The caller frees it. */
    /* A pipeline moves the memory of these two nodes, unless they are NULL. */
    const plan_expr *piped_in, *piped_out;
} staging;

/* Returns the device that holds a node's memory if the job cannot reach it, and otherwise NULL. */
device_record *remote_home(const job *j, const plan_expr *t);

/* Fails if the plan uses a vector whose memory a reset of its device has destroyed. */
impel_status staging_check_vectors(const plan *p);

/* Allocates temporaries, points small results at the result buffer, and lists what is left to stage. */
impel_status staging_survey(staging *s, job *j, plan *p, bool allowed);

/* Allocates the temporaries of the plan's fallback, which the survey leaves out. */
impel_status staging_take_fallback(job *j, plan *p);

/* Returns the bytes of the plan's copies and temporaries, without those of its fallback, or 0 if the host has no
 * memory. */
size_t staging_size(const job *j, plan *p);

/* Copies in what the plan reads, and points its nodes at the copies. */
impel_status staging_copy_in(staging *s, job *j, plan *p, const impel_stream *stream);

/* Copies out what the completed job wrote. */
impel_status staging_copy_out(const staging *s, job *j, const impel_stream *stream);

#endif
