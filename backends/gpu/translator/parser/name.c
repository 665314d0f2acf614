/* Finds what an identifier in an expression stands for: the user's own symbol, a built-in, or the library's. */
#include "backends/gpu/translator/parser/parser.h"

#include <string.h>

c_symbol *library_function(translation *t, const char *name)
{
    c_symbol *symbol = library_symbol(name_of(t, name));
    return symbol && symbol->kind == SYMBOL_FUNCTION ? symbol : NULL;
}

/* `__builtin_sqrt` is `sqrt`. */
static const char *name_without_prefix(const char *name)
{
    return strncmp(name, "__builtin_", strlen("__builtin_")) == 0 ? name + strlen("__builtin_") : name;
}

/* atomic.h chooses among names like impel_atomic_add_ul. A kernel has them all as overloads of impel_atomic_add_. */
static c_symbol *atomic_function(translation *t, const c_token *token)
{
    const char *suffix = strrchr(token->text, '_');
    if (strncmp(token->text, "impel_atomic_", strlen("impel_atomic_")) != 0 ||
        !word_is_among(++suffix, "i u l ul ll ull f d"))
        return NULL;
    const c_rank rank = strstr(suffix, "ll") ? RANK_LONG_LONG : strchr(suffix, 'l') ? RANK_LONG : RANK_INT;
    const c_type *number = strchr("fd", *suffix) ? real_type(*suffix == 'f' ? RANK_FLOAT : RANK_DOUBLE)
                                                 : integer_type(rank, *suffix != 'u');
    c_symbol *parameters = new_symbol(t, SYMBOL_VARIABLE, NULL, pointer_type(t, number));
    parameters->next_parameter = new_symbol(t, SYMBOL_VARIABLE, NULL, number);
    if (strstr(token->text, "_cas_"))
        parameters->next_parameter->next_parameter = new_symbol(t, SYMBOL_VARIABLE, NULL, number);
    const c_type type = {.kind = TYPE_FUNCTION, .target = number, .parameters = parameters, .has_prototype = true};
    c_symbol *function = new_symbol(t, SYMBOL_FUNCTION, token, derived_type(t, type));
    function->device_name = arena_print(t, "::%.*s", (int)(suffix - token->text), token->text);
    return function;
}

static c_symbol *provided_function(translation *t, const c_token *token)
{
    const char *plain = name_without_prefix(token->text);
    c_symbol *function = library_function(t, token->text);
    function = function ? function : library_function(t, plain);
    return function ? function : atomic_function(t, token);
}

static _Noreturn void refuse_undeclared(translation *t, const c_name *name)
{
    const char *text = name_without_prefix(name->text);
    const size_t length = strlen(text);
    if (length > 1 && text[length - 1] == 'l' && library_function(t, arena_print(t, "%.*sf", (int)length - 1, text)))
        refuse_text(t, "'%s' is long double arithmetic, which is not supported", name->text);
    if (text != name->text)
        refuse_text(t, "'%s' is not supported", name->text);
    refuse_name(t, name, "is not declared in the shared text");
}

static c_node *node_of_symbol(translation *t, c_symbol *symbol)
{
    refuse_if_defined_twice(t, symbol);
    if (symbol->kind == SYMBOL_TYPE)
        refuse_token(t, "an expression");
    take_token(t);
    return symbol->kind == SYMBOL_ENUMERATOR ? symbol->constant : symbol_node(t, symbol);
}

/* The library's own text must not see what the user has declared at file scope. */
static c_symbol *symbol_named(const translation *t, const c_token *name)
{
    c_symbol *symbol = visible_symbol(name, ORDINARY_NAMES);
    const bool is_users = symbol && symbol == symbol_in_scope(name, ORDINARY_NAMES, FILE_SCOPE);
    return is_users && t->function && t->function->in_library ? library_symbol(name->name) : symbol;
}

c_node *parse_name(translation *t)
{
    const c_token *token = t->at;
    c_symbol *symbol = symbol_named(t, token);
    if (symbol && (symbol->kind != SYMBOL_FUNCTION || symbol->body || symbol->defined_twice))
        return node_of_symbol(t, symbol);
    const bool is_function_name =
        word_is_among(token->text, "__func__ __FUNCTION__") || (t->host.gcc && token_is(token, "__PRETTY_FUNCTION__"));
    if (is_function_name && t->function && take_token(t)) {
        c_node *name = string_literal(t, t->function->name->text);
        name->type = qualified_type(t, name->type, QUALIFIER_CONST);
        return name;
    }
    c_node *builtin = token_is(token->next, "(") ? parse_builtin(t, token->text) : NULL;
    if (builtin)
        return builtin;
    c_symbol *provided = provided_function(t, token);
    if (!provided && !symbol)
        refuse_undeclared(t, token->name);
    return node_of_symbol(t, provided ? provided : symbol);
}
