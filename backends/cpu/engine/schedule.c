#include "backends/cpu/engine/schedule.h"

#include "backends/cpu/processor/processor.h"
#include "backends/cpu/processor/team.h"

#include <assert.h>

/* Each thread's memory starts with this, on a cache line of its own. */
typedef struct thread_header {
    _Alignas(64) atomic_size_t cursor; /* It is the number of the next chunk of the share with this thread's number. */
    uint64_t nanoseconds;              /* The thread worked this long in the last pass of a timed task. */
} thread_header;

/* Rounds a long length down to a multiple of 64 elements, which keeps chunks on cache lines and vectors. */
static size_t rounded(size_t length)
{
    return length >= 64 ? length & ~(size_t)63 : larger(length, 1);
}

/* Returns the length of a tile that has room for `fitting` elements. Under -ffast-math a vector may round differently
 * from a single element, so such tiles hold whole vectors, and the bits do not depend on where chunks start. */
static size_t tile_length_of(const footprint *nodes, size_t fitting)
{
    return rounded(larger(smaller(fitting, MAX_TILE_LENGTH), nodes->relaxed ? 64 : 16));
}

int threads_for(const impel_job *job, size_t n, size_t bytes)
{
    const cpu_team *team = job->context;
    const bool large = job->threshold == SIZE_MAX ? n >= PARALLEL_BYTES / larger(bytes, 4) : n >= job->threshold;
    return team && large ? team->size(job->threads) : 1;
}

static bool is_chain(const footprint *nodes)
{
    return nodes->loop_count >= CHAIN_LOOPS;
}

void schedule_start(schedule *s, impel_job *job, size_t n, const footprint *nodes)
{
    const size_t bytes = larger(nodes->bytes, 1);
    trace_task();
    /* Idle buffers take no room in the cache. They count a little, which bounds the scratch that they reserve. */
    const size_t busy_bytes = bytes - nodes->idle_bytes * 7 / 8;
    const size_t tile_bytes = is_chain(nodes) ? CHAIN_TILE_BYTES : TILE_BYTES;
    s->job = job;
    s->n = n;
    s->nodes = *nodes;
    s->tile_length = larger(2, smaller(n, tile_length_of(nodes, tile_bytes / busy_bytes)));
    s->threads = threads_for(job, n, bytes);
    s->cost.entry = NULL;
    s->precomputed = NULL;
    s->starts_alone = s->brief = false;
    s->ahead = s->timed_length = 0;
    s->unordered = false;
    s->buffered = NULL;
    s->large_output = NULL;
    s->buffer_length = s->extra_bytes = 0;
    s->enter = NULL;
}

/* Short chunks balance uneven elements. Under -ffast-math they too hold whole vectors, unless the function is too slow
 * to have been vectorised. */
static void cut_by_time(schedule *s)
{
    const size_t fitting = s->cost.expected / (size_t)s->threads / CHUNK_NANOSECONDS + 1;
    const size_t chunks = s->cost.known ? smaller(fitting, MOST_CHUNKS_PER_THREAD) : UNKNOWN_CHUNKS_PER_THREAD;
    s->timed_length =
        rounded((chunks == 1 ? share_length(s->n, (size_t)s->threads) : s->n / (size_t)s->threads) / chunks);
    if (!is_cut_by_time(s))
        s->timed_length = align_up(s->timed_length, 64);
}

/* A team's time includes what its threads cost each other, and so may keep a quick task on the team for good. So now
 * and then such a task starts alone again. */
static bool is_due_for_trial(const schedule *s)
{
    static _Thread_local size_t calls;
    return cost_per_element(&s->cost) < CHUNK_NANOSECONDS && ++calls % CALLS_PER_TRIAL == 0;
}

