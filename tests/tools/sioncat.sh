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

run_tests tasks_come_out_as_stored later_file_stands_alone chunks_can_be_selected \
    empty_selection_keeps_the_old_output output_file_is_replaced
