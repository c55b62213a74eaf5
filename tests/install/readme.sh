#!/usr/bin/env bash
# The README's programs and their commands work as printed, and each goes on from the last.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/../python/python.sh"
require mpi fortran
use_installation
require_modules crc32c numpy
require_mpi4py

# shellcheck disable=SC2317 # the README's commands call these
{
    mpicc() { command $MPICC "$@"; }
    mpif90() { command $MPIFC "$@"; }
    mpirun() { mpi_run "${@:2}"; }
}
mkdir bin
ln -s "$python" bin/python3
PATH=$PWD/bin:$PATH

# shellcheck source=tests/install/try-readme.sh
. "$top_srcdir/tests/install/try-readme.sh"
