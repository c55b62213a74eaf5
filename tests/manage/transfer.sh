#!/usr/bin/env bash
# What sioncp, sionmv and sionrm do when they may.

# shellcheck source=tests/manage/helpers.sh
. "$(dirname "$0")/helpers.sh"

every_sample_arrives_byte_for_byte() {
    local all
    mkdir samples copied moved
    cp "$corpus"/*.sion* "$top_srcdir"/tests/samples/parity-1/* samples
    rm samples/unclosed.sion
    all=$(contents samples/)
    sioncp samples/*.sion copied
    same "$(contents copied/)" "$all"
    sionmv -t moved copied/*.sion
    same "$(contents moved/)" "$all"
    sionrm moved/*.sion
    rmdir copied moved
}

holes_and_permissions_are_kept() {
    pack a bw 1 4096 50000000 {0,1}="$stream"
    chmod 600 a
    sioncp a b
    cmp a b
    (($(stat -c %b b) <= $(stat -c %b a) + 64)) || fail "the holes were filled"
    same "$(stat -c %a b)" 600
    chmod 440 a
    touch -d @1000000000 a
    sioncp -p a b
    same "$(stat -c '%a %Y' b)" "440 1000000000"
}

nothing_is_left_of_the_old_target() {
    make_container ours 2
    fetch posix.sion
    for source in ours posix.sion; do
        make_container target 4 buddy
        sioncp "$source" target
        same "$(contents target)" "$(contents "$source")"
        sioncp "$source" target
        same "$(contents target)" "$(contents "$source")"
    done
}

a_move_links_and_finishes_a_commit() {
    local before inode
    make_container a 2 atomic
    before=$(contents a)
    inode=$(stat -c %i a.000001)
    mv a.000001 a.000001.sion-new
    same "$(sionmv -v a b)" "sionmv: 'a' -> 'b'"
    same "$(names) $(stat -c %i b.000001)" "b b.000001 $inode"
    same "$(contents b)" "$before"
}

# BeeGFS can be set to answer link with a symbolic link.
a_move_copies_where_links_are_symbolic() {
    local before
    $CC -shared -fPIC -x c -o "$scratch/symbolic.so" - <<'END'
#include <stdlib.h>
#include <unistd.h>
int link(const char *from, const char *to)
{
    char target[4096];
    return realpath(from, target) ? symlink(target, to) : -1;
}
END
    make_container a 2
    before=$(contents a)
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 LD_PRELOAD=$scratch/symbolic.so sionmv a b
    same "$(names) $(contents b)" "b b.000001 $before"
}

a_link_as_target_stays() {
    mkdir far
    make_container a 2
    make_container far/b 3
    ln -s far/b link
    sioncp a link
    same "$(contents far/b)" "$(contents a)"
    same "$(names)" "a a.000001 far/b far/b.000001 link"
}

options_are_those_of_coreutils() {
    mkdir folder other
    make_container -a 1
    make_container b 1
    make_container other/b 1
    sionmv -n -- -a b
    if cmp -s -- -a b; then fail "-n has replaced the target"; fi
    sioncp -n -f -- -a b
    cmp -- -a b
    refused 'not a container' sioncp -T b folder
    refused 'Not a directory' sioncp b b b
    refused 'No such file' sioncp b absent/
    refused 'too few' sioncp b
    refused 'exclude' sioncp -T -t folder b
    refused 'has just been made' sionmv b other/b folder
    refused 'absent: there is no container' sioncp -t folder absent ./-a
    refused 'absent: there is no container' sionrm absent other/b
    sionrm -f absent
    same "$(names)" "-a folder/-a folder/b"
}

what_dead_writers_leave_is_removed() {
    make_container a 2 buddy
    make_container a 4 atomic,die
    make_container b 2 atomic,die
    make_container c 2 die
    sionrm a b c
    same "$(names)" ""
}

a_pattern_may_match_all_files() {
    local all
    mkdir run copied moved
    make_container run/a 2 buddy
    make_container run/b 1
    make_container run/b.000001 1
    all=$(contents run/)
    make_container run/a 3 atomic,die
    ln run/a run/a.sion-old
    sioncp run/* copied
    sionmv copied/* moved
    same "$(contents moved/)" "$all"
    make_container run/only-pending 2 atomic,die
    touch run/just-made.sion-new run/b.sion-new
    refused 'it is a folder' sionrm run
    sionrm run/* moved/*
    same "$(names)" ""
}

progress_counts_all_sources() {
    mkdir folder
    head -c 8500000 /dev/zero >zeros
    for name in a b; do pack "$name" bw 1 4096 8500000 0=zeros; done
    script -qec 'sioncp a b folder' /dev/null </dev/null >screen
    grep -q '%  16 of 16 MiB' screen || fail "it showed: $(<screen)"
}

a_name_may_leave_no_room_for_redundancy() {
    long=$(printf 'n%.0s' {1..238})
    make_container a 2
    sioncp a "$long"
    same "$(contents "$long")" "$(contents a)"
    sionverify "$long" >/dev/null
    sionrm "$long"
    same "$(names)" "a a.000001"
}

run_tests every_sample_arrives_byte_for_byte holes_and_permissions_are_kept \
    nothing_is_left_of_the_old_target a_move_links_and_finishes_a_commit a_link_as_target_stays \
    options_are_those_of_coreutils what_dead_writers_leave_is_removed a_pattern_may_match_all_files \
    progress_counts_all_sources a_name_may_leave_no_room_for_redundancy \
    a_move_copies_where_links_are_symbolic
