/* Times Impel beside its peers. Exits with 1 if any call fails or gives a wrong result. */
#include "bench.h"

#include <errno.h>
#include <string.h>

static unsigned venue_of(impel_policy policy)
{
    const char *name = impel_policy_name(policy);
    return !strcmp(name, "serial")   ? VENUE_SERIAL
           : !strcmp(name, "openmp") ? VENUE_THREADS
           : !strcmp(name, "cuda")   ? VENUE_CUDA
                                     : VENUE_OTHER;
}

static void enter_peers(report *r, unsigned venue)
{
    const contestant *const peers[] = {&thrust_serial_peer, &thrust_openmp_peer, &thrust_tbb_peer, &parallel_stl_peer,
                                       &memcpy_peer,        &thrust_cuda_peer,   &cub_peer,        &cuda_memcpy_peer};
    for (size_t i = 0; i < sizeof peers / sizeof *peers; i++)
        if (peers[i] && peers[i]->venues & venue)
            r->field[r->count++] = peers[i];
}

static bool run_rows(const options *o, const report *r, workload *w)
{
    bool good = true;
    for (int i = 0; i < o->row_count; i++) {
        const problem p = workload_problem(w, o->rows[i], r->threads);
        timing times[MAX_CONTESTANTS];
        measure(w, &p, r->field, r->count, o->seconds, times);
        const size_t scratch = times[0].failed ? SIZE_MAX : peak_scratch(w, &p);
        report_row(r, w, o->rows[i], times, scratch);
        good &= scratch != SIZE_MAX;
        for (int k = 0; k < r->count; k++)
            good &= !times[k].failed;
    }
    return good;
}

int main(int argc, char **argv)
{
    options o = parse_options(argc, argv);
    report r = {.field = {&impel_contestant}, .count = 1};
    r.policy = o.backend ? impel_backend(o.backend) : impel_device();
    require(impel_policy_status(r.policy));
    const unsigned venue = venue_of(r.policy);
    if (venue == VENUE_THREADS) {
        r.threads = o.threads ? o.threads : processor_count();
        r.policy = impel_with_threads(r.policy, r.threads);
    }
    if (o.peers)
        enter_peers(&r, venue);
    if (!o.size_count) {
        o.sizes[o.size_count++] = 16;
        o.sizes[o.size_count++] = 20;
        o.sizes[o.size_count++] = venue == VENUE_CUDA ? 28 : 26;
    }
    if (o.csv && !(r.csv = fopen(o.csv, "w"))) {
        fprintf(stderr, "bench: %s: %s\n", o.csv, strerror(errno));
        return 1;
    }

    report_begin(&r);
    bool good = true;
    for (int t = 0; t < o.type_count; t++)
        for (int s = 0; s < o.size_count; s++) {
            workload w = workload_new(r.policy, venue, o.types[t], o.sizes[s]);
            good &= run_rows(&o, &r, &w);
            workload_free(&w);
        }
    if (r.csv && (ferror(r.csv) || fclose(r.csv))) {
        fprintf(stderr, "bench: %s could not be written\n", o.csv);
        return 1;
    }
    return !good;
}
