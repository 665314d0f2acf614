#include "core/run/staging.h"

#include "core/device/holder.h"
#include "core/device/storage.h"
#include "core/range/axes.h"
#include "core/run/regions.h"

#include <stdlib.h>

static bool job_reaches(const job *j, extent bytes, bool *on_host)
{
    const impel_device_table *devices = j->where->devices;
    return devices->job_reaches ? devices->job_reaches(&j->shared, (const void *)bytes.low, bytes.size, on_host)
                                : devices->reaches(j->where->device, (const void *)bytes.low, on_host);
}

impel_status staging_check_vectors(const plan *p)
{
    for (const plan_expr *t = p->exprs; t < p->exprs + p->expr_count; t++) {
        const storage *vector = t->use.count ? owner_storage(t->use.owner) : NULL;
        const device_record *where = vector ? vector->memory->where : NULL;
        if (!where || !where->devices || !where->devices->attach)
            continue;
        uint64_t generation = 0;
        const impel_status status = where->devices->attach(where->device, &generation);
        if (status && vector->memory->kind != IMPEL_MEMORY_PINNED)
            return status;
        if (!status && generation != vector->memory->generation)
            return impel_fail(IMPEL_E_DEVICE, "%s: a reset of the device has destroyed its vector's memory",
                              t->use.argument);
    }
    return IMPEL_OK;
}

device_record *remote_home(const job *j, const plan_expr *t)
{
    device_record *owner = owner_device(t->use.owner);
    if (owner && owner->devices)
        return owner == j->where ? NULL : owner;
    bool on_host = true;
    if (j->where->devices && job_reaches(j, extent_of(t), &on_host))
        return NULL;
    if (!on_host) /* A device can copy from the other devices of its backend. */
        return j->where;
    device_record *holder = owner ? NULL : device_holding(t->expr.data, j->where->devices);
    return holder ? holder : j->where->devices ? &host_device : NULL;
}

static bool redirect_to_result_buffer(job *j, plan_expr *t)
{
    const size_t at = align_up(j->result_buffer_used, t->expr.type.alignment);
    if (!t->use.result || at + t->use.width > j->shared.result_buffer_size)
        return false;
    void *slot = (char *)j->shared.result_buffer + at;
    j->copy_backs[j->copy_back_count++] = (copy_back){t->expr.data, slot, t->use.width};
    j->result_buffer_used = at + t->use.width;
    t->expr.data = slot;
    return true;
}

/* A host pointer that reached a kernel would fault the device, and the application's own work with it. A device pointer
 * would fault the CPU. */
static impel_status check_bound_pointers(const job *j, const impel_expr *call)
{
    for (size_t k = 0; k < call->arg_count; k++) {
        const impel_expr *arg = call->args[k];
        if (arg->kind != IMPEL_EXPR_CONSTANT || arg->type.kind != IMPEL_POINTER)
            continue;
        const void *pointer = *(const void *const *)arg->data;
        bool on_host = true;
        if (pointer && (j->where->devices ? !job_reaches(j, (extent){(uintptr_t)pointer, 1}, &on_host)
                                          : device_holding(pointer, NULL) != NULL))
            return impel_fail(
                IMPEL_E_ARGUMENT,
                "parameter %zu of %s is a pointer that the device cannot use; bind a range, or use impel_malloc", k + 1,
                call->function->name);
    }
    return IMPEL_OK;
}

/* Gives memory to a node that is a temporary, or lies within one. */
static impel_status place_in_scratch(job *j, plan_expr *t)
{
    if (!t->use.count) {
        t->expr.offset += (uintptr_t)t->use.base->expr.data;
        return IMPEL_OK;
    }
    size_t size = 0;
    if (__builtin_mul_overflow(t->use.count, t->use.width, &size))
        size = SIZE_MAX;
    return impel_job_scratch(&j->shared, size, &t->expr.data);
}

static bool is_in_scratch(const plan_expr *t)
{
    return t->use.count ? t->use.temporary : t->use.base != NULL;
}

impel_status staging_take_fallback(job *j, plan *p)
{
    impel_status status = IMPEL_OK;
    for (size_t id = p->fallback_expr; id < p->expr_count && !status; id++)
        if (is_in_scratch(&p->exprs[id]))
            status = place_in_scratch(j, &p->exprs[id]);
    return status;
}

static remote remote_of(plan_expr *t, device_record *home)
{
    return (remote){t, home, extent_of(t), addresses_of(t), .joins = false};
}

static impel_status survey_memory(staging *s, job *j, plan_expr *t, size_t most, bool allowed)
{
    device_record *home = remote_home(j, t);
    if (!home)
        return IMPEL_OK;
    if (j->shared.capturing)
        return impel_fail(IMPEL_E_UNSUPPORTED, "%s: a graph cannot capture staging; use device or pinned memory",
                          t->use.argument);
    if (home == &host_device && redirect_to_result_buffer(j, t))
        return IMPEL_OK;
    if (!allowed && !t->use.result)
        return impel_fail(IMPEL_E_ARGUMENT, "%s: the backend cannot reach its memory, and the policy forbids staging",
                          t->use.argument);
    if (!s->remotes)
        s->remotes = malloc(most * sizeof *s->remotes);
    if (!s->remotes)
        return impel_fail(IMPEL_E_MEMORY, "out of memory");
    s->remotes[s->count++] = remote_of(t, home);
    return IMPEL_OK;
}

