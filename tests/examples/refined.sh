#!/usr/bin/env bash
# The Fortran solver is killed on 4 ranks and loses its newest checkpoint. On 3 and on 7 ranks it
# goes on to the digests of an uninterrupted run.

grep -qx built_module_sion=yes "${top_builddir:-.}/tests/config.sh" || exit 77

# shellcheck source=tests/examples/restart.sh
. "$(dirname "$0")/restart.sh"

grep -q '^step 40: [1-9][0-9]* patches' whole.log || fail "nothing was refined: $(<whole.log)"
falls_back base
