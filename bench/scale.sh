#!/bin/bash
# `make bench-scale`, or some of its parts: scale.sh [threads] [commits] [mapped] [series]

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../tests/common.sh"

# Open and close at two sizes, with threads as ranks.
scale_threads() {
    for ranks in 1000 10000; do
        for files in 1 $((ranks / 100)); do
            for mode in w r; do
                "$top_builddir/bench/scale-threads" scale.sion "$mode" "$ranks" "$files"
            done
            rm scale.sion*
        done
    done
}

# The commits of a series that keeps many.
scale_commits() {
    "$top_builddir/bench/commits" 5000
    rm -r keep=* milestone=*
}

# Open and close at two sizes, with mapped streams.
scale_mapped() {
    built mpi || return 0
    for streams in 100000 1000000; do
        for mode in w r; do
            mpi_run 4 "$top_builddir/bench/scale" scale.sion "$mode" "$streams"
        done
        rm scale.sion*
    done
}

# write_and_restart RANKS STREAMS BOXES: each in a job of its own, which has a peak of its own.
write_and_restart() {
    for mode in w r; do
        mpi_run "$1" "$top_builddir/bench/scale-series" run "$mode" "$2" "$3"
    done
    rm -r run
}

# Two sizes give the cost of a box or a stream. Two numbers of ranks split that into what every rank
# pays for it, and what only the rank that holds it pays.
scale_series() {
    built mpi || return 0
    echo "A series of 20 fields: more ranks, each with one box of each field"
    for ranks in 2 16 64; do
        write_and_restart "$ranks" "$ranks" $((20 * ranks))
    done
    echo "More boxes"
    for ranks in 2 16; do
        for boxes in 40000 400000; do
            write_and_restart "$ranks" "$ranks" "$boxes"
        done
    done
    echo "More streams, nearly all without boxes"
    for ranks in 2 16; do
        for streams in 30000 300000; do
            write_and_restart "$ranks" "$streams" 320
        done
    done
    echo "Both, as a check of the sum: each stream with one box of each field"
    write_and_restart 16 20000 400000
}

# Every thread opens its file, and a mapped rank those of all its streams.
ulimit -n hard

(($#)) || set -- threads commits mapped series
for part; do
    declare -F "scale_$part" >/dev/null || fail "there is no part named $part"
    "scale_$part"
done
