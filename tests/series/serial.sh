#!/bin/bash
# Series of one process, and of threads that are killed. Arguments pick tests by name.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

# For one test, which is skipped without it.
if localedef -i tr_TR -f ISO-8859-9 "$scratch/tr_TR.ISO-8859-9" 2>/dev/null; then
    export LOCPATH=$scratch
fi

# All kill points take minutes, and longer under the sanitizers.
run timeout 3000 "$top_builddir/tests/series/serial" "$@"
