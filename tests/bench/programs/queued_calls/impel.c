#include "tests/bench/programs/queued_calls/data.h"

static const char *run(instance *d)
{
    const impel_policy queued = impel_async(d->policy, NULL);
    const impel_range numbers = array(d, NUMBERS), results = array(d, RESULTS);
    for (int call = 0; call < CALLS; call++)
        CHECKED(d->parameter == SUMS ? impel_reduce(queued, numbers, results, impel_val(0U), impel_plus)
                                     : impel_transform(queued, numbers, results, impel_negate));
    CHECKED(impel_synchronize(queued));
    return NULL;
}

ENTER_IMPEL("queued_calls", run);
