#!/bin/bash
# Clients that write back whole pages lose none of each other's bytes.

# shellcheck source=tests/nfs/common.sh
. "$(dirname "$0")/common.sh"

# A writer that dies has flushed into pages that it shares.
is_repaired() {
    is_killed 3 "$@" abandon=1 && sionrepair state.sion && server_has 3 1
}

# With blocks of a page, only the tables and packed chunks are shared.
for block in 4096 512 100; do
    check leaves 3 1 block=$block write=1 read=1
    check leaves 3 1 block=$block write=1 mode=ba write=1 write=1 read=1
done

for mode in bw,atomic bw,async bw,stage=../local bw,collective bw,collective,collsize=2; do
    check leaves 3 1 block=512 mode=$mode write=1 read=1
done

check leaves 3 1 mode=bw,collective write=1 mode=ba write=1 read=1
check leaves 3 1 files=2 mode=bw,buddy write=1 read=1 lose=state.sion.000001 restart=1
check leaves 3 1 block=512 mode=bw,nochecksum write=1 serial=1
for mode in bw bw,atomic; do
    check leaves 3 3 mode=$mode watch=1 block=512 watch=2 files=2 watch=3
done
check is_repaired block=4096
check is_repaired block=512
finish
