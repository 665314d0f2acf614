/* A run is a sequence of neighbours with equal keys. This file finds runs, which it marks by a flag on
 * the last element of each, and folds them across chunks. */
#ifndef IMPEL_CPU_RUNS_H
#define IMPEL_CPU_RUNS_H

#include "backends/cpu/engine/operator.h"
#include "backends/cpu/engine/schedule.h"

/* Sets ends[i] to whether a run ends with element first + i of n. It compares each key with the next and not with the
 * previous one, so an output may overwrite the keys: the next chunk writes nothing before this one releases it. */
void find_ends(tile_engine *t, const impel_tuple *keys, const impel_expr *differs, size_t n, size_t first, size_t count,
               unsigned char *ends);

/* Appends the elements of a tuple whose flag is set to the `held` elements in `columns`, and returns the new number. */
size_t pack_flagged(tile_engine *t, const impel_tuple *tuple, const window *at, const unsigned char *flags,
                    void *const *columns, size_t held);

/* Folds long runs one by one, and appends their folds to the `held` ones in `folds`. The columns start at position
 * `first`, and `list` has the position after each run. `next` is prefetched unless its stride is 0. */
void fold_each_run(const cpu_operator *o, const void *const *columns, size_t first, const uint64_t *list, size_t runs,
                   void *const *folds, size_t held, wanted_soon next);

/* The threads that fold runs share this state. */
typedef struct run_reducer {
    schedule s;
    const impel_tuple *in;
    cpu_operator op;
    carry running; /* This is the run that the chunks so far have left open. */
    bool uncached;
    /* These are the keys half a buffer ahead. The stride is 0 if they are not worth prefetching. */
    wanted_soon next_keys;
} run_reducer;

/* These are the folds of the runs in one chunk. */
typedef struct run_folds {
    void *sums[IMPEL_MAX_COLUMNS];
    size_t closed;
    carry rest;          /* This is the fold of what follows the last end of a run. */
    unsigned char *ends; /* The caller sets these flags, and may use ends[-1] too. */
    uint64_t *list;      /* This has room for the positions of a piece, and the caller may use list[-1]. */
    char *spare;         /* From here on the thread's memory belongs to the caller. */
} run_folds;

/* Follows schedule_start, and plans the chunks. The caller may then add to `extra_bytes`. Pieces are at most
 * `buffer_length` long. */
void reducer_start(run_reducer *reducer, const impel_tuple *in, const impel_tuple *op, const impel_tuple *keys);

void folds_start(run_folds *f, const run_reducer *reducer, const thread_state *local);

/* Folds the next piece of a chunk, which has `count` elements from `first` on. If the runs are long, it leaves the
 * position after each in the list and returns their number. Otherwise it returns SIZE_MAX. */
size_t fold_flagged(run_folds *f, const run_reducer *reducer, thread_state *local, size_t first, size_t count,
                    const unsigned char *ends);

/* Completes the chunk's first fold with the carry, and leaves its rest as the next carry. Chunks must join in order. */
void join_folds(run_folds *f, run_reducer *reducer);

/* These convert between an accumulator and index `at` in the sums. */
void load_sum(const run_folds *f, const cpu_operator *op, size_t at, void *sum);
void store_sum(run_folds *f, const cpu_operator *op, size_t at, const void *sum);

#endif
