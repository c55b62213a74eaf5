# shellcheck shell=bash
# Sourced by the scripts here, in place of ../common.sh.

# The tests make many thousands of syncs, and none of them needs a real disk.
[[ ! -w /dev/shm ]] || TMPDIR=/dev/shm

# shellcheck source=tests/parallel/frame/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../parallel/frame/run.sh"
programs=$top_builddir/tests/resilience

# require_root PROGRAM...: skips the test unless it can make namespaces and run these programs.
require_root() {
    local program
    [[ $EUID -eq 0 ]] || skip "only root can make namespaces and mounts"
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
    unshare --net --mount true || skip "this machine allows no namespaces"
}

# enter_glusterfs CLIENTS SCRIPT: runs the script anew beside a volume, unless this is that run.
enter_glusterfs() {
    [[ -z ${GLUSTER:-} ]] || return 0
    require mpi
    require_root glusterfs glusterfsd ip
    [[ -c /dev/fuse ]] || skip "this machine has no FUSE"
    "$top_srcdir/tests/bin/with-glusterfs" "$1" bash "$top_srcdir/$2"
    exit
}

# job ARGUMENT...: runs job.c through "launch", which the script defines.
job() {
    launch "$programs/job" "$@"
}

# prints OUTPUT ARGUMENT...: the job ends by itself, with that output.
prints() {
    local output
    output=$(job "${@:2}" 2>errors) || fail "job ${*:2} crashed: $(cat errors)"
    [[ $output == "$1" ]] || fail "job ${*:2} printed '$output', not '$1': $(cat errors)"
}

# is_refused RANKS ARGUMENT...: the job fails on that many ranks.
is_refused() {
    prints "$(yes failed | head -n "$1")" "${@:2}"
}

is_killed() {
    ! job "$@" >errors 2>&1 || fail "job $* was not killed"
    grep -qi 'signal 9\|killed' errors || fail "job $* ended in another way: $(cat errors)"
}

# Real ranks are killed under atomic and before a repair. The job has 4 ranks.
survive_killed_jobs() {
    prints "" write bw 2 1
    is_killed write bw,atomic 3 2 2 fdatasync 1
    prints "generation 1" read br
    is_killed write bw,atomic 3 3 1 rename 1
    prints "generation 3" read br

    is_killed abandon bw 2 4
    is_refused 4 read br
    grep -q sionrepair errors || fail "the refusal does not point to sionrepair: $(cat errors)"
    prints "generation 4" repair br
}
