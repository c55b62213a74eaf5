#!/bin/bash
# The model does to a naive program what NFS does, so the other tests here prove something.

# shellcheck source=tests/nfs/common.sh
. "$(dirname "$0")/common.sh"

# prints COMMAND...: its output is what stdin has.
prints() {
    start_afresh
    "$@" >../output || fail "$* has failed"
    diff - ../output || fail "$* has printed something else"
}

prints mpi_run 2 "$top_builddir/tests/nfs/naive" <<END
before: nothing
created: old
dot opened: old
folder opened: old
replaced: new
old file deleted: new
plain: ab.
  pages dropped: ab.
O_DSYNC: ab.
  pages dropped: ab.
locked: ab.
  pages dropped: ab.
written: new
closed: new
END

prints on_clients 2 naive <<END
before: nothing
created: nothing
dot opened: nothing
folder opened: old
replaced: old
old file deleted: new
plain: .b.
  pages dropped: a..
O_DSYNC: ab.
  pages dropped: ab.
locked: .b.
  pages dropped: ab.
written: old
closed: new
END

faults=NFS_LOSES_REPLIES=1 prints on_clients 2 naive target <<END
type: 6969
rename: -1
renamed: new
END

# The library's calls reach the model too.
start_afresh
faults=NFS_DIES_AT_RENAME=1 is_killed 2 mode=bw,atomic write=1 || fail "the model saw no rename"
