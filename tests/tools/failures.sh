#!/usr/bin/env bash
# A tool that fails exits 1, says why, harms no input and leaves no half-written output.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

# copies_refuse PATTERN FILE
copies_refuse() {
    refused "$1" sioncat -o out "$2"
    refused "$1" sionsplit "$2" out >/dev/null
    refused "$1" siondefrag "$2" out >/dev/null
    absent out*
}

bad_inputs_are_refused() {
    : >empty
    data 5000 >text
    mkdir folder
    head -c 5650 "$corpus/basic.sion" >truncated
    cp "$corpus"/{unclosed.sion,multi-3.sion,multi-3.sion.000002} .
    for file in missing empty text folder truncated unclosed.sion multi-3.sion \
        "$(printf %03000d 0)" "$(printf %05000d 0)"; do
        refused "${file:0:100}" siondump "$file"
        refused "${file:0:100}" sionverify "$file"
        copies_refuse "${file:0:100}" "$file"
    done
}

damaged_data_is_never_copied() {
    local value
    value=$(data 50000)
    echo "$value victim $value" >stream
    pack plain.sion bw,continuous 1 4096 4096 0=stream
    spoil plain.sion
    copies_refuse 'task 0' plain.sion

    { record 1 "$value" && record 2 victim && record 1 "$value"; } >stream
    pack keyval.sion bw,keyval,continuous 1 4096 4096 0=stream
    spoil keyval.sion
    copies_refuse 'task 0' keyval.sion
}

damaged_records_are_refused() {
    { record 1 good && record_head 2 100 && echo short; } >too-long
    { record 1 good && record_head 2 -16; } >negative
    { record 1 good && echo half; } >cut-head
    for stream in too-long negative cut-head; do
        pack k.sion bw,keyval 1 512 512 0=$stream
        refused 'task 0' siondump -k k.sion >/dev/null
        refused 'task 0' siondump -K k.sion >/dev/null
        refused 'task 0' sionsplit k.sion out >/dev/null
        refused 'task 0' siondefrag k.sion out >/dev/null
        absent out*
    done
}

input_is_never_the_output() {
    fetch multi-3.sion
    ln multi-3.sion.000002 hard
    ln -s multi-3.sion.000001 soft
    for output in multi-3.sion ./multi-3.sion.000001 hard soft; do
        refused 'file of the input' sioncat -o "$output" multi-3.sion
        refused 'file of the input' siondefrag multi-3.sion "$output"
    done
    refused 'file of the input' sioncat multi-3.sion >>hard
    refused 'file of the input' siondefrag multi-3.sion.000001 multi-3.sion
    refused 'file of the input' sionsplit -d 6 multi-3.sion multi-3.sion. >/dev/null
    ln -s multi-3.sion new.000001
    refused 'file of the input' siondefrag -n 2 multi-3.sion new
    absent new
    cp "$corpus/basic.sion" .
    for leftover in old{.sion-new,.sion-old,.000002,.000002.sion-new,_BUDDY_00.000001}; do
        cp basic.sion "$leftover"
        refused 'file of the input' siondefrag "$leftover" old
        cmp "$leftover" basic.sion
    done
    siondefrag basic.sion basic >/dev/null
    for file in multi-3.sion{,.000001,.000002}; do
        cmp "$file" "$corpus/$file"
    done
}

missing_folder_is_reported() {
    refused 'no/out.*No such file' sioncat -o no/out "$corpus/basic.sion"
    refused 'no/out.*No such file' sionsplit "$corpus/basic.sion" no/out
    refused 'no/out.*No such file' siondefrag "$corpus/basic.sion" no/out
    refused 'too long' sionsplit "$corpus/basic.sion" "$(printf %05000d 0)"
}

full_stdout_is_reported() {
    refused 'No space' sioncat "$corpus/basic.sion" >/dev/full
    refused 'No space' siondump "$corpus/basic.sion" >/dev/full
    refused 'No space' sionversion >/dev/full
}

half_written_files_are_removed() {
    data 600000 >stream
    pack big.sion bw,continuous 1 4096 4096 0=stream 1=stream
    ln -s target soft
    (
        ulimit -f 100
        copies_refuse 'too large' big.sion
        refused 'too large' siondefrag -n 2 big.sion out >/dev/null
        refused 'too large' sioncat -o soft big.sion
    )
    absent out*
    same "$(wc -c <soft)" 0
}

pipes_are_not_removed() {
    echo victim >stream
    pack bad.sion bw 1 512 512 0=stream
    spoil bad.sion
    mkfifo pipe
    refused 'task 0' sioncat -o pipe bad.sion 3<>pipe
    refused 'not a regular file' siondefrag "$corpus/basic.sion" pipe
    [[ -p pipe ]] || fail "the pipe is gone"
}

