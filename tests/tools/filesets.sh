#!/usr/bin/env bash
# The tools know all files of a container, and the advice in their messages works.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

# protected NAME: three files with a buddy copy each. Only file 1 has a victim.
protected() {
    data 3000 >stream
    echo victim >last
    pack "$1" bw,buddy,continuous 3 512 1024 0=stream 1=last 2=stream
}

# follow_advice PATTERN: sionverify must fail and say PATTERN. Doing what it says must mend all.
follow_advice() {
    ! sionverify c.sion >advice 2>&1 || fail "no damage was found"
    grep -q -e "$1" advice || fail "no '$1' in: $(<advice)"
    if grep -q 'run sionverify again' advice; then
        mv "$(sed -n 's/^sionverify: .*, move away //p' advice)" away
        ! sionverify c.sion >advice 2>&1 || fail "no loss was found"
    fi
    # shellcheck disable=SC2046
    sionrepair $(sed -n 's/^sionverify: .*, run sionrepair //p' advice | sort -u) >report
    sionverify c.sion >/dev/null
    sioncat c.sion | cmp - <(cat stream last stream)
}

redundancy_files_are_listed() {
    protected c.sion
    diff - <(sionverify c.sion) <<END
sionverify: checksums cover 6007 of 6007 bytes (100%)
sionverify: c.sion_BUDDY_00: buddy copy of file 0: sound
sionverify: c.sion_BUDDY_00.000001: buddy copy of file 1: sound
sionverify: c.sion_BUDDY_00.000002: buddy copy of file 2: sound
sionverify: c.sion: no damage found
END
    sionverify c.sion_BUDDY_00 >/dev/null
    rm c.sion_BUDDY_00
    cp stream c.sion_BUDDY_00.000002
    diff - <(siondump c.sion 2>said | sed -n 's/^siondump: redundancy file: *//p') <<END
c.sion_BUDDY_00; buddy copy of file 0; lost
c.sion_BUDDY_00.000001; buddy copy of file 1; present
c.sion_BUDDY_00.000002; buddy copy of file 2; foreign, or damaged beyond recognition
END
    grep -q 'run sionverify c.sion' said
    rm c.sion.000001
    refused 'cannot open' siondump c.sion >report
    grep -q 'c.sion_BUDDY_00.000001; buddy copy of file 1; present' report
}

