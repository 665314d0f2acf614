/* C++ is not parsed. Declarations are told apart by their brackets, and a text is taken to use whatever it names. */
#include "backends/gpu/cplusplus/refusals.h"

#include "backends/gpu/cplusplus/tokens.h"

#include <stdlib.h>
#include <string.h>

/* This is a stretch of the user's text. */
typedef struct excerpt {
    const char *start, *end;
    const char *file;
    int line;
} excerpt;

/* This is a name that is declared with static storage or outside a function, and all the text of its declaration. */
typedef struct entity {
    token name;
    excerpt text;
    bool is_writable, is_reached;
} entity;

typedef struct entity_list {
    entity *at;
    size_t count, capacity;
} entity_list;

static bool is_any_of(token t, const char *characters)
{
    return t.end - t.start == 1 && strchr(characters, *t.start);
}

/* Returns the token after this one, or after the brackets that it opens. */
static token token_past(token t, const char *limit)
{
    return next_token((is_any_of(t, "([{") ? closing_bracket(t, limit) : t).end, limit);
}

static token first_of(const char *characters, token t, const char *limit)
{
    while (t.start < t.end && !is_any_of(t, characters))
        t = token_past(t, limit);
    return t;
}

static token past_template_arguments(token t, const char *limit)
{
    int depth = 0;
    do {
        depth += is_token(t, "<") - is_token(t, ">");
        t = token_past(t, limit);
    } while (depth > 0 && t.start < t.end);
    return t;
}

/* Skips `struct`, its attributes, its tag, and any bases and members. */
static token past_class(token t, const char *limit, token *tag)
{
    while (is_among(t, " struct class union enum alignas __attribute__ ") || is_any_of(t, "(["))
        t = token_past(t, limit);
    const token name = t;
    t = is_name(t) ? token_past(t, limit) : t;
    t = is_token(t, "<") ? past_template_arguments(t, limit) : t;
    if (is_token(t, "final") || (is_token(t, ":") && t.end[0] != ':'))
        t = first_of("{;", t, limit);
    if (is_token(t, "{") && is_name(name))
        *tag = name;
    return is_token(t, "{") ? token_past(t, limit) : t;
}

static void add_entity(entity_list *list, token name, bool is_writable)
{
    if (list->count < list->capacity)
        list->at[list->count] = (entity){.name = name, .is_writable = is_writable};
    list->count++;
}

/* Adds the names that the declaration at `t` declares, and returns where it ends. */
static const char *read_declaration(entity_list *list, token t, const char *limit)
{
    bool is_fixed = false, is_const = false, has_const_type = false, has_pointer = false;
    while (t.start < t.end && !is_any_of(t, ";}")) {
        token next = next_token(t.end, limit), tag = {0};
        while (is_token(next, "__attribute__"))
            next = token_past(token_past(next, limit), limit);
        const token inner = next_token(next.end, limit);
        if (is_among(t, " alignas __attribute__ decltype typeof __typeof __typeof__ static_assert ")) {
            next = token_past(next, limit);
        } else if (is_among(t, " struct class union enum ")) {
            next = past_class(t, limit, &tag);
            if (tag.start)
                add_entity(list, tag, false);
        } else if (is_token(t, "namespace") || (is_token(t, "extern") && is_token(inner, "{"))) {
            return first_of("{;", t, limit).end;
        } else if (is_token(t, "<")) {
            next = past_template_arguments(t, limit);
        } else if (is_among(t, " const constexpr typedef using concept ")) {
            is_fixed |= !is_token(t, "const");
            is_const = true;
            has_const_type |= !has_pointer;
        } else if (is_any_of(t, "*,")) {
            has_pointer = true;
            is_const = has_const_type && is_token(t, ",");
        } else if (is_token(t, "=")) {
            next = first_of(",;", t, limit);
        } else if (is_name(t) && is_token(next, "(") && is_any_of(inner, "*&") && !is_token(t, "operator")) {
            next = inner; /* The parenthesis groups a pointer to a function or to an array. */
        } else if (is_token(t, "operator") ||
                   (is_name(t) && is_token(next, "(") && (is_name(inner) || is_any_of(inner, "):[.")))) {
            add_entity(list, t, false);
            return token_past(first_of("{;", next, limit), limit).start;
        } else if (is_name(t) && is_any_of(next, "[=;,{()")) {
            add_entity(list, t, !is_fixed && !is_const);
        } else {
            next = token_past(t, limit);
        }
        t = next;
    }
    return t.end;
}

