/* Times whole programs beside hand-written ones. Exits with 1 if any side fails or gives a wrong result. */
#include "tests/bench/harness.h"
#include "tests/bench/programs/instance.h"

#include <fnmatch.h>
#include <getopt.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PROGRAMS = 64, MAX_SIDES = 256, MAX_ITEMS = 32, NAME_SIZE = 64, SMALLEST_LOG2 = 10 };

typedef struct side {
    contestant who; /* It comes first, so that a pointer to it points to the side. */
    const char *program_name;
    side_function *run;
    bool is_limit;
} side;

static program programs[MAX_PROGRAMS];
static side sides[MAX_SIDES];
static int program_count, side_count;

bool enter_program(program p)
{
    if (program_count == MAX_PROGRAMS)
        refuse("too many programs at", p.name);
    programs[program_count++] = p;
    return true;
}

bool enter_side(const char *program_name, const char *name, unsigned venues, side_function *run)
{
    if (side_count == MAX_SIDES)
        refuse("too many sides at", name);
    sides[side_count++] = (side){{.name = name, .venues = venues}, program_name, run, false};
    return true;
}

bool enter_limit(const char *program_name, const char *name, unsigned venues, side_function *run)
{
    enter_side(program_name, name, venues, run);
    return sides[side_count - 1].is_limit = true;
}

static bool takes_part(const side *s, const program *p)
{
    return !s->program_name || !strcmp(s->program_name, p->name);
}

static const side *side_named(const program *p, const char *name)
{
    for (const side *s = sides; s < sides + side_count; s++)
        if (takes_part(s, p) && !strcmp(s->who.name, name))
            return s;
    refuse("Impel's side or the OpenMP side is missing from", p->name);
}

static standings field_of(const program *p, unsigned venue)
{
    const side *impel = side_named(p, "impel");
    standings o = {.field = {{.who = &impel->who}}, .count = 1, .scratch = SIZE_MAX};
    for (const side *s = sides; s < sides + side_count; s++)
        if (s != impel && takes_part(s, p) && s->who.venues & venue) {
            if (o.count == MAX_FIELD)
                refuse("too many sides for", p->name);
            o.field[o.count++].who = &s->who;
        }
    return o;
}

typedef struct list {
    const char *items[MAX_ITEMS];
    int count;
} list;

typedef struct options {
    list patterns, sizes, backends;
    const char *csv;
    int threads, milliseconds;
} options;

static list split(char *text)
{
    list l = {0};
    for (char *item; (item = strsep(&text, ","));) {
        if (l.count == MAX_ITEMS)
            refuse("too many items at", item);
        l.items[l.count++] = item;
    }
    return l;
}

static int variant_count(const program *p)
{
    int count = 1;
    while (count < MAX_VARIANTS && p->variants[count].name)
        count++;
    return count;
}

static const char *row_name(const program *p, int v, char name[NAME_SIZE])
{
    const char *suffix = p->variants[v].name;
    snprintf(name, NAME_SIZE, "%s%s%s", p->name, suffix ? "_" : "", suffix ? suffix : "");
    return name;
}

static bool matches(const char *pattern, const program *p, int v)
{
    char name[NAME_SIZE];
    return !fnmatch(pattern, p->name, 0) || !fnmatch(pattern, row_name(p, v, name), 0);
}

static bool matches_any_program(const char *pattern)
{
    for (const program *p = programs; p < programs + program_count; p++)
        for (int v = 0; v < variant_count(p); v++)
            if (matches(pattern, p, v))
                return true;
    return false;
}

static bool is_chosen(const options *o, const program *p, int v)
{
    for (int i = 0; i < o->patterns.count; i++)
        if (matches(o->patterns.items[i], p, v))
            return true;
    return !o->patterns.count;
}

static void print_help(void)
{
    printf("usage: programs [OPTION]...\n"
           "Times whole programs beside hand-written ones, and checks every result.\n\n"
           "  --programs LIST  names, or patterns such as 'tpch*'; default: all\n"
           "  --sizes LIST     log2 of each size; default: the program's own\n"
           "  --on LIST        backends; default: serial, openmp and the best GPU\n"
           "  --threads N      for the openmp backend and its peer; default: all processors\n"
           "  --time MS        timed calls for each side; default: 50\n"
           "  --csv FILE       also append the results there\n\n"
           "A LIST is separated by commas.\nPrograms:");
    char name[NAME_SIZE];
    for (const program *p = programs; p < programs + program_count; p++)
        for (int v = 0; v < variant_count(p); v++)
            printf(" %s", row_name(p, v, name));
    putchar('\n');
}

