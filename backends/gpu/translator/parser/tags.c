/* This parses the specifiers of structs, unions and enums. */
#include "backends/gpu/translator/parser/parser.h"

/* Structs and unions */

static c_member *parse_member(translation *t, const specifiers *base)
{
    c_member *member = ARENA_NEW(t, c_member, .at = t->at);
    declarator d = parse_declarator(t, base);
    if (take_if(t, ":")) {
        const wide_unsigned width = parse_integer_constant(t)->integer;
        require_complete(t, d.type);
        if (d.type->kind != TYPE_INTEGER || width > d.type->bits || (d.name && !width))
            refuse_text(t, "the bit-field has a wrong type or width");
        member->is_bit_field = true;
        member->width = (unsigned)width;
        parse_attributes(t, &d.attributes);
    } else if (!d.name) {
        refuse_token(t, "a member's name");
    }
    if (d.type->kind == TYPE_VOID || d.type->kind == TYPE_FUNCTION)
        refuse_text(t, "a member must be an object");
    member->name = d.name ? d.name->name : NULL;
    member->type = d.type;
    member->requested_alignment = d.attributes.alignment;
    member->packed = d.attributes.packed;
    return member;
}

static c_member *parse_anonymous_member(translation *t, const specifiers *base, bool is_spelt_out)
{
    /* Whether this declares a member depends on -fms-extensions. */
    if (base->type->record->tag || !is_spelt_out)
        refuse_text(t, "an anonymous member with a tag or a typedef's name is not supported");
    if (base->attributes.alignment || base->attributes.packed)
        refuse_text(t, "an alignment before an anonymous member is not supported");
    return ARENA_NEW(t, c_member, .at = t->at, .type = base->type);
}

static bool has_braces(const c_token *first, const c_token *end)
{
    while (first != end && first->kind != TOKEN_END && !token_is(first, "{"))
        first = token_after(first);
    return token_is(first, "{");
}

static c_member *parse_members(translation *t)
{
    c_member *first = NULL, **end = &first;
    while (!take_if(t, "}")) {
        if (take_if(t, ";") || parse_static_assertion(t))
            continue;
        const c_token *start = t->at;
        const specifiers base = parse_specifiers(t);
        if (!base.type)
            refuse_token(t, "a type");
        if (!token_is(t->at, ";")) {
            do
                end = &(*end = parse_member(t, &base))->next;
            while (take_if(t, ","));
        } else if (base.type->kind == TYPE_RECORD || base.type->kind == TYPE_UNKNOWN) {
            require_complete(t, base.type);
            end = &(*end = parse_anonymous_member(t, &base, has_braces(start, t->at)))->next;
        }
        if (!token_is(t->at, "}"))
            take_expected(t, ";");
    }
    return first;
}

static c_symbol *declare_record(translation *t, const c_token *tag, bool is_union)
{
    c_record *record = ARENA_NEW(t, c_record, .tag = tag ? tag->name : NULL, .is_union = is_union);
    c_symbol *symbol =
        new_symbol(t, SYMBOL_TYPE, tag, derived_type(t, (c_type){.kind = TYPE_RECORD, .record = record}));
    if (tag)
        bind_symbol(t, TAGS, symbol);
    return symbol;
}

const c_type *parse_record_specifier(translation *t)
{
    const bool is_union = token_is(take_token(t), "union");
    attributes found = {0};
    parse_attributes(t, &found);
    const c_token *tag = token_is(t->at, "{") ? NULL : take_identifier(t);
    const c_token *opening = token_is(t->at, "{") ? t->at : NULL;
    c_symbol *symbol = !tag                              ? NULL
                       : opening || token_is(t->at, ";") ? symbol_in_scope(tag, TAGS, t->scope)
                                                         : visible_symbol(tag, TAGS);
    if (!symbol)
        symbol = declare_record(t, tag, is_union);
    symbol->defined_twice |= symbol->type->kind != TYPE_RECORD || (opening && symbol->is_initialized);
    refuse_if_defined_twice(t, symbol);
    if (!opening && (found.alignment || found.packed))
        refuse_text(t, "an attribute on a struct is supported only where its members are");
    if (!opening)
        return symbol->type;

    symbol->is_initialized = true;
    take_token(t);
    c_member *members = parse_members(t);
    if (token_is(t->at, "__attribute__"))
        parse_attributes(t, &found);
    symbol->type->record->members = members;
    /* gcc applies the packing that is in force at the closing brace, and clang that at the opening one. */
    lay_out_record(t, symbol->type->record,
                   (record_rules){(t->host.gcc ? opening->closing : opening)->packing, found.packed, found.alignment});
    return symbol->type;
}

/* Enums */

static bool fits(wide_signed value, const c_type *type)
{
    const wide_signed limit = (wide_signed)1 << (type->bits - type->is_signed);
    return value < limit && value >= (type->is_signed ? -limit : 0);
}

