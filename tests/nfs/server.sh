#!/bin/bash
# Every feature from two clients of a real NFS server, with versions 4.2 and 3. The script boots a
# machine for each version, and runs again inside it. A job is slow to start there, so one job takes
# all the steps; job.c explains them.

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
add overtake overtake=1 serial=1
add race mode=bw,atomic write=1 race=20 files=2 race=20

add series save=4 resume=4 intrude=5 save=7 resume=7
add background series=background,files=1 save=4 resume=4 series=background,parity save=7 resume=7
add staged-series series=stage=/dev/shm save=8 resume=8
add two-levels "series=local=/dev/shm/\$SION_NODE,parity" save=5 resume=5 save=8 series= resume=8
add takeover save=1 oust=3 resume=4 save=5

# A client treats the top of a mount with more care than the rest.
mkdir "$NFS/server/jobs"
job=("$top_builddir/tests/nfs/job" "${steps[@]}")
export OMPI_MCA_oob_tcp_if_include=lo
output=$(MPI_TIMEOUT=800 mpi_run 1 -wdir "$NFS/0/jobs" "${job[@]}" : \
    -n 1 -wdir "$NFS/1/jobs" "${job[@]}")
[[ $output == "done" ]] || fail "with $NFS_OPTIONS: $output"
