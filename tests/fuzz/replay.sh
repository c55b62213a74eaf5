#!/usr/bin/env bash
# Every fuzz target keeps its promises on every seed.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"

"$top_builddir/tests/fuzz/seeds"
for target in header tables trailer progress keys arrays parity; do
    "$top_builddir/tests/fuzz/$target" ./* "$top_srcdir"/tests/corpus/*.sion* \
        "$top_srcdir"/tests/samples/*.sion "$top_srcdir"/tests/samples/parity-1/*_00* ||
        fail "the target $target"
done
