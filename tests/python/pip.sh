#!/usr/bin/env bash
# pip installs the package without a compiler or a network, and streams need no NumPy.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

# The first release of the package had SIONlib's number alone, and pip must see this one as later.
version=$SIONLIB_VERSION.$((${PACKAGE_VERSION%.*} * 100 + ${PACKAGE_VERSION#*.}))

install_package
grep '^Generator' installed/sionlib-*.dist-info/WHEEL
grep -qx 'Tag: py3-none-any' "installed/sionlib-$version.dist-info/WHEEL" ||
    fail "the package is not pure Python of version $version"

grep -qx 'License: BSD-3-Clause' installed/sionlib-*.dist-info/METADATA ||
    fail "the package does not name its licence"

PYTHONPATH=installed "$python" - "$top_srcdir/tests/corpus/keyval.sion" <<'END'
import sys
sys.modules["numpy"] = None
import sionlib
with sionlib.open(sys.argv[1]) as container:
    assert container.streams[0].keys() == [1, 2]
    assert not container.arrays
END

mv installed from-folder
installs_the_same() {
    install_from "$1"
    diff -r -x __pycache__ {from-folder,installed}/sionlib || fail "$1 gives another package"
    rm -r installed
}

mkdir -p libsion/tools
cp -R --no-preserve=mode "$top_srcdir/tools/python" libsion/tools
tar czf libsion.tar.gz libsion
installs_the_same "sionlib @ file://$PWD/libsion.tar.gz#subdirectory=tools/python"

command -v git >/dev/null || exit 0
unset "${!GIT_@}" # as a hook of git sets them
git -C libsion init -q
git -C libsion add .
git -C libsion -c user.name=test -c user.email=test@example.org commit -qm package
installs_the_same "git+file://$PWD/libsion#subdirectory=tools/python"
