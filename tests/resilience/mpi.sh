#!/bin/bash
# Damage, faults and lost nodes under the MPI and hybrid interfaces. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/common.sh"

require mpi
MPI_TIMEOUT=${MPI_TIMEOUT:-300} on_ranks 6 mpi "$@"
