#!/usr/bin/env bash
# Long copies take no more memory than short ones, and show progress on a terminal.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

size=$((48 << 20))

# copies_stay_small MODE CHUNKSIZE: for a container of the file "stream".
copies_stay_small() {
    pack big.sion "$1" 1 4096 "$2" 0=stream
    stays_small sioncat -o joined big.sion
    stays_small sionsplit big.sion part
    stays_small siondefrag big.sion new.sion
    stays_small sionverify big.sion
    cmp joined stream
    sioncat new.sion | cmp - stream
}

one_large_chunk_is_copied_in_slices() {
    data $size >stream
    copies_stay_small bw $size
    cmp part00000 stream
}

one_large_record_is_copied_in_slices() {
    { record_head 7 $size && data $size; } >stream
    copies_stay_small bw,keyval,continuous 1000000
    cmp -i 0:16 part00000_000000000007 stream
}

many_small_records_are_not_remembered() {
    perl -e 'print pack "QqN", $_ % 3, 4, $_ for 1 .. 1500000' >stream
    copies_stay_small bw,keyval,continuous 1000000
    perl -e 'print pack "N", 3 * $_ for 1 .. 500000' | cmp - part00000_000000000000
    stays_small siondump -k big.sion
}

huge_chunk_with_little_data_is_no_obstacle() {
    printf abc >stream
    copies_stay_small bw $((1 << 40))
}

progress_shows_only_on_a_terminal() {
    head -c $size /dev/zero >stream
    pack big.sion bw 1 4096 $size 0=stream
    for command in 'sioncat -o out big.sion' 'sionsplit big.sion out' 'siondefrag big.sion out'; do
        script -qec "$command" /dev/null </dev/null >screen
        grep -q '67%  32 of 48 MiB' screen || fail "$command showed: $(<screen)"
        same "$($command 2>&1 >/dev/null)" ""
    done
}

run_tests one_large_chunk_is_copied_in_slices one_large_record_is_copied_in_slices \
    many_small_records_are_not_remembered huge_chunk_with_little_data_is_no_obstacle \
    progress_shows_only_on_a_terminal
