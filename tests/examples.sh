#!/bin/sh
# Checks the examples in BUILD.
# usage: tests/examples.sh BUILD, from the repository's root
set -eu
build=${1:-build}
examples=$build/examples
. tests/support/checks.sh

repeat() { yes "$2" | tr -d '\n' | head -c "$1"; }

reference_stats() {
    echo $(wc -l -w -c <"$1") "$(awk 'length > most { most = length } END { print most + 0 }' "$1")"
}

make_texts() {
    mkdir "$scratch/texts"
    cat core/*.c | tr -cd '\11-\15\40-\176' >"$scratch/texts/sources"
    (
        cd "$scratch/texts"
        : >empty
        printf 'x' >one-letter
        printf '\n' >one-newline
        printf ' \t \n\n  \n' >blank
        printf 'short\nthe last line is longest' >unfinished
        printf 'one\ttwo\vthree\ffour\r\nfive  six\r\n' >white-space
        # These span several of text_stats's blocks, with words and lines across the joins.
        repeat 9000000 'abcdefghij ' >one-long-line
        { echo first; repeat 9000000 x; printf '\nlast\n'; } >one-long-word
        yes '' | head -c 4194305 >newlines
        yes 'fifteen letters' | head -c 8388608 >whole-blocks
    )
}

test_text_stats() {
    for text in "$scratch"/texts/*; do
        expected=$(reference_stats "$text")
        for backend in $backends; do
            same "text_stats on $backend: $text" "$expected" "$("$examples/text_stats" --backend "$backend" "$text")"
        done
        same "text_stats on a pipe: $text" "$expected" "$(cat "$text" | "$examples/text_stats" -)"
    done
    # Versions of wc differ on these.
    same "control characters" "1 2 10 9" "$(printf 'a\001b \002 \177c\000\n' | "$examples/text_stats" -)"
    same "only control characters" "0 0 2 2" "$(printf '\000\001' | "$examples/text_stats" -)"
    same "UTF-8" "1 2 6 5" "$(printf '\303\251 \303\240\n' | "$examples/text_stats" -)"

    says 0 '^usage' "$examples/text_stats" --help
    says 2 'give one FILE' "$examples/text_stats"
    says 1 'absent: No such file' "$examples/text_stats" "$scratch/absent"
    says 1 'Is a directory' "$examples/text_stats" "$scratch"
    says 1 'nonesuch' "$examples/text_stats" --backend nonesuch README.md
}

test_compare_backends() {
    for size in 1 300001; do
        "$examples/compare_backends" --size $size --csv >"$scratch/table" 2>/dev/null || true
        for backend in $backends; do
            same "compare_backends on $backend, $size elements" 7 "$(grep -c ",$backend,$size,.*,ok$" "$scratch/table")"
        done
    done
    says 0 '^find  *serial .* 1.00x  ok$' "$examples/compare_backends" --size 2^10 --algorithm scan,find
    says 0 '^usage' "$examples/compare_backends" --help
    says 2 "unknown algorithm 'nonesuch'" "$examples/compare_backends" --algorithm nonesuch
    for size in 0 -5 1.5 many 2^40; do
        says 2 'whole number' "$examples/compare_backends" --size $size
    done
}

test_other_examples() {
    says 0 '^serial ' "$examples/list_backends"
    same custom_system "by policy: 20 40 10 30, calls to the override: 1
by tag:    30 10 40 20, calls to the override: 2
untagged:  20 40 10 30, calls to the override: 2
inherited: 30 10 40 20, calls to the override: 2" "$("$examples/custom_system")"
    for backend in $backends; do
        says 0 '^gain' "$examples/stream_pipeline" --backend "$backend" --size 100003
    done
    [ -x "$examples/cuda_interop" ] || return 0
    if echo "$backends" | grep -qx cuda; then
        says 0 '^graph .* ok$' "$examples/cuda_interop"
    else
        says 1 'cuda' "$examples/cuda_interop"
    fi
}

backends=$("$examples/list_backends" | awk '!NF { exit } !/unavailable/ { sub(/:.*/, "", $1); print $1 }' | uniq)
make_texts
test_text_stats
test_compare_backends
test_other_examples
conclude "examples on $(echo $backends)"
