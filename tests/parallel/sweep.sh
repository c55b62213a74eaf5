#!/bin/bash
# Each system call and allocation of a parallel open, transfer and close fails in turn.

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "$0")/frame/run.sh"

alone sweep-generic
if built mpi; then
    on_ranks 4 sweep-mpi
fi
