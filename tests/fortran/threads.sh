# shellcheck shell=bash
# OpenMP and hybrid Fortran programs have a stream per thread.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require fortran omp

compile_test "$FC" "--omp --f90" openmp.f90 "$OPENMP_FCFLAGS"
timeout 60 ./program

if built ompi; then
    compile_test "$MPIFC" "--ompi --f90" hybrid.f90 "$OPENMP_FCFLAGS"
    mpi_run 2 ./program
fi
