#!/bin/bash
# Parity under the MPI interfaces. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"
programs=$top_builddir/tests/parity

require mpi
MPI_TIMEOUT=${MPI_TIMEOUT:-600} on_ranks 6 mpi "$@"
