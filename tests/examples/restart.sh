# shellcheck shell=bash
# Sourced by the test of an example, which is named after it. Makes the run "whole", of 40 steps
# with a checkpoint every 10, for the interrupted ones to be compared with.

# shellcheck source=tests/python/python.sh
. "$(dirname "${BASH_SOURCE[0]}")/../python/python.sh"

require mpi
require_modules crc32c numpy
example=$(basename "$0" .sh)
program=$top_builddir/examples/$example/$example
restarted=()
mpi_run 4 "$program" whole 40 10

# survives NAME SAVED RANK STEP CALL: kills a run on 4 ranks as killer.c describes. Copies of what
# it leaves must resume after step SAVED (0: start over) on 3 and on 7 ranks.
survives() {
    local name=$1 saved=$2 ranks
    mkdir "$name"
    KILL_RANK=$3 KILL_STEP=$4 KILL_AT=$5 mpi_run 4 "$top_builddir/tests/examples/doomed_$example" \
        "$name/run" 40 10 >log 2>&1 && fail "$name: the run was not killed"
    grep -q '^killed as planned' log || fail "$name: the run died of something else: $(cat log)"

    for ranks in 3 7; do
        cp -R "$name" "$name-$ranks"
        mpi_run $ranks "$program" "$name-$ranks/run" 40 10 >log
        [[ $(awk '/^resuming/ { step = $4 } END { print step + 0 }' log) == "$saved" ]] ||
            fail "$name: not resumed after step $saved: $(cat log)"
        restarted+=("$name-$ranks/run")
    done
}

all_end_as_the_whole_run() {
    "$python" "$top_srcdir/tests/examples/compare.py" "$example" whole "${restarted[@]}"
}
