#!/usr/bin/env bash
# Wherever the mesh solver is killed, every node ends bit for bit as in an uninterrupted run.

# shellcheck source=tests/examples/restart.sh
. "$(dirname "$0")/restart.sh"

falls_back nodes/temperature
starts_on 1
all_end_as_the_whole_run
