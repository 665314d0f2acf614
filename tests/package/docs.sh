#!/bin/sh
# Compiles the manual's C, runs its whole programs, follows its links, and looks for public names without a comment.
# usage: tests/package/docs.sh PREFIX, from the repository's root, with Impel installed there. MPI_CC compiles
# docs/mpi.md, or it is skipped. DOCS_BACKEND names the backend that the programs run on, by default serial.
set -eu
. tests/support/checks.sh
prefix=$(realpath "$1")
lib=$prefix/lib
flags='-std=gnu11 -Iinclude -Wall -Wextra -Wno-unused -Wno-unused-parameter -Werror'

# test_program PAGE SOURCE FLAG...: the program must print the text that lies beside its source.
test_program() {
    page=$1
    shift
    same "$page" "" "$(${CC:-cc} $flags "$@" -L"$lib" -Wl,-rpath,"$lib" -limpel -lm -o "$to/program" 2>&1)"
    same "what the program in $page prints" "$(cat "${1%.c}.txt")" \
        "$(IMPEL_BACKEND=${DOCS_BACKEND:-serial} "$to/program" 2>&1)"
}

test_code() {
    to=$scratch/$(basename "$1")
    mkdir "$to"
    awk -v to="$to" -f tests/package/blocks.awk "$1"
    for source in "$to"/*.c; do
        [ -e "$source" ] || continue
        case $1:$source in
        docs/mpi.md:*)
            [ -n "${MPI_CC:-}" ] || { skip "$1" "there is no MPI"; continue; }
            same "$1" "" "$($MPI_CC $flags -include tests/package/fragment.h -include impel/mpi.h -fsyntax-only "$source" 2>&1)"
            ;;
        */fragments.c)
            if [ -e "$to/fragments.txt" ]; then
                test_program "$1" "$source" -include tests/package/fragment.h
            else
                same "$1" "" "$(${CC:-cc} $flags -include tests/package/fragment.h -fsyntax-only "$source" 2>&1)"
            fi
            ;;
        *) test_program "$1" "$source" ;;
        esac
    done
}

# The cookbook's recipes for a build make the README's program, each in a project that has nothing else.
test_builds() {
    unset MAKEFLAGS MFLAGS
    to=$scratch/project
    mkdir "$to"
    fenced c README.md >"$to/app.c"
    fenced make docs/cookbook.md >"$to/Makefile"
    PKG_CONFIG_PATH=$lib/pkgconfig make -s -C "$to" app
    same "the cookbook's Makefile" "$(fenced text README.md)" "$("$to/app" serial)"
    command -v cmake >/dev/null || { skip "the cookbook's CMake project" "cmake is not installed"; return; }
    {
        printf 'cmake_minimum_required(VERSION 3.19)\nproject(app C)\nadd_executable(app app.c)\n'
        fenced cmake docs/cookbook.md
    } >"$to/CMakeLists.txt"
    { cmake -B "$to/made" -DCMAKE_PREFIX_PATH="$prefix" "$to" && cmake --build "$to/made"; } >"$to/log" 2>&1 || cat "$to/log"
    same "the cookbook's CMake project" "$(fenced text README.md)" "$("$to/made/app" serial)"
}

anchors() { sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

test_links() {
    for link in $(sed '/^```/,/^```/d; s/`[^`]*`//g' "$1" | grep -o '\]([^)]*)' | tr -d '])(' | grep -v '^http'); do
        case $link in \#*) file=$1 ;; *) file=$(dirname "$1")/${link%#*} ;; esac
        case $link in
        *\#*) same "$1 links to $link" "${link#*#}" "$(anchors "$file" | grep -xm 1 -e "${link#*#}")" ;;
        *) same "$1 links to $link" "$file" "$(ls -d "$file" 2>&1)" ;;
        esac
    done
}

for page in README.md docs/*.md; do
    test_code "$page"
    test_links "$page"
done
test_builds
same "declarations with no comment in their paragraph" "" "$(find include -name '*.h' ! -path '*/detail/*' -exec \
    awk -v RS= '/(^|\n)(IMPEL_API|typedef|#define [A-Za-z_]*[A-Za-z][( ])/ && !/\/\*/ { print FILENAME ": " $0 }' {} +)"
conclude docs
