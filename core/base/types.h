/* Facts about element types, and single numbers. */
#ifndef IMPEL_CORE_TYPES_H
#define IMPEL_CORE_TYPES_H

#include "core/base/layout.h"
#include "core/base/sizes.h"
#include "core/base/status.h"

#include <impel/backend/definition.h>
#include <impel/backend/traits.h>

/* This marks a function that returns a large struct without letting its address escape. The result is then
 * built in the caller's memory, and its unused bytes are never copied. gcc does that only where it optimises for size,
 * because elsewhere it gives a large variable more alignment than the caller's has. */
#ifdef __clang__
#define RETURNS_IN_PLACE
#else
#define RETURNS_IN_PLACE __attribute__((noinline, optimize("Os")))
#endif

/* This is the inside of an impel_value. */
typedef struct __attribute__((may_alias)) held_value {
    impel_type type;
    bool made; /* It is false in a zeroed impel_value. */
    bool by_reference;
    const void *reference;
    unsigned char bytes[IMPEL_MAX_VALUE_SIZE];
} held_value;

static inline const held_value *value_of(const impel_value *given)
{
    return (const held_value *)given;
}

static inline const void *value_data(const held_value *v)
{
    return v->by_reference ? v->reference : v->bytes;
}

static inline bool value_is_none(const held_value *v)
{
    return v->made && v->type.kind == IMPEL_VOID;
}

/* Why the value cannot be used, or NULL. An absent value cannot. */
const char *value_problem(const held_value *v);

/* Says whether two types agree in every member. That takes one comparison, since a type is one word with no padding. */
static inline bool identical_types(impel_type a, impel_type b)
{
    return __builtin_memcmp(&a, &b, sizeof a) == 0;
}

/* What is not known of a layout matches anything, so this relation is not transitive. */
static inline bool same_type(impel_type a, impel_type b)
{
    return identical_types(a, b) ||
           (a.kind == b.kind && a.size == b.size && a.alignment == b.alignment && layouts_agree(a, b));
}

static inline bool is_number(impel_type t)
{
    return impel_type_traits(t)->is_number;
}

/* bool counts as an unsigned integer. */
static inline bool is_integer(impel_type t)
{
    return impel_type_traits(t)->is_integer;
}

static inline bool is_floating(impel_type t)
{
    return impel_type_traits(t)->is_floating;
}

static inline bool is_half(impel_type t)
{
    return impel_type_traits(t)->is_half;
}

static inline bool is_complex(impel_type t)
{
    return impel_type_traits(t)->is_complex;
}

/* Says whether an integer type does not fit a size_t, and so is no index and no offset. */
static inline bool is_wide_integer(impel_type t)
{
    return is_integer(t) && t.size > sizeof(uint64_t);
}

static inline bool is_signed_integer(impel_type t)
{
    return is_integer(t) && impel_type_traits(t)->is_signed;
}

/* A definition is a constant of the program, so the layouts of its structs are added when they are needed. */
static inline impel_type parameter_type(const impel_parameter *parameter)
{
    return with_image(parameter->type, parameter->image);
}

static inline impel_type parameter_target(const impel_parameter *parameter)
{
    return with_image(parameter->target, parameter->image);
}

static inline impel_type result_type(const impel_definition *definition)
{
    return with_image(definition->result, definition->result_image);
}

/* Returns the type of a number, of a pointer or of void. */
static inline impel_type type_of_kind(impel_kind kind)
{
#define TYPE_ROW(kind, T, ...) [IMPEL_##kind] = {sizeof(T), __alignof__(T), IMPEL_##kind, 0},
    static const impel_type types[IMPEL_KIND_COUNT] = {
        IMPEL_NUMBER_TYPES_(TYPE_ROW, 0) TYPE_ROW(POINTER, void *, 0)[IMPEL_OPAQUE] = {.kind = IMPEL_OPAQUE}};
#undef TYPE_ROW
    return types[kind];
}

/* Returns the type of each part of a complex number. Any other type is returned as it is. */
static inline impel_type part_type(impel_type t)
{
    return !is_complex(t) ? t : type_of_kind(t.kind == IMPEL_CF32 ? IMPEL_F32 : IMPEL_F64);
}

/* Returns the complex type whose parts have this type, which is float or double. */
impel_type complex_type(impel_type part);

/* Says whether one type is a struct and the other an extended number that it could stand for, such as std::complex or
 * CUDA's __half. Such a number and such a struct pass for each other as they are. */
bool stands_for(impel_type a, impel_type b);

impel_type integer_type(size_t size, bool is_signed);

/* Says whether a type is a well-formed number, or a pointer whose target is not known. */
static inline bool is_plain_type(impel_type t)
{
    return t.size && t.kind < IMPEL_KIND_COUNT && identical_types(t, type_of_kind((impel_kind)t.kind));
}

/* These say why elements cannot have this type, or return NULL. The second makes no call for a plain type. */
const char *find_type_problem(impel_type t);

static inline const char *type_problem(impel_type t)
{
    return is_plain_type(t) ? NULL : find_type_problem(t);
}

/* name_of gives the type in words. Use its `.text` within the same expression. */
typedef struct type_name {
    char text[112];
} type_name;
type_name name_of(impel_type t) RARELY_CALLED;

/* Says whether every number of type `from` has its exact value in type `to`. */
bool holds_all(impel_type to, impel_type from);

/* Returns the narrowest type that holds all numbers of both, or void if there is none. */
impel_type exact_common_type(impel_type a, impel_type b);

/* Returns the type itself if both are the same, else that of C's usual arithmetic conversions. */
impel_type common_type(impel_type a, impel_type b);

/* Converts as a backend's cast does. Returns whether the value is unchanged. */
bool convert_number(impel_type from, const void *source, impel_type to, void *target);

#endif
