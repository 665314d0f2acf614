#include "core/run/regions.h"

#include "core/range/axes.h"

#include <stdlib.h>

static uintptr_t end_of(extent bytes)
{
    return bytes.low + bytes.size;
}

region region_at(remote *first, const remote *end)
{
    region r = {first, 1, .bytes = first->original};
    for (; first + r.members < end && first[r.members].joins; r.members++) {
        const extent next = first[r.members].original;
        const uintptr_t past = end_of(next) > end_of(r.bytes) ? end_of(next) : end_of(r.bytes);
        r.bytes.size = past - r.bytes.low;
    }
    r.is_packed = !first->home->devices && packing_find(&r.box, first, r.members, r.bytes);
    return r;
}

size_t regions_size(remote *first, const remote *end)
{
    size_t size = 0;
    for (region r; first < end; first += r.members) {
        r = region_at(first, end);
        size += region_moved(&r).size;
    }
    return size;
}

static int by_address(const void *a, const void *b)
{
    const uintptr_t first = ((const remote *)a)->original.low;
    const uintptr_t second = ((const remote *)b)->original.low;
    return (first > second) - (first < second);
}

/* Joins the nodes whose extents meet. */
static void join_by_extents(remote *first, const remote *end)
{
    qsort(first, (size_t)(end - first), sizeof *first, by_address);
    uintptr_t reached = 0;
    for (remote *r = first; r < end; r++) {
        r->joins = r->original.low < reached;
        reached = end_of(r->original) > reached ? end_of(r->original) : reached;
    }
}

/* Joins only the nodes that share bytes, directly or through others. Each region starts with its lowest node. */
static void join_by_bytes(remote *first, const remote *end)
{
    remote *placed = first;
    for (remote *r = first; r < end; r++) {
        if (r == placed) {
            qsort(r, (size_t)(end - r), sizeof *r, by_address);
            placed++->joins = false;
        }
        for (remote *other = placed; other < end; other++) {
            if (!axes_meet(&r->addresses, r->t->use.width, &other->addresses, other->t->use.width))
                continue;
            const remote found = *other;
            *other = *placed;
            *placed = found;
            placed++->joins = true;
        }
    }
}

/* Two blocks in the same rows of a matrix may lie far apart, and are then packed one by one. Packing costs about as
 * much as a transfer, so it must save half of the bytes. */
void regions_arrange(remote *nodes, size_t count)
{
    join_by_extents(nodes, nodes + count);
    for (remote *first = nodes, *end = nodes; first < nodes + count; first = end) {
        for (end++; end < nodes + count && end->joins;)
            end++;
        if (end == first + 1 || first->home->devices)
            continue;
        const size_t together = regions_size(first, end);
        join_by_bytes(first, end);
        if (regions_size(first, end) > together / 2)
            join_by_extents(first, end);
    }
}
