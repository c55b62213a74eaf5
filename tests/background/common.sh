# shellcheck shell=bash
# Runs job.c on three ranks.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
require mpi

run_job() {
    mpi_run 3 "$top_builddir/tests/background/job" "$@" >out 2>err || fail "$*: $(cat out err)"
}

# succeeds STEP...
succeeds() {
    run_job "$@"
    [[ ! -s out ]] || fail "$*: $(cat out err)"
}

# all_fail PATTERN STEP...: every rank reports a failure that matches.
all_fail() {
    run_job "${@:2}"
    [[ $(grep -c "^failed: $1" out) == 3 ]] || fail "$*: $(cat out err)"
}
