#!/bin/bash
# Boxes on MPI ranks, and what a collective read costs. Arguments pick tests of the first by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/arrays

require mpi
on_ranks 4 mpi "$@"
(($#)) || on_ranks 8 traffic
