#!/usr/bin/env bash
# sionrun with a job of one process. Scripts stand in for Slurm's commands.

# shellcheck source=tests/run/common.sh
. "$(dirname "$0")/common.sh"

it_goes_on_after_crashes_that_leave_something_new() {
    ends 0 --tries=2 run -- "$solver" steps=2 12 crash@3 crash@5 crash@0 crash@7 crash@9 ok
    went_on_from 0 2 4 6 8
    tells "try 1 has failed, with signal 9 (Killed); it has committed step 2"
    tells "try 3 has failed, with signal 9 (Killed); it has committed nothing new"
    tells "the run is finished"
    ends 0 run -- "$solver" steps=2 12 ok
    ends 0 run -- "$solver" steps=2 14 ok
    holds 12 14
}

it_gives_up_after_tries_without_progress() {
    ends 1 run -- "$solver" steps=2 12 crash@3
    started 4
    tells "giving up: 3 tries in a row have committed nothing new"
    ends 1 --tries=1 run -- "$solver" steps=2 12 crash@3
    started 5
    ends 1 run -- "$solver" steps=2 2 unclosed
    tells "has not closed the series, with exit status 0"
}

it_gives_up_at_once_after_a_refusal() {
    local words before=1
    ends 0 run -- "$solver" "" 2 ok
    cp -r run copy
    ends 1 run -- "$solver" "" 4 mismatch
    started $((++before))
    tells "there is no field v"
    tells "another try would be refused too"
    diff -r run copy
    for words in evry=1h restart=7 parity; do
        ends 1 run -- "$solver" $words 4 ok
        started $((++before))
    done
}

a_wrong_command_line_or_folder_is_told() {
    ends 1 other -- "$solver" "" 2 ok
    tells "without writing to a series in this folder"
    [[ ! -e other ]] || fail "the mistyped folder is left"
    ends 1 run -- ./absent
    tells "cannot start ./absent: No such file"
    ends 1 run "$solver"
    ends 1 run --
    ends 1 --tries=0 run -- true
    tells "option --tries takes a whole number"
    ends 1 --hang=30 run -- true
    ends 1 starts -- true
    started 1
    # shellcheck disable=SC2016 # nothing may expand it
    ends 1 new -- printf '%s\n' '$HOME; *' --tries=1
    # shellcheck disable=SC2016
    [[ $(xargs -d '\n' <out) == '$HOME; * --tries=1' ]] || fail "the arguments are changed: $(<out)"
}

going_back_counts_once() {
    ends 0 run -- "$solver" steps=2,keep=all 6 ok
    ends 0 run -- "$solver" steps=1,restart=2 6 ok crash@0 crash@4 ok
    went_on_from 2 4
    ends 0 run -- "$solver" steps=1,restart=no 6 ok ok ok ok crash@3 ok
    went_on_from 0 3
}

a_hung_job_is_ended_with_all_that_it_has_started() {
    cat >job <<END
#!/bin/bash
trap '' TERM
(setsid sleep 100 & echo \$! >>strays)
"$solver" steps=2 6 hang@3 ok
END
    chmod +x job
    # The first sleep is a child of sionrun too, but not of the job.
    # shellcheck disable=SC2016 # the inner shell expands these
    timeout 60 bash -c 'sleep 100 & echo $! >other; exec "$0" --hang=1s run -- ./job' "$sionrun" >out 2>log
    went_on_from 0 2
    tells "try 1 hangs"
    is_gone "$(head -n 1 strays)" || fail "a process of the hung job is left"
    kill "$(<other)" "$(tail -n 1 strays)" || fail "a process that was not the hung job's is gone"
}

a_job_that_calls_the_series_does_not_hang() {
    ends 0 --hang=1s run -- "$solver" "" 120 hang@0 crawl@1
    started 2
    ends 0 --hang=1s run -- env -i "$solver" "" 240 crawl@121
    started 3
}

# begin ARGUMENT...: starts sionrun as $pid, and waits until its job crawls.
begin() {
    rm -f crawling
    "$sionrun" "$@" >out 2>log &
    pid=$!
    await test -e crawling
}

finishes() {
    local status=0
    wait "$pid" || status=$?
    ((status == $1)) || fail "exit status $status, not $1: $(<log)"
}

signals_are_passed_on() {
    begin run -- "$solver" signal=TERM,savesignal=USR2 9000 crawl@1
    kill -USR2 "$pid"
    await compgen -G 'run/step-*.sion' >/dev/null
    kill -TERM "$pid"
    finishes 143
    tells "has stopped before the run's end"
    rm -r run
    begin run -- "$solver" signal=USR1 9000 crawl@1
    kill -USR1 "$pid"
    finishes 1
    started 2
}

a_job_that_has_stopped_by_itself_goes_on() {
    ends 0 run -- "$solver" signal=USR1 9 warn@2 warn@8 ok
    went_on_from 0 3
}

