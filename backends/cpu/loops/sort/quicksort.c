/* This is a quicksort in vectors, for numbers of four or eight bytes without values.
 *
 * A partition moves the lesser keys to the front and the greater ones to the back. If a sample shows that the pivot
 * repeats, the keys that equal it are only counted, so they cost little. A bitonic network sorts the short parts. */
#include "backends/cpu/loops/sort/sort_loops.h"

#ifdef AVX2_LOOPS
#include "backends/cpu/loops/sort/key_vectors.h"

#include <string.h>

enum {
    VECTOR_BYTES = sizeof(vector),
    IN_PLACE_BYTES = 16 << 10, /* A longer part is partitioned in place, a block at a time. */
    BLOCK_BYTES = 1024,
    VECTORS_AHEAD = 3072 / VECTOR_BYTES,
    NETWORK_ROWS = 16, /* The largest network sorts this many vectors. */
    NETWORK_BYTES = NETWORK_ROWS * VECTOR_BYTES,
    LOPSIDED = 16 /* A partition is lopsided if it takes less than one key in this many from the longer part. */
};

/* Exchanges row r with row r ^ partner, where `upper` is the highest bit of `partner`. */
INLINED void exchange_rows(vector *v, size_t rows, size_t upper, size_t partner, size_t width)
{
    UNROLLED
    for (size_t r = 0; r < rows; r++)
        if (!(r & upper))
            exchange(v + r, v + (r ^ partner), width);
}

/* Merges sorted groups of `half` columns in pairs, as far as that compares different lanes. */
INLINED void merge_columns(vector *v, size_t rows, size_t half, size_t width)
{
    UNROLLED
    for (size_t r = 0; r < (rows + 1) / 2; r++) {
        const vector top = v[r], bottom = v[rows - 1 - r];
        v[r] = exchanged_lanes(top, bottom, half, 2 * half - 1, width);
        v[rows - 1 - r] = exchanged_lanes(bottom, top, half, 2 * half - 1, width);
    }
    UNROLLED
    for (int level = __builtin_ctzll(half) - 1; level >= 0; level--) {
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            v[r] = exchanged_lanes(v[r], v[r], (size_t)1 << level, (size_t)1 << level, width);
    }
}

/* Sorts each bitonic run of `length` rows. */
INLINED void merge_rows(vector *v, size_t rows, size_t length, size_t width)
{
    UNROLLED
    for (int level = __builtin_ctzll(length) - 1; level >= 0; level--)
        exchange_rows(v, rows, (size_t)1 << level, (size_t)1 << level, width);
}

/* Merges sorted runs of `half` rows in pairs, by Batcher's odd-even network. */
INLINED void merge_sorted_rows(vector *v, size_t rows, size_t half, size_t width)
{
    exchange_rows(v, rows, half, half, width);
    UNROLLED
    for (int level = __builtin_ctzll(half) - 1; level >= 0; level--) {
        const size_t step = (size_t)1 << level;
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            if (r & step && r % (2 * half) + step < 2 * half)
                exchange(v + r, v + r + step, width);
    }
}

/* Sorts the ordinals down each column in turn. In that order most steps compare whole rows, and need no shuffle. */
INLINED void sort_columns(vector *v, size_t rows, size_t width)
{
    UNROLLED
    for (int level = 0; level < __builtin_ctzll(rows); level++)
        merge_sorted_rows(v, rows, (size_t)1 << level, width);
    UNROLLED
    for (int level = 0; level < __builtin_ctzll(VECTOR_BYTES / width); level++) {
        merge_columns(v, rows, (size_t)1 << level, width);
        merge_rows(v, rows, rows, width);
    }
}

/* The keys fill more than half of the rows. */
INLINED void sort_by_network(ordinal_code code, size_t n, const char *from, char *to, size_t rows, size_t width)
{
    const vector last_key = keys_of(code, broadcast(greatest_ordinal(width), width), width);
    vector v[NETWORK_ROWS];
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        const vector keys = r < rows / 2 ? load_vector(from + r * VECTOR_BYTES)
                            : rows > 1   ? load_row(n, r, from, last_key, width)
                                         : load_first(n, from, last_key, width);
        v[r] = ordinals_of(code, keys, width);
    }
    sort_columns(v, rows, width);
    transpose(v, rows, width);
    UNROLLED
    for (size_t k = 1; k <= rows; k++) {
        const size_t r = rows - k;
        const vector keys = keys_of(code, v[r], width);
        if (r < rows / 2)
            store_vector(to + r * VECTOR_BYTES, keys);
        else if (rows > 1)
            store_row(n, r, to, keys, width);
        else
            store_first(n, to, keys, width);
    }
}

