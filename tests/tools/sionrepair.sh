#!/usr/bin/env bash
# sionrepair saves what was flushed, says so, and changes nothing unless it has to.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

crash() {
    data 5000 >long
    data 7 >short
    pack c.sion bw,continuous,die 2 512 1024 0=long 1=/dev/null 2=short
}

flushed_data_is_saved() {
    crash
    refused sionrepair sionverify c.sion
    diff - <(sionrepair c.sion) <<END
sionrepair: task 0: 5000 bytes
sionrepair: task 1: 0 bytes
sionrepair: task 2: 7 bytes
sionrepair: closed 2 file(s) that the writer had left open
sionrepair: repaired 2 physical file(s) of c.sion: saved 5007 bytes of 3 task(s)
END
    sionverify c.sion >/dev/null
    sioncat c.sion | cmp - <(cat long short)
}

dry_run_changes_nothing() {
    crash
    sha256sum c.sion* >sums
    sionrepair --dry-run c.sion >report
    grep -q 'task 0: 5000 bytes' report
    grep -q 'would repair 2 physical file(s) of c.sion: would save 5007 bytes' report
    sha256sum --quiet -c sums
}

sound_files_are_left_alone() {
    crash
    sionrepair c.sion >/dev/null
    fetch multi-3.sion
    sha256sum ./*.sion* >sums
    for file in c.sion multi-3.sion; do
        sionrepair $file >report
        grep -q "$file is sound" report
    done
    sha256sum --quiet -c sums
}

hopeless_files_are_refused_untouched() {
    crash
    sha256sum long c.sion >sums
    refused 'later file' sionrepair c.sion.000001
    rm c.sion.000001
    refused 'c.sion.000001.*No such file' sionrepair c.sion
    refused 'cannot repair long' sionrepair long
    refused 'missing.*No such file' sionrepair missing
    sha256sum --quiet -c sums
}

staged_copy_is_finished() {
    data 5000 >stream
    mkdir local elsewhere
    mkfifo pipe
    # The pipe opens once the container has. A folder then gets in the way of the copy's last step.
    { mkdir c.sion && cat stream; } >pipe &
    pack c.sion bw,continuous,stage=local 2 512 1024 0=pipe 1=stream 2>log ||
        { kill $! && fail "$(<log)"; }
    grep -q 'did not arrive' log
    rmdir c.sion
    same "$(sionrepair --dry-run --stage elsewhere c.sion)" \
        'sionrepair: c.sion has not arrived: would copy 0 file(s) from elsewhere'
    sionrepair --dry-run --stage local c.sion | grep 'would copy 2 file'
    absent c.sion
    sionrepair --stage local c.sion >report
    grep 'finished the copy from local' report
    grep 'saved 10000 bytes of 2 task' report
    sioncat c.sion | cmp - <(cat stream stream)
    same "$(echo c.sion* local/*)" 'c.sion c.sion.000001 local/*'
}

stage_cannot_carry_mode_words() {
    refused 'without a comma' sionrepair --stage local,dryrun c.sion
    refused 'name of a folder' sionrepair --stage= c.sion
    refused 'too long' sionrepair --stage "$(printf %05000d 0)" c.sion
}

run_tests flushed_data_is_saved dry_run_changes_nothing sound_files_are_left_alone \
    hopeless_files_are_refused_untouched staged_copy_is_finished stage_cannot_carry_mode_words
