#!/usr/bin/env bash
# The tutorial's batch script is requeued until the last step is saved, and goes on after a kill.
# Scripts stand in for Slurm's commands. real-slurm.sh, which is slow, has the real ones.

# shellcheck source=tests/run/common.sh
. "$(dirname "$0")/../run/common.sh"
require mpi

sed -n '/^#!\/bin\/bash/,/^```/p' "$top_srcdir/doc/tutorial.md" | sed '$d' >heat.sbatch
mkdir -p examples/heat
ln -s "$top_builddir/tests/examples/doomed_heat" examples/heat/heat
PATH=$top_builddir/tools:$PATH
export -f mpi_run
export MPIEXEC

# job SECONDS: runs the script for 100 steps, in a job that has so much time left.
job() {
    in_slurm "$1" '1 3 n1'
    printf '#!/usr/bin/env bash\nmpi_run 3 "$@"\n' >bin/srun
    bash heat.sbatch 100 every=1h,steps=30 >log 2>&1 || fail "$(<log)"
}

KILL_RANK=1 KILL_STEP=10 KILL_AT='warning *' job 3600
tells 'step 11:'
is_requeued

# Each try is killed in its 50th step.
KILL_RANK=1 KILL_STEP=50 KILL_AT='step *' job 3600
tells 'resuming after step 11 '
tells 'killed as planned'
tells 'resuming after step 60 '
tells "$(mpi_run 1 "$top_builddir/examples/heat/heat" whole 100 100)"
[[ ! -s asked ]] || fail "a finished job is requeued"
