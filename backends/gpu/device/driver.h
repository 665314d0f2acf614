/* A vendor supplies a runtime, a compiler and the dialect of its kernel language to the shared GPU backend. */
#ifndef IMPEL_GPU_DRIVER_H
#define IMPEL_GPU_DRIVER_H

#include <impel/backend.h>

#include <string.h>

typedef struct gpu_properties {
    char name[96];
    char architecture[64]; /* This is spelt as the compiler takes it, such as "sm_90" or "gfx90a:xnack-". */
    size_t memory;
    int warp; /* A warp has 32 or 64 lanes. */
    int multiprocessors;
    int threads; /* A multiprocessor holds this many at once. */
    int shared;  /* A launch can give a block this many bytes of shared memory, which is at least 48 KB. */
} gpu_properties;

/* The dialect comes first in every kernel, after `#define IMPEL_WARP 32` or 64, and `#define IMPEL_BULKY 1` if elements
 * are so large that inlining may be given up, else 0. The compiler or the dialect must make
 * the C math functions, memcpy, memset, atomicAdd, atomicCAS, atomicExch, atomicOr and atomicAnd known at global scope.
 * The dialect defines:
 *
 *   IMPEL_DEVICE                  the qualifiers of a function that is always inlined; valid on a member, so not static
 *   IMPEL_KERNEL(threads, blocks) those of the extern "C" entry, for `threads` a block and at least `blocks` resident
 *   IMPEL_BLOCK_SHARED(T, name)   declares `name`, a T in the block's shared memory; used once in a kernel
 *   IMPEL_LAUNCH_SHARED(T, name)  in its place, for a T of more than 48 KB; the launch must ask for the bytes
 *   IMPEL_USER_BEGIN, _END        enclose functions without qualifiers, and make them device code
 *   IMPEL_STORE_16(to, x, y, z, w)  optional: stores four words in one access
 *   IMPEL_COPY_ASYNC(to, from, bytes)  optional: starts a copy of 4, 8 or 16 aligned bytes from global to shared memory
 *   IMPEL_AWAIT_COPIES()          with it: waits for this thread's copies
 *   IMPEL_PREFETCH_BYTES(address, bytes)  optional: asks the last cache for memory; both are multiples of 16
 *
 * and, in namespace impel_gpu:
 *
 *   lane_mask                                                        an unsigned type with a bit for each lane
 *   unsigned thread_index(), block_index(), block_count()
 *   void block_barrier(), warp_barrier()                             both also order memory among those threads
 *   unsigned shuffle_word(unsigned word, int lane)                   all lanes call it; 0 <= lane < IMPEL_WARP
 *   lane_mask ballot(bool)                                           all lanes call it
 *   lane_mask match_byte(unsigned)                                   all lanes call it; those with the same low byte
 *   unsigned byte_of(unsigned word, int index)                       index 0 is the lowest
 *   int count_ones(unsigned long long), leading_zeros(unsigned long long)      the latter gives 64 for 0
 *   unsigned long long load_relaxed(const unsigned long long *)      atomic among all blocks, as are the next three
 *   void store_relaxed(unsigned long long *, unsigned long long)
 *   unsigned long long fetch_add(unsigned long long *, unsigned long long), fetch_max(the same)
 *   unsigned load_relaxed(const unsigned *), void store_relaxed(unsigned *, unsigned)      likewise
 *   unsigned shared_add(unsigned *, unsigned)                        fetch_add in shared memory; lanes go in any order
 *   void *global_address(unsigned long long)                         a pointer that is known not to be to shared memory
 *   void prefetch(const void *)                                      may bring a valid address into the last cache
 *   void block_fence(), device_fence()                               order this thread's accesses for its block, or all
 *   void spin_pause()                                                in each round of a wait for another block
 */
typedef struct gpu_compiler {
    const char *dialect;
    /* Returns a text that changes with the compiler's version and options, for the key of the disk cache. */
    const char *(*identity)(const char *architecture);
    /* Makes the compiler ready for the architecture, or says what to install. It comes before `identity` and `compile`,
     * and may be called again, by several threads at once. */
    impel_status (*open)(const char *architecture);
    /* Compiles C++, with the arithmetic that source_math() allows. The caller frees *image. A rejected source is
     * IMPEL_E_COMPILE, with the compiler's log as the message. Any thread may call it. */
    impel_status (*compile)(const char *source, const char *architecture, void **image, size_t *size);
    /* This entry is optional. It returns the warp's width on the architecture with this name, or 0 if the name is
     * another vendor's. */
    int (*warp_of)(const char *architecture);
} gpu_compiler;

/* A source whose arithmetic may be relaxed starts with this line, which ends in an impel_math. */
#define MATH_DEFINITION "#define IMPEL_MATH "

