/* These loops find the slot of a table, or the part of a partition, that each element goes to, and add bundles
 * of columns to their slots. */
#include "backends/cpu/loops/loops.h"
#include "backends/cpu/loops/words.h"

#include <string.h>

static bool any_reaches(size_t n, const uint32_t *bins, uint32_t limit)
{
    uint32_t most = 0;
    for (size_t i = 0; i < n; i++)
        most = bins[i] > most ? bins[i] : most;
    return most >= limit;
}

static void spread(size_t n, uint32_t *slots, const uint32_t *bins, uint32_t first, unsigned copy_bits, uint32_t turn)
{
    const uint32_t last_copy = (1U << copy_bits) - 1;
    for (size_t i = 0; i < n; i++, turn++)
        slots[i] = (bins[i] - first) << copy_bits | (turn & last_copy);
}

static size_t look_up(size_t n, const uint64_t *keys, const dictionary *d, uint32_t *restrict slots,
                      uint32_t *restrict missed)
{
    const uint64_t multiplier = d->multiplier;
    const unsigned shift = 64 - d->entry_bits;
    const uint32_t *entries = d->entries;
    const uint64_t *known = d->keys;
    size_t misses = 0;
    _Pragma("GCC unroll 4")
    for (size_t i = 0; i < n; i++) {
        const uint32_t slot = entries[keys[i] * multiplier >> shift];
        slots[i] = slot;
        missed[misses] = (uint32_t)i;
        misses += known[slot] != keys[i];
    }
    return misses;
}

static void parts_of_keys(size_t n, unsigned char *restrict parts, const uint64_t *keys, unsigned part_bits)
{
    for (size_t i = 0; i < n; i++) {
        const uint32_t folded = (uint32_t)keys[i] * 0x9E3779B1U + (uint32_t)(keys[i] >> 32) * 0xC2B2AE3DU;
        parts[i] = (unsigned char)((folded ^ folded >> 15) * 0x85EBCA77U >> (32 - part_bits));
    }
}

static void parts_of_bins(size_t n, unsigned char *restrict parts, const uint32_t *bins, unsigned shift)
{
    for (size_t i = 0; i < n; i++)
        parts[i] = (unsigned char)(bins[i] >> shift);
}

static void rank(size_t n, const unsigned char *parts, size_t part_count, uint32_t *restrict starts,
                 uint32_t *restrict targets)
{
    memset(starts, 0, (part_count + 1) * sizeof *starts);
    _Pragma("GCC unroll 4")
    for (size_t i = 0; i < n; i++)
        targets[i] = starts[parts[i] + 1]++;
    for (size_t part = 0; part < part_count; part++)
        starts[part + 1] += starts[part];
    _Pragma("GCC unroll 4")
    for (size_t i = 0; i < n; i++)
        targets[i] += starts[parts[i]];
}

_Static_assert(sizeof(words) == BUNDLE_BYTES, "a bundle's fold is one vector");
typedef uint64_t any_word __attribute__((may_alias));
typedef double doubles __attribute__((vector_size(BUNDLE_BYTES)));

/* Each lane is added both ways. The integers are masked first, since as doubles they could be slow or could trap. The
 * mask is NULL if there are none. */
INLINED void add_lanes(words *fold, const words *x, const words *floating)
{
    if (!floating)
        *fold = (words)((doubles)*fold + (doubles)*x);
    else
        *fold = (words)((doubles)(*fold & *floating) + (doubles)(*x & *floating)) | ((*fold + *x) & ~*floating);
}

/* Widens `count` elements of column c, which are four or one. */
INLINED void load_lanes(const bundle *b, int c, size_t first, size_t count, words *to)
{
    const float *floats = (const float *)b->columns[c] + first;
    const int32_t *ints = (const int32_t *)b->columns[c] + first;
    const size_t step = count > 1;
    if (b->kinds[c] == IMPEL_F32)
        *to = (words)(doubles){floats[0], floats[step], floats[2 * step], floats[3 * step]};
    else if (b->kinds[c] == IMPEL_I32)
        *to = (words){(uint32_t)ints[0], (uint32_t)ints[step], (uint32_t)ints[2 * step], (uint32_t)ints[3 * step]};
    else if (count > 1) /* With memcpy, gcc 13 passes the vector through the stack. */
        *to = *(const words *)((const uint64_t *)b->columns[c] + first);
    else
        *to = (words){*((const any_word *)b->columns[c] + first)};
}

INLINED void add_rows(size_t first, size_t end, const uint32_t *slots, const bundle *in, words *table,
                      const words *floating)
{
    words x[BUNDLE_COLUMNS] = {{0}};
    size_t i = first;
    for (; i + 4 <= end; i += 4) {
        _Pragma("GCC unroll 4")
        for (int c = 0; c < BUNDLE_COLUMNS; c++)
            load_lanes(in, c, i, 4, &x[c]);
        const size_t at[] = {slots[i], slots[i + 1], slots[i + 2], slots[i + 3]};
        const words even01 = SHUFFLE(x[0], x[1], 0, 4, 2, 6), odd01 = SHUFFLE(x[0], x[1], 1, 5, 3, 7);
        const words even23 = SHUFFLE(x[2], x[3], 0, 4, 2, 6), odd23 = SHUFFLE(x[2], x[3], 1, 5, 3, 7);
        const words rows[] = {SHUFFLE(even01, even23, 0, 1, 4, 5), SHUFFLE(odd01, odd23, 0, 1, 4, 5),
                              SHUFFLE(even01, even23, 2, 3, 6, 7), SHUFFLE(odd01, odd23, 2, 3, 6, 7)};
        _Pragma("GCC unroll 4")
        for (size_t k = 0; k < 4; k++)
            add_lanes(&table[at[k]], &rows[k], floating);
    }
    for (; i < end; i++) {
        _Pragma("GCC unroll 4")
        for (int c = 0; c < BUNDLE_COLUMNS; c++)
            load_lanes(in, c, i, 1, &x[c]);
        add_lanes(&table[slots[i]], &(words){x[0][0], x[1][0], x[2][0], x[3][0]}, floating);
    }
}

static void add_bundle(size_t first, size_t end, const uint32_t *slots, const bundle *in, void *table)
{
    const bundle b = *in;
    const words floating = *(const words *)in->floating;
    if (in->floating[0] & in->floating[1] & in->floating[2] & in->floating[3])
        add_rows(first, end, slots, &b, table, NULL);
    else
        add_rows(first, end, slots, &b, table, &floating);
}

static void merge_bundle(size_t n, const uint32_t *slots, const bundle *like, const void *folds, void *table)
{
    const words floating = *(const words *)like->floating;
    for (size_t i = 0; i < n; i++)
        add_lanes((words *)table + slots[i], (const words *)folds + i, &floating);
}

const slot_loops FOR_THIS_ISA(slots) = {any_reaches,   spread, look_up,    parts_of_keys,
                                        parts_of_bins, rank,   add_bundle, merge_bundle};
