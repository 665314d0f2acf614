/* A polynomial of high degree is evaluated by Horner's rule at n points, so arithmetic and not memory sets the time. */
#ifndef BENCH_PROGRAMS_POLYNOMIAL_DATA_H
#define BENCH_PROGRAMS_POLYNOMIAL_DATA_H

#include "tests/bench/programs/program.h"

/* Both arrays hold floats. */
enum { POINTS, VALUES };

#define DEGREE 128

#endif
