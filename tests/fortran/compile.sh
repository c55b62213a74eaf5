# shellcheck shell=bash
# Sourced by the tests that build programs against the installation.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
use_installation
sources=$top_srcdir/tests/fortran

# compile COMPILER SIONCONFIG-FLAGS ARGUMENT...: builds ./program, with no warning allowed.
compile() {
    local compiler kind cflags libs
    read -ra compiler <<<"$1"
    read -ra kind <<<"$2"
    read -ra cflags <<<"$(sionconfig "${kind[@]}" --cflags)"
    read -ra libs <<<"$(sionconfig "${kind[@]}" --libs)"
    # flang has no -Wall, and warns of that.
    [[ $("${compiler[@]}" --version) == *flang* ]] || cflags+=(-Wall)
    "${compiler[@]}" -O1 -Werror "${cflags[@]}" "${@:3}" "${libs[@]}" -o program
}

# compile_test COMPILER SIONCONFIG-FLAGS FILE [FLAG...]: the same for a Fortran test program.
compile_test() {
    compile "$1" "$2" "${@:4}" "$sources/checks.f90" "$sources/$3"
}
