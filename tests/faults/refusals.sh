#!/bin/sh
# What the macros would get wrong must not compile.
set -eu
. tests/support/checks.sh

compile() {
    printf '#include <impel/impel.h>\n%s\n' "$1" | ${CC:-cc} -std=c11 -Iinclude -fsyntax-only -x c - && echo compiled
}

says 0 compiled compile 'IMPEL_FUNCTION(int, f, (int *p), { return *p; });'
says 1 'error.*a value or a single pointer' compile 'IMPEL_FUNCTION(int, f, (int **p), { return **p; });'
says 1 'error' compile 'IMPEL_FUNCTION(int, f, (void), { return 1; });'
says 1 'error.*is an IMPEL_ACTION' compile 'IMPEL_FUNCTION(void, f, (int *p), { ++*p; });'
says 1 'error.*needs a pointer to the elements' compile 'impel_range r(void *p) { return impel_span(p, 1); }'
conclude refusals
