#!/usr/bin/env bash
# The tutorial's programs print what the tutorial says.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require mpi

prints() {
    local expected=$1 ranks=$2 program=$3 output
    output=$(mpi_run "$ranks" "$top_builddir/examples/$program" "${@:4}")
    [[ $output == "$expected" ]] || fail "$program printed: $output"
}

mpi_run 4 "$top_builddir/examples/heat/heat" plate 60 20
mpi_run 3 "$top_builddir/examples/heat/heat" plate 100 20 keep=3 >log
grep -qx 'resuming after step 60 on 3 ranks' log || fail "heat printed: $(<log)"
[[ $(cd plate && echo *) == 'step-0000000060.sion step-0000000080.sion step-0000000100.sion' ]] ||
    fail "the folder holds: $(ls plate)"

prints '4 ranks saved a field whose sum is 1000' 4 restart field.sion
prints '3 ranks saved a field whose sum is 2000' 3 restart field.sion field.sion
SION_OPTIONS=atomic prints '4 ranks wrote state.sion and read it back unchanged' 4 checkpoint state.sion
