#!/usr/bin/env bash
# What sionls promises.

# shellcheck source=tests/manage/helpers.sh
. "$(dirname "$0")/helpers.sh"

# rows ARGUMENT...: the table without its head and its sizes.
rows() {
    sionls "$@" | awk 'NR > 1 { $1 = ""; print substr($0, 2) }'
}

each_container_has_one_line() {
    make_container buddy 3 buddy
    make_container dead 2 die
    make_container lost 4
    make_container only-pending 2 atomic,die
    make_container repaired 2 die
    make_container run 1
    make_container run.000001 1
    make_container step-0000000042.sion 2
    cp "$top_srcdir"/tests/samples/parity-1/* .
    sionrepair repaired >/dev/null
    rm lost lost.000002
    mkfifo pipe
    mkdir folder
    ln -s loop loop
    echo text >text
    local expected
    expected="4 3 closed buddy=1 - buddy
4 2 unclosed none - dead
? 4 files missing none - lost
4 2 pending none - only-pending
4 2 repaired none - repaired
4 1 closed none - run
4 1 closed none - run.000001
$(field state.sion 'number of tasks') 4 closed parity=2 - state.sion
4 2 closed none 42 step-0000000042.sion"
    same "$(rows)" "$expected"
    rm loop pipe text
    same "$(rows -- *)" "$expected"
    same "$(rows lost only-pending)" "$(sed -n 3,4p <<<"$expected")"
    truncate -s -10 run
    same "$(rows run)" "4 1 damaged none - run"
}

a_lost_header_hides_no_container() {
    make_container cut 1
    make_container spoiled 2 buddy
    truncate -s 100 cut
    echo >spoiled
    touch step-0000000007.sion
    echo 'sionls output' >text.sion
    same "$(rows)" "? ? damaged none - cut
4 2 files missing buddy=1 - spoiled
? ? damaged none 7 step-0000000007.sion"
    same "$(rows cut spoiled step*)" "$(rows)"
    sionls --json cut | grep -F '"files": null,'
}

one_late_file_is_enough() {
    pack c bw,continuous 12 512 512 {0..11}="$stream"
    rm c c.00000?
    same "$(rows)" "? 12 files missing none - c"
    same "$(rows c)" "$(rows)"
    sionrm c
    same "$(names)" ""
}

written() {
    sionls --json "$@" | sed -n 's/.*"written": \([0-9]*\).*/\1/p' | xargs
}

the_time_is_the_stamps_or_else_the_files() {
    local before after stamp
    before=$(date +%s)
    make_container stamped 2
    after=$(date +%s)
    make_container plain 2 nochecksum
    make_container cut 1
    truncate -s 100 cut
    touch -d @1000000000 -- *
    touch -d @1000000060 plain.000001
    same "$(written cut plain)" "1000000000 1000000060"
    stamp=$(written stamped)
    ((before <= stamp && stamp <= after)) || fail "written at $stamp, and not at $before"
}

json_has_any_name() {
    local name=$'a"b\\\n\xff'
    make_container "$name" 2
    sionls --json >"$scratch/json"
    grep -F '{"name": "a\"b\\\\x0a\\xff", "name_hex": "6122625c0aff", ' "$scratch/json"
    grep -F "\"size\": $(cat a* | wc -c)," "$scratch/json"
    mkdir empty
    same "$(sionls --json empty)" "[]"
}

it_goes_on_after_a_failure() {
    local status=0
    make_container c 1
    sionls absent c >out 2>errors || status=$?
    same "$status $(wc -l <out) $(<errors)" "2 2 sionls: absent: No such file or directory"
    echo >text
    sionls text c >out 2>errors && status=0 || status=$?
    same "$status $(wc -l <out) $(<errors)" "2 2 sionls: text: it is not a container"
}

manual_pages_have_every_option() {
    for tool in sionls sioncp sionmv sionrm; do
        "$tool" --version | grep "$tool"
        page_has_options "${tool/sionmv/sioncp}" "$tool"
    done
}

a_damaged_count_of_files_is_not_followed() {
    make_container many 3
    printf '\x10' | dd of=many bs=1 seek=30 conv=notrunc status=none
    same "$(rows many | cut -d ' ' -f 2,3)" "3 damaged"
}

run_tests a_damaged_count_of_files_is_not_followed each_container_has_one_line \
    one_late_file_is_enough json_has_any_name \
    a_lost_header_hides_no_container it_goes_on_after_a_failure manual_pages_have_every_option \
    the_time_is_the_stamps_or_else_the_files
