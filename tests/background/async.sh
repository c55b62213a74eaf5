#!/bin/bash
# async stores the same data, and a failure in the background reaches every rank.

# shellcheck source=tests/background/common.sh
. "$(dirname "$0")/common.sh"

succeeds write w,async 1 1 read r 1 write w,async=4K 2 2 read r 2 \
    write w,posix,async=5000,checksum 3 3 read r 3 write w,async=4K,atomic 1 4 read r 4
all_fail 'write: .*File too large' limit 4096 write w,async 1 5
