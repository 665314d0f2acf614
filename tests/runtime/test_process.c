/* These tests cover what concerns a whole process: its variables, its output, threads, forks, its exit, and the kernel
 * cache on disk. */
#include "tests/support/child.h"
#include "tests/support/suite.h"

#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 100000, THREADS = 8 };

/* Runs one kernel, on memory that a GPU must stage. */
static bool scans_right(impel_policy p, size_t n)
{
    int *x = malloc(n * sizeof *x);
    for (size_t i = 0; x && i < n; i++)
        x[i] = 1;
    bool right = x && impel_inclusive_scan(impel_with_threshold(p, 0), impel_span(x, n), impel_span(x, n),
                                           impel_plus) == IMPEL_OK;
    for (size_t i = 0; right && i < n; i++)
        right = x[i] == (int)i + 1;
    free(x);
    return right;
}

SCENARIO(one_scan)
{
    expect(scans_right(p, 1000));
}

SCENARIO(successes_and_failures)
{
    expect(scans_right(p, 1000));
    expect_error(impel_copy(p, impel_indices(2), impel_discard(1)), IMPEL_E_RANGE, "");
    expect_error(impel_policy_status(impel_backend("nowhere")), IMPEL_E_ARGUMENT, "");
}

TEST_ONCE(nothing_is_printed_unasked)
{
    expect_equal(strlen(run_child(&successes_and_failures)), 0);
    expect_equal(strlen(run_child(&successes_and_failures, "IMPEL_TRACE=0")), 0);
}

TEST_ONCE(the_trace_shows_calls_and_staging)
{
    const char *trace = run_child(&one_scan, "IMPEL_TRACE=1");
    expect_text(trace, "impel: impel_inclusive_scan on *, 1000 elements");
    expect_equal(occurrences(trace, "impel: stage in 4000 bytes"), on_gpu());
    expect_equal(occurrences(trace, "impel: stage out 4000 bytes"), on_gpu());
    expect_text(run_child(&successes_and_failures, "IMPEL_TRACE=1"), "impel: failed: impel_copy: out");
}

SCENARIO(print_the_default_device)
{
    const impel_policy chosen = impel_device();
    printf("<%s> %s", impel_policy_name(chosen), impel_policy_status(chosen) ? impel_last_error() : "");
}

TEST_ONCE(a_variable_chooses_the_default_device)
{
    char setting[64];
    snprintf(setting, sizeof setting, "IMPEL_BACKEND=%s", backend_name());
    expect_text(run_child(&print_the_default_device, setting), impel_policy_name(p));
    expect_text(run_child(&print_the_default_device, "IMPEL_BACKEND=nowhere"), "<invalid> *IMPEL_BACKEND: *nowhere");
}

SCENARIO(ask_for_hidden_gpus)
{
    expect_error(impel_policy_status(impel_cuda()), IMPEL_E_UNAVAILABLE, "backend 'cuda' is unavailable: ?");
    expect_error(impel_fill(impel_hip(), impel_discard(1), impel_val(0)), IMPEL_E_UNAVAILABLE,
                 "'hip' is unavailable: ?");
    expect(strcmp(impel_policy_name(impel_device()), impel_policy_name(impel_host())) == 0);
}

TEST_CPU(without_a_gpu_the_reason_is_given_and_the_host_stands_in)
{
    expect_equal(
        strlen(run_child(&ask_for_hidden_gpus, "CUDA_VISIBLE_DEVICES=-1", "HIP_VISIBLE_DEVICES=-1", "IMPEL_BACKEND=")),
        0);
}

static impel_vector *left_over;

static void free_left_over(void)
{
    impel_vector_free(left_over);
    puts("freed");
}

/* The handler is registered before the backend is opened, so it runs after those of the driver. */
__attribute__((constructor)) static void register_first(void)
{
    if (getenv("TEST_EXIT_HANDLER"))
        atexit(free_left_over);
}

SCENARIO(exit_with_a_vector_in_use)
{
    expect_ok(impel_vector_new(p, impel_type_of(int), N, &left_over));
    expect_ok(impel_fill(impel_async(p, NULL), impel_vector_range(left_over), impel_val(7)));
}

TEST_ONCE(an_exit_handler_may_free_a_vector)
{
    expect_text(run_child(&exit_with_a_vector_in_use, "TEST_EXIT_HANDLER=1"), "freed");
}

static void *scan_repeatedly(void *policy)
{
    bool right = true;
    for (size_t round = 0; round < 4 && right; round++)
        right = scans_right(*(const impel_policy *)policy, N / 10 + round);
    return right ? policy : NULL;
}

SCENARIO(threads_at_once)
{
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++)
        expect_equal(pthread_create(&threads[k], NULL, scan_repeatedly, &p), 0);
    for (int k = 0; k < THREADS; k++) {
        void *right = NULL;
        pthread_join(threads[k], &right);
        expect(right != NULL);
    }
}

