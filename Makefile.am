# One Makefile for the whole tree. Each folder's Local.am adds to the lists below.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/src
AM_CFLAGS = $(CODE_CFLAGS) $(WARNING_CFLAGS) -pthread

bin_PROGRAMS =
bin_SCRIPTS =
dist_bin_SCRIPTS =
noinst_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
include_HEADERS =
noinst_HEADERS =
noinst_DATA =
dist_man_MANS =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
dist_check_SCRIPTS =
TESTS =
TEST_EXTENSIONS = .sh
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = NEWS README.md bootstrap src/packaging/prerequisites.sh doc

include src/Local.am
include src/packaging/Local.am
if TOOLS_VARIANT
include src/packaging/Variant.am
else
include tools/Local.am
include tools/manage/Local.am
include tools/diff/Local.am
include tools/pack/Local.am
include tools/run/Local.am
include tools/partest/Local.am
include tools/python/Local.am
include fortran/Local.am
include examples/Local.am
include bench/Local.am
include tests/Local.am
endif
