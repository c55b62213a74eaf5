#!/bin/bash
# What the tools tell of a series. states.sh checks which checkpoint they take.

# shellcheck source=tests/series/readers.sh
. "$(dirname "$0")/readers.sh"

# report ARGUMENT...: with TIME for each time.
report() {
    sionls --series "$@" | sed -E 's/[0-9-]{10} [0-9:]{8}/TIME/; s/("(written|since)": )[0-9]+/\1TIME/g'
}

# ends STATUS PATTERN COMMAND...: the pattern is looked for in both streams.
ends() {
    local said status=0
    said=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $said == *$2* ]] || fail "'${*:3}' has exited $status after: $said"
}

each_step_is_shown_with_its_role() {
    steps run keep=all 5 10 20 30
    edit_record '1a aside 21 to 30 in 0'
    truncate -s -10 $s20
    cp $s30 $s40.sion-new
    expect "the report" "$(report run)" "series run:
  step  5, written TIME
  step 10, written TIME
  step 20, written TIME, is damaged
  step 30, written TIME, does not count and will be set aside
  step 40, written TIME, is not committed
  a restart takes step 10
  no job is writing"
    expect "the roles" "$(sionls --json run | sed -n 's/.*"role": \([^,]*\),.*/\1/p' | paste -sd ,)" \
        'null,"restart","passed over","left","pending"'
    ends 0 "passing over step 20*takes step 10*$s10: no damage found" sionverify run
}

the_report_follows_the_table() {
    unpack went-back
    sionls run/step-* >table
    sionls --series run >notes
    expect "the folder" "$(sionls run)" "$(cat table notes)"
    expect "its head" "$(head -1 table | xargs)" "SIZE TASKS FILES STATE PROTECTION STEP NAME"
    expect "after a repeat" "$(sionls $s30 run | tail -n "$(wc -l <notes)")" "$(<notes)"
    expect "standard error" "$({ sionls run && sionls --json run; } 2>&1 >/dev/null)" ""
    expect "a folder without a series" "$(sionls . 2>&1)" ""
    ends 0 "the record is absent" cat notes
}

# The samples have other times than their files.
the_times_are_those_of_the_writer() {
    local written
    unpack went-back
    written=$(sionls --json $s30 | sed -n 's/.*"written": \([0-9]*\).*/\1/p')
    ((written > $(stat -c %Y $s30))) || fail "$written is the file's time"
    export TZ=EAST-2
    ends 0 "step 30, written $(date -d "@$written" '+%F %T')" sionls run
}

what_is_set_aside_has_its_size() {
    steps run keep=all 10 20 30
    steps run restart=10 15
    mkdir run/set-aside/{9,10,notes}
    truncate -s 3M run/set-aside/9/file
    ends 0 "set-aside/1: * in 2 files*set-aside/9: 3.0M in 1 file*set-aside/10: 0 in 0 files" \
        sionls run
    rm -r run/set-aside/{9,10}
    expect "the report" "$(report --json run | sed -n 2p)" "$(
        printf %s '{"name": "run", "record": "sound", "restart": 15, "refusal": null, "steps": [' \
            '{"step": 10, "role": null, "written": TIME}, ' \
            '{"step": 15, "role": "restart", "written": TIME}], "set_aside": [' \
            "{\"name\": \"run/set-aside/1\", \"size\": $(cat run/set-aside/1/* | wc -c), " \
            '"files": 2}], "writer": null}'
    )"
    ends 0 "takes step 30" sionverify run/set-aside/1
}

the_writer_is_shown_until_it_closes() {
    local pid line
    mkfifo input output
    steps run "" 10 wait <input >output &
    pid=$!
    exec 3>input 4<output
    while read -r -t 60 -u 4 line && [[ $line != waiting ]]; do :; done
    ends 0 "a job is writing*process $pid on $HOSTNAME, since TIME" report run
    ends 0 "\"host\": \"$HOSTNAME\", \"pid\": $pid, \"since\": TIME, \"dead\": false}" \
        report --json run
    exec 3>&- 4<&-
    wait $pid
    ends 0 '"writer": null' report --json run

    steps run "" 20 die
    ends 0 "no job is writing: process * has died" report run
    ends 0 '"dead": true' report --json run
}

a_file_that_a_restart_rebuilds_is_no_reason_to_go_back() {
    unpack parity
    rm $s30
    ends 0 "a restart takes step 30" sionls run
    ends 1 "takes step 30*sionrepair" sionverify run
}

damage_deep_in_the_data_is_reported() {
    steps run "" 10
    seq 300000 >stream
    "$top_builddir/tests/tools/pack" $s20 bw,continuous 1 512 65536 0=stream
    overwrite $s20 1000000 damage
    ends 1 "a restart takes step 20*$s20 is damaged" sionverify run
}

a_folder_means_its_checkpoint() {
    steps run "" 10 20
    steps same "" 20
    steps other "" 30
    ends 0 "run: a restart takes step 20*same/: a restart takes step 20" siondiff run same/
    ends 0 "" siondiff $s20 same
    ends 1 "array u: 12 of 12 elements differ" siondiff run other
    if built hdf5; then
        sion2h5 run folder.h5
        expect "the conversion" "$(grep -caP '\xd0\x07\0{6}\xd1\x07' folder.h5)" 1 # 2000, 2001
        ends 1 "it is a file of the input" sion2h5 run $s20
    fi
}

# refused_by_all FOLDER PATTERN
refused_by_all() {
    ends 1 "$2" sionverify "$1"
    ends 2 "$2" siondiff "$1" sound
    ends 2 "$2" siondiff sound "$1"
    ! built hdf5 || ends 1 "$2" sion2h5 "$1" out.h5
    [[ ! -e out.h5 ]] || fail "$1 has been converted"
}

a_folder_without_a_checkpoint_is_an_error() {
    steps sound "" 10
    steps run "" 10
    gzip $s10
    steps afresh restart=no
    mkdir plain
    refused_by_all run "a restart would be refused: *step-0000000010.sion.gz"
    refused_by_all afresh "has no checkpoint"
    refused_by_all plain "not that of a series"
    ends 0 "a restart would be refused: *step-0000000010.sion.gz" sionls run
    ends 0 "a restart finds no checkpoint" sionls --series plain
    record=afresh/.sion-run edit_record '1s/1$/2/'
    ends 0 '"record": null, "restart": null, "refusal": "*newer' sionls --series --json afresh
    ends 2 "Not a directory" sionls --series $s10.gz
    ends 2 "No such file" sionls --series absent
}

run_tests each_step_is_shown_with_its_role the_report_follows_the_table \
    the_times_are_those_of_the_writer what_is_set_aside_has_its_size \
    the_writer_is_shown_until_it_closes a_file_that_a_restart_rebuilds_is_no_reason_to_go_back \
    damage_deep_in_the_data_is_reported a_folder_means_its_checkpoint \
    a_folder_without_a_checkpoint_is_an_error
