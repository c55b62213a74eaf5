AC_PREREQ([2.69])
AC_INIT([libsion], [1.2])
AC_CONFIG_SRCDIR([include/sion.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

dnl The release of SIONlib that libsion stands in for. Clients' builds ask for this one.
AC_SUBST([SIONLIB_VERSION], [1.7.6])

SION_PACKAGER_SWITCHES
SION_SWITCH([mpi], [the MPI interface])
SION_SWITCH([omp], [the OpenMP interface])
SION_SWITCH([ompi], [the hybrid MPI and OpenMP interface])
SION_SWITCH([fortran], [the Fortran interfaces])
SION_SWITCH([cxx], [the C++ interface])
SION_SWITCH([parutils], [the parallel benchmarks])
SION_TOOLS_VARIANT

AC_PROG_CC
AS_IF([test "$enable_cxx" = no], [CXX=false])
AC_PROG_CXX
SION_COMPILER_WORKS([C++], [CXX], [have_cxx])
AS_IF([test "$enable_fortran" = no], [FC=false])
AC_PROG_FC
SION_COMPILER_WORKS([Fortran], [FC], [have_fc])
AM_PROG_AR
SION_TRUST_ONLY_SYSTEM_LIBDIRS
dnl Libtool's own archives would show internal names to the tools, so those link the shared ones.
AS_IF([test "$enable_shared" = no], [AC_MSG_WARN([shared libraries are always built])])
enable_shared=yes
LT_INIT([pic-only disable-static])
SION_SEALING
PKG_PROG_PKG_CONFIG

AC_DEFINE([_GNU_SOURCE])
AC_DEFINE([_FILE_OFFSET_BITS], [64])
SION_CC_FLAGS([WARNING_CFLAGS], [-Wall -Wextra])
SION_CC_FLAGS([CODE_CFLAGS], [-std=gnu11 -fno-semantic-interposition])

SION_MPI
SION_OPENMP
SION_LIBRARIES

SION_DECIDE([mpi], [$have_mpi], [MPI 3 (set MPICC)])
SION_DECIDE([omp], [$have_openmp], [a compiler with OpenMP])
AS_IF([test $enable_mpi$enable_omp = yesyes], [have_hybrid=yes], [have_hybrid=no])
SION_DECIDE([ompi], [$have_hybrid], [the MPI and OpenMP interfaces])
SION_DECIDE([fortran], [$have_fc], [a Fortran compiler (set FC)])
SION_FORTRAN_DESCRIPTORS
SION_DECIDE([cxx], [$have_cxx], [a C++ compiler (set CXX)])
SION_DECIDE([parutils], [$enable_mpi], [the MPI interface])

dnl Programs that pkg-config links should run wherever the libraries were installed.
AS_CASE([$prefix], [/usr | /], [], [PC_RUN_PATH='-Wl,-rpath,${libdir}'])
AC_SUBST([PC_RUN_PATH])

AC_CONFIG_FILES([tools/sionconfig], [chmod +x tools/sionconfig])
AC_CONFIG_FILES([Makefile tests/config.sh
  src/packaging/sion-ser.pc src/packaging/sion-mpi.pc
  src/packaging/sion-omp.pc src/packaging/sion-ompi.pc
  src/packaging/SIONlibConfig.cmake src/packaging/SIONlibConfigVersion.cmake])
AC_OUTPUT

AC_MSG_NOTICE([$PACKAGE_STRING will be installed in $prefix
  Variant for tracing tools: $enable_tools_variant
  MPI: $enable_mpi, OpenMP: $enable_omp, hybrid: $enable_ompi, benchmarks: $enable_parutils
  Fortran: $enable_fortran, C++: $enable_cxx, Blosc: $with_blosc, HDF5: $with_hdf5])
