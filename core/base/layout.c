#include "core/base/layout.h"

#include "core/base/sizes.h"

#include <assert.h>
#include <impel/backend/traits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* A layout is held as one of these for each byte of the struct. The first byte of a scalar has the bit of each class
 * that it may belong to. Two bytes agree if they share a bit. */
enum {
    BYTE_PADDING = 1,
    BYTE_INNER = 2, /* It is a later byte of a scalar. */
    BYTE_BOOL = 4,
    BYTE_INTEGER = 8, /* It belongs to an integer or a pointer. */
    BYTE_FLOATING = 16,
    BYTE_UNKNOWN = 31,
    BYTE_AFTER_SCALAR = BYTE_UNKNOWN & ~BYTE_INNER
};

/* Reading an image */

typedef struct scalar {
    size_t width; /* It is 0 if the bytes are no scalar's mark. */
    unsigned char first;
    bool may_be_last; /* The image's initialiser may have ended here. */
} scalar;

/* Returns the scalar at `at` if its bytes are those of one of the two marks. */
static scalar match(const unsigned char *at, size_t left, const void *marks, size_t width, unsigned char first)
{
    const bool common = left >= width && !memcmp(at, marks, width);
    const bool last = left >= width && !memcmp(at, (const char *)marks + width, width);
    return (scalar){common || last ? width : 0, first, last};
}

static scalar scalar_at(const unsigned char *at, size_t left)
{
#define MATCH(T, first) match(at, left, (const T[]){IMPEL_IMAGE_MARK_, IMPEL_LAST_MARK_}, sizeof(T), first)
    const impel_half halves[] = {impel_half_from_float(IMPEL_IMAGE_MARK_), impel_half_from_float(IMPEL_LAST_MARK_)};
    /* These are static so that their padding is zero. */
    static const long double long_doubles[] = {IMPEL_IMAGE_MARK_, IMPEL_LAST_MARK_};
    /* A wide integer starts like a narrow one, so it comes first. A half is as often held as its bits. */
    const scalar candidates[] = {match(at, left, long_doubles, sizeof *long_doubles, BYTE_FLOATING),
                                 MATCH(double, BYTE_FLOATING),
                                 MATCH(float, BYTE_FLOATING),
                                 match(at, left, halves, sizeof *halves, BYTE_FLOATING | BYTE_INTEGER),
                                 MATCH(impel_int128, BYTE_INTEGER),
                                 MATCH(int64_t, BYTE_INTEGER),
                                 MATCH(int32_t, BYTE_INTEGER),
                                 MATCH(int16_t, BYTE_INTEGER),
                                 MATCH(int8_t, BYTE_INTEGER)};
    for (size_t k = 0; k < sizeof candidates / sizeof *candidates; k++)
        if (candidates[k].width)
            return candidates[k];
    /* A bool turns both marks into 1. */
    return (scalar){*at == 1, BYTE_BOOL, true};
}

/* Zeros are padding only if they lie between whole scalars, and the alignment of what follows calls for them. Others
 * are members that the initialiser did not reach or could not mark, such as the imaginary part of a complex number. */
static void read_image(impel_type type, const unsigned char *image, unsigned char *bytes)
{
    memset(bytes, BYTE_UNKNOWN, type.size);
    size_t start = 0; /* The last scalar starts here. */
    size_t end = 0;
    bool only_padding_since = false;
    for (size_t at = 0; at < type.size;) {
        const scalar found = scalar_at(image + at, type.size - at);
        if (!found.width) {
            /* What looked like a narrow integer was the start of a bit-field. */
            if (image[at] && at == end && end > start && bytes[start] == BYTE_INTEGER)
                memset(bytes + start, BYTE_UNKNOWN, end - start + 1);
            only_padding_since &= image[at++] == 0;
            continue;
        }
        if (only_padding_since && at - end < smaller(found.width, type.alignment))
            memset(bytes + end, BYTE_PADDING, at - end);
        memset(bytes + at, BYTE_INNER, found.width);
        bytes[at] = found.first;
        start = at;
        end = at += found.width;
        if (end < type.size)
            bytes[end] = BYTE_AFTER_SCALAR;
        only_padding_since = !found.may_be_last;
    }
    if (only_padding_since && type.size - end < smaller(type.alignment, sizeof(uint64_t)))
        memset(bytes + end, BYTE_PADDING, type.size - end);
}

