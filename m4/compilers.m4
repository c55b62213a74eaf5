# What the compilers and the linker can do.

# SION_CC_FLAGS(VARIABLE, FLAGS, [MODE])
# Substitutes VARIABLE with those of FLAGS that the C compiler takes when it links with MODE.
AC_DEFUN([SION_CC_FLAGS],
[$1=
echo 'int main(void) { return 0; }' >conftest.c
for sion_flag in $2; do
  AC_MSG_CHECKING([whether $CC takes $sion_flag])
  AS_IF([AC_RUN_LOG([$CC $CFLAGS $3 $sion_flag -o conftest.out conftest.c >&2])],
    [AC_MSG_RESULT([yes])
    $1="$$1 $sion_flag"],
    [AC_MSG_RESULT([no])])
done
rm -f conftest.*
AC_SUBST([$1])])

# SION_COMPILER_WORKS(LANGUAGE, COMPILER, RESULT)
# Sets RESULT to yes or no. COMPILER becomes "no" if it is of no use, which libtool understands.
AC_DEFUN([SION_COMPILER_WORKS],
[AC_LANG_PUSH([$1])
AC_MSG_CHECKING([whether $1 programs link])
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [$3=yes], [$3=no $2=no])
AC_MSG_RESULT([$$3])
AC_LANG_POP([$1])])

# SION_FORTRAN_DESCRIPTORS
# Which of fortran/argument_*.c reads the Fortran compiler's descriptions of arrays. The module sion
# needs one that does, and without it the other modules check no buffer.
AC_DEFUN([SION_FORTRAN_DESCRIPTORS],
[AC_CACHE_CHECK([whose array descriptors the Fortran compiler has], [sion_cv_fc_descriptors],
  [AS_CASE([`$FC --version 2>&1 | sed 1q`],
    [['GNU Fortran ('*') '1[2-9].* | 'GNU Fortran ('*') '[2-9][0-9].*]],
    [sion_cv_fc_descriptors=gfortran],
    [[*flang*' version '19.* | *flang*' version '[2-9][0-9].*]], [sion_cv_fc_descriptors=flang],
    [sion_cv_fc_descriptors=other])])
AS_IF([test $enable_fortran = yes && test $sion_cv_fc_descriptors != other],
  [have_module_sion=yes], [have_module_sion=no])
AC_SUBST([have_module_sion])
AM_CONDITIONAL([WITH_MODULE_SION], [test $have_module_sion = yes])
AM_CONDITIONAL([FC_IS_GFORTRAN], [test $sion_cv_fc_descriptors = gfortran])
AM_CONDITIONAL([FC_IS_FLANG], [test $sion_cv_fc_descriptors = flang])])

# SION_OPENMP
# Sets have_openmp, OPENMP_CFLAGS and OPENMP_FCFLAGS.
AC_DEFUN([SION_OPENMP],
[AC_OPENMP
AS_CASE([$ac_cv_prog_c_openmp], ['' | unsupported], [have_openmp=no], [have_openmp=yes])
AS_IF([test $have_fc = yes], [AC_LANG_PUSH([Fortran]) AC_OPENMP AC_LANG_POP([Fortran])])])

# SION_TRUST_ONLY_SYSTEM_LIBDIRS
# Libtool gives no run path for a folder in ld.so.conf, such as /usr/local/lib, where a library
# is not found until root runs ldconfig. Leave it only the folders that the loader always searches.
AC_DEFUN([SION_TRUST_ONLY_SYSTEM_LIBDIRS],
[: "${LT_SYS_LIBRARY_PATH=/lib:/lib64:/usr/lib:/usr/lib64:/usr/lib/`$CC -dumpmachine`}"])

# SION_SEALING
# The tools that turn a library into one object with only its public names left global.
# That object must hold machine code even under -flto, or objcopy could not hide anything.
AC_DEFUN([SION_SEALING],
[AC_ARG_VAR([OBJCOPY], [objcopy of GNU binutils or LLVM])
AC_CHECK_TOOLS([OBJCOPY], [objcopy llvm-objcopy])
AS_IF([test -z "$OBJCOPY"], [AC_MSG_ERROR([objcopy is required (Debian: binutils)])])
SION_CC_FLAGS([PARTIAL_LDFLAGS],
  [-flinker-output=nolto-rel -fno-sanitize-link-runtime -Wl,--force-group-allocation],
  [-r -nostdlib])])
