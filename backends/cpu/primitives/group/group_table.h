/* A group table has a fold for each slot. A sum starts from zero. Any other operator need have no identity, so there a
 * slot starts with its first element, and has a flag that says whether it has started.
 *
 * A small table may have several copies of each slot, which neighbouring elements take in turn. Equal neighbours then
 * need not wait for each other.
 *
 * The folds lie in planes. A plane has one column, or a bundle of columns that are summed as a vector. */
#ifndef IMPEL_CPU_GROUP_TABLE_H
#define IMPEL_CPU_GROUP_TABLE_H

#include "backends/cpu/engine/operator.h"
#include "backends/cpu/engine/tiles.h"

typedef struct plane {
    size_t first, count; /* These are its columns. */
    size_t fold_size;
    impel_table_loop *add, *merge; /* For a single column, these take elements and folds. */
    bundle like;                   /* For several, this has their kinds. */
} plane;

typedef struct table_layout {
    const cpu_operator *op;
    bool sums; /* The operator is plus in every column. */
    size_t count;
    size_t slot_bytes;
    plane planes[IMPEL_MAX_COLUMNS];
} table_layout;

void table_layout_start(table_layout *layout, const cpu_operator *op);

typedef struct group_table {
    const table_layout *layout;
    unsigned copy_bits; /* There are 2^copy_bits copies of each slot, side by side. */
    size_t started;     /* This many copies have an element. */
    size_t added;       /* This many elements have been added. */
    void *folds[IMPEL_MAX_COLUMNS];
    unsigned char *flags[IMPEL_MAX_COLUMNS]; /* These say which copies have started, in each plane. */
} group_table;

/* Returns the copy bits for a table that takes `elements` into about that many slots, with an operator that
 * commutes. */
unsigned table_copy_bits(const table_layout *layout, size_t slots, size_t elements);

/* The first returns the memory of a table, and the second makes one there, from folds[0] on. Its slots must be cleared,
 * one or more at a time, before use. */
size_t table_size(const table_layout *layout, size_t slots, unsigned copy_bits);
void table_start(group_table *table, const table_layout *layout, size_t slots, unsigned copy_bits, void *memory);
void table_clear(group_table *table, size_t first, size_t end);

/* In a table without copies, the first starts `count` slots from `first` on with the elements in `columns`, and the
 * second stores such slots, which must have started, as the elements from position `at` on. `spare` has 8 bytes for
 * each. */
void table_load(group_table *table, size_t first, size_t count, const void *const *columns, void *spare);
void table_store(const group_table *table, size_t first, size_t count, void *const *columns, size_t at, void *spare);

/* Adds n elements to the slots bins[i] - first, which are below `slots`. `spare` has room for n, and may be `bins`. Its
 * loops read no input, so it makes the pending prefetches on the way, which keeps the memory busy. */
void table_add(group_table *table, size_t slots, size_t n, const uint32_t *bins, uint32_t first,
               const void *const *columns, uint32_t *spare, pending_prefetches *ahead);

/* A totals table is a short one without copies, in which the same slots of other tables are combined. */
typedef struct totals_table {
    group_table table;
    size_t count;
    uint32_t *slots;
    uint32_t *packed_slots;
    void *packed;
} totals_table;

/* Returns the memory for at most `length` totals, of tables with at most that many copy bits. */
size_t totals_size(const table_layout *layout, size_t length, unsigned copy_bits);

/* Starts `count` totals from the elements in `columns`, or empty if that is NULL. */
void totals_start(totals_table *totals, const table_layout *layout, size_t count, unsigned copy_bits,
                  const void *const *columns, void *memory);

/* Adds the slots of a table from `first` on. */
void totals_add(totals_table *totals, const group_table *table, size_t first);

/* Stores the totals as the elements of each column from position `first` on. Each must have started. */
static inline void totals_store(const totals_table *totals, void *const *columns, size_t first)
{
    table_store(&totals->table, 0, totals->count, columns, first, totals->packed);
}

#endif
