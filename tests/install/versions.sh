#!/usr/bin/env bash
# Every installed program names libsion's own version, and has a manual page.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

for program in "$prefix"/bin/*; do
    "$program" --version >version
    grep -qE "libsion[ -]${PACKAGE_VERSION//./\\.}\\b" version || fail "$program: $(<version)"
    [[ -f $prefix/share/man/man1/${program##*/}.1 ]] || fail "$program has no manual page"
done
[[ $(sionconfig --version) == "SIONlib Version $SIONLIB_VERSION ("*")" ]] || fail "$(sionconfig --version)"
expect LIBSION_VERSION $((${PACKAGE_VERSION%.*} * 100 + ${PACKAGE_VERSION#*.})) \
    "$(echo LIBSION_VERSION | $CC -E -P -imacros "$prefix/include/sion_const.h" - | xargs)"
grep -qx "libsion $PACKAGE_VERSION" "$prefix/../source/NEWS" || fail "NEWS lacks this version"
