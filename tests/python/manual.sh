#!/usr/bin/env bash
# The listings of doc/python.md run, one after the other, and do what it says.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

use_built_library
require_mpi4py
require_modules h5py
install_package # for the engine of xarray
mpi_run 2 "$top_builddir/examples/atoms/atoms" drop 1 1
PYTHONPATH=$PWD/installed mpi_run 1 "$python" "$top_srcdir/tests/python/manual.py" \
    "$top_srcdir/doc/python.md"
