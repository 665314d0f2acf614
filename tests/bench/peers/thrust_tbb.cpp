#include "tbb.hpp"
#include "thrust.hpp"

#include <thrust/system/tbb/execution_policy.h>

const contestant thrust_tbb_peer = {"thrust-tbb", VENUE_THREADS, ALL_TASKS, limit_tbb_threads,
                                    [](const problem *p, answer *a) { return run_thrust(thrust::tbb::par, p, a); }};
