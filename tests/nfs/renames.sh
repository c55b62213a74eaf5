#!/bin/bash
# A commit outlasts a rename that fails after it was done, and a client that dies at one.

# shellcheck source=tests/nfs/common.sh
. "$(dirname "$0")/common.sh"

is_not_misled() {
    faults=NFS_LOSES_REPLIES=1 leaves 2 2 "$@" write=1 write=2 read=2
}

# dies_at NTH FILES: whichever container is left, the next job replaces it.
dies_at() {
    runs 2 files="$2" write=1 &&
        faults=NFS_DIES_AT_RENAME=$1 is_killed 2 files="$2" mode=bw,atomic read=1 write=2 write=3 &&
        { server_has 2 "$1" || server_has 2 $(($1 + 1)); } &&
        leaves 2 4 files="$2" mode=bw,atomic write=4 read=4
}

for files in 1 2; do
    check is_not_misled files=$files mode=bw,atomic
    check is_not_misled files=$files mode=bw,stage=../local
    check dies_at 1 $files
    check dies_at 2 $files
done
check is_not_misled files=2 mode=bw,atomic,buddy
finish
