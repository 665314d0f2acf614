#!/bin/sh
# Installs Impel from the source archive and from a git clone, moves the prefix, and uses it as a program would.
# usage: tests/package/install.sh ARCHIVE SUITE..., from the repository's root. The suites run on the example backend.
set -eu
. tests/support/checks.sh
unset MAKEFLAGS MFLAGS BUILD PREFIX DESTDIR LIBDIR INCLUDEDIR SANITIZE ASSERTIONS CC CFLAGS IMPEL_BACKEND_PATH LD_LIBRARY_PATH
root=$PWD
archive=$(realpath "$1")
shift
name=$(basename "$archive" .tar.gz)
version=${name#impel-}
prefix=$scratch/moved
strict='-O2 -Wall -Wextra -Wpedantic -Werror'
export CC_LOG="$scratch/compiler.log" PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

# make_in FOLDER ARGUMENT...
make_in() {
    make -s -C "$@" CC="$root/tests/package/cc.sh" CPPFLAGS=-DOWN_CPPFLAGS CFLAGS=-DOWN_CFLAGS LDFLAGS=-Wl,-z,now
}

files_in() { (cd "$1" && find . ! -type d | sort); }

install_from_archive() {
    make_in "$name" install DESTDIR="$scratch/staged here" PREFIX=/opt/impel
    same "compilations without the user's flags" "" "$(grep -e ' -c ' "$CC_LOG" | grep -v 'OWN_CPPFLAGS.*OWN_CFLAGS')"
    same "links without the user's flags" "" "$(grep -e ' -shared ' "$CC_LOG" | grep -v 'OWN_CFLAGS.*-z,now')"
    mv "staged here/opt/impel" "$prefix"
    same "files outside the prefix" "" "$(files_in "staged here")"
    same "files that name the prefix" "" "$(grep -rl /opt/impel "$prefix")"
}

# In a distribution's layout. The archive's objects serve if the sources are the same.
install_from_clone() {
    [ -d clone ] || { skip "the install from a clone" "this is no git checkout"; return; }
    if diff -rq -x .git -x build clone "$name" >/dev/null; then cp -a "$name/build" clone; fi
    set -- PREFIX="$scratch/usr" LIBDIR="$scratch/usr/lib/machine"
    mkdir -p usr/lib/machine && touch usr/lib/machine/libimpel_theirs.so
    make_in clone install "$@"
    gcc $strict app.c $(PKG_CONFIG_PATH=$scratch/usr/lib/machine/pkgconfig pkg-config --cflags --libs impel) -o app
    runs_as_the_readme_says "from a clone" ./app
    make_in clone uninstall "$@"
    same "what uninstall leaves" ./lib/machine/libimpel_theirs.so "$(files_in usr)"
}

runs_as_the_readme_says() {
    for backend in serial openmp; do
        same "the README's program, $1, on $backend" "$(sed "s/^[a-z]*:/$backend:/" expected)" "$("$2" $backend)"
    done
}

test_libraries() {
    says 0 "SONAME.*\[libimpel.so.${version%.*}\]" readelf -d "$prefix/lib/libimpel.so"
    for library in "$prefix"/lib/*.so "$prefix"/lib/*.a; do
        case $library in *.a) symbols=--extern-only ;; *) symbols=--dynamic ;; esac
        same "foreign symbols in $library" "" "$(nm $symbols --defined-only "$library" | awk 'NF == 3 && $3 !~ /^impel_/')"
    done
    same "assertions in a user's build" "" "$(nm --dynamic "$prefix"/lib/*.so | grep __assert_fail)"
    printf '#include <impel/impel.h>\n#include <stdio.h>\nint main(void) { puts(impel_version()); }\n' >version.c
    gcc version.c $flags -o version
    same "the versions" "$name $name" "impel-$(./version) impel-$(pkg-config --modversion impel)"
}

test_compilers() {
    for compiler in "gcc -std=c11" "clang -std=c11" "g++ -x c++ -std=c++11" "clang++ -x c++ -std=c++20"; do
        command -v "${compiler%% *}" >/dev/null || { skip "$compiler" "it is not installed"; continue; }
        $compiler $strict app.c $flags -o app
        runs_as_the_readme_says "$compiler" ./app
    done
    # The function macros change the compiler's optimisation settings, which must work from any level.
    for compiler in "gcc -O0" "gcc -Os" "clang -O0" "clang -Os"; do
        command -v "${compiler%% *}" >/dev/null || { skip "$compiler" "it is not installed"; continue; }
        $compiler -D_GNU_SOURCE -Wall -Werror "$root/examples/text_stats.c" $flags -o stats
        same "text_stats, $compiler" "1 2 8 7" "$(echo one two | ./stats --backend serial -)"
    done
}

# refused MESSAGE CODE: the compiler's first error has the message.
refused() {
    printf '#include <impel/impel.h>\n%s\n' "$2" >mistake.c
    same "$2" "$1" "$(gcc -fsyntax-only mistake.c $(pkg-config --cflags impel) 2>&1 | grep -m 1 error: | grep -o "$1")"
}

test_mistakes() {
    refused 'add &' 'void f(int sum) { impel_into(sum); }'
    refused 'cast a void pointer' 'void f(void *data) { impel_span(data, 3); }'
    refused 'is an IMPEL_ACTION' 'IMPEL_FUNCTION(void, f, (int x), {});'
}

test_cmake() {
    command -v cmake >/dev/null || { skip cmake "it is not installed"; return; }
    cp -r "$root/tests/package/CMakeLists.txt" "$root/tests/package/own" .
    { cmake -B cmake -DCMAKE_PREFIX_PATH="$prefix" . && cmake --build cmake; } >cmake.log 2>&1 || cat cmake.log
    runs_as_the_readme_says "by CMake" cmake/app
    runs_as_the_readme_says "by CMake, static" cmake/app_static
    same "impel_share()" "-322133 -4323110 -8325075" "$(cmake/own serial)"
    says 0 'int from_helpers(const state \*s, int i)$' cat cmake/own
    touch -d '1 minute' own/helpers.c
    says 0 'Building .*own/main.c' cmake --build cmake --target own
}

# The example's own Makefile, with the installed tool on the PATH.
test_port() {
    cp -rL "$root/examples/port/after" port
    PATH="$(dirname "$(pkg-config --variable=share impel)"):$PATH" make -s -C port
    says 0 '^the kinetic energy is 3799.04' env IMPEL_BACKEND=serial port/cloth 37 50
}

test_mpi() {
    [ -e "$prefix/lib/libimpel_mpi.so" ] || { skip libimpel_mpi "there is no MPI"; return; }
    mpicc -D_GNU_SOURCE "$root/examples/mpi_sort_scan.c" $(pkg-config --cflags --libs impel-mpi) -o ranks
    says 0 "libimpel_mpi.so.${version%.*} => $prefix/" ldd ranks
}

test_plug_in() {
    cp -r "$root/examples/backend" plug-in
    make -s -C plug-in
    gcc "$root/tests/package/calls.c" $flags -o calls
    says 1 "unknown backend 'bytes'; the known ones are serial, openmp, cuda, hip$" ./calls bytes
    export IMPEL_BACKEND_PATH="$scratch/absent:$scratch/plug-in"
    for line in 'bytes: memchr over 8' 'bytes: counting sort of 8' '^4 IMPEL_E_RANGE rpllleaa$'; do
        says 0 "$line" env IMPEL_TRACE=1 ./calls bytes
    done
    for suite; do
        says 0 'on bytes: [1-9][0-9]* passed, 0 failed' env -C "$root" IMPEL_TEST_BACKENDS=bytes "$suite"
    done
    unset IMPEL_BACKEND_PATH
}

# It ends by removing the prefix, to show that the programs need nothing there.
test_static() {
    flags=$(pkg-config --static --cflags --libs impel)
    # The linker warns that libgomp could call dlopen.
    gcc -static app.c $flags -o app 2>link.log || cat link.log
    gcc -static "$root/tests/package/calls.c" $flags -o calls 2>link.log || cat link.log
    gcc -shared -fPIC "$root/tests/package/reloaded.c" $(pkg-config --cflags impel) "$(pkg-config --variable=libdir impel)/libimpel.a" \
        -fopenmp -lm -o reloaded.so
    gcc "$root/tests/package/reloader.c" -ldl -o reloader
    rm -r "$prefix"
    says 0 '^reloaded$' ./reloader ./reloaded.so
    runs_as_the_readme_says static ./app
    says 0 '^4 IMPEL_E_RANGE rpllleaa$' ./calls openmp
    says 1 'libimpel.a cannot open libimpel_cuda.so; link with libimpel.so' ./calls cuda
}

fenced c README.md >"$scratch/app.c"
fenced text README.md >"$scratch/expected"
cd "$scratch"
[ ! -e "$root/.git" ] || git -c advice.detachedHead=false clone -q "$root" clone
tar -xzf "$archive"
install_from_archive
install_from_clone
rm -rf "$name" clone
flags=$(pkg-config --cflags --libs impel)
test_libraries
test_compilers
test_mistakes
test_cmake
test_port
test_mpi
test_plug_in "$@"
test_static
conclude install
