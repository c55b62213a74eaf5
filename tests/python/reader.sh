#!/usr/bin/env bash
# Runs the test_*.py of this folder. Arguments go to pytest.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

require_modules pytest crc32c numpy
export built_blosc
PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$python" -m pytest -q -p no:cacheprovider -W error \
    --basetemp="$scratch/pytest" "$top_srcdir/tests/python" "$@"
