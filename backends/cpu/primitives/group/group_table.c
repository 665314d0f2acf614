#include "backends/cpu/primitives/group/group_table.h"

#include "backends/cpu/engine/tiles.h"
#include "backends/cpu/engine/trace.h"
#include "backends/cpu/tuning/tuning.h"

#include <string.h>

enum { MOST_COPY_BITS = 3, ELEMENTS_PER_COPY = 32, LEAST_BUNDLE = 3, CLEARING_BYTES = 4096 };
enum { LANE_BYTES = BUNDLE_BYTES / BUNDLE_COLUMNS };

/* Returns the kind as which a bundle takes the column of a sum, or IMPEL_OPAQUE if it cannot. */
static impel_kind bundled_kind(const impel_expr *op)
{
    if (impel_type_traits(op->type)->is_integer)
        return op->type.size == 4 ? IMPEL_I32 : op->type.size == 8 ? IMPEL_I64 : IMPEL_OPAQUE;
    return op->type.kind == IMPEL_F32 || op->type.kind == IMPEL_F64 ? (impel_kind)op->type.kind : IMPEL_OPAQUE;
}

/* A bundle of three columns repeats the last. */
static plane plane_from(const impel_tuple *op, size_t first, bool sums)
{
    plane made = {first, .fold_size = BUNDLE_BYTES};
    while (sums && made.count < smaller(BUNDLE_COLUMNS, op->count - first) &&
           bundled_kind(op->column[first + made.count]) != IMPEL_OPAQUE)
        made.count++;
    if (made.count < LEAST_BUNDLE) {
        const impel_expr *e = op->column[first];
        return (plane){first, 1, accumulator_size(e), table_loop_of(e, false), .merge = table_loop_of(e, true)};
    }
    TRACE_PATH("groups, columns in a bundle");
    for (size_t lane = 0; lane < BUNDLE_COLUMNS; lane++) {
        const impel_expr *e = op->column[first + smaller(lane, made.count - 1)];
        made.like.kinds[lane] = bundled_kind(e);
        made.like.floating[lane] = impel_type_traits(e->type)->is_floating ? UINT64_MAX : 0;
    }
    return made;
}

void table_layout_start(table_layout *layout, const cpu_operator *op)
{
    layout->op = op;
    layout->count = layout->slot_bytes = 0;
    layout->sums = true;
    for (size_t c = 0; c < op->op->count; c++)
        layout->sums &= is_builtin(op->op->column[c], IMPEL_PLUS);
    for (size_t c = 0; c < op->op->count; c += layout->planes[layout->count++].count) {
        layout->planes[layout->count] = plane_from(op->op, c, layout->sums);
        layout->slot_bytes += layout->planes[layout->count].fold_size;
    }
}

unsigned table_copy_bits(const table_layout *layout, size_t slots, size_t elements)
{
    unsigned bits = MOST_COPY_BITS;
    while (bits &&
           (slots * layout->slot_bytes << bits > REPLICATED_FOLD_BYTES || slots << bits > elements / ELEMENTS_PER_COPY))
        bits--;
    return bits;
}

static size_t flag_bytes(const table_layout *layout, size_t copies)
{
    return layout->sums ? 0 : whole_lines(copies);
}

size_t table_size(const table_layout *layout, size_t slots, unsigned copy_bits)
{
    size_t bytes = 0;
    for (size_t k = 0; k < layout->count; k++)
        bytes +=
            whole_lines((slots << copy_bits) * layout->planes[k].fold_size) + flag_bytes(layout, slots << copy_bits);
    return bytes;
}

void table_start(group_table *table, const table_layout *layout, size_t slots, unsigned copy_bits, void *memory)
{
    unsigned char *next = memory;
    table->layout = layout;
    table->copy_bits = copy_bits;
    table->started = table->added = 0;
    for (size_t k = 0; k < layout->count; k++) {
        table->folds[k] = next;
        table->flags[k] = next += whole_lines((slots << copy_bits) * layout->planes[k].fold_size);
        next += flag_bytes(layout, slots << copy_bits);
    }
}

