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

# use_built_library: lets sionlib.Run find the libraries of the build under test.
use_built_library() {
    [[ $CFLAGS != *-fsanitize=* ]] || skip "Python cannot load a library that has sanitizers"
    [[ -e $top_builddir/.libs/libsion-ser.so.1 ]] || skip "built without shared libraries"
    require_modules crc32c numpy
    mkdir "$scratch/bin"
    sed "s|^libdir=.*|libdir='$top_builddir/.libs'|" "$top_builddir/tools/sionconfig" \
        >"$scratch/bin/sionconfig"
    chmod +x "$scratch/bin/sionconfig"
    PATH=$scratch/bin:$PATH
}

# require_mpi4py: after use_built_library. Skips the test unless mpi4py has the build's MPI.
require_mpi4py() {
    local module ours
    require mpi
    require_modules mpi4py
    module=$("$python" -c 'import importlib.util as it; print(it.find_spec("mpi4py.MPI").origin)')
    ours=$(ldd "$top_builddir/.libs/libsion-mpi.so.1" | awk '$1 ~ /^libmpi(ch)?\.so/ { print $1 }')
    [[ $(ldd "$module") == *"$ours"* ]] || skip "mpi4py does not use $ours"
}

# install_from SOURCE: lets pip put the package into the folder "installed". The packages in
# the folder BUILD_TOOLS, if that is set, come before the installed ones.
install_from() {
    require_modules pip setuptools wheel crc32c
    CC=false PYTHONPATH=${BUILD_TOOLS:-} "$python" -m pip install --quiet --no-index \
        --no-build-isolation --no-deps --no-cache-dir --target installed "$1"
}

install_package() {
    # pip builds in the source folder, which may be read-only.
    cp -R --no-preserve=mode "$top_srcdir/tools/python" source
    install_from ./source
}

# run_pytest ARGUMENT...
run_pytest() {
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "$python" -m pytest -q -p no:cacheprovider \
        --basetemp="$scratch/pytest" "$@"
}
