/* std::execution::par_unseq, which libstdc++ runs on TBB. */
#include "tbb.hpp"
#include "typed.hpp"

#include <algorithm>
#include <execution>
#include <functional>
#include <numeric>

static const char *run(const problem *p, answer *a)
{
    return with_type(p, a, [&](auto t) {
        using T = typename decltype(t)::type;
        const auto &policy = std::execution::par_unseq;
        switch (p->what) {
        case TASK_COPY:
            std::copy(policy, t.in, t.end, t.out);
            break;
        case TASK_TRANSFORM:
            std::transform(policy, t.in, t.end, t.out, std::negate<T>());
            break;
        case TASK_REDUCE:
            t.sum = std::reduce(policy, t.in, t.end);
            break;
        case TASK_SCAN:
            std::inclusive_scan(policy, t.in, t.end, t.out);
            break;
        case TASK_FIND:
            a->index = size_t(std::find(policy, t.in, t.end, t.needle) - t.in);
            break;
        case TASK_SCATTER:
            std::for_each(policy, p->map, p->map + p->n,
                          [t, map = p->map](const uint32_t &to) { t.out[to] = t.in[&to - map]; });
            break;
        case TASK_COPY_IF:
            a->index = size_t(std::copy_if(policy, t.in, t.end, t.out, t.keep) - t.out);
            break;
        case TASK_SCAN_BY_KEY:
            break;
        }
    });
}

const contestant parallel_stl_peer = {"par_unseq", VENUE_THREADS, ~TASK_BIT(TASK_SCAN_BY_KEY), limit_tbb_threads, run};
