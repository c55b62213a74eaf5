# shellcheck shell=bash
# Serial Fortran programs build and run without MPI or OpenMP, with modules and without.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require fortran

compile_test "$FC" --f90 serial.f90 -std=f2018
./program

compile_test "$FC" --f77 mp2c.f -std=f2018
version=$(./program)
[[ $(sionversion) =~ $version ]] || fail "sion_f77.h has another version than the library"
sioncat three.sion >original
sioncat copy.sion | cmp - original
[[ $(wc -c <original) == 2400 ]] || fail "the container does not hold 600 integers"
