/* The thread count of the peers that run on TBB. */
#ifndef BENCH_PEERS_TBB_HPP
#define BENCH_PEERS_TBB_HPP

#include "../contestant.h"

#include <tbb/global_control.h>

/* The count is the same for a whole run. */
inline const char *limit_tbb_threads(const problem *p)
{
    static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, size_t(p->threads));
    return nullptr;
}

#endif
