#!/usr/bin/env bash
# Killed on 4 ranks, the wave example ends on 3 and on 7 bit for bit as an uninterrupted run does.

# shellcheck source=tests/python/python.sh
. "$(dirname "$0")/python.sh"

use_built_library
require_mpi4py
wave=$top_srcdir/examples/wave/wave.py

mpi_run 1 "$python" "$wave" whole 40 10 >whole.log

# Rank 2 dies in the checkpoint of step 30, after it has written its part.
cat >doomed.py <<'END'
import os, runpy, signal, sys
wave = runpy.run_path(sys.argv[1])
state = wave["Drum"].state

def state_then_death(drum, io):
    state(drum, io)
    if wave["comm"].rank == 2 and drum.time == 30 * wave["COURANT"]:
        print("killed as planned", flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

wave["Drum"].state = state_then_death
wave["solve"]("killed", 40, 10)
END
mpi_run 4 "$python" doomed.py "$wave" >log 2>&1 && fail "the run was not killed"
grep -q '^killed as planned' log || fail "the run died of something else: $(<log)"

for ranks in 3 7; do
    cp -R killed on-$ranks
    mpi_run $ranks "$python" "$wave" on-$ranks 40 10 >log
    diff log <(echo "resuming after step 20 on $ranks ranks" && cat whole.log)
    "$top_builddir/tools/siondiff" {whole,on-$ranks}/step-0000000040.sion
done

"$python" - <<'END'
import sionlib
with sionlib.Series("whole").open() as checkpoint:
    row = checkpoint.arrays["height"][40]
assert abs(row.argmax() - 50) in range(20, 27), "the crest has not gone 20 cells"
END
