#!/bin/bash
# A close after MPI_Finalize fails, does not abort the job, and leaves the data to a repair.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require mpi

mpi_run 2 "$top_builddir/tests/parallel/lifetime"
"$top_builddir/tools/sionrepair" late
[[ $("$top_builddir/tools/sioncat" late) == datadata ]] || fail "the late writer's data is lost"
