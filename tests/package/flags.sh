#!/bin/sh
# Checks that a function follows the flags of its file: for rounding, for vectors, for a debugger, a sanitizer and C99.
# usage: tests/package/flags.sh BUILD, from the repository's root. BUILD has the libraries, the tool and the emulator.
set -eu
. tests/support/checks.sh
build=$(realpath "$1")
source=tests/package/own/flags.c
program=$scratch/program
libs="-L$build/lib -Wl,-rpath,$build/lib -limpel -lm"

# compile COMPILER FLAG...
compile() { "$build/bin/impel-share" "$@" -Wall -Wextra -Wpedantic -Werror -Iinclude $source -o "$program" $libs; }

# The instructions of the loop of that name, in the last program.
loop() { objdump -d --no-show-raw-insn --disassemble="impel_fn_$1" "$program"; }

test_x86() {
    "$1" -O2 -Iinclude $source -o "$program" $libs
    same "$1: no variant of a loop fuses" "" "$(objdump -d "$program" | grep -om 1 'vfn\?m[as][a-z]*')"
    for target in "" -march=x86-64-v3; do
        compile "$1" -O2 $target
        same "$1 $target: rounding" rounded "$("$program" serial)"
        same "$1 $target: a helper is vectorised" mulps "$(loop smooth_indexed_ | grep -om 1 'mulps\|call')"
        same "$1 $target: a sum keeps its order" "" "$(loop row_sum_indexed_ | grep addps)"
    done
    compile "$1" -O2 -DIMPEL_CONTRACT
    same "$1: IMPEL_CONTRACT" fused "$("$program" serial)"
    same "$1: IMPEL_CONTRACT reorders nothing" "" "$(loop row_sum_indexed_ | grep addps)"
    [ "$1" != gcc ] || same "gcc: a loop for AVX-512" zmm "$(loop smooth_indexed_avx512_ | grep -om 1 zmm | head -n 1)"
    for relaxed in -Ofast "-O2 -ffast-math"; do
        compile "$1" $relaxed -Wno-deprecated
        same "$1 $relaxed: a sum is vectorised" addps "$(loop row_sum_indexed_ | grep -om 1 addps)"
    done
    (source=tests/package/own/relaxed.c && compile "$1" -O2 -ffast-math)
    same "$1 -ffast-math: quotients that short tiles change" 0 "$("$program")"
}

# The emulator's compiler ignores the request, so the trace and a real compiler's acceptance are what can be checked.
test_gpu() {
    for case in -O2:exact -DIMPEL_CONTRACT:contracted -ffast-math:fast; do
        compile gcc "${case%:*}"
        trace=$(IMPEL_TRACE=1 IMPEL_BACKEND_PATH="$build/emulated" "$program" emulated32 2>&1)
        same "a kernel under ${case%:*}" "${case#*:}" "$(echo "$trace" | sed -n 's/.*path: \(.*\) arithmetic/\1/p' | grep . || echo exact)"
    done
    for architecture in sm_90 gfx90a; do
        output=$(IMPEL_COMPILE_FOR=$architecture "$program" serial) && status=0 || status=$?
        case $output in
        *"IMPEL_COMPILE_FOR is"*) skip "fast arithmetic for $architecture" "$output" ;;
        *) same "fast arithmetic for $architecture: $output" 0 $status ;;
        esac
    done
}

# A GPU's backend works on a stack of its own, which must not alarm a program's sanitizer.
test_sanitizer() {
    compile gcc -O2 -fsanitize=address 2>/dev/null || { skip AddressSanitizer "gcc cannot link it"; return; }
    same "a GPU's call under AddressSanitizer" rounded \
        "$(ASAN_OPTIONS=detect_leaks=0 IMPEL_BACKEND_PATH="$build/emulated" "$program" emulated32 2>&1)"
}

test_debugger() {
    compile "$1" -std=c99 -O0 -g
    command -v gdb >/dev/null || { skip "gdb, $1" "it is not installed"; return; }
    gdb -nx -batch -ex 'break impel_fn_residual_body_' -ex 'break multiply_add' -ex run -ex continue -ex next -ex next \
        --args "$program" serial >"$scratch/session" 2>&1 || true
    ! grep -q 'ptrace.*not permitted' "$scratch/session" || { skip "gdb, $1" "this machine forbids tracing"; return; }
    says 0 'Breakpoint 1, impel_fn_residual_body_ (x=1.00024414) at .*flags.c' cat "$scratch/session"
    says 0 '^[0-9]*[[:space:]]*return a \* b + c;' cat "$scratch/session"
}

for compiler in gcc clang; do
    command -v $compiler >/dev/null || { skip $compiler "it is not installed"; continue; }
    if grep -qw avx2 /proc/cpuinfo && grep -qw fma /proc/cpuinfo; then
        test_x86 $compiler
    else
        skip "the loops of $compiler" "they are checked on x86-64 with AVX2 and FMA"
    fi
    test_debugger $compiler
done
test_gpu
test_sanitizer
conclude flags
