#!/bin/bash
# Any number of ranks read the arrays of the release's buddy checkpoint, also after a file is lost.

# shellcheck source=tests/released/common.sh
. "$(dirname "$0")/common.sh"

require mpi

# reads_arrays RANKS MODE
reads_arrays() {
    local rank
    mpi_run "$1" reader arrays "$2" || fail "no arrays from: $(ls)"
    for ((rank = 0; rank < $1; rank++)); do
        payload 20 300 | cmp - field.$rank || fail "rank $rank has read another array"
        payload 21 100 | cmp - items.$rank || fail "rank $rank has read another list"
    done
}

use buddy-1 rising
reads_arrays 3 br
rm state.sion field.* items.*
reads_arrays 3 br,buddy

use buddy-1 falling
rm state.sion.000001
reads_arrays 1 br,buddy
