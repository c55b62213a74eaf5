#!/usr/bin/env bash
# What all file tools promise about their command line.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

tools=(siondump sioncat sionsplit siondefrag sionverify sionrepair)
if built hdf5; then tools+=(sion2h5); fi

sionversion_prints_one_line() {
    local pattern='^SIONlib Version 1\.7\.6 \(git_rev [^ ]+\), fileformat version 5 \(.*sionversion\)$'
    [[ $(sionversion) =~ $pattern ]] || fail "$(sionversion)"
    same "$(sionversion -x anything)" "$(sionversion)"
    same "$(sionversion --help | sed -n 1p)" "Usage: sionversion"
}

help_and_version_go_to_stdout() {
    for tool in "${tools[@]}"; do
        "$tool" -h >short 2>errors
        "$tool" --help >long 2>>errors
        grep -q "^Usage: $tool " short
        cmp short long
        "$tool" -V >version 2>>errors
        same "$(<version)" "SIONlib utility $tool (Version 1.7p6, fileformat version 5)
libsion $PACKAGE_VERSION"
        same "$(<errors)" ""
    done
}

manual_pages_have_every_option() {
    for tool in "${tools[@]}"; do
        page_has_options "$tool" "$tool"
    done
}

wrong_command_lines_are_refused() {
    for tool in "${tools[@]}"; do
        refused 'too few file names' "$tool"
        refused 'too many file names' "$tool" a b c
        refused 'unknown option -z' "$tool" -z a
        refused 'unknown option --zero' "$tool" --zero a
    done
    refused '-t needs a value' sioncat -t
    refused '--stage needs a value' sionrepair a --stage
    refused 'unknown option --dry-run=no' sionrepair --dry-run=no a
}

numbers_are_checked() {
    local file=$corpus/basic.sion
    for value in x -2 '' 1x 4294967296 99999999999999999999; do
        refused 'whole number' sioncat -t "$value" "$file"
    done
    refused 'whole number' sioncat -b -1 "$file"
    refused 'whole number' sionsplit -d 3000 "$file" out
    for option in -q4k -q0 -Q0.5 -Q4096 -n0; do
        refused 'whole number' siondefrag "$option" "$file" out
    done
    absent out*
}

options_may_be_joined_or_come_last() {
    local file=$corpus/basic.sion
    same "$(siondump -al "$file")" "$(siondump -a -l "$file")"
    same "$(siondump "$file" -a)" "$(siondump -a "$file")"
    same "$(sioncat -t1 "$file" | wc -c)" 1130
}

names_are_printed_as_text() {
    # An escape, a C1 control, the same as a lone byte, an overlong form, a cut character, a change
    # of direction, and a look-alike of our notation. The letters and the last backslash stay.
    local name=$'\e[m\xc2\x9b\x9b\xc0\x9b\xe2\x82 \xe2\x80\xae\\x é€😀\\z'
    local shown='\x1b[m\xc2\x9b\x9b\xc0\x9b\xe2\x82 \xe2\x80\xae\x5cx é€😀\z'
    shows() {
        "$@" >said 2>&1 || fail "$1 failed: $(cat -v said)"
        grep -qF -- "$shown" said || fail "$1 does not show the name: $(cat -v said)"
        ! grep -q $'[\e\x9b]' said || fail "$1 prints a control: $(cat -v said)"
    }
    pack-arrays "$name" list 0x101 5 "/$name"
    shows siondump "$name"
    same "$(grep -cF -- "$shown" said)" 7 # as name, prefix and array, and twice for each file
    shows sioncat -v -o out "$name"
    shows sionsplit "$name" "$name-"
    shows siondefrag "$name" copy
    shows sionverify "$name"
    shows sionrepair "$name"
    if built hdf5; then shows sion2h5 copy copy.h5; fi
    # The library's messages, as it prints them and as a tool passes them on.
    for tool in siondump sionls sionrm; do
        "$tool" "$name-absent" 2>said && fail "$tool has found what is absent"
        ! grep -vqF -- "$shown-absent" said || fail "$tool shows another name: $(cat -v said)"
    done
    refused 'takes a whole number.*x1b' sioncat -t "$name" copy
}

run_tests sionversion_prints_one_line help_and_version_go_to_stdout \
    manual_pages_have_every_option wrong_command_lines_are_refused numbers_are_checked \
    options_may_be_joined_or_come_last \
    names_are_printed_as_text
