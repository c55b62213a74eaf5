#!/bin/bash
# Every feature from two clients of a real NFS server, with versions 4.2 and 3. The script boots a
# machine for each version, and runs again inside it. A job is slow to start there, so after one that
# is killed, one job takes all the steps; job.c explains them.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"

if [[ ${1:-} != inside ]]; then
    require mpi
    [[ -n ${SION_TEST_FULL:-} ]] || skip "this is slow, and runs only with SION_TEST_FULL=1"
    [[ $CFLAGS != *-fsanitize=* ]] || skip "the emulated machine is too slow for a sanitizer"
    for version in ${NFS_VERSIONS:-4.2 3}; do
        # The status is 77 if a package is missing. A takeover may have to outlast the server's lease.
        NFS_OPTIONS=vers=$version NFS_LEASE=10 timeout --foreground 900 \
            "$top_srcdir/tests/bin/with-nfs" 2 bash "$top_srcdir/tests/nfs/server.sh" inside
        echo "version $version is done, after $SECONDS s"
    done
    exit
fi

steps=()

# add FOLDER STEP...: a case, which starts from the usual settings.
add() {
    steps+=("in=$1" mode=bw files=1 block=4096 series= "${@:2}")
}

for block in 512 4096; do
    for sums in checksum nochecksum; do
        add "shared-$block-$sums" block=$block mode=bw,$sums probe write=1 serial=1 write=2 read=2 \
            any=2 mode=ba,$sums write=2 serial=2
    done
    add "atomic-$block" block=$block mode=bw,atomic probe write=1 serial=1 write=2 serial=2 \
        files=2 write=3 read=3 write=4 any=4
    add "stage-$block" block=$block mode=bw,stage=/dev/shm probe write=1 serial=1 write=2 read=2 \
        files=2 write=3 serial=3
    add "live-$block" block=$block watch=1 read=1 mode=bw,atomic watch=2 files=2 watch=3 read=3
done
add odd block=100 write=1 serial=1 mode=bw,collective write=2 serial=2 mode=bw,async write=3 any=3
for scheme in buddy parity; do
    add $scheme files=2 block=512 mode=bw,$scheme write=1 lose=state.sion restart=1 \
        mode=bw,atomic,$scheme write=2 lose=state.sion.000001 restart=2 serial=2
done
add mapped block=512 probe mapped=1 serial=1 mode=bw,atomic files=2 mapped=2 any=2
if built ompi; then
    add hybrid block=512 probe hybrid=1 serial=1 mode=bw,atomic files=2 hybrid=2 any=2
fi

# The killed job has left these two unclosed.
add repaired "last=sionrepair state.sion >&2" read=1
add continued length=2800 mode=ba write=1 serial=1

# Each tool meets what the other client has just changed.
PATH=$top_builddir/tools:$top_builddir/tests/released:$PATH
export PYTHONPATH=$top_srcdir/tools/python PYTHONDONTWRITEBYTECODE=1
add tools probe
for generation in 1 2; do
    expected=$scratch/expected-$generation
    { payload "${generation}0" 2800 && payload "${generation}1" 2800; } >"$expected"
    steps+=("files=$generation" "alone=$generation" "last=sioncat state.sion | cmp - '$expected'"
        "alone=$generation" "last=sionverify state.sion >&2"
        "alone=$generation" "last=siondump state.sion >/dev/null" "mode=bw,atomic")
done
python=${PYTHON3:-/usr/bin/python3}
if "$python" -c 'import crc32c'; then
    steps+=(alone=2 "last='$python' -c 'import sionlib, sys
for it in sionlib.open(\"state.sion\").streams: sys.stdout.buffer.write(it.read())' |
        cmp - '$expected'")
fi
steps+=("first=sioncp state.sion copy.sion" "last=siondefrag copy.sion dense.sion >&2"
    "first=sionls | grep -q dense.sion" "last=sionrm state.sion"
    "first=sionmv dense.sion state.sion" serial=2 "last=sionrm copy.sion"
    "first=sionls >'$scratch/list' && ! grep -e copy -e dense '$scratch/list'")

add overtake overtake=1 serial=1
add race mode=bw,atomic write=1 race=20 files=2 race=20

add series save=4 resume=4 intrude=5 save=7 resume=7
add background series=background,files=1 save=4 resume=4 series=background,parity save=7 resume=7
add staged-series series=stage=/dev/shm save=8 resume=8
add two-levels "series=local=/dev/shm/\$SION_NODE,parity" save=5 resume=5 save=8 series= resume=8
add takeover save=1 oust=3 resume=4 save=5

# A client treats the top of a mount with more care than the rest.
mkdir "$NFS/server/jobs"
export OMPI_MCA_oob_tcp_if_include=lo

# run_job STEP...
run_job() {
    local job=("$top_builddir/tests/nfs/job" "$@")
    MPI_TIMEOUT=800 mpi_run 1 -wdir "$NFS/0/jobs" "${job[@]}" : -n 1 -wdir "$NFS/1/jobs" "${job[@]}"
}

if output=$(run_job block=512 in=repaired files=2 leave=1 in=continued files=1 abandon=1 2>&1) ||
    ! grep -qi 'signal 9\|killed' <<<"$output"; then
    fail "with $NFS_OPTIONS, the job was not killed: $output"
fi
output=$(run_job "${steps[@]}")
[[ $output == "done" ]] || fail "with $NFS_OPTIONS: $output"