/* Stores the fold that changes no sum. Each floating number in it is -0. */
static void store_zero(const table_layout *layout, const plane *p, void *fold)
{
    const impel_kind kind = layout->op->op->column[p->first]->type.kind;
    memset(fold, 0, p->fold_size);
    for (size_t lane = 0; p->count > 1 && lane < BUNDLE_COLUMNS; lane++)
        ((uint64_t *)fold)[lane] = p->like.floating[lane] & (uint64_t)1 << 63;
    if (p->count == 1 && kind == IMPEL_CF32)
        memcpy(fold, (const float[]){-0.0F, -0.0F}, p->fold_size);
    else if (p->count == 1 && (kind == IMPEL_F32 || kind == IMPEL_F64 || kind == IMPEL_CF64))
        memcpy(fold, (const double[]){-0.0, -0.0}, p->fold_size);
}

void table_clear(group_table *table, size_t first, size_t end)
{
    const size_t from = first << table->copy_bits, copies = (end - first) << table->copy_bits;
    for (size_t k = 0; k < table->layout->count; k++) {
        if (!table->layout->sums) {
            memset(table->flags[k] + from, 0, copies);
            continue;
        }
        const plane *p = &table->layout->planes[k];
        const size_t size = copies * p->fold_size;
        char *folds = (char *)table->folds[k] + from * p->fold_size;
        store_zero(table->layout, p, folds);
        for (size_t done = p->fold_size, count; done < size; done += count)
            memcpy(folds + done, folds, count = smaller(smaller(done, CLEARING_BYTES), size - done));
    }
}

/* Converts between the elements of a column and its folds, when those lie side by side. */
static void convert(const plane *p, const impel_expr *op, bool widens, size_t count, void *to, const void *from)
{
    const impel_kind narrow = sums_floats(op) ? IMPEL_F32 : IMPEL_U32, wide = sums_floats(op) ? IMPEL_F64 : IMPEL_U64;
    if (sums_floats(op) || (p->count > 1 && op->type.size == sizeof(uint32_t)))
        (*loops->casts)[widens ? narrow : wide][widens ? wide : narrow](count, to, &from, 0);
    else
        memcpy(to, from, count * op->type.size);
}

void table_load(group_table *table, size_t first, size_t count, const void *const *columns, void *spare)
{
    const table_layout *layout = table->layout;
    for (size_t k = 0; k < layout->count; k++) {
        const plane *p = &layout->planes[k];
        char *folds = (char *)table->folds[k] + first * p->fold_size;
        for (size_t lane = 0; lane < (p->count > 1 ? BUNDLE_COLUMNS : 1); lane++) {
            const size_t c = p->first + smaller(lane, p->count - 1);
            convert(p, layout->op->op->column[c], true, count, p->count > 1 ? spare : folds, columns[c]);
            if (p->count > 1)
                loops->moves->strided(count, LANE_BYTES, folds + lane * LANE_BYTES, BUNDLE_BYTES, spare, LANE_BYTES);
        }
        if (!layout->sums)
            memset(table->flags[k] + first, true, count);
    }
    table->started += count;
}

void table_store(const group_table *table, size_t first, size_t count, void *const *columns, size_t at, void *spare)
{
    const table_layout *layout = table->layout;
    for (size_t k = 0; k < layout->count; k++) {
        const plane *p = &layout->planes[k];
        const char *folds = (char *)table->folds[k] + first * p->fold_size;
        for (size_t lane = 0, c = p->first; lane < p->count; lane++, c++) {
            const impel_expr *op = layout->op->op->column[c];
            if (p->count > 1)
                loops->moves->strided(count, LANE_BYTES, spare, LANE_BYTES, folds + lane * LANE_BYTES, BUNDLE_BYTES);
            convert(p, op, false, count, (char *)columns[c] + at * op->type.size, p->count > 1 ? spare : folds);
        }
    }
}

/* Adds n rows to plane k, with a step of the prefetches for every `step` of them. Returns how many copies they start.
 */