static void time_task(schedule *s)
{
    const cpu_team *team = s->job->context;
    const bool has_team = s->threads > 1;
    if (!team || s->n < 2 || s->n >= TIMED_LENGTH || (!has_team && s->job->threshold != SIZE_MAX))
        return;
    cost_start(&s->cost, &s->nodes, s->n);
    if (!has_team && s->cost.known && s->cost.expected < PARALLEL_NANOSECONDS)
        return;
    if (!has_team)
        s->threads = team->size(s->job->threads);
    const bool slow_elements = cost_per_element(&s->cost) >= COSTLY_NANOSECONDS;
    s->brief = s->cost.known && !slow_elements && s->cost.expected < (size_t)s->threads * BRIEF_NANOSECONDS;
    /* Collecting the threads' times would be a good part of such a call. Chance picks the calls that do, since a count
     * might pick the same one of a loop's each time. */
    if (has_team && s->brief && processor_nanoseconds() / 64 % CALLS_PER_TIMING != 0)
        s->cost.entry = NULL;
    if (has_team && !slow_elements)
        return;
    /* An indexed loop may have a few very long elements, so at first it does not wait for one to be timed. */
    s->starts_alone =
        !has_team && (s->cost.known ? !s->cost.confirmed || is_due_for_trial(s) : !s->nodes.has_indexed_loop);
    if (s->threads > 1)
        cut_by_time(s);
}

void schedule_by_time(schedule *s)
{
    if (s->nodes.timed_count)
        time_task(s);
    else if (s->threads > 1 && !s->nodes.costly)
        s->brief = s->n / (size_t)s->threads <= BRIEF_BYTES / larger(s->nodes.bytes, 4);
}

void schedule_by_cost(schedule *s)
{
    /* The time of a function decides by itself. Nothing measures that of other costly nodes. */
    if (s->threads > 1 && s->job->threshold == SIZE_MAX && (!s->nodes.costly || s->nodes.timed_count) &&
        s->n < (size_t)s->threads * CHEAP_BYTES_PER_THREAD / larger(s->nodes.bytes, 4))
        s->threads = 1;
    schedule_by_time(s);
}

void schedule_prefetches(schedule *s)
{
    const size_t bytes = footprint_input_bytes(&s->nodes);
    /* Processors other than Intel's prefetch well enough by themselves, except for a chain. */
    const bool chain = is_chain(&s->nodes);
    if (!bytes || s->n < larger(UNCACHED_BYTES, (size_t)s->threads * CACHED_SHARE_BYTES) / bytes ||
        !(processor.is_intel || chain))
        return;
    const size_t tile_bytes = chain ? UNCACHED_CHAIN_BYTES : UNCACHED_TILE_BYTES;
    s->tile_length = smaller(s->tile_length, tile_length_of(&s->nodes, tile_bytes / bytes));
    TRACE_PATH(chain ? "prefetches between loops" : "prefetched tiles");
    s->ahead = AHEAD_TILES * s->tile_length;
    s->prefetch_step = chain ? align_up(divide_up(s->tile_length, s->nodes.loop_count), 16) : 0;
}

size_t balanced_length(const schedule *s, size_t most_bytes, size_t element_bytes)
{
    const size_t bytes = larger(element_bytes, 1);
    if (s->threads == 1)
        return smaller(rounded(most_bytes / bytes), s->n);
    if (s->timed_length)
        return smaller(rounded(most_bytes / bytes), s->timed_length);
    const size_t share = share_length(s->n, (size_t)s->threads);
    if (s->brief)
        return smaller(rounded(most_bytes / bytes), share);
    /* Work of unknown cost may be uneven too, and then needs many chunks to be balanced. */
    const size_t least = s->nodes.costly ? 0 : smaller(MIN_CHUNK_BYTES / bytes, share);
    return smaller(rounded(most_bytes / bytes), rounded(larger(share / CHUNKS_PER_THREAD, least)));
}

size_t fixed_length(const schedule *s, size_t most_bytes, size_t element_bytes)
{
    /* There are at least four chunks, so that a threshold of 0 does use threads, and at most 128 until they are full
     * size. */
    const size_t share = divide_up(s->n, 4);
    return smaller(rounded(most_bytes / element_bytes), smaller(share, larger(rounded(s->n / 128), 4096)));
}

size_t grouping_length(const schedule *s, bool exact, size_t most_bytes, size_t element_bytes)
{
    return (exact || !s->job->context ? balanced_length : fixed_length)(s, most_bytes, element_bytes);
}

