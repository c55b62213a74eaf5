#!/bin/bash
# The MPI and hybrid interfaces, all in one job. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/frame/run.sh"

require mpi
MPI_TIMEOUT=${MPI_TIMEOUT:-300} on_ranks 7 mpi "$@"
