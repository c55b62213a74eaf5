#!/usr/bin/env bash
# The variant for tracing tools builds without MPI, and shares a process with an ordinary libsion.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

# Only the build under test knows where a dependency is, so start from its arguments.
declare -a arguments
eval "arguments=($("$prefix/../build/config.status" --config))"
variant=$scratch/variant
mkdir build
(
    cd build
    unset MAKEFLAGS MAKELEVEL
    "$prefix/../source/configure" "${arguments[@]}" --prefix="$variant" --enable-tools-variant \
        --disable-{cxx,fortran,ompi,mic,parutils,mpi} && make -j 2 install
) >log 2>&1 || fail "$(tail -n 20 log)"

expect programs sionconfig "$(ls "$variant/bin")"
expect "ordinary libraries" "" "$(find "$variant/lib" -mindepth 1 ! -name 'liblsion*.a')"
ls "$variant"/lib/liblsion{com,gen,ser}_64.a >/dev/null
expect "names without the prefix" "" "$(nm --extern-only "$variant/lib/liblsion-static.a" | grep -E ' _?sion_')"
for header in "$variant"/include/sion{,_debug,_generic,_state}.h; do
    $CC -Wall -Werror -fsyntax-only "$header"
done

read -ra cflags < <("$variant/bin/sionconfig" --gen --threadsafe --cflags)
read -ra libs < <("$variant/bin/sionconfig" --be --gen --threadsafe --64 --libs)
$CC -c -fPIC "${cflags[@]}" "$clients/tracer.c"
$CC -shared tracer.o "${libs[@]}" -Wl,--no-undefined -o libtracer.so

for tracer in "tracer.o ${libs[*]}" "-Wl,--no-as-needed $PWD/libtracer.so"; do
    try_client ser c "$(sionconfig --cflags)" "$tracer $(sionconfig --libs)"
    expect "the tool's stream" lsion "$(sioncat trace.sion)"
    SION_OPTIONS=stats ./client 2>ordinary >/dev/null
    LSION_OPTIONS=stats ./client 2>own >/dev/null
    expect "containers that SION_OPTIONS reaches" client.sion "$(grep -oE '(client|trace).sion' ordinary | sort -u)"
    expect "containers that LSION_OPTIONS reaches" trace.sion "$(grep -oE '(client|trace).sion' own | sort -u)"
done

make -C build uninstall >log
expect "files that are left" "" "$(find "$variant" -type f)"
