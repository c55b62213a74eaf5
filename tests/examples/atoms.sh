#!/usr/bin/env bash
# Wherever the dynamics are killed, every atom ends bit for bit as in an uninterrupted run.

# shellcheck source=tests/examples/restart.sh
. "$(dirname "$0")/restart.sh"

falls_back atoms/position
starts_on 1 2
kill_run between-checkpoints 3 25 'step *'
resumes between-checkpoints 20 3
all_end_as_the_whole_run

awk '{ exit !($6 < -100 && ($6 - $9) ^ 2 < 1) }' whole.log || fail "energy is lost: $(<whole.log)"
