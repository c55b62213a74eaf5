# shellcheck shell=bash
# Sourced by the tests of partest. A run leaves its stdout in ./out and its stderr in ./log.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
require parutils

program=$top_builddir/tools/partest/partest
types=(0 1 2 3)
if built hdf5; then types+=(4); fi

# launch RANKS OPTION...: sets $status. The sizes are small unless the options say otherwise.
launch() {
    status=0
    mpi_run "$1" "$program" -f x -s 64k -b 16k -r 32k -q 4k "${@:2}" >out 2>log || status=$?
}

complain() {
    cat log >&2
    fail "$@"
}

succeeds() {
    launch "$@"
    ((status == 0)) || complain "status $status on $*"
    ! grep -q ERROR log || complain "an ERROR on $*"
}

# is_refused CAUSE RANKS OPTION...: ends with status 1, which a timeout or a crash would not.
is_refused() {
    launch "${@:2}"
    ((status == 1)) || complain "status $status on ${*:2}"
    says 1+ "ERROR.*$1"
}

# says COUNT PATTERN: that many lines of the log match; 1+ means any number but 0.
says() {
    local count
    count=$(grep -cE -- "$2" log) || true
    [[ $count == "$1" || ($1 == 1+ && $count != 0) ]] || complain "$count lines, not $1, match $2"
}

# prints_exactly: the result lines are those on stdin, where each time or rate is shown as zeros.
prints_exactly() {
    grep -E '^(timings|TOTAL result|partest result)' log |
        sed -E 's/[ 0-9]{2}[0-9]\.[0-9]{6}s/  0.000000s/g
                s/=[0-9]+\.[0-9]{5}s/=0.00000s/g
                s/=[0-9]+\.[0-9]{4}s/=0.0000s/g
                s,[ 0-9]{4}[0-9]+\.[0-9]{4} (Mi?B/s),    0.0000 \1,g' >lines
    diff - lines || fail "other result lines than expected"
}

# letters LETTER COUNT...: that many of each letter.
letters() {
    while (($#)); do
        head -c "$2" /dev/zero | tr '\0' "$1"
        shift 2
    done
}

leaves_no_files() {
    ! compgen -G 'x*' || fail "files are left"
}
