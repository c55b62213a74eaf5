#!/usr/bin/env bash
# The tutorial's batch script, as it is printed, under a real Slurm of three nodes. Each job must end
# with the same plate as a run that nothing has disturbed. Most of the time goes into waiting for
# Slurm, which looks at time limits twice a minute.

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
    local deadline=$((SECONDS + 120))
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
    job=$(BRAKE=$PWD/brake sbatch --parsable --output=log "${@:2}" heat.sbatch $last ${1:+"$1"})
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

# Six minutes are the least that leave some before the script's signal.
a_run_outlasts_its_time_limits() {
    submit "" --time=6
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

# Nothing is copied to the shared folder before the crash, so only the parity can save the run.
a_run_outlasts_a_node() {
    submit "local=$SLURM_LOCAL,parity,drain=1000,savesignal=USR2" --nodes=2
    job_has ' NodeList=n\[1-2\]' || fail "the job is on other nodes: $(scontrol show job "$job")"
    scancel --signal=USR2 "$job"
    await has_local_checkpoint n1
    goes_on
    ! compgen -G 'long-run/step-*' || fail "the checkpoint has been copied"
    "$SLURM/crash" n2
    await has_resumed 1
    finish 1
}

run_tests a_run_outlasts_its_time_limits a_suspension_and_a_requeue_lose_nothing \
    a_run_outlasts_a_node