static inline impel_math source_math(const char *source)
{
    const size_t length = strlen(MATH_DEFINITION);
    return strncmp(source, MATH_DEFINITION, length) == 0 ? (impel_math)(source[length] - '0') : IMPEL_MATH_EXACT;
}

/* A kernel can use memory that is GPU_REACHABLE or GPU_PINNED. The second is host memory, of which `pinned_bytes` tells
 * the extent. */
typedef enum gpu_location { GPU_ON_HOST, GPU_REACHABLE, GPU_PINNED, GPU_ON_OTHER_DEVICE } gpu_location;

/* The entries from `allocate` on are called between `enter` and `leave`, and act on that device. Only `locate` may also
 * be called outside. A NULL stream is the legacy default stream. Running out of memory is IMPEL_E_MEMORY. The entries
 * that return nothing must tolerate a driver that has shut down. */
typedef struct gpu_runtime {
    /* Starts the driver, or says what to install. It may be called again, by several threads at once. */
    impel_status (*open)(int *device_count);
    impel_status (*describe)(int device, gpu_properties *gpu);
    /* Returns the calling thread's current device. */
    int (*current)(void);
    /* This entry is optional. It gives the device a context if it has none, and sets a number other than 0 that changes
     * when the program resets the device. It comes before each `enter`, so it must be fast. */
    impel_status (*attach)(int device, uint64_t *generation);
    impel_status (*enter)(int device, void **previous);
    void (*leave)(void *previous);

    /* Pinned or managed memory has one address for the host and every device. */
    impel_status (*allocate)(impel_memory_kind kind, size_t size, void **memory);
    void (*release)(impel_memory_kind kind, void *memory);
    gpu_location (*locate)(int device, const void *pointer);
    /* GPU_PINNED needs this entry. It returns how many bytes from `pointer` on are pinned by one registration, or 0. */
    size_t (*pinned_bytes)(const void *pointer);
    /* This entry is optional. It asks for managed memory to be moved to the device, in the order of the stream. */
    void (*prefetch)(int device, void *stream, const void *memory, size_t size);
    impel_status (*transfer)(void *stream, void *to, const void *from, size_t size);
    impel_status (*clear)(void *stream, void *memory, size_t size);

    /* A new stream is ordered with the legacy default stream, like one from cudaStreamCreate. */
    impel_status (*stream_new)(void **stream);
    void (*stream_free)(void *stream);
    impel_status (*stream_wait)(void *stream);
    impel_status (*stream_follow)(void *stream, void *event);
    /* Makes the stream call a function on the host, in its order. */
    impel_status (*call_on_host)(void *stream, void (*function)(void *context), void *context);

    impel_status (*event_new)(void **event);
    void (*event_free)(void *event);
    impel_status (*event_record)(void *event, void *stream);
    impel_status (*event_poll)(void *event, bool wait, bool *done);

    /* Loads an image and finds its entry, `impel_kernel`. The caller frees the image afterwards. */
    impel_status (*load)(const void *image, size_t size, void **kernel);
    /* Frees a kernel that is not running. If it was `lost` in a reset, the driver must not be told. */
    void (*unload)(void *kernel, bool lost);
    /* The entry's one parameter is a struct of `size` bytes, which is copied before this returns. */
    impel_status (*launch)(void *kernel, void *stream, unsigned blocks, unsigned threads, unsigned shared,
                           void *argument, size_t size);

    /* The other entries concern graphs, and are optional. Without the last four, captured calls are refused. */

    /* Tells whether the stream is capturing. It returns fail_for_default_stream() if the stream is the legacy one, and
     * using it now would invalidate another stream's capture. */
    impel_status (*capturing)(void *stream, bool *capturing);
    /* Swaps this thread's capture mode with *mode, where 0 stands for the relaxed one. */
    void (*exchange_capture_mode)(int *mode);
    /* Provides scratch that lasts as long as the graph that the stream is capturing. */
    impel_status (*allocate_captured)(void *stream, size_t size, void **memory);
    /* Lets later calls of the same capture reuse that scratch. */
    void (*release_captured)(void *memory);
    /* Frees the scratch of graphs that have been destroyed. */
    void (*trim_captured)(void);
    /* Returns whether the graph that the stream is capturing allocates the memory at `pointer` itself. */
    bool (*graph_allocates)(void *stream, const void *pointer);
} gpu_runtime;

static inline impel_status fail_for_default_stream(void)
{
    return impel_fail(IMPEL_E_UNSUPPORTED,
                      "the default stream cannot be used while a blocking stream is capturing a graph; give "
                      "the policy a stream, or capture on a non-blocking one");
}

/* Returns the table of a module's one GPU backend. */
const impel_backend_table *gpu_backend(const char *name, const gpu_runtime *runtime, const gpu_compiler *compiler);

#endif