any_lost_file_is_noticed_and_rebuilt() {
    protected c.sion
    for file in c.sion{,_BUDDY_00}{,.000001}; do
        rm "$file"
        same "$(sionrepair --dry-run c.sion)" 'sionrepair: would rebuild 1 lost or damaged file(s)'
        absent "$file"
        follow_advice "$file: .*: lost"
        same "$(grep -c -e "rebuilt $file (" -e 'rebuilt 1 lost or damaged' report)" 2
    done
}

damaged_and_foreign_files_are_noticed_and_rebuilt() {
    protected older.sion
    protected c.sion
    protected newer.sion
    for suffix in {,_BUDDY_00}.000001; do
        spoil "c.sion$suffix"
        follow_advice "c.sion$suffix: .*: damaged"
        grep -q "rebuilt c.sion$suffix (" report
        for other in older newer; do
            cp "$other.sion$suffix" "c.sion$suffix"
            follow_advice "c.sion$suffix: .*: foreign"
        done
    done
}

hopeless_loss_gets_no_advice() {
    protected c.sion
    spoil c.sion.000001
    rm c.sion_BUDDY_00.000001
    refused '1 of 3 redundancy files' sionverify c.sion >report
    ! grep sionrepair report || fail "this advice cannot work"
}

copy_is_repaired_through_its_container() {
    protected c.sion
    rm c.sion_BUDDY_00.000001
    refused 'run sionrepair c.sion$' sionrepair c.sion_BUDDY_00
    absent c.sion_BUDDY_00_*
    sionrepair c.sion >/dev/null
    sionverify c.sion_BUDDY_00 >/dev/null
}

cut_commit_is_noticed_and_finished() {
    protected c.sion
    mv c.sion.000002{,.sion-new}
    siondump c.sion >report
    grep -q 'pending file: *c.sion.000002.sion-new' report
    sionverify c.sion >report
    grep -q 'to finish the commit, run sionrepair c.sion$' report
    sionrepair c.sion >report
    same "$(grep -v task report)" \
        'sionrepair: finished a commit that was cut short, by renaming 1 file(s)'
    absent ./*.sion-new
}

repair_leaves_a_mark() {
    data 100 >stream
    pack c.sion bw,die 2 512 512 {0,1}=stream
    pack closed.sion bw 2 512 512 {0,1}=stream
    sionrepair c.sion >/dev/null
    same "$(field c.sion repaired)/$(field closed.sion repaired)" 'yes;/'
    same "$({ sionverify c.sion && sionverify closed.sion; } | grep -c 'was repaired')" 1
}

force_stands_in_for_locks() {
    local -x ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # it cannot work under a tracer
    if ! strace -o calls true; then
        echo "skipped: strace is missing, or not allowed"
        return
    fi
    data 100 >stream
    pack c.sion bw,die 1 512 512 0=stream
    # A trial shows which call takes the lock.
    strace -o calls -e trace=fcntl -e signal=none sionrepair c.sion >/dev/null
    local without_locks=(strace -o calls -e trace=fcntl
        -e "inject=fcntl:error=ENOLCK:when=$(sed -n '/F_WRLCK/=' calls)")
    pack c.sion bw,die 1 512 512 0=stream
    refused 'run sionrepair --force' "${without_locks[@]}" sionrepair c.sion
    "${without_locks[@]}" sionrepair --force c.sion >/dev/null
    sioncat c.sion | cmp - stream
}

no_file_of_the_input_is_overwritten() {
    mkdir far
    protected far/c.sion
    ln -s far/c.sion link
    for input in link far/c.sion.000001; do
        for output in far/c.sion{.000002,_BUDDY_00.000001}; do
            refused 'file of the input' sioncat -o "$output" "$input"
        done
    done
    cp "$corpus/basic.sion" far/c.sion.sion-new
    refused 'file of the input' siondefrag far/c.sion.sion-new link
    sionverify link >/dev/null
    pack new.sion bw,atomic,continuous,die 2 512 512 {0,1}=stream
    sionrepair new.sion.sion-new >/dev/null
    refused 'file of the input' sioncat -o new.sion.sion-new new.sion.000001.sion-new
}

replacing_keeps_link_mode_and_attributes() {
    local tools=(siondefrag) tool note
    if built hdf5; then tools+=(sion2h5); fi
    mkdir far
    echo victim >stream
    pack bad.sion bw 1 512 512 0=stream
    spoil bad.sion
    for tool in "${tools[@]}"; do
        echo previous >"far/$tool"
        # Not every file system has attributes.
        note=kept
        python3 -c 'import os, sys; os.setxattr(sys.argv[1], "user.note", b"kept")' "far/$tool" ||
            note=
        chmod 440 "far/$tool"
        ln -s "far/$tool" "$tool.link"
        refused 'task 0' "$tool" bad.sion "$tool.link" >/dev/null
        same "$(<"far/$tool")" previous
        absent far/*.sion-new

        "$tool" "$corpus/basic.sion" "$tool.link" >/dev/null
        same "$(readlink "$tool.link") $(stat -c %a "far/$tool")" "far/$tool 440"
        ! grep -q previous "far/$tool" || fail "$tool has not replaced the target"
        [[ -z $note ]] ||
            python3 -c 'import os, sys; os.getxattr(sys.argv[1], "user.note")' "far/$tool"
    done
}

run_tests redundancy_files_are_listed any_lost_file_is_noticed_and_rebuilt \
    damaged_and_foreign_files_are_noticed_and_rebuilt hopeless_loss_gets_no_advice \
    cut_commit_is_noticed_and_finished repair_leaves_a_mark force_stands_in_for_locks \
    copy_is_repaired_through_its_container no_file_of_the_input_is_overwritten \
    replacing_keeps_link_mode_and_attributes
