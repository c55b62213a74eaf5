#!/bin/bash
# The MPI and hybrid interfaces, all in one job. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/frame/run.sh"

require mpi
on_ranks 7 mpi "$@"
