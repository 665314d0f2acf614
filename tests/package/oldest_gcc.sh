#!/bin/sh
# Checks that gcc 11 accepts the code that is rich in macros. It puts some pragmas elsewhere than later versions do.
set -eu
. tests/support/checks.sh

if command -v gcc-11 >/dev/null; then
    for source in $(grep -rl --include='*.c' 'IMPEL_FUNCTION\|IMPEL_ACTION' core examples | grep -v 'mpi_\|/before/') backends/cpu/loops/*.c; do
        same "$source" "" "$(gcc-11 -std=c11 -O2 -fsyntax-only -w -D_GNU_SOURCE -Iinclude -iquote . "$source" 2>&1)"
    done
else
    skip gcc-11 "it is not installed"
fi
conclude oldest_gcc
