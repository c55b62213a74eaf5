# shellcheck shell=bash
# Sourced, in place of common.sh, by the tests that use Python. PYTHON3 names the interpreter.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

python=${PYTHON3:-/usr/bin/python3}
export PYTHONPATH=$top_srcdir/tools/python PYTHONDONTWRITEBYTECODE=1

# require_modules MODULE...: skips the test unless Python has them all.
require_modules() {
    "$python" -c 'import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' "$@" ||
        skip "$python lacks one of: $*"
}
