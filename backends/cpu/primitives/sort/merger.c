#include "backends/cpu/primitives/sort/merger.h"

#include <assert.h>
#include <string.h>

void merger_start(merger *m, tile_engine *engine, impel_order order, const impel_tuple *tuple, size_t key_columns,
                  size_t longest, bump_allocator *memory)
{
    m->engine = engine;
    m->less = order.less;
    const impel_definition *function =
        !order.direction && key_columns == 1 ? comparator_of(order.less, false, m->bound) : NULL;
    m->loop = order.direction ? number_merge_loop(tuple->column[0]->type, order.direction)
              : function      ? function->merge
                              : NULL;
    m->function = function;
    if (m->loop)
        TRACE_PATH(order.direction ? "merge, loop for numbers" : "merge, function's loop");
    m->key_columns = key_columns;
    m->columns = tuple->count;
    for (size_t c = 0; c < tuple->count; c++)
        m->width[c] = tuple->column[c]->type.size;
    m->sides = bump_allocate(memory, longest);
    for (size_t side = 0; side < 2; side++)
        for (size_t c = 0; c < key_columns; c++)
            m->operands[side][c] = bump_allocate(memory, (m->loop ? 1 : SUB_MERGES) * m->width[c]);
}

const unsigned char *each_precedes(const merger *m, span x, span y)
{
    tile_engine *t = m->engine;
    assert(x.n <= t->length);
    for (size_t side = 0; side < 2; side++) {
        const span r = side ? y : x;
        if (r.lazy)
            read_span(t, r.lazy, r.first, 1, m->operands[side], true, t->operand[side]);
        for (size_t c = 0; !r.lazy && c < m->key_columns; c++)
            t->operand[side][c] = span_element(m, r, c, 0);
    }
    return relate(t, m->less, x.n, NULL);
}

bool precedes(const merger *m, span x, size_t i, span y, size_t j)
{
    const unsigned char *flag = each_precedes(m, span_part(x, i, 1), span_part(y, j, 1));
    return !m->engine->faulted && *flag;
}

/* Returns how many of the first `taken` elements of the merge are from a. This is the merge-path search. */
static size_t merge_cut(const merger *m, span a, span b, size_t taken)
{
    size_t low = taken - smaller(taken, b.n);
    for (size_t high = smaller(taken, a.n); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (precedes(m, b, taken - 1 - middle, a, middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void take_front(const merger *m, const span both[2], size_t taken, span front[2], span rest[2])
{
    assert(taken <= both[0].n + both[1].n);
    const size_t from_a = merge_cut(m, both[0], both[1], taken);
    for (size_t side = 0; side < 2; side++) {
        front[side] = span_part(both[side], 0, side ? taken - from_a : from_a);
        rest[side] = span_part(both[side], front[side].n, both[side].n - front[side].n);
    }
}

void merge_spans(const merger *m, size_t merges, span a, span b, span out)
{
    if (merges == 1 && (!a.n || !b.n)) {
        memset(m->sides, !a.n, a.n + b.n);
        for (size_t c = 0; c < m->columns; c++)
            memcpy(span_element(m, out, c, 0), span_element(m, a.n ? a : b, c, 0), (a.n + b.n) * m->width[c]);
        return;
    }
    if (m->loop)
        m->loop(merges, span_element(m, a, 0, 0), a.n, span_element(m, b, 0, 0), b.n, span_element(m, out, 0, 0),
                m->sides, m->bound);
    else
        merge_batched(m, merges, a, b);
    for (size_t c = m->loop ? 1 : 0; c < m->columns; c++)
        loops->scatters->permute(merges, span_element(m, a, c, 0), a.n, span_element(m, b, c, 0), b.n,
                                 span_element(m, out, c, 0), m->sides, m->width[c]);
}
