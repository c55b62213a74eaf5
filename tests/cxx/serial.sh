#!/usr/bin/env bash
# sion::Series in one process.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require cxx

"$top_builddir/tests/cxx/serial"
