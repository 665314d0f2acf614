#include "backends/cpu/engine/shares.h"

static void visit_own(void *context)
{
    const fixed_shares *all = context;
    const size_t members = (size_t)all->team->members();
    for (size_t share = (size_t)all->team->member(); share * all->length < all->n; share += members)
        all->visit(all, share, share * all->length, smaller(all->length, all->n - share * all->length));
}

size_t visit_fixed(fixed_shares *all, const impel_job *job, size_t n, size_t count)
{
    TRACE_PATH("threads, one call each");
    all->team = job->context;
    all->n = n;
    all->length = share_length(n, count);
    const size_t shares = divide_up(n, all->length);
    all->team->run((int)shares, visit_own, all);
    return shares;
}
