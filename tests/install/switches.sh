#!/usr/bin/env bash
# configure takes the switches in packagers' recipes, and refuses what it cannot do.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

configure() {
    "$prefix/../source/configure" --enable-option-checking=fatal "$@" >output 2>&1
}

# refuses MESSAGE SWITCH...
refuses() {
    ! configure "${@:2}" || fail "configure accepts ${*:2}"
    grep -qF -- "$1" output || fail "configure ${*:2}: $(tail -n 3 output)"
}

# Only the build under test knows where a dependency is, so start from its arguments.
declare -a arguments
eval "arguments=($("$prefix/../build/config.status" --config))"

configure "${arguments[@]}" --mpi=openmpi --compiler=gnu --enable-python=3 --without-hdf5 \
    --disable-{mpi,omp,ompi,fortran,cxx,parutils,mic} || fail "$(tail -n 3 output)"
expect "parts that are still built" "" \
    "$(grep -E '^built_(mpi|omp|ompi|fortran|cxx|parutils|hdf5)=yes' tests/config.sh)"

refuses 'unknown compiler "abacus"' --compiler=abacus
refuses '--enable-mpi needs MPI 3' "${arguments[@]}" --without-hdf5 --disable-{fortran,cxx} \
    --mpi=mpich3 --enable-mpi MPI_LIBS=-lno-such-mpi
