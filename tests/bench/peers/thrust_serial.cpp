#include "thrust.hpp"

#include <thrust/system/cpp/execution_policy.h>

const contestant thrust_serial_peer = {"thrust-serial", VENUE_SERIAL | VENUE_THREADS, ALL_TASKS, nullptr,
                                       [](const problem *p, answer *a) { return run_thrust(thrust::cpp::par, p, a); }};
