#!/bin/bash
# Pairs of mode words in the serial, OpenMP and generic opens. model.h tells how to pick cases.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

programs=$top_builddir/tests/combinations
OMP_WAIT_POLICY=passive run timeout 600 "$programs/threads" "$@"
