#!/bin/bash
# Series of three MPI ranks. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

require mpi
# All points of the sweeps take minutes.
limit=${SION_TEST_FULL:+1500}
MPI_TIMEOUT=${MPI_TIMEOUT:-${limit:-300}} run mpi_run 3 "$top_builddir/tests/series/mpi" "$@"
