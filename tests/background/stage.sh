#!/bin/bash
# A staged container arrives whole, and one that fails leaves the previous one in place.

# shellcheck source=tests/background/common.sh
. "$(dirname "$0")/common.sh"

no_local_files() {
    [[ -z $(find node? -type f) ]] || fail "left behind: $(find node? -type f)"
}

mkdir node0 node1 node2
succeeds write w,stage=node% 1 1 wait read r 1 write w,stage=node% 2 2 read r 2 \
    write w,stage=node%,nodefiles 1 3 write w,stage=node%,async 3 4 read r 4 \
    write w,stage=node% 1 5
no_local_files
succeeds read r 5

all_fail 'write: .*File too large' limit 4096 write w,stage=node% 1 6
no_local_files
all_fail 'write: .*buddy' write w,stage=node%,buddy 3 6
touch plain
all_fail 'write: .*plain' write w,stage=plain/node% 1 6

repair_from_every_node() {
    local node
    for node in node?; do
        "$top_builddir/tools/sionrepair" --stage "$node" c >>repair.log 2>&1 && return
    done
    fail "$(cat repair.log)"
}

# The copy fails, as its target is gone.
all_fail 'wait: .*did not arrive' hide c.sion-new write w,stage=node% 1 8 wait
succeeds read r 5
mv hidden c.sion-new
repair_from_every_node
succeeds read r 8

# The first file gets its name, and the second cannot.
all_fail 'wait: .*did not arrive' obstruct c.000001 write w,stage=node% 2 6 wait
rmdir c.000001
repair_from_every_node

succeeds read r 6
rm -f node?/*
succeeds write w,stage=node%,keepstaged 3 7 wait read r,stage=node% 7
for node in node?; do
    [[ -n $(find "$node" -type f) ]] || fail "$node has not kept its copy"
done

if built parutils; then
    SION_OPTIONS=stage=node0 mpi_run 2 "$top_builddir/tools/partest/partest" -f p -s 1MiB -b 64KiB \
        >out 2>&1 || fail "$(cat out)"
fi