/* The table of layouts only grows, needs no lock, and has room for thousands of distinct structs. Those that come after
 * it is full have no known layout. */

enum { UNIT = 32, UNITS = UINT16_MAX, SLOTS = 1 << 14 };

typedef struct record {
    uint32_t size;
    uint32_t alignment;
    unsigned char bytes[]; /* These hold the image, and then the layout. */
} record;

static _Alignas(record) unsigned char records[UNITS][UNIT];
static atomic_size_t units_used = 1; /* A layout is the number of its record's first unit, and 0 means none. */
static _Atomic uint16_t slots[SLOTS];

static record *record_of(uint16_t layout)
{
    return (record *)(void *)((unsigned char *)records + (size_t)layout * UNIT);
}

__attribute__((cold, noinline)) static uint16_t add_record(impel_type type, const void *image)
{
    const size_t units = (sizeof(record) + 2 * (size_t)type.size + UNIT - 1) / UNIT;
    const size_t first = atomic_fetch_add(&units_used, units);
    if (first + units > UNITS)
        return 0;
    record *added = record_of((uint16_t)first);
    added->size = type.size;
    added->alignment = type.alignment;
    memcpy(added->bytes, image, type.size);
    read_image(type, image, added->bytes + type.size);
    return (uint16_t)first;
}

/* Every span of structs pays for this, so only the whole words of the first 64 bytes are hashed. */
static size_t hash_image(const unsigned char *image, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at + sizeof hash <= smaller(size, 64); at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, image + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * 0x9E3779B97F4A7C15ULL;
    }
    return hash ^ hash >> 40;
}

impel_type look_up_image(impel_type type, const void *image)
{
    if (type.kind != IMPEL_OPAQUE || type.size > IMPEL_MAX_ELEMENT_SIZE)
        return type;
    const size_t hash = hash_image(image, type.size);
    for (size_t probe = 0; probe < SLOTS; probe++) {
        _Atomic uint16_t *slot = &slots[(hash + probe) % SLOTS];
        uint16_t layout = atomic_load(slot);
        if (!layout) {
            type.layout = add_record(type, image);
            if (atomic_compare_exchange_strong(slot, &layout, type.layout))
                return type;
        }
        const record *held = record_of(layout);
        if (held->size == type.size && held->alignment == type.alignment && !memcmp(held->bytes, image, type.size)) {
            type.layout = layout;
            return type;
        }
    }
    type.layout = 0;
    return type;
}

/* Comparing layouts */

/* Returns the bytes of a struct's layout, or NULL if it has none. */
static const unsigned char *known_bytes(impel_type type)
{
    if (type.kind != IMPEL_OPAQUE || !type.layout || type.size > IMPEL_MAX_ELEMENT_SIZE ||
        (size_t)type.layout * UNIT + sizeof(record) + 2 * (size_t)type.size > sizeof records)
        return NULL;
    const record *held = record_of(type.layout);
    return held->size == type.size ? held->bytes + type.size : NULL;
}

