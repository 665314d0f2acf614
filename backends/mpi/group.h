/* The ranks behind one policy, and how they agree.
 *
 * Every exchange of data follows a vote, with nothing between the two that could fail, and every call ends with one. So
 * a rank that meets an error just returns: its closing vote meets whichever vote the others reach next, and all stop.
 * Only combine_or_fail needs no vote.
 */
#ifndef IMPEL_MPI_GROUP_H
#define IMPEL_MPI_GROUP_H

#include <impel/mpi.h>

enum { GROUP_BUFFERS = 12, GROUP_MESSAGE_SIZE = 4096 };

typedef struct ballot {
    uint64_t status;
    uint64_t topic;  /* a hash of what the ranks must have in common */
    uint64_t length; /* of the rank's part */
    uint64_t word;   /* the algorithm's own */
} ballot;

typedef struct group {
    struct group *next;
    MPI_Comm comm; /* MPI_COMM_NULL once it is closed */
    int rank;
    int size;
    bool any_thread; /* MPI may be called from other threads than the main one */
    size_t piece;    /* the most bytes of elements in one message */
    ballot *ballots; /* of the latest vote, by rank */
    int *counts;     /* two for each rank, for the gathers */
    impel_vector *buffers[GROUP_BUFFERS];
    size_t buffers_taken;

    /* The program's call that is in progress. */
    const char *algorithm;
    int depth;
    impel_status failure; /* set once every rank knows of it */
    int failed_rank;      /* -1 if it is not one rank's */
    char message[GROUP_MESSAGE_SIZE];
} group;

/* Where a rank's part lies, by the lengths of a vote. */
typedef struct census {
    size_t offset;
    size_t total;
    size_t holders; /* ranks whose part is not empty */
    size_t place;   /* those of them before this rank */
} census;

/* Gathers every rank's length and word in g->ballots. Fails if any rank has failed, or brings another topic. `counted`
 * may be NULL. */
impel_status vote(group *g, uint64_t topic, size_t length, uint64_t word, census *counted);

/* The vote that ends a call which has come to `status` here. Returns what all ranks return. */
impel_status closing_vote(group *g, impel_status status);

/* The status for what an MPI function returned. */
impel_status mpi_status(int code);

/* Combines `count` words of every rank in place. */
impel_status combine_words(const group *g, uint64_t *words, size_t count, MPI_Op op);

/* The same with no vote before it, which saves a collective: whether this rank has come to a failure, `status`, travels
 * in words[count]. Fails if any has, and the call must then end. */
impel_status combine_or_fail(group *g, impel_status status, uint64_t *words, size_t count, MPI_Op op);

/* Host memory that the local device can use as well, aligned for any element. It lasts until the slot returns. */
impel_status take_buffer(group *g, impel_policy local, size_t size, void **memory);

/* Frees the buffers of more than `kept` bytes. */
void release_buffers(group *g, size_t kept);

/* Stores a count, an index or a truth value of this type where the caller asked for it: nowhere, or in any memory. */
impel_status deliver(impel_policy local, impel_type type, const void *value, void *to);

static inline impel_status deliver_index(impel_policy local, size_t index, size_t *to)
{
    return deliver(local, impel_type_of(size_t), &index, to);
}

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93u;
    return hash ^ hash >> 32;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t lesser(size_t a, size_t b)
{
    return a < b ? a : b;
}

#endif
