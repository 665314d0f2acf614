/* Compares a contestant's whole result with plain loops over the data's definition. */
#include "data.h"

#include <stdatomic.h>

typedef struct check {
    const workload *w;
    task what;
    const void *out;
    uint64_t before[CHUNKS + 1]; /* the sum, or for copy_if the count, of all earlier chunks */
    atomic_bool wrong;
} check;

static void total_chunk(void *context, int chunk, size_t begin, size_t end)
{
    check *c = context;
    const element type = c->w->type;
    uint64_t total = 0;
    for (size_t i = begin; i < end; i++) {
        const uint64_t value = value_at(type, c->w->n, i);
        total += c->what == TASK_COPY_IF ? below_pivot(type, value) : value;
    }
    c->before[chunk + 1] = total;
}

static void compare_chunk(void *context, int chunk, size_t begin, size_t end)
{
    check *c = context;
    const element type = c->w->type;
    const size_t n = c->w->n;
    const void *out = c->out;
    uint64_t carry = c->before[chunk];
    bool right = true;
    switch (c->what) {
    case TASK_COPY:
        for (size_t i = begin; i < end; i++)
            right &= holds(type, out, i, value_at(type, n, i));
        break;
    case TASK_TRANSFORM:
        for (size_t i = begin; i < end; i++)
            right &= holds(type, out, i, -value_at(type, n, i));
        break;
    case TASK_SCAN:
        for (size_t i = begin; i < end; i++)
            right &= holds(type, out, i, carry += value_at(type, n, i));
        break;
    case TASK_SCAN_BY_KEY:
        for (size_t i = begin - begin % KEY_RUN; i < end; i++) {
            carry = (i % KEY_RUN ? carry : 0) + value_at(type, n, i);
            right &= holds(type, out, i, carry);
        }
        break;
    case TASK_SCATTER:
        for (size_t i = begin; i < end; i++)
            right &= holds(type, out, i, value_at(type, n, permute(i, c->w->log2, true)));
        break;
    case TASK_COPY_IF:
        /* Without a branch on random data; `carry` never passes i. */
        for (size_t i = begin; i < end; i++) {
            const uint64_t value = value_at(type, n, i);
            const bool kept = below_pivot(type, value);
            right &= holds(type, out, carry, value) >= kept;
            carry += kept;
        }
        break;
    case TASK_REDUCE:
    case TASK_FIND:
        break;
    }
    if (!right)
        c->wrong = true;
}

bool is_correct(workload *w, const problem *p, const answer *a)
{
    if (p->what == TASK_FIND)
        return a->index == w->n / 2;
    check c = {.w = w, .what = p->what};
    if (p->what == TASK_REDUCE || p->what == TASK_SCAN || p->what == TASK_COPY_IF) {
        for_chunks(w->n, total_chunk, &c);
        for (int chunk = 0; chunk < CHUNKS; chunk++)
            c.before[chunk + 1] += c.before[chunk];
    }
    if (p->what == TASK_REDUCE)
        return holds(w->type, &a->sum, 0, c.before[CHUNKS]);
    if (p->what == TASK_COPY_IF && a->index != c.before[CHUNKS])
        return false;
    c.out = workload_output(w);
    for_chunks(w->n, compare_chunk, &c);
    return !c.wrong;
}
