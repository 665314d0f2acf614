/* This file implements the two sorting primitives. It chooses a method, takes scratch, and shares segments among
 * threads. */
#include "backends/cpu/primitives/sort/sorter.h"

#include "backends/cpu/primitives/primitives.h"
#include "backends/cpu/processor/team.h"

#include <assert.h>
#include <stdatomic.h>
#include <string.h>

typedef struct ticket_queue {
    const sorter *s;
    size_t tickets;
    ticket_visit *visit;
    void *context;
    _Alignas(64) atomic_size_t next_ticket;
} ticket_queue;

static void take_tickets(void *context)
{
    ticket_queue *work = context;
    const cpu_team *team = work->s->job->context;
    const size_t thread = (size_t)team->member(), members = smaller((size_t)team->members(), work->s->threads);
    assert(thread < members);
    void *local = work->s->locals + thread * work->s->local_bytes;
    /* Each thread's first ticket is its own number, so the threads do not all start by waiting for the counter. */
    for (size_t ticket = thread; ticket < work->tickets; ticket = members + work->next_ticket++)
        work->visit(work->context, local, ticket);
}

void parallel_for(const sorter *s, void *local, size_t tickets, ticket_visit *visit, void *context)
{
    if (local) {
        for (size_t ticket = 0; ticket < tickets; ticket++)
            visit(context, local, ticket);
        return;
    }
    ticket_queue work = {s, tickets, visit, context, 0};
    ((const cpu_team *)s->job->context)->run((int)s->threads, take_tickets, &work);
}

void place_buckets(size_t shares, size_t buckets, size_t *counts, uint64_t *offsets)
{
    memset(offsets, 0, (buckets + 1) * sizeof *offsets);
    for (size_t k = 0; k < shares; k++, counts += buckets) {
        for (size_t b = 0; b < buckets; b++) {
            const size_t count = counts[b];
            counts[b] = offsets[b + 1];
            offsets[b + 1] += count;
        }
    }
    for (size_t b = 0; b < buckets; b++)
        offsets[b + 1] += offsets[b];
}

typedef struct copy_back_state {
    const sorter *s;
    double_buffer whole;
} copy_back_state;

static void copy_back_share(void *context, void *local, size_t share)
{
    const copy_back_state *h = context;
    copy_back(h->s, local, share_of(h->s, h->whole, h->s->threads, share));
}

void copy_back(const sorter *s, void *local, double_buffer whole)
{
    if (whole.ends_in_alternate && !local)
        parallel_for(s, NULL, s->threads, copy_back_share, &(copy_back_state){s, whole});
    for (size_t c = KEYS; whole.ends_in_alternate && local && c <= VALUES && s->width[c]; c++)
        memcpy(whole.alternate.column[c], whole.current.column[c], whole.n * s->width[c]);
}

double_buffer reversed(const sorter *s, double_buffer whole)
{
    const items last = items_from(s, whole.current, whole.n - 1);
    for (size_t c = KEYS; c <= VALUES && s->width[c]; c++) {
        const ptrdiff_t width = (ptrdiff_t)s->width[c];
        loops->moves->strided(whole.n, s->width[c], whole.alternate.column[c], width, last.column[c], -width);
    }
    return swapped(whole);
}

typedef struct segments {
    const sorter *s;
    double_buffer whole;
    const uint64_t *offsets;
    size_t count;
    bool ties;
    size_t longest; /* Segments longer than this are left out. */
    size_t groups;
} segments;

static double_buffer segment_at(const segments *all, size_t k)
{
    return part_of(all->s, all->whole, all->offsets[k] - all->offsets[0], all->offsets[k + 1] - all->offsets[k]);
}

static void finish_segment(const segments *all, void *local, size_t k, double_buffer segment)
{
    if (segment.n < 2 || (all->ties && k % 2 && k + 1 < all->count))
        copy_back(all->s, local, segment);
    else
        all->s->method->sort(all->s, local, segment);
}

