#!/usr/bin/env bash
# sionconfig prints what its manual page says.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

# prints EXPECTED FLAG...: that and nothing else, on either stream.
prints() {
    local output
    output=$(sionconfig "${@:2}" 2>&1) || fail "sionconfig ${*:2} failed"
    expect "sionconfig ${*:2}" "$1" "$output"
}

# links NAMES FLAG...
links() {
    local names
    read -ra names <<<"$1"
    prints "-L$prefix/lib $(printf -- '-lsion%s_64 ' "${names[@]}")-lsioncom_64_lock_none" \
        --libs "${@:2}"
}

# exits STATUS FLAG...
exits() {
    local status=0
    sionconfig "${@:2}" >output 2>&1 || status=$?
    expect "status of sionconfig ${*:2}" "$1" $status
    [[ -s output ]] || fail "sionconfig ${*:2} says nothing"
}

c_flags="-I$prefix/include -D_SION_LINUX"
prints "$c_flags" --cflags
prints "$c_flags" --cflags --gen --cxx
prints "$c_flags -DSION_MPI" -mpi -cflags
prints "$c_flags -DSION_OMP" --cflags --omp
prints "$c_flags -DSION_OMPI" --libs --mpi --f90 --ompi --c --cflags
prints "$c_flags" --cflags --foobar '%s *' '' - -- --be --fe --gcc --32 -64
for language in --f77 --f90 --fortran --for -f; do
    prints "-I$prefix/include -I$prefix/include/mod_64" --cflags --mpi $language
done
prints "$prefix" --path
prints "" --mpi

links "ser com"
links "ser com" --mpi --sequential
links "com" --common --f90
links "gen com" -g
links "omp gen ser com" --omp
links "mpi gen ser com" -mpi -be -64
links "ompi gen ser com" --ompi
links "ser_f77 ser com" --f77
links "ser_f90 omp gen ser com" --omp --fortran
links "mpi_cxx ser_cxx ompi gen ser com" --ompi --cxx
links "mpi_for ser_for mpi_f77 ser_f77 mpi gen ser com" --mpi --for
prints "-L$prefix/lib -lsiongen_64 -lsioncom_64 -lsioncom_64_lock_pthreads" \
    --gen --threadsafe --libs

for flag in -V -v --version; do
    prints "$("$prefix/bin/sionversion")" $flag
done
exits 0 --help
exits 0 -h
exits 1
exits 42 --mic --libs
