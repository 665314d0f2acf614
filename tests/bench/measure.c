/* Times the contestants in turns, so that drift in clocks or load hits all alike. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 5, TURN_SAMPLES = 200 };

/* A turn starts with untimed calls: they warm the contestant, and outlast the spinning of the last one's threads. */
static const double SETTLE_THREADS = 0.015, SETTLE = 0.001;

/* A call this long needs no warming. A peer that takes this long, and is this many times slower than another peer,
 * cannot be the best one and is timed once. */
static const double LONG_CALL = 0.1, HOPELESS_FACTOR = 3;

typedef struct entry {
    const contestant *who;
    timing *result;
    double first; /* seconds of the checked call */
    double samples[ROUNDS * TURN_SAMPLES];
} entry;

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static void fail(entry *e, const char *message)
{
    if (!e->result->failed)
        fprintf(stderr, "bench: %s: %s\n", e->who->name, message);
    e->result->failed = true;
}

static double timed_call(entry *e, const problem *p, answer *a)
{
    const double start = now();
    const char *error = e->who->run(p, a);
    const double seconds = now() - start;
    if (error)
        fail(e, error);
    return seconds;
}

static double checked_call(entry *e, workload *w, const problem *p)
{
    answer a;
    memset(&a, 0xA5, sizeof a);
    workload_spoil(w);
    const double seconds = timed_call(e, p, &a);
    if (!e->result->failed && !is_correct(w, p, &a))
        fail(e, "wrong result");
    return seconds;
}

static void take_turn(entry *e, const problem *p, double settle, double seconds)
{
    answer a;
    timing *t = e->result;
    if (!t->samples || e->samples[0] < LONG_CALL)
        for (const double end = now() + settle; !t->failed && now() < end;)
            timed_call(e, p, &a);
    const double end = now() + seconds;
    for (int i = 0; !t->failed && (i == 0 || (i < TURN_SAMPLES && now() < end)); i++)
        e->samples[t->samples++] = timed_call(e, p, &a);
}

static bool is_hopeless(const entry *e, const entry *entries, int count)
{
    if (e->who == &impel_contestant || e->first < LONG_CALL)
        return false;
    for (const entry *other = entries; other < entries + count; other++)
        if (other->who != &impel_contestant && !other->result->failed && other->first * HOPELESS_FACTOR < e->first)
            return true;
    return false;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void measure(workload *w, const problem *p, const contestant *const *field, int count, double seconds, timing *times)
{
    entry entries[MAX_CONTESTANTS];
    int entered = 0;
    for (int i = 0; i < count; i++) {
        times[i] = (timing){0};
        if (!(field[i]->tasks & TASK_BIT(p->what)))
            continue;
        entry *e = &entries[entered++];
        *e = (entry){.who = field[i], .result = &times[i]};
        const char *error = e->who->prepare ? e->who->prepare(p) : NULL;
        if (error)
            fail(e, error);
        else
            e->first = checked_call(e, w, p);
    }

    const double settle = w->venue == VENUE_THREADS && entered > 1 ? SETTLE_THREADS : SETTLE;
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < entered; i++) {
            entry *e = &entries[(i + round) % entered];
            /* A GPU peer's first call may be long only because it loads its kernels. */
            if (w->venue == VENUE_THREADS && is_hopeless(e, entries, entered)) {
                e->samples[0] = e->first;
                e->result->samples = 1;
            } else {
                take_turn(e, p, settle, seconds / ROUNDS);
            }
        }

    /* Impel keeps state between calls, so a warm one is checked too. */
    if (!times[0].failed)
        checked_call(&entries[0], w, p);

    for (entry *e = entries; e < entries + entered; e++) {
        timing *t = e->result;
        if (t->failed)
            t->samples = 0;
        qsort(e->samples, (size_t)t->samples, sizeof *e->samples, by_value);
        t->seconds = t->samples ? (e->samples[(t->samples - 1) / 2] + e->samples[t->samples / 2]) / 2 : 0;
    }
}
