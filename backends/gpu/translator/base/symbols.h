/* This keeps scopes, and the symbols that names stand for in them. */
#ifndef IMPEL_GPU_TRANSLATOR_SYMBOLS_H
#define IMPEL_GPU_TRANSLATOR_SYMBOLS_H

#include "backends/gpu/translator/base/translation.h"

void open_scope(translation *t);
void close_scope(translation *t);

/* `name` may be NULL. */
c_symbol *new_symbol(translation *t, c_symbol_kind kind, const c_token *name, const c_type *type);
void bind_symbol(translation *t, c_namespace space, c_symbol *symbol);

/* These return what the name stands for here, and what exactly that scope declares it as. They return NULL if there is
 * nothing. */
c_symbol *visible_symbol(const c_token *name, c_namespace space);
c_symbol *symbol_in_scope(const c_token *name, c_namespace space, int scope);
c_symbol *library_symbol(c_name *name);

/* Shared text that joins several files can give one name two meanings. */
void refuse_if_defined_twice(translation *t, const c_symbol *symbol);

/* Refuses a name that the shared text lacks, with `reason`. The message also says why a declaration that mentions the
 * name was skipped, or else how to share one. */
_Noreturn void refuse_name(translation *t, const c_name *name, const char *reason);

#endif
