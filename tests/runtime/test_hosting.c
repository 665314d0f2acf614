/* These tests run Impel inside someone else's program: its rounding mode, thread count, CPUs, priority, signals, forks
 * and exits. */
#include "tests/support/child.h"
#include "tests/support/gate.h"
#include "tests/support/heap_size.h"
#include "tests/support/suite.h"

#include <dirent.h>
#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_num_threads() 1
#define omp_set_num_threads(threads) (void)(threads)
#endif

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

enum { LONG_ENOUGH = 1 << 18 /* A call of this length uses the default team. */ };

/* This is what the threads that ran a call's function saw. */
typedef struct sighting {
    atomic_int team;
    atomic_int cpus;
    atomic_int nice;
} sighting;

static int own_cpus(void)
{
    cpu_set_t mask;
    return sched_getaffinity(0, sizeof mask, &mask) ? 0 : CPU_COUNT(&mask);
}

static void look_round(size_t i, sighting *s)
{
    if (i % 4096)
        return;
    s->team = omp_get_num_threads();
    s->cpus = own_cpus();
    s->nice = getpriority(PRIO_PROCESS, 0);
}

IMPEL_ACTION(look, (size_t i, void *s), { look_round(i, (sighting *)s); });

static sighting *sight(impel_policy p)
{
    static sighting s;
    const impel_status status = impel_for_each(p, impel_indices(LONG_ENOUGH), impel_bind(look, impel_val((void *)&s)));
    return status || impel_synchronize(p) ? NULL : &s;
}

static bool has_teams(impel_policy p)
{
    return strcmp(impel_policy_name(p), "openmp") == 0;
}

static void in_a_thread(void *(*body)(void *), void *context)
{
    pthread_t thread;
    expect(pthread_create(&thread, NULL, body, context) == 0 && pthread_join(thread, NULL) == 0);
}

/* The caller's settings */

static float quotient_on(impel_policy p, float dividend)
{
    float *x = ARRAY(float, LONG_ENOUGH);
    expect_ok(impel_transform(impel_with_threshold(impel_with_threads(p, 3), 0),
                              impel_constant(impel_val(dividend), LONG_ENOUGH), impel_span(x, LONG_ENOUGH),
                              impel_bind(impel_divides, impel_val(3.0F))));
    expect_ok(impel_synchronize(p));
    expect_equal(memcmp((void *)x, (void *)(x + 1), (LONG_ENOUGH - 1) * sizeof *x), 0);
    return x[0];
}

TEST_CPU(the_callers_rounding_mode_holds_on_every_thread)
{
    for (int queued = 0; queued < 2; queued++) {
        const impel_policy q = queued ? impel_async(p, NULL) : p;
        expect_equal(quotient_on(q, 1), 0x1.555556p-2F);
        fesetround(FE_DOWNWARD);
        const float rounded_down = quotient_on(q, 1);
        fesetround(FE_TONEAREST);
        expect_equal(rounded_down, 0x1.555554p-2F);
        expect_equal(quotient_on(q, 1), 0x1.555556p-2F);
#ifdef __x86_64__
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
        const float flushed = quotient_on(q, 0x1p-126F);
        _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
        expect(flushed == 0 && quotient_on(q, 0x1p-126F) > 0);
#endif
    }
}

SCENARIO(set_the_number_of_threads)
{
    for (int threads = 3; threads > 0; threads -= 2) {
        omp_set_num_threads(threads);
        expect_equal(sight(impel_async(impel_with_threshold(p, 0), NULL))->team, has_teams(p) ? threads : 1);
    }
}

TEST_CPU(a_queued_call_has_its_callers_number_of_threads)
{
    run_child(&set_the_number_of_threads);
}

static void *keep_house(void *policy)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    expect(sched_setaffinity(0, sizeof one, &one) == 0 && setpriority(PRIO_PROCESS, 0, 19) == 0);
    const sighting *seen = sight(impel_async(*(const impel_policy *)policy, NULL));
    expect(seen->cpus == 1 && seen->nice == 19 && own_cpus() == 1);
    return NULL;
}

SCENARIO(queue_after_a_humble_thread)
{
#ifdef KMP_VERSION_MAJOR
    p = impel_with_threads(p, 1); /* LLVM's runtime shares a team's other threads among all callers. */
#endif
    for (int round = 0; round < 2; round++) {
        in_a_thread(keep_house, &p);
        const sighting *seen = sight(impel_async(p, NULL));
        expect(seen->cpus == own_cpus() && seen->nice == getpriority(PRIO_PROCESS, 0));
    }
}

TEST_CPU(a_queued_call_has_its_own_callers_cpus_and_priority)
{
    run_child(&queue_after_a_humble_thread);
}

/* Teams */

static long newest_thread(void)
{
    long newest = 0;
    DIR *tasks = opendir("/proc/self/task");
    expect(tasks != NULL);
    for (const struct dirent *task; (task = readdir(tasks));)
        newest = atol(task->d_name) > newest ? atol(task->d_name) : newest;
    closedir(tasks);
    return newest;
}

