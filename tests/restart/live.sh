#!/bin/bash
# Reading with `live` beside a writer.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"

cd "$scratch"
timeout 300 "$top_builddir/tests/restart/live" "$([[ ${SION_TEST_FULL:-} ]] && echo 30 || echo 2)"
