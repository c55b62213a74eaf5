#!/bin/bash
# Arrays and appending within one process. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/restart

alone threads "$@"
