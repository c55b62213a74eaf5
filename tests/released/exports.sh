#!/bin/bash
# Programs linked against the release still run: each library keeps the symbols that it had in the
# version node SION_1.7. exports.txt lists them, after the library's interface. No line may go.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"

export LC_ALL=C
[[ -e $top_builddir/.libs/libsion-ser.so ]] || skip "built without shared libraries"

for interface in ser omp mpi ompi; do
    [[ $interface == ser ]] || built $interface || continue
    library=$top_builddir/.libs/libsion-$interface.so.1
    sed -n "s/^$interface //p" "$top_srcdir/tests/released/exports.txt" | sort >released
    [[ -s released ]] || fail "no symbols are listed for $interface"
    nm -D --defined-only --with-symbol-versions "$library" |
        sed -n 's/.* \([^@]*\)@@\?SION_1\.7$/\1/p' | sort >exported
    missing=$(comm -23 released exported)
    [[ -z $missing ]] || fail "$library has lost: $missing"
done
