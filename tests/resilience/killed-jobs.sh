#!/bin/bash
# MPI jobs that lose a rank.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/common.sh"

require mpi

launch() {
    mpi_run 4 "$@"
}

survive_killed_jobs
