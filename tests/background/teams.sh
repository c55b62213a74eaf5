#!/bin/bash
# async and stage with their threads held back, failed and killed. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

run timeout 300 "$top_builddir/tests/background/teams" "$@"
