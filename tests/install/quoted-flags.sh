#!/usr/bin/env bash
# configure reads a wrapper that quotes its paths, as Intel MPI's do, and runs nothing it prints.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"
require mpi

# setting FOLDER NAME: the words of a variable in the Makefile there.
setting() {
    sed -n "s/^$2 = //p" "$1/Makefile" | xargs
}

cflags=$(setting "$prefix/../build" MPI_CFLAGS)
libs=$(setting "$prefix/../build" MPI_LIBS)
{
    sed -E 's/ -([IL])([^ ]+)/ -\1"\2"/g' <<<"cc $cflags $libs"
    cat <<'END'
-I '/apart' -Xlinker -rpath -Xlinker "/run/path" -I"$(touch ran)" -L"`touch ran`" ; touch ran
END
} >shown
printf '#!/bin/sh\ncat "%s"\n' "$scratch/shown" >wrapper
chmod +x wrapper

declare -a arguments
eval "arguments=($("$prefix/../build/config.status" --config))"
"$prefix/../source/configure" "${arguments[@]}" --enable-mpi --disable-{fortran,cxx} --without-hdf5 \
    MPICC="$scratch/wrapper" MPI_CFLAGS= MPI_LIBS= >output 2>&1 || fail "$(tail -n 3 output)"

expect "compiler flags" "${cflags:+$cflags }-I/apart" "$(setting . MPI_CFLAGS)"
expect "linker flags" "${libs:+$libs }-Wl,-rpath -Wl,/run/path" "$(setting . MPI_LIBS)"
expect "warnings of flags left out" 2 "$(grep -c 'WARNING: make cannot pass on' output)"
[[ ! -e ran ]] || fail "configure ran what the wrapper printed"
