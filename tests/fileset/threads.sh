#!/bin/bash
# The rules of the file set, with serial opens and teams of threads. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/fileset

alone threads "$@"
