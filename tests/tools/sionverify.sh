#!/usr/bin/env bash
# sionverify finds all damage, says where it is, and sees none where there is none.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

sionlibs_files_are_sound_but_not_covered() {
    for name in $(containers); do
        sionverify "$corpus/$name" >report
        grep -q 'cover 0 of [0-9]* bytes (none stored)' report
    done
}

coverage_leaves_out_raw_writes() {
    data 1000 >stream
    pack all.sion bw 2 512 1024 {0..2}=stream
    diff - <(sionverify all.sion) <<END
sionverify: checksums cover 3000 of 3000 bytes (100%)
sionverify: all.sion: no damage found
END
    printf x >byte
    pack most.sion bw 1 512 1024 0=stream
    pack most.sion bw,append,nochecksum 1 512 1024 0=byte
    same "$(sionverify most.sion | sed -n 1p)" 'sionverify: checksums cover 1000 of 1001 bytes (99%)'
}

all_damage_is_listed_by_file_task_and_range() {
    printf '%-100s' good victim victim good victim >hurt
    data 500 >good
    pack d.sion bw,continuous 2 100 100 0=hurt 1=good 2=good 3=hurt
    spoil d.sion.000001
    SION_OPTIONS=nochecksum refused 'damaged: 300 bytes in 1 of 4 tasks' sionverify d.sion >report
    diff - report <<END
sionverify: d.sion.000001: task 3, bytes 100 to 299: unreadable or failing their checksum
sionverify: d.sion.000001: task 3, bytes 400 to 499: unreadable or failing their checksum
sionverify: checksums cover 2000 of 2000 bytes (100%)
END
    spoil d.sion
    refused 'damaged: 600 bytes in 2 of 4 tasks' sionverify d.sion >report
    refused 'damaged: 300 bytes in 1 of 2 tasks' sionverify d.sion.000001 >report
    grep -q 'd.sion.000001: task 1, bytes 100 to 299' report
}

records_are_checked_for_framing_and_content() {
    { record 1 good && record_head 2 100 && echo short; } >too-long
    record 1 value >good
    record 1 "$(data 600000)victim" >long
    pack k.sion bw,keyval 1 512 700000 0=too-long 1=good 2=long 3=good
    spoil k.sion
    refused 'in 2 of 4 tasks' sionverify k.sion >report
    diff - <(sed -n 's/bytes [0-9]* to 600021/bytes N to 600021/; /task/p' report) <<END
sionverify: k.sion: task 0, bytes 20 to 41: not a whole key-value record
sionverify: k.sion: task 2, bytes N to 600021: unreadable or failing their checksum
END
}

damaged_structure_is_found() {
    data 100 >stream
    pack victim.sion bw 1 512 512 0=stream
    spoil victim.sion # its name is in its header
    refused 'victim.sion.*checksum' sionverify victim.sion

    pack a.sion bw 2 512 512 {0,1}=stream
    mv a.sion.000001 older
    pack a.sion bw 2 512 512 {0,1}=stream
    mv older a.sion.000001
    refused 'a.sion.000001.*another container' sionverify a.sion
}

tasks_that_overlap_with_different_values_are_only_noted() {
    # Each array begins with the bytes 0 and 1, and another task's patch has 1.
    pack-arrays a.sion array 0x101 6 equal patch 0x101 6,1,1 equal \
        array 0x101 6 stale patch 0x101 6,0,1 stale
    sionverify a.sion >report
    grep 'note: array stale: tasks 1 and 2 overlap with different values at element \[0\]' report
    grep 'no damage' report
    ! grep 'array equal' report || fail "equal values are noted"
}

each_flaw_of_the_arrays_is_named() {
    local sound=(array 0x101 4x6 whole holed 0x101 6 sparse attribute 0x101 00 sparse:_FillValue)
    pack-arrays a.sion "${sound[@]}"
    sionverify a.sion | grep 'no damage'
    pack-arrays b.sion "${sound[@]}" patch 0x101 4,0,2 hidden patch 0x101 4,1,2 hidden \
        array 0x101 3 twice array 0x102 3 twice list -4 3 atoms member 0x308 1x0 atoms:x
    refused 'b.sion is not complete: 3 flaw' sionverify b.sion >report
    grep 'array hidden: no task wrote element \[3\]' report
    grep 'array twice: .*disagree on its type' report
    grep 'array atoms: .*member x' report
    ! grep 'no damage' report || fail "the report contradicts itself"
    sionverify b.sion.000001 | grep 'no damage found in this file'
}

run_tests sionlibs_files_are_sound_but_not_covered coverage_leaves_out_raw_writes \
    all_damage_is_listed_by_file_task_and_range records_are_checked_for_framing_and_content \
    damaged_structure_is_found each_flaw_of_the_arrays_is_named \
    tasks_that_overlap_with_different_values_are_only_noted
