#!/usr/bin/env bash
# The libraries define every function that the headers declare, and show no internal name.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

defined() {
    nm --defined-only --extern-only "$@" | awk 'NF == 3 && $2 != "A" { print $3 }' | sort -u
}

# declarations INTERFACE: the functions in this interface's headers.
declarations() {
    local headers=("$prefix/include/sion_$1.h")
    [[ $1 != ser ]] || headers=("$prefix"/include/sion_{common,serial,generic,debug,array,series,state}.h)
    sed -n '/^typedef/d; s/^[a-zA-Z_][a-zA-Z0-9_ ]*[ *]\(_\?sion_[a-zA-Z0-9_]*\)(.*/\1/p' "${headers[@]}" | sort -u
}

defined "$prefix"/lib/libsion-static.a >static
expect "internal names in the archive" "" \
    "$(grep -vE '^(_?sion_|fsion_|__sion_|_QMsion_|_QM__fortran_|_QQcl)' static)"

for interface in "${interfaces[@]}"; do
    declarations "$interface" >declared
    [[ -s declared ]] || fail "found no declarations for $interface"
    expect "missing from the archive" "" "$(comm -23 declared static)"

    library=$prefix/lib/libsion-$interface.so
    [[ $(readelf -d "$library") == *"soname: [libsion-$interface.so.1]"* ]] ||
        fail "$library has no versioned name"
    defined -D --with-symbol-versions "$library" >shared
    expect "internal names in $library" "" \
        "$(grep -vE '^(_sion_private_.*@@SION_PRIVATE|_?sion_.*@@(SION_1\.7|LIBSION_1\.[12]))$' shared)"
    expect "private names with the public version" "" "$(grep '_private_.*@@SION_1' shared)"
    expect "missing from $library" "" "$(sed 's/@.*//' shared | sort | comm -23 declared -)"
done

if grep -E 'mpi|omp|hdf5' <(needs "$prefix/lib/libsion-ser.so" | grep -v /); then
    fail "the serial library depends on MPI, OpenMP or HDF5"
fi
