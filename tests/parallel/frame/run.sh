# shellcheck shell=bash
# Sourced by the scripts in the folder above, in place of common.sh.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../common.sh"
programs=$top_builddir/tests/parallel

# run COMMAND...: runs a test program. Its stderr, where a crash is reported, is in "messages".
run() {
    "$@" || fail "$*: $(tail -n 60 messages)"
}

# alone PROGRAM [NAME...]: runs one that needs no MPI, so that a hang is a failure.
alone() {
    OMP_WAIT_POLICY=passive run timeout 120 "$programs/$1" "${@:2}"
}

# on_ranks RANKS PROGRAM [NAME...]
on_ranks() {
    run mpi_run "$1" "$programs/$2" "${@:3}"
}
