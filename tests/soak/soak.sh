#!/bin/bash
# Random histories of jobs on one series. To repeat one and print it: SION_SOAK_SEED=N
# To try others than the usual: SION_SOAK_FIRST=N, with SION_SOAK_HISTORIES=N for their number.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

run "$top_builddir/tests/soak/soak"
