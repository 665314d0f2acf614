#include "tests/bench/programs/polynomial/data.h"

static const char *run(instance *d)
{
    const float *points = d->at[POINTS];
    float *values = d->at[VALUES];
    const size_t n = d->n;
#pragma omp parallel for simd
    for (size_t i = 0; i < n; i++) {
        float y = points[i];
        for (int k = 0; k < DEGREE; k++)
            y = y * points[i] + 0.25F;
        values[i] = y;
    }
    return NULL;
}

ENTER_OPENMP("polynomial", run);
