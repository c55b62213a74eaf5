#!/usr/bin/env bash
# siondefrag changes the layout of a container and nothing else.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

# What a copy has in common with its original.
identity() {
    siondump -a -l -K "$1" | awk '
        /file endianness|keyval:|number of tasks|filesystem blocksize|k=</
        /glblrnk/ && !seen[$2]++ { sub(/ #blks.*/, ""); print }'
}

corpus_survives() {
    for name in $(containers); do
        siondefrag "$corpus/$name" new.sion >/dev/null
        sionsplit new.sion "$name-" >/dev/null
        matches_manifest "$name" "$name-"
        diff <(identity "$corpus/$name") <(identity new.sion)
        same "$(siondump new.sion | grep -Ec 'number of (blocks|files): +1$')" 2
    done
}

chunks_are_the_data_rounded_up() {
    capacities() {
        siondefrag "$@" "$corpus/basic.sion" new.sion >/dev/null
        siondump -a -l new.sion | sed -n 's/.*lsz= *\([0-9]*\).*/\1/p' | xargs
    }
    same "$(capacities)" "512 1536 0"
    same "$(capacities -q 1)" "100 1130 0"
    same "$(capacities -q 1 -Q 2)" "2097152 2097152 0"
}

dense_copy_has_no_gaps() {
    data 40000 >stream
    pack a.sion bw 1 65536 65536 {0..3}=stream
    siondefrag -v -q 1 a.sion dense.sion >log
    # SIONlib's copy is this long. Ours goes on with the trailer that flag2 points to.
    same "$(field dense.sion flag2)" 161220
    same "$(grep -vc '^siondefrag: ' log)" 0
}

copy_can_have_several_files() {
    for name in multi-3.sion serial-ranks.sion keyval-straddle.sion; do
        siondefrag -n 3 "$corpus/$name" new.sion >/dev/null
        same "$(echo new.*)" "new.sion new.sion.000001 new.sion.000002"
        sionsplit new.sion "$name-" >/dev/null
        matches_manifest "$name" "$name-"
        diff <(identity "$corpus/$name") <(identity new.sion)
    done
    refused 'over 4 files' siondefrag -n 4 "$corpus/basic.sion" other.sion
    absent other.*
}

empty_records_are_kept() {
    { record 1 '' && record 1 value && record 0 ''; } >stream
    pack k.sion bw,keyval,continuous 1 10 10 0=stream
    siondefrag k.sion new.sion >/dev/null
    sioncat new.sion | cmp - stream
}

environment_changes_nothing() {
    echo victim >stream
    pack bad.sion bw 1 512 512 0=stream
    spoil bad.sion
    printf '[*]\nnochecksum\n' >site.ini
    siondefrag "$corpus/basic.sion" new.sion >/dev/null
    siondump new.sion >expected
    for setting in SION_KEYVALUE_MODE=inline SION_OPTIONS={nochecksum,checksum,keyval,stage=no} \
        SION_CONFIG=site.ini; do
        env "$setting" siondefrag "$corpus/basic.sion" new.sion >/dev/null
        siondump new.sion | diff expected -
        refused 'task 0' env "$setting" siondefrag bad.sion new.sion >/dev/null
    done
}

previous_output_survives_a_failure() {
    data 600000 >stream
    echo victim >last
    pack big.sion bw,continuous 1 4096 4096 0=stream 1=stream 2=last
    mkdir out
    siondefrag -n 2 "$corpus/basic.sion" out/new.sion >/dev/null
    cp -r out before
    (ulimit -f 100 && refused 'too large' siondefrag -n 3 big.sion out/new.sion >/dev/null)
    diff -r before out
    spoil big.sion
    refused 'task 2' siondefrag -n 3 big.sion out/new.sion >/dev/null
    diff -r before out

    siondefrag "$corpus/basic.sion" out/new.sion >/dev/null
    same "$(ls out)" new.sion
}

copy_is_not_read_back() {
    [[ -r /proc/$$/io ]] || return 0
    data 4000000 >stream
    pack c.sion bw 1 4096 4000000 0=stream
    # The shell's counter includes its finished children.
    local bytes
    bytes=$(bash -c 'siondefrag c.sion new.sion >report && sed -n "s/^rchar: //p" /proc/$$/io')
    ((bytes >= 4000000 && bytes < 6000000)) || fail "copying 4000000 bytes read $bytes"
}

run_tests corpus_survives chunks_are_the_data_rounded_up dense_copy_has_no_gaps \
    copy_can_have_several_files empty_records_are_kept environment_changes_nothing \
    previous_output_survives_a_failure copy_is_not_read_back
