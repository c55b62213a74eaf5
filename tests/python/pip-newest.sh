#!/usr/bin/env bash
# pip.sh again, with the newest setuptools of pip's package index in place of the installed one.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

[[ -n ${SION_TEST_FULL:-} ]] || skip "this needs a package index, and runs only with SION_TEST_FULL=1"
require_modules pip
"$python" -m pip install --quiet --retries 1 --timeout 30 --no-cache-dir --target newest \
    setuptools wheel packaging || skip "pip's package index does not give setuptools"
ls -d newest/setuptools-*
BUILD_TOOLS=$PWD/newest bash "$top_srcdir/tests/python/pip.sh"
