/* One memcpy for each thread: the limit for anything that reads and writes every element. */
#include "typed.hpp"

#include <algorithm>
#include <cstring>

static const char *run(const problem *p, answer *a)
{
    return with_type(p, a, [&](auto t) {
        const size_t pieces = size_t(std::max(p->threads, 1));
#pragma omp parallel for num_threads(int(pieces)) if (pieces > 1)
        for (size_t piece = 0; piece < pieces; piece++) {
            const size_t begin = p->n * piece / pieces, end = p->n * (piece + 1) / pieces;
            std::memcpy(t.out + begin, t.in + begin, (end - begin) * sizeof *t.in);
        }
    });
}

const contestant memcpy_peer = {"memcpy", VENUE_SERIAL | VENUE_THREADS, TASK_BIT(TASK_COPY), nullptr, run};
