/* Turns the options, or a preset, into a list of cases. */
#include "tests/bench/bench.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { ITEM_SIZE = 64, DEFAULT_MILLISECONDS = 100, GPU = VENUE_CUDA | VENUE_OTHER };

#define TYPED_ROWS "transform,reduce,scan,scan_by_key,reduce_by_key,copy_if,sort,histogram"
#define COMPILED_ROWS "transform,reduce,min_element..scan,scan_by_key..set_union,lower_bound,histogram"

/* A preset is all the parts with its name. */
static const struct {
    const char *name;
    selection part;
} presets[] = {
    {"headline", {"copy..nth_element", "u32", "10,16,20,max", EVERY, .milliseconds = 15}},
    {"types", {TYPED_ROWS, "u8,u64,f32,f64,rec16", "max", EVERY, .milliseconds = 15}},
    {"types", {"*_reproducible", "f32,f64", "max", EVERY, .milliseconds = 15}},
    {"extras", {TYPED_ROWS, "u32", "max", EVERY, 15, .misaligned = true}},
    {"extras", {"sort,sort_sorted..sort_equal", "u32", "max", EVERY, .milliseconds = 15}},
    {"extras", {"sort_zipf*", "f64,rec16", "max", VENUE_CPU, .milliseconds = 15}},
    {"extras", {"stable_sort_user*", "u32", "max", GPU, .milliseconds = 15}},
    {"extras", {"sort_narrow", "u32,u64", "max", GPU, .milliseconds = 15}},
    {"extras", {"staging", "u32", "20,26", GPU, .milliseconds = 15}},
    {"extras", {"transform,reduce,scan,copy_if,sort", "u32", "max", VENUE_THREADS, 15, .scaling = true}},
    {"extras", {COMPILED_ROWS, .venues = GPU, .compilation = true}},
    {"caches", {"copy..unique,sort", "u32", "12,16,20,22,max", VENUE_CPU, .milliseconds = 15}},
    {"sizes", {"reduce,scan,copy_if,sort", "u32", "10,12,14,16,18,20,22,24,26,max", EVERY, .milliseconds = 15}},
};

/* Moves the first item of the list to `item`; false at its end. */
static bool next_item(const char **list, char item[ITEM_SIZE])
{
    if (!*list)
        return false;
    const size_t length = strcspn(*list, ",");
    snprintf(item, ITEM_SIZE, "%.*s", (int)length, *list);
    *list = (*list)[length] ? *list + length + 1 : NULL;
    return true;
}

static uint64_t matching_rows(const char *pattern)
{
    uint64_t mask = 0;
    for (int i = 0; rows[i].name; i++)
        mask |= (uint64_t)!fnmatch(pattern, rows[i].name, 0) << i;
    if (!mask)
        refuse("unknown row", pattern);
    return mask;
}

static uint64_t row_mask(const char *list)
{
    uint64_t mask = 0;
    for (char item[ITEM_SIZE]; next_item(&list, item);) {
        char *dots = strstr(item, "..");
        if (dots)
            *dots = '\0';
        const uint64_t first = matching_rows(item);
        mask |=
            dots ? ~low_bits(__builtin_ctzll(first)) & low_bits(64 - __builtin_clzll(matching_rows(dots + 2))) : first;
    }
    return mask;
}

static element parse_type(const char *name)
{
    for (element type = 0; type < ELEMENT_COUNT; type++)
        if (!strcmp(name, element_name(type)))
            return type;
    refuse("unknown type", name);
}

static uint64_t size_mask(const char *list, int largest)
{
    uint64_t mask = 0;
    for (char item[ITEM_SIZE]; next_item(&list, item);) {
        const int log2 = strcmp(item, "max") ? parse_integer(item, "--sizes", MIN_LOG2, MAX_LOG2) : largest;
        mask |= (uint64_t)1 << log2;
    }
    return mask;
}

/* Adds the case. To show scaling, it also adds it at each power of two below its thread count. */
static void add_case(plan *p, bench_case c)
{
    const int most = c.threads;
    for (c.threads = c.scaling ? 1 : most;; c.threads = 2 * c.threads < most ? 2 * c.threads : most) {
        bench_case *longer = realloc(p->cases, (p->count + 1) * sizeof c);
        if (!longer)
            refuse("no memory for the cases of", c.row->name);
        p->cases = longer;
        p->cases[p->count++] = c;
        if (c.threads == most)
            return;
    }
}

static void add_part(plan *p, const options *o, unsigned venue, const selection *s)
{
    const int largest = o->largest ? o->largest : venue & GPU ? 28 : 26;
    const int milliseconds = o->chosen.milliseconds ? o->chosen.milliseconds
                             : s->milliseconds      ? s->milliseconds
                                                    : DEFAULT_MILLISECONDS;
    const uint64_t chosen = row_mask(s->rows ? s->rows : "*") & row_mask(o->chosen.rows ? o->chosen.rows : "*");
    uint64_t sizes = size_mask(s->sizes ? s->sizes : "16,20,max", largest);
    if (o->largest && sizes >> largest)
        sizes = (sizes & low_bits(largest)) | (uint64_t)1 << largest;

    bench_case c = {.threads = o->threads,
                    .seconds = 1e-3 * milliseconds,
                    .misaligned = s->misaligned,
                    .scaling = s->scaling,
                    .peers = o->peers && !s->scaling && !o->first_call,
                    .all_peers = o->all_peers};
    const char *types = s->types ? s->types : "u32";
    for (char item[ITEM_SIZE]; next_item(&types, item);) {
        c.type = parse_type(item);
        for (c.row = rows; c.row->name; c.row++) {
            const bool applies = c.row->types & BIT(c.type) && (c.row->what != TASK_STAGING || venue & GPU);
            for (c.log2 = MIN_LOG2; applies && chosen >> (c.row - rows) & 1 && c.log2 <= MAX_LOG2; c.log2++)
                if (sizes >> c.log2 & 1)
                    add_case(p, c);
        }
    }
}

plan make_plan(const options *o, unsigned venue)
{
    plan p = {0};
    bool known = !o->preset;
    if (!o->preset)
        add_part(&p, o, venue, &o->chosen);
    for (size_t i = 0; o->preset && i < sizeof presets / sizeof *presets; i++) {
        const selection *part = &presets[i].part;
        if (strcmp(o->preset, presets[i].name) != 0 || !(part->venues & venue))
            continue;
        known = true;
        if (!part->compilation)
            add_part(&p, o, venue, part);
        else if (!o->chosen.rows)
            p.compiled_rows = part->rows;
    }
    if (!known)
        refuse("unknown preset", o->preset);
    if (!p.count)
        refuse("nothing to run with these types on this backend among the rows", o->chosen.rows);
    return p;
}