size_t chunk_count(const schedule *s)
{
    return divide_up(s->n, s->chunk_length);
}

size_t tuple_bytes(const impel_tuple *tuple)
{
    size_t bytes = 0;
    for (size_t c = 0; c < tuple->count; c++)
        bytes += tuple->column[c]->type.size;
    return bytes;
}

size_t columns_size(const impel_tuple *tuple, size_t count)
{
    size_t bytes = 0;
    for (size_t c = 0; c < tuple->count; c++)
        bytes += whole_lines(count * tuple->column[c]->type.size);
    return bytes;
}

char *lay_out_columns(const impel_tuple *tuple, size_t count, void *memory, void **columns)
{
    char *next = memory;
    for (size_t c = 0; c < tuple->count; c++) {
        columns[c] = next;
        next += whole_lines(count * tuple->column[c]->type.size);
    }
    return next;
}

static bool faulted(const schedule *s)
{
    return __atomic_load_n(&s->job->report->faulted, __ATOMIC_RELAXED) != 0;
}

static bool stores_non_temporally(const schedule *s)
{
    size_t bytes = 0;
    for (size_t i = 0; s->large_output && i < s->large_output->count; i++)
        if (impel_expr_contiguous(s->large_output->store[i].target))
            bytes += s->large_output->store[i].target->type.size;
    return bytes && s->n >= NON_TEMPORAL_BYTES / bytes;
}

static void start_thread(const schedule *s, size_t thread, thread_state *local)
{
    assert(thread < (size_t)s->threads);
    char *memory = s->memory + thread * s->bytes_per_thread + sizeof(thread_header);
    engine_start(&local->engine, s->job, &s->nodes, s->tile_length, memory);
    local->engine.precomputed = s->precomputed;
    local->engine.maps = s->ahead ? loops : loops_for_length(s->n);
    local->engine.non_temporal = stores_non_temporally(s);
    if (s->buffered)
        lay_out_columns(s->buffered, s->buffer_length, memory + engine_size(s->job, &s->nodes, s->tile_length),
                        local->columns);
    local->extra = schedule_extra(s, thread);
}

static bool works_alone(const schedule *s)
{
    return s->threads == 1 || s->n <= s->chunk_length;
}

static bool visit(schedule *s, thread_state *local, size_t number)
{
    const size_t first = number * s->chunk_length;
    return !faulted(s) && s->visit(s, local, (chunk){number, first, smaller(s->chunk_length, s->n - first)});
}

/* A thread that shares its core with a busy one holds up a chained scan for a time slice at each chunk. Once its team
 * has noticed that, the thread finishes its chunk and claims no more. */
static _Thread_local bool core_is_busy;

/* This thread has waited for the preceding chunks of timed tasks for so many nanoseconds in all. */
static _Thread_local uint64_t waited;

static bool leaves_team(void)
{
    const bool leaves = core_is_busy;
    core_is_busy = false;
    return leaves;
}

/* Visits the chunks before `end` that the cursor hands out. Returns false if this thread's work is over. */
static bool visit_claimed(schedule *s, thread_state *local, atomic_size_t *cursor, size_t end)
{
    for (size_t number; (number = atomic_fetch_add_explicit(cursor, 1, memory_order_relaxed)) < end;)
        if (!visit(s, local, number) || leaves_team())
            return false;
    return true;
}

static thread_header *header_of(const schedule *s, size_t thread)
{
    return (void *)(s->memory + thread * s->bytes_per_thread);
}

static atomic_size_t *cursor_of(const schedule *s, size_t share)
{
    return &header_of(s, share)->cursor;
}

/* Shares help only when a cache can hold one. Longer shares also make the threads collide in the memory's banks. An
 * element that fills a chunk by itself could wait in a busy thread's share, and then keep the whole team waiting. */
static bool works_in_shares(const schedule *s)
{
    return s->unordered && !s->resumed && s->n / (size_t)s->threads <= SHARE_BYTES / larger(s->nodes.bytes, 1) &&
           !(s->cost.entry && cost_per_element(&s->cost) >= CHUNK_NANOSECONDS);
}

