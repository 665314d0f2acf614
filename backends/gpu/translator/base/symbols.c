#include "backends/gpu/translator/base/symbols.h"

#include <limits.h>

void open_scope(translation *t)
{
    t->scope++;
}

void close_scope(translation *t)
{
    for (; t->bindings && t->bindings->scope == t->scope; t->bindings = t->bindings->older)
        t->bindings->name->bindings[t->bindings->space] = t->bindings->shadowed;
    t->scope--;
}

c_symbol *new_symbol(translation *t, c_symbol_kind kind, const c_token *name, const c_type *type)
{
    return ARENA_NEW(t, c_symbol, .kind = kind, .at = name ? name : t->at, .name = name ? name->name : NULL,
                     .type = type, .number = fresh_number(t), .in_library = t->scope == LIBRARY_SCOPE);
}

void bind_symbol(translation *t, c_namespace space, c_symbol *symbol)
{
    c_name *name = symbol->at->name;
    t->bindings = ARENA_NEW(t, c_binding, name, space, t->scope, symbol, name->bindings[space], t->bindings);
    name->bindings[space] = t->bindings;
}

/* A static of one translation unit is unknown to the others, and in its own it hides what they declare. */
static bool is_hidden(const c_binding *binding, int unit)
{
    if (binding->symbol->is_internal)
        return binding->symbol->at->unit != unit;
    for (const c_binding *older = binding; binding->scope == FILE_SCOPE && older; older = older->shadowed)
        if (older->symbol->is_internal && older->symbol->at->unit == unit)
            return true;
    return false;
}

static const c_binding *binding_within(const c_token *name, c_namespace space, int scope)
{
    const c_binding *binding = name->name->bindings[space];
    while (binding && (binding->scope > scope || is_hidden(binding, name->unit)))
        binding = binding->shadowed;
    return binding;
}

c_symbol *visible_symbol(const c_token *name, c_namespace space)
{
    const c_binding *binding = binding_within(name, space, INT_MAX);
    return binding ? binding->symbol : NULL;
}

c_symbol *symbol_in_scope(const c_token *name, c_namespace space, int scope)
{
    const c_binding *binding = binding_within(name, space, scope);
    return binding && binding->scope == scope ? binding->symbol : NULL;
}

c_symbol *library_symbol(c_name *name)
{
    return symbol_in_scope(&(c_token){.name = name}, ORDINARY_NAMES, LIBRARY_SCOPE);
}

void refuse_if_defined_twice(translation *t, const c_symbol *symbol)
{
    if (symbol->defined_twice)
        refuse_text(t, "'%s' is defined twice in the shared text", symbol->name->text);
}

void refuse_name(translation *t, const c_name *name, const char *reason)
{
    /* The list has the newest first, and the oldest mention is the declaration. */
    const char *cause = NULL;
    for (const skipped_declaration *skipped = t->skipped; skipped && t->function; skipped = skipped->next)
        for (const c_token *token = skipped->first; token != skipped->end; token = token->next)
            cause = token->name == name ? skipped->message : cause;
    if (cause)
        refuse_text(t, "'%s' %s; a declaration with this name was left out: %s", name->text, reason, cause);
    refuse_text(t, "'%s' %s; if it is your own, put it in IMPEL_SHARED or build with impel-share", name->text, reason);
}
