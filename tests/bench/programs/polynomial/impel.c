/* The peers' compilers fuse each multiplication with its addition, so this allows that too. */
#define IMPEL_CONTRACT
#include "tests/bench/programs/polynomial/data.h"

IMPEL_FUNCTION(float, polynomial, (float x), {
    float y = x;
    for (int k = 0; k < DEGREE; k++)
        y = y * x + 0.25F;
    return y;
});

static const char *run(instance *d)
{
    CHECKED(impel_transform(d->policy, array(d, POINTS), array(d, VALUES), polynomial));
    return NULL;
}

ENTER_IMPEL("polynomial", run);
