#!/bin/bash
# async and stage with their threads held back, failed and killed. Arguments pick tests by name.

# shellcheck source=tests/survival/common.sh
. "$(dirname "$0")/../survival/common.sh"

run timeout 300 "$top_builddir/tests/background/crews" "$@"
