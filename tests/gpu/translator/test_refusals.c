/* What the translator cannot give C's meaning is refused by name and place, and no text makes it do anything else. */
#include "tests/gpu/emulated/forked.h"
#include "tests/gpu/translator/fuzz.h"
#include "tests/support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const unsigned char constructs[] = {
#include "tests/gpu/translator/constructs.txt.inc"
};

static const impel_host_compiler gcc = {.gcc = 12};

static void expect_refusal(const char *line, impel_host_compiler host, const char *message)
{
    char *output;
    ck_assert_msg(translate_line(line, host, &output) == IMPEL_E_COMPILE, "%.200s is accepted", line);
    ck_assert_msg(strstr(impel_last_error(), message), "%.200s gives: %s", line, impel_last_error());
    free(output);
}

static void expect_output(const char *line, const char *text)
{
    char *output;
    ck_assert_msg(translate_line(line, gcc, &output) == IMPEL_OK, "%.200s gives: %s", line, impel_last_error());
    ck_assert_msg(strstr(output, text), "%.200s gives:\n%.2000s", line, output);
    free(output);
}

static const char *const refusals[][2] = {
    {"return i - 3.0L;", "program.c:100: long double arithmetic"},
    {"return fabsl(i);", "program.c:100: 'fabsl' is long double arithmetic"},
    {"static int table[4]; @ return table[i];", "program.c:100: 'table' has static storage and is not const"},
    {"static int calls; return ++calls;", "'calls' has static storage"},
    {"static const char *names[] = {\"a\"}; @ return *names[0];", "'names' has static storage"},
    {"static const volatile int flag = 1; @ return flag;", "'flag' has static storage"},
    {"static int n; static int *const p = &n; @ return *p;", "shared.h:1: 'n' has static storage"},
    {"extern const int limit; @ return limit;", "'limit' has no initialiser"},
    {"return helper(i);", "'helper' is not declared in the shared text; if it is your own, put it in IMPEL_SHARED"},
    {"int helper(int); @ return helper(i);", "'helper' is a function that the shared text declares but does not"},
    {"\n# 41 \"sim.h\"\nstatic int helper(void) {\nreturn rand(); } @ return helper();", "sim.h:42: 'rand' is not"},
    {"struct s { lock_t lock; int n; }; @ return ((struct s *)bytes)->n;", "shared.h:1: 'lock_t' is not declared"},
    {"typedef float v4 __attribute__((vector_size(16))); @ v4 v; return 0;", "the attribute 'vector_size'"},
    {"void undo(int *p) { *p = 0; } @ int x __attribute__((cleanup(undo))); return 0;", "the attribute 'cleanup'"},
    {"#pragma scalar_storage_order big-endian\nstruct s { int n; }; @ return sizeof(struct s);", "a pragma above"},
    {"#pragma pack(pop, name)\nstruct s { int n; }; @ return sizeof(struct s);", "a pragma above"},
    {"void add(int *p) {\n#pragma omp atomic\n++*p; } @ add(&i); return i;", "shared.h:2: '#pragma omp atomic'"},
    {"int g(void) { return 1; } int g(void) { return 2; } @ return g();", "'g' is defined twice"},
    {"typedef int t; typedef long t; @ return sizeof(t);", "'t' is defined twice"},
    {"int a[i + 1]; a[0] = 1; return a[0];", "a variable-length array"},
    {"char a[1 << 20]; return a[i];", "too large for a thread"},
    {"_Atomic int n = 0; return n;", "_Atomic"},
    {"__asm__(\"nop\"); return i;", "inline assembly"},
    {"void *p = &&end; end: return i;", "the address of a label"},
    {"int inner(void) { return 1; } return inner();", "a nested function"},
    {"int sum(int n, ...) { return n; } @ return sum(1, 2);", "a variable number of arguments"},
    {"struct p { int x, y; } a = {1, 2}, b[] = {a, [0].x = 3}; return b->y;", "overrides part of a struct"},
    {"const struct n { const struct n *next; } ring = {&ring}; @ return !ring.next;", "points to itself"},
    {"return __builtin_constant_p(i);", "depends on the host's optimiser"},
    {"return printf(\"a\");", "printf has none on a GPU"},
    {"printf(\"%n\", &i); return 0;", "printf's %n"},
    {"printf(\"%*d\", i, i); return 0;", "a * in printf's format"},
    {"printf((const char *)bytes); return 0;", "must be a string literal"},
    {"if (i) fprintf(stderr, \"a\"); else exit(1); return 0;", "fprintf is supported only just before exit"},
    {"if (i) { fputs(\"a\", stderr); } exit(1);", "fputs is supported only just before exit"},
    {"_Static_assert(sizeof(int) == 2, \"\"); return 0;", "a static assertion does not hold"},
};

