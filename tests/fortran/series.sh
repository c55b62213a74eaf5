# shellcheck shell=bash
# Series, boxes, attributes and the care of containers, from Fortran and in its terms.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require fortran

# Each constant of sion_f77.h has the value that it has in C.
{
    echo '#include <sion.h>'
    sed -n 's/.*parameter :: \(.*\)=\(.*\)/_Static_assert(\U\1\E == \2, "\1");/p' \
        "$prefix/include/sion_f77.h"
    echo 'int main(void) { return 0; }'
} >constants.c
grep -q SION_CAUSE_REJECTED constants.c
compile "$CC" --ser constants.c

compile_test "$FC" --f90 series.f90 -std=f2018
./program 2>log || fail "$(<log)"
grep -qa 'z yy  xxx' run/step-0000000001.sion || fail "the axes are not stored in C's order"
compgen -G 'disk/sion-*/step-0000000005.sion' >/dev/null || fail "there is no local checkpoint"

if built mpi; then
    compile_test "$MPIFC" "--mpi --f90" series_mpi.f90
    mpi_run 3 ./program 2>log || fail "$(<log)"

    compile_test "$MPIFC" "--mpi --f90" servers.f90
    mpi_run 4 ./program 2>log || fail "$(<log)"
fi
