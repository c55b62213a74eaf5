#!/usr/bin/env bash
# Runs the test_*.py of this folder. Arguments go to pytest.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

require_modules pytest crc32c numpy
export built_blosc
run_pytest -W error "$top_srcdir/tests/python" "$@"
