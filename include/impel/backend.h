/* This header is for authors of backends. The backend NAME is a module libimpel_NAME.so that exports
 *
 *     const impel_backend_table *impel_backend_NAME(void);
 *
 * A function that fails returns impel_fail(...); core adds the algorithm's name. */
#ifndef IMPEL_BACKEND_H
#define IMPEL_BACKEND_H

#include "backend/primitives.h"
#include "backend/threads.h"
#include "version.h"

IMPEL_BEGIN_

/* This is the version of these headers. Core refuses a table that was built for another. */
enum { IMPEL_BACKEND_VERSION = 1000 * IMPEL_VERSION_MAJOR + IMPEL_VERSION_MINOR };

/* A report holds what a primitive finds out as it runs. Core zeroes it first and reads it when the job is complete. */
typedef struct impel_report {
    uint64_t faulted;  /* It is 0, or the impel_fault that the data caused. */
    uint64_t index;    /* For a bad index, this is the position that a GATHER met. */
    uint64_t limit;    /* This is the limit of that GATHER. */
    uint64_t produced; /* A compaction counts here all that it would store. */
} impel_report;

/* A fold whose memory does not fit its device runs in several jobs, in order. Each gets the whole task, but only the
 * memory of a window of its positions; a scan by key may also read the position after that. The last job stores a
 * reduction's result, with the bits that a single job gives. */
typedef struct impel_window {
    size_t first, end; /* Each is a multiple of the granule, or the task's n. */
    void *state;       /* This memory of the device passes from job to job. */
    /* If `end` is 0 the primitive runs nothing and sets these, unless it cannot take its task in windows. */
    size_t granule, state_size;
} impel_window;

/* A job is one call's work on one device. Core owns it, from `begin` to `retire`. */
typedef struct impel_job {
    int device;
    int threads;      /* It is 0 for the default. */
    size_t threshold; /* It is SIZE_MAX for the default. */
    void *stream;     /* It is the native stream, or NULL for the default one. */
    size_t expression_count;
    /* It is NULL unless the device table has `reads_lengths`. Otherwise it may be MEMORY of one u64, at most the task's
     * n, that the work queued earlier stores. The task then runs as if that were its n. If it is 0, a count or a
     * position becomes 0, a histogram stores its zeros, and nothing else is stored. */
    const impel_expr *length;
    impel_window *window; /* It is NULL unless the device table has `runs_windows`. */
    bool own_allocator;   /* All scratch must come from impel_job_scratch. */

    /* `begin` may set these. */
    void *context;        /* It is the backend's own. */
    impel_report *report; /* It starts as core's own. A device needs one that it can write. */
    void *result_buffer;  /* The device writes small results to this host memory, which is aligned to 64. */
    size_t result_buffer_size;
    bool capturing; /* The stream is capturing a graph, so nothing runs now and nothing can be waited for. */

    /* These serve the primitives that have a fallback, which is all the steps after them. */
    bool may_wait; /* The call is not queued, so unless it is capturing, a primitive may wait for the stream. */
    bool finished; /* Such a primitive sets this if it has done its task. Core then leaves out the fallback. */
    /* A device that cannot know that yet sets this to a word in its memory. Its later primitives in the job must do
     * nothing if that word is not 0 when they run. */
    const uint64_t *skip;
} impel_job;

/* `describe` receives this zeroed, and fills it in. */
typedef struct impel_device_info {
    char name[128];
    size_t memory; /* It is counted in bytes. */
} impel_device_info;

/* Memory is a device's own memory, page-locked host memory that it can use, or memory whose pages move between the
 * two. */
typedef enum impel_memory_kind { IMPEL_MEMORY_DEVICE, IMPEL_MEMORY_PINNED, IMPEL_MEMORY_MANAGED } impel_memory_kind;

/* A long copy calls these before and after it queues each part, which ends at that byte. Either may be NULL. A failure
 * ends the copy. */
typedef struct impel_pacer {
    impel_status (*before)(void *context, size_t end);
    impel_status (*after)(void *context, size_t end);
    void *context;
} impel_pacer;

/* This table serves a device that has streams and memory of its own. `holder` is optional, as are all from
 * `call_on_host` on. */
