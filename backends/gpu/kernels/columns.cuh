// The walk down segments that are the columns of a matrix. Neighbouring lanes take neighbouring columns, so each access
// is to a piece of a row. Columns that are too few to fill the GPU are cut into parts, whose totals make a shorter
// matrix for the next launch.
//
// A struct `Folded` says what is folded. It names the Item that holds the fold of a few rows and the Partial that holds
// that of any number, and has the functions `item_at` and `partial_of`. Both types need `extend`.

#include "backends/gpu/kernels/columns.h"
#include "backends/gpu/kernels/fold.cuh"

namespace impel_gpu {

// A part is `count` rows: first, first + step, and so on.
struct Part {
    u64 column, number;
    u64 first, step, count;
};

// Parts that interleave make the whole grid read consecutive memory, however short the rows are.
IMPEL_DEVICE Part part_of(const Args &a, u64 thread, bool interleaves)
{
    const column_parameters &level = a.params;
    if (level.parts == 1)
        return {thread, 0, 0, 1, level.rows};
    const u64 number = u32(thread) / u32(level.columns);
    const u64 column = thread - number * level.columns;
    if (interleaves)
        return {column, number, number, level.parts, (level.rows - 1 - number) / level.parts + 1};
    const u64 first = number * level.part_rows;
    return {column, number, first, 1, first + level.part_rows < level.rows ? level.part_rows : level.rows - first};
}

// This only casts, because NVRTC 13.0 may never finish if global_address is applied to one address in several branches.
template <class T>
IMPEL_DEVICE T &entry(const Args &a, gpu_address level, u64 row, u64 column)
{
    return ((T *)level)[row * a.params.columns + column];
}

// Adds to a fold, or starts it.
template <class T>
IMPEL_DEVICE void extend(const Args &a, bool started, T &fold, const T &next)
{
    if (started)
        fold = combine(a, fold, next);
    else
        fold = next;
}

struct NoVisitor {
    static constexpr bool VISITS = false;
};

// Adds a group of `left` rows to the total. Their loads are in flight together, and their floats are added before they
// join the total. The visitor is shown each row with the fold up to it.
template <class Folded, class Visitor, class Partial>
IMPEL_DEVICE void add_group(const Args &a, u64 first, u64 step, int left, Visitor &visitor, bool started,
                            Partial &total)
{
    Cell cells[ROUNDS] = {};
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++)
        if (r < left)
            cells[r] = fetch_one(a, first + r * step);
    typename Folded::Item group = {};
    IMPEL_UNROLL
    for (int r = 0; r < ROUNDS; r++) {
        if (r >= left)
            continue;
        extend(a, r > 0, group, Folded::item_at(a, first + r * step, cells[r]));
        if constexpr (Visitor::VISITS) {
            Partial reached = total;
            extend(a, started, reached, Folded::partial_of(group));
            visitor.visit(a, first + r * step, reached);
        }
    }
    extend(a, started, total, Folded::partial_of(group));
}

IMPEL_DEVICE u64 column_start(const Args &a, u64 column)
{
    return a.params.first + column * a.params.length;
}

// Finds the total of a part of the input. A walk that only reads has no time to test each row of a whole group.
template <class Folded, class Visitor, class Partial>
IMPEL_DEVICE void walk_input(const Args &a, const Part &part, Visitor &visitor, Partial &total)
{
    u64 first = column_start(a, part.column) + part.first;
    for (u64 done = 0; done < part.count; done += ROUNDS, first += ROUNDS * part.step) {
        const int left = room_for(ROUNDS, done, part.count);
        if (!Visitor::VISITS && left == ROUNDS)
            add_group<Folded>(a, first, part.step, ROUNDS, visitor, done > 0, total);
        else
            add_group<Folded>(a, first, part.step, left, visitor, done > 0, total);
    }
}

// Does the same for a part of a higher level. The visitor gets rows in place of positions.
template <class Partial, class Visitor>
IMPEL_DEVICE void walk_partials(const Args &a, const Part &part, Visitor &visitor, Partial &total)
{
    for (u64 done = 0, row = part.first; done < part.count; done += ROUNDS, row += ROUNDS * part.step) {
        const int left = room_for(ROUNDS, done, part.count);
        Partial loaded[ROUNDS] = {};
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++)
            if (r < left)
                loaded[r] = entry<Partial>(a, a.params.values, row + r * part.step, part.column);
        IMPEL_UNROLL
        for (int r = 0; r < ROUNDS; r++) {
            if (r >= left)
                continue;
            extend(a, done > 0 || r > 0, total, loaded[r]);
            if constexpr (Visitor::VISITS)
                visitor.visit(a, row + r * part.step, total);
        }
    }
}

// Folds a part. Returns true, with the total, if that is a whole column's. Otherwise it goes to the next level.
template <class Folded, class Partial>
IMPEL_DEVICE bool fold_part(const Args &a, const Part &part, Partial &total)
{
    NoVisitor none;
    if (a.params.values)
        walk_partials(a, part, none, total);
    else
        walk_input<Folded>(a, part, none, total);
    if (a.params.parts > 1)
        entry<Partial>(a, a.params.totals, part.number, part.column) = total;
    return a.params.parts == 1;
}

#define IMPEL_EACH_PART(thread)                                                                                  \
    for (u64 thread = u64(block_index()) * THREADS + thread_index(); thread < a.params.columns * a.params.parts; \
         thread += u64(block_count()) * THREADS)

} // namespace impel_gpu
