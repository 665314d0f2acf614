#include "backends/gpu/codegen/signature.h"

#include "backends/gpu/codegen/places.h"

#include <assert.h>
#include <string.h>

/* This says how the memory under a node is accessed. */
typedef enum memory_role { SCALAR, STREAMED, VECTOR_TARGET } memory_role;

static void add_key(kernel_key *key, uint32_t word)
{
    assert(key->length < MAX_KEY_WORDS);
    key->words[key->length++] = word;
}

/* The second word has a spare byte, which takes `flags`. */
static void add_type_key(kernel_key *key, impel_type type, unsigned flags)
{
    add_key(key, type.size);
    add_key(key, type.alignment | (unsigned)type.kind << 16 | flags << 24);
}

static uint16_t first_quotient(const kernel_signature *s, const impel_expr *places, unsigned term)
{
    for (unsigned number = 0; starts_with_axes(places) && s->nodes[number].e != places; number++) {
        const impel_expr *other = s->nodes[number].e;
        if (impel_expr_places(other) != other || !starts_with_axes(other) || is_narrow(other) != is_narrow(places))
            continue;
        for (unsigned k = 0; k + 1 < impel_places_axes(other)->rank; k++)
            if (divisor_of(other, k) == divisor_of(places, term))
                return (uint16_t)(4 * number + k);
    }
    return (uint16_t)(4 * (unsigned)node_number(s, places) + term);
}

static void add_places_key(kernel_key *key, const kernel_signature *s, signature_node *node)
{
    const unsigned terms = (unsigned)impel_places_axes(node->e)->rank - 1;
    uint32_t shared = 0;
    for (unsigned k = 0; k < terms; k++) {
        node->quotients[k] = first_quotient(s, node->e, k);
        shared = shared << 10 | node->quotients[k];
    }
    add_key(key, 4 * terms + 2U * is_narrow(node->e) + starts_with_axes(node->e));
    add_key(key, shared);
}

/* Each byte-sized member of a node has a whole byte of the key, so new kinds and operations need no change here. */
static void add_node_key(kernel_key *key, const kernel_signature *s, signature_node *node)
{
    const impel_expr *e = node->e;
    assert(e->side <= 1);
    add_key(key, e->kind | (unsigned)e->operation << 8 | (unsigned)e->column << 16 | (unsigned)e->arg_count << 24);
    add_type_key(key, e->type,
                 e->side + 2U * node->streamed + 4U * node->aligned + 8U * impel_expr_contiguous(e) +
                     16U * ((e->kind == IMPEL_EXPR_MEMORY || e->kind == IMPEL_EXPR_ADDRESS) && e->stride == 0));
    if (impel_expr_places(e) == e) {
        add_places_key(key, s, node);
        return;
    }
    if (e->kind == IMPEL_EXPR_CALL)
        add_key(key, (uint32_t)__atomic_load_n(e->function->identity, __ATOMIC_RELAXED));
    else if (e->kind == IMPEL_EXPR_FIELD)
        add_key(key, (uint32_t)e->offset);
    _Static_assert(IMPEL_MAX_EXPRESSIONS <= 256, "a node's number fits a byte");
    for (size_t k = 0; k < e->arg_count; k++) {
        if (k % 4 == 0)
            add_key(key, 0);
        key->words[key->length - 1] |= (uint32_t)node_number(s, e->args[k]) << 8 * (k % 4);
    }
}

static void add_argument(kernel_signature *s, const void *data, size_t size)
{
    if (s->argument_size + size <= MAX_ARGUMENT_BYTES)
        memcpy(s->argument.bytes + s->argument_size, data, size);
    s->argument_size += align_up(size, 8);
}

/* Packs a node's values in the order in which prelude.c declares them. An address, an offset and a limit share one
 * member of the node. */
