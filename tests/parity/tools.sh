#!/usr/bin/env bash
# The tools check parity and rebuild from it. They work on the stored sample, which fixes the format.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/../tools/helpers.sh"

sample=$top_srcdir/tests/samples/parity-1
ends=('' .000001 .000002 .000003)

fetch_sample() {
    cp "$sample"/* .
    chmod u+w ./*
}

is_the_sample() {
    local file
    for file in "$sample"/*; do
        cmp "$file" "${file##*/}"
    done
}

lose_node() {
    rm state.sion{,_PARITY_00,_PARITY_01}"${ends[$1]}"
}

# overwrite FILE OFFSET
overwrite() {
    printf 'spoilt' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# follow_advice PATTERN: sionverify must fail and say PATTERN. Doing what it says must mend all.
follow_advice() {
    ! sionverify state.sion >advice 2>&1 || fail "no damage was found"
    grep -q -e "$1" advice || fail "no '$1' in: $(<advice)"
    grep -q 'run sionrepair state.sion$' advice || fail "no advice in: $(<advice)"
    sionrepair state.sion >report 2>warnings
    sionverify state.sion >/dev/null
    is_the_sample
}

sample_is_sound() {
    fetch_sample
    sionverify state.sion >report
    same "$(grep -c 'parity file of file [0-3]: sound' report)" 8
    same "$(sioncat state.sion | wc -c)" 14300
    sionrepair state.sion | grep -q 'nothing to repair'
}

any_two_nodes_are_rebuilt_byte_for_byte() {
    fetch_sample
    for pair in 01 02 03 12 13 23; do
        lose_node "${pair:0:1}"
        lose_node "${pair:1}"
        same "$(sionrepair --dry-run state.sion)" \
            'sionrepair: would rebuild 6 lost or damaged file(s)'
        follow_advice "file ${pair:1}: lost"
        same "$(grep -c 'rebuilt state' report)" 6
    done
}

damage_is_found_and_corrected() {
    fetch_sample
    overwrite state.sion.000003 2000
    follow_advice 'state.sion.000003: file 3: damaged'
    for offset in 4100 8200 12300; do
        overwrite state.sion_PARITY_01.000002 $offset
        follow_advice 'parity file of file 2: damaged'
    done
}

parity_that_does_not_fit_is_found() {
    fetch_sample
    cp state.sion_PARITY_01.000001 state.sion_PARITY_00.000001
    follow_advice '1 parity file(s) do not fit'
}

hopeless_loss_gets_no_advice() {
    fetch_sample
    for node in 0 1 3; do
        lose_node $node
    done
    refused 'lost more than parity=2' sionverify state.sion >report
    ! grep 'run sionrepair' report || fail "this advice cannot work"
    refused 'lost more than parity=2' sionrepair state.sion
    same "$(echo state*)" "$(echo state.sion{,_PARITY_00,_PARITY_01}.000002)"
}

parity_is_repaired_through_its_container() {
    fetch_sample
    refused 'run sionrepair state.sion$' sionrepair state.sion_PARITY_00
    is_the_sample
}

run_tests sample_is_sound any_two_nodes_are_rebuilt_byte_for_byte damage_is_found_and_corrected \
    parity_that_does_not_fit_is_found hopeless_loss_gets_no_advice \
    parity_is_repaired_through_its_container
