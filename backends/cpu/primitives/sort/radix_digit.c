/* This file learns from samples how keys repeat, and whether the radix sort should remap them. */
#include "backends/cpu/primitives/sort/radix.h"

void take_sample(const radix_local *local, double_buffer whole, size_t count, void *sample)
{
    const size_t width = local->encoding.width[KEYS];
    const size_t step = (whole.n / count - 1) | 1; /* An odd step is unlikely to match a period in the data. */
    loops->moves->strided(count, width, sample, (ptrdiff_t)width, whole.current.column[KEYS],
                          (ptrdiff_t)(step * width));
}

repetition sampled_repetition(const radix_local *local, double_buffer whole)
{
    uint64_t sample[TINY_KEYS];
    unsigned char times[TINY_KEYS] = {0};
    repetition found = {0};
    size_t commonest = 0;
    take_sample(local, whole, TINY_KEYS, sample);
    /* Equivalent keys have as many before them. */
    local->keys->count_smaller(&local->encoding, TINY_KEYS, sample, local->digits);
    for (size_t i = 0; i < TINY_KEYS; i++) {
        const size_t seen = ++times[local->digits[i]];
        found.repeats += seen > 1;
        commonest = seen > found.most ? i : commonest;
        found.most = larger(found.most, seen);
    }
    found.commonest =
        local->keys->radix_key(&local->encoding, (const char *)sample + commonest * local->encoding.width[KEYS]);
    return found;
}

/* Returns how many pairs in the sample share their top digit. */
static size_t collisions(const radix_local *local, const void *sample, digit all)
{
    unsigned char counts[1 << SAMPLE_BITS] = {0};
    size_t pairs = 0;
    local->keys->digits(&local->encoding, TINY_KEYS, sample, top_bits(all, SAMPLE_BITS), local->digits);
    for (size_t i = 0; i < TINY_KEYS; i++)
        pairs += counts[local->digits[i]]++;
    return pairs;
}

static uint64_t median_radix_key(const radix_local *local, const char *sample)
{
    const uint16_t *targets = local->digits;
    size_t best = 0;
    local->keys->count_smaller(&local->encoding, TINY_KEYS, sample, local->digits);
    for (size_t i = 1; i < TINY_KEYS; i++)
        if (targets[i] <= TINY_KEYS / 2 && (targets[i] > targets[best] || targets[best] > TINY_KEYS / 2))
            best = i;
    return local->keys->radix_key(&local->encoding, sample + best * local->encoding.width[KEYS]);
}

digit spreading_digit(const radix_local *local, double_buffer whole, key_range found)
{
    const digit linear = linear_digit(found);
    if (whole.n < REMAP_MIN_KEYS || linear.bits <= REMAP_MIN_BITS)
        return linear;
    uint64_t sample[TINY_KEYS];
    take_sample(local, whole, TINY_KEYS, sample);
    const size_t linear_collisions = collisions(local, sample, linear);
    if (linear_collisions < REMAP_MIN_COLLISIONS)
        return linear;
    const uint64_t pivot = local->keys->pivot(found, median_radix_key(local, (const char *)sample));
    digit remapped = linear_digit((key_range){.least = local->keys->remap(found.least, pivot),
                                              .greatest = local->keys->remap(found.greatest, pivot)});
    remapped.remapped = true;
    remapped.pivot = pivot;
    if (2 * collisions(local, sample, remapped) >= linear_collisions)
        return linear;
    TRACE_PATH("radix sort, remapped keys");
    return remapped;
}
