#!/bin/bash
# MPI jobs that end while copies from their local folders are under way.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

require mpi
programs=$top_builddir/tests/series

launch() {
    mpi_run $((3 + ${SERVERS:-0})) "$@"
}

mkdir disks fresh
prints "from 0, not closed" disks keep=1 3 never
prints "from 3, not closed" disks keep=1 6 late
grep -q MPI_Finalize errors || fail "the close does not give its reason: $(cat errors)"
prints "from 6, closed" fresh keep=1 6

# MPI_Finalize commits what is in the background, and stops the servers.
prints "from 6, not closed" disks background,parity 8 never
prints "from 8, not closed" disks background 9 late
SERVERS=1 prints "from 9, not closed" disks background,buddy 11 never
THREADS=1 prints "from 11, closed" disks background,parity 14
THREADS=1 SERVERS=1 prints "from 14, closed" disks background 16
prints "from 16, closed" fresh keep=1 16