static size_t share_start(const schedule *s, size_t share)
{
    const size_t chunks = chunk_count(s), threads = (size_t)s->threads;
    return chunks / threads * share + smaller(chunks % threads, share);
}

/* Visits this thread's own share first, and then what is left of the others. */
static void visit_shares(schedule *s, thread_state *local, size_t own)
{
    const size_t threads = (size_t)s->threads;
    for (size_t k = 0; k < threads; k++) {
        const size_t share = (own + k) % threads;
        const size_t end = share_start(s, share + 1);
        if (atomic_load_explicit(cursor_of(s, share), memory_order_relaxed) < end &&
            !visit_claimed(s, local, cursor_of(s, share), end))
            return;
    }
}

/* Visits this thread's own share, and its part of those whose threads the team lacks. */
static void visit_fixed_shares(schedule *s, thread_state *local, size_t own, size_t members)
{
    for (size_t share = own; share < (size_t)s->threads; share += members)
        for (size_t number = share_start(s, share), end = share_start(s, share + 1); number < end; number++)
            if (!visit(s, local, number))
                return;
}

/* Visits the same chunks as in the last call, which may have left them in this thread's cache. No other thread would
 * take them, so this one stays even if its core is busy. */
static void visit_fixed_turns(schedule *s, thread_state *local, size_t own, size_t members)
{
    for (size_t number = own, chunks = chunk_count(s); number < chunks && visit(s, local, number);)
        number += members;
    core_is_busy = false;
}

static void end_thread(const thread_state *local)
{
    if (local->engine.non_temporal)
        loops->moves->store_fence();
}

static void work_in_team(void *context)
{
    schedule *s = context;
    const cpu_team *team = s->job->context;
    /* A thread that keeps its number finds its buffers in its own cache. */
    const size_t thread = (size_t)team->member(), members = smaller((size_t)team->members(), (size_t)s->threads);
    if (thread == 0)
        s->took_part = members;
    const uint64_t start = cost_clock(&s->cost) - waited;
    thread_state local;
    start_thread(s, thread, &local);
    if (s->enter && !(s->resumed && thread == 0))
        s->enter(s, &local);
    if (works_in_shares(s) && s->brief) {
        TRACE_PATH("threads, in fixed shares");
        visit_fixed_shares(s, &local, thread, members);
    } else if (works_in_shares(s)) {
        TRACE_PATH("threads, in shares");
        visit_shares(s, &local, thread);
    } else if (s->brief && !s->resumed && chunk_count(s) <= FIXED_TURNS * members) {
        TRACE_PATH("threads, in fixed turns");
        visit_fixed_turns(s, &local, thread, members);
    } else {
        TRACE_PATH("threads, in order");
        visit_claimed(s, &local, &s->next_chunk, chunk_count(s));
    }
    end_thread(&local);
    if (s->cost.entry)
        header_of(s, thread)->nanoseconds = time_beyond(processor_nanoseconds() - waited, start + JOIN_NANOSECONDS);
}

/* Visits chunks until they have taken as long as calling the team might, and those that are left promise as much again.
 * It then sets `resumed`. */
static void visit_until_slow(schedule *s, thread_state *local)
{
    uint64_t spent = 0, before = processor_nanoseconds();
    for (size_t number = 0, chunks = chunk_count(s); number < chunks && !s->resumed;) {
        const size_t left = visit(s, local, number) ? chunks - number - 1 : 0;
        const uint64_t now = processor_nanoseconds();
        const uint64_t last = time_beyond(now, before + (number ? VISIT_NANOSECONDS : COLD_NANOSECONDS));
        before = now;
        spent += last;
        number = chunks - left;
        atomic_init(&s->next_chunk, number);
        s->resumed = left > 1 && spent >= PARALLEL_NANOSECONDS && last * left >= PARALLEL_NANOSECONDS;
    }
    if (s->cost.confirmed && !s->resumed)
        cost_replace(&s->cost, spent);
    else
        cost_record(&s->cost, spent);
}

