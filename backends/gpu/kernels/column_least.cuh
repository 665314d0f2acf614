// The position of the first least element of each column of a matrix.

#include "backends/gpu/kernels/columns.cuh"

namespace impel_gpu {

struct Candidate {
    Element element;
    Count position;
};

// Parts interleave, so either candidate may be the earlier one.
IMPEL_DEVICE void extend(const Args &a, bool started, Candidate &least, const Candidate &next)
{
    if (!started ||
        (next.position < least.position ? !less(a, least.element, next.element) : less(a, next.element, least.element)))
        least = next;
}

struct Candidates {
    typedef Candidate Item;
    typedef Candidate Partial;

    static IMPEL_DEVICE Candidate item_at(const Args &a, u64 i, const Cell &cell)
    {
        return {input(a, i, cell), Count(i)};
    }

    static IMPEL_DEVICE Candidate partial_of(const Candidate &item)
    {
        return item;
    }
};

struct Found {
    u64 c0, c1;
};

IMPEL_KERNEL(THREADS, BLOCKS) void impel_kernel(const Args a)
{
    IMPEL_EACH_PART(thread)
    {
        const Part part = part_of(a, thread, true);
        Candidate least = {};
        if (fold_part<Candidates>(a, part, least))
            put_one(a, part.column, Found{least.position, least.position - column_start(a, part.column)});
    }
}

} // namespace impel_gpu
