#include "backends/openmp/contention.h"

#include "backends/openmp/run_queue.h"

#include <impel/backend.h>

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>

enum {
    MILLISECOND = 1000000,
    LEAST_LOSS = MILLISECOND / 2,   /* Waking a thread can cost less than this on an idle machine too. */
    LONG_REGION = 2 * MILLISECOND,  /* Beside such a region, a few system calls cost nothing. */
    SHORT_WORK = MILLISECOND / 10,  /* Threads do not report less work, since sharing a counter would slow them down. */
    MOST_CREDIT = 12 * MILLISECOND, /* It lets a full team get over a few disturbances. */
    TRIAL_CREDIT = MILLISECOND,     /* A team whose size has just changed starts with this. */
    SHORTEST_HOLD = 250 * MILLISECOND, /* The limit stays for this long, and for longer after each failed rise. */
    LONGEST_HOLD = 8 * SHORTEST_HOLD,
    POLL_INTERVAL = 16 * MILLISECOND, /* While there is a limit, the run queue is read this often. */
    OWN_LOSS_DIVISOR = 32,            /* A loss for which no other thread can be blamed counts this much less. */
    STEP = 4                          /* The limit falls and rises by this factor. */
};

/* Threads may overwrite each other's updates, which only makes the limit move a little sooner or later. */
static atomic_int limit; /* It is 0 when there is none. */
static _Atomic int64_t credit = MOST_CREDIT / 2;
static _Atomic int64_t hold = SHORTEST_HOLD;
static _Atomic int64_t next_poll;
static _Atomic int64_t hold_start;
static _Atomic int64_t last_rise;

static _Thread_local int64_t yielded;
static _Thread_local int64_t unreported;
static _Thread_local bool last_region_was_long;

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

/* The limit */

/* A rise that fails costs a few time slices, so it is put off while threads wait for CPUs. It is not put off for good,
 * because the process may have CPUs of its own. */
static bool may_rise(int threads, int64_t held)
{
    const run_queue queue = run_queue_read();
    if (queue.runnable > queue.cpus)
        return held >= 2 * (int64_t)LONGEST_HOLD;
    const bool load_has_gone = queue.runnable && queue.runnable <= threads && hold == SHORTEST_HOLD;
    return load_has_gone || held >= hold;
}

int contention_limit(int wanted)
{
    int most = limit;
    const int64_t now = most ? nanoseconds(CLOCK_MONOTONIC) : 0;
    if (most && most < wanted && now >= next_poll) {
        next_poll = now + POLL_INTERVAL;
        if (may_rise(most, now - hold_start)) {
            limit = most = most * STEP < wanted ? most * STEP : 0;
            credit = TRIAL_CREDIT;
            last_rise = now;
            hold_start = now - hold + SHORTEST_HOLD; /* After a rise that succeeds, the next one comes soon. */
        }
    }
    return most && most < wanted ? most : wanted;
}

static void lower_limit(int threads, run_queue queue)
{
    const int64_t now = nanoseconds(CLOCK_MONOTONIC);
    if (last_rise && now - last_rise < SHORTEST_HOLD)
        hold = hold < LONGEST_HOLD / STEP ? STEP * hold : LONGEST_HOLD;
    else if (!limit)
        hold = SHORTEST_HOLD;
    last_rise = 0;
    hold_start = now;
    next_poll = now + POLL_INTERVAL;
    credit = TRIAL_CREDIT;
    const bool no_cpu_is_free = queue.runnable - threads >= queue.cpus;
    limit = threads > STEP && !no_cpu_is_free ? threads / STEP : 1;
    impel_trace("the cores are busy: the default team has %d of %d threads for now", limit, threads);
}

/* On an idle machine too, the scheduler now and then puts two threads of a team on one core for some time slices. That
 * passes by itself, whereas a smaller team would slow down the calls that follow. */
static void record_loss(int threads, int64_t loss)
{
    const run_queue queue = run_queue_read();
    const bool is_own = queue.runnable && queue.runnable <= threads;
    const int64_t left = credit - (is_own ? loss / OWN_LOSS_DIVISOR : loss);
    if (left < 0)
        lower_limit(threads, queue);
    else
        credit = left;
}

static void record_gain(int threads, int64_t gain)
{
    const int64_t before = credit;
    if (gain <= -LEAST_LOSS)
        record_loss(threads, -gain);
    else if (gain > 0 && before < MOST_CREDIT)
        credit = before + gain < MOST_CREDIT ? before + gain : MOST_CREDIT;
}

/* Measuring */

bool contention_begin(region_meter *meter)
{
    *meter = (region_meter){.start = nanoseconds(CLOCK_MONOTONIC)};
    return last_region_was_long;
}

/* If this thread's work was too short to report, that of the other workers is taken to be like it.
 *
 * Threads do the same work less efficiently than one does. So a team that was preempted for much of the time must beat
 * one thread by half. */
void contention_end(const region_meter *meter, int threads, int workers)
{
    const int64_t elapsed = nanoseconds(CLOCK_MONOTONIC) - meter->start;
    const int64_t margin = meter->preempted < elapsed / 2 ? meter->preempted : elapsed / 2;
    last_region_was_long = elapsed > LONG_REGION;
    record_gain(threads, meter->worked + workers * unreported - elapsed - margin);
}

void contention_measure(region_meter *meter, bool thorough, void (*work)(void *context), void *context)
{
    struct rusage before;
    struct rusage after;
    thorough = thorough && getrusage(RUSAGE_THREAD, &before) == 0;
    const int64_t cpu_start = thorough ? nanoseconds(CLOCK_THREAD_CPUTIME_ID) : 0;
    const int64_t yielded_before = yielded;
    const int64_t start = nanoseconds(CLOCK_MONOTONIC);
    work(context);
    const int64_t elapsed = nanoseconds(CLOCK_MONOTONIC) - start;
    int64_t idle = yielded - yielded_before;
    /* The time in which a function sleeps or reads a file is work, since one thread would spend it too. */
    if (thorough && getrusage(RUSAGE_THREAD, &after) == 0 && after.ru_nivcsw > before.ru_nivcsw &&
        after.ru_nvcsw == before.ru_nvcsw) {
        const int64_t preempted = elapsed - (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_start);
        atomic_fetch_add_explicit(&meter->preempted, preempted, memory_order_relaxed);
        idle = idle > preempted ? idle : preempted;
    }
    unreported = elapsed - idle < SHORT_WORK ? elapsed - idle : 0;
    if (elapsed - idle >= SHORT_WORK)
        atomic_fetch_add_explicit(&meter->worked, elapsed - idle, memory_order_relaxed);
}

bool contention_yield(void)
{
    const int64_t start = nanoseconds(CLOCK_MONOTONIC);
    sched_yield();
    const int64_t away = nanoseconds(CLOCK_MONOTONIC) - start;
    yielded += away;
    return away > LEAST_LOSS;
}
