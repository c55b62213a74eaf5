#!/bin/bash
# A job restarts from the series of the release where the release would, and goes on from there.

# shellcheck source=tests/series/readers.sh
. "$(dirname "$0")/../series/readers.sh"

# job FROM FOLDER WORDS STEP...: it restarts from that step, and saves the others.
job() {
    local outcome
    outcome=$(steps "${@:2}") || fail "the job '${*:2}' has failed after '$outcome'"
    expect "the job '${*:2}'" "$outcome" "step $1"
}

# looks FROM FOLDER WORDS: a job that only restores changes nothing.
looks() {
    local before
    before=$(snapshot)
    job "$@"
    expect "the files after a restart" "$(snapshot)" "$before"
}

python_finds() {
    ! has_python || expect Python "$(python_takes run)" "step $1"
}

use milestones
looks 370 run ""
python_finds 370
job 370 run milestone=100 380 390
holds run 100 200 300 380 390
job 390 run "" 391 392
holds run 100 200 300 391 392

use went-back
looks 30 run ""
python_finds 30
job 30 run keep=4 35
holds run 20 25 30 35
holds run/set-aside/1 40 50
job 35 run "" 40 50 60
holds run 50 60
holds run/set-aside/1 40 50

use afresh
looks 20 run ""
python_finds 20
job 20 run "" 30
holds run 20 30
holds run/set-aside/1 200 300
looks 30 run ""

claim_local_folders() {
    claim run >disk/.sion-series
    other=disk/series-$(claim other)
    mv disk/series-* "$other"
}

use two-levels
claim_local_folders
python_finds 20 # it knows of no local folder
job 40 run local=disk,drain=9 50 die
holds disk 40 50
holds "$other" 25 35
job 35 other local=disk 45
holds other 25 45
holds "$other" 35 45
job 50 run local=disk 60
holds run 20 60
holds disk 50 60

# The close of a job that has only restored copies what the release did not.
use two-levels
claim_local_folders
job 40 run local=disk
holds run 20 40
job 40 run ""

# With the claims of another path, the local checkpoints are those of other runs.
use two-levels
job 20 run local=disk 21 22 23
holds run 22 23
holds disk 30 40
holds disk/series-* 25 35
