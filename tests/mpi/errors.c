/* An error on one rank comes back on all, and the policy works afterwards. */
#include "tests/mpi/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 500 };

static bool is_last(const world *w)
{
    return w->rank == w->ranks - 1;
}

/* Returns the message of a failure on the last rank alone. It lasts until the next use. */
static const char *from_last(const world *w, const char *algorithm, const char *cause)
{
    static char words[200];
    if (w->ranks == 1)
        snprintf(words, sizeof words, "impel_%s: %s", algorithm, cause);
    else
        snprintf(words, sizeof words, "impel_%s: on rank %d: %s", algorithm, w->ranks - 1, cause);
    return words;
}

static void expect_in_step(const world *w, impel_policy p)
{
    uint64_t sum = 0;
    EXPECT_OK(impel_reduce(p, impel_constant(impel_val(w->rank), 2), impel_into(&sum), impel_val(0), impel_plus));
    EXPECT(sum == (uint64_t)w->ranks * (uint64_t)(w->ranks - 1));
}

TEST(a_bad_argument_on_one_rank_fails_all_and_writes_nothing)
{
    uint32_t out[N] = {0};
    size_t count = 99;
    const impel_range in = impel_constant(impel_val(1u), N);
    const impel_range short_on_last = impel_span(out, N - is_last(w));
    EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "inclusive_scan", "out: it has 499 elements"),
                 impel_inclusive_scan(w->all, in, short_on_last, impel_plus));
    EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "copy", "out"), impel_copy(w->all, in, short_on_last));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, from_last(w, "count", "in"),
                 impel_count(w->all, impel_span(is_last(w) ? NULL : out, N), impel_val(0), &count));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, from_last(w, "sort", "keys"),
                 impel_sort(w->all, is_last(w) ? in : impel_span(out, N), impel_less));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, from_last(w, "count", "policy"),
                 impel_count(is_last(w) ? impel_with_threads(w->all, -1) : w->all, in, impel_val(0), &count));
    EXPECT(count == 99 && impel_seq_reduce(out, N, 0u, IMPEL_SEQ_PLUS) == 0);
    expect_in_step(w, w->all);
}

TEST(a_bad_index_on_one_rank_fails_all)
{
    uint32_t source[N] = {0}, out[N];
    size_t index;
    const impel_range in = impel_permuted(impel_span(source, N), impel_counting(impel_val((int)is_last(w)), N));
    EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "copy", ""), impel_copy(w->all, in, impel_span(out, N)));
    EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "count", ""), impel_count(w->all, in, impel_val(0), &index));
    EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "inclusive_scan", ""),
                 impel_inclusive_scan(w->all, in, impel_span(out, N), impel_plus));
    expect_in_step(w, w->all);
}

TEST(ranks_that_disagree_get_an_error)
{
    if (w->ranks == 1) {
        expect_in_step(w, w->all);
        return;
    }
    uint64_t wide[2] = {0};
    uint32_t narrow[2] = {0};
    const impel_range keys = impel_span(narrow, 2);
    const char *differ = "differ in the algorithm, the types or the bins";
    EXPECT_ERROR(IMPEL_E_ARGUMENT, differ, impel_sort(w->all, is_last(w) ? impel_span(wide, 2) : keys, impel_less));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, differ,
                 is_last(w) ? impel_fill(w->all, keys, impel_val(0)) : impel_sort(w->all, keys, impel_less));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, differ,
                 impel_histogram(w->all, keys, impel_span(wide, 1 + is_last(w)), impel_val(0), impel_val(9)));
    expect_in_step(w, w->all);
}

IMPEL_FUNCTION(uint32_t, of_a_byte, (uint8_t i), { return i; });

TEST(lengths_are_checked_for_the_whole)
{
    const impel_status expected = w->ranks > 1 ? IMPEL_E_RANGE : IMPEL_OK;
    const impel_range half_of_all = impel_constant(impel_val(1), SIZE_MAX / 2 + 1);
    size_t index;
    EXPECT_ERROR(expected, "", impel_find(w->all, half_of_all, impel_val(1), &index));
    uint32_t out[200];
    EXPECT_ERROR(expected ? IMPEL_E_TYPE : IMPEL_OK, "", impel_tabulate(w->all, impel_span(out, 200), of_a_byte));
}

TEST(other_algorithms_are_refused)
{
    uint32_t data[4] = {4, 3, 3, 1}, out[8] = {0}, more[4] = {0};
    size_t count = 99;
    const impel_range in = impel_span(data, 4), to = impel_span(out, 8), map = impel_indices(4);
#define REFUSED(name, ...) EXPECT_ERROR(IMPEL_E_UNSUPPORTED, "impel_" #name ": ", impel_##name(w->all, __VA_ARGS__))
    REFUSED(reverse, in);
    REFUSED(reverse_copy, in, to);
    REFUSED(adjacent_difference, in, to, impel_minus);
    REFUSED(gather, map, in, to);
    REFUSED(scatter, in, map, to);
    REFUSED(shuffle, in, 1);
    REFUSED(copy_if, in, to, impel_identity, &count);
    REFUSED(unique_count, in, impel_equal_to, &count);
    REFUSED(partition, in, impel_identity, &count);
    REFUSED(reduce_by_key, in, in, to, impel_span(more, 4), impel_equal_to, impel_plus, &count);
    REFUSED(nth_element, in, 1, impel_less);
    REFUSED(top_k, in, impel_span(more, 2), impel_less);
    REFUSED(merge, in, in, to, impel_greater);
    REFUSED(lower_bound, in, in, to, impel_greater);
    EXPECT(count == 99 && data[0] == 4 && out[0] == 0 && more[0] == 0);
}

