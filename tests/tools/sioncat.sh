#!/usr/bin/env bash
# sioncat gives the bytes that were asked for, and no others.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

tasks_come_out_as_stored() {
    local name task sum
    for name in multi-3.sion serial-ranks.sion big-endian-keyval.sion empty-chunks.sion; do
        while read -r task sum; do
            same "$(sioncat -t "$task" "$corpus/$name" | tee -a "$name" | sha256sum)" "$sum  -"
        done < <(awk -v name=$name '$1 == name && $5 == "-" { print $2, $4 }' "$corpus/manifest.tsv")
        sioncat "$corpus/$name" | cmp - "$name"
    done
}

later_file_stands_alone() {
    cmp <(sioncat -t 1 "$corpus/multi-3.sion.000001") <(sioncat -t 3 "$corpus/multi-3.sion")
}

chunks_can_be_selected() {
    printf abcdefghij >long
    printf XY >short
    pack c.sion bw,continuous 1 4 4 0=long 1=short 2=long
    same "$(sioncat -b 0 c.sion)" abcdXYabcd
    same "$(sioncat -t 2 -b 2 c.sion)" ij
    refused 'task 1 of c.sion has no chunk 1' sioncat -b 1 c.sion >out
    same "$(<out)" efghefgh
}

empty_selection_keeps_the_old_output() {
    echo old >out
    refused 'no task 3' sioncat -t 3 -o out "$corpus/basic.sion"
    refused 'no chunk 1' sioncat -t 0 -b 1 -o out "$corpus/basic.sion"
    refused 'chunk 2' sioncat -b 2 -o out "$corpus/basic.sion"
    same "$(<out)" old
}

output_file_is_replaced() {
    data 5000 >out
    sioncat -v -o out "$corpus/basic.sion" >stdout 2>stderr
    sioncat "$corpus/basic.sion" | cmp - out
    same "$(<stdout)" ""
    grep -q '(3 tasks) to out$' stderr
    same "$(grep -vc '^sioncat: ' stderr)" 0
}

live_gives_what_was_flushed() {
    data 3000 >one
    data 70 >two
    pack c.sion bw,continuous,die 2 512 512 0=one 1=two
    sha256sum c.sion* >sums
    refused 'never closed.*sioncat --live' sioncat c.sion
    sioncat --live c.sion | cmp - <(cat one two)
    sioncat --live -t 1 c.sion | cmp - two
    refused 'file of the input' sioncat --live -o c.sion.000001 c.sion
    siondump --live c.sion >report
    grep -q 'unclosed: *yes' report
    grep -q 'datasize in file.* 3070 bytes' report
    sha256sum --quiet -c sums

    sionrepair c.sion
    same "$(siondump --live c.sion)" "$(siondump c.sion)"
}

live_prefers_the_files_of_an_atomic_writer() {
    printf old >old
    printf new >new
    pack c.sion bw 2 512 512 0=old 1=old
    pack c.sion bw,atomic,die 2 512 512 0=new 1=new
    same "$(sioncat --live c.sion)" newnew
    same "$(sioncat c.sion)" oldold
    refused 'file of the input' sioncat --live -o c.sion c.sion
    siondump --live c.sion | grep 'unclosed: *yes'
    pack c.sion bw 1 512 512 0=old
    same "$(sioncat --live c.sion)" old
}

run_tests tasks_come_out_as_stored later_file_stands_alone chunks_can_be_selected \
    empty_selection_keeps_the_old_output output_file_is_replaced live_gives_what_was_flushed \
    live_prefers_the_files_of_an_atomic_writer