impel_status staging_survey(staging *s, job *j, plan *p, bool allowed)
{
    impel_status status = IMPEL_OK;
    s->count = 0;
    for (plan_expr *t = p->exprs; t < p->exprs + p->expr_count && !status; t++) {
        if (is_in_scratch(t))
            status = t->expr.id < p->fallback_expr ? place_in_scratch(j, t) : IMPEL_OK;
        else if (t->use.count)
            status = survey_memory(s, j, t, p->expr_count, allowed);
        else if (t->expr.kind == IMPEL_EXPR_CALL)
            status = check_bound_pointers(j, &t->expr);
    }
    return status;
}

/* Returns whether the node's extent has bytes that are not those of the elements that it stands for. */
static bool has_gaps(const remote *r)
{
    const memory_use *use = &r->t->use;
    if (!use->laid_out)
        return r->original.size != use->count * use->width;
    return r->original.size != use->positions * use->width || use->positions != impel_axes_length(&r->addresses) ||
           use->compacted || axes_repeat(&r->addresses);
}

/* Gaps in host memory are skipped on the way back; those in a device's make the round trip. */
static bool needs_contents(const remote *r)
{
    return r->t->use.reads || (!r->t->use.is_alias && (r->t->use.partly || (has_gaps(r) && r->home->devices)));
}

size_t staging_size(const job *j, plan *p)
{
    remote *remotes = malloc(p->expr_count * sizeof *remotes);
    if (!remotes)
        return 0;
    size_t size = 0, count = 0;
    for (plan_expr *t = p->exprs; t < p->exprs + p->expr_count; t++) {
        device_record *home = t->use.count && !t->use.temporary ? remote_home(j, t) : NULL;
        if (home)
            remotes[count++] = remote_of(t, home);
        else if (t->use.count && t->use.temporary && t->expr.id < p->fallback_expr)
            size += t->use.count * t->use.width;
    }
    regions_arrange(remotes, count);
    size += regions_size(remotes, remotes + count);
    free(remotes);
    return size;
}

static impel_status stage_region(const staging *s, const region *shared, job *j, plan *p, const impel_stream *stream)
{
    const extent moved = region_moved(shared);
    const size_t skew = moved.low % IMPEL_MAX_ALIGNMENT; /* Every element keeps its alignment. */
    void *scratch = NULL;
    const impel_status status = impel_job_scratch(&j->shared, moved.size + skew, &scratch);
    if (status)
        return status;
    char *copy = (char *)scratch + skew;
    bool contents = false, piped = false;
    const remote *first = shared->first;
    for (const remote *r = first; r < first + shared->members; r++) {
        contents |= needs_contents(r);
        piped |= r->t == s->piped_in;
        if (shared->is_packed)
            packing_redirect(&shared->box, r, p, copy);
        else
            r->t->expr.data = copy + ((uintptr_t)r->t->expr.data - moved.low);
    }
    if (!contents || piped)
        return IMPEL_OK;
    impel_trace("stage in %zu bytes for %s", moved.size, first->t->use.argument);
    return shared->is_packed ? packing_copy_in(&shared->box, shared->bytes, copy, j, stream)
                             : device_transfer((located){j->where, copy}, (located){first->home, (void *)moved.low},
                                               moved.size, stream);
}

impel_status staging_copy_in(staging *s, job *j, plan *p, const impel_stream *stream)
{
    regions_arrange(s->remotes, s->count);
    impel_status status = IMPEL_OK;
    for (size_t done = 0; done < s->count && !status;) {
        const region shared = region_at(s->remotes + done, s->remotes + s->count);
        status = stage_region(s, &shared, j, p, stream);
        done += shared.members;
    }
    return status;
}

impel_status staging_copy_out(const staging *s, job *j, const impel_stream *stream)
{
    const bool complete = job_status(j) == IMPEL_OK;
    const size_t produced = j->shared.report->produced;
    impel_status status = IMPEL_OK;
    for (const remote *r = s->remotes; r < s->remotes + s->count && !status; r++) {
        plan_expr written = *r->t;
        size_t *count = written.use.laid_out ? &written.use.positions : &written.use.count;
        if (written.use.compacted && produced < *count)
            *count = produced;
        if (!written.use.writes || written.use.is_alias || r->t == s->piped_out || !*count ||
            !(complete || (written.use.result && !j->shared.report->faulted)))
            continue;
        const extent from = extent_of(&written);
        const uintptr_t to = r->original.low + (from.low - extent_of(r->t).low);
        impel_trace("stage out %zu bytes for %s", from.size, written.use.argument);
        /* The bytes between the elements are not the call's to write: another thread may be using them. */
        if (has_gaps(r) && !r->home->devices)
            status = copy_out_elements(r, *count, j, stream);
        else
            status = device_transfer((located){r->home, (void *)to}, (located){j->where, (void *)from.low}, from.size,
                                     stream);
    }
    return status;
}