/* This is the slot of a local policy whose call number `countdown` fails. */
static impel_status fail_in_turn(impel_policy p, const char *algorithm, const impel_call *call)
{
    int *countdown = impel_state(p);
    return --*countdown ? impel_proceed(p, call) : impel_fail(IMPEL_E_DEVICE, "%s was made to fail", algorithm);
}

typedef struct fallible {
    uint32_t keys[N], values[N];
    bool lost; /* The ranks together no longer have every key, beside its value. */
} fallible;

static impel_status sort_pairs(impel_policy p, fallible *d)
{
    enum { PAIRS = 40 };
    uint64_t balance = 0;
    for (size_t i = 0; i < PAIRS; i++)
        balance += noise(d->keys[i]);
    const impel_status status =
        impel_sort_by_key(p, impel_span(d->keys, PAIRS), impel_span(d->values, PAIRS), impel_less);
    for (size_t i = 0; i < PAIRS; i++)
        balance -= noise(d->keys[i]) + (d->keys[i] != d->values[i]);
    MPI_Allreduce(MPI_IN_PLACE, &balance, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    d->lost = balance != 0;
    return status;
}

static impel_status scan_segments(impel_policy p, fallible *d)
{
    const impel_range keys = impel_constant(impel_val(0), N), values = impel_span(d->values, N);
    return impel_inclusive_scan_by_key(p, keys, values, values, impel_equal_to, impel_plus);
}

/* Fails each of the local calls of one rank in turn, until there are no more. */
static void fail_each_step(const world *w, impel_status (*call)(impel_policy p, fallible *d))
{
    static const impel_vtable failing = {IMPEL_VTABLE_INIT, .around = fail_in_turn};
    static int countdown;
    impel_policy local, all;
    EXPECT_OK(impel_register_system(NULL, w->local, &failing, &countdown, &local));
    EXPECT_OK(impel_mpi_open(MPI_COMM_WORLD, local, &all));
    int step = 0, first_loss = 0;
    for (impel_status status = IMPEL_E_DEVICE; status == IMPEL_E_DEVICE && step < 200;) {
        fallible data = {.lost = false};
        for (size_t i = 0; i < N; i++)
            data.keys[i] = data.values[i] = (uint32_t)noise(i + N * (size_t)w->rank);
        step++;
        countdown = w->rank == w->ranks / 2 ? step : -1;
        status = call(all, &data);
        first_loss = data.lost && !first_loss ? step : first_loss;
        if (w->rank == w->ranks / 2 && countdown > 0)
            EXPECT_OK(status);
        else if (status || w->rank == w->ranks / 2)
            EXPECT_ERROR(IMPEL_E_DEVICE, "was made to fail", status);
    }
    /* Only the copies back may lose keys. They end a sort, except that more than four runs are then sorted anew. */
    EXPECT(!first_loss || (first_loss >= step - 2 - (w->ranks > 4) && first_loss < step));
    int extremes[2] = {step, -step};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    EXPECT(step > 1 && step < 200 && extremes[0] == -extremes[1]);
    EXPECT_OK(impel_mpi_close(all));
}

TEST(a_failure_at_any_step_of_a_sort_reaches_all)
{
    fail_each_step(w, sort_pairs);
}

TEST(a_failure_at_any_step_of_a_scan_reaches_all)
{
    fail_each_step(w, scan_segments);
}

static impel_status passed_on(impel_policy p, const char *algorithm, const impel_call *call)
{
    (void)algorithm;
    return impel_proceed(p, call);
}

TEST(a_system_on_top_passes_errors_down)
{
    static const impel_vtable wrapping = {IMPEL_VTABLE_INIT, .around = passed_on};
    impel_policy top;
    size_t count = 0;
    EXPECT_OK(impel_register_system(NULL, w->all, &wrapping, NULL, &top));
    EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "count", "in"),
                 impel_count(top, impel_slice(impel_indices(3), is_last(w), 3), impel_val(0), &count));
    EXPECT_OK(impel_count(top, impel_indices(3), impel_val(0), &count));
    EXPECT(count == (size_t)w->ranks);
}

static impel_status outcome_of(impel_event *event)
{
    const impel_status status = impel_event_wait(event);
    impel_event_release(event);
    return status;
}

