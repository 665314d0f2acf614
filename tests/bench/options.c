/* This reads the command line. */
#include "tests/bench/bench.h"

#include <getopt.h>
#include <stdlib.h>

static void print_help(void)
{
    puts("usage: bench [OPTION]...\n"
         "Times Impel beside the peers that it was built with, and checks every result.\n\n"
         "  --backend NAME     default: the best GPU, else the best CPU backend\n"
         "  --preset NAME      headline, types, extras, caches or sizes; --rows keeps a part of it\n"
         "  --rows LIST        default: all\n"
         "  --sizes LIST       log2 of each length, or max; default: 16,20,max\n"
         "  --largest N        log2 of max, which no length exceeds; default: 28 on a GPU, else 26\n"
         "  --type LIST        default: u32; a row runs on the types that it has\n"
         "  --misaligned       start every array one element past an aligned address\n"
         "  --threads N        for Impel and the CPU peers; default: all processors\n"
         "  --scaling          time Impel alone on 1, 2, 4, ... of those threads\n"
         "  --time MS          timed calls for each contestant and row; default: 100\n"
         "  --no-peers         time Impel alone\n"
         "  --all-peers        also time the peers that are far behind on a shorter input\n"
         "  --first-call NAME  time only Impel's first call, and report it under that name\n"
         "  --csv FILE         also append the results there\n\n"
         "A LIST is separated by commas. A row may be a pattern such as 'set_*', or FIRST..LAST.");
    printf("Rows:");
    for (const row *r = rows; r->name; r++)
        printf(" %s", r->name);
    printf("\nTypes:");
    for (element type = 0; type < ELEMENT_COUNT; type++)
        printf(" %s", element_name(type));
    putchar('\n');
}

options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"backend", required_argument, NULL, 'b'},
                                          {"preset", required_argument, NULL, 'p'},
                                          {"rows", required_argument, NULL, 'r'},
                                          {"sizes", required_argument, NULL, 's'},
                                          {"largest", required_argument, NULL, 'l'},
                                          {"type", required_argument, NULL, 'y'},
                                          {"misaligned", no_argument, NULL, 'a'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"scaling", no_argument, NULL, 'g'},
                                          {"time", required_argument, NULL, 'm'},
                                          {"no-peers", no_argument, NULL, 'n'},
                                          {"all-peers", no_argument, NULL, 'e'},
                                          {"first-call", required_argument, NULL, 'f'},
                                          {"csv", required_argument, NULL, 'c'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    options o = {.peers = true};
    selection *s = &o.chosen;
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        switch (letter) {
        case 'b':
            o.backend = optarg;
            break;
        case 'p':
            o.preset = optarg;
            break;
        case 'r':
            s->rows = optarg;
            break;
        case 's':
            s->sizes = optarg;
            break;
        case 'l':
            o.largest = parse_integer(optarg, "--largest", MIN_LOG2, MAX_LOG2);
            break;
        case 'y':
            s->types = optarg;
            break;
        case 'a':
            s->misaligned = true;
            break;
        case 't':
            o.threads = parse_integer(optarg, "--threads", 1, 4096);
            break;
        case 'g':
            s->scaling = true;
            break;
        case 'm':
            s->milliseconds = parse_integer(optarg, "--time", 1, 60000);
            break;
        case 'n':
            o.peers = false;
            break;
        case 'e':
            o.all_peers = true;
            break;
        case 'f':
            o.first_call = optarg;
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
    if (optind < argc)
        refuse("unexpected argument", argv[optind]);
    if (o.preset && (s->sizes || s->types || s->misaligned || s->scaling))
        refuse("sizes, types, alignment and scaling are fixed by the preset", o.preset);
    return o;
}
