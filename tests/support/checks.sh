# What the tests that are shell scripts share. $scratch is a folder that is removed when the script ends.
export LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checks=0
failures=0
skips=0

# same WHAT EXPECTED ACTUAL
same() {
    checks=$((checks + 1))
    [ "$2" = "$3" ] && return
    failures=$((failures + 1))
    printf 'FAILED: %s\n  expected: %s\n  actual:   %s\n' "$1" "$2" "$3"
}

# says STATUS PATTERN COMMAND...: the command exits with STATUS and prints a line that matches.
says() {
    wanted=$1 pattern=$2 status=0
    shift 2
    "$@" >"$scratch/output" 2>&1 </dev/null || status=$?
    grep -q -e "$pattern" "$scratch/output" && seen=$pattern || seen=$(cat "$scratch/output")
    same "$*" "$wanted $pattern" "$status $seen"
}

# fenced LANGUAGE FILE: the first code block in that language.
fenced() { awk -v opening='```'"$1" 'inside && /^```/ { exit } inside; $0 == opening { inside = 1 }' "$2"; }

# skip WHAT WHY: counts a check that cannot run here.
skip() {
    skips=$((skips + 1))
    echo "$1: skipped: $2"
}

# conclude NAME: sums up, and fails if a check did.
conclude() {
    echo "$1: $((checks - failures)) passed, $failures failed, $skips skipped"
    [ $failures -eq 0 ]
}
