# The libraries that libsion, its tools and its tests use.

# SION_TRY_LIBRARY(TITLE, RESULT, CFLAGS, LIBS, HEADER, BODY)
# Sets RESULT to yes if a program with this HEADER and BODY links, and to no otherwise.
AC_DEFUN([SION_TRY_LIBRARY],
[AC_MSG_CHECKING([for $1])
sion_saved_CPPFLAGS=$CPPFLAGS sion_saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $3" LIBS="$4 $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([@%:@include <$5>], [$6])], [$2=yes], [$2=no])
CPPFLAGS=$sion_saved_CPPFLAGS LIBS=$sion_saved_LIBS
AC_MSG_RESULT([$$2])])

# SION_LIBRARY(NAME, MODULES, LIBS, HEADER, BODY, [MORE-CFLAGS], [MORE-LIBS])
# Sets have_NAME, NAME_CFLAGS and NAME_LIBS. The flags are the user's, or those of the first of
# the pkg-config MODULES that exists, or else LIBS.
AC_DEFUN([SION_LIBRARY],
[m4_pushdef([NAME], m4_toupper([$1]))dnl
AC_ARG_VAR(NAME[_CFLAGS], [C compiler flags for $1, overriding pkg-config])
AC_ARG_VAR(NAME[_LIBS], [linker flags for $1, overriding pkg-config])
for sion_module in $2; do
  AS_IF([test -z "$NAME[]_LIBS" && ${PKG_CONFIG:-false} --exists $sion_module],
    [: "${NAME[]_CFLAGS:=`$PKG_CONFIG --cflags $sion_module`}"
    NAME[]_LIBS=`$PKG_CONFIG --libs $sion_module`])
done
: "${NAME[]_LIBS:=$3}"
SION_TRY_LIBRARY([$1], [have_$1], [$NAME[]_CFLAGS $6], [$NAME[]_LIBS $7], [$4], [$5])
AS_IF([test $have_$1 = no], [NAME[]_CFLAGS= NAME[]_LIBS=])
m4_popdef([NAME])])

# SION_OPTIONAL(NAME, PURPOSE, PROBE)
# Declares --with-NAME, settles with_NAME, and defines the conditional WITH_NAME and the macro
# HAVE_NAME. PROBE sets have_NAME.
AC_DEFUN([SION_OPTIONAL],
[AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1], [use $1 for $2 (default: if found)])],
  [], [with_$1=auto])
have_$1=no
AS_IF([test "$with_$1" != no], [$3])
AS_CASE([$with_$1,$have_$1],
  [*,yes], [AC_DEFINE(m4_toupper([HAVE_$1]))],
  [no,* | auto,*], [],
  [AC_MSG_ERROR([--with-$1 was given, but no usable $1 was found; see config.log])])
AC_SUBST([with_$1], [$have_$1])
AM_CONDITIONAL(m4_toupper([WITH_$1]), [test $with_$1 = yes])])

AC_DEFUN([SION_LIBRARIES],
[SION_LIBRARY([isal], [libisal], [-lisal], [isa-l/crc.h], [return (int)crc32_iscsi(0, 0, 0);])
AS_IF([test $have_isal = no], [AC_MSG_ERROR([ISA-L is required (Debian: libisal-dev)])])

SION_OPTIONAL([blosc], [compressed arrays],
  [SION_LIBRARY([blosc], [blosc], [-lblosc], [blosc.h], [return blosc_cbuffer_validate(0, 0, 0);])])

dnl Parallel HDF5 must be built on the MPI in use, and Debian has one for each.
AS_CASE([$MPI_LIBS], [*mpich*], [sion_hdf5_module=hdf5-mpich], [sion_hdf5_module=hdf5-openmpi])
SION_OPTIONAL([hdf5], [sion2h5 and partest],
  [AS_IF([test $have_mpi = yes],
    [SION_LIBRARY([hdf5], [$sion_hdf5_module hdf5], [-lhdf5], [hdf5.h],
      [return H5Pset_fapl_mpio(0, MPI_COMM_WORLD, MPI_INFO_NULL);], [$MPI_CFLAGS], [$MPI_LIBS])])
  SION_CHECK_HDF5_MPI])

SION_LIBRARY([cunit], [cunit], [-lcunit], [CUnit/Basic.h], [return CU_initialize_registry();])
AS_IF([test $have_cunit = no], [AC_MSG_WARN(["make check" needs CUnit (Debian: libcunit1-dev)])])])

# SION_CHECK_HDF5_MPI
# An HDF5 that names another MPI's library still links, and then crashes.
m4_define([SION_CHECK_HDF5_MPI],
[AS_CASE([$have_hdf5,$MPI_LIBS,$HDF5_LIBS], [yes,*mpich*,*openmpi* | yes,*openmpi*,*mpich*],
  [AC_MSG_NOTICE([this HDF5 was built for another MPI])
  have_hdf5=no HDF5_CFLAGS= HDF5_LIBS=])])