START_TEST(a_refusal_names_the_construct_and_its_place)
{
    for (size_t i = 0; i < LENGTH(refusals); i++)
        expect_refusal(refusals[i][0], gcc, refusals[i][1]);
    expect_refusal("struct { int a : 3; } s = {i}; return s.a;", (impel_host_compiler){.other_bit_fields = true},
                   "-funsigned-bitfields");
}
END_TEST

START_TEST(unused_text_cannot_fail_a_function)
{
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        const char *text = refusals[i][0], *separator = strstr(text, " @ ");
        char line[512];
        snprintf(line, sizeof line,
                 "%.*s\nint unused(void) { %s }\n` old(a) int a; { } int used(void) { return 77; }%s",
                 separator ? (int)(separator - text) : 0, text, separator ? separator + strlen(" @ ") : text,
                 " @ return used();");
        expect_output(line, "i32(77)");
    }
}
END_TEST

START_TEST(a_format_keeps_to_what_every_gpu_prints)
{
    expect_output("printf(\"%zu %hhd %-*.2lf%% %s\\n\", sizeof i, i, 8, 1.5f, \"a\"); return 0;",
                  "printf(\"%llu %d %-8.2f%% %s\\012\", ");
}
END_TEST

START_TEST(shared_text_may_repeat_the_types_of_the_c_library)
{
    expect_output("typedef struct { int quot; int rem; } div_t; typedef unsigned long size_t; @ "
                  "div_t d = div(i, 3); return d.rem + strlen(\"a\");",
                  "_div(status, ");
}
END_TEST

START_TEST(deep_nesting_is_refused_before_the_stack_ends)
{
    enum { DEPTH = 20000 };
    static const char *const patterns[][4] = {
        {"return ", "(", "i", ")"},   {"return ", "-", "i", " "},     {"return i", " + i", "", ""},
        {"", "{", "", "}"},           {"", "if (i) ; else ", "", ""}, {"int ", "(", "x", ")"},
        {"int ", "*", "x", ""},       {"int x = ", "{", "1", "}"},    {"", "struct {", "int x;", "} x;"},
        {"return ", "({", "1", ";})"}};
    for (size_t i = 0; i < LENGTH(patterns); i++) {
        char *line;
        size_t length;
        FILE *out = open_memstream(&line, &length);
        for (int part = 0; part < 4; part++)
            for (int k = 0; k < (part % 2 ? DEPTH : 1); k++)
                fprintf(out, "%s ", patterns[i][part]);
        fputs(";", out);
        fclose(out);
        expect_refusal(line, gcc, "too deeply nested");
        free(line);
    }
}
END_TEST

/* Returns a place in the text at which a word starts. */
static const char *some_word(uint64_t seed)
{
    const char *at = (const char *)constructs + noise(seed) % (sizeof constructs - 1);
    return at + strcspn(at, " \n");
}

/* Each text is a construct with a few of its words replaced by some from elsewhere. */
START_TEST(a_damaged_construct_gives_a_function_or_an_error)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        const char *cut = some_word(3 * seed), *start = cut, *inserted = some_word(3 * seed + 1);
        while (start > (const char *)constructs && start[-1] != '\n')
            start--;
        const size_t rest = strcspn(cut, "\n"), removed = noise(3 * seed + 2) % 8;
        char line[2048];
        snprintf(line, sizeof line, "%.*s%.*s%.*s", (int)(cut - start), start, (int)(seed % 12), inserted,
                 rest > removed ? (int)(rest - removed) : 0, rest > removed ? cut + removed : "");
        LLVMFuzzerTestOneInput((const uint8_t *)line, strlen(line));
    }
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("translator");
    tcase_add_test(tests, a_refusal_names_the_construct_and_its_place);
    tcase_add_test(tests, unused_text_cannot_fail_a_function);
    tcase_add_test(tests, a_format_keeps_to_what_every_gpu_prints);
    tcase_add_test(tests, shared_text_may_repeat_the_types_of_the_c_library);
    tcase_add_test(tests, deep_nesting_is_refused_before_the_stack_ends);
    tcase_add_test(tests, a_damaged_construct_gives_a_function_or_an_error);
    return run_forked("refusals of the translator", tests);
}
