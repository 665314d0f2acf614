/* These are the CPU backends' sizes and thresholds. To sweep them, build with CPPFLAGS=-DIMPEL_CPU_SWEEP. Each is then
 * read from the environment, as IMPEL_CPU_TILE_BYTES and so on, when the backend opens. */
#ifndef IMPEL_CPU_TUNING_H
#define IMPEL_CPU_TUNING_H

#include "backends/cpu/tuning/group.h"
#include "backends/cpu/tuning/sort.h"

#include <impel/status.h>
#include <stddef.h>

// clang-format off
#define CPU_SIZES(X) \
    SORT_SIZES(X) \
    GROUP_SIZES(X) \
    X(TILE_BYTES, 24 << 10)               /* All of a thread's node buffers fit the first-level cache. */ \
    X(MAX_TILE_LENGTH, 4096)              /* A tile has at most this many elements. */ \
    X(PIECE_BYTES, 32 << 10)              /* One call of a fold loop takes this much. */ \
    X(RUN_PIECE_BYTES, 8 << 10)           /* It takes this much if the data is read again at once. */ \
    X(PREFETCHING_RUN, 128)               /* The loop that sums runs of up to this length prefetches keys. */ \
    X(EXTREME_PIECES, 8)                  /* The least number of a long chunk is sought in so many pieces. */ \
    X(CHUNK_BYTES, 128 << 10)             /* What a scan reads twice fits the second-level cache. */ \
    X(SERIAL_CHUNK_BYTES, 16 << 10)       /* A compaction on one thread never waits, so its chunks are short. */ \
    X(RUN_CHUNK_BYTES, 256 << 10)         /* A chunk whose runs are folded has this size. */ \
    X(READ_ONCE_CHUNK_BYTES, 1 << 20)     /* A chunk that is read once is long enough for the prefetchers. */ \
    X(BINS_PER_CHUNK, 32 << 10)           /* A histogram is cleared and stored in chunks of this many bins. */ \
    X(CHUNKS_PER_THREAD, 8) \
    X(PARALLEL_BYTES, 512 << 10)          /* By default, a call that moves less stays on its thread. */ \
    X(CHEAP_BYTES_PER_THREAD, 64 << 10)   /* So does cheap work that moves less than this for each thread. */ \
    X(LEAST_SHARE_BYTES, 32 << 10)        /* This is enough for work that needs no engine. */ \
    X(PARALLEL_NANOSECONDS, 30000)        /* A timed call with this much work gets the team at any length. */ \
    X(TIMED_LENGTH, 2 << 20)              /* A longer call has enough chunks whatever they cost, and is not timed. */ \
    X(COSTLY_NANOSECONDS, 100)            /* An element this slow outweighs all that depends on how it is cut out. */ \
    X(CHUNK_NANOSECONDS, 8000)            /* A chunk of a timed call should take this long. */ \
    X(MOST_CHUNKS_PER_THREAD, 128)        /* It takes longer if there would be more than this. */ \
    X(UNKNOWN_CHUNKS_PER_THREAD, 16)      /* There are this many in the first call of a kind. */ \
    X(COLD_NANOSECONDS, 20000)            /* So much of that call's first chunk is put down to page faults. */ \
    X(VISIT_NANOSECONDS, 200)             /* So much of any other is not the elements' work. */ \
    X(JOIN_NANOSECONDS, 1000)             /* Nor is so much of the time of each thread in a team. */ \
    X(CALLS_PER_TRIAL, 61)                /* One in so many calls tries again whether it needs the team. */ \
    X(CALLS_PER_TIMING, 7)                /* One in so many brief calls of a team is timed. */ \
    X(FIXED_TURNS, 2)                     /* A brief task in order gives each thread at most so many fixed chunks. */ \
    X(PRECOMPUTED_BYTES, 2 << 20)         /* At most this much of an input is computed in a pass of its own. */ \
    X(MIN_CHUNK_BYTES, 128 << 10)         /* A chunk is no smaller unless a thread would get none. */ \
    X(SHARE_BYTES, 4 << 20)               /* At most this much is set aside for one thread. */ \
    X(BRIEF_BYTES, 1 << 20)               /* No thread helps with another's share of so much cheap work. */ \
    X(BRIEF_NANOSECONDS, 16000)           /* Nor does it if quick elements make a share this short. */ \
    X(SPINS_BEFORE_YIELD, 256) \
    X(NON_TEMPORAL_BYTES, 32 << 20)       /* An output at least this large gets non-temporal stores. */ \
    X(UNCACHED_BYTES, 8 << 20)            /* An input at least this large is prefetched. */ \
    X(CACHED_SHARE_BYTES, 1536 << 10)     /* It is not if each thread's share is less, and so fits its cache. */ \
    X(STREAMED_LENGTH, 2 << 20)           /* So many elements are taken to come from memory. */ \
    X(PREFETCH_STEP_BYTES, 1024)          /* This much is worked on between two groups of such prefetches. */ \
    X(KEYED_STEP_BYTES, 8192)             /* A keyed scan whose loop prefetches reads this much at a time. */ \
    X(KEY_QUARTERS, 1)                    /* Any other prefetches this many quarters as it compares keys. */ \
    X(UNCACHED_TILE_BYTES, 2048)          /* A tile reads this much where tiles alternate with prefetches. */ \
    X(CHAIN_LOOPS, 3)                     /* So many loops are a chain, which prefetches between them. */ \
    X(CHAIN_TILE_BYTES, 36 << 10)         /* A chain's tiles are longer, to spread the cost of its calls. */ \
    X(UNCACHED_CHAIN_BYTES, 8192)         /* With prefetches such a tile reads at most this much. */ \
    X(AHEAD_TILES, 2)                     /* Those prefetches are this many tiles ahead. */ \
    X(RUNS_AHEAD_BYTES, 4096)             /* The sums and scans of short runs prefetch this far ahead. */ \
    X(POSITIONS_AHEAD_BYTES, 8192)        /* A gather prefetches its positions this far ahead. */ \
    X(GATHER_DISTANCE, 128)               /* It prefetches some elements this far ahead. This is a multiple of 16. */ \
    X(UNCACHED_TARGET_BYTES, 2 << 20)     /* A scatter's target or a gather's source this large is prefetched. */ \
    X(PREFETCH_DISTANCE, 32)              /* A scatter prefetches this many elements ahead. */ \
    X(LONG_RUN, 12)                       /* Runs of this mean length are folded one by one. */ \
    X(LONG_SCANNED_RUN, 64)               /* This replaces it under a built-in that has no loop for many runs. */ \
    X(LEAST_CROSSED_LENGTH, 16 << 10)     /* A shorter transposed view is reduced in its own order. */ \
    X(SEGMENTS_PER_BATCH, 512)            /* This many offsets are checked at once. */ \
    X(LONG_SEGMENT, 32)                   /* Segments of this mean length are read or searched one by one. */ \
    X(PRIVATE_COUNTER_BYTES, 4 << 20)     /* All the threads' private histograms may take this much. */ \
    X(ELEMENTS_PER_COUNTER_BYTE, 16)      /* They may take another byte for each so many elements. */ \
    X(REPLICATED_COUNTER_BYTES, 32 << 10) /* A thread's copies of a small histogram may take this much. */ \
    X(RECENT_BINS, 1024)                  /* A thread caches this many bins of a shared histogram. */ \
    X(SKEWED_SEARCH_LENGTH, 1024)         /* A longer interval is split off centre. */
// clang-format on

#ifdef IMPEL_CPU_SWEEP
#define SIZE_VARIABLE(name, value) extern size_t name;
CPU_SIZES(SIZE_VARIABLE)
#else
#define SIZE_CONSTANT(name, value) name = (value),
enum { CPU_SIZES(SIZE_CONSTANT) };
#endif

/* Reads the sizes in a build that sweeps them, and fails if one is misspelt or is not a number. */
impel_status tuning_read(void);

#endif
