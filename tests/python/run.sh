#!/usr/bin/env bash
# sionlib.Run in one process. Arguments go to pytest.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

require_modules pytest
use_built_library
run_pytest -W error "$top_srcdir/tests/python/run_alone.py" "$@"
