#!/bin/bash
# Clients that believe what a name used to mean still write and read the right files.

# shellcheck source=tests/nfs/common.sh
. "$(dirname "$0")/common.sh"

# survives_a_death FILES MODE: after a commit, the next writer dies before its close.
survives_a_death() {
    is_killed 3 files="$1" mode="$2" write=1 write=2 abandon=3 && server_has 3 2 &&
        leaves 3 4 files="$1" mode="$2" read=2 write=4 read=4
}

for files in 1 2; do
    for mode in bw,atomic bw,stage=../local; do
        check leaves 3 3 files=$files mode=$mode write=1 write=2 write=3
        check leaves 3 2 files=$files mode=$mode write=1 read=1 write=2 read=2 any=2 serial=2
        check survives_a_death $files $mode
    done
    check leaves 3 1 files=$files probe write=1 read=1
done

for reader in read any serial; do
    check leaves 3 1 files=2 mode=bw,atomic probe write=1 $reader=1
done

check leaves 2 2 files=2 mode=bw,buddy write=1 write=2 lose=state.sion restart=2
check leaves 3 2 files=3 mode=bw,buddy,atomic write=1 restart=1 write=2 lose=state.sion.000001 \
    restart=2 read=2
check leaves 2 2 overtake=2 read=2
check leaves 3 1 files=3 mode=bw,atomic write=1 race=50

for words in keep=2 background,files=1 stage=../local "local=../local/\$SION_NODE"; do
    check runs 2 series="$words" save=3 resume=3 save=5 resume=5
done
check runs 2 save=1 intrude=2 resume=2
finish
