/* Backends that supply little, and tables that cannot work. */
#include "tests/support/suite.h"

#include <impel/backend.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static impel_status open_one(int *device_count)
{
    *device_count = 1;
    return IMPEL_OK;
}

static impel_status describe(int device, impel_device_info *info)
{
    (void)device;
    info->memory = 1 << 20;
    return IMPEL_OK;
}

/* Its name is new also when the tests share a process. */
static impel_backend_table least_table(void)
{
    static int made;
    char *name = temporary(32);
    snprintf(name, 32, "plugin%d", made++);
    return (impel_backend_table){.size = sizeof(impel_backend_table),
                                 .version = IMPEL_BACKEND_VERSION,
                                 .name = name,
                                 .open = open_one,
                                 .describe = describe};
}

static impel_policy plug_in(const impel_backend_table *table)
{
    expect_ok(impel_register_backend(table));
    return impel_backend(table->name);
}

static void expect_working(impel_policy p)
{
    enum { N = 100000 };
    TABULATE(int, falling, N, N - 1 - i);
    TABULATE(int, rising, N, i);
    long long sum = 0;
    expect_ok(impel_sort(p, impel_span(falling, N), impel_less));
    expect_elements(impel_span(falling, N), rising);
    expect_ok(impel_reduce(p, impel_span(falling, N), impel_into(&sum), impel_val(0), impel_plus));
    expect_equal(sum, N * (N - 1LL) / 2);
}

TEST_CPU(a_table_without_primitives_runs_the_serial_ones)
{
    const impel_backend_table table = least_table();
    expect_working(plug_in(&table));
}

static char own_context[64];
static int jobs_retired;
static int own_reductions;

static impel_status begin(impel_job *job)
{
    job->context = own_context;
    return IMPEL_OK;
}

static void retire(impel_job *job, bool failed)
{
    jobs_retired += job->context == own_context && !failed;
}

static impel_status counted_reduce(impel_job *job, const impel_reduce_task *task)
{
    own_reductions++;
    return impel_fallback()->reduce(job, task);
}

TEST_CPU(a_small_table_keeps_its_own_primitives_and_its_context)
{
    impel_backend_table table = least_table();
    table.begin = begin;
    table.retire = retire;
    table.reduce = counted_reduce;
    jobs_retired = own_reductions = 0;
    expect_working(impel_with_threshold(plug_in(&table), 0));
    expect_equal(own_reductions, 1);
    expect_equal(jobs_retired, 2);
}

/* This is a device whose work is done at once, in host memory. */

static int transfers;

static int current(void)
{
    return 0;
}

static impel_status allocate(int device, impel_memory_kind kind, size_t size, void **memory)
{
    (void)device, (void)kind;
    return posix_memalign(memory, IMPEL_MAX_ALIGNMENT, size) ? IMPEL_E_MEMORY : IMPEL_OK;
}

static void release(int device, impel_memory_kind kind, void *memory)
{
    (void)device, (void)kind;
    free(memory);
}

static bool reaches(int device, const void *pointer, bool *host)
{
    (void)device, (void)pointer, (void)host;
    return true;
}

static impel_status transfer(int device, void *stream, void *to, const void *from, size_t size)
{
    (void)device, (void)stream;
    transfers++;
    memcpy(to, from, size);
    return IMPEL_OK;
}

static impel_status stream_wait(int device, void *stream)
{
    (void)device, (void)stream;
    return IMPEL_OK;
}

static void never_called(void)
{
    fail_here("a synchronous call on the default stream used another entry");
}

#define UNUSED(entry) .entry = (__typeof__(((impel_device_table *)0)->entry))never_called

static const impel_device_table instant_device = {.size = sizeof instant_device,
                                                  .current = current,
                                                  .allocate = allocate,
                                                  .release = release,
                                                  .reaches = reaches,
                                                  .transfer = transfer,
                                                  .stream_wait = stream_wait,
                                                  UNUSED(trim),
                                                  UNUSED(stream_new),
                                                  UNUSED(stream_free),
                                                  UNUSED(take_replay_report),
                                                  UNUSED(mark),
                                                  UNUSED(poll),
                                                  UNUSED(follow)};

