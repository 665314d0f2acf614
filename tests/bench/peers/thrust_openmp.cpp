#include "thrust.hpp"

#include <omp.h>
#include <thrust/system/omp/execution_policy.h>

static const char *set_threads(const problem *p)
{
    omp_set_num_threads(p->threads);
    return nullptr;
}

const contestant thrust_openmp_peer = {"thrust-openmp", VENUE_THREADS, ALL_TASKS, set_threads,
                                       [](const problem *p, answer *a) { return run_thrust(thrust::omp::par, p, a); }};
