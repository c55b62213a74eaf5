#!/usr/bin/env bash
# The compile commands that the examples show work as they are written.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require mpi
use_installation

declare -A compilers=([cc]=$CC [mpicc]=$MPICC [mpicxx]=$MPICXX [gfortran]=$FC [mpif90]=$MPIFC)

# try_commands FILE: runs each line of FILE that calls a compiler, in the folder of FILE.
try_commands() {
    local name arguments tried=0
    while read -r name arguments; do
        [[ $name == *cc || $name == *cxx ]] || built fortran || continue
        (cd "$(dirname "$1")" && eval "${compilers[$name]} $arguments") ||
            fail "$1 shows a command that fails: $name $arguments"
        tried=$((tried + 1))
    done < <(sed -En 's/^[ *]*((cc|mpicc|mpicxx|gfortran|mpif90) .*sionconfig.*)/\1/p' "$1")
    ((tried > 0)) || fail "$1 shows no command"
}

cp -R "$top_srcdir/examples" .
chmod -R u+w .
grep -rl sionconfig examples --include='*.c' --include='*.f90' --include='*.md' >files
! built cxx || grep -rl sionconfig examples --include='*.cpp' >>files
while read -r file; do
    try_commands "$file"
done <files
