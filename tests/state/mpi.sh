#!/bin/bash
# The state of up to four MPI ranks. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

require mpi
limit=${SION_TEST_FULL:+1500}
MPI_TIMEOUT=${MPI_TIMEOUT:-${limit:-300}} run mpi_run 4 "$top_builddir/tests/state/mpi" "$@"
