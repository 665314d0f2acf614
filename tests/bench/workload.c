/* Puts a case's arrays in the backend's memory. */
#include "tests/bench/bench.h"

#include <stdlib.h>

enum { ELEMENTS_PER_NEEDLE = 16 };

impel_status reserve(const workload *w, buffer *b, size_t size, bool on_host)
{
    if (b->vector && b->on_host == on_host && impel_vector_length(b->vector) >= size)
        return IMPEL_OK;
    impel_vector_free(b->vector);
    b->on_host = on_host;
    return impel_vector_new(on_host ? impel_host() : w->backend, impel_type_of(uint8_t), size, &b->vector);
}

static size_t segment_count(contents offsets)
{
    size_t count = 0;
    for (uint64_t zone = 0; zone < 1 << ZONE_BITS; zone++)
        count += (size_t)1 << (offsets.log2 - ZONE_BITS - cell_bits(offsets, zone));
    return count;
}

/* Returns the problem's m. */
static size_t second_length(task what, size_t n, contents aux)
{
    switch (what) {
    case TASK_SEGMENTED_REDUCE:
    case TASK_SEGMENTED_SORT:
        return segment_count(aux);
    case TASK_LOWER_BOUND:
        return aux.from == SOURCE_NEEDLES ? n / 2 : n / ELEMENTS_PER_NEEDLE;
    case TASK_TOP_K:
        return n / 16 < MAX_TOP ? n / 16 : MAX_TOP;
    case TASK_NTH_ELEMENT:
        return n / 2;
    default:
        return n;
    }
}

static void *first_element(const buffer *b, const bench_case *c, size_t element_size)
{
    return (char *)impel_vector_data(b->vector) + (c->misaligned ? element_size : 0);
}

impel_status workload_load(workload *w, const bench_case *c)
{
    const task what = c->row->what;
    const size_t n = (size_t)1 << c->log2, size = element_type(c->type).size;
    const bool on_host = w->venue & VENUE_CPU || what == TASK_STAGING;
    impel_status status;
    if ((status = reserve(w, &w->in, (n + 1) * size, on_host)) ||
        (status = reserve(w, &w->out, (n + 1) * size, on_host)) ||
        (status = reserve(w, &w->aux, (n + 1) * sizeof(uint32_t), w->venue & VENUE_CPU)) ||
        (status = reserve(w, &w->aux_out, (n + 1) * sizeof(uint32_t), w->venue & VENUE_CPU)))
        return status;

    w->policy = w->venue == VENUE_THREADS ? impel_with_threads(w->backend, c->threads) : w->backend;
    w->device = on_host ? NULL : &w->policy;
    w->in_holds = (contents){c->row->in, c->log2, (int)size, c->type == ELEMENT_f32 || c->type == ELEMENT_f64};
    w->aux_holds = (contents){c->row->aux, c->log2, sizeof(uint32_t), false};
    void *in = first_element(&w->in, c, size), *aux = first_element(&w->aux, c, sizeof(uint32_t));
    problem *p = &w->problem;
    *p = (problem){.what = what,
                   .type = c->type,
                   .n = n,
                   .m = second_length(what, n, w->aux_holds),
                   .in = in,
                   .aux = aux,
                   .out = first_element(&w->out, c, size),
                   .aux_out = first_element(&w->aux_out, c, sizeof(uint32_t)),
                   .key_bits = c->row->in == SOURCE_NARROW ? NARROW_BITS : 8 * (int)size,
                   .threads = c->threads,
                   .user_function = c->row->user_function,
                   .reproducible = c->row->reproducible,
                   .policy = &w->policy};
    store(w->in_holds, &p->needle, 0, needle_of(w->in_holds));
    store(w->in_holds, &p->pivot, 0, pivot_of(w->in_holds));

    status = fill_array(w->device, w->in_holds, in, n);
    /* Offsets are one more than their segments. */
    return status || !c->row->aux ? status : fill_array(w->device, w->aux_holds, aux, p->m < n ? p->m + 1 : n);
}

impel_status workload_restore(const workload *w)
{
    const problem *p = &w->problem;
    if (p->what < TASK_SORT)
        return IMPEL_OK;
    const impel_status status = copy_bytes(w->device, p->in, p->out, p->n * (size_t)w->in_holds.bytes);
    return status || p->what != TASK_SORT_BY_KEY ? status
                                                 : copy_bytes(w->device, p->aux, p->aux_out, p->n * sizeof *p->aux);
}

void workload_free(workload *w)
{
    const buffer all[] = {w->in, w->aux, w->out, w->aux_out, w->arena};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        impel_vector_free(all[i].vector);
}
