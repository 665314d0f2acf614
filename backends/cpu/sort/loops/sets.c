/* Which elements of a merge a set operation keeps. */
#include "../loops.h"

#include <string.h>

enum { BATCH = 32 };

static bool all_start(const unsigned char *starts)
{
    unsigned char all = 1;
    for (size_t i = 0; i < BATCH; i++)
        all &= starts[i];
    return all;
}

/* A group holds a's keys and then b's, so the partner of one of b's is as far back as the group has keys from a. */
static void pair(size_t n, const unsigned char *restrict sides, const unsigned char *restrict starts, key_group *group,
                 unsigned char *restrict paired)
{
    ptrdiff_t first = group->first;
    ptrdiff_t from_a = group->from_a;
    memset(paired, 0, n);
    for (size_t batch = 0; batch < n; batch += BATCH) {
        const size_t end = smaller(n, batch + BATCH);
        const bool unique = end == batch + BATCH && all_start(starts + batch);
        for (ptrdiff_t i = (ptrdiff_t)(unique ? end - 1 : batch); i < (ptrdiff_t)end; i++) {
            const ptrdiff_t goes_on = (ptrdiff_t)starts[i] - 1;
            first = i + ((first - i) & goes_on);
            from_a = (from_a & goes_on) + 1 - sides[i];
            const ptrdiff_t partner = i - from_a;
            const unsigned char has_one = sides[i] & (partner < first + from_a);
            paired[i] = has_one;
            paired[i - (from_a & -(ptrdiff_t)(has_one & (partner >= 0)))] = has_one;
        }
    }
    *group = (key_group){first, from_a};
}

static void keep(size_t n, impel_merge_kind kind, const unsigned char *restrict sides, unsigned char *restrict flags)
{
    const unsigned char paired_a = kind == IMPEL_MERGE_UNION || kind == IMPEL_MERGE_INTERSECTION;
    const unsigned char single_a = kind != IMPEL_MERGE_INTERSECTION;
    const unsigned char single_b = kind == IMPEL_MERGE_UNION || kind == IMPEL_MERGE_SYMMETRIC_DIFFERENCE;
    for (size_t i = 0; i < n; i++) {
        const unsigned char single = flags[i] ^ 1;
        const unsigned char as_a = (flags[i] & paired_a) | (single & single_a);
        flags[i] = (as_a & (sides[i] ^ 1)) | (single & single_b & sides[i]);
    }
}

const set_loops BUILT(sets) = {pair, keep};
