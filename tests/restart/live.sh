#!/bin/bash
# Reading with `live` beside a writer.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/../tools/helpers.sh"

cd "$scratch"
timeout 300 "$top_builddir/tests/restart/live" "$([[ ${SION_TEST_FULL:-} ]] && echo 30 || echo 2)"

# The copies on disk protect the committed container, and not the one that is described.
printf data >data
pack c.sion bw,buddy 2 512 512 0=data 1=data
pack c.sion bw,atomic,die 2 512 512 0=data 1=data
same "$(siondump c.sion | grep -c 'redundancy file')" 2
same "$(siondump --live c.sion | grep -o -e 'redundancy file' -e unclosed)" unclosed