SCENARIO(scan_across_a_fork)
{
    expect(scans_right(p, N));
    expect_ok(impel_fill(impel_async(p, NULL), impel_discard(1), impel_val(0)));
    /* AddressSanitizer's allocator stays locked in the child if another thread is inside it at the fork. */
    if (address_sanitizer) {
        expect_ok(impel_synchronize(p));
        usleep(20000);
    }
    const pid_t id = fork();
    if (id == 0) {
        const bool right = scans_right(p, N) && !impel_fill(impel_async(p, NULL), impel_discard(1), impel_val(0));
        impel_synchronize(p); /* It may report the call that the parent had queued. */
        _exit(!right);
    }
    int status = -1;
    expect(waitpid(id, &status, 0) == id && status == 0);
    expect_ok(impel_synchronize(p));
}

TEST_CPU(a_forked_child_can_still_call)
{
    expect_equal(strlen(run_child(&scan_across_a_fork)), 0);
}

TEST_CPU(a_team_may_be_smaller_than_asked_for)
{
    expect_equal(strlen(run_child(&threads_at_once, "OMP_NUM_THREADS=7", "OMP_THREAD_LIMIT=2", "KMP_WARNINGS=0")), 0);
}

/* The kernel cache */

#define SETTING "IMPEL_CACHE_DIR="

/* Returns the variable that names a new, empty cache. */
static const char *new_cache(void)
{
    const char *parent = getenv("TMPDIR");
    char *setting = ARRAY(char, PATH_MAX);
    snprintf(setting, PATH_MAX, SETTING "%s/impel-test-XXXXXX", parent ? parent : "/tmp");
    expect(mkdtemp(setting + strlen(SETTING)) != NULL);
    return setting;
}

static const char *only_entry(const char *cache)
{
    char *path = ARRAY(char, PATH_MAX);
    snprintf(path, PATH_MAX, "%s/*", cache + strlen(SETTING));
    glob_t found;
    expect_equal(glob(path, 0, NULL, &found), 0);
    expect_equal(found.gl_pathc, 1);
    snprintf(path, PATH_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

/* It fails if a temporary file was left behind. */
static void remove_cache(const char *cache)
{
    expect_equal(unlink(only_entry(cache)), 0);
    expect_equal(rmdir(cache + strlen(SETTING)), 0);
}

static void expect_compilations(const scenario *s, const char *cache, size_t compiled)
{
    const char *trace = run_child(s, cache, "IMPEL_TRACE=1");
    expect_equal(occurrences(trace, "impel: compile "), compiled);
    expect_equal(occurrences(trace, "from the disk cache"), 1 - compiled);
}

TEST_GPU(threads_fill_an_empty_cache_and_a_later_process_loads_from_it)
{
    const char *cache = new_cache();
    run_child(&threads_at_once, cache);
    expect_compilations(&one_scan, cache, 0);
    remove_cache(cache);
}

TEST_GPU(processes_share_an_empty_cache)
{
    enum { PROCESSES = 64 };
    const char *cache = new_cache();
    child children[PROCESSES];
    for (int k = 0; k < PROCESSES; k += sample_period())
        children[k] = child_start(&one_scan, cache, NULL);
    for (int k = 0; k < PROCESSES; k += sample_period())
        child_finish(children[k]);
    expect_compilations(&one_scan, cache, 0);
    remove_cache(cache);
}

TEST_GPU(a_damaged_entry_is_rebuilt)
{
    const char *cache = new_cache();
    expect_compilations(&one_scan, cache, 1);
    struct stat entry;
    expect_equal(stat(only_entry(cache), &entry), 0);
    expect_equal(truncate(only_entry(cache), entry.st_size / 2), 0);
    expect_compilations(&one_scan, cache, 1);

    FILE *file = fopen(only_entry(cache), "r+");
    expect(file && fseek(file, -100, SEEK_END) == 0 && fputs("damage", file) >= 0 && fclose(file) == 0);
    expect_compilations(&one_scan, cache, 1);
    expect_compilations(&one_scan, cache, 0);
    remove_cache(cache);
}

TEST_GPU(a_cache_that_cannot_be_written_is_a_miss)
{
    const char *cache = new_cache();
    expect_compilations(&one_scan, cache, 1);
    char below_a_file[PATH_MAX + 32];
    snprintf(below_a_file, sizeof below_a_file, SETTING "%s/cache", only_entry(cache));
    expect_compilations(&one_scan, below_a_file, 1);
    remove_cache(cache);
}

SCENARIO(vary_lengths_pointers_and_values)
{
    for (int k = 1; k <= 5; k++) {
        const size_t n = (size_t)k * 3000;
        TABULATE(int, expected, n, k);
        const impel_range r = in_out(ARRAY(int, n), n);
        expect_ok(impel_transform(p, r, r, impel_bind(impel_plus, impel_val(k))));
        expect_elements(r, expected);
    }
}

TEST_GPU(arguments_are_no_part_of_a_kernel)
{
    const char *cache = new_cache();
    expect_compilations(&vary_lengths_pointers_and_values, cache, 1);
    remove_cache(cache);
}
