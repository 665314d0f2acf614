/* What the examples share: error reports, a clock and a number parser. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <impel/impel.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Prints Impel's message and exits, unless `status` is IMPEL_OK. */
static inline void check(impel_status status)
{
    if (status) {
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, impel_last_error());
        exit(1);
    }
}

static inline double seconds_now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* A length written as 1000000, 1e6 or 2^20, up to 2^31. Exits if it is anything else. */
static inline size_t parse_size(const char *text)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt sets optarg anew for each option
    const bool power = !strncmp(text, "2^", 2);
    const char *digits = power ? text + 2 : text;
    char *end;
    const double value = strtod(digits, &end);
    const bool fits = power ? value >= 0 && value <= 31 : value >= 1 && value <= 2147483648.0;
    if (end == digits || *end || !fits || value > (double)(size_t)value) {
        fprintf(stderr, "%s: --size takes a whole number from 1 to 2^31, such as 1000000, 1e6 or 2^20, not '%s'\n",
                program_invocation_short_name, text);
        exit(2);
    }
    return power ? (size_t)1 << (int)value : (size_t)value;
}

#endif
