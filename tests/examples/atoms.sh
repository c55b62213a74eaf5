#!/usr/bin/env bash
# Wherever the dynamics are killed, every atom ends bit for bit as in an uninterrupted run.

# shellcheck source=tests/examples/restart.sh
. "$(dirname "$0")/restart.sh"

survives between-checkpoints 20 3 25 'step *'
survives in-the-history 10 0 20 'write *-history.sion'
survives in-a-checkpoint 20 1 30 'write *.sion-new'
all_end_as_the_whole_run
