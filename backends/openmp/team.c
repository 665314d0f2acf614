#include "backends/openmp/team.h"

#include "backends/openmp/contention.h"

#include <impel/backend/threads.h>

#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A program that is linked statically has no loader to ask. */
#pragma weak dladdr1
#pragma weak dlopen

enum {
    /* A team has at most the larger of these two numbers of threads. */
    THREADS_ALWAYS_ALLOWED = 128,
    THREADS_PER_PROCESSOR = 2,
    CALLS_PER_MASK_CHECK = 64
};

static atomic_int processors;         /* This is OpenMP's own default number of threads. */
static atomic_bool runtime_is_shared; /* Other code loaded the OpenMP runtime first, and may have used it. */
static bool named_by_environment;
static int cpu_quota;
static int most_threads;
static bool forked; /* libgomp would wait for threads that only the parent has. */

static _Thread_local struct {
    int planned;     /* The last call was told to plan for this many threads. */
    bool adapts;     /* That number may fall when the cores are busy. */
    int last_region; /* OpenMP keeps this many threads for the calling thread, including itself. */
    bool met_runtime;
    int calls_until_mask_check;
} own;

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* Under OMP_PROC_BIND the runtime pins a thread that starts it, or that starts its first team. A program that does not
 * use OpenMP itself has not asked for that, and its later threads would all inherit the one CPU. */
static bool save_mask(cpu_set_t *mask)
{
    return !runtime_is_shared && sched_getaffinity(0, sizeof *mask, mask) == 0;
}

static void restore_mask(const cpu_set_t *mask)
{
    if (omp_get_proc_bind() != omp_proc_bind_false)
        sched_setaffinity(0, sizeof *mask, mask);
}

/* Opening */

