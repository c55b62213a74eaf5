#!/bin/bash
# Series of one process, and of threads that are killed. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

run timeout 600 "$top_builddir/tests/series/serial" "$@"
