#!/bin/sh
# test.sh QUICK PLANTED BACKEND...: runs every row and preset at a tiny size, shows that the checks catch planted
# faults, and draws the report.
set -eu
quick=$1 planted=$2
shift 2
# Threads that spin are very slow when other checks share the processors.
export OMP_WAIT_POLICY=passive
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    cat "$work/log"
    echo "test-bench: $1" >&2
    exit 1
}

# exits STATUS COMMAND...
exits() {
    expected=$1 status=0
    shift
    "$@" >"$work/log" 2>&1 || status=$?
    [ "$status" = "$expected" ] || fail "'$*' gave $status, not $expected"
}

for backend; do
    exits 0 "$quick" --backend "$backend" --type u8,u32,u64,f32,f64,rec16 --sizes 12 --time 1 --no-peers
    for preset in headline types extras sizes; do
        exits 0 "$quick" --backend "$backend" --preset $preset --largest 10 --time 1 --csv "$work/results.csv"
    done
done

exits 1 "$planted" --backend serial --rows copy..nth_element --sizes 12 --time 1 --csv "$work/planted.csv"
grep -q ',swapped,.*,failed$' "$work/planted.csv" || fail "the planted faults did not run"
! grep -Ev '^backend|,(impel|built-in),.*,ok$|,(idle|changed|changed-second|swapped),.*,failed$' "$work/planted.csv" ||
    fail "a planted fault went unseen"

for mistake in "--rows sart" "--rows sort..copy" "--rows staging" "--type u7" "--sizes 7" "--preset all" \
    "--preset types --sizes 9"; do
    # shellcheck disable=SC2086
    exits 2 "$quick" --backend serial $mistake
done

if command -v python3 >/dev/null; then
    exits 0 python3 -B "$(dirname "$0")/report/test_report.py"
    exits 0 python3 -B "$(dirname "$0")/report" "$work/results.csv" --chart "$work/chart.svg"
    grep -q '^| nth_element |' "$work/log" || fail "the report lacks a row"
else
    echo "test-bench: the report is skipped: there is no python3"
fi
echo "test-bench: passed on $*"