static struct link_map *object_at(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1 && dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

void team_inspect_runtime(void)
{
    int (*function)(void) = omp_get_num_procs;
    void *address = NULL;
    memcpy(&address, &function, sizeof address);
    const struct link_map *runtime = object_at(address);
    const struct link_map *self = object_at(&forked);
    /* The loader lists objects in the order of their arrival, and the program itself has no predecessor. */
    const struct link_map *later = self && self->l_prev ? self->l_next : NULL;
    while (later && later != runtime)
        later = later->l_next;
    runtime_is_shared = !later;
    /* The runtime's threads outlive a plug-in that holds this code, so the runtime must never be unloaded. */
    if (dlopen && runtime && runtime->l_prev)
        dlopen(runtime->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    cpu_set_t mask;
    const bool restores = save_mask(&mask);
    processors = omp_get_num_procs();
    if (restores)
        restore_mask(&mask);
}

/* LLVM's runtime sets the CPU mask of each thread that first asks it anything. Making a call must not do that. */
static void meet_runtime(void)
{
    if (own.met_runtime)
        return;
    own.met_runtime = true;
    cpu_set_t before;
    cpu_set_t after;
    const bool known = sched_getaffinity(0, sizeof before, &before) == 0;
    (void)omp_get_max_threads();
    if (known && sched_getaffinity(0, sizeof after, &after) == 0 && !CPU_EQUAL(&before, &after))
        sched_setaffinity(0, sizeof before, &before);
}

static int thread_setting(void)
{
    meet_runtime();
    return omp_get_max_threads();
}

static void note_fork(void)
{
    forked |= impel_threads_were_lost();
}

void team_open(void)
{
    const char *setting = getenv("OMP_NUM_THREADS");
    named_by_environment = setting && *setting;
    cpu_quota = impel_cpu_quota();
    most_threads = THREADS_PER_PROCESSOR * processors;
    most_threads = most_threads > THREADS_ALWAYS_ALLOWED ? most_threads : THREADS_ALWAYS_ALLOWED;
    forked = runtime_is_shared && impel_threads_were_lost();
    pthread_atfork(NULL, NULL, note_fork);
    impel_carry_setting(thread_setting, omp_set_num_threads);
}

/* The size of a team */

/* Returns how many of `wanted` threads fit this thread's CPU mask, which the threads of its team inherit. Asking takes
 * a system call, so a mask that is wide enough is trusted for a while. */
static int within_mask(int wanted)
{
    if (own.calls_until_mask_check-- > 0)
        return wanted;
    cpu_set_t mask;
    const bool inherited = omp_get_proc_bind() == omp_proc_bind_false && sched_getaffinity(0, sizeof mask, &mask) == 0;
    const int threads = inherited ? smaller(wanted, CPU_COUNT(&mask)) : wanted;
    own.calls_until_mask_check = threads == wanted ? CALLS_PER_MASK_CHECK : 0;
    return threads;
}

int team_default_size(void)
{
    const int setting = thread_setting();
    const bool chosen = named_by_environment || setting != processors;
    return chosen ? setting : within_mask(smaller(setting, cpu_quota));
}

static int plan_size(int asked, bool adapts)
{
    meet_runtime();
    if (forked || omp_get_active_level() >= omp_get_max_active_levels())
        return 1;
    const int threads = smaller(asked ? asked : team_default_size(), most_threads);
    own.adapts = adapts;
    own.planned = adapts ? contention_limit(threads) : threads;
    return own.planned;
}

static int adaptive_size(int asked)
{
    return plan_size(asked, !asked);
}

static int fixed_size(int asked)
{
    return plan_size(asked, false);
}

static void *pass_barrier(void *barrier)
{
    pthread_mutex_lock(barrier);
    pthread_mutex_unlock(barrier);
    return NULL;
}

/* An OpenMP runtime ends the process if it cannot create a thread. So before a team grows, this tries whether the new
 * threads can be had. It returns how many to ask for, with a margin if some could not. */
static int threads_available(int wanted)
{
    pthread_t *threads = malloc((size_t)wanted * sizeof *threads);
    pthread_mutex_t barrier = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;
    pthread_mutex_lock(&barrier);
    while (threads && started < wanted && pthread_create(&threads[started], NULL, pass_barrier, &barrier) == 0)
        started++;
    pthread_mutex_unlock(&barrier);
    for (int i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return started == wanted ? wanted : started / 2;
}

/* Running */

/* Each line that a thread reads here must come from the caller's cache. So all but the meter, which a brief region's
 * threads never touch, fits in one. */
typedef struct region {
    _Alignas(64) void (*work)(void *context);
    void *context;
    int workers; /* The other threads of the region have nothing to do. */
    bool adapts;
    bool thorough; /* It is what contention_begin returned. */
    impel_caller caller;
    region_meter meter;
} region;

static void take_part(region *r)
{
    const int member = omp_get_thread_num();
    if (member >= r->workers)
        return;
    impel_caller before;
    if (member) {
        impel_caller_get(&before);
        impel_caller_set(&r->caller);
    }
    if (r->adapts)
        contention_measure(&r->meter, r->thorough, r->work, r->context);
    else
        r->work(r->context);
    if (member)
        impel_caller_set(&before);
}

/* The start of the context is fetched together with the region, and not after it. */
static void run_region(region *r, int threads)
{
    const uintptr_t context = (uintptr_t)r->context;
#pragma omp parallel num_threads(threads) firstprivate(context)
    {
        __builtin_prefetch((const void *)context);
        __builtin_prefetch((const void *)(context + 64));
        take_part(r);
    }
}

/* libgomp ends the threads that a smaller region does not need, and creates them again for a larger one. So a region
 * has all the threads that the call planned for, however few of them this pass can use. */
static void run(int workers, void (*work)(void *context), void *context)
{
    region r = {.work = work, .context = context, .workers = workers, .adapts = own.adapts};
    int cancellation = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    impel_caller_get(&r.caller);
    int threads = workers > own.planned ? workers : own.planned;
    threads = r.adapts ? contention_limit(threads) : threads;
    const int kept = own.last_region ? own.last_region : 1;
    if (threads > kept) {
        own.last_region = kept + threads_available(threads - kept);
        cpu_set_t mask;
        const bool restores = save_mask(&mask);
        run_region(&r, own.last_region);
        if (restores)
            restore_mask(&mask);
    } else if (threads > 1 && threads == kept && r.adapts) {
        /* A region that starts or ends threads is not measured, since that takes time on idle cores too. */
        r.thorough = contention_begin(&r.meter);
        run_region(&r, threads);
        contention_end(&r.meter, threads, smaller(workers, threads));
    } else {
        own.last_region = threads > 1 ? threads : kept;
        run_region(&r, threads);
    }
    pthread_setcancelstate(cancellation, NULL);
}

static bool adaptive_yield(void)
{
    return contention_yield() && omp_get_thread_num() != 0;
}

static bool fixed_yield(void)
{
    sched_yield();
    return false;
}

cpu_team adaptive_team = {adaptive_size, run, omp_get_thread_num, omp_get_num_threads, adaptive_yield};
cpu_team fixed_team = {fixed_size, run, omp_get_thread_num, omp_get_num_threads, fixed_yield};