/* Working alone spares a small call the atomic operations. */
static void work_alone(schedule *s)
{
    thread_state local;
    start_thread(s, 0, &local);
    if (s->enter)
        s->enter(s, &local);
    if (works_alone(s)) {
        const uint64_t start = cost_clock(&s->cost);
        for (size_t number = 0, chunks = chunk_count(s); number < chunks && visit(s, &local, number);)
            number++;
        cost_finish(&s->cost, start);
    } else {
        TRACE_PATH("timed chunks");
        visit_until_slow(s, &local);
    }
    end_thread(&local);
}

impel_status schedule_reserve(schedule *s)
{
    s->threads = (int)smaller((size_t)s->threads, chunk_count(s));
    s->bytes_per_thread =
        sizeof(thread_header) + engine_size(s->job, &s->nodes, s->tile_length) + whole_lines(s->extra_bytes);
    if (s->buffered)
        s->bytes_per_thread += columns_size(s->buffered, s->buffer_length);
    void *memory = NULL;
    const impel_status status = impel_job_scratch(s->job, s->bytes_per_thread * (size_t)s->threads, &memory);
    s->memory = memory;
    return status;
}

size_t schedule_pass(schedule *s)
{
    assert(s->chunk_length >= 1 && s->visit);
    atomic_init(&s->next_chunk, 0);
    atomic_init(&s->chunks_chained, 0);
    s->resumed = false;
    if (works_alone(s) || s->starts_alone) {
        work_alone(s);
        if (!s->resumed)
            return 1;
    }
    for (size_t share = 0; !s->brief && works_in_shares(s) && share < (size_t)s->threads; share++)
        atomic_init(cursor_of(s, share), share_start(s, share));
    ((const cpu_team *)s->job->context)->run(s->threads, work_in_team, s);
    if (s->cost.entry) {
        uint64_t spent = 0;
        for (size_t thread = 0; thread < s->took_part; thread++)
            spent += header_of(s, thread)->nanoseconds;
        cost_record(&s->cost, spent);
    }
    return s->took_part;
}

impel_status schedule_execute(schedule *s)
{
    const impel_status status = schedule_reserve(s);
    if (!status)
        schedule_pass(s);
    return status;
}

void *schedule_extra(const schedule *s, size_t thread)
{
    return s->memory + (thread + 1) * s->bytes_per_thread - whole_lines(s->extra_bytes);
}

void schedule_engine(const schedule *s, tile_engine *engine)
{
    engine_start(engine, s->job, &s->nodes, s->tile_length, s->memory + sizeof(thread_header));
}

void prefetch_inputs(const schedule *s, size_t first, size_t count)
{
    if (first + count <= s->n)
        footprint_prefetch(&s->nodes, first, count);
}

void spread_prefetches(const schedule *s, tile_engine *t, size_t first, size_t count)
{
    pending_prefetches *p = &t->prefetches;
    footprint_prefetch(&s->nodes, p->first, p->count);
    *p = (pending_prefetches){&s->nodes, first, first + count <= s->n ? count : 0, s->prefetch_step};
}

void deliver_count(impel_job *job, const impel_expr *count, size_t produced)
{
    job->report->produced = produced;
    if (count && !job->report->faulted)
        *(size_t *)count->data = produced;
}

bool wait_until(schedule *s, atomic_size_t *word, size_t value)
{
    assert(!s->unordered);
    uint64_t start = 0;
    for (unsigned spins = 0; atomic_load_explicit(word, memory_order_acquire) != value; spins++) {
        start = start ? start : cost_clock(&s->cost);
        if (faulted(s))
            return false;
        /* The thread with the preceding chunk may be waiting for this core. */
        if (spins >= SPINS_BEFORE_YIELD)
            core_is_busy |= ((const cpu_team *)s->job->context)->yield();
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    if (start)
        waited += time_beyond(processor_nanoseconds(), start);
    return true;
}

void release_successor(schedule *s, chunk part)
{
    assert(s->chunks_chained == part.number);
    atomic_store_explicit(&s->chunks_chained, part.number + 1, memory_order_release);
}
