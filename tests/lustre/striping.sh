#!/bin/bash
# Striping, on a model of Lustre and on another file system.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/../parallel/frame/run.sh"

require mpi
[[ $CFLAGS != *-fsanitize=* ]] || skip "a sanitizer must be the first to intercept calls"
client=$top_builddir/tests/lustre/.libs/client.so
[[ -e $client ]] || skip "built without shared libraries"
python3 -c 'import os; os.setxattr(".", "user.probe", b"")' ||
    skip "the model needs user attributes in $scratch"

# with_mount FOLDER NAME: libtool starts the program, so that the model is not loaded into the
# script that stands in for it.
with_mount() {
    run mpi_run 4 "$top_builddir/libtool" --mode=execute env LD_PRELOAD="$client" \
        LUSTRE_MOUNT="$1" "$top_builddir/tests/lustre/striping" "$2"
}

with_mount "$(pwd -P)" on_lustre
with_mount "$(pwd -P)/lustre" elsewhere
