# shellcheck shell=bash
# The exercise gives the same text in both languages, before and after siondefrag.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require mpi
exercise=$top_srcdir/examples/exercise

awk 'BEGIN { for (r = 0; r < 3; r++) for (i = 0; i < 1000 * (r + 1); i++) print r, r + i }' >expected

# run_exercise EXTENSION LANGUAGE-FLAG MPI-COMPILER COMPILER
run_exercise() {
    compile "$3" "--mpi $2" "$exercise/write.$1"
    mpi_run 3 ./program "$1.sion"
    compile "$4" "--ser $2" "$exercise/convert.$1"
    ./program "$1.sion" | cmp - expected

    siondefrag -q 1 "$1.sion" dense.sion
    ./program dense.sion | cmp - expected
    (($(wc -c <dense.sion) < 6000 * 4 + 2000)) || fail "the copy is not dense"
}

run_exercise c --c "$MPICC" "$CC"
if built fortran; then
    run_exercise f90 --f90 "$MPIFC" "$FC"
fi