SCENARIO(repeat_calls_of_several_passes)
{
    unsigned *x = ARRAY(unsigned, LONG_ENOUGH);
    const impel_policy many = impel_with_threads(p, 24);
    long newest = 0;
    for (uint64_t round = 0; round < 3; round++) {
        expect_ok(impel_copy(many, impel_random(round, LONG_ENOUGH, unsigned), impel_span(x, LONG_ENOUGH)));
        expect_ok(impel_sort(many, impel_span(x, LONG_ENOUGH / 4), impel_less));
        expect(round == 0 || newest_thread() == newest);
        newest = newest_thread();
    }
}

TEST_CPU(a_warm_team_creates_no_threads)
{
    run_child(&repeat_calls_of_several_passes);
}

static rlim_t address_space(void)
{
    char pages[64];
    FILE *sizes = fopen("/proc/self/statm", "re");
    expect(sizes && fgets(pages, sizeof pages, sizes) && fclose(sizes) == 0);
    return (rlim_t)(atol(pages) * sysconf(_SC_PAGESIZE));
}

SCENARIO(call_without_room_for_stacks)
{
    struct rlimit before;
    const impel_policy team = impel_with_threads(p, 3);
    expect_equal(sight(impel_with_threads(p, 1))->team, 1);
    const rlim_t little_more = address_space() + (1 << 20);
    expect(!getrlimit(RLIMIT_AS, &before) && !setrlimit(RLIMIT_AS, &(struct rlimit){little_more, before.rlim_max}));
    int x = 0;
    const impel_status queued = impel_fill(impel_async(p, NULL), impel_into(&x), impel_val(1));
    const sighting *seen = sight(team);
    expect(setrlimit(RLIMIT_AS, &before) == 0);
    expect(queued == IMPEL_E_MEMORY && (!seen || seen->team == 1));
    expect_equal(sight(impel_async(team, NULL))->team, has_teams(p) ? 3 : 1);
}

TEST_CPU(a_passing_lack_of_threads_does_not_last)
{
    if (address_sanitizer)
        SKIP("a sanitizer cannot work without address space");
    run_child(&call_without_room_for_stacks);
}

/* Forks, exits, cancellation and crashes */

static void expect_child_to_succeed(pid_t id)
{
    int status = -1;
    expect(waitpid(id, &status, 0) == id && status == 0);
}

/* When the scenario's own backend is serial, the child is the first to open OpenMP's. */
SCENARIO(fork_after_a_region)
{
    atomic_int threads = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
#endif
    threads++;
    expect_equal(threads, 2);
    const pid_t id = fork();
    if (id == 0) {
        alarm(30);
        _exit(!sight(impel_with_threads(impel_openmp(), 2)));
    }
    expect_child_to_succeed(id);
}

TEST_CPU(a_child_may_call_after_its_parents_own_parallel_region)
{
    if (impel_policy_status(impel_openmp()))
        SKIP("there is no OpenMP backend");
    run_child(&fork_after_a_region);
}

typedef struct waiting {
    impel_policy p;
    impel_event *event;
    int way;
    atomic_bool about_to_wait;
} waiting;

static void *wait_in_some_way(void *context)
{
    waiting *w = context;
    w->about_to_wait = true;
    if (w->way == 0)
        impel_event_wait(w->event);
    else if (w->way == 1)
        impel_synchronize(w->p);
    else
        impel_fill(w->p, impel_discard(1), impel_val(0));
    return NULL;
}

static pthread_t start_waiting(waiting *w)
{
    pthread_t thread;
    expect_equal(pthread_create(&thread, NULL, wait_in_some_way, w), 0);
    while (!w->about_to_wait)
        sched_yield();
    usleep(2000);
    return thread;
}

SCENARIO(fork_while_a_thread_waits)
{
    impel_stream *stream = NULL;
    impel_vector *v = NULL;
    expect_ok(impel_stream_new(p, &stream));
    expect_ok(impel_vector_new(p, impel_type_of(int), 1, &v));
    waiting w = {.p = impel_with_stream(p, stream), .way = 1};
    gate *g = gate_close(w.p, NULL);
    expect_ok(impel_fill(impel_async(w.p, &w.event), impel_vector_range(v), impel_val(1)));
    const pthread_t thread = start_waiting(&w);
    const pid_t id = fork();
    if (id == 0) {
        alarm(30);
        expect_error(impel_event_wait(w.event), IMPEL_E_UNAVAILABLE, "before a fork");
        expect_ok(impel_vector_resize(v, 2));
        expect_ok(impel_fill(impel_async(w.p, NULL), impel_vector_range(v), impel_val(2)));
        expect_error(impel_stream_free(stream), IMPEL_E_UNAVAILABLE, "before a fork");
        expect_list(impel_vector_range(v), int, 2, 2);
        _exit(0);
    }
    expect_child_to_succeed(id);
    gate_open(g);
    pthread_join(thread, NULL);
    impel_event_release(w.event);
    impel_vector_free(v);
    expect_ok(impel_stream_free(stream));
}

