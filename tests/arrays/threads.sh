#!/bin/bash
# Boxes and attributes within one process. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/arrays

alone threads "$@"
