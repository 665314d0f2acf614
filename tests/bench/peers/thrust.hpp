/* Each task as a Thrust user writes it, for any execution policy. */
#ifndef BENCH_PEERS_THRUST_HPP
#define BENCH_PEERS_THRUST_HPP

#include "typed.hpp"

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/scatter.h>
#include <thrust/transform.h>

template <class Policy>
const char *run_thrust(const Policy &policy, const problem *p, answer *a)
{
    return with_type(p, a, [&](auto t) {
        using T = typename decltype(t)::type;
        switch (p->what) {
        case TASK_COPY:
            thrust::copy(policy, t.in, t.end, t.out);
            break;
        case TASK_TRANSFORM:
            thrust::transform(policy, t.in, t.end, t.out, thrust::negate<T>());
            break;
        case TASK_REDUCE:
            t.sum = thrust::reduce(policy, t.in, t.end);
            break;
        case TASK_SCAN:
            thrust::inclusive_scan(policy, t.in, t.end, t.out);
            break;
        case TASK_SCAN_BY_KEY:
            thrust::inclusive_scan_by_key(policy, p->keys, p->keys + p->n, t.in, t.out);
            break;
        case TASK_FIND:
            a->index = size_t(thrust::find(policy, t.in, t.end, t.needle) - t.in);
            break;
        case TASK_SCATTER:
            thrust::scatter(policy, t.in, t.end, p->map, t.out);
            break;
        case TASK_COPY_IF:
            a->index = size_t(thrust::copy_if(policy, t.in, t.end, t.out, t.keep) - t.out);
            break;
        }
    });
}

#endif
