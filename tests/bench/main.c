/* Times Impel beside its peers. Exits with 1 if any call fails or gives a wrong result. */
#include "tests/bench/bench.h"

#include <stdlib.h>

/* On a CPU, the peers of a long case are first tried at this length, since the slowest would take minutes. */
enum { TRIAL_LOG2 = 20, LONGEST_UNTRIED = 22 };

enum { VARIANT_SIZE = 64 };

static bool is_trial_of(const bench_case *trial, const bench_case *c)
{
    return trial->row == c->row && trial->type == c->type && trial->peers == c->peers && trial->log2 >= TRIAL_LOG2 &&
           trial->log2 <= LONGEST_UNTRIED;
}

static standings run_trial(workload *w, bench_case *trial)
{
    trial->log2 = TRIAL_LOG2;
    require(workload_load(w, trial));
    standings o = field_of(trial, w->venue);
    const expectation e = expect(w);
    measure(w, &e, 0, &o);
    return o;
}

/* The case before may serve as the trial. */
static standings choose_field(workload *w, const bench_case *c, const bench_case *before,
                              const standings *its_standings)
{
    standings o = field_of(c, w->venue);
    if (w->venue & VENUE_CPU && c->log2 > LONGEST_UNTRIED && o.count > 2 && !c->all_peers) {
        const bool tried = before && is_trial_of(before, c);
        bench_case trial = tried ? *before : *c;
        const standings result = tried ? *its_standings : run_trial(w, &trial);
        leave_out_hopeless(&o, &result, 1 << (c->log2 - trial.log2));
    }
    return o;
}

static bool run_case(workload *w, const bench_case *c, bool first_call, standings *o)
{
    require(workload_load(w, c));
    const expectation e = expect(w);
    if (first_call)
        measure_first_call(w, &e, o);
    else
        measure(w, &e, c->seconds, o);
    if (!first_call && !c->scaling && !o->field[0].failed) {
        o->scratch = peak_scratch(w, &e);
        o->field[0].failed = o->scratch == SIZE_MAX;
    }
    bool good = true;
    for (int i = 0; i < o->count; i++)
        good &= !o->field[i].failed;
    return good;
}

static void report_case(const report *r, const bench_case *c, const standings *o)
{
    char variant[VARIANT_SIZE];
    if (c->scaling)
        snprintf(variant, sizeof variant, "threads=%d%s", c->threads, c->misaligned ? " misaligned" : "");
    else
        snprintf(variant, sizeof variant, "%s", r->first_call ? r->first_call : c->misaligned ? "misaligned" : "");
    report_line(r, &(label){c->row->name, element_name(c->type), variant, c->log2}, o);
}

static bool run_plan(const plan *p, const report *r, unsigned venue)
{
    if (!(venue & VENUE_CPU) && !r->first_call)
        compile_ahead(p, r->policy, venue);
    workload w = {.backend = r->policy, .venue = venue};
    standings o = {0};
    bool good = true;
    for (size_t i = 0; i < p->count; i++) {
        o = choose_field(&w, &p->cases[i], i ? &p->cases[i - 1] : NULL, &o);
        good &= run_case(&w, &p->cases[i], r->first_call, &o);
        report_case(r, &p->cases[i], &o);
    }
    workload_free(&w);
    require(impel_trim(r->policy));
    return good;
}

int main(int argc, char **argv)
{
    const double start = now();
    options o = parse_options(argc, argv);
    report r = {.policy = o.backend ? impel_backend(o.backend) : impel_device(), .first_call = o.first_call};
    require(impel_policy_status(r.policy));
    const unsigned venue = venue_of(r.policy);
    o.threads = venue != VENUE_THREADS ? 1 : o.threads ? o.threads : processor_count();
    r.threads = venue & VENUE_CPU ? o.threads : 0;
    const plan p = make_plan(&o, venue);
    r.csv = open_csv(o.csv);

    report_begin(&r);
    bool good = run_plan(&p, &r, venue);
    free(p.cases);
    close_csv(r.csv, o.csv);
    if (p.compiled_rows)
        good &= time_compilation(&o, p.compiled_rows);
    printf("\n%s, in %.1f s.\n", good ? "Every result was right" : "Some calls FAILED", now() - start);
    return !good;
}
