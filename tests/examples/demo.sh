#!/usr/bin/env bash
# The demo does what it tells.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require mpi

bash "$top_srcdir/examples/demo.sh" >log || fail "$(<log)"
for line in 'step-0000000080.sion.sion-new' 'passes over step 60' 'resuming after step 40 on 3 ranks' \
    'resuming after step 40 on 7 ranks' 'end with the same checksum'; do
    grep -qF "$line" log || fail "the demo does not show \"$line\": $(<log)"
done
