#!/usr/bin/env bash
# pip installs the package without a compiler or a network, and streams need no NumPy.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

install_package
grep '^Generator' installed/sionlib-*.dist-info/WHEEL
grep -qx 'Tag: py3-none-any' "installed/sionlib-$PACKAGE_VERSION.dist-info/WHEEL" ||
    fail "the package is not pure Python of version $PACKAGE_VERSION"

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
