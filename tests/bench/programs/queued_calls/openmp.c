/* The loops are too short for a team. */
#include "tests/bench/programs/queued_calls/data.h"

static const char *run(instance *d)
{
    const uint32_t *numbers = d->at[NUMBERS];
    uint32_t *results = d->at[RESULTS];
    for (int call = 0; call < CALLS; call++) {
        uint32_t sum = 0;
        for (size_t i = 0; i < d->n && d->parameter == SUMS; i++)
            sum += numbers[i];
        results[0] = sum;
        for (size_t i = 0; i < d->n && d->parameter == NEGATES; i++)
            results[i] = -numbers[i];
    }
    return NULL;
}

ENTER_OPENMP("queued_calls", run);
