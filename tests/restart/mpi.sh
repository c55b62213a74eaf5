#!/bin/bash
# Arrays and appending with MPI and hybrid teams. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/restart

require mpi
on_ranks 4 mpi "$@"
