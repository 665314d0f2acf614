/* This defines the benchmark's data as functions of the index, and the digest by which a result is checked. Both run in
 * parallel, on the host or on a device, and keep no copy.
 *
 * Every element stands for an integer modulo 2^64. Floating elements that are added are small odd numbers of either
 * sign, whose sums are exact in any order, so every check is for equality. */
#ifndef BENCH_DATA_H
#define BENCH_DATA_H

#include <impel/impel.h>

// clang-format off
IMPEL_SHARED(
    enum { KEY_RUN = 37, SHORT_SEGMENT_BITS = 5, ZONE_BITS = 3, SAMPLE_BITS = 24, NARROW_BITS = 20 };

    typedef enum source {
        SOURCE_NONE,
        SOURCE_TERMS,      /* These are random and fit for adding. Only the middle one has the largest value. */
        SOURCE_RANDOM,     /* These are random, with every bit in use. */
        SOURCE_ASCENDING,
        SOURCE_DESCENDING,
        SOURCE_FEW,        /* These take 16 distinct values. */
        SOURCE_EQUAL,
        SOURCE_ZIPF,       /* These are below n, and each comes about as often as its reciprocal says. */
        SOURCE_HASHED,     /* These are hashes of those. */
        SOURCE_NEARLY,     /* These ascend, but one in a hundred is random. */
        SOURCE_SAMPLES,    /* These are random within a histogram's span. */
        SOURCE_RUNS,       /* Each of 0, 1, ... comes KEY_RUN times. */
        SOURCE_PERMUTATION,
        SOURCE_INDICES,
        SOURCE_OPERANDS,   /* These are random below 2n. */
        SOURCE_NEEDLES,    /* The first n / 2 of these ascend to 2n. */
        SOURCE_NARROW,     /* These are random in their low NARROW_BITS. */
        SOURCE_SET,        /* These are a random half of the numbers below 2n, ascending. */
        SOURCE_TWO_SETS,   /* These are two random halves of the numbers below n, one after the other. */
        SOURCE_SHORT,      /* These are the offsets of segments of 32 elements on average. */
        SOURCE_UNEVEN      /* These offsets make eight equal zones, whose mean segments grow from 4 to n / 16. */
    } source;

    /* This says what an array holds in a problem of n = 2^log2 elements. An element of 16 bytes is a record. */
    typedef struct contents {
        source from;
        int log2, bytes;
        bool floating;
    } contents;

    /* This is the mixing function of SplitMix64. */
    static inline uint64_t hash(uint64_t x)
    {
        x = (x + 1) * 0x9e3779b97f4a7c15;
        x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
        return x ^ (x >> 31);
    }

    static inline uint64_t low_bits(int count)
    {
        return (unsigned)count < 64 ? ((uint64_t)1 << count) - 1 : ~(uint64_t)0;
    }

    static inline int value_bits(contents c)
    {
        return c.floating ? (c.bytes == 4 ? 24 : 53) : c.bytes < 8 ? 8 * c.bytes : 64;
    }

    /* Returns what is left of a sum or a negation in the element's type. */
    static inline uint64_t wrap(contents c, uint64_t value)
    {
        return c.floating ? value : value & low_bits(value_bits(c));
    }

    static inline bool precedes(contents c, uint64_t a, uint64_t b)
    {
        return c.floating ? (int64_t)a < (int64_t)b : a < b;
    }

    static inline uint64_t needle_of(contents c)
    {
        return c.floating ? 17 : low_bits(value_bits(c));
    }

    /* Half of the terms are less. */
    static inline uint64_t pivot_of(contents c)
    {
        return c.floating ? 0 : needle_of(c) / 2 + 1;
    }

    static inline uint64_t term_at(contents c, uint64_t i)
    {
        const uint64_t needle = needle_of(c);
        if (i == (uint64_t)1 << (c.log2 - 1))
            return needle;
        if (c.floating)
            return (hash(i) & 15) * 2 - 15;
        const uint64_t value = hash(i) & needle;
        return value - (value == needle);
    }

    /* Returns the key that lies fraction / 2^64 of the way through the type's keys. */
    static inline uint64_t key_from(contents c, uint64_t fraction)
    {
        const int bits = value_bits(c);
        return (fraction >> (64 - bits)) - (c.floating ? (uint64_t)1 << (bits - 1) : 0);
    }

    static inline uint64_t ascending_at(contents c, uint64_t place, uint64_t i)
    {
        return key_from(c, place << (64 - c.log2) | hash(i) >> c.log2);
    }

    /* Every power of two below n is as likely to lead the number, which gives Zipf's law in steps. */
    static inline uint64_t zipf_at(contents c, uint64_t i)
    {
        const uint64_t leading = (uint64_t)1 << hash(~i) % (uint64_t)c.log2;
        return leading | (hash(i) & (leading - 1));
    }

    /* Permutes [0, 2^bits) at random, by a Feistel network. */
    static inline uint64_t permute(uint64_t i, int bits)
    {
        const uint64_t low = low_bits(bits / 2), high = low_bits(bits) ^ low;
        for (uint64_t step = 0; step < 4; step++) {
            const uint64_t changed = step & 1 ? low : high;
            i ^= hash((i & ~changed) | (step + 1) << 32) & changed;
        }
        return i;
    }

    /* Says which 16 of the 32 numbers from 32 * cell belong to set 0 or 1. */
    static inline uint32_t members(uint64_t set, uint64_t cell)
    {
        const uint32_t half = (uint32_t)hash(2 * cell + set) & 0xffff;
        return half | ~half << 16;
    }

    static inline uint64_t member_at(uint64_t set, uint64_t i)
    {
        uint32_t left = members(set, i / 16);
        for (uint64_t k = 0; k < i % 16; k++)
            left &= left - 1;
        return i / 16 * 32 + (uint64_t)__builtin_ctz(left);
    }

    /* A zone is cut into equal cells, and one segment starts at a random place in each. */
    static inline int cell_bits(contents offsets, uint64_t zone)
    {
        return offsets.from == SOURCE_SHORT ? SHORT_SEGMENT_BITS : 2 + (int)zone * (offsets.log2 - 6) / 7;
    }

    static inline uint64_t start_within(uint64_t cell, int bits)
    {
        return cell ? cell + (hash(~cell) & low_bits(bits)) : 0;
    }

    /* Returns where segment s starts, or n for a segment past the last. */
    static inline uint64_t offset_at(contents offsets, uint64_t s)
    {
        const int zone_bits = offsets.log2 - ZONE_BITS;
        for (uint64_t zone = 0; zone < 1 << ZONE_BITS; zone++) {
            const int bits = cell_bits(offsets, zone);
            const uint64_t cells = (uint64_t)1 << (zone_bits - bits);
            if (s < cells)
                return start_within((zone << zone_bits) + (s << bits), bits);
            s -= cells;
        }
        return (uint64_t)1 << offsets.log2;
    }

    /* Returns where the segment that holds element i starts. */
    static inline uint64_t segment_start(contents offsets, uint64_t i)
    {
        for (uint64_t at = i;; at--) {
            const int bits = cell_bits(offsets, at >> (offsets.log2 - ZONE_BITS));
            at &= ~low_bits(bits);
            const uint64_t start = start_within(at, bits);
            if (start <= i)
                return start;
        }
    }

    static inline uint64_t value_at(contents c, uint64_t i)
    {
        const uint64_t last = low_bits(c.log2);
        switch (c.from) {
        case SOURCE_TERMS: return term_at(c, i);
        case SOURCE_RANDOM: return key_from(c, hash(i));
        case SOURCE_ASCENDING: return ascending_at(c, i, i);
        case SOURCE_DESCENDING: return ascending_at(c, last - i, i);
        case SOURCE_FEW: return key_from(c, hash(hash(i) & 15));
        case SOURCE_EQUAL: return key_from(c, hash(0));
        case SOURCE_ZIPF: return zipf_at(c, i) & low_bits(value_bits(c));
        case SOURCE_HASHED: return key_from(c, hash(zipf_at(c, i)));
        case SOURCE_NEARLY: return hash(~i) % 100 ? ascending_at(c, i, i) : key_from(c, hash(i));
        case SOURCE_SAMPLES: return wrap(c, hash(i) & low_bits(SAMPLE_BITS));
        case SOURCE_RUNS: return i / KEY_RUN;
        case SOURCE_PERMUTATION: return permute(i, c.log2);
        case SOURCE_OPERANDS: return hash(~i) & low_bits(c.log2 + 1);
        case SOURCE_NEEDLES: return 4 * i + (hash(i) & 3);
        case SOURCE_NARROW: return hash(i) & low_bits(NARROW_BITS);
        case SOURCE_SET: return member_at(0, i);
        case SOURCE_TWO_SETS: return member_at(i >> (c.log2 - 1), i & last / 2);
        case SOURCE_SHORT:
        case SOURCE_UNEVEN: return offset_at(c, i);
        default: return i;
        }
    }

    /* A record's payload is a multiple of its key, which sums and negations keep true. */
    static inline uint64_t payload_of(uint64_t key)
    {
        return key * 0x2545f4914f6cdd1d;
    }

    static inline void store(contents c, void *array, uint64_t i, uint64_t value)
    {
        if (c.floating && c.bytes == 4)
            ((float *)array)[i] = (float)(int64_t)value;
        else if (c.floating)
            ((double *)array)[i] = (double)(int64_t)value;
        else if (c.bytes == 1)
            ((uint8_t *)array)[i] = (uint8_t)value;
        else if (c.bytes == 4)
            ((uint32_t *)array)[i] = (uint32_t)value;
        else if (c.bytes == 8)
            ((uint64_t *)array)[i] = value;
        else {
            ((uint64_t *)array)[2 * i] = value;
            ((uint64_t *)array)[2 * i + 1] = payload_of(value);
        }
    }

    /* An element that `store` cannot have written gives a value that no check expects. */
    static inline uint64_t load(contents c, const void *array, uint64_t i)
    {
        if (c.floating) {
            const double x = c.bytes == 4 ? ((const float *)array)[i] : ((const double *)array)[i];
            return x > -1e18 && x < 1e18 && (double)(int64_t)x == x ? (uint64_t)(int64_t)x : hash(i);
        }
        if (c.bytes < 8)
            return c.bytes == 1 ? ((const uint8_t *)array)[i] : ((const uint32_t *)array)[i];
        if (c.bytes == 8)
            return ((const uint64_t *)array)[i];
        const uint64_t key = ((const uint64_t *)array)[2 * i];
        return ((const uint64_t *)array)[2 * i + 1] == payload_of(key) ? key : hash(key);
    }

    /* A digest is the sum of these over an output. The label says where the value must be. */
    static inline uint64_t mark(uint64_t label, uint64_t value)
    {
        return hash(value + label * 0xd1342543de82ef95);
    }

    typedef enum order {
        ORDER_FIXED,     /* The label is the position. */
        ORDER_ANY,
        ORDER_ASCENDING, /* Keys ascend within each segment, and the label is its start. */
        ORDER_AROUND     /* No key before `nth` is greater than its key, and none after it is less. */
    } order;

    typedef struct output {
        contents holds, offsets; /* The offsets are from SOURCE_NONE if there is a single segment. */
        order rule;
        uint64_t nth;
        const void *array;
        const uint32_t *beside; /* These must stay with their elements. It may be null. */
    } output;

    /* Returns element i's share of the digest. One that is out of order adds 1 more. */
    static inline uint64_t digest_at(output o, uint64_t i)
    {
        const uint64_t value = load(o.holds, o.array, i);
        uint64_t label = o.rule == ORDER_FIXED ? i : 0;
        bool misplaced = false;
        if (o.rule == ORDER_ASCENDING) {
            label = o.offsets.from == SOURCE_NONE ? 0 : segment_start(o.offsets, i);
            misplaced = i > label && precedes(o.holds, value, load(o.holds, o.array, i - 1));
        } else if (o.rule == ORDER_AROUND) {
            const uint64_t pivot = load(o.holds, o.array, o.nth);
            misplaced = precedes(o.holds, i < o.nth ? pivot : value, i < o.nth ? value : pivot);
        }
        return mark(o.beside ? mark(label, o.beside[i]) : label, value) + misplaced;
    }
);
// clang-format on

#endif
