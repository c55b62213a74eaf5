# shellcheck shell=bash
# The C++ classes write containers and read them back.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require cxx

compile "$CXX" "--ser --cxx" -std=c++98 -Wextra "$sources/serial.cpp"
./program
[[ $(sioncat layout.sion) == zero12345678 ]] || fail "the serial class wrote other bytes"

for header in sion_array.h sion_series.h; do
    echo "#include <$header>" >alone.cpp
    echo 'int main() { return sion_box_count(-1, "u") != -1; }' >>alone.cpp
    compile "$CXX" "--ser --cxx" -std=c++11 -pedantic -Wextra alone.cpp
done

if built mpi; then
    # Without -DSION_MPI, as in the builds that keep only the -I words.
    compile "$MPICXX" "--mpi --cxx" -USION_MPI "$sources/parallel.cpp"
    mpi_run 2 ./program
fi
