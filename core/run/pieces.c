#include "core/run/pieces.h"

#include "core/plan/piece.h"
#include "core/run/contracts.h"
#include "core/run/execute.h"
#include "core/run/staging.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_LENGTH = 1024,    /* No call starts with shorter pieces. */
    MOST_BYTES = 256 << 20, /* The time of a piece with this much is that of its transfers. */
    SPARE_BYTES = 16 << 10  /* These are for alignment, and for the state of short kernels. */
};

/* All pieces take their scratch from one block. So once a piece has changed data, no one else can take the memory that
 * the later ones need. */
typedef struct pieces {
    policy settings;
    const char *algorithm;
    const void *arguments;
    plan *work;
    plan *whole; /* This copy of `work` points into it, so it serves only to restore it. */
    progress progress;
    size_t length; /* It is the granule times a power of two. */
    size_t granule;
    allocation *block;
    size_t block_size;
    size_t used;
} pieces;

static void *take_from_block(void *context, size_t size, size_t alignment, void *stream)
{
    (void)stream;
    pieces *s = context;
    const size_t at = align_up(s->used, alignment);
    if (at > s->block_size || size > s->block_size - at)
        return NULL;
    s->used = at + size;
    return (char *)s->block->data + at;
}

static void leave_in_block(void *context, void *memory, size_t size, void *stream)
{
    (void)context, (void)memory, (void)size, (void)stream;
}

#define ENDING SIZE_MAX

/* Makes the plan that of the next piece, or of the ending. */
static void replan(pieces *s, progress *g, size_t length)
{
    memcpy(s->work, s->whole, offsetof(plan, scratch));
    if (length != ENDING)
        plan_piece(s->work, g, length, s->arguments);
    else
        plan_ending(s->work, g);
    assert_contracts(s->work);
}

/* Choosing a length */

/* Returns the bytes of the plan's temporaries and staged memory, or 0 if there is no telling. */
static size_t measure(const pieces *s)
{
    job j;
    if (s->work->error.status || job_begin(&j, &s->settings, s->algorithm))
        return 0;
    const size_t size = staging_size(&j, s->work);
    job_finish(&j, IMPEL_OK);
    return size;
}

/* This measures a piece after the first, which also reads the carry. */
static size_t measure_piece(pieces *s, size_t length)
{
    progress later = s->progress;
    later.done = 1;
    replan(s, &later, length);
    return measure(s);
}

/* Takes the block for the longest pieces that there is memory for. What grows with the length is counted twice, since
 * a primitive takes scratch too, and since windows that overlap in the first piece may part in a later one. */
static const char *take_block(pieces *s)
{
    const size_t fixed = measure_piece(s, 1), ending = measure_piece(s, ENDING);
    if (!fixed || s->work->error.status)
        return "those cannot be planned";
    void *stream = policy_stream(&s->settings)->native;
    const size_t least = s->progress.in_windows ? s->granule : LEAST_LENGTH;
    const size_t state_size = align_up(s->progress.window.state_size, IMPEL_MAX_ALIGNMENT);
    const size_t lasting = s->progress.in_windows ? state_size + fixed + ending : fixed > ending ? fixed : ending;
    for (s->length = least; s->length * 2 < s->progress.n;)
        s->length *= 2;
    for (; s->length >= least; s->length /= 2) {
        const size_t size = measure_piece(s, s->length), growing = size > fixed ? size - fixed : 0;
        s->block_size = lasting + 2 * growing + s->progress.carry_size + SPARE_BYTES;
        if ((growing <= MOST_BYTES || s->length == least) &&
            !scratch_take(s->settings.where, &s->settings.allocator, stream, s->block_size, &s->block))
            return NULL;
    }
    return "there is too little memory even for those";
}

/* Running */

static impel_status run_piece(pieces *s, size_t length)
{
    replan(s, &s->progress, length);
    if (s->work->error.status)
        return impel_fail(IMPEL_E_MEMORY, "%s: out of memory, and in pieces %s", s->algorithm, s->work->error.message);
    s->used = s->progress.window.state_size;
    return execute(&s->settings, s->work, s->algorithm);
}

static impel_status check_count(const pieces *s)
{
    job j = {.checks = s->whole->checks, .own_report.produced = s->progress.produced};
    j.shared.report = &j.own_report;
    const impel_status status = job_status(&j);
    return status ? impel_fail(status, "%s: %s", s->algorithm, impel_last_error()) : IMPEL_OK;
}

