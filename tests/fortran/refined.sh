# shellcheck shell=bash
# The refined example is killed on 4 ranks and loses its newest checkpoint. On 3 and on 7 ranks it
# goes on to the result of an undisturbed run.

# shellcheck source=tests/fortran/compile.sh
. "$(dirname "$0")/compile.sh"
require fortran mpi

compile "$MPIFC" "--mpi --f90" "$top_srcdir/examples/refined/refined.f90"

# shellcheck disable=SC2016 # each rank expands its own
mpi_run 4 sh -c 'echo $$ >>pids && exec ./program killed keep=all 1000000' >log 2>&1 &
job=$!
until [[ -e killed/step-0000000030.sion ]]; do
    kill -0 $job || fail "the job ended by itself: $(<log)"
    sleep 0.02
done
# The launcher ends the other ranks when it misses one, and may be the quicker.
xargs kill -KILL <pids || true
wait $job && fail "the job outlived its kill"

checkpoints=(killed/step-??????????.sion)
newest=${checkpoints[-1]}
step=$((10#${newest//[^0-9]/}))
at=$(grep -aobm 1 particles "$newest" | sed -n '1s/:.*//p')
printf damage | dd of="$newest" bs=1 seek=$((at + 1000)) conv=notrunc status=none

mpi_run 2 ./program undisturbed keep=1 $((step + 15)) >expected
grep -q "^step $((step + 15)): [1-9][0-9]* patches" expected || fail "$(<expected)"
sed -i "s/from step 0/from step $((step - 10))/" expected

for ranks in 3 7; do
    cp -R killed "on$ranks"
    mpi_run $ranks ./program "on$ranks" keep=2 $((step + 15)) >output 2>log || fail "$(<log)"
    diff expected output
    grep -qF "${newest#*/}" log || fail "the damage is not reported: $(<log)"
done
