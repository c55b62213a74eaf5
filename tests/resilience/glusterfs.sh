#!/bin/bash
# Several files, atomic replacement, repair and staging on GlusterFS, with each rank on its own client.

# shellcheck source=tests/resilience/common.sh
. "$(dirname "$0")/common.sh"

enter_glusterfs 4 tests/resilience/glusterfs.sh

# Each of the four ranks works in the same folder, as its own client shows it.
launch() {
    local rank command=()
    for rank in 0 1 2 3; do
        command+=(: -n 1 -wdir "$GLUSTER/$rank/jobs" "$@")
    done
    mpi_run "${command[@]:2}"
}

# The writer is on client 0. Client 1 sees its lock, and once it is killed needs no force.
locks_reach_another_client() {
    local PATH=$top_builddir/tools:$top_builddir/tests/tools:$PATH name=$GLUSTER/1/live.sion
    mkfifo pipe
    pack "$GLUSTER/0/live.sion" bw,die 1 512 1024 0=pipe &
    exec 3>pipe # the writer opens the pipe once it has opened the container
    ! sionrepair --force "$name" 2>errors || fail "a live writer's container was repaired"
    grep -q 'still running' errors || fail "the lock was not seen: $(<errors)"
    exec 3>&-
    wait $!
    sionrepair "$name" || fail "a dead writer's container was not repaired"
}

locks_reach_another_client

mkdir "$GLUSTER"/0/{jobs,threads,ranks}
survive_killed_jobs

# The root learns from a file that it has written to itself when the other clients have finished.
if built parutils; then
    launch "$top_builddir/tools/partest/partest" -f staged -s 1M -b 64K -Z 1 --repeat 2 \
        --mode "stage=$scratch" 2>partest.log || fail "staging: $(tail -n 5 partest.log)"
fi

cd "$GLUSTER/0/ranks"
on_ranks 4 mpi atomic_replacement atomic_writers buddy_replica

cd "$GLUSTER/0/threads"
run timeout 300 "$programs/threads" killed_atomic_writer_leaves_a_whole repair_saves
