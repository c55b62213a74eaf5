# shellcheck shell=bash
# Serial Fortran programs build and run without MPI or OpenMP, with modules and without.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require fortran

compile_test "$FC" --f90 serial.f90 -std=f2018
./program 2>log || fail "$(<log)"
grep -F 'three.sion: negative count in a transfer of -1 items of 1 bytes' log

# The compilers that have the module sion are those whose buffers are checked.
if built module_sion; then
    compile "$FC" --f90 -std=f2018 "$sources"/{checks,one_file,sections}.f90
    ./program 2>log || fail "$(<log)"
    grep -F 'data: the call needs 16 bytes, and the buffer has 12' log

    compile "$FC" --f90 -std=f2018 "$sources"/{checks,one_file,buffers}.f90
    ./program 2>log || fail "$(<log)"
    grep -F 'u: the buffer is real(4), not real(8)' log
    grep -F 'chunksizes: the buffer is integer(4), not integer(8)' log
    grep -F 'start has 1 elements, and the call needs 2' log
    grep -F 'step is an integer(4), which cannot hold 5000000000' log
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
