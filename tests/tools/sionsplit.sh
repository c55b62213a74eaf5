#!/usr/bin/env bash
# sionsplit writes the right bytes under the right names.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

corpus_is_split_as_its_manifest_says() {
    for name in $(containers); do
        sionsplit "$corpus/$name" "$name-" >/dev/null
        matches_manifest "$name" "$name-"
    done
}

names_follow_the_options() {
    mkdir parts
    sionsplit -g -d 3 "$corpus/serial-ranks.sion" 'parts/%s%n' >log
    same "$(echo parts/*)" "parts/%s%n003 parts/%s%n007 parts/%s%n040 parts/%s%n1000"
    sioncat -t 2 "$corpus/serial-ranks.sion" | cmp - parts/%s%n1000
    same "$(sed -n 1p log)" 'sionsplit: generating file:           parts/%s%n040'
}

existing_files_are_replaced() {
    data 5000 | tee p_00000 >p_00002
    sionsplit -v "$corpus/basic.sion" p_ >log
    matches_manifest basic.sion p_
    grep -q '1130 bytes' log
}

tasks_never_share_a_file() {
    echo data >stream
    pack twins.sion bw 1 16 16 5=stream 6=stream 5=stream
    refused 'global rank 5' sionsplit -g twins.sion p_
    absent p_*
}

empty_records_hide_nothing() {
    { record 1 '' && record 1 a && record 2 '' && record 1 '' && record 1 '' && record 1 b; } >stream
    pack k.sion bw,keyval,continuous 1 20 20 0=stream
    sionsplit k.sion k_ >/dev/null
    same "$(<k_00000_000000000001)" ab
    same "$(wc -c <k_00000_000000000002)" 0
}

many_keys_need_few_descriptors() {
    perl -e 'for $round (1 .. 3) { print pack("Qq", $_, 5), sprintf "%d:%03d", $round, $_ for 1 .. 300 }' >stream
    pack k.sion bw,keyval,continuous 1 512 512 0=stream
    (ulimit -n 64 && sionsplit k.sion k_ >/dev/null)
    same "$(cat k_*)" "$(for key in {001..300}; do printf %s {1..3}:"$key"; done)"
}

run_tests corpus_is_split_as_its_manifest_says names_follow_the_options \
    existing_files_are_replaced tasks_never_share_a_file empty_records_hide_nothing \
    many_keys_need_few_descriptors
