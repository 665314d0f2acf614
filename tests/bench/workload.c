/* Puts the benchmark's arrays in the backend's memory. */
#include "data.h"

#include <stdlib.h>

const char *element_name(element type)
{
#define NAME(name, T) #name,
    static const char *const names[] = {ELEMENTS(NAME)};
    return names[type];
}

impel_type element_type(element type)
{
#define TYPE(name, T)           \
    if (type == ELEMENT_##name) \
        return impel_type_of(T);
    ELEMENTS(TYPE)
    abort();
}

void require(impel_status status)
{
    if (status) {
        fprintf(stderr, "bench: %s\n", impel_last_error());
        exit(1);
    }
}

typedef struct filling {
    const workload *w;
    void *array;
} filling;

static void fill_values(void *context, int chunk, size_t begin, size_t end)
{
    (void)chunk;
    const filling *f = context;
    const element type = f->w->type;
    for (size_t i = begin, n = f->w->n; i < end; i++)
        store(type, f->array, i, value_at(type, n, i));
}

static void fill_keys(void *context, int chunk, size_t begin, size_t end)
{
    (void)chunk;
    uint32_t *keys = ((const filling *)context)->array;
    for (size_t i = begin; i < end; i++)
        keys[i] = (uint32_t)(i / KEY_RUN);
}

static void fill_map(void *context, int chunk, size_t begin, size_t end)
{
    (void)chunk;
    const filling *f = context;
    uint32_t *map = f->array;
    const int bits = f->w->log2;
    for (size_t i = begin; i < end; i++)
        map[i] = (uint32_t)permute(i, bits, false);
}

static impel_vector *filled_vector(const workload *w, impel_type type, void (*fill)(void *, int, size_t, size_t))
{
    impel_vector *v;
    require(impel_vector_new(w->policy, type, w->n, &v));
    filling f = {w, impel_vector_data(w->mirror ? w->mirror : v)};
    for_chunks(w->n, fill, &f);
    if (w->mirror)
        require(impel_copy(w->policy, impel_span_typed(type, f.array, w->n, false), impel_vector_range(v)));
    return v;
}

workload workload_new(impel_policy policy, unsigned venue, element type, int log2)
{
    workload w = {.policy = policy, .venue = venue, .type = type, .log2 = log2, .n = (size_t)1 << log2};
    if (!(venue & (VENUE_SERIAL | VENUE_THREADS))) {
        const impel_type widest = element_type(element_type(type).size > sizeof(uint32_t) ? type : ELEMENT_u32);
        require(impel_vector_new_pinned(policy, widest, w.n, &w.mirror));
    }
    w.in = filled_vector(&w, element_type(type), fill_values);
    require(impel_vector_new(policy, element_type(type), w.n, &w.out));
    return w;
}

void workload_free(workload *w)
{
    impel_vector *const all[] = {w->in, w->out, w->keys, w->map, w->mirror, w->arena};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        impel_vector_free(all[i]);
    require(impel_trim(w->policy));
}

problem workload_problem(workload *w, const row *r, int threads)
{
    if (r->what == TASK_SCAN_BY_KEY && !w->keys)
        w->keys = filled_vector(w, element_type(ELEMENT_u32), fill_keys);
    if (r->what == TASK_SCATTER && !w->map)
        w->map = filled_vector(w, element_type(ELEMENT_u32), fill_map);
    problem p = {.what = r->what,
                 .type = w->type,
                 .n = w->n,
                 .in = impel_vector_data(w->in),
                 .keys = w->keys ? impel_vector_data(w->keys) : NULL,
                 .map = w->map ? impel_vector_data(w->map) : NULL,
                 .out = impel_vector_data(w->out),
                 .threads = threads,
                 .user_function = r->user_function,
                 .policy = &w->policy};
    store(w->type, &p.needle, 0, needle_of(w->type));
    store(w->type, &p.pivot, 0, pivot_of(w->type));
    return p;
}

void workload_spoil(workload *w)
{
    require(impel_fill(w->policy, impel_vector_range(w->out), impel_val(100)));
}

const void *workload_output(workload *w)
{
    if (!w->mirror)
        return impel_vector_data(w->out);
    void *host = impel_vector_data(w->mirror);
    require(
        impel_copy(w->policy, impel_vector_range(w->out), impel_span_typed(element_type(w->type), host, w->n, true)));
    return host;
}