TEST(queued_calls_stay_in_order_and_fail_together)
{
    uint64_t sums[N], total = 0;
    impel_event *events[3];
    const impel_range ones = impel_constant(impel_val(1u), N), out = impel_span(sums, N);
    impel_inclusive_scan(impel_async(w->all, &events[0]), ones, out, impel_plus);
    impel_copy(impel_async(w->all, &events[1]), ones, impel_slice(out, 0, N - is_last(w)));
    impel_reduce(impel_async(w->all, &events[2]), out, impel_into(&total), impel_none, impel_maximum);

    int level;
    impel_stream *stream;
    MPI_Query_thread(&level);
    EXPECT_OK(impel_stream_new(w->local, &stream));
    const bool on_worker = !impel_stream_native(stream);
    impel_stream_free(stream);
    if (on_worker && level < MPI_THREAD_SERIALIZED) {
        for (size_t i = 0; i < LENGTH(events); i++)
            EXPECT_ERROR(IMPEL_E_UNSUPPORTED, "MPI_THREAD_SERIALIZED", outcome_of(events[i]));
    } else {
        EXPECT_OK(outcome_of(events[0]));
        EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "copy", "out"), outcome_of(events[1]));
        EXPECT_OK(outcome_of(events[2]));
        EXPECT(total == N * (uint64_t)w->ranks);
    }
    expect_in_step(w, w->all);
}

TEST(a_failed_event_on_one_rank_fails_all)
{
    uint32_t out[2] = {0};
    impel_event *before;
    impel_copy(impel_async(w->local, &before), impel_indices(2), impel_span(out, 2 - is_last(w)));
    EXPECT_ERROR(IMPEL_E_RANGE, from_last(w, "fill", "it follows a call that failed"),
                 impel_fill(impel_after(w->all, before), impel_span(out, 2), impel_val(7)));
    impel_event_release(before);
    EXPECT(out[0] == 0);
}

TEST(closing_waits_for_queued_calls)
{
    int level;
    uint64_t total = 0;
    MPI_Query_thread(&level);
    const impel_policy p = open_with_piece(impel_serial(), "");
    impel_reduce(impel_async(p, NULL), impel_constant(impel_val(1), 1000000), impel_into(&total), impel_none,
                 impel_plus);
    EXPECT_ERROR(level < MPI_THREAD_SERIALIZED ? IMPEL_E_UNSUPPORTED : IMPEL_OK, "", impel_mpi_close(p));
    EXPECT(total == (level < MPI_THREAD_SERIALIZED ? 0 : 1000000 * (uint64_t)w->ranks));
}

/* The CPU backends share their streams, so only a GPU's is another device's. */
TEST(a_stream_of_another_device_on_one_rank_fails_all)
{
    impel_stream *stream;
    EXPECT_OK(impel_stream_new(w->local, &stream));
    const impel_policy p = open_with_piece(impel_serial(), "");
    const impel_status status =
        impel_fill(impel_with_stream(p, is_last(w) ? stream : NULL), impel_discard(1), impel_val(0));
    if (impel_stream_native(stream))
        EXPECT_ERROR(IMPEL_E_ARGUMENT, from_last(w, "fill", "policy: its stream"), status);
    else
        EXPECT_OK(status);
    EXPECT_OK(impel_mpi_close(p));
    impel_stream_free(stream);
}

TEST(a_policy_with_another_state_is_refused)
{
    char state = 0;
    const impel_policy p = impel_with_state(w->all, &state);
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "not an open MPI policy", impel_fill(p, impel_discard(1), impel_val(0)));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "not an open MPI policy", impel_fill(p, impel_discard(1), impel_none));
}

TEST(opening_fails_on_all_ranks)
{
    impel_policy p;
    EXPECT_ERROR(IMPEL_E_ARGUMENT, from_last(w, "mpi_open", "local"),
                 impel_mpi_open(MPI_COMM_WORLD, is_last(w) ? impel_backend("nonesuch") : w->local, &p));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "policy", impel_fill(p, impel_discard(1), impel_val(0)));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "null", impel_mpi_open(MPI_COMM_WORLD, w->local, is_last(w) ? NULL : &p));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "an MPI policy itself", impel_mpi_open(MPI_COMM_WORLD, w->all, &p));
    impel_policy top;
    EXPECT_OK(impel_register_system(NULL, w->all, &(impel_vtable){IMPEL_VTABLE_INIT}, NULL, &top));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "on top of one", impel_mpi_open(MPI_COMM_WORLD, top, &p));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "MPI_COMM_NULL", impel_mpi_open(MPI_COMM_NULL, w->local, &p));
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "not an open MPI policy", impel_mpi_close(w->local));

    setenv("IMPEL_MPI_PIECE", is_last(w) ? "4k" : "4096", 1);
    EXPECT_ERROR(IMPEL_E_ARGUMENT, "IMPEL_MPI_PIECE is '4k'", impel_mpi_open(MPI_COMM_WORLD, w->local, &p));
    unsetenv("IMPEL_MPI_PIECE");
}