/* Writes the layout that a member of this type has in an image. */
static void write_member(impel_type type, unsigned char *bytes)
{
    const impel_traits *traits = impel_type_traits(type);
    const unsigned char *known = known_bytes(type);
    memset(bytes, BYTE_UNKNOWN, type.size);
    if (known) {
        memcpy(bytes, known, type.size);
    } else if (traits->is_complex) { /* An image may not show the imaginary part. */
        memset(bytes, BYTE_INNER | BYTE_PADDING, type.size);
        memset(bytes, BYTE_INNER, type.size / 2);
        bytes[0] = BYTE_FLOATING;
        bytes[type.size / 2] = BYTE_FLOATING | BYTE_PADDING;
    } else if (type.kind != IMPEL_OPAQUE) {
        memset(bytes, BYTE_INNER, type.size);
        bytes[0] = type.kind == IMPEL_BOOL ? BYTE_BOOL : traits->is_floating ? BYTE_FLOATING : BYTE_INTEGER;
        bytes[0] |= traits->is_half ? BYTE_INTEGER : 0;
        if (type.size > sizeof(uint64_t)) /* A wide integer is as often held as two words. */
            bytes[sizeof(uint64_t)] |= BYTE_INTEGER;
    }
}

static bool bytes_agree(const unsigned char *a, const unsigned char *b, size_t size)
{
    for (size_t at = 0; a && b && at < size; at++)
        if (!(a[at] & b[at]))
            return false;
    return true;
}

static bool is_extended_kind(uint16_t kind)
{
    return kind < IMPEL_KIND_COUNT && impel_type_is_extended((impel_type){.kind = (uint8_t)kind});
}

/* The kinds of one byte differ only in sign, which plain char leaves to the platform. A struct may stand for an
 * extended number. */
static bool pointee_passes_for(uint16_t a, uint16_t b)
{
    return !a || a == b || (a == IMPEL_I8 && b == IMPEL_U8) || (a == IMPEL_OPAQUE && is_extended_kind(b));
}

bool layouts_agree(impel_type a, impel_type b)
{
    return a.kind == IMPEL_POINTER ? pointee_passes_for(a.layout, b.layout) || pointee_passes_for(b.layout, a.layout)
                                   : bytes_agree(known_bytes(a), known_bytes(b), a.size);
}

size_t first_wrong_member(impel_type whole, size_t count, const impel_type *members, const size_t *offsets)
{
    if (whole.kind == IMPEL_OPAQUE && !known_bytes(whole))
        return count;
    unsigned char found[IMPEL_MAX_ELEMENT_SIZE];
    write_member(whole, found);
    unsigned char expected[IMPEL_MAX_ELEMENT_SIZE];
    memset(expected, BYTE_PADDING, whole.size);
    for (size_t m = 0; m < count; m++) {
        assert(offsets[m] + members[m].size <= whole.size);
        write_member(members[m], expected + offsets[m]);
        if (!bytes_agree(expected + offsets[m], found + offsets[m], members[m].size))
            return m;
    }
    return bytes_agree(expected, found, whole.size) ? count : MISSING_MEMBER;
}

void describe_members(impel_type type, char *text, size_t capacity)
{
    const unsigned char *bytes = known_bytes(type);
    size_t length = 0;
    size_t at = 0;
    text[0] = 0;
    while (bytes && at < type.size && (bytes[at] | BYTE_INNER) != BYTE_UNKNOWN &&
           length + sizeof ", long double, ...}" < capacity) {
        const unsigned char first = bytes[at];
        size_t width = 1;
        while (at + width < type.size && bytes[at + width] == BYTE_INNER)
            width++;
        at += width;
        if (first == BYTE_PADDING)
            continue;
        char integer[8];
        snprintf(integer, sizeof integer, "int%u", 8 * (unsigned)(width & 31));
        const char *floating = width > sizeof(double)    ? "long double"
                               : width == sizeof(double) ? "double"
                               : width == sizeof(float)  ? "float"
                                                         : "half";
        length += (size_t)snprintf(text + length, capacity - length, "%s%s", length ? ", " : " {",
                                   first == BYTE_BOOL      ? "bool"
                                   : first == BYTE_INTEGER ? integer
                                                           : floating);
    }
    /* Fewer bytes than the alignment are most likely padding. */
    if (length)
        snprintf(text + length, capacity - length, "%s}", type.size - at >= type.alignment ? ", ..." : "");
}
