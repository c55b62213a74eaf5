#!/usr/bin/env bash
# What sioncp, sionmv, sionrm and sionrepair must not harm.

# shellcheck source=tests/manage/helpers.sh
. "$(dirname "$0")/helpers.sh"

# harmless PATTERN COMMAND...: it is refused, and changes no file.
harmless() {
    local before
    before=$(find . -type f -exec cksum {} + | sort)
    refused "$@"
    same "$(find . -type f -exec cksum {} + | sort)" "$before"
}

an_unsound_source_leaves_the_target() {
    make_container target 2
    make_container damaged 2 buddy
    make_container dead 2 die
    make_container lost 2
    spoil damaged_BUDDY_00.000001
    rm lost.000001
    harmless 'damaged_BUDDY_00.000001.*checksum' sioncp damaged target
    harmless 'unclosed' sionmv dead target
    harmless 'lost.000001.*missing' sionmv lost target
}

a_container_is_not_its_own_target() {
    make_container a 2
    ln -s a soft
    ln a hard
    ln -s a.000001 half.000001
    for name in a ./a . soft hard half; do
        harmless 'same container' sioncp a "$name"
        harmless 'same container' sionmv a "$name"
    done
    harmless 'symbolic link' sionrm soft
}

only_a_first_file_names_a_container() {
    make_container a 1
    make_container c 3 buddy
    make_container p 1
    make_container p 1 atomic,die
    rm c.000002 c_BUDDY_00.000002
    for name in c.000001 c.000002 c_BUDDY_00 c_BUDDY_00.000002 p.sion-new; do
        harmless '\(later\|redundancy\|temporary\) file' sionrm -f "$name"
        harmless '\(later\|redundancy\|temporary\) file' sionmv "$name" b
        harmless '\(later\|redundancy\|temporary\) file' sioncp -f a "$name"
    done
    cp c.000001 a.000001
    refused 'a.000001: this is a later file' sioncp a a.000001 "$scratch"
    ln -s c.000002 link
    harmless 'later file' sionmv a link
    sioncp a c.000003
}

foreign_files_stay() {
    make_container a 2
    make_container other 2
    fetch hybrid.sion
    fetch posix.sion
    for foreign in "$stream" "$corpus/basic.sion" other.000001 hybrid.sion.000001; do
        sioncp posix.sion b
        cp "$foreign" b.000001
        harmless 'b.000001: it is in the way' sionmv -f a b
        sionrm b
        cmp "$foreign" b.000001
        rm -f b.000001
    done
    for name in b b.sion-new b.sion-old b.000001.sion-new; do
        echo text >"$name"
        harmless 'so it is kept' sioncp -f a b
        rm "$name"
    done
    mkfifo pipe
    harmless 'not a container' sionrm -f pipe
}

an_empty_file_goes_only_if_it_is_a_containers() {
    make_container a 2
    touch DONE step-0000000010.sion step-10.sion
    : >a
    harmless 'not a container' sionrm DONE
    harmless 'not a container' sionrm -f step-10.sion
    refused 'DONE: it is not a container' sionrm ./*
    same "$(names)" "DONE step-10.sion"
}

only_its_own_rebuilt_files_go() {
    make_container a 2 buddy
    make_container a.000005 2 buddy
    mv a.000001 a.000001.sion-rebuilt-0a0a0a
    mv a.000005 a.000005.sion-rebuilt-0b0b0b
    echo text >a.sion-rebuilt-notes
    sionrm a
    same "$(echo ./*rebuilt*)" "./a.000005.sion-rebuilt-0b0b0b ./a.sion-rebuilt-notes"
}

a_live_writer_is_left_alone() {
    make_container a 2
    mkfifo pipe
    for mode in bw bw,atomic; do
        pack live "$mode" 2 512 1024 0=pipe 1=/dev/null &
        exec 3>pipe # the writer opens the pipe once it has opened the container
        harmless 'still running' sioncp live b
        harmless 'still running' sionmv live b
        harmless 'still running' sioncp -f a live
        harmless 'still running' sionmv -f a live
        harmless 'still running' sionrm -f live
        exec 3>&-
        wait $!
    done
}

without_a_lock_it_takes_force() {
    make_container dead 2 die
    rm dead
    harmless 'use -f' sionrm dead
    sionrm -f dead
    same "$(names)" ""
}

# takes_force REASON NAME [RUNNER]: no tool gives up that unclosed container unless it is forced.
takes_force() {
    local reason=$1 name=$2 runner=("${@:3}")
    make_container a 2
    harmless "$reason.*use -f" "${runner[@]}" sionrm "$name"
    harmless "$reason.*use -f" "${runner[@]}" sioncp a "$name"
    harmless "$reason.*use -f" "${runner[@]}" sionmv a "$name"
    "${runner[@]}" sionrm -f "$name"
    "${runner[@]}" sionrm a
    same "$(names)" ""
}

# on_beegfs COMMAND...: it reads a table of mounts by which the scratch folder lies there.
on_beegfs() {
    local device
    device=$(stat -c %d "$stream")
    echo "1 0 $((device >> 8 & 0xfff)):$((device & 0xff | device >> 12 & 0xfff00)) / / rw -" \
        "beegfs beegfs_nodev rw" >"$scratch/mounts"
    # shellcheck disable=SC2016 # the variables are the inner shell's
    unshare --map-root-user --mount sh -c 'mount --bind "$0" /proc/$$/mountinfo && exec "$@"' \
        "$scratch/mounts" "$@"
}

a_lock_within_a_node_takes_force() {
    if ! on_beegfs true; then
        echo "skipped: namespaces are not allowed"
        return
    fi
    for words in die atomic,die; do
        make_container dead 2 $words
        takes_force 'within a node' dead on_beegfs
    done
    make_container dead 2 die
    harmless 'within a node.*--force' on_beegfs sionrepair dead
    on_beegfs sionrepair --force dead >/dev/null
    on_beegfs sionrepair dead | grep 'is sound'
}

an_unclosed_file_of_sionlib_takes_force() {
    fetch unclosed.sion
    takes_force SIONlib unclosed.sion
    fetch unclosed.sion
    harmless 'SIONlib.*--force' sionrepair unclosed.sion
    sionrepair --force unclosed.sion >/dev/null
    sionverify unclosed.sion >/dev/null
}

run_tests an_unsound_source_leaves_the_target a_container_is_not_its_own_target \
    only_a_first_file_names_a_container foreign_files_stay a_live_writer_is_left_alone \
    an_empty_file_goes_only_if_it_is_a_containers only_its_own_rebuilt_files_go \
    without_a_lock_it_takes_force a_lock_within_a_node_takes_force \
    an_unclosed_file_of_sionlib_takes_force
