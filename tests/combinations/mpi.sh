#!/bin/bash
# Pairs of mode words in the MPI, mapped and hybrid opens. model.h tells how to pick cases.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

require mpi
programs=$top_builddir/tests/combinations
MPI_TIMEOUT=${MPI_TIMEOUT:-600} on_ranks 3 mpi "$@"
