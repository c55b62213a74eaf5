#!/usr/bin/env bash
# sionpack under MPI.

# shellcheck source=tests/pack/helpers.sh
. "$(dirname "$0")/helpers.sh"
require mpi

ranks_share_the_work_and_store_the_same() {
    make_tree in
    sionpack in one.sion
    mpi_run 3 sionpack in three.sion
    cmp <(sioncat one.sion) <(sioncat three.sion)
    for task in 0 1 2; do
        (($(sioncat -t "$task" three.sion | wc -c) > 100000)) || fail "task $task did little"
    done
    sionunpack three.sion out
    same_trees in out
    unlock
}

ranks_may_have_nothing_to_do() {
    mkdir in
    echo text >in/file
    mpi_run 3 sionpack in all.sion
    sionunpack all.sion out
    same_trees in out
}

one_failure_is_that_of_all() {
    mkdir in
    data 100000 | tee in/1 >in/2
    sionpack in all.sion
    cp all.sion old
    chmod 0 in/2
    # shellcheck disable=SC2016
    mpi_run 2 bash -c "$(declare -f as_user)"'; as_user sionpack in all.sion; echo $? >>statuses' \
        2>said
    same "$(xargs <statuses)" "1 1"
    same "$(grep -c 'cannot read in/2: Permission denied' said)" 1
    cmp old all.sion
    same "$(echo all.sion*)" all.sion
}

each_rank_can_work_alone() {
    mkdir in
    # shellcheck disable=SC2016
    mpi_run 2 sh -c 'sionpack --alone in "$$.sion"'
    same "$(find . -name '*.sion' | wc -l)" 2
}

run_tests ranks_share_the_work_and_store_the_same ranks_may_have_nothing_to_do \
    one_failure_is_that_of_all each_rank_can_work_alone
