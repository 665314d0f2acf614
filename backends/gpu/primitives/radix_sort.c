/* This is the least-significant-digit radix sort. Sign and direction are parameters, so that a few kernels serve all
 * keys. */
#include "backends/gpu/kernels/radix_sort.h"
#include "backends/gpu/device/device.h"
#include "backends/gpu/device/workspace.h"
#include "backends/gpu/launch/launch.h"
#include "backends/gpu/primitives/primitives.h"
#include "backends/gpu/tuning/radix.h"

#define RADIX_KERNEL(kernel_name, function, kernel_file)                                     \
    {                                                                                        \
        .name = kernel_name, .configure = function, .file = KERNEL_FILE(kernel_file),        \
        .header = KERNEL_FILE("radix_sort.h"), .options = KERNEL_STRUCT(radix_sort_options), \
        .parameters = KERNEL_STRUCT(radix_sort_parameters)                                   \
    }

static const gpu_kernel block_kernel = RADIX_KERNEL("one-block radix sort", radix_block_config, "radix_block.cuh");
static const gpu_kernel histogram_kernel =
    RADIX_KERNEL("radix histogram", radix_histogram_config, "radix_histogram.cuh");
static const gpu_kernel onesweep_kernel = RADIX_KERNEL("Onesweep", onesweep_config, "onesweep.cuh");
static const gpu_kernel counting_sort_kernel = RADIX_KERNEL("counting sort", counting_sort_config, "counting_sort.cuh");

typedef struct radix_sort {
    impel_job *job;
    size_t n;
    impel_expr bits;  /* These are the keys, read as unsigned integers. */
    impel_type value; /* Its size is 0 if there are no values. */
    int fraction_bits;
    radix_sort_parameters parameters;
} radix_sort;

static impel_type unsigned_type(uint32_t size)
{
    const impel_kind kind = size == 1 ? IMPEL_U8 : size == 2 ? IMPEL_U16 : size == 4 ? IMPEL_U32 : IMPEL_U64;
    return (impel_type){.size = size, .alignment = (uint8_t)size, .kind = (uint8_t)kind};
}

/* Values move in the widest words that their address allows. */
static impel_type moved_type(const impel_expr *values)
{
    const uintptr_t both = (uintptr_t)values->data | values->type.size | IMPEL_MAX_ALIGNMENT;
    return (impel_type){.size = values->type.size, .alignment = (uint8_t)(both & -both), .kind = IMPEL_OPAQUE};
}

static radix_sort radix_sort_of(impel_job *job, const impel_sort_task *t)
{
    const impel_type key = t->keys->type;
    const impel_traits *traits = impel_type_traits(key);
    const bool is_signed = traits->is_integer && traits->is_signed;
    radix_sort s = {job, t->n, *t->keys, .fraction_bits = traits->is_floating ? traits->digits - 1 : 0};
    s.bits.type = unsigned_type(key.size);
    s.parameters.keys.own = (uintptr_t)t->keys->data;
    s.parameters.flip = (uint64_t)is_signed << (8 * key.size - 1) ^ (t->order.direction < 0 ? UINT64_MAX : 0);
    /* Equal integers without values cannot be told apart, so any order of them is stable. */
    s.parameters.stable = t->stable && (t->values || traits->is_floating);
    if (t->values) {
        s.value = moved_type(t->values);
        s.parameters.values.own = (uintptr_t)t->values->data;
    }
    return s;
}

/* The next two functions describe a kernel that moves the keys and their values. */
static radix_sort_options moving_options(const radix_sort *s)
{
    return (radix_sort_options){.fraction_bits = s->fraction_bits,
                                .has_values = s->value.size != 0,
                                .wide = s->n >= radix_wide_threshold(),
                                .window = radix_window(s->n, device_properties(s->job->device))};
}

static gpu_task moving_task(const radix_sort *s, const gpu_kernel *kernel, const radix_sort_options *options)
{
    return (gpu_task){kernel, s->n, options, .key_type = s->bits.type,
                      .value_type = s->value.size ? s->value : s->bits.type};
}

static impel_status sort_in_one_block(const radix_sort *s)
{
    const radix_sort_options options = moving_options(s);
    const gpu_task task = moving_task(s, &block_kernel, &options);
    launch l;
    const impel_status status = launch_prepare(&l, s->job, &task);
    return status ? status : launch_run(&l, &s->parameters, 1, 0);
}

/* Takes the sort's scratch and counts the digits of all passes into its pass state. A sort that has tile statuses also
 * gets the spare half of its double buffers. */
