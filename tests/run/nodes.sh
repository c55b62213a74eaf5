#!/usr/bin/env bash
# sionrun with MPI jobs, in which each rank is a node with a disk of its own.

# shellcheck source=tests/run/common.sh
. "$(dirname "$0")/common.sh"
require mpi

# on-nodes NODES COMMAND...
cat >on-nodes <<'END'
#!/bin/bash
mpi_run "$1" sh -c 'SION_NODE=$PWD/node${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec "$@"' - "${@:2}"
END
chmod +x on-nodes
export -f mpi_run
export MPIEXEC
on_nodes=$PWD/on-nodes

ranks_go_on_after_a_crash_and_a_hang() {
    ends 0 --hang=5s run -- "$on_nodes" 2 "$solver-mpi" steps=2 8 crash@3 hang@5 ok
    went_on_from 0 2 4
}

a_rescue_rebuilds_what_a_lost_node_had() {
    # shellcheck disable=SC2016 # the library expands it
    "$on_nodes" 3 "$solver-mpi" 'steps=2,drain=100,parity,local=$SION_NODE' 8 crash@5 >log 2>&1 || :
    rm -r node2
    "$on_nodes" 2 "$sionrun" --rescue run >log 2>&1 || fail "$(<log)"
    holds 4
    rm -r node?
    ends 0 run -- "$solver" "" 8 ok
    went_on_from 4
}

run_tests ranks_go_on_after_a_crash_and_a_hang a_rescue_rebuilds_what_a_lost_node_had
