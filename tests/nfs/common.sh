# shellcheck shell=bash
# Sourced by the scripts here, in place of ../common.sh. client.h is the model, and job.c lists the
# steps of a job.

# The model takes the place of a disk.
[[ ! -w /dev/shm ]] || TMPDIR=/dev/shm

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

require mpi
[[ $CFLAGS != *-fsanitize=* ]] || skip "a sanitizer must be the first to intercept calls"
client=$top_builddir/tests/nfs/.libs/client.so
[[ -e $client ]] || skip "built without shared libraries"

PATH=$top_builddir/tools:$top_builddir/tests/released:$PATH
MPI_TIMEOUT=${MPI_TIMEOUT:-30}
mount=$(pwd -P)/mount
failures=0

# Empties the mount, and "../local", which is outside it.
start_afresh() {
    cd "$scratch" || exit
    rm -rf mount local
    mkdir mount local
    cd mount || exit
}

# on_clients RANKS PROGRAM ARGUMENT...: $faults holds further settings of the model. libtool starts
# the program, so that the model is not loaded into the script that stands in for it.
on_clients() {
    # shellcheck disable=SC2086 # a list of words
    mpi_run "$1" "$top_builddir/libtool" --mode=execute env LD_PRELOAD="$client" \
        NFS_MOUNT="$mount" ${faults:-} "$top_builddir/tests/nfs/$2" "${@:3}"
}

# runs RANKS STEP...
runs() {
    local output
    output=$(on_clients "$1" job "${@:2}") && echo "$output" && [[ $output == "done" ]]
}

# is_killed RANKS STEP...
is_killed() {
    local output
    ! output=$(on_clients "$1" job "${@:2}" 2>&1) && grep -qi 'signal 9\|killed' <<<"$output" &&
        return
    echo "the job was not killed: $output"
    return 1
}

# server_has TASKS GENERATION [WRITES]: looks at the container without the model.
server_has() {
    local task
    for ((task = 0; task < $1; task++)); do
        payload $((10 * $2 + task)) $((2800 * ${3:-1}))
    done >../expected
    sionverify state.sion && sioncat state.sion | cmp - ../expected
}

# leaves RANKS GENERATION STEP...: the job succeeds, and the server has what it wrote last.
leaves() {
    local appends
    appends=$(grep -o 'mode=ba.*' <<<"${*:3}" | grep -o write= | wc -l) || true
    runs "$1" "${@:3}" && server_has "$1" "$2" $((1 + appends))
}

# check COMMAND...: runs one case. A failure is counted, so that the log shows all of them.
check() {
    start_afresh
    if "$@" >../log 2>&1; then
        echo "ok: $*"
    else
        echo "FAILED: $*"
        sed 's/^/    /' ../log
        failures=$((failures + 1))
    fi
}

finish() {
    ((failures == 0)) || fail "$failures cases failed"
}