/* A piece whose primitives need more than the block holds has changed nothing, and is tried again at half the length.
 */
static impel_status run_pieces(pieces *s)
{
    progress *g = &s->progress;
    const step_kind kind = s->whole->steps[g->step].kind;
    g->window.state = s->block->data;
    s->settings.allocator = (impel_allocator){take_from_block, leave_in_block, s};
    impel_status status = IMPEL_OK;
    while (g->done < g->n && !status) {
        const size_t length = smaller(s->length, g->n - g->done);
        impel_trace("path: piece of %zu elements", length);
        status = run_piece(s, length);
        if (!status) {
            progress_advance(g, kind, length);
        } else if (status == IMPEL_E_MEMORY && (s->work->wanted || !s->work->started) && s->length > s->granule) {
            s->length /= 2;
            status = IMPEL_OK;
        }
    }
    if (!status)
        status = run_piece(s, ENDING);
    return status ? status : check_count(s);
}

/* A copy that stores nothing is a for_each, whose function may write through a pointer. */
static bool pieces_write(const pieces *s)
{
    for (const plan_expr *t = s->whole->exprs; t < s->whole->exprs + s->whole->expr_count; t++)
        if (t->use.count && t->use.writes && s->progress.roles.of[t->expr.id] != 1U << ROLE_RESULT)
            return true;
    return s->whole->steps[s->progress.step].kind == STEP_COPY;
}

static bool ask_for_granule(pieces *s)
{
    if (!s->settings.where->devices->runs_windows || run_piece(s, 0))
        return false;
    s->granule = s->progress.window.granule;
    return s->granule && s->granule < s->progress.n;
}

/* Returns NULL with all that the pieces need, or else why they cannot run. */
static const char *prepare(pieces *s)
{
    const char *obstacle = progress_start(&s->progress, s->work);
    if (obstacle || s->progress.n <= LEAST_LENGTH)
        return obstacle ? obstacle : "it has too few elements";
    const size_t carry_size = s->progress.carry_size + IMPEL_MAX_ALIGNMENT;
    s->whole = aligned_alloc(_Alignof(plan), sizeof(plan));
    s->progress.carry = aligned_alloc(IMPEL_MAX_ALIGNMENT, carry_size);
    if (!s->whole || !s->progress.carry)
        return "the host is out of memory";
    memcpy(s->whole, s->work, offsetof(plan, scratch));
    memset(s->progress.carry, 0, carry_size);
    if (s->progress.in_windows && !ask_for_granule(s))
        return s->progress.roles.looks_ahead
                   ? "the backend cannot resume a scan by key"
                   : "that could change the result's bits, unless op combines integers or is impel_reproducible_plus";
    return take_block(s);
}

impel_status execute_in_pieces(const policy *p, plan *work, const char *algorithm, const void *arguments, size_t wanted)
{
    const int cancellation = cancellation_defer();
    saved_error failure = saved_error_capture(IMPEL_E_MEMORY);
    pieces s = {.settings = *p, .algorithm = algorithm, .arguments = arguments, .work = work, .granule = 1};
    s.settings.pending = NULL; /* Like any staged call, a queued one is complete when it returns. */
    const size_t size = measure(&s);
    const char *obstacle = prepare(&s);
    impel_status status = obstacle ? saved_error_raise(&failure) : catch_up(p);
    if (obstacle)
        impel_fail(status, "%s; the call needs at least %zu bytes, and cannot work in pieces, since %s",
                   impel_last_error(), size > wanted ? size : wanted, obstacle);
    if (!status)
        status = run_pieces(&s);
    /* The host or the driver can still fail. These two statuses would promise that the data is as it was. */
    if ((status == IMPEL_E_MEMORY || status == IMPEL_E_COMPILE) && s.progress.done && pieces_write(&s))
        status = impel_fail(IMPEL_E_DEVICE, "%s; the first %zu elements had been processed", impel_last_error(),
                            s.progress.done);
    if (s.block)
        scratch_return(p->where, s.block);
    free(s.progress.carry);
    free(s.whole);
    saved_error_clear(&failure);
    cancellation_restore(cancellation);
    return status;
}
