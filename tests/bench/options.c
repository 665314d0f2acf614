/* The command line, and the rows that it selects from. */
#include "bench.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const row rows[] = {
    {"copy", TASK_COPY, false},
    {"transform", TASK_TRANSFORM, false},
    {"transform_user", TASK_TRANSFORM, true},
    {"reduce", TASK_REDUCE, false},
    {"reduce_user", TASK_REDUCE, true},
    {"scan", TASK_SCAN, false},
    {"scan_user", TASK_SCAN, true},
    {"scan_by_key", TASK_SCAN_BY_KEY, false},
    {"find", TASK_FIND, false},
    {"scatter", TASK_SCATTER, false},
    {"copy_if", TASK_COPY_IF, false},
};
enum { ROW_COUNT = sizeof rows / sizeof *rows };

static void print_help(void)
{
    puts("usage: bench [OPTION]...\n"
         "Times Impel beside the peers that it was built with, and checks every result.\n\n"
         "  --backend NAME  default: the best GPU, else the best CPU backend\n"
         "  --rows LIST     default: all\n"
         "  --sizes LIST    log2 of each length; default: 16,20,28 on CUDA, else 16,20,26\n"
         "  --type LIST     default: u32\n"
         "  --threads N     for Impel and the CPU peers; default: all processors\n"
         "  --time MS       timed calls for each contestant and row; default: 100\n"
         "  --no-peers      time Impel alone\n"
         "  --csv FILE      also write the results there\n\n"
         "A LIST is separated by commas. Rows that end in _user pass an IMPEL_FUNCTION in place of a built-in.");
    printf("Rows:");
    for (int i = 0; i < ROW_COUNT; i++)
        printf(" %s", rows[i].name);
    printf("\nTypes:");
    for (element type = 0; type < ELEMENT_COUNT; type++)
        printf(" %s", element_name(type));
    putchar('\n');
}

static _Noreturn void refuse(const char *complaint, const char *text)
{
    fprintf(stderr, "bench: %s '%s'; see --help\n", complaint, text);
    exit(2);
}

static int parse_integer(const char *text, const char *option, int least, int most)
{
    char *end;
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): getopt sets optarg anew for each option
    const long value = strtol(text, &end, 10);
    if (end == text || *end || value < least || value > most) {
        fprintf(stderr, "bench: %s takes whole numbers from %d to %d, not '%s'\n", option, least, most, text);
        exit(2);
    }
    return (int)value;
}

static const row *parse_row(const char *name)
{
    for (int i = 0; i < ROW_COUNT; i++)
        if (!strcmp(name, rows[i].name))
            return &rows[i];
    refuse("unknown row", name);
}

static element parse_type(const char *name)
{
    for (element type = 0; type < ELEMENT_COUNT; type++)
        if (!strcmp(name, element_name(type)))
            return type;
    refuse("unknown type", name);
}

static int next_slot(int *count, const char *item)
{
    if (*count == MAX_LIST)
        refuse("the list is too long at", item);
    return (*count)++;
}

options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"backend", required_argument, NULL, 'b'}, {"rows", required_argument, NULL, 'r'},
        {"sizes", required_argument, NULL, 's'},   {"type", required_argument, NULL, 'y'},
        {"threads", required_argument, NULL, 't'}, {"time", required_argument, NULL, 'm'},
        {"no-peers", no_argument, NULL, 'n'},      {"csv", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},          {0}};
    options o = {.seconds = 0.1, .peers = true};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        char *list = optarg, *item;
        switch (letter) {
        case 'b':
            o.backend = optarg;
            break;
        case 'r':
            while ((item = strsep(&list, ",")))
                o.rows[next_slot(&o.row_count, item)] = parse_row(item);
            break;
        case 's':
            while ((item = strsep(&list, ",")))
                o.sizes[next_slot(&o.size_count, item)] = parse_integer(item, "--sizes", 0, MAX_LOG2);
            break;
        case 'y':
            while ((item = strsep(&list, ",")))
                o.types[next_slot(&o.type_count, item)] = parse_type(item);
            break;
        case 't':
            o.threads = parse_integer(optarg, "--threads", 1, 4096);
            break;
        case 'm':
            o.seconds = 1e-3 * parse_integer(optarg, "--time", 1, 60000);
            break;
        case 'n':
            o.peers = false;
            break;
        case 'c':
            o.csv = optarg;
            break;
        case 'h':
            print_help();
            exit(0);
        default:
            exit(2);
        }
    }
    if (optind < argc)
        refuse("unexpected argument", argv[optind]);
    if (!o.row_count)
        for (; o.row_count < ROW_COUNT; o.row_count++)
            o.rows[o.row_count] = &rows[o.row_count];
    if (!o.type_count)
        o.types[o.type_count++] = ELEMENT_u32;
    return o;
}
