#!/bin/sh
# A CC that notes its arguments in $CC_LOG and does not optimise, which shows as much about packaging and is quick.
echo "$*" >>"$CC_LOG"
exec gcc "$@" -O0 -g0
