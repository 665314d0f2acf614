#!/bin/sh
# Keeps the binary interface: exported symbols, prototypes, struct layouts and enumerators. Additions pass.
# usage: tests/package/abi.sh check|record LIBRARY HEADER..., from the repository's root; CPPFLAGS is used.
set -eu
. tests/support/checks.sh
action=$1 library=$2
shift 2
headers=$*
record=tests/package/$(basename "$library" .so).abi

# describe INCLUDE: one fact a line. Where the last word follows ">=", a later version may have a larger number.
describe() {
    readelf -d "$library" | sed -n 's/.*SONAME.*\[\(.*\)\]/soname \1/p'
    nm --dynamic --defined-only "$library" | awk '{ print "symbol", $3 }'
    printf '#include <%s>\n' $headers >"$scratch/all.c"
    gcc -I"$1" ${CPPFLAGS:-} -g -fno-eliminate-unused-debug-types -aux-info "$scratch/prototypes" -c "$scratch/all.c" \
        -o "$scratch/all.o"
    sed -n 's/.*\*\/ extern \(.*[ *]impel_[a-z0-9_]* (.*\);/function \1/p' "$scratch/prototypes"
    readelf --debug-dump=info "$scratch/all.o" | awk -f tests/package/layouts.awk
}

# broken INCLUDE: the recorded facts that no longer hold.
broken() {
    describe "$1" >"$scratch/now"
    awk '{ fact = $0; bound = sub(/ >= [0-9]+$/, "", fact) ? $NF : 0 }
        FILENAME == ARGV[1] { now[fact] = bound; next }
        !(fact in now) || now[fact] < bound' "$scratch/now" "$record"
}

# planted HEADER EDIT: what is broken after that sed command.
planted() {
    rm -rf "$scratch/include" && cp -r include "$scratch/include"
    sed -i "$2" "$scratch/include/impel/$1"
    cmp -s "include/impel/$1" "$scratch/include/impel/$1" && echo "the edit changed nothing"
    broken "$scratch/include" | head -n 1
}

test_the_check() {
    same "a larger range" "size impel_range 1024" "$(planted range.h 's/private_\[128\]/private_[129]/')"
    same "slots exchanged" "offset impel_vtable.copy 24" "$(planted system.h 's/X(copy) X(fill)/X(fill) X(copy)/')"
    same "an enumerator put between" "value IMPEL_E_DEVICE 8" "$(planted status.h 's/IMPEL_E_COMPILE,/& IMPEL_E_NEW,/')"
    same "another parameter" "function impel_policy impel_with_threads (impel_policy, int)" \
        "$(planted policy.h 's/impel_policy p, int n/impel_policy p, long n/')"
    same "a slot appended" "" "$(planted system.h 's/^} impel_vtable;/void *added; &/')"
}

if [ "$action" = record ]; then
    describe include >"$scratch/facts"
    # Another library's record leaves out what it takes from libimpel's headers.
    case $record in */libimpel.abi) known=/dev/null ;; *) known=tests/package/libimpel.abi ;; esac
    grep -vxFf "$known" "$scratch/facts" >"$record"
    exit
fi
if [ "$(getconf LONG_BIT)" != 64 ]; then
    echo "abi: skipped: the record is of 64-bit machines"
    exit
fi
same "facts of $record that programs already built rely on, and that no longer hold" "" "$(broken include)"
case $failures$record in 0*/libimpel.abi) test_the_check ;; esac
conclude "abi of $library"
