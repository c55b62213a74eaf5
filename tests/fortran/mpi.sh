# shellcheck shell=bash
# MPI programs in the styles of real clients, with sionconfig's flags and with hard-coded ones.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require fortran mpi

compile_test "$MPIFC" "--mpi --for" tutorial.f90
mpi_run 2 ./program

compile_test "$MPIFC" "--mpi --f90" mpas.f90
mpi_run 3 ./program

compile_test "$MPIFC" "--mpi --f77" implicit.f90
mpi_run 3 ./program

compile_test "$MPIFC" "--mpi --f90" outside.f90
mpi_run 1 ./program >output 2>log || fail "$(<log)"
[[ $(<output) == 'went on' && $(grep -c SION_ERROR log) == 9 ]] || fail "$(cat output log)"

# MPI's modules fit only the compiler that built them.
printf 'use mpi_f08\nend\n' >probe.f90
if "$MPIFC" -c probe.f90 2>log; then
    compile_test "$MPIFC" "--mpi --f90" f08.f90
    mpi_run 2 ./program
fi

compile "$CC" --ser "$sources/arrays.c"
mv program in-c
./in-c write
compile_test "$MPIFC" "--mpi --f90" arrays.f90
mpi_run 3 ./program
./in-c read

# link_by_hand FILE LIBRARY...: as the Makefiles do that do not ask sionconfig.
link_by_hand() {
    "$MPIFC" -I"$prefix/include" -I"$prefix/include/mod_64" "$sources/checks.f90" "$sources/$1" \
        -o program -L"$prefix/lib" "${@:2}" -lsionmpi_64 -lsiongen_64 -lsionser_64 -lsioncom_64 \
        -lsioncom_64_lock_none
}

link_by_hand implicit.f90 -lsionmpi_f90_64 -lsionser_f90_64
mpi_run 3 ./program

link_by_hand mpas.f90 -lsionmpi_f77_64 -lsionser_f77_64 -lsionmpi_f90_64 -lsionser_f90_64
mpi_run 3 ./program
