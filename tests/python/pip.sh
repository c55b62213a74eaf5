#!/usr/bin/env bash
# pip installs the package without a compiler or a network, and streams need no NumPy.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

require_modules pip setuptools wheel crc32c
# pip builds in the source folder, which may be read-only.
cp -R --no-preserve=mode "$top_srcdir/tools/python" source
CC=false "$python" -m pip install --quiet --no-index --no-build-isolation --no-deps \
    --no-cache-dir --target installed ./source
grep -qx 'Tag: py3-none-any' "installed/sionlib-$PACKAGE_VERSION.dist-info/WHEEL" ||
    fail "the package is not pure Python of version $PACKAGE_VERSION"

PYTHONPATH=installed "$python" - "$top_srcdir/tests/corpus/keyval.sion" <<'END'
import sys
sys.modules["numpy"] = None
import sionlib
with sionlib.open(sys.argv[1]) as container:
    assert container.streams[0].keys() == [1, 2]
    assert not container.arrays
END
