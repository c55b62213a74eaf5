# shellcheck shell=bash
# Sourced by the test of an example, which is named after it. Makes the run "whole", of 40 steps
# with a checkpoint every 10, for the interrupted ones to be compared with.

# shellcheck source=tests/python/python.sh
. "$(dirname "${BASH_SOURCE[0]}")/../python/python.sh"

require mpi
require_modules crc32c numpy
example=$(basename "$0" .sh)
[[ ! -e $top_srcdir/examples/$example/$example.cpp ]] || require cxx
program=$top_builddir/examples/$example/$example
restarted=()
mpi_run 4 "$program" whole 40 10 >whole.log

# kill_run FOLDER RANK STEP CALL: kills a run on 4 ranks as killer.c describes.
kill_run() {
    KILL_RANK=$2 KILL_STEP=$3 KILL_AT=$4 mpi_run 4 "$top_builddir/tests/examples/doomed_$example" \
        "$1" 40 10 >log 2>&1 && fail "$1: the run was not killed"
    grep -q '^killed as planned' log || fail "$1: the run died of something else: $(<log)"
}

# damage FILE ARRAY: overwrites some of the elements that follow the array's name.
damage() {
    local name_at
    name_at=$(grep -aboF "$2" "$1" | awk -F: 'NR == 1 { print $1 }')
    printf damage | dd of="$1" bs=1 seek=$((name_at + 1000)) conv=notrunc status=none
}

# resumes FOLDER STEP RANKS...: copies of the folder resume after STEP (0: start afresh), print what
# the whole run did, and keep nothing but the last two checkpoints and what they have set aside.
resumes() {
    local ranks run
    for ranks in "${@:3}"; do
        run=$1-$ranks
        cp -R "$1" "$run"
        mpi_run "$ranks" "$program" "$run" 40 10 >log 2>"$run.errors" || fail "$(<"$run.errors")"
        [[ $(awk '/^resuming/ { step = $4 } END { print step + 0 }' log) == "$2" ]] ||
            fail "$run: not resumed after step $2: $(<log)"
        [[ $(tail -n 1 log) == "$(<whole.log)" ]] || fail "$run: $(<log), and not $(<whole.log)"
        diff <(ls whole) <(ls -I set-aside "$run") || fail "$run holds other files"
        restarted+=("$run")
    done
}

# falls_back ARRAY: a run dies in its last checkpoint, and the one before is damaged.
falls_back() {
    local ranks
    kill_run damaged 1 40 'write *.sion-new'
    damage damaged/step-0000000030.sion "$1"
    resumes damaged 20 3 7
    for ranks in 3 7; do
        grep -q 'passes over step 30: .*checksum' damaged-$ranks.errors ||
            fail "the damage is not named: $(<damaged-$ranks.errors)"
        cmp {damaged,damaged-$ranks/set-aside/1}/step-0000000030.sion
    done
}

# starts_on RANKS...: the result does not depend on the ranks, even without a restart.
starts_on() {
    mkdir afresh
    resumes afresh 0 "$@"
}

all_end_as_the_whole_run() {
    "$python" "$top_srcdir/tests/examples/compare.py" "$example" whole "${restarted[@]}"
}
