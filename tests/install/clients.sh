# shellcheck shell=bash
# Sourced by the tests of the installed tree: builds and runs the clients in this folder.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
use_installation

clients=$top_srcdir/tests/install
interfaces=(ser)
for interface in mpi omp ompi; do
    if built $interface; then
        interfaces+=("$interface")
    fi
done

# expect WHAT EXPECTED ACTUAL
expect() {
    [[ $3 == "$2" ]] || fail "$1: expected '$2', got '$3'"
}

# compiler INTERFACE LANGUAGE: the command that a user of this interface has for c or c++.
compiler() {
    case $1,$2 in
    *mpi,c) echo "$MPICC" ;;
    *mpi,c++) echo "$MPICXX" ;;
    *,c) echo "$CC" ;;
    *,c++) echo "$CXX" ;;
    esac
    [[ $1 != omp* ]] || echo "$OPENMP_CFLAGS"
}

# run_client INTERFACE PROGRAM: checks what the program writes and reads back.
run_client() {
    local launcher=()
    case $1 in
    mpi) launcher=(mpi_run 2) ;;
    ompi) launcher=(mpi_run 1) ;;
    esac
    rm -f client.sion
    "${launcher[@]}" "$2" >client.out || fail "$2 ($1) failed"
    expect "$2 ($1)" "0 1" "$(<client.out)"
}

# needs FILE: the shared libraries and run paths that FILE names.
needs() {
    readelf -d "$1" | sed -n 's/.*(\(NEEDED\|RPATH\|RUNPATH\)).*\[\(.*\)\]/\2/p'
}

# try_client INTERFACE LANGUAGE CFLAGS LIBS: the client builds with these flags, and runs with
# no shared libsion.
try_client() {
    # shellcheck disable=SC2046,SC2086 # flags are lists of words
    $(compiler "$1" "$2") $3 -x "$2" "$clients/$1.c" -x none $4 -o client ||
        fail "$1.c does not build with: $3 $4"
    [[ $(needs client) != *libsion* ]] || fail "$4 links a shared libsion"
    run_client "$1" ./client
}
