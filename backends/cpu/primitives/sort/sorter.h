/* The radix sort and the comparison sorts share this handling of the data, its alternate buffer and the threads.
 *
 * Each thread has local tables. A function that is given them as `local` works alone on that thread. If it is given
 * NULL, it is on the calling thread and has the whole team. */
#ifndef IMPEL_CPU_SORT_SORTER_H
#define IMPEL_CPU_SORT_SORTER_H

#include "backends/cpu/engine/trace.h"
#include "backends/cpu/loops/table.h"
#include "backends/cpu/primitives/sort/bump_allocator.h"

/* This holds items to be sorted, and a second buffer of the same size. Passes move the items from one to the other, and
 * they must end in the destination. */
typedef struct double_buffer {
    items current;
    items alternate;
    size_t n;
    bool ends_in_alternate; /* The destination is `alternate`, and not `current`. */
} double_buffer;

typedef struct sorter sorter;

typedef struct sort_method {
    /* These lay out one thread's tables and the team's. */
    void *(*local)(const sorter *s, bump_allocator *memory);
    void *(*team)(const sorter *s, bump_allocator *memory);
    void (*sort)(const sorter *s, void *local, double_buffer whole);
    /* If this is set, it sorts some of the first of `count` segments together, and returns their number. It stops
     * before one that has more than `longest` items. `first` is the first of them. */
    size_t (*sort_short)(void *local, double_buffer first, const uint64_t *offsets, size_t count, size_t longest);
} sort_method;

struct sorter {
    impel_job *job;
    const impel_sort_task *task;
    const sort_method *method;
    size_t width[2];
    size_t n; /* All the segments together have this many items. */
    size_t threads;
    size_t max_serial_length; /* One of several threads sorts at most this many items alone. */
    char *locals;
    size_t local_bytes;
    void *team;
};

extern const sort_method radix_method, comparison_method;

/* parallel_for calls `visit` once for each ticket below `tickets`, with the tables of the thread that took it. */
typedef void ticket_visit(void *context, void *local, size_t ticket);
void parallel_for(const sorter *s, void *local, size_t tickets, ticket_visit *visit, void *context);

/* Sorts each of `count` segments of `whole`, which starts at offsets[0]. With `ties`, each odd one but the last segment
 * holds equivalent keys, and is only moved to the destination. */
void sort_segments(const sorter *s, void *local, double_buffer whole, const uint64_t *offsets, size_t count, bool ties);

/* Takes each share's count for each bucket, and turns it into where the share starts within the bucket. It stores the
 * buckets' offsets, and their total after them. */
void place_buckets(size_t shares, size_t buckets, size_t *counts, uint64_t *offsets);

/* Moves the items to their destination, unless they are there. */
void copy_back(const sorter *s, void *local, double_buffer whole);

/* Moves the items to the alternate buffer, in reverse order. */
double_buffer reversed(const sorter *s, double_buffer whole);

static inline size_t item_bytes(const sorter *s)
{
    return s->width[KEYS] + s->width[VALUES];
}

static inline items items_from(const sorter *s, items all, size_t first)
{
    return (items){{all.column[KEYS] + first * s->width[KEYS], all.column[VALUES] + first * s->width[VALUES]}};
}

static inline double_buffer part_of(const sorter *s, double_buffer whole, size_t first, size_t n)
{
    return (double_buffer){items_from(s, whole.current, first), items_from(s, whole.alternate, first), n,
                           whole.ends_in_alternate};
}

/* Returns the same items once they have moved to the alternate buffer. */
static inline double_buffer swapped(double_buffer before)
{
    return (double_buffer){before.alternate, before.current, before.n, !before.ends_in_alternate};
}

/* Returns where share k starts when n things are cut into nearly equal shares. */
static inline size_t share_start(size_t n, size_t shares, size_t k)
{
    return n / shares * k + smaller(k, n % shares);
}

static inline double_buffer share_of(const sorter *s, double_buffer whole, size_t shares, size_t k)
{
    const size_t first = share_start(whole.n, shares, k);
    return part_of(s, whole, first, share_start(whole.n, shares, k + 1) - first);
}

/* Returns how many bits a number needs. */
static inline unsigned bits_of(uint64_t number)
{
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

#endif