TEST_CPU(a_forked_child_may_use_and_free_a_stream_that_its_parent_was_waiting_for)
{
    run_child(&fork_while_a_thread_waits);
}

TEST_CPU(a_waiting_thread_may_be_cancelled)
{
    if (address_sanitizer)
        SKIP("AddressSanitizer does not clean the stack of a cancelled thread");
    for (int way = 0; way < 3; way++) {
        waiting w = {.p = p, .way = way};
        gate *g = gate_close(p, &w.event);
        const pthread_t thread = start_waiting(&w);
        void *result = NULL;
        expect(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
        gate_open(g);
        expect_ok(impel_synchronize(p));
        impel_event_release(w.event);
    }
}

static _Thread_local int comparisons;

/* The first comparisons only check the order, before the sort has taken its scratch. */
IMPEL_FUNCTION(bool, cancelling_less, (int a, int b), {
    if (++comparisons == 10000)
        pthread_cancel(pthread_self());
    pthread_testcancel();
    return a < b;
});

IMPEL_ACTION(sort_until_cancelled, (size_t i, int *x),
             { impel_sort(impel_serial(), impel_span(x + i, LONG_ENOUGH), cancelling_less); });

static void *call_until_cancelled(void *x)
{
    impel_for_each(impel_serial(), impel_indices(1), impel_bind(sort_until_cancelled, impel_val((int *)x)));
    return NULL;
}

TEST_CPU(a_thread_that_is_cancelled_inside_a_function_leaks_nothing)
{
    if (address_sanitizer)
        SKIP("AddressSanitizer does not clean the stack of a cancelled thread");
    int *x = ARRAY(int, LONG_ENOUGH);
    size_t before = 0;
    for (int round = 0; round < 10; round++) {
        pthread_t thread;
        void *result = NULL;
        expect_equal(pthread_create(&thread, NULL, call_until_cancelled, x), 0);
        expect(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
        expect(impel_cached_scratch(impel_serial()) > 0);
        expect_ok(impel_trim(p));
        before = round ? before : heap_size();
    }
    expect(heap_size() < before + (16 << 10));
}

IMPEL_ACTION(say_goodbye, (size_t i), {
    (void)i;
    usleep(20000);
    puts("goodbye");
});

SCENARIO(end_the_main_thread)
{
    expect_ok(impel_for_each(impel_async(p, NULL), impel_indices(1), say_goodbye));
    pthread_exit(NULL);
}

/* glibc does not free its own records of a main thread that ends in this way. */
TEST_CPU(a_process_whose_main_thread_ends_finishes_its_calls_and_exits)
{
    expect_text(run_child(&end_the_main_thread, "ASAN_OPTIONS=detect_leaks=0"), "goodbye");
}

IMPEL_ACTION(leave, (size_t i), { exit((int)i); });

static void synchronize_at_exit(void)
{
    puts(impel_synchronize(impel_auto()) ? impel_last_error() : "");
}

SCENARIO(exit_from_a_queued_function)
{
    atexit(synchronize_at_exit);
    expect_ok(impel_for_each(impel_async(p, NULL), impel_indices(1), leave));
    expect_ok(impel_synchronize(p));
}

TEST_CPU(a_queued_function_may_exit)
{
    expect_text(run_child(&exit_from_a_queued_function), "could never end");
}

static void report_crash(int signal)
{
    (void)signal;
    _exit(write(STDOUT_FILENO, "reported", 8) != 8);
}

static size_t overflow_the_stack(size_t depth)
{
    volatile char frame[1024];
    frame[0] = (char)depth;
    return depth ? overflow_the_stack(depth + 1) + (size_t)frame[0] : 0;
}

IMPEL_ACTION(crash, (size_t i), {
    if (getenv("TEST_OVERFLOW"))
        overflow_the_stack(i + 1);
    __builtin_trap();
});

SCENARIO(crash_in_a_queued_function)
{
    const struct sigaction handler = {.sa_handler = report_crash, .sa_flags = SA_ONSTACK};
    const int signals[] = {SIGILL, SIGTRAP, SIGSEGV};
    for (size_t k = 0; k < LENGTH(signals); k++)
        sigaction(signals[k], &handler, NULL);
    expect_ok(impel_for_each(impel_async(p, NULL), impel_indices(1), crash));
    expect_ok(impel_synchronize(p));
}

TEST_CPU(a_crash_in_a_queued_function_runs_the_programs_handler)
{
    expect_text(run_child(&crash_in_a_queued_function), "reported");
    expect_text(run_child(&crash_in_a_queued_function, "TEST_OVERFLOW=1"), "reported");
}