a_signal_to_save_does_not_announce_the_end() {
    begin run -- "$solver" savesignal=USR2,signal=ALRM,walltime=3s 9000 crawl@1 ok
    kill -USR2 "$pid"
    finishes 0
}

each_try_gets_all_of_the_input() {
    local job=(run -- sh -c 'cksum >>sums; exit 1')
    seq 100000 >deck
    ends 1 --tries=2 "${job[@]}" <deck
    ends 1 --tries=2 "${job[@]}" < <(cat deck)
    [[ $(uniq -c sums | xargs) == "4 $(cksum <deck)" ]] || fail "the tries have read $(<sums)"
    mkfifo open
    ends 0 run -- "$solver" "" 4 crash@1 ok <>open # a pipe that never ends is not waited for
}

the_job_does_not_outlast_sionrun() {
    begin run -- "$solver" "" 9000 crawl@1
    local job
    job=$(sed -n 's/^process \([0-9]*\) .*/\1/p' run/.sion-job-*/heartbeat)
    kill -KILL "$pid"
    await is_gone "$job"
    await eval '! compgen -G "run/.sion-launch-*" >/dev/null'
    started 1
}

another_job_is_left_alone() {
    "$solver" signal=TERM 9000 crawl@1 >/dev/null &
    await test -e crawling
    ends 1 --hang=1ms run -- "$solver" "" 4 ok
    tells "another job is writing to this run"
    started 1
    kill $!
    wait $!
}

local_commits_are_progress_and_are_rescued() {
    # shellcheck disable=SC2016 # the library expands it
    local words='steps=2,drain=100,milestone=100,local=$DISK'
    DISK="$PWD/a disk, 100%" ends 1 --tries=1 --hang=300ms run -- "$solver" "$words" 12 hang@3 hang@5 crash@0
    started 3
    tells "step 4, the newest that these nodes can restore, is in the folder"
    holds 4
    ends 1 run -- true # the rescue has not finished the run

    rm -r run starts
    ends 1 --tries=1 run -- env DISK=disk "$solver" "$words" 12 crash@7 crash@0
    holds 6
}

a_damaged_local_checkpoint_gives_way_in_a_rescue() {
    "$solver" steps=2,drain=100,local=disk 12 crash@7 >/dev/null || :
    printf damage | dd of="$(echo disk/*/step-*6.sion)" bs=1 seek=9000 conv=notrunc status=none
    ends 0 --rescue run
    holds 4
    ends 1 --rescue absent
}

a_job_stops_in_time_and_is_requeued() (
    in_slurm 0
    ends 0 run -- "$solver" "" 9 ok
    is_requeued
    holds 1
    in_slurm 3600
    ends 0 run -- "$solver" "" 9 ok
    [[ ! -s asked ]] || fail "a finished run is requeued"
)

a_job_of_an_array_is_requeued_alone() (
    in_slurm 0
    SLURM_ARRAY_JOB_ID=42 SLURM_ARRAY_TASK_ID=3 ends 0 run -- "$solver" "" 9 ok
    [[ $(<asked) == "scontrol requeue 42_3" ]] || fail "Slurm was asked: $(<asked)"
)

a_job_that_hangs_until_its_end_is_requeued_only_if_it_has_gained_something() (
    in_slurm 3
    ends 0 run -- "$solver" steps=1,walltime=no 9 hang@2
    tells "the time is up"
    is_requeued
    in_slurm 1
    ends 1 run -- "$solver" "" 9 hang@0
    [[ ! -s asked ]] || fail "a job that has gained nothing is requeued"
)

a_job_goes_on_with_the_nodes_that_are_left() (
    in_slurm 3600
    # shellcheck disable=SC2016 # the job's shell expands these
    ends 0 --tries=2 run -- sh -c 'echo $SLURM_NTASKS $SLURM_JOB_NODELIST $SLURM_TASKS_PER_NODE; echo 2 8 n1,n3 >nodes; exit 1'
    [[ $(xargs <out) == "6 4 n1,n3 2(x2)" ]] || fail "the command was told: $(<out)"
    tells "2 of 3 nodes are left"
    is_requeued
)

run_tests it_goes_on_after_crashes_that_leave_something_new it_gives_up_after_tries_without_progress \
    it_gives_up_at_once_after_a_refusal a_wrong_command_line_or_folder_is_told going_back_counts_once \
    a_hung_job_is_ended_with_all_that_it_has_started a_job_that_calls_the_series_does_not_hang \
    signals_are_passed_on a_job_that_has_stopped_by_itself_goes_on the_job_does_not_outlast_sionrun \
    another_job_is_left_alone local_commits_are_progress_and_are_rescued \
    a_damaged_local_checkpoint_gives_way_in_a_rescue a_job_stops_in_time_and_is_requeued \
    a_job_that_hangs_until_its_end_is_requeued_only_if_it_has_gained_something \
    a_job_goes_on_with_the_nodes_that_are_left a_signal_to_save_does_not_announce_the_end \
    each_try_gets_all_of_the_input a_job_of_an_array_is_requeued_alone
