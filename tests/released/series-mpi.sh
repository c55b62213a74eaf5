#!/bin/bash
# MPI jobs go on from the protected series of the release, also after a node is lost.

# shellcheck source=tests/series/readers.sh
. "$(dirname "$0")/../series/readers.sh"

require mpi

# job FROM RANKS WORDS STEP...
job() {
    local outcome
    outcome=$(mpi_run "$2" steps-mpi run "${@:3}") || fail "the job has failed after '$outcome'"
    expect "the job '${*:2}'" "$outcome" "step $1"
}

use parity
! has_python || expect Python "$(python_takes run)" "step 30"
rm run/step-0000000030.sion{,_PARITY_00}
job 30 3 parity 40
holds run 30 40
sionverify run/step-0000000030.sion || fail "the lost files have not been put back"

use own-disks
rm -r node-0/run
job 30 2 buddy 40
holds node-0/run 30 40
holds node-1/run 30 40
job 40 2 buddy
