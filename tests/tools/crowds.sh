#!/usr/bin/env bash
# No tool is quadratic. The limit is on processor time: about ten times what a tool needs, and well
# below what a step for each pair of streams would take.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

brisk() {
    local seconds=5
    [[ $CFLAGS != *-fsanitize=* ]] || seconds=50
    (ulimit -t $seconds && exec "$@") >report || fail "'$*' failed, or took over $seconds s"
}

many_plain_streams() {
    crowd c.sion 60000 1 0 0
    brisk sionverify c.sion
    grep -q 'cover 480000 of 480000' report
}

many_streams_with_records() {
    crowd c.sion 60000 2 0 1
    brisk siondump -k -K -m -M c.sion
    grep -q 'array: *0: int64, 60000' report
    brisk sionverify c.sion
    brisk siondefrag c.sion copy.sion
    brisk sioncat copy.sion
    cmp report <(sioncat c.sion)
    if built hdf5; then brisk sion2h5 c.sion c.h5; fi
}

many_keys() {
    crowd c.sion 1 1 200000 0
    brisk siondump -k c.sion
    same "$(grep -c '^Task 00: key' report)" 200000
}

run_tests many_plain_streams many_streams_with_records many_keys