TEST_CPU(a_device_never_falls_back)
{
    impel_backend_table table = least_table();
    table.devices = &instant_device;
    table.reduce = counted_reduce;
    const impel_policy device = plug_in(&table);
    const int from[] = {3, 1, 2};
    int to[3] = {0};
    transfers = 0;
    expect_ok(impel_copy(device, impel_span(from, 3), impel_span_on(device, to, 3)));
    expect_equal(transfers, 1);
    expect_error(impel_inclusive_scan(device, impel_span(from, 3), impel_span(to, 3), impel_plus), IMPEL_E_UNSUPPORTED,
                 "impel_inclusive_scan: backend 'plugin*' has no scan primitive");
    expect_error(impel_reduce(device, impel_span(from, 3), impel_into(to), impel_none, impel_plus), IMPEL_E_UNSUPPORTED,
                 "no fallback");
    expect_list(impel_span(to, 3), int, 3, 1, 2);
}

/* Returns the serial module's own table, since the fallback serves no device. The module lies beside the library. */
static impel_backend_table serial_table(void)
{
    Dl_info library;
    char path[PATH_MAX];
    expect(dladdr(impel_fallback(), &library));
    snprintf(path, sizeof path, "%.*s/libimpel_serial.so", (int)(strrchr(library.dli_fname, '/') - library.dli_fname),
             library.dli_fname);
    void *entry = dlsym(dlopen(path, RTLD_NOW), "impel_backend_serial");
    const impel_backend_table *(*table)(void) = NULL;
    expect(entry);
    memcpy(&table, &entry, sizeof table);
    return *table();
}

/* Both calls have steps whose lengths an earlier step finds. */
TEST_CPU(a_device_need_not_read_lengths)
{
    enum { N = 500, PATTERN = 100 };
    impel_backend_table table = serial_table();
    table.name = least_table().name;
    table.devices = &instant_device;
    table.reduce_by_index = NULL;
    const impel_policy device = plug_in(&table);
    const int bins[] = {2, 9, 0, 2}, values[] = {1, 0, 3, 4}, none[4] = {0};
    int sums[3] = {0};
    expect_ok(impel_reduce_by_index_if(device, impel_span(bins, 4), impel_span(values, 4), impel_span(values, 4),
                                       impel_span(sums, 3), impel_val(10), impel_plus, impel_identity));
    expect_list(impel_span(sums, 3), int, 13, 10, 15);
    expect_ok(impel_reduce_by_index_if(device, impel_span(bins, 4), impel_span(values, 4), impel_span(none, 4),
                                       impel_span(sums, 3), impel_val(7), impel_plus, impel_identity));
    expect_list(impel_span(sums, 3), int, 7, 7, 7);

    TABULATE(int, text, N, i == 300);
    size_t found = 0;
    expect_ok(impel_search(device, impel_span(text, N), impel_span(text + 263, PATTERN), impel_equal_to, &found));
    expect_equal(found, 263);
}

TEST_CPU(a_table_that_cannot_work_is_refused_with_the_reason)
{
    impel_device_table devices = instant_device;
    impel_backend_table table = least_table();
    table.devices = &devices;
    devices.follow = NULL;
    expect_error(impel_register_backend(&table), IMPEL_E_ARGUMENT, "device table lacks a required entry");
    devices.size = offsetof(impel_device_table, follow);
    expect_error(impel_register_backend(&table), IMPEL_E_ARGUMENT, "size of its device table");
    table.open = NULL;
    expect_error(impel_register_backend(&table), IMPEL_E_ARGUMENT, "name, open or describe");
    table.size -= sizeof(void *);
    expect_error(impel_register_backend(&table), IMPEL_E_ARGUMENT, "set it with sizeof");
    table.version = 7012;
    expect_error(impel_register_backend(&table), IMPEL_E_ARGUMENT, "built for Impel 7.12, and this is *; rebuild it");
    table.version = 0;
    expect_error(impel_register_backend(&table), IMPEL_E_ARGUMENT, "set it to IMPEL_BACKEND_VERSION");
    expect_error(impel_register_backend(NULL), IMPEL_E_ARGUMENT, "null");
}
