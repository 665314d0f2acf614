/* Measures Impel's scratch with a counting allocator, in a call that is not timed. */
#include "bench.h"

#include <stdlib.h>

enum { ARENA_COPIES = 4, ARENA_SPARE = 64 << 20 };

typedef struct counter {
    size_t held, peak;
    char *arena; /* on a device, where C has no malloc; else NULL */
    size_t used, capacity;
} counter;

static void *allocate(void *context, size_t size, size_t alignment, void *stream)
{
    (void)stream;
    counter *c = context;
    const size_t padded = (size + alignment - 1) / alignment * alignment;
    c->held += size;
    c->peak = c->held > c->peak ? c->held : c->peak;
    if (!c->arena)
        return aligned_alloc(alignment, padded);
    c->used += padded;
    return c->used <= c->capacity ? c->arena + c->used - padded : NULL;
}

static void release(void *context, void *memory, size_t size, void *stream)
{
    (void)stream;
    counter *c = context;
    c->held -= size;
    if (!c->arena)
        free(memory);
}

size_t peak_scratch(workload *w, const problem *p)
{
    counter c = {.capacity = ARENA_COPIES * w->n * element_type(w->type).size + ARENA_SPARE};
    if (w->mirror) {
        if (!w->arena)
            require(impel_vector_new(w->policy, impel_type_of(char), c.capacity, &w->arena));
        c.arena = impel_vector_data(w->arena);
    }
    const impel_policy counting = impel_with_allocator(w->policy, &(impel_allocator){allocate, release, &c});
    problem counted = *p;
    counted.policy = &counting;
    answer a;
    const char *error = impel_contestant.run(&counted, &a);
    if (error)
        fprintf(stderr, "bench: with a counting allocator: %s\n", error);
    require(impel_synchronize(w->policy));
    return error ? SIZE_MAX : c.peak;
}