INLINED void sort_short_width(ordinal_code code, size_t n, const char *from, char *to, size_t width)
{
    const size_t rows = divide_up(n * width, VECTOR_BYTES);
    if (rows > NETWORK_ROWS / 2)
        sort_by_network(code, n, from, to, NETWORK_ROWS, width);
    else if (rows > 4)
        sort_by_network(code, n, from, to, 8, width);
    else if (rows > 2)
        sort_by_network(code, n, from, to, 4, width);
    else if (rows > 1)
        sort_by_network(code, n, from, to, 2, width);
    else if (rows)
        sort_by_network(code, n, from, to, 1, width);
}

/* The networks are long, so their two callers share them. */
static __attribute__((noinline)) void sort_short(const ordinal_code *code, size_t n, const char *from, char *to,
                                                 size_t width)
{
    if (width == 4)
        sort_short_width(*code, n, from, to, 4);
    else
        sort_short_width(*code, n, from, to, 8);
}

typedef struct pivot_choice {
    int64_t ordinal;
    bool unique; /* Some key is less, and few are likely to equal it. */
} pivot_choice;

/* Returns the median ordinal of two vectors, in which each lane is the median of three keys from different places. */
INLINED pivot_choice sampled_median(ordinal_code code, size_t n, const char *keys, size_t width)
{
    vector v[2];
    UNROLLED
    for (size_t r = 0; r < 2; r++) {
        vector three[3];
        UNROLLED
        for (size_t k = 0; k < 3; k++)
            three[k] = ordinals_of(code, load_vector(keys + n / 8 * (1 + r + 2 * k) * width), width);
        exchange(three, three + 1, width);
        v[r] = greatest_of(three[0], least_of(three[1], three[2], width), width);
    }
    sort_columns(v, 2, width);
    /* The order runs down the columns, so the middle key's neighbours are both in the second row. */
    const size_t middle = VECTOR_BYTES / width / 2;
    const int64_t median = lane_of(v[0], middle, width);
    return (pivot_choice){median, lane_of(v[1], middle - 1, width) < median && median < lane_of(v[1], middle, width)};
}

/* Keys of the other sign lie on one side of a pivot whatever their other bits. So all keys can be encoded as
 * the pivot is, by one exclusive or. */
typedef struct pivot_code {
    vector ordinal;
    vector flip;
    bool two_ways; /* Most keys that equal the pivot go with the greater ones, which takes fewer shuffles. */
} pivot_code;

INLINED void place_from(size_t count, const char *from, pivot_code pivot, gap *open, bool roomy, size_t width)
{
    const vector keys = load_first(count, from, pivot.flip, width);
    if (pivot.two_ways && roomy && count * width == VECTOR_BYTES)
        place_two_ways(keys, keys ^ pivot.flip, pivot.ordinal, open, width);
    else
        place(count, keys, keys ^ pivot.flip, pivot.ordinal, open, roomy, width);
}

INLINED gap place_all(size_t n, const char *from, pivot_code pivot, gap open, size_t width)
{
    const size_t lanes = VECTOR_BYTES / width;
    /* The odd keys go first, so that only the last vector finds the gap short. There are at least two. */
    place_from(n % lanes, from, pivot, &open, true, width);
    const char *last = from + n * width - VECTOR_BYTES;
    for (from += n % lanes * width; from < last; from += VECTOR_BYTES)
        place_from(lanes, from, pivot, &open, true, width);
    place_from(lanes, last, pivot, &open, false, width);
    return open;
}

/* A block from each end is set aside. Each further block is read at the end that has less room, so both have enough. */
INLINED gap partition_in_place(size_t n, char *keys, pivot_code pivot, size_t width)
{
    _Alignas(VECTOR_BYTES) char aside[3 * BLOCK_BYTES];
    gap open = {keys, keys + n * width};
    char *front = open.lesser + BLOCK_BYTES;
    char *back = open.greater - BLOCK_BYTES;
    memcpy(aside, keys, BLOCK_BYTES);
    memcpy(aside + BLOCK_BYTES, back, BLOCK_BYTES);
    while (back - front >= BLOCK_BYTES) {
        const bool forward = front - open.lesser <= open.greater - back;
        const ptrdiff_t step = forward ? VECTOR_BYTES : -VECTOR_BYTES;
        const char *from = forward ? front : back - VECTOR_BYTES;
        front += forward ? BLOCK_BYTES : 0;
        back -= forward ? 0 : BLOCK_BYTES;
        for (size_t done = 0; done < BLOCK_BYTES; done += VECTOR_BYTES, from += step) {
            __builtin_prefetch((const void *)((uintptr_t)from + (uintptr_t)(VECTORS_AHEAD * step)));
            place_from(VECTOR_BYTES / width, from, pivot, &open, true, width);
        }
    }
    const size_t ends = 2 * (size_t)BLOCK_BYTES;
    memcpy(aside + ends, front, (size_t)(back - front));
    return place_all((ends + (size_t)(back - front)) / width, aside, pivot, open, width);
}