closed_streams_spoil_no_output() {
    data 3000 >stream
    pack c.sion bw 1 512 4096 0=stream
    pack-arrays a.sion list 0x101 5 /renamed
    sioncat -v -o out c.sion <&- >&- 2>&-
    cmp out stream
    # A report that is lost is still a failure, and so is data.
    refused 'standard output' sioncat c.sion <&- >&-
    refused /dev/stdout sioncat -o /dev/stdout c.sion >&-
    # These two say enough to fill stdio's buffer while an output is open.
    local tasks=("0=stream"{,,,,,,,}{,,,,,,,}) folder
    folder=$(printf %0200d 0)
    mkdir "$folder"
    pack many.sion bw 1 512 4096 "${tasks[@]}"
    refused 'standard output' sionsplit -v many.sion "$folder/" <&- >&-
    cat "$folder"/* | cmp - <(sioncat many.sion)
    refused 'standard output' siondefrag -v many.sion "$(printf './%.0s' {1..900})copy" <&- >&-
    sioncat copy | cmp - <(sioncat many.sion)
    if built hdf5; then
        sion2h5 a.sion a.h5 <&- 2>&-
        ! grep -q 'stored as' a.h5 || fail "a message is in the output"
    fi
}

later_file_is_not_taken_for_the_whole() {
    warned() {
        "$@" >report 2>said || fail "'$*' failed: $(<said)"
        same "$(grep -c 'warning: .* only one of [23] physical files' said)" 1
    }
    fetch multi-3.sion
    pack-arrays records.sion record 7 0 value
    for part in multi-3.sion.000002 records.sion.000001; do
        warned siondump $part
        warned sioncat $part
        warned sionsplit $part task
        warned siondefrag $part copy
        if built hdf5; then warned sion2h5 $part copy.h5; fi
        warned sionverify $part
        grep -q 'the others were not checked' report
    done
    # A serial writer calls its only file number 1.
    for whole in multi-3.sion records.sion copy; do
        same "$(sionverify $whole 2>&1 | tail -n +2)" "sionverify: $whole: no damage found"
    done

    pack-arrays list.sion list 0x101 30 atoms
    warned siondump list.sion.000001
    same "$(sed -n 's/^siondump: arrays\?: *//p' report)" 'not listed: this file has only a part of them'
    refused 'only a part of each array' siondefrag list.sion.000001 short
    if built hdf5; then refused 'only a part of each array' sion2h5 list.sion.000001 short; fi
    absent short short.sion-new
}

replacement_waits_for_the_disk() {
    # LeakSanitizer cannot work under a tracer.
    syncs() {
        ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
            strace -f -y -o calls -e trace=fsync,fdatasync "$@" >report
        grep -c 'sync(.*sion-new' calls || true
    }
    if ! strace -o calls true; then
        echo "skipped: strace is missing, or not allowed"
        return
    fi
    fetch multi-3.sion
    local tools=(siondefrag)
    if built hdf5; then tools+=(sion2h5); fi
    for tool in "${tools[@]}"; do
        same "$(syncs "$tool" multi-3.sion "$tool.out")" 0
        (($(syncs "$tool" multi-3.sion "$tool.out") > 0)) || fail "$tool did not wait"
    done
}

input_is_safe_in_a_folder_that_cannot_be_listed() {
    local user=()
    ((EUID != 0)) || user=(setpriv '--bounding-set=-dac_override,-dac_read_search')
    mkdir box
    echo data >stream
    pack box/c.sion.sion-old bw 1 512 512 0=stream
    chmod 300 box
    if ! "${user[@]}" true || "${user[@]}" ls box 2>/dev/null; then
        echo "skipped: this user can list every folder"
    else
        refused 'file of the input' "${user[@]}" siondefrag box/c.sion.sion-old box/c.sion
        "${user[@]}" siondefrag box/c.sion.sion-old box/copy
        sioncat box/copy | cmp - stream
    fi
    chmod 700 box
}

interrupt_leaves_no_short_file() {
    # Its messages fill the pipe, so the tool is in the middle of its work when the signal comes.
    local status=0
    crowd c.sion 60000 1 0 0
    mkfifo messages
    sioncat -v -o out c.sion 2>messages &
    exec 3<messages
    grep -q 'task 1:' <&3
    [[ -s out ]] || fail "the copy has not begun"
    kill -TERM $!
    wait $! || status=$?
    exec 3<&-
    same $status 143
    absent out
}

run_tests bad_inputs_are_refused damaged_data_is_never_copied damaged_records_are_refused \
    input_is_never_the_output missing_folder_is_reported full_stdout_is_reported \
    half_written_files_are_removed pipes_are_not_removed closed_streams_spoil_no_output \
    later_file_is_not_taken_for_the_whole replacement_waits_for_the_disk \
    input_is_safe_in_a_folder_that_cannot_be_listed interrupt_leaves_no_short_file
