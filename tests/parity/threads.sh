#!/bin/bash
# Parity, with pthreads as ranks. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

run timeout 900 "$top_builddir/tests/parity/threads" "$@"
