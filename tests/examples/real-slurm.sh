#!/usr/bin/env bash
# The tutorial's batch script, as it is printed, under a real Slurm of three nodes. Each job must end
# with the same plate as a run that nothing has disturbed. Most of the time goes into waiting for
# time limits, which are at least a minute, and for Slurm to give up a node.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require mpi
[[ ${SION_TEST_FULL:-} ]] || skip "it takes minutes; set SION_TEST_FULL=1"

if [[ -z ${SLURM:-} ]]; then
    read -ra launcher <<<"$MPIEXEC"
    [[ $("${launcher[0]}" --version 2>&1) == *Open*@(MPI|RTE)* ]] ||
        skip "with-slurm starts only the ranks of Open MPI"
    "$top_srcdir/tests/bin/with-slurm" 3 bash "$top_srcdir/tests/examples/real-slurm.sh"
    exit
fi

last=2000
result=$(mpi_run 1 "$top_builddir/examples/heat/heat" whole $last $last)
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # no MPI frees all its memory

# await COMMAND...: until it succeeds.
await() {
    local deadline=$((SECONDS + 240))
    until "$@"; do
        ((SECONDS < deadline)) || fail "gave up waiting for $*: $(cat log; scontrol show job "$job")"
        sleep 0.2
    done
}

# shellcheck disable=SC2317 # await calls these
{
    job_has() { [[ $(scontrol show job "$job") =~ $1 ]]; }
    has_done() { (($(steps) >= $1)); }
    has_resumed() { (($(grep -c '^resuming after' log) >= $1)); }
    has_local_checkpoint() { compgen -G "$SLURM/$1/local/*/step-*.sion" >/dev/null; }
}

# steps: how many the job has computed so far, in all its starts.
steps() { stat -c %s brake; }

goes_on() { await has_done $(($(steps) + 5)); }

# submit WORDS [OPTION...]: the job runs slowly until "finish".
submit() {
    sed -n '/^#!\/bin\/bash/,/^```/p' "$top_srcdir/doc/tutorial.md" | sed '$d' >heat.sbatch
    mkdir -p examples/heat
    ln -s "$top_builddir/tests/examples/doomed_heat" examples/heat/heat
    touch brake log
    rm -rf "$SLURM"/n*/local/sion-*
    mkdir bin # the default limit for a hang is ten minutes
    printf '#!/bin/sh\nexec "%s" --hang=%s "$@"\n' "$top_builddir/tools/sionrun" "${HANG:-15s}" \
        >bin/sionrun
    chmod +x bin/sionrun
    job=$(PATH=$PWD/bin:$PATH BRAKE=$PWD/brake sbatch --parsable --output=log "${@:2}" heat.sbatch $last ${1:+"$1"})
    goes_on
}

# finish RESTARTS
finish() {
    rm brake
    await job_has 'JobState=(COMPLETED|FAILED)'
    if ! job_has "JobState=COMPLETED.*Restarts=$1 " || ! grep -qxF "$result" log; then
        fail "expected \"$result\" after $1 restarts: $(cat log; scontrol show job "$job")"
    fi
}

# resumes_where_it_ended RESTARTS: no step has been lost.
resumes_where_it_ended() {
    local ended resumed
    await has_resumed "$1"
    ended=$(sed -n 's/^step \([0-9]*\):.*/\1/p' log | xargs)
    resumed=$(sed -n 's/^resuming after step \([0-9]*\) .*/\1/p' log | xargs)
    [[ $resumed == "$ended" ]] || fail "it ended at '$ended', and resumed at '$resumed': $(<log)"
}

a_run_outlasts_its_time_limits() {
    submit "" --time=1
    resumes_where_it_ended 1
    resumes_where_it_ended 2
    finish 2
}

a_suspension_and_a_requeue_lose_nothing() {
    submit ""
    scontrol suspend "$job"
    sleep 5
    local before
    before=$(steps)
    sleep 1
    ((before == $(steps))) || fail "the ranks were not suspended"
    scontrol resume "$job"
    goes_on
    job_has 'JobState=RUNNING.*Restarts=0 ' || fail "the suspension has ended the job: $(<log)"

    scontrol requeue "$job"
    resumes_where_it_ended 1
    finish 1
}

# Nothing is copied to the shared folder before the job's end, so only the parity can save the run.
a_run_outlasts_a_hang_a_node_and_a_time_limit() {
    submit "local=$SLURM_LOCAL,parity,drain=1000,every=2s" --nodes=3 --ntasks=6 --time=3
    await has_local_checkpoint n1
    goes_on
    pkill -STOP -n -x heat
    await has_resumed 1
    grep -q 'try 1 hangs' log || fail "no hang was seen: $(<log)"

    goes_on
    ! compgen -G 'long-run/step-*' || fail "a checkpoint has been copied"
    "$SLURM/crash" n3
    await has_resumed 2
    grep -q '^resuming after .* on 4 ranks' log || fail "not on the nodes that are left: $(<log)"
    job_has 'JobState=RUNNING.*Restarts=0 ' || fail "the crash has ended the job: $(<log)"

    "$SLURM/boot" n3
    await has_resumed 3
    [[ $(grep '^resuming after' log | tail -n 1) == "resuming after $(grep -o '^step [0-9]*' log) "* ]] ||
        fail "steps were lost at the time limit: $(<log)"
    finish 1
}

# The job hangs until its time is up, and the next one finds the nodes' disks empty.
the_newest_checkpoint_is_rescued_before_a_requeue() {
    HANG=1h submit "local=$SLURM_LOCAL,drain=1000,every=2s" --nodes=2 --time=3
    await has_local_checkpoint n1
    pkill -STOP -n -x heat
    await job_has 'Restarts=1 '
    rm -r "$SLURM"/n*/local/sion-*
    await has_resumed 1
    finish 1
}

run_tests a_run_outlasts_its_time_limits a_suspension_and_a_requeue_lose_nothing \
    a_run_outlasts_a_hang_a_node_and_a_time_limit the_newest_checkpoint_is_rescued_before_a_requeue
