/* It rewrites the GNU extensions that Impel's and the C library's macros expand to: statement expressions, compound
 * literals, typeof, NULL and the built-ins. All else is left to the GPU's compiler. */
#include "backends/gpu/cplusplus/rewrite.h"

#include "backends/gpu/cplusplus/tokens.h"

#include <string.h>

enum { MAX_NESTING = 64 };

typedef struct rewriter {
    FILE *out;
    int braces;
    int nesting;
} rewriter;

static bool starts_with(token t, const char *prefix)
{
    return strlen(prefix) < (size_t)(t.end - t.start) && memcmp(t.start, prefix, strlen(prefix)) == 0;
}

static void write_name(const rewriter *r, token name)
{
    static const char *const replacements[][2] = {
        {"__extension__", ""},        {"__null", "nullptr"},      {"__typeof__", "IMPEL_TYPEOF"},
        {"__typeof", "IMPEL_TYPEOF"}, {"typeof", "IMPEL_TYPEOF"}, {"__builtin_offsetof", "IMPEL_OFFSETOF"}};
    for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++) {
        if (is_token(name, replacements[i][0])) {
            fputs(replacements[i][1], r->out);
            return;
        }
    }
    if (starts_with(name, "__builtin_")) {
        fputs(" ::impel_builtin::", r->out);
        name.start += strlen("__builtin_");
    }
    fwrite(name.start, 1, (size_t)(name.end - name.start), r->out);
}

static void write_range(rewriter *r, const char *at, const char *limit);

/* `(type){` is a compound literal, unless the parentheses belong to a statement or a declarator. */
static const char *write_literal_type(rewriter *r, token before, token open, const char *limit)
{
    const bool follows_name = is_name(before) && !is_among(before, " return else do sizeof case __extension__ ");
    if (follows_name || (is_token(before, ")") && r->braces == 0) || is_token(before, "]") || r->nesting == MAX_NESTING)
        return NULL;
    const token close = closing_bracket(open, limit);
    if (!is_name(next_token(open.end, limit)) || !is_token(next_token(close.end, limit), "{"))
        return NULL;
    fputs(" ::impel_builtin::same<", r->out);
    r->nesting++;
    write_range(r, open.end, close.start);
    r->nesting--;
    fputs(">", r->out);
    return close.end;
}

/* NVRTC has no statement expressions, so `({ ...; last; })` becomes a lambda that is called at once. One that holds a
 * `return` would then mean something else, and is left to the compiler. */
static const char *write_statement_expression(rewriter *r, token open, const char *limit)
{
    const token brace = next_token(open.end, limit);
    if (!is_token(brace, "{") || r->nesting == MAX_NESTING)
        return NULL;
    token last = next_token(brace.end, limit), before = brace, t = last;
    for (int depth = 0; t.start < t.end && (depth > 0 || !is_token(t, "}")); before = t, t = next_token(t.end, limit)) {
        if (is_token(t, "return"))
            return NULL;
        if (depth == 0 && (is_token(before, ";") || (is_token(before, "}") && (is_name(t) || is_token(t, "(")))))
            last = t;
        depth += is_token(t, "(") + is_token(t, "{") - is_token(t, ")") - is_token(t, "}");
    }
    if (!is_token(before, ";") || !is_token(t, "}"))
        return NULL;
    r->nesting++;
    r->braces++;
    fputs("([&] {", r->out);
    write_range(r, brace.end, last.start);
    fputs(is_among(last, " if else for while do switch ") ? " " : " return ", r->out);
    write_range(r, last.start, t.start);
    fputs("}()", r->out);
    r->braces--;
    r->nesting--;
    return t.end;
}

static void write_range(rewriter *r, const char *at, const char *limit)
{
    token before = {at, at};
    for (token t = next_token(at, limit); t.start < t.end; before = t, t = next_token(at, limit)) {
        fwrite(at, 1, (size_t)(t.start - at), r->out);
        at = NULL;
        if (is_token(t, "(") && !(at = write_statement_expression(r, t, limit)))
            at = write_literal_type(r, before, t, limit);
        if (at)
            continue;
        at = t.end;
        r->braces += is_token(t, "{") - is_token(t, "}");
        if (is_name(t))
            write_name(r, t);
        else
            fwrite(t.start, 1, (size_t)(t.end - t.start), r->out);
    }
}

void rewrite(FILE *out, const char *source)
{
    rewriter r = {out, 0, 0};
    write_range(&r, source, source + strlen(source));
}
