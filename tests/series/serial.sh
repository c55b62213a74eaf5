#!/bin/bash
# Series of one process, and of threads that are killed. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

# All kill points take minutes, and longer under the sanitizers.
run timeout 3000 "$top_builddir/tests/series/serial" "$@"