static size_t add_to_plane(const group_table *table, size_t k, size_t n, const uint32_t *slots,
                           const void *const *columns, unsigned char *flags, size_t step, pending_prefetches *ahead)
{
    const plane *p = &table->layout->planes[k];
    const cpu_operator *op = table->layout->op;
    const size_t width = op->op->column[p->first]->type.size;
    bundle in = p->like;
    for (size_t lane = 0; lane < BUNDLE_COLUMNS; lane++)
        in.columns[lane] = columns[p->first + smaller(lane, p->count - 1)];
    size_t fresh = 0;
    for (size_t done = 0; done < n; done += step) {
        const size_t count = smaller(step, n - done);
        prefetch_one_step(ahead);
        if (p->count > 1)
            loops->slots->add_bundle(done, done + count, slots, &in, table->folds[k]);
        else
            fresh += p->add(count, slots + done, (const char *)in.columns[0] + done * width, table->folds[k], flags,
                            op->bound);
    }
    return fresh;
}

/* Flags are looked at only while some copy has not started, and in later planes only if the first has met one. */
void table_add(group_table *table, size_t slots, size_t n, const uint32_t *bins, uint32_t first,
               const void *const *columns, uint32_t *spare, pending_prefetches *ahead)
{
    const size_t planes = table->layout->count;
    if (first || table->copy_bits) {
        loops->slots->spread(n, spare, bins, first, table->copy_bits, (uint32_t)table->added);
        bins = spare;
    }
    size_t fresh = table->layout->sums ? 0 : (slots << table->copy_bits) - table->started;
    const size_t step = ahead->count ? align_up(divide_up(n, divide_up(ahead->count, ahead->step * planes)), 4) : n;
    for (size_t k = 0; k < planes; k++)
        fresh = add_to_plane(table, k, n, bins, columns, fresh ? table->flags[k] : NULL, step, ahead);
    table->started += fresh;
    table->added += n;
}

static size_t widest_fold(const table_layout *layout)
{
    size_t widest = 0;
    for (size_t k = 0; k < layout->count; k++)
        widest = larger(widest, layout->planes[k].fold_size);
    return widest;
}

size_t totals_size(const table_layout *layout, size_t length, unsigned copy_bits)
{
    return table_size(layout, length, 0) + 2 * whole_lines(length * sizeof(uint32_t) << copy_bits) +
           whole_lines(length * widest_fold(layout) << copy_bits);
}

void totals_start(totals_table *totals, const table_layout *layout, size_t count, unsigned copy_bits,
                  const void *const *columns, void *memory)
{
    const size_t slot_bytes = whole_lines(count * sizeof(uint32_t) << copy_bits);
    char *spare = (char *)memory + table_size(layout, count, 0);
    totals->count = count;
    totals->slots = (void *)spare;
    totals->packed_slots = (void *)(spare + slot_bytes);
    totals->packed = spare + 2 * slot_bytes;
    table_start(&totals->table, layout, count, 0, memory);
    if (columns)
        table_load(&totals->table, 0, count, columns, totals->packed);
    else
        table_clear(&totals->table, 0, count);
    loops->moves->progression(count << copy_bits, sizeof(uint32_t), totals->slots, 0, 1, NULL);
    for (size_t i = 0; copy_bits && i < count << copy_bits; i++)
        totals->slots[i] >>= copy_bits;
}

void totals_add(totals_table *totals, const group_table *table, size_t first)
{
    const table_layout *layout = table->layout;
    const size_t copies = totals->count << table->copy_bits;
    const unsigned char *flags = layout->sums ? NULL : table->flags[0] + (first << table->copy_bits);
    const size_t started = flags ? loops->flags->count(copies, flags) : copies;
    if (started == 0)
        return;
    const uint32_t *slots = started < copies ? totals->packed_slots : totals->slots;
    if (started < copies)
        loops->flags->compress(copies, sizeof(uint32_t), totals->packed_slots, totals->slots, flags);
    for (size_t k = 0; k < layout->count; k++) {
        const plane *p = &layout->planes[k];
        const char *folds = (char *)table->folds[k] + (first << table->copy_bits) * p->fold_size;
        if (started < copies) {
            loops->flags->compress(copies, p->fold_size, totals->packed, folds, flags);
            folds = totals->packed;
        }
        if (p->count > 1)
            loops->slots->merge_bundle(started, slots, &p->like, folds, totals->table.folds[k]);
        else
            p->merge(started, slots, folds, totals->table.folds[k], flags ? totals->table.flags[k] : NULL,
                     layout->op->bound);
    }
}
