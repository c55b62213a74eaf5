#!/usr/bin/env bash
# sionlib.Run with mpi4py: other partitions, exceptions on one rank, and a library for another MPI.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

use_built_library
require_mpi4py
program=("$python" -m mpi4py "$top_srcdir/tests/python/run_mpi.py")

mpi_run 3 "${program[@]}" 2>log || fail "$(<log)"

# Only an abort frees ranks that wait in an MPI call of the program's own.
for place in body description; do
    status=0
    mpi_run 2 "${program[@]}" $place 2>log || status=$?
    ((status != 0 && status < 124)) || fail "$place: the job has ended with $status"
    grep -q "ZeroDivisionError" log || fail "$place: the exception is not shown: $(<log)"
    grep -q "rank 1 has waited .* aborts the job" log || fail "$place: $(<log)"
done

# This stands in for a libsion-mpi of another MPI, and crashes if it is used.
mkdir other
cp -P "$top_builddir"/.libs/libsion-ser.so.1* other
read -ra cc <<<"$CC"
echo 'int PMPI_Comm_dup(void) { __builtin_trap(); }' |
    "${cc[@]}" -shared -fPIC -x c - -o other/libothermpi.so
echo 'int PMPI_Comm_dup(void); int sion_series_open_mpi(void) { return PMPI_Comm_dup(); }' |
    "${cc[@]}" -shared -fPIC -x c - -o other/libsion-mpi.so.1 -Lother -lothermpi "-Wl,-rpath,$PWD/other"
sed -i "s|^libdir=.*|libdir='$PWD/other'|" bin/sionconfig
mpi_run 2 "${program[@]}" other-mpi 2>log || fail "$(<log)"
