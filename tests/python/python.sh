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

# install_package: lets pip put the package into the folder "installed". The packages in
# the folder BUILD_TOOLS, if that is set, come before the installed ones.
install_package() {
    require_modules pip setuptools wheel crc32c
    # pip builds in the source folder, which may be read-only.
    cp -R --no-preserve=mode "$top_srcdir/tools/python" source
    CC=false PYTHONPATH=${BUILD_TOOLS:-} "$python" -m pip install --quiet --no-index \
        --no-build-isolation --no-deps --no-cache-dir --target installed ./source
}

# run_pytest ARGUMENT...
run_pytest() {
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$python" -m pytest -q -p no:cacheprovider \
        --basetemp="$scratch/pytest" "$@"
}
