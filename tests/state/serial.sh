#!/bin/bash
# The state of one process. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

run timeout 900 "$top_builddir/tests/state/serial" "$@"
