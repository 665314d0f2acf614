#include "backends/gpu/cplusplus/tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (unsigned char)c >= 0x80;
}

bool is_name(token t)
{
    return t.start < t.end && is_word_character(*t.start) && !isdigit((unsigned char)*t.start);
}

bool is_token(token t, const char *word)
{
    return strlen(word) == (size_t)(t.end - t.start) && memcmp(t.start, word, strlen(word)) == 0;
}

bool is_among(token t, const char *words)
{
    const size_t length = (size_t)(t.end - t.start);
    for (const char *at = words; is_name(t) && (at = memmem(at, strlen(at), t.start, length)); at += length)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

token next_token(const char *at, const char *limit)
{
    while (at < limit && isspace((unsigned char)*at))
        at++;
    const char *end = at < limit ? at + 1 : at;
    if (at < limit && (*at == '"' || *at == '\'')) {
        while (end < limit && *end != *at)
            end += *end == '\\' && end + 1 < limit ? 2 : 1;
        end += end < limit;
    } else if (at < limit && is_word_character(*at)) {
        const bool number = isdigit((unsigned char)*at);
        while (end < limit &&
               (is_word_character(*end) ||
                (number && (*end == '.' || (*end == '\'' && end + 1 < limit && isxdigit((unsigned char)end[1]))))))
            end++;
    }
    return (token){at, end};
}

token closing_bracket(token open, const char *limit)
{
    token t = open;
    for (int depth = 1; depth > 0 && t.start < t.end;) {
        t = next_token(t.end, limit);
        depth += is_token(t, "(") + is_token(t, "[") + is_token(t, "{") - is_token(t, ")") - is_token(t, "]") -
                 is_token(t, "}");
    }
    return t;
}
