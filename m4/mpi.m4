# Finding MPI. The wrappers are asked for their flags and not used as compilers, so that
# the core library and the file tools never depend on MPI.

# SION_MPI_WRAPPER_FLAGS(WRAPPER, COMPILE-VARIABLE, LINK-VARIABLE)
# Sorts the words of "WRAPPER -show" into the two variables, unless the user has set either.
# Intel's wrappers quote their paths; xargs takes the quotes off and runs nothing that they hold.
AC_DEFUN([SION_MPI_WRAPPER_FLAGS],
[AS_IF([test -n "$$1" && test -z "$$2$$3"],
  [sion_previous=
  { $$1 -show | xargs printf '%s\n'; } >conftest.words 2>&AS_MESSAGE_LOG_FD
  while IFS= read -r sion_word; do
    AS_CASE([$sion_previous], [-Xlinker], [sion_word=-Wl,$sion_word],
      [-I | -D | -L | -l], [sion_word=$sion_previous$sion_word])
    sion_previous=$sion_word
    AS_CASE([$sion_word],
      [-I | -D | -L | -l], [],
      [-@<:@IDLlW@:>@*@<:@\ \"\'\`\$\\\;\&\|\<\>\(\)\@%:@@:>@*],
        [AC_MSG_WARN([make cannot pass on $sion_word from $$1: set $2 and $3])],
      [-I* | -D*], [$2="$$2 $sion_word"],
      [-L* | -l* | -Wl,* | -pthread], [$3="$$3 $sion_word"])
  done <conftest.words
  rm -f conftest.words])])

# SION_MPI
# Sets have_mpi, the flags for C and Fortran, and the launcher that the tests use.
AC_DEFUN([SION_MPI],
[AC_ARG_VAR([MPICC], [MPI's C compiler wrapper])
AC_ARG_VAR([MPICXX], [MPI's C++ compiler wrapper, for the tests])
AC_ARG_VAR([MPIFC], [MPI's Fortran compiler wrapper])
AC_ARG_VAR([MPIEXEC], [command that starts MPI programs, to which "-n RANKS" is added])
AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, overriding MPICC])
AC_ARG_VAR([MPI_LIBS], [C linker flags for MPI, overriding MPICC])
AC_ARG_VAR([MPI_FCFLAGS], [Fortran compiler flags for MPI, overriding MPIFC])
AC_ARG_VAR([MPI_FCLIBS], [Fortran linker flags for MPI, overriding MPIFC])
have_mpi=no
AS_IF([test "$enable_mpi" != no],
  [AS_CASE([$with_mpi], [intel*],
    [AC_CHECK_PROGS([MPICC], [mpiicx mpiicc])
    AC_CHECK_PROGS([MPICXX], [mpiicpx mpiicpc])
    AC_CHECK_PROGS([MPIFC], [mpiifx mpiifort])])
  AC_CHECK_PROGS([MPICC], [mpicc])

  dnl Take the rest from the same MPI: /opt/bin/mpicc.mpich goes with /opt/bin/mpiexec.mpich.
  SION_MPI_SIBLING([MPICXX], [mpicxx])
  SION_MPI_SIBLING([MPIFC], [mpif90])
  SION_MPI_SIBLING([MPIEXEC], [mpiexec])
  SION_MPI_WRAPPER_FLAGS([MPICC], [MPI_CFLAGS], [MPI_LIBS])
  SION_MPI_WRAPPER_FLAGS([MPIFC], [MPI_FCFLAGS], [MPI_FCLIBS])

  SION_TRY_LIBRARY([MPI 3], [have_mpi], [$MPI_CFLAGS], [$MPI_LIBS], [mpi.h],
    [MPI_Comm node;
    return MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);])])])

# SION_MPI_SIBLING(VARIABLE, PROGRAM)
m4_define([SION_MPI_SIBLING],
[sion_sibling=`echo "$MPICC" | sed -n 's|mpicc\(@<:@^/@:>@*\)$|$2\1|p'`
AS_IF([test -z "$$1" && command -v "$sion_sibling" >/dev/null], [$1=$sion_sibling])
AC_CHECK_PROGS([$1], [$2])])