static void read_shared_texts(entity_list *list, const impel_definition *f)
{
    for (const impel_shared_text *shared = *f->shared; shared && shared->order < f->order; shared = shared->next) {
        const char *limit = shared->text + strlen(shared->text);
        for (const char *start = shared->text, *end; start < limit; start = end) {
            size_t i = list->count;
            end = read_declaration(list, next_token(start, limit), limit);
            for (; i < list->count && i < list->capacity; i++)
                list->at[i].text = (excerpt){start, end, shared->file, shared->line};
        }
    }
}

/* An operator is used without being named. */
static bool uses(excerpt text, const entity *e)
{
    const size_t length = (size_t)(e->name.end - e->name.start);
    if (is_token(e->name, "operator"))
        return true;
    if (!memmem(text.start, (size_t)(text.end - text.start), e->name.start, length))
        return false;
    for (token t = next_token(text.start, text.end); t.start < t.end; t = next_token(t.end, text.end))
        if ((size_t)(t.end - t.start) == length && !memcmp(t.start, e->name.start, length) && t.start != e->name.start)
            return true;
    return false;
}

static impel_status refuse_variable(const impel_definition *f, excerpt text, token name)
{
    return impel_fail(IMPEL_E_COMPILE,
                      "%s cannot run on a GPU: %s:%d: '%.*s' has static storage and is not const, so a GPU would not "
                      "see what the host writes to it; make it const, or pass it as a parameter",
                      f->name, text.file, text.line, (int)(name.end - name.start), name.start);
}

/* Looks at the text itself, and then at each declaration that it is the first to use. */
static impel_status check_excerpt(const impel_definition *f, excerpt text, const entity_list *shared)
{
    int depth = 0;
    for (token t = next_token(text.start, text.end); t.start < t.end; t = next_token(t.end, text.end)) {
        depth += is_token(t, "{") - is_token(t, "}");
        if (is_token(t, "long") && is_token(next_token(t.end, text.end), "double"))
            return impel_fail(IMPEL_E_COMPILE, "%s cannot run on a GPU: %s:%d: long double is not supported", f->name,
                              text.file, text.line);
        entity names[8];
        entity_list inner = {names, 0, sizeof names / sizeof *names};
        if (depth > 0 && is_among(t, " static thread_local "))
            read_declaration(&inner, t, text.end);
        for (size_t i = 0; i < inner.count && i < inner.capacity; i++)
            if (names[i].is_writable)
                return refuse_variable(f, text, names[i].name);
    }
    impel_status status = IMPEL_OK;
    for (entity *e = shared->at; !status && e < shared->at + shared->count; e++) {
        if (e->is_reached || !uses(text, e))
            continue;
        e->is_reached = true;
        status = e->is_writable ? refuse_variable(f, text, e->name) : check_excerpt(f, e->text, shared);
    }
    return status;
}

impel_status check_cplusplus_function(const impel_definition *function)
{
    entity_list counted = {0};
    read_shared_texts(&counted, function);
    entity_list shared = {calloc(counted.count + 1, sizeof(entity)), 0, counted.count};
    if (!shared.at)
        return impel_fail(IMPEL_E_MEMORY, "out of memory");
    read_shared_texts(&shared, function);
    const char *const parts[] = {function->result_text, function->parameters_text, function->body_text};
    impel_status status = IMPEL_OK;
    for (size_t i = 0; !status && i < sizeof parts / sizeof *parts; i++)
        status = check_excerpt(
            function, (excerpt){parts[i], parts[i] + strlen(parts[i]), function->file, function->line}, &shared);
    free(shared.at);
    return status;
}
