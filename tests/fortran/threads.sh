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

    # Ours go together with MPI's modules, if this compiler can read those at all.
    for module in mpi mpi_f08; do
        printf 'use %s\nend\n' $module >alone.f90
        $MPIFC -c alone.f90 2>/dev/null || continue
        cat >both.f90 <<END
use $module
use sion_f90_mpi
use sion_f90_ompi
call mpi_init(ierr)
call fsion_wait_staged_mpi(transfer(mpi_comm_world, 0), ierr)
if (ierr /= sion_success) error stop
call mpi_finalize(ierr)
end
END
        compile "$MPIFC" "--ompi --f90" both.f90
        mpi_run 1 ./program
    done
fi
