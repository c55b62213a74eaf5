#!/usr/bin/env bash
# Wherever the heat solver is killed, it ends bit for bit as an uninterrupted run does.

# shellcheck source=tests/examples/restart.sh
. "$(dirname "$0")/restart.sh"

survives before-any-checkpoint 0 0 10 'write *-history.sion'
survives in-the-history 20 0 30 'write *-history.sion'
survives in-a-checkpoint 10 2 20 'write *.sion-new'
survives at-the-commit 20 0 30 'rename *.sion-new'
all_end_as_the_whole_run

cp whole-history.sion history-before
truncate --size=-1 whole.sion
mpi_run 2 "$program" whole 50 10 2>log && fail "a damaged checkpoint was passed over"
grep -q 'whole.sion.*damaged' log || fail "the damage is not named: $(cat log)"
cmp whole-history.sion history-before

require_modules matplotlib
MPLCONFIGDIR=$scratch "$python" "$top_srcdir/examples/heat/plot.py" "${restarted[0]}.sion" plate.png
[[ $(head -c 4 plate.png | tail -c 3) == PNG ]] || fail "plot.py made no picture"
