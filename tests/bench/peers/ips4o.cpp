/* This peer is IPS4o, the in-place parallel samplesort. It is not stable. */
#include "tests/bench/peers/typed.hpp"

#include <ips4o.hpp>

struct samplesort {
    static constexpr unsigned tasks = TASK(SORT);

    template <class T>
    static void run(const typed<T> &t)
    {
        ips4o::parallel::sort(t.out, t.out_end, user_less(), t.threads);
    }
};

static const bool entered =
    enter<samplesort, ONLY_U32 | BIT(ELEMENT_u64) | BIT(ELEMENT_f64) | BIT(ELEMENT_rec16)>("ips4o", VENUE_CPU);