INLINED void fill(char *to, size_t n, vector key, size_t width)
{
    for (; n >= VECTOR_BYTES / width; n -= VECTOR_BYTES / width, to += VECTOR_BYTES)
        store_vector(to, key);
    store_first(n, to, key, width);
}

typedef struct key_run {
    size_t first;
    size_t end;
} key_run;

/* Moves the keys before and after the pivot to `to`, which may be `from`, and writes the others to `sorted`. Returns
 * where those lie. */
INLINED key_run partition(ordinal_code code, size_t n, const char *from, char *to, char *sorted, int64_t ordinal,
                          bool two_ways, size_t width)
{
    const vector key = keys_of(code, broadcast(ordinal, width), width);
    const pivot_code pivot = {broadcast(ordinal, width), key ^ broadcast(ordinal, width), two_ways};
    const gap left = from == to ? partition_in_place(n, to, pivot, width)
                                : place_all(n, from, pivot, (gap){to, to + n * width}, width);
    const key_run equal = {(size_t)(left.lesser - to) / width, (size_t)(left.greater - to) / width};
    fill(sorted + equal.first * width, equal.end - equal.first, key, width);
    return equal;
}

/* A part is keys that are still to be sorted. */
typedef struct part {
    char *keys;
    char *other;  /* This has room for as many. */
    char *sorted; /* This is one of those two. */
    size_t n;
    int64_t least; /* No ordinal lies outside these two. */
    int64_t greatest;
    bool lopsided; /* The next pivot halves the range of ordinals, so that no input takes quadratic time. */
} part;

/* Returns the n keys from `first` on of a part that has been partitioned. Long parts are partitioned into their
 * destination, and their pieces all use the start of the other buffer, which stays in the cache. */
INLINED part piece_of(part whole, size_t first, size_t n, int64_t least, int64_t greatest, size_t width)
{
    const size_t offset = first * width;
    part piece = {whole.other + offset,
                  whole.keys + offset,
                  whole.sorted + offset,
                  n,
                  least,
                  greatest,
                  !whole.lopsided && n > whole.n - whole.n / LOPSIDED};
    if (whole.n * width > IN_PLACE_BYTES) {
        piece.keys = piece.sorted;
        piece.other = whole.keys == whole.sorted ? whole.other : whole.keys;
    }
    return piece;
}

INLINED void sort_width(const key_encoding *r, bool floating, size_t n, char *const buffers[2], char *to, size_t width)
{
    const ordinal_code code = code_of(r, floating, width);
    part stack[64]; /* The shorter part of two is sorted first. */
    stack[0] = (part){buffers[0], buffers[1], to, n, ~greatest_ordinal(width), greatest_ordinal(width), false};
    for (size_t depth = 1; depth;) {
        const part whole = stack[--depth];
        if (whole.n * width <= NETWORK_BYTES) {
            sort_short(&code, whole.n, whole.keys, whole.sorted, width);
            continue;
        }
        const int64_t middle = whole.least + (int64_t)(((uint64_t)whole.greatest - (uint64_t)whole.least) / 2);
        const pivot_choice choice =
            whole.lopsided ? (pivot_choice){middle, false} : sampled_median(code, whole.n, whole.keys, width);
        const int64_t pivot = choice.ordinal;
        char *target = whole.n * width > IN_PLACE_BYTES ? whole.sorted : whole.other;
        const key_run equal = choice.unique
                                  ? partition(code, whole.n, whole.keys, target, whole.sorted, pivot, true, width)
                                  : partition(code, whole.n, whole.keys, target, whole.sorted, pivot, false, width);
        const bool front_is_shorter = equal.first < whole.n - equal.end;
        stack[depth + front_is_shorter] = piece_of(whole, 0, equal.first, whole.least, pivot, width);
        stack[depth + !front_is_shorter] =
            piece_of(whole, equal.end, whole.n - equal.end, pivot, whole.greatest, width);
        depth += 2;
    }
}

static void sort(const key_encoding *r, bool floating, size_t n, char *const buffers[2], char *to)
{
    if (r->width[KEYS] == 4)
        sort_width(r, floating, n, buffers, to, 4);
    else
        sort_width(r, floating, n, buffers, to, 8);
}

static void sort_segments(const key_encoding *r, bool floating, size_t count, const uint64_t *offsets, const char *from,
                          char *to)
{
    const size_t width = r->width[KEYS];
    const ordinal_code code = code_of(r, floating, width);
    for (size_t k = 0; k < count; k++) {
        const size_t start = (offsets[k] - offsets[0]) * width;
        sort_short(&code, offsets[k + 1] - offsets[k], from + start, to + start, width);
    }
}

const vector_quicksort FOR_THIS_ISA(quicksort) = {sort, sort_segments, NETWORK_BYTES, VECTOR_BYTES == 64};
#endif
