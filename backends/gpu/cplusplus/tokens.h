/* Splits the macro-expanded text of a C++ file into words, literals and single characters. */
#ifndef IMPEL_GPU_TOKENS_H
#define IMPEL_GPU_TOKENS_H

#include <stdbool.h>

typedef struct token {
    const char *start;
    const char *end;
} token;

/* Returns the token at or after `at`, which is empty at `limit`. A literal is one token, so nothing inside it is ever
 * taken for code. */
token next_token(const char *at, const char *limit);

/* Returns the bracket that closes `open`, or an empty token if there is none. */
token closing_bracket(token open, const char *limit);

bool is_name(token t);
bool is_token(token t, const char *word);

/* `words` has a space before and after each. */
bool is_among(token t, const char *words);

#endif
