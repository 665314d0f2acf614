/* Usage: PROGRAM ARCHITECTURE [optional]. It is built once for each vendor, with VENDOR_COMPILER naming its table. */
#include "tests/gpu/kernels/cases.h"
#include "tests/gpu/kernels/code_object.h"
#include "tests/gpu/kernels/target.h"
#include "tests/support/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const gpu_compiler VENDOR_COMPILER;

static const char *architecture;
static unsigned cases, failures;

static void fail(const char *call, const char *why)
{
    failures++;
    printf("%s: FAILED: %s\n%s\n", architecture, call, why);
}

bool takes_next_case(void)
{
    static int seen;
    const sampling sample = sample_setting();
    return seen++ % sample.period == sample.offset % sample.period;
}

void expect_kernel(const char *call, impel_status status)
{
    static unsigned before;
    cases++;
    if (status)
        fail(call, impel_last_error());
    else if (target_kernels() == before)
        fail(call, "it compiled no new kernel");
    before = target_kernels();
}

void expect_spills(size_t most, const char *call, impel_status status)
{
    const size_t spills = target_take_spills();
    char why[64];
    snprintf(why, sizeof why, "a kernel has %zu spills", spills);
    cases++;
    if (status || spills > most)
        fail(call, status ? impel_last_error() : why);
}

void expect_rejection(const char *call, impel_status status, const char *file, int line)
{
    char clang_style[256], nvrtc_style[256];
    snprintf(clang_style, sizeof clang_style, "%s:%d:", file, line);
    snprintf(nvrtc_style, sizeof nvrtc_style, "%s(%d)", file, line);
    cases++;
    if (status != IMPEL_E_COMPILE)
        fail(call, "the result is not IMPEL_E_COMPILE");
    else if (!strstr(impel_last_error(), clang_style) && !strstr(impel_last_error(), nvrtc_style))
        fail("the message lacks the function's file and line", impel_last_error());
}

/* This kernel holds more values than its bounds leave registers for. Returns false if that goes unseen. */
static bool sees_spills(void)
{
    static const char source[] = "extern \"C\" __global__ __launch_bounds__(1024) void impel_kernel(volatile int *x) {"
                                 "    int held[300];"
                                 "    _Pragma(\"unroll\") for (int k = 0; k < 300; k++) held[k] = x[k];"
                                 "    _Pragma(\"unroll\") for (int k = 0; k < 300; k++) x[k] = held[k];"
                                 "}";
    void *image = NULL;
    size_t size = 0;
    resources needs;
    const bool seen = !VENDOR_COMPILER.compile(source, architecture, &image, &size) &&
                      read_resources(image, size, &needs) && needs.spills;
    free(image);
    return seen;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    architecture = argv[1];
    impel_policy p;
    const impel_status status = target_open(&VENDOR_COMPILER, architecture, &p);
    if (status) {
        const bool skipped = status == IMPEL_E_UNAVAILABLE || (status == IMPEL_E_UNSUPPORTED && argc > 2);
        printf("%s: %s: %s\n", architecture, skipped ? "skipped" : "FAILED", impel_last_error());
        printf("%s: 0 passed, %d failed, %d skipped\n", architecture, !skipped, skipped);
        return !skipped;
    }
    compile_cases(p);
    target_take_spills();
    const bool skips = !sees_spills();
    if (skips)
        printf("%s: skipped: the tile shapes, since this compiler does not record its spills\n", architecture);
    else
        compile_shapes(p);
    printf("%s, ", architecture);
    if (sample_setting().period > 1)
        printf("sampling 1 case in %d, ", sample_setting().period);
    printf("%u kernels: %u passed, %u failed, %d skipped\n", target_kernels(), cases - failures, failures, skips);
    return failures != 0;
}