static impel_status count_digits(radix_sort *s, size_t status_bytes)
{
    const size_t keys_size = status_bytes ? align_up(s->n * s->bits.type.size, 256) : 0;
    const size_t copies = radix_histogram_copies(s->n, s->bits.type.size, device_properties(s->job->device));
    const impel_tuple keys = {1, {&s->bits}};
    const radix_sort_options options = {.fraction_bits = s->fraction_bits, .copies = (int)copies};
    const gpu_task task = {&histogram_kernel, s->n, &options, .in = &keys, .key_type = s->bits.type};
    launch l;
    void *scratch = NULL;
    impel_status status = launch_prepare(&l, s->job, &task);
    if (!status)
        status = impel_job_scratch(s->job, RADIX_PASS_STATE_BYTES + status_bytes + keys_size + s->n * s->value.size,
                                   &scratch);
    if (status)
        return status;
    s->parameters.pass_state = (uintptr_t)scratch;
    s->parameters.keys.spare = s->parameters.pass_state + RADIX_PASS_STATE_BYTES + status_bytes;
    s->parameters.values.spare = s->parameters.keys.spare + keys_size;
    l.shared = sizeof(uint32_t) * (s->bits.type.size * copies * RADIX + 1);
    return launch_run(&l, &s->parameters, histogram_blocks(&l), state_with_statuses(1, 1));
}

static impel_status sort_by_counting(radix_sort *s)
{
    const radix_sort_options options = {.fraction_bits = s->fraction_bits};
    const gpu_task task = {&counting_sort_kernel, s->n, &options, .key_type = s->bits.type};
    launch l;
    impel_status status = launch_prepare(&l, s->job, &task);
    if (!status)
        status = count_digits(s, 0);
    return status ? status : launch_run(&l, &s->parameters, smaller(l.tiles, resident_blocks(&l)), 0);
}

static impel_status copy_back(const radix_sort *s, double_buffer buffer, size_t element_size)
{
    return runtime->transfer(s->job->stream, (void *)(uintptr_t)buffer.own, (void *)(uintptr_t)buffer.spare,
                             s->n * element_size);
}

/* A pass whose digit never varies still starts all its blocks. So a long sort that may wait first asks which those are,
 * and launches only the first, which may be needed for the keys to end in their own buffer. */
static impel_status run_passes(radix_sort *s, launch *l)
{
    impel_job *job = s->job;
    radix_summary summary = {.varies.all = UINT64_MAX};
    impel_status status = IMPEL_OK;
    if (job->may_wait && !job->capturing && !job->skip && job->device != ABSENT_DEVICE &&
        radix_asks_for_passes(s->n, s->bits.type.size, l->gpu)) {
        impel_trace("path: Onesweep waits for its digits");
        status = runtime->transfer(job->stream, &summary, (void *)(uintptr_t)s->parameters.pass_state, sizeof summary);
        status = status ? status : runtime->stream_wait(job->stream);
    }
    for (unsigned idle = 0; !status && s->parameters.pass < s->bits.type.size; s->parameters.pass++)
        if (summary.varies.of_pass[s->parameters.pass] || idle++ == 0)
            status = launch_run(l, &s->parameters, l->tiles, 0);
    return status;
}

static impel_status sort_by_onesweep(radix_sort *s)
{
    const radix_sort_options options = moving_options(s);
    const gpu_task task = moving_task(s, &onesweep_kernel, &options);
    launch l;
    impel_status status = launch_prepare(&l, s->job, &task);
    if (status)
        return status;
    impel_trace("path: Onesweep, %d-bit positions, window of %d", options.wide ? 64 : 32, options.window);
    l.shared = onesweep_shared(&l.s, l.gpu);
    status = count_digits(s, l.tiles * RADIX * (options.wide ? 8 : 4));
    if (!status)
        status = run_passes(s, &l);
    if (!status)
        status =
            workspace_trace_count(s->job, "Onesweep passes", (const unsigned *)(uintptr_t)s->parameters.pass_state);
    if (status || s->bits.type.size > 1)
        return status;
    /* Keys of one byte take a single pass, which ends in the spare half. */
    status = copy_back(s, s->parameters.keys, 1);
    return status ? status : copy_back(s, s->parameters.values, s->value.size);
}

impel_status gpu_radix_sort(impel_job *job, const impel_sort_task *t)
{
    radix_sort s = radix_sort_of(job, t);
    if (s.n <= radix_block_limit(s.bits.type.size))
        return sort_in_one_block(&s);
    return s.bits.type.size == 1 && !t->values ? sort_by_counting(&s) : sort_by_onesweep(&s);
}
