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

configure "${arguments[@]}" --mpi=openmpi --compiler=gnu --enable-python=3 --without-hdf5 --force-64 \
    --disable-{mpi,omp,ompi,fortran,cxx,parutils,mic,cuda,sionfwd} || fail "$(tail -n 3 output)"
expect "parts that are still built" "" \
    "$(grep -E '^built_(mpi|omp|ompi|fortran|cxx|parutils|hdf5)=yes' tests/config.sh)"

refuses 'unknown compiler "abacus"' --compiler=abacus
refuses '--enable-mpi needs MPI 3' "${arguments[@]}" --without-hdf5 --disable-{fortran,cxx} \
    --mpi=mpich3 --enable-mpi MPI_LIBS=-lno-such-mpi
refuses 'I/O forwarding' --enable-sionfwd=/opt/sionfwd
refuses 'copy them to the host' --enable-cuda
refuses "by a machine's modules" --msa=hostname-regex
refuses 'only the C libraries' --enable-tools-variant --enable-fortran
type -P armclang >/dev/null || refuses 'no C compiler of the kind "arm"' --compiler=arm CC=
