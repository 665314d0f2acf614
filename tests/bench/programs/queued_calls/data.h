/* A program queues CALLS short calls and then waits for them, so on a GPU its time is what they cost the host. The
 * variants negate or sum n numbers. */
#ifndef BENCH_PROGRAMS_QUEUED_CALLS_DATA_H
#define BENCH_PROGRAMS_QUEUED_CALLS_DATA_H

#include "tests/bench/programs/program.h"

/* Both arrays hold uint32_t. */
enum { NUMBERS, RESULTS };

enum { NEGATES, SUMS };
enum { CALLS = 200 };

#endif
