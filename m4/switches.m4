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
# What recipes written for SIONlib pass. Autoconf refuses --mpi= and the like, so they are
# respelt as --with- switches before it reads the command line.
AC_DEFUN([SION_PACKAGER_SWITCHES],
[m4_divert_text([DEFAULTS],
[for sion_argument
do
  shift
  case $sion_argument in @%:@(
    --mpi=* | --compiler=* | --msa=* | --force-*) sion_argument=--with-${sion_argument@%:@--} ;;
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
    [defaults for CC, CXX and FC: gnu, intel, llvm, pgi, nvhpc, ibm, arm or cray])],
  [AS_CASE([$withval],
    [gnu | gcc], [SION_COMPILERS([gcc], [g++], [gfortran])],
    [intel], [SION_COMPILERS([icx icc], [icpx icpc], [ifx ifort])],
    [llvm | clang], [SION_COMPILERS([clang], [clang++], [flang flang-new gfortran])],
    [pgi | nvhpc], [SION_COMPILERS([nvc pgcc], [nvc++ pgc++], [nvfortran pgfortran])],
    [ibm], [SION_COMPILERS([xlc_r], [xlC_r], [xlf90_r])],
    [arm], [SION_COMPILERS([armclang], [armclang++], [armflang])],
    [cray], [SION_COMPILERS([cc], [CC], [ftn])],
    [AC_MSG_ERROR([unknown compiler "$withval": set CC, CXX and FC instead])])
  AS_IF([test -z "$CC"], [AC_MSG_ERROR([no C compiler of the kind "$with_compiler" in PATH])])])

AC_ARG_ENABLE([python],
  [AS_HELP_STRING([--enable-python], [no effect: pip installs the Python package])])
AC_ARG_ENABLE([debug])
AC_ARG_ENABLE([pthreads])
AC_ARG_WITH([force-64])
AC_ARG_WITH([force-32], [], [AC_MSG_ERROR([--force-32: give the compiler's flag instead, as in CC='gcc -m32'])])
AC_ARG_WITH([msa], [], [AS_CASE([$withval], [no | none], [], [AC_MSG_ERROR([--msa: libsion does not choose
collectors by a machine's modules; leave the switch out, and the word collmsa regroups tasks by their ranks])])])
SION_NOT_PROVIDED([mic], [libsion has no build for the Xeon Phi])
SION_NOT_PROVIDED([sionfwd], [libsion does not provide I/O forwarding through SIONfwd])
SION_NOT_PROVIDED([cuda], [libsion does not take CUDA's buffers, so programs must copy them to the host])])

# SION_NOT_PROVIDED(NAME, REASON)
# Takes --disable-NAME, and refuses --enable-NAME.
AC_DEFUN([SION_NOT_PROVIDED],
[AC_ARG_ENABLE([$1], [],
  [AS_IF([test "$enableval" != no], [AC_MSG_ERROR([--enable-$1: $2; leave the switch out])])])])

# SION_TOOLS_VARIANT
# Comes after the switches of the parts. The variant has only the C interfaces: modules and classes
# could not share a process with those of an ordinary libsion.
AC_DEFUN([SION_TOOLS_VARIANT],
[AC_ARG_ENABLE([tools-variant],
  [AS_HELP_STRING([--enable-tools-variant],
    [build only the libraries for tracing tools, whose names start with lsion])],
  [], [enable_tools_variant=no])
AS_IF([test "$enable_tools_variant" != no],
  [m4_foreach([part], [[fortran], [cxx], [parutils]],
    [AS_IF([test "$enable_[]part" = yes],
      [AC_MSG_ERROR([--enable-]part[: the variant for tracing tools has only the C libraries])])
    enable_[]part=no
  ])
  : "${with_hdf5=no}"
  VARIANT=l
  AC_DEFINE([TOOLS_VARIANT])])
AC_SUBST([VARIANT])
AM_CONDITIONAL([TOOLS_VARIANT], [test -n "$VARIANT"])])

# SION_COMPILERS(C, CXX, FORTRAN)
# Sets each compiler that the user has not set to the first of its names that is in PATH.
m4_define([SION_COMPILERS],
[AC_CHECK_PROGS([CC], [$1])
AC_CHECK_PROGS([CXX], [$2])
AC_CHECK_PROGS([FC], [$3])])
