#!/bin/bash
# Two levels with the series' folder on GlusterFS, and each rank on its own client.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/../resilience/common.sh"

enter_glusterfs 3 tests/series/glusterfs.sh
programs=$top_builddir/tests/series

launch() {
    local rank command=()
    for rank in 0 1 2; do
        command+=(: -n 1 -wdir "$GLUSTER/$rank" "$@")
    done
    mpi_run "${command[@]:2}"
}

mkdir disks fresh
prints "from 0, closed" "$scratch/disks" parity,drain=2,milestone=3 7
[[ ! -s errors ]] || fail "a copy has met trouble: $(cat errors)"
held=$(cd "$GLUSTER/0/ckpt" && echo *)
[[ $held == "$(echo step-000000000{3,6,7}.sion{,.000001,.000002})" ]] || fail "it holds $held"

prints "from 7, not closed" "$scratch/disks" parity 9 never
rm -r disks/0
prints "from 9, closed" "$scratch/disks" parity 9
prints "from 9, closed" "$scratch/fresh" parity 9
