#!/usr/bin/env bash
# A failure of sionpack or sionunpack loses nothing, and leaves nothing that passes for whole.

# shellcheck source=tests/pack/helpers.sh
. "$(dirname "$0")/helpers.sh"

with_small_files() {
    (ulimit -f 100 && "$@")
}

a_failed_pack_leaves_the_old_container() {
    mkdir -p in/folder
    sionpack in all.sion
    cp all.sion old
    data 300000 >in/file
    refused 'cannot open none: No such' sionpack none all.sion
    refused 'cannot open in/file: Not a dir' sionpack in/file all.sion
    refused 'cannot create' sionpack in none/all.sion
    refused 'cannot create' sionpack in in/folder
    refused 'too large' with_small_files sionpack in all.sion
    for name in file folder; do
        chmod 0 "in/$name"
        refused "cannot read in/$name: Permission denied" as_user sionpack in all.sion
        chmod 700 "in/$name"
    done
    cmp old all.sion
    same "$(echo all.sion*)" all.sion
}

# The last file is another name of the pending output, so it changes between survey and copy.
a_changing_file_is_noticed() {
    mkdir in
    echo text >in/file
    sionpack in all.sion
    cp all.sion old
    echo leftover >all.sion.sion-new
    ln all.sion.sion-new in/moving
    refused 'in/moving changed while it was packed' sionpack in all.sion
    cmp old all.sion
}

damage_spoils_only_what_it_touches() {
    mkdir in
    data 600000 >in/1
    { data 600000 && echo victim && data 600000; } >in/2
    echo last >in/3
    sionpack in all.sion
    spoil all.sion
    refused 'cannot extract 2' sionunpack all.sion out
    same "$(ls -A out)" 1
    echo old >out/2
    refused 'cannot extract 2' sionunpack all.sion out 2
    same "$(<out/2)" old
    sionunpack all.sion out 3
    cmp in/3 out/3
    same "$(sionunpack -t all.sion | xargs)" "1 2 3"
}

damaged_names_are_not_used() {
    mkdir in
    echo >in/victim
    sionpack in all.sion
    spoil all.sion
    refused 'checksum' sionunpack all.sion out
    absent out
    refused 'not made by sionpack' sionunpack "$corpus/basic.sion" out
}

a_failed_write_leaves_no_part() {
    mkdir in
    data 200000 >in/small
    data 400000 >in/large
    sionpack in all.sion
    for name in small large; do
        refused "cannot write to out/$name" with_small_files sionunpack all.sion out "$name"
    done
    same "$(ls -A out)" ""
}

the_input_is_not_replaced() {
    mkdir in
    echo >in/all.sion
    sionpack in all.sion
    refused 'it is a file of the input' sionunpack all.sion .
    sionverify all.sion >/dev/null
}

run_tests a_failed_pack_leaves_the_old_container a_changing_file_is_noticed \
    damage_spoils_only_what_it_touches damaged_names_are_not_used a_failed_write_leaves_no_part \
    the_input_is_not_replaced
