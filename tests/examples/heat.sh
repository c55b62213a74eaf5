#!/usr/bin/env bash
# Wherever the heat solver is killed, it ends bit for bit as an uninterrupted run does.

# shellcheck source=tests/examples/restart.sh
. "$(dirname "$0")/restart.sh"

falls_back temperature
kill_run in-the-first-checkpoint 0 10 'write *.sion-new'
resumes in-the-first-checkpoint 0 3
kill_run at-the-commit 0 30 'rename *.sion-new'
resumes at-the-commit 20 7
all_end_as_the_whole_run

damage damaged/step-0000000020.sion temperature
cksum damaged/*.sion >before
mpi_run 2 "$program" damaged 40 10 2>log && fail "with no usable checkpoint, the run started afresh"
grep -q 'no usable checkpoint' log || fail "the cause is not named: $(<log)"
cksum damaged/*.sion | cmp - before

require_modules matplotlib
MPLCONFIGDIR=$scratch "$python" "$top_srcdir/examples/heat/plot.py" whole/step-0000000040.sion plate.png
[[ $(head -c 4 plate.png | tail -c 3) == PNG ]] || fail "plot.py made no picture"
