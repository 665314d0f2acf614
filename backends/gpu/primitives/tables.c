/* These two primitives fold into tables in shared memory, and leave more groups than fit there to their fallback. */
#include "backends/gpu/kernels/tables.h"
#include "backends/gpu/codegen/carry.h"
#include "backends/gpu/device/device.h"
#include "backends/gpu/device/workspace.h"
#include "backends/gpu/launch/launch.h"
#include "backends/gpu/primitives/primitives.h"
#include "backends/gpu/tuning/tables.h"

static const gpu_kernel kernel = {.name = "tables",
                                  .configure = tables_config,
                                  .file = KERNEL_FILE("tables.cuh"),
                                  .header = KERNEL_FILE("tables.h"),
                                  .options = KERNEL_STRUCT(table_options),
                                  .parameters = KERNEL_STRUCT(table_parameters),
                                  .reads_length = true};

/* The kernel has code for both primitives, so each also gives it what only the other uses, with nothing in it. */
static const impel_sink no_stores;
static const impel_tuple no_columns;

static size_t fold_bytes(const impel_tuple *op)
{
    return align_up(carry_size(op), 4);
}

static impel_status run_stage(launch *l, table_parameters *parameters, int stage, size_t blocks, size_t shared)
{
    parameters->stage = (gpu_size)stage;
    l->shared = shared;
    return launch_run(l, parameters, blocks, 0);
}

/* Takes the scratch, and runs all stages. Without a dictionary, `key_bytes` is 0. */
static impel_status fold_and_store(launch *l, table_parameters *parameters, size_t key_bytes)
{
    const table_options *options = l->s.task->options;
    const size_t blocks = parameters->blocks = smaller(l->tiles, resident_blocks(l));
    const size_t folds = parameters->slots * blocks;
    const size_t flag_bytes = align_up(folds, 64);
    const size_t dictionary_bytes = sizeof(dictionary_header) + parameters->slots * DICTIONARY_SLOT_BYTES(key_bytes);
    const size_t folds_offset = flag_bytes + (key_bytes ? align_up(dictionary_bytes, 64) : 0);
    const size_t size = folds_offset + folds * (size_t)options->fold_bytes;
    const size_t span = l->tile / (size_t)(l->s.config.threads / l->gpu->warp), n = l->s.task->n;
    if (!launch_in_window(l, divide_up(divide_up(n, span), blocks) * span, blocks, size))
        return IMPEL_OK;
    const impel_window *window = l->job->window;
    void *scratch = window ? window->state : NULL;
    impel_status status = window ? IMPEL_OK : impel_job_scratch(l->job, size, &scratch);
    parameters->started = (uintptr_t)scratch;
    parameters->dictionary = parameters->started + flag_bytes;
    parameters->folds = parameters->started + folds_offset;
    if (!status && key_bytes)
        status = run_stage(l, parameters, SAMPLING_STAGE, blocks, SAMPLE_BYTES);
    if (!status)
        status = run_stage(l, parameters, FOLDING_STAGE, blocks, parameters->shared_bytes);
    const size_t storing_blocks = divide_up(parameters->slots, (size_t)(l->s.config.threads / l->gpu->warp));
    return status || (window && window->end < n) ? status
                                                 : run_stage(l, parameters, STORING_STAGE, storing_blocks, TABLE_SLACK);
}

impel_status gpu_reduce_by_index(impel_job *job, const impel_reduce_by_index_task *t)
{
    const gpu_properties *gpu = device_properties(job->device);
    const size_t bytes = fold_bytes(&t->op);
    const size_t table_bytes = t->bins * PLACE_BYTES(bytes);
    const size_t fitting = (size_t)(gpu->shared - TABLE_SLACK) / table_bytes;
    if (fitting < LEAST_INDEXED_WARPS)
        return IMPEL_OK;
    const table_options options = {.per_thread = fitting >= least_private_threads(gpu), .fold_bytes = (int)bytes};
    const impel_tuple index = {1, {t->bin->args[1]}};
    const gpu_task task = {&kernel,
                           t->n,
                           &options,
                           .in = &t->in,
                           .keys = &index,
                           .flag = t->mask,
                           .op = &t->op,
                           .out = &t->out,
                           .second = &no_stores,
                           .tuples = {{"Start", &t->start}},
                           .key_type = index.column[0]->type};
    launch l;
    const impel_status status = launch_prepare(&l, job, &task);
    if (status)
        return status;
    const size_t tables_per_warp = options.per_thread ? (size_t)gpu->warp : 1;
    const size_t warps = smaller((size_t)(l.s.config.threads / gpu->warp), fitting / tables_per_warp);
    table_parameters parameters = {
        .slots = t->bins, .warps = warps, .shared_bytes = TABLE_SLACK + warps * tables_per_warp * table_bytes};
    impel_trace("path: tables, one for each %s", options.per_thread ? "thread" : "warp");
    job->finished = true;
    return fold_and_store(&l, &parameters, 0);
}

/* Lets the job's later steps know whether the dictionary has held all keys. */
static impel_status hand_on_outcome(impel_job *job, const table_parameters *parameters)
{
    if (!job->may_wait || job->capturing) {
        job->skip = (const uint64_t *)(uintptr_t)(parameters->dictionary + offsetof(dictionary_header, finished));
        return IMPEL_OK;
    }
    const impel_status status = runtime->stream_wait(job->stream);
    job->finished = !status && job->report->produced != 0;
    return status;
}

impel_status gpu_group_reduce(impel_job *job, const impel_reduce_by_key_task *t)
{
    const gpu_properties *gpu = device_properties(job->device);
    const size_t bytes = fold_bytes(&t->op);
    const impel_type key = t->keys.column[0]->type;
    const table_options options = {
        .hashed = true, .per_thread = impel_operator_commutes(&t->op), .fold_bytes = (int)bytes};
    const gpu_task task = {&kernel,           t->n,
                           &options,          .in = &t->in,
                           .keys = &t->keys,  .op = &t->op,
                           .out = &t->out,    .second = &t->keys_out,
                           .count = t->count, .tuples = {{"Start", &no_columns}},
                           .key_type = key};
    launch l;
    impel_status status = launch_prepare(&l, job, &task);
    if (status)
        return status;
    const size_t fitting = FITTING_SLOTS((size_t)gpu->shared, LEAST_HASHED_WARPS, bytes, key.size);
    table_parameters parameters = {.slots = smaller(fitting, align_up(t->n, 4)),
                                   .least_threads = least_private_threads(gpu),
                                   .shared_bytes = (gpu_size)gpu->shared,
                                   .capacity = t->capacity};
    impel_trace("path: tables, hashed");
    status = fold_and_store(&l, &parameters, key.size);
    const dictionary_header *header = (const dictionary_header *)(uintptr_t)parameters.dictionary;
    if (!status)
        status = workspace_trace_count(job, "tables in the first block", &header->tables);
    return status ? status : hand_on_outcome(job, &parameters);
}
