#include "tests/support/paths.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TRACE_PREFIX "impel: "
#define PATH_PREFIX TRACE_PREFIX "path: "

enum { MOST_PATHS = 512, NAME_SIZE = 120 };

/* The lock of stderr guards this table. */
static struct {
    char name[NAME_SIZE];
    size_t count;
} paths[MOST_PATHS];
static size_t distinct_paths;

static bool starts_with(const char *line, size_t size, const char *prefix)
{
    return size > strlen(prefix) && strncmp(line, prefix, strlen(prefix)) == 0;
}

static void count_path(const char *name, size_t length)
{
    if (distinct_paths == MOST_PATHS)
        abort();
    snprintf(paths[distinct_paths].name, NAME_SIZE, "%.*s", (int)length, name);
    paths[distinct_paths].count = 0;
    size_t k = 0;
    while (strcmp(paths[k].name, paths[distinct_paths].name) != 0)
        k++;
    paths[k].count++;
    distinct_paths += k == distinct_paths;
}

/* Counts a path, drops any other line of the trace, and passes on the rest, such as a failed assertion. */
static ssize_t filter_line(void *cookie, const char *line, size_t size)
{
    (void)cookie;
    if (starts_with(line, size, PATH_PREFIX))
        count_path(line + strlen(PATH_PREFIX), size - strlen(PATH_PREFIX "\n"));
    return starts_with(line, size, TRACE_PREFIX) ? (ssize_t)size : write(STDERR_FILENO, line, size);
}

void paths_record(void)
{
    setenv("IMPEL_TRACE", "1", true);
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = filter_line});
    setlinebuf(stderr);
}

void forget_paths(void)
{
    flockfile(stderr);
    distinct_paths = 0;
    funlockfile(stderr);
}

size_t path_count(const char *pattern)
{
    size_t count = 0;
    flockfile(stderr);
    for (size_t k = 0; k < distinct_paths; k++)
        count += fnmatch(pattern, paths[k].name, 0) == 0 ? paths[k].count : 0;
    funlockfile(stderr);
    return count;
}

void expect_path_at(const char *file, int line, const char *pattern, bool taken)
{
    if ((path_count(pattern) > 0) == taken)
        return;
    char list[1024] = "";
    for (size_t k = 0; k < distinct_paths; k++)
        snprintf(list + strlen(list), sizeof list - strlen(list), " \"%.200s\"", paths[k].name);
    fail_at(file, line, "the path \"%s\" %s; those taken were:%s", pattern, taken ? "did not run" : "ran", list);
}

size_t vector_bytes(void)
{
#ifdef __x86_64__
    const char *forced = getenv("IMPEL_CPU_LOOPS");
    if (forced && *forced)
        return !strcmp(forced, "avx512") ? 64 : !strcmp(forced, "avx2") ? 32 : 0;
    return __builtin_cpu_supports("avx512vbmi2") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 0;
#else
    return 0;
#endif
}
