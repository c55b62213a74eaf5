# The switches of configure.

# SION_SWITCH(NAME, WHAT)
# Declares --disable-NAME for a part that is otherwise built when it can be.
AC_DEFUN([SION_SWITCH],
[AC_ARG_ENABLE([$1], [AS_HELP_STRING([--disable-$1], [do not build $2])],
  [], [enable_$1=auto])])

# SION_DECIDE(NAME, POSSIBLE, NEED)
# Settles enable_NAME to yes or no and defines the conditional WITH_NAME. A part that was asked
# for by name is never dropped in silence.
AC_DEFUN([SION_DECIDE],
[AS_CASE([$enable_$1,$2],
  [no,* | auto,no], [enable_$1=no],
  [*,yes], [enable_$1=yes],
  [AC_MSG_ERROR([--enable-$1 needs $3])])
AC_SUBST([enable_$1])
AM_CONDITIONAL(m4_toupper([WITH_$1]), [test $enable_$1 = yes])])

# SION_PACKAGER_SWITCHES
# What recipes written for SIONlib pass. Autoconf refuses --mpi= and --compiler=, so they are
# respelt as --with- switches before it reads the command line.
AC_DEFUN([SION_PACKAGER_SWITCHES],
[m4_divert_text([DEFAULTS],
[for sion_argument
do
  shift
  case $sion_argument in @%:@(
    --mpi=* | --compiler=*) sion_argument=--with-${sion_argument@%:@--} ;;
  esac
  set x "$[@]" "$sion_argument"
  shift
done])

AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--mpi=NAME],
    [the kind of MPI; for intel and intel2, prefer Intel's compiler wrappers])],
  [AS_CASE([$withval], [no], [enable_mpi=no], [: "${enable_mpi=yes}"])])

AC_ARG_WITH([compiler],
  [AS_HELP_STRING([--compiler=NAME],
    [defaults for CC, CXX and FC: gnu, intel, llvm, pgi, nvhpc, ibm or cray])],
  [AS_CASE([$withval],
    [gnu | gcc], [SION_COMPILERS([gcc], [g++], [gfortran])],
    [intel], [SION_COMPILERS([icx icc], [icpx icpc], [ifx ifort])],
    [llvm | clang], [SION_COMPILERS([clang], [clang++], [flang flang-new gfortran])],
    [pgi | nvhpc], [SION_COMPILERS([nvc pgcc], [nvc++ pgc++], [nvfortran pgfortran])],
    [ibm], [SION_COMPILERS([xlc_r], [xlC_r], [xlf90_r])],
    [cray], [SION_COMPILERS([cc], [CC], [ftn])],
    [AC_MSG_ERROR([unknown compiler "$withval": set CC, CXX and FC instead])])
  AS_IF([test -z "$CC"], [AC_MSG_ERROR([no C compiler of the kind "$with_compiler" in PATH])])])

AC_ARG_ENABLE([mic], [AS_HELP_STRING([--disable-mic], [no effect: there is no Xeon Phi build])])
AC_ARG_ENABLE([python],
  [AS_HELP_STRING([--enable-python], [no effect: pip installs the Python reader])])])

# SION_COMPILERS(C, CXX, FORTRAN)
# Sets each compiler that the user has not set to the first of its names that is in PATH.
m4_define([SION_COMPILERS],
[AC_CHECK_PROGS([CC], [$1])
AC_CHECK_PROGS([CXX], [$2])
AC_CHECK_PROGS([FC], [$3])])
