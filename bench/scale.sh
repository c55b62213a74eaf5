#!/bin/bash
# `make bench-scale`: open and close at two sizes, with threads as ranks and with mapped streams; and
# the commits of a series that keeps many.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../tests/common.sh"

# Every thread opens its file.
ulimit -n hard

for ranks in 1000 10000; do
    for files in 1 $((ranks / 100)); do
        for mode in w r; do
            "$top_builddir/bench/scale-threads" scale.sion "$mode" "$ranks" "$files"
        done
        rm scale.sion*
    done
done

"$top_builddir/bench/commits" 5000
rm -r keep=* milestone=*

built mpi || exit 0
for streams in 100000 1000000; do
    for mode in w r; do
        mpi_run 4 "$top_builddir/bench/scale" scale.sion "$mode" "$streams"
    done
    rm scale.sion*
done
