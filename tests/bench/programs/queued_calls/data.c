#include "tests/bench/programs/queued_calls/data.h"

static void generate(instance *d)
{
    uint32_t *numbers = add_input(d, NUMBERS, impel_type_of(uint32_t), d->n);
    add_output(d, RESULTS, impel_type_of(uint32_t), d->parameter == SUMS ? 1 : d->n, 0);
    for (size_t i = 0; i < d->n; i++)
        numbers[i] = (uint32_t)random_bits(NUMBERS, i);
}

ENTER_PROGRAM(.name = "queued_calls", .generate = generate, .gpu_log2 = 12,
              .variants = {{"transform", NEGATES}, {"reduce", SUMS}});
