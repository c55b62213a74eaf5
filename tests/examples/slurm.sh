#!/usr/bin/env bash
# The tutorial's batch script requeues itself until the last step is saved, and not after a failure.
# Functions stand in for srun and scontrol. real-slurm.sh, which is slow, has the real ones.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require mpi

sed -n '/^#!\/bin\/bash/,/^```/p' "$top_srcdir/doc/tutorial.md" | sed '$d' >heat.sbatch
mkdir -p examples/heat
ln -s "$top_builddir/tests/examples/doomed_heat" examples/heat/heat

# shellcheck disable=SC2317 # the batch script calls these
{
    srun() { mpi_run 3 "$@"; }
    scontrol() { echo "scontrol $*"; }
}
export -f srun scontrol mpi_run
export MPIEXEC SLURM_JOB_ID=42

# job SECONDS: runs the script for 100 steps, in a job that has so much time left.
job() {
    SLURM_JOB_END_TIME=$((EPOCHSECONDS + $1)) bash heat.sbatch 100 >log 2>&1
}

shows() {
    grep -q -- "$1" log || fail "expected \"$1\" in: $(<log)"
}

job 0 || fail "$(<log)"
shows '^step 2:'
shows '^scontrol requeue 42$'

KILL_RANK=1 KILL_STEP=30 KILL_AT='warning *' job 3600 || fail "$(<log)"
shows '^resuming after step 2 '
shows '^step 33:'
shows '^scontrol requeue 42$'

KILL_RANK=1 KILL_STEP=5 KILL_AT='step *' job 3600 && fail "a killed job succeeded"
shows '^killed as planned'
! grep scontrol log || fail "a failed job is requeued"

job 3600 || fail "$(<log)"
shows '^resuming after step 33 '
shows "^$(mpi_run 1 "$top_builddir/examples/heat/heat" whole 100 100)\$"
! grep scontrol log || fail "a finished job is requeued"