static void add_arguments(kernel_signature *s, const impel_expr *e)
{
    const bool progresses =
        e->kind == IMPEL_EXPR_MEMORY || e->kind == IMPEL_EXPR_ADDRESS || e->kind == IMPEL_EXPR_INDEX;
    places_argument places;
    if (impel_expr_places(e) == e)
        add_argument(s, &places, pack_places(e, &places));
    else if (e->kind == IMPEL_EXPR_CONSTANT)
        add_argument(s, e->data, e->type.size);
    else if (progresses || is_checked_gather(e))
        add_argument(s, &e->offset, sizeof e->offset);
    if (progresses && !impel_expr_contiguous(e))
        add_argument(s, &e->stride, sizeof e->stride);
}

/* Returns whether a call is given an address that moves with the position, or an index and something to apply it to. */
static bool is_indexed(const impel_expr *call)
{
    bool has_index = false;
    bool has_memory = false;
    for (size_t k = 0; k < call->arg_count; k++) {
        const impel_expr *arg = call->args[k];
        has_index |= arg->kind == IMPEL_EXPR_INDEX || (arg->kind == IMPEL_EXPR_ADDRESS && arg->stride != 0);
        has_memory |= !impel_type_traits(arg->type)->is_number && impel_expr_uniform(arg);
        has_memory |= arg->kind == IMPEL_EXPR_ADDRESS;
        /* A coordinate is an index too, and so is the address of an element under axes. */
        const impel_expr *uncast = arg->kind == IMPEL_EXPR_CAST ? arg->args[0] : arg;
        has_index |= impel_expr_places(uncast) && !is_laid_out(uncast);
        has_memory |= arg->kind == IMPEL_EXPR_GATHER && impel_expr_places(arg) && !is_laid_out(arg);
    }
    return has_index && has_memory;
}

static void add_node(kernel_signature *s, kernel_key *key, const impel_expr *e, memory_role role)
{
    if (node_number(s, e) >= 0)
        return;
    for (size_t k = 0; k < e->arg_count && impel_expr_places(e) != e; k++)
        add_node(s, key, e->args[k], e->kind == IMPEL_EXPR_GATHER && k == 0 ? SCALAR : role);
    assert(s->node_count < IMPEL_MAX_EXPRESSIONS);
    s->numbers[e->id] = (int16_t)s->node_count;
    signature_node *node = &s->nodes[s->node_count++];
    *node = (signature_node){.e = e};
    const bool direct = s->task->direct && s->task->direct[e->id];
    if (((e->kind == IMPEL_EXPR_MEMORY && e->stride != 0) || is_laid_out(e)) && role != SCALAR && !direct) {
        node->streamed = role == STREAMED;
        node->aligned = is_laid_out(e) ? has_aligned_rows(e, divide_up(16, e->type.size))
                                       : impel_expr_contiguous(e) && (uintptr_t)e->data % 16 == 0;
        s->laid_out |= is_laid_out(e);
        s->widest = larger(e->type.size, s->widest);
        s->loaded_bytes += node->streamed ? e->type.size : 0;
        s->scattered |= !node->aligned;
    }
    s->indexed |= calls_function(e) && is_indexed(e);
    add_node_key(key, s, node);
    add_arguments(s, e);
}

/* Adds an expression that the task names. NULL marks an absent one, or the end of a list. */
static void add_root(kernel_signature *s, kernel_key *key, const impel_expr *e, memory_role role)
{
    if (e)
        add_node(s, key, e, role);
    add_key(key, e ? 0x80000000U | (uint32_t)node_number(s, e) : UINT32_MAX);
}

static void add_tuple(kernel_signature *s, kernel_key *key, const impel_tuple *tuple, memory_role role)
{
    for (size_t c = 0; tuple && c < tuple->count; c++)
        add_root(s, key, tuple->column[c], role);
    add_root(s, key, NULL, role);
}

