/* The table on standard output, and the CSV file with one line for each contestant and row. */
#include "bench.h"

void report_begin(const report *r)
{
    printf("%s: %s", impel_policy_name(r->policy), impel_device_name(r->policy));
    if (r->threads)
        printf(" (--threads %d)", r->threads);
    printf("\nMedian time of a finished, warm call in microseconds.%s\n\n",
           r->count > 1 ? " In brackets, the peer's time over Impel's; * was timed once." : "");
    printf("%-15s %-4s %-5s %11s", "row", "type", "n", "impel");
    for (int i = 1; i < r->count; i++)
        printf(" %18s", r->field[i]->name);
    printf("%s %12s\n", r->count > 1 ? "  vs best" : "", "scratch (kB)");
    if (r->csv)
        fputs("backend,device,threads,row,type,log2_n,contestant,microseconds,samples,ratio,scratch_bytes,check\n",
              r->csv);
}

static void print_peer(const timing *peer, const timing *impel)
{
    char cell[64];
    if (!peer->samples)
        snprintf(cell, sizeof cell, "%s", peer->failed ? "FAILED" : "-");
    else if (!impel->samples)
        snprintf(cell, sizeof cell, "%.1f", 1e6 * peer->seconds);
    else
        snprintf(cell, sizeof cell, "%s%.1f (%.2f)", peer->samples == 1 ? "*" : "", 1e6 * peer->seconds,
                 peer->seconds / impel->seconds);
    printf(" %18s", cell);
}

static void write_csv(const report *r, const workload *w, const row *which, const timing *times, size_t scratch)
{
    for (int i = 0; i < r->count; i++) {
        const timing *t = &times[i];
        if (!t->samples && !t->failed)
            continue;
        fprintf(r->csv, "%s,\"%s\",%d,%s,%s,%d,%s,", impel_policy_name(r->policy), impel_device_name(r->policy),
                r->threads, which->name, element_name(w->type), w->log2, r->field[i]->name);
        if (t->samples)
            fprintf(r->csv, "%.3f", 1e6 * t->seconds);
        fprintf(r->csv, ",%d,", t->samples);
        if (t->samples && times[0].samples)
            fprintf(r->csv, "%.3f", t->seconds / times[0].seconds);
        fputc(',', r->csv);
        if (i == 0 && scratch != SIZE_MAX)
            fprintf(r->csv, "%zu", scratch);
        fprintf(r->csv, ",%s\n", t->failed ? "failed" : "ok");
    }
    fflush(r->csv);
}

void report_row(const report *r, const workload *w, const row *which, const timing *times, size_t scratch)
{
    printf("%-15s %-4s 2^%-3d", which->name, element_name(w->type), w->log2);
    if (times[0].samples)
        printf(" %11.2f", 1e6 * times[0].seconds);
    else
        printf(" %11s", "FAILED");
    const timing *best = NULL;
    for (int i = 1; i < r->count; i++) {
        print_peer(&times[i], &times[0]);
        if (times[i].samples && (!best || times[i].seconds < best->seconds))
            best = &times[i];
    }
    if (best && times[0].samples)
        printf(" %8.2f", best->seconds / times[0].seconds);
    else if (r->count > 1)
        printf(" %8s", "-");
    if (scratch == SIZE_MAX)
        printf(" %12s\n", "FAILED");
    else
        printf(" %12.1f\n", (double)scratch / 1e3);
    fflush(stdout);
    if (r->csv)
        write_csv(r, w, which, times, scratch);
}
