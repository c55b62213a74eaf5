# shellcheck shell=bash
# The C++ classes write containers and read them back.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require cxx

compile "$CXX" "--ser --cxx" -std=c++98 -Wextra "$sources/serial.cpp"
./program
[[ $(sioncat layout.sion) == zero12345678 ]] || fail "the serial class wrote other bytes"

if built mpi; then
    # Without -DSION_MPI, as in the builds that keep only the -I words.
    compile "$MPICXX" "--mpi --cxx" -USION_MPI "$sources/parallel.cpp"
    mpi_run 2 ./program
fi
