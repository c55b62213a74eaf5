#!/bin/bash
# MPI jobs restart from the release's checkpoints, also after files are lost.

# shellcheck source=tests/released/common.sh
. "$(dirname "$0")/common.sh"

require mpi

# restarts RANKS MODE GENERATION
restarts() {
    local rank
    mpi_run "$1" reader streams "$2" || fail "no restart from: $(ls)"
    for ((rank = 0; rank < $1; rank++)); do
        stream "$3" $rank 2 | cmp - read.$rank || fail "rank $rank has read other bytes"
    done
}

use buddy-1 rising
rm state.sion
restarts 2 br,buddy 1

use buddy-1 falling
rm state.sion.000001 state.sion_BUDDY_00
restarts 2 br,buddy 1

use buddy-2 rising
rm state.sion.000001
restarts 3 br,buddy=2 1

# File 0 is left only as its second copy.
use buddy-2 falling
rm state.sion state.sion.000002 state.sion_BUDDY_00
restarts 3 br,buddy=2 1

use renaming falling
restarts 2 br 2

use staged rising
restarts 2 br 1
