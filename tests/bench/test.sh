#!/bin/sh
# test.sh QUICK PLANTED BACKEND...: runs every row and preset at a tiny size, shows that the checks catch planted
# faults, and draws the report.
set -eu
quick=$1 planted=$2
shift 2
# Threads that spin are very slow when other checks share the processors.
export OMP_WAIT_POLICY=passive
. tests/support/checks.sh

# exits STATUS COMMAND...
exits() {
    expected=$1 status=0
    shift
    "$@" >"$scratch/log" 2>&1 || status=$?
    [ "$status" = "$expected" ] || cat "$scratch/log"
    same "the status of $*" "$expected" "$status"
}

for backend; do
    exits 0 "$quick" --backend "$backend" --type u8,u32,u64,f32,f64,rec16 --sizes 12 --time 1 --no-peers
    for preset in headline types extras caches sizes; do
        exits 0 "$quick" --backend "$backend" --preset $preset --largest 10 --time 1 --csv "$scratch/results.csv"
    done
done

exits 1 "$planted" --backend serial --rows copy..nth_element --sizes 12 --time 1 --csv "$scratch/planted.csv"
says 0 ',swapped,.*,failed$' cat "$scratch/planted.csv"
same "planted faults that went unseen" "" \
    "$(grep -Ev '^backend|,(impel|built-in),.*,ok$|,(idle|changed|changed-second|swapped),.*,failed$' "$scratch/planted.csv")"

for mistake in "--rows sart" "--rows sort..copy" "--rows staging" "--type u7" "--sizes 7" "--preset all" \
    "--preset types --sizes 9"; do
    # shellcheck disable=SC2086
    exits 2 "$quick" --backend serial $mistake
done

if command -v python3 >/dev/null; then
    exits 0 python3 -B "$(dirname "$0")/report/test_report.py"
    says 0 '^| nth_element |' python3 -B "$(dirname "$0")/report" "$scratch/results.csv" --chart "$scratch/chart.svg"
else
    skip "the report" "there is no python3"
fi
conclude "bench on $*"
