/* This is an insertion sort in vectors, for nearly sorted keys. Its AVX2 build takes those of four bytes, and its
 * AVX-512 build those of eight.
 *
 * Each of a vector's eight lanes goes along its own eighth of the keys. It holds the greatest SIMD_REACH keys that it
 * has seen, in order. Each new key joins them, and the least leaves. A row is one key from each lane. */
#include "backends/cpu/loops/sort/sort_loops.h"

#ifdef AVX2_LOOPS
#include "backends/cpu/loops/sort/key_vectors.h"

enum {
    LANES = 8,
    WIDTH = sizeof(vector) / LANES,
    /* A lane reads this many rows before and after its own keys. They must be whole squares of LANES rows. */
    MARGIN = 16,
    ROWS = 64 /* This many rows are transposed at a time. */
};
_Static_assert((int)MARGIN >= (int)SIMD_REACH && SIMD_MIN_KEYS >= 2 * LANES * MARGIN, "margins lie in other lanes");

INLINED void transpose_square(vector *v)
{
#ifdef AVX512_LOOPS
    transpose(v, LANES, WIDTH);
#else
    /* This has fewer shuffles across the halves of a vector. */
    vector pairs[LANES];
    vector fours[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32(v[i], v[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32(v[i], v[i + 1]);
    }
    UNROLLED
    for (size_t i = 0; i < LANES; i += 2) {
        const size_t first = i / 4 * 4 + i / 2 % 2;
        fours[i] = _mm256_unpacklo_epi64(pairs[first], pairs[first + 2]);
        fours[i + 1] = _mm256_unpackhi_epi64(pairs[first], pairs[first + 2]);
    }
    UNROLLED
    for (size_t i = 0; i < LANES / 2; i++) {
        v[i] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20);
        v[i + 4] = _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31);
    }
#endif
}

typedef struct lane_layout {
    size_t n;
    ptrdiff_t starts[LANES];
    ordinal_code code;
} lane_layout;

/* Reads eight rows from `row` on. It puts the least number before the first key, and the greatest after the last. */
INLINED void read_square(const lane_layout *layout, const char *keys, ptrdiff_t row, vector *rows)
{
    vector v[LANES];
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        const ptrdiff_t at = layout->starts[lane] + row;
        if (lane == 0 && at < 0)
            v[lane] = broadcast(~greatest_ordinal(WIDTH), WIDTH);
        else if (lane == LANES - 1 && at >= (ptrdiff_t)layout->n)
            v[lane] = broadcast(greatest_ordinal(WIDTH), WIDTH);
        else
            v[lane] = ordinals_of(layout->code, load_vector(keys + at * WIDTH), WIDTH);
    }
    transpose_square(v);
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        rows[i] = v[i];
}

INLINED void write_square(const lane_layout *layout, char *keys, ptrdiff_t row, const vector *rows)
{
    vector v[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        v[i] = keys_of(layout->code, rows[i], WIDTH);
    transpose_square(v);
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        store_vector(keys + (layout->starts[lane] + row) * WIDTH, v[lane]);
}

/* This is not inlined, so that `held` has the registers to itself. */
static __attribute__((noinline)) void insert_rows(size_t count, const vector *in, vector *out, vector *kept)
{
    vector held[SIMD_REACH];
    UNROLLED
    for (size_t k = 0; k < SIMD_REACH; k++)
        held[k] = kept[k];
    for (size_t i = 0; i < count; i++) {
        const vector key = in[i];
        out[i] = least_of(held[0], key, WIDTH);
        UNROLLED
        for (size_t k = 0; k + 1 < SIMD_REACH; k++)
            held[k] = least_of(greatest_of(held[k], key, WIDTH), held[k + 1], WIDTH);
        held[SIMD_REACH - 1] = greatest_of(held[SIMD_REACH - 1], key, WIDTH);
    }
    UNROLLED
    for (size_t k = 0; k < SIMD_REACH; k++)
        kept[k] = held[k];
}

void FOR_THIS_ISA(simd_insertion)(const key_encoding *r, bool floating, size_t n, const void *from, void *to)
{
    const ptrdiff_t length = (ptrdiff_t)align_up(divide_up(n, LANES), LANES);
    lane_layout layout = {n, {0}, code_of(r, floating, WIDTH)};
    for (ptrdiff_t lane = 0; lane < LANES; lane++) /* Lanes that overlap write the same keys twice. */
        layout.starts[lane] = ((ptrdiff_t)n - length) * lane / (LANES - 1);
    vector held[SIMD_REACH];
    for (size_t k = 0; k < SIMD_REACH; k++)
        held[k] = broadcast(~greatest_ordinal(WIDTH), WIDTH);

    /* A key leaves SIMD_REACH rows after the row in which it belongs has entered. Delaying it by the rest of a margin
     * makes whole squares. */
    enum { DELAY = MARGIN - SIMD_REACH };
    vector in[ROWS];
    vector out[ROWS + DELAY];
    for (ptrdiff_t first = -MARGIN; first < length + MARGIN; first += ROWS) {
        const ptrdiff_t count = (ptrdiff_t)smaller(ROWS, (size_t)(length + MARGIN - first));
        for (ptrdiff_t i = 0; i < count; i += LANES)
            read_square(&layout, from, first + i, in + i);
        insert_rows((size_t)count, in, out + DELAY, held);
        for (ptrdiff_t i = first < MARGIN ? MARGIN - first : 0; i < count; i += LANES)
            write_square(&layout, to, first + i - MARGIN, out + i);
        for (ptrdiff_t i = 0; i < DELAY; i++)
            out[i] = out[count + i];
    }
}
#endif