static options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"programs", required_argument, NULL, 'p'}, {"sizes", required_argument, NULL, 's'},
        {"on", required_argument, NULL, 'o'},       {"threads", required_argument, NULL, 't'},
        {"time", required_argument, NULL, 'm'},     {"csv", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},           {0}};
    options o = {.threads = processor_count(), .milliseconds = 50};
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        if (letter == 'p' || letter == 's' || letter == 'o')
            *(letter == 'p' ? &o.patterns : letter == 's' ? &o.sizes : &o.backends) = split(optarg);
        else if (letter == 't')
            o.threads = parse_integer(optarg, "--threads", 1, 4096);
        else if (letter == 'm')
            o.milliseconds = parse_integer(optarg, "--time", 1, 60000);
        else if (letter == 'c')
            o.csv = optarg;
        else if (letter == 'h') {
            print_help();
            exit(0);
        } else
            exit(2);
    if (optind < argc)
        refuse("unexpected argument", argv[optind]);
    for (int i = 0; i < o.patterns.count; i++)
        if (!matches_any_program(o.patterns.items[i]))
            refuse("no program matches", o.patterns.items[i]);
    if (!o.backends.count) {
        const impel_policy best = impel_device();
        o.backends = (list){{"serial", "openmp", impel_policy_name(best)}, venue_of(best) & VENUE_CPU ? 2 : 3};
    }
    return o;
}

/* A lone thread's own time leaves out whatever else the machine is doing. */
static double read_clock(bool one_thread)
{
    struct timespec t;
    if (!one_thread || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t))
        return now();
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static const char *call(const void *context, const contestant *who, bool checked, double *seconds)
{
    instance *d = *(instance *const *)context;
    const side *s = (const side *)who;
    checked &= !s->is_limit;
    if (checked)
        instance_spoil(d);
    const double start = read_clock(d->threads == 1);
    const char *error = s->run(d);
    *seconds = read_clock(d->threads == 1) - start;
    return error || !checked ? error : instance_difference(d);
}

static bool run_case(const options *o, const report *r, const program *p, int v, int log2)
{
    const unsigned venue = venue_of(r->policy);
    omp_set_num_threads(processor_count());
    instance d = instance_new(p, (size_t)1 << log2, p->variants[v].parameter, side_named(p, "openmp")->run);
    d.memory->impel = side_named(p, "impel")->run;
    d.threads = r->threads;
    if (venue & VENUE_CPU) {
        d.policy = impel_with_threads(r->policy, r->threads);
        omp_set_num_threads(r->threads);
    } else
        instance_move(&d, r->policy);

    standings result = field_of(p, venue);
    time_contest(&(contest){venue, &(instance *){&d}, NULL, call}, 1e-3 * o->milliseconds, &result);
    instance_free(&d);
    char name[NAME_SIZE];
    report_line(r, &(label){row_name(p, v, name), "mixed", "program", log2}, &result);
    bool good = true;
    for (int i = 0; i < result.count; i++)
        good &= !result.field[i].failed;
    return good;
}

static bool run_on(const options *o, const char *backend, FILE *csv)
{
    report r = {.policy = impel_backend(backend), .csv = csv};
    require(impel_policy_status(r.policy));
    const unsigned venue = venue_of(r.policy);
    r.threads = venue == VENUE_THREADS ? o->threads : venue == VENUE_SERIAL;
    report_begin(&r);
    bool good = true;
    for (const program *p = programs; p < programs + program_count; p++)
        for (int v = 0; v < variant_count(p); v++) {
            if (!is_chosen(o, p, v))
                continue;
            if (!o->sizes.count && r.threads && p->cached_log2)
                good &= run_case(o, &r, p, v, p->cached_log2);
            const int usual = r.threads ? p->cpu_log2 : p->gpu_log2;
            if (!o->sizes.count && usual)
                good &= run_case(o, &r, p, v, usual);
            for (int i = 0; i < o->sizes.count; i++)
                good &= run_case(o, &r, p, v, parse_integer(o->sizes.items[i], "--sizes", SMALLEST_LOG2, MAX_LOG2));
        }
    require(impel_trim(r.policy));
    putchar('\n');
    return good;
}

int main(int argc, char **argv)
{
    const double start = now();
    const options o = parse_options(argc, argv);
    FILE *csv = open_csv(o.csv);
    bool good = true;
    for (int i = 0; i < o.backends.count; i++)
        good &= run_on(&o, o.backends.items[i], csv);
    close_csv(csv, o.csv);
    printf("%s, in %.1f s.\n", good ? "Every result was right" : "Some calls FAILED", now() - start);
    return !good;
}
