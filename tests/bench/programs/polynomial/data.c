#include "tests/bench/programs/polynomial/data.h"

static void generate(instance *d)
{
    float *points = add_input(d, POINTS, impel_type_of(float), d->n);
    add_output(d, VALUES, impel_type_of(float), d->n, 1e-5);
#pragma omp parallel for
    for (size_t i = 0; i < d->n; i++)
        points[i] = (float)(random_bits(POINTS, i) % 1024) / 2048;
}

ENTER_PROGRAM(.name = "polynomial", .generate = generate, .gpu_log2 = 26);