typedef struct enumerators {
    c_symbol *last; /* The enumerators are linked by next_parameter. */
    wide_signed least, greatest;
} enumerators;

static c_node *parse_enumerator_value(translation *t, const c_symbol *previous, const c_type *fixed)
{
    c_node *value = take_if(t, "=") ? parse_integer_constant(t)
                    : previous      ? binary_operation(t, "+", previous->constant, integer_constant(t, C_LONG, 1))
                                    : integer_constant(t, C_INT, 0);
    if (value->type->bits > 64)
        refuse_text(t, "an enumerator of more than 64 bits is not supported");
    return converted(t, value, fixed ? fixed : fits((wide_signed)value->integer, C_INT) ? C_INT : value->type);
}

static enumerators parse_enumerators(translation *t, const c_type *fixed)
{
    enumerators list = {0};
    take_expected(t, "{");
    do {
        const c_token *name = take_identifier(t);
        parse_attributes(t, &(attributes){0});
        c_node *value = parse_enumerator_value(t, list.last, fixed);
        c_symbol *symbol = new_symbol(t, SYMBOL_ENUMERATOR, name, value->type);
        symbol->constant = value;
        symbol->defined_twice = symbol_in_scope(name, ORDINARY_NAMES, t->scope);
        symbol->next_parameter = list.last;
        bind_symbol(t, ORDINARY_NAMES, list.last = symbol);
        const wide_signed number = (wide_signed)value->integer;
        list.least = number < list.least ? number : list.least;
        list.greatest = number > list.greatest ? number : list.greatest;
    } while (take_if(t, ",") && !token_is(t->at, "}"));
    take_expected(t, "}");
    return list;
}

/* An enum is unsigned unless it has a negative member. */
static const c_type *underlying_type(translation *t, enumerators list, bool smallest)
{
    for (c_rank rank = smallest ? RANK_CHAR : RANK_INT; rank <= RANK_LONG; rank++) {
        const c_type *type = integer_type(rank, list.least < 0);
        if (fits(list.least, type) && fits(list.greatest, type))
            return type;
    }
    refuse_text(t, "an enum of more than 64 bits is not supported");
}

/* An enumerator that does not fit an int has the enum's type. In C23, in gcc from 13 and in clang from 20, all the
 * others then do too.
 */
static void retype_enumerators(translation *t, enumerators list, const c_type *type, bool is_fixed)
{
    const bool all_fit = fits(list.least, C_INT) && fits(list.greatest, C_INT);
    const bool all_change = is_fixed || (!all_fit && (t->host.gcc >= 13 || t->host.clang >= 20));
    if (!all_fit && !all_change && t->host.c23)
        refuse_text(t, "an enumerator that does not fit an int is not supported in the C23 of clang before 20");
    for (c_symbol *symbol = list.last; symbol; symbol = symbol->next_parameter)
        if (all_change || symbol->constant->type != C_INT)
            symbol->constant = converted(t, symbol->constant, type);
}

static const c_type *parse_fixed_type(translation *t)
{
    if (!token_is(t->at, ":") || !starts_specifiers(t->at->next))
        return NULL;
    const c_token *after = t->at->next;
    while (after->kind == TOKEN_NAME)
        after = after->next;
    if (!token_is(after, "{"))
        return NULL;
    take_token(t);
    const c_type *type = parse_specifiers(t).type;
    if (!type || type->kind != TYPE_INTEGER)
        refuse_text(t, "an enum's type must be an integer");
    return unqualified_type(t, type);
}

const c_type *parse_enum_specifier(translation *t)
{
    const c_token *keyword = take_token(t);
    attributes found = {0};
    parse_attributes(t, &found);
    const c_token *tag = token_is_identifier(t->at) ? take_token(t) : NULL;
    const c_type *fixed = parse_fixed_type(t);
    if (tag && !token_is(t->at, "{")) {
        const c_symbol *symbol = visible_symbol(tag, TAGS);
        if (!symbol)
            return derived_type(t, (c_type){.kind = TYPE_UNKNOWN, .unknown_name = tag->name});
        refuse_if_defined_twice(t, symbol);
        return symbol->type;
    }
    const enumerators list = parse_enumerators(t, fixed);
    if (token_is(t->at, "__attribute__"))
        parse_attributes(t, &found);
    if (found.alignment)
        refuse_text(t, "an alignment on an enum is not supported");
    const c_type *underlying = fixed ? fixed : underlying_type(t, list, found.packed || t->host.short_enums);
    c_type *type = derived_type(t, *type_with_mode(t, underlying, found));
    type->enumeration = keyword;
    retype_enumerators(t, list, type, fixed);
    if (tag) {
        c_symbol *symbol = new_symbol(t, SYMBOL_TYPE, tag, type);
        symbol->defined_twice = symbol_in_scope(tag, TAGS, t->scope);
        bind_symbol(t, TAGS, symbol);
    }
    return type;
}