/* Returns how many segments start with less than `work` before them, where each costs its length and `overhead`. */
static size_t segments_before(const segments *all, size_t work, size_t overhead)
{
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (all->offsets[middle] - all->offsets[0] + middle * overhead < work)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void sort_group(void *context, void *local, size_t group)
{
    const segments *all = context;
    const sort_method *method = all->s->method;
    const size_t work = all->whole.n + all->count;
    const size_t first = segments_before(all, share_start(work, all->groups, group), 1);
    const size_t end = segments_before(all, share_start(work, all->groups, group + 1), 1);
    for (size_t k = first; k < end;) {
        double_buffer segment = segment_at(all, k);
        if (!segment.ends_in_alternate) /* One alternate buffer serves them all, and stays in the cache. */
            segment.alternate = segment_at(all, first).alternate;
        const size_t sorted =
            method->sort_short ? method->sort_short(local, segment, all->offsets + k, end - k, all->longest) : 0;
        if (!sorted && segment.n <= all->longest)
            finish_segment(all, local, k, segment);
        k += larger(sorted, 1);
    }
}

void sort_segments(const sorter *s, void *local, double_buffer whole, const uint64_t *offsets, size_t count, bool ties)
{
    segments all = {s, whole, offsets, count, ties, local ? SIZE_MAX : s->max_serial_length, 1};
    size_t left = whole.n;
    /* Long segments are found by probing, since the others may be very many. */
    for (size_t probe = 0; !local && probe < whole.n;) {
        const size_t k = segments_before(&all, probe + 1, 0) - 1;
        const double_buffer segment = segment_at(&all, k);
        if (segment.n > all.longest) {
            finish_segment(&all, NULL, k, segment);
            left -= segment.n;
        }
        probe = offsets[k + 1] - offsets[0] + all.longest;
    }
    if (!local)
        all.groups =
            smaller(smaller(count, s->threads * TICKETS_PER_THREAD), larger(s->threads, whole.n / TICKET_KEYS));
    if (left)
        parallel_for(s, local, all.groups, sort_group, &all);
}

static void choose_threads(sorter *s, size_t segment_count)
{
    const cpu_team *team = s->job->context;
    const bool by_default = s->job->threshold == SIZE_MAX;
    const size_t least = !by_default ? 1 : s->method == &radix_method ? RADIX_KEYS_PER_THREAD : MERGE_KEYS_PER_THREAD;
    const size_t worth = larger(s->n / least, smaller(segment_count, s->n / SEGMENT_KEYS_PER_THREAD));
    const bool parallel = team && (by_default ? worth >= 2 : s->n >= s->job->threshold);
    s->threads = parallel ? smaller((size_t)team->size(s->job->threads), worth) : 1;
    s->max_serial_length = larger(s->n / (s->threads * SHARES_PER_THREAD), 2 * least - 1);
}

/* Allocates a column's alternate buffer, half a page out of step with the column. A processor makes a load wait for a
 * store that is a whole number of pages away (4K aliasing), which slows a copy greatly. */
static char *allocate_alternate(bump_allocator *memory, size_t bytes, const char *column)
{
    const size_t page = 4096;
    char *room = bump_allocate(memory, bytes ? bytes + page : 0);
    return room && bytes ? room + (((uintptr_t)column + page / 2 - (uintptr_t)room) & (page - 64)) : room;
}

static items lay_out(sorter *s, bump_allocator *memory, items destination, size_t spare_length)
{
    items spare;
    for (size_t c = KEYS; c <= VALUES; c++)
        spare.column[c] = allocate_alternate(memory, spare_length * s->width[c], destination.column[c]);
    s->team = s->threads > 1 ? s->method->team(s, memory) : NULL;
    const size_t first = memory->used;
    s->locals = s->method->local(s, memory);
    s->local_bytes = memory->used - first;
    for (size_t local = 1; local < s->threads; local++)
        s->method->local(s, memory);
    return spare;
}

static impel_status sort_task(impel_job *job, const impel_sort_task *task, const uint64_t *offsets, size_t count)
{
    const impel_expr *values = task->values;
    sorter s = {.job = job,
                .task = task,
                .method = task->order.direction ? &radix_method : &comparison_method,
                .width = {task->keys->type.size, values ? values->type.size : 0},
                .n = offsets[count] - offsets[0]};
    if (s.n < 2)
        return IMPEL_OK;
    trace_task();
    choose_threads(&s, count);

    /* Many single bytes are only counted, and so need no alternate buffer. */
    const bool counted = task->order.direction && count == 1 && item_bytes(&s) == 1 && s.n > LSD_BYTES;
    const items destination =
        items_from(&s, (items){{task->keys->data, (values ? values : task->keys)->data}}, offsets[0]);
    bump_allocator memory = {0};
    void *scratch = NULL;
    lay_out(&s, &memory, destination, counted ? 0 : s.n);
    const impel_status status = impel_job_scratch(job, memory.used, &scratch);
    if (status)
        return status;
    const items spare = lay_out(&s, &(bump_allocator){scratch, 0}, destination, counted ? 0 : s.n);
    sort_segments(&s, s.threads > 1 ? NULL : s.locals,
                  (double_buffer){destination, counted ? destination : spare, s.n, false}, offsets, count, false);
    return IMPEL_OK;
}

impel_status cpu_sort(impel_job *job, const impel_sort_task *task)
{
    return sort_task(job, task, (const uint64_t[]){0, task->n}, 1);
}

impel_status cpu_segmented_sort(impel_job *job, const impel_sort_task *task)
{
    return sort_task(job, task, task->segments.offsets->data, task->segments.count);
}
