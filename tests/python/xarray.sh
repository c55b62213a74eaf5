#!/usr/bin/env bash
# xarray finds the engine of a package that pip has installed. Arguments go to pytest.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

require_modules pytest numpy xarray dask
install_package
PYTHONPATH=$PWD/installed run_pytest "$top_srcdir/tests/python/installed_xarray.py" "$@"
