# shellcheck shell=bash
# Serial Fortran programs build and run without MPI or OpenMP, with modules and without.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require fortran

compile_test "$FC" --f90 serial.f90 -std=f2018
./program 2>log || fail "$(<log)"
grep -F 'three.sion: negative count in a transfer of -1 items of 1 bytes' log

if takes_sections; then
    compile_test "$FC" --f90 sections.f90 -std=f2018
    ./program 2>log || fail "$(<log)"
    grep -F 'the call needs 16 bytes, and the section has 12' log
fi

compile_test "$FC" --f77 mp2c.f -std=f2018
version=$(./program)
[[ $(sionversion) =~ $version ]] || fail "sion_f77.h has another version than the library"
sioncat three.sion >original
sioncat copy.sion | cmp - original
[[ $(wc -c <original) == 2400 ]] || fail "the container does not hold 600 integers"

compile_test "$FC" --f90 indices.f90 -std=f2018
./program 2>log || fail "$(<log)"
diff - <(sed -n 's/^SION_ERROR.*indices.sion: //p' log) <<'END'
array T: start(1) is 0, which is before the first index, 1
array T: start(2) is -3, which is before the first index, 1
array T: the selection from index 3 on goes past the edge of dimension 1, which ends at 3
array T: start(2) is 0, which is before the first index, 1
array T: the selection from index 2 on goes past the edge of dimension 2, which ends at 5
array T: count(1) is negative
array T: stride(2) is 0, which is below 1 or makes blocks overlap
there is no array number 0: there are 1, counted from 1
there is no array number 2: there are 1, counted from 1
END
