#!/bin/bash
# The file set as any number of ranks read it. Arguments pick tests by name.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"
programs=$top_builddir/tests/fileset

require mpi
on_ranks 5 mpi "$@"
