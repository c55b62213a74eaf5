# shellcheck shell=bash
# Sourced in an empty folder, with libsion and its Python package installed. Runs the programs of
# $top_srcdir/README.md by its own commands, and checks the result.

# listing LANGUAGE FIRST_LINE
listing() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/p" "${top_srcdir:?}/README.md" | sed -n "/^$2/,/^\`\`\`/p" | sed '/^```/d'
}

listing c '#include <mpi.h>' >count.c
listing fortran module >count.f90
listing python import >count.py
eval "$(listing sh mpicc)"
python3 -c 'import sionlib
series = sionlib.Series("run")
assert series.steps[-1] == 300 and (series.open().arrays["u"][...] == 300).all()'
