# shellcheck shell=bash
# fpartest writes what its options say, reports it, and fails cleanly.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
require fortran parutils
fpartest=$top_builddir/tools/fpartest

stream_length() {
    "$top_builddir/tools/sioncat" -t "$1" data.sion | wc -c
}

# refuses MESSAGE OPTION...
refuses() {
    local status=0
    mpi_run 2 "$fpartest" "${@:2}" 2>log || status=$?
    [[ $status == 1 ]] || fail "status $status for ${*:2}"
    grep -F "fpartest: ERROR: $1" log || fail "no message for ${*:2}: $(cat log)"
}

mpi_run 2 "$fpartest" -f data.sion -S 1 -b 1000 -r 65536 -q -1 -n 2 2>log
grep -E '^TOTAL result: open=.* wrote +2\.0000 MB write=.* to 2 files$' log
grep -E '^TOTAL result: open=.* read +2\.0000 MB read=.* from 2 files$' log
[[ -f data.sion.000001 && $(stream_length 1) == 1048576 ]] || fail "not a MiB in a second file"

mpi_run 2 "$fpartest" -f data.sion -s 10000 -F 0.5 -B 1 -r -1 -q 512 -T 1
first=$(stream_length 0) second=$(stream_length 1)
((first != second && first > 10000 && first <= 15000)) || fail "shares of $first and $second bytes"

"$fpartest" --help >log
grep '^Usage: ' log
"$fpartest" --version >log
"$top_builddir/tools/partest/partest" --version | sed s/partest/fpartest/ | diff - log

refuses '-s needs a whole number' -s 1,5
refuses 'unknown option -z' -z 1
refuses 'cannot create absent/data.sion' -f absent/data.sion
refuses 'cannot write data.sion' -f data.sion -s 2000 -b 2000 -r 512 -q 512
