#!/bin/sh
# Installs what `make test` needs and this machine lacks. NVRTC is not packaged: its tests say skipped without it.
set -eu

missing=
# need PACKAGE COMMAND...: the package is missing if the command fails.
need() {
    package=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $package"
}

has_header() {
    compiler=$1
    shift
    echo "#include <$1>" | "$compiler" -fopenmp -D__HIP_PLATFORM_AMD__ -I"${ROCM_PATH:-/opt/rocm}/include" -E -x c -
}

need gcc command -v gcc
need g++ command -v g++
# Not every release has this one, and apt lets a pattern match nothing.
! command -v apt-get >/dev/null || need '?exact-name(gcc-11)' command -v gcc-11
need clang command -v clang
need clang-format command -v clang-format
need clang-tidy command -v clang-tidy
need pkg-config command -v pkg-config
need cmake command -v cmake
need gdb command -v gdb
need flake8 command -v flake8
need mypy command -v mypy
need gcovr command -v gcovr
need python3 command -v python3
need check pkg-config --exists check
need libomp-dev has_header clang omp.h
need libclang-rt-dev sh -c 'echo "int main(void) {}" | clang -fsanitize=address,undefined -x c - -o /dev/null'
need libopenmpi-dev sh -c 'echo "#include <mpi.h>" | mpicc -E -x c -'
need openmpi-bin command -v mpirun
need libamdhip64-dev has_header gcc hip/hip_version.h

[ -n "$missing" ] || exit 0
if ! command -v apt-get >/dev/null; then
    echo "setup: install your distribution's equivalents of these Debian packages:$missing" >&2
    exit 1
fi
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "setup: installing$missing"
$as_root apt-get update -qq
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing
