/* Scenarios that need a process of their own: its variables, its standard error or its exit. */
#ifndef IMPEL_TESTS_CHILD_H
#define IMPEL_TESTS_CHILD_H

#include <impel/impel.h>

#include <stdio.h>
#include <sys/types.h>

typedef struct scenario {
    const char *name;
    void (*body)(impel_policy p);
    struct scenario *next;
} scenario;

void scenario_add(scenario *s);

/* Defines code that a fresh copy of the test program runs on the backend under test. It may use expect.h and
 * buffers.h. */
#define SCENARIO(name)                                        \
    static void name##_body(impel_policy p);                  \
    static scenario name = {#name, name##_body, NULL};        \
    __attribute__((constructor)) static void name##_add(void) \
    {                                                         \
        scenario_add(&name);                                  \
    }                                                         \
    static void name##_body(impel_policy p __attribute__((unused)))

typedef struct child {
    pid_t id;
    FILE *output;
} child;

/* Starts the scenario with these "NAME=value" variables, up to a NULL, in place of any inherited ones. IMPEL_TRACE is
 * not inherited. */
__attribute__((sentinel)) child child_start(const scenario *s, ...);

/* Waits for the child, which must exit with 0, and returns all that it printed. */
const char *child_finish(child c);

#define run_child(...) child_finish(child_start(__VA_ARGS__, NULL))

/* Returns how often `word` stands in `text`. */
size_t occurrences(const char *text, const char *word);

int child_main(const char *name, const char *backend);

/* This is null unless the program runs under AddressSanitizer. */
extern void address_sanitizer(void) __asm__("__asan_init") __attribute__((weak));

#endif