static void add_sink(kernel_signature *s, kernel_key *key, const impel_sink *sink)
{
    const gpu_task *task = s->task;
    const memory_role reads = task->kernel->sink_reads ? STREAMED : SCALAR;
    const memory_role writes = task->kernel->stores_vectors && !task->flag ? VECTOR_TARGET : SCALAR;
    for (size_t i = 0; sink && i < sink->count; i++) {
        const impel_expr *target = sink->store[i].target;
        add_root(s, key, sink->store[i].value, reads);
        add_root(s, key, target, is_checked_gather(target) ? reads : writes);
        s->scattered |= is_checked_gather(target) || (writes == SCALAR && target->kind != IMPEL_EXPR_DISCARD);
    }
    add_root(s, key, NULL, SCALAR);
}

static void add_expressions(kernel_signature *s, kernel_key *key)
{
    const gpu_task *task = s->task;
    add_tuple(s, key, task->in, STREAMED);
    add_tuple(s, key, task->keys, STREAMED);
    add_root(s, key, task->flag, STREAMED);
    add_tuple(s, key, task->op, SCALAR);
    add_tuple(s, key, task->init, SCALAR);
    add_root(s, key, task->differs, SCALAR);
    add_root(s, key, task->less, SCALAR);
    add_sink(s, key, task->out);
    add_sink(s, key, task->second);
    for (size_t i = 0; i < TASK_TUPLES && task->tuples[i].name; i++)
        add_tuple(s, key, task->tuples[i].tuple, SCALAR);
}

/* A vector must not run past the end of a row, and its length is known only once the kernel has been configured. */
static void check_row_vectors(kernel_signature *s, kernel_key *key)
{
    for (signature_node *node = s->nodes; node < s->nodes + s->node_count; node++) {
        if (!node->aligned || !is_laid_out(node->e))
            continue;
        node->aligned = has_aligned_rows(node->e, (size_t)s->config.vector);
        add_key(key, node->aligned);
    }
}

impel_status signature_of(kernel_signature *s, kernel_key *key, const gpu_task *task, const impel_job *job,
                          const gpu_properties *gpu)
{
    const gpu_kernel *kernel = task->kernel;
    assert(kernel->parameters.size % 8 == 0 && !kernel->options.size == !task->options);
    s->job = job;
    s->task = task;
    s->node_count = s->widest = s->loaded_bytes = key->length = 0;
    s->scattered = s->indexed = s->laid_out = false;
    s->argument_size = sizeof(launch_parameters) + kernel->parameters.size;
    memset(s->numbers, -1, job->expression_count * sizeof *s->numbers);
    add_key(key, (uint32_t)(uintptr_t)kernel);
    add_key(key, (uint32_t)job->device << 1 | (job->length != NULL));
    add_expressions(s, key);
    add_type_key(key, task->key_type, 0);
    add_type_key(key, task->value_type, 0);
    add_type_key(key, task->count_type, 0);
    for (size_t k = 0; k < kernel->options.size / sizeof(int); k++)
        add_key(key, (uint32_t)((const int *)task->options)[k]);
    if (s->argument_size > MAX_ARGUMENT_BYTES)
        return impel_fail(IMPEL_E_ARGUMENT,
                          "the call's values take %zu bytes, and a kernel has room for %d; bind large ones as ranges",
                          s->argument_size, MAX_ARGUMENT_BYTES);
    s->config = kernel->configure(s, gpu);
    if (s->config.blocks > 1 && s->config.blocks * s->config.threads > gpu->threads)
        s->config.blocks = (int)larger((size_t)(gpu->threads / s->config.threads), 1);
    const launch_config config = s->config;
    assert(config.threads % gpu->warp == 0 && config.vector > 0 && config.rounds > 0 && config.blocks >= 0);
    add_key(key, (uint32_t)(config.threads | config.vector << 16));
    add_key(key, (uint32_t)(config.rounds | config.blocks << 16 | s->indexed << 30));
    if (s->laid_out)
        check_row_vectors(s, key);
    return IMPEL_OK;
}

size_t tuple_size(const impel_tuple *tuple)
{
    impel_struct layout = {0};
    for (size_t c = 0; tuple && c < tuple->count; c++)
        impel_struct_add(&layout, tuple->column[c]->type);
    return impel_struct_size(&layout);
}
