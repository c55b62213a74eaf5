#!/usr/bin/env bash
# What ./bootstrap demo shows: the heat solver loses a rank and then its newest checkpoint, and
# still ends with the right plate. Start it in the build folder; it works in a temporary one.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../tests/common.sh"
require mpi

say() {
    printf '\n== %s\n' "$*"
}

# Each rank reports a failed read. Rank 0's warning says the same, and is enough here.
heat() {
    echo "\$ mpiexec -n $1 heat $2 100 20"
    mpi_run "$1" "$top_builddir/examples/heat/heat" "$2" 100 20 >"$2.log" 2>&1 || fail "$(<"$2.log")"
    grep -v '^SION_ERROR_RETURN' "$2.log"
}

say "For comparison, 100 steps in peace, with a checkpoint every 20"
heat 4 whole

# doomed_heat is the same program, linked with a hook that sends the signal at the right moment.
say "The same again, but rank 2 is killed while it writes step 80"
KILL_RANK=2 KILL_STEP=80 KILL_AT='write *.sion-new' \
    mpi_run 4 "$top_builddir/tests/examples/doomed_heat" plate 100 20 >killed.log 2>&1 || true
grep -q '^killed as planned' killed.log || fail "the run was not killed: $(<killed.log)"
echo '$ ls plate'
ls plate

say "Then a few bytes of the newest checkpoint, step 60, are overwritten"
newest=plate/step-0000000060.sion
name_at=$(grep -aboF temperature $newest | awk -F: 'NR == 1 { print $1 }')
printf damage | dd of=$newest bs=1 seek=$((name_at + 1000)) conv=notrunc status=none
cp -R plate copy

say "A restart on 3 ranks notices, and falls back to step 40"
heat 3 plate
say "So does one on 7 ranks, from a copy of the damaged folder"
heat 7 copy

for run in plate copy; do
    grep -qxF "$(grep '^step 100' whole.log)" $run.log || fail "$run ends with another checksum"
done
say "All three runs end with the same checksum"