typedef struct impel_device_table {
    size_t size; /* It is sizeof(impel_device_table). */
    int (*current)(void);

    /* All allocated memory is aligned to 64. */
    impel_status (*allocate)(int device, impel_memory_kind kind, size_t size, void **memory);
    void (*release)(int device, impel_memory_kind kind, void *memory);
    void (*trim)(int device);
    /* Says whether a kernel can use `pointer`. If not, *host says whether the CPU can. */
    bool (*reaches)(int device, const void *pointer, bool *host);
    /* This entry is optional. It returns the device whose own memory holds `pointer`, or -1 if the CPU can use it. Core
     * asks for each plain span of a call on another backend, so it must be quick and must not start a device. */
    int (*holder)(const void *pointer);
    /* Queues a copy between any memory of the host and of this backend's devices. */
    impel_status (*transfer)(int device, void *stream, void *to, const void *from, size_t size);

    impel_status (*stream_new)(int device, void **stream);
    void (*stream_free)(int device, void *stream);
    impel_status (*stream_wait)(int device, void *stream);
    /* Moves into *report the faults that replayed graphs have met since the last look. */
    void (*take_replay_report)(int device, impel_report *report);

    /* Marks the end of a job's queued work. */
    impel_status (*mark)(impel_job *job);
    /* Sets *done if the mark has been passed, after waiting for it if `wait`. */
    impel_status (*poll)(impel_job *job, bool wait, bool *done);
    /* Makes later work on `stream` wait for the mark. */
    impel_status (*follow)(int device, void *stream, impel_job *job);

    /* This entry is optional. It makes the stream call a function on the host, in its order. The function does not use
     * the device. Without this, a queued call's result reaches ordinary host memory only when its event is seen to be
     * complete. */
    impel_status (*call_on_host)(int device, void *stream, void (*function)(void *context), void *context);

    /* This entry is optional. It asks for managed memory to be moved to the device, in the order of the stream. A
     * backend without this entry is never asked to allocate any. */
    void (*prefetch)(int device, void *stream, const void *memory, size_t size);

    /* This entry is optional. It makes the device ready for use, or fails with IMPEL_E_UNAVAILABLE if this process
     * cannot have it. It sets a number other than 0 that changes when the program resets the device. Core then neither
     * uses nor frees the memory and streams that it had, and `poll` must fail for the jobs from before. It is called
     * often, so it must be fast. */
    impel_status (*attach)(int device, uint64_t *generation);

    /* This entry is optional. It is `reaches` for all `size` bytes, and for a job whose graph may have memory of its
     * own. */
    bool (*job_reaches)(const impel_job *job, const void *start, size_t size, bool *host);

    /* These take and give back scratch that belongs to the graph that a job is capturing. Only a backend that sets
     * `capturing` needs them. */
    impel_status (*allocate_captured)(impel_job *job, size_t size, void **memory);
    void (*release_captured)(impel_job *job, void *memory);

    /* This entry is optional. It is `transfer` in parts, which waits for the stream at its end. With it, core computes
     * on the start of a staged array while the rest is on its way. */
    impel_status (*transfer_paced)(int device, void *stream, void *to, const void *from, size_t size,
                                   const impel_pacer *pacer);
    /* This comes with it, and returns the size of the least array for which that pays. */
    size_t (*least_paced)(void);

    /* This says that the job's `length` is honoured by copy, reduce, find, extreme, scan, select, reduce_by_key,
     * group_reduce, reduce_by_index, histogram and search. Without it the host waits for each such length. */
    bool reads_lengths;

    /* This says that the job's `window` is honoured by reduce, reduce_by_index and a scan without keys. */
    bool runs_windows;
} impel_device_table;

#define IMPEL_PRIMITIVE_ENTRY_(KIND, name, task_type) impel_status (*name)(impel_job * job, const task_type *task);

/* This table is a backend. Core keeps a copy, and may call its entries from several threads at once. */
typedef struct impel_backend_table {
    size_t size;      /* It is sizeof(impel_backend_table). */
    int version;      /* It is IMPEL_BACKEND_VERSION. */
    const char *name; /* It consists of letters, digits, '_' and '-'. */

    /* This entry is optional. It comes before `open`, and its failure counts as one of `open`. Core holds no lock
     * meanwhile, so this is where to load libraries: a plug-in's constructor may be waiting for `open` while it holds
     * the loader's lock. It may be called again, and by several threads at once. */
    impel_status (*prepare)(void);

    /* Counts the devices, or fails with the reason why there are none. One thread at a time calls it, and again only
     * if opening the backend failed while memory or descriptors were short. */
    impel_status (*open)(int *device_count);
    impel_status (*describe)(int device, impel_device_info *info);

    /* It is NULL for a backend that works in host memory, and whose primitives are complete when they return. */
    const impel_device_table *devices;

    /* These two are optional. `retire` follows each successful `begin`, once the work is complete or has failed. */
    impel_status (*begin)(impel_job *job);
    void (*retire)(impel_job *job, bool failed);

    /* This entry is optional, and serves IMPEL_COMPILE_FOR. It is called at most once, and needs no `open`. If the
     * architecture is one of this backend's, *compiling receives a table whose primitives only compile their kernels,
     * in a job of the host. */
    impel_status (*compile_for)(const char *architecture, const struct impel_backend_table **compiling);

    /* Each primitive has an entry such as `impel_status (*copy)(impel_job *job, const impel_copy_task *task)`. On the
     * host, a NULL entry is that of impel_fallback(). With `devices`, it is IMPEL_E_UNSUPPORTED, unless the primitive
     * has a fallback. */
    IMPEL_PRIMITIVES(IMPEL_PRIMITIVE_ENTRY_)
} impel_backend_table;

/* Makes a backend that is linked into the program known by its name, in place of a module. */
IMPEL_API impel_status impel_register_backend(const impel_backend_table *table);

/* Returns the serial backend's primitives, for a backend that works in host memory to pass on the tasks that it does
 * not handle: return impel_fallback()->sort(job, task). They ignore the job's `context`. The table's other entries are
 * NULL. */
IMPEL_API const impel_backend_table *impel_fallback(void);

/* Gives uninitialised memory of the job's device, aligned to 64, that lasts until the job is retired. Call it only from
 * the thread that runs the primitive. */
IMPEL_API impel_status impel_job_scratch(impel_job *job, size_t size, void **memory);

/* Returns the number in the variable IMPEL_TRACE. */
IMPEL_API int impel_trace_level(void);

/* Prints a line to standard error if the level is at least 1. */
IMPEL_API void impel_trace(const char *format, ...) IMPEL_PRINTF_(1, 2);

IMPEL_END_

#endif
