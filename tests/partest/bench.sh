#!/bin/bash
# The benchmark still runs against today's programs. The sizes are too small to mean anything.

# shellcheck source=tests/partest/common.sh
. "$(dirname "$0")/common.sh"
type -P time >/dev/null || skip "GNU time is not installed"

cd "$top_builddir"
ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
    python3 -B "$top_srcdir/bench/run.py" --mpiexec="$MPIEXEC" --folder="$scratch" --site=local \
    --scale=0.002 --rounds=1 small streams sets tools growth redundancy_series redundancy_bare \
    solver >"$scratch/log"
cd "$scratch"
says 4 '^\| 64 B.* MB/s +\| [0-9.]+× '
says 2 '^\| 20 streams'
says 4 '^\| by .*, restore, random partition '
says 3 'peak memory'
says 1 '^\| siondiff, at worst: .* 13 times a tenth'
says 6 '^\| series, .* restart with'
says 2 '^\| (write with one parity|read after copying)'
says 3 '^\| [a-z ]+, standstill +\| a file per process '
says 3 '^\| [a-z ]+, all time lost +\| a file per process '
says 3 '^\| [a-z ]+, cold restart.*\| a file per process '

for streams in 2 300; do
    for mode in w r; do
        mpi_run 2 "$top_builddir/bench/scale-series" "run$streams" "$mode" "$streams" 400
    done
done >log
says 4 ' 400 boxes, .* hungriest'
