#!/usr/bin/env bash
# sion::Series on several ranks. One that outlives MPI is closed in time.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require cxx mpi

mpi_run 3 "$top_builddir/tests/cxx/mpi" 2>log || fail "$(<log)"
! grep outliving log || fail "the last close has failed"
[[ -f outliving/step-0000000001.sion ]] || fail "the last checkpoint is missing"
