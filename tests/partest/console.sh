#!/bin/bash
# What partest says reaches the terminal as text, and never its files.

# shellcheck source=tests/partest/common.sh
. "$(dirname "$0")/common.sh"

# The launcher would hand on open streams, so the rank closes them itself.
# shellcheck disable=SC2016
mpi_run 1 bash -c 'exec "$0" "$@" <&- >&- 2>&-' "$program" -f x -s 64k -b 16k -T 3 -v -R 0
cmp x.000000 <(letters a 65536)
status=0
# shellcheck disable=SC2016
mpi_run 1 bash -c 'exec "$0" "$@" >&-' "$program" -f x -s 64k -b 16k --json 2>log || status=$?
((status == 1)) || complain "status $status though the results had nowhere to go"
says 1 'ERROR: cannot print the results'

succeeds 1 -T 2 -f $'y\e[m' -X
says 4 'y\\x1b\[m'
says 0 $'\e'
echo 'no HDF5' >$'y\e[m.000000'
is_refused 'y\\x1b\[m' 1 -T "${types[-1]}" -f $'y\e[m' -W 0
says 0 $'\e'
