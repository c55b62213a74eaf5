#!/usr/bin/env bash
# What goes into sionpack comes out of sionunpack.

# shellcheck source=tests/pack/helpers.sh
. "$(dirname "$0")/helpers.sh"

everything_is_kept() {
    make_tree in
    same "$(sionpack in all.sion 2>&1)" ""
    sionverify all.sion >/dev/null
    same "$(umask 777 && as_user sionunpack all.sion out 2>&1)" ""
    same_trees in out
    as_user sionunpack all.sion out
    touch -r in out
    same_trees in out
    siondefrag -q 1 all.sion dense.sion >/dev/null
    sionunpack dense.sion again
    same_trees in again
    unlock
}

single_names_are_extracted() {
    make_tree in
    sionpack in all.sion
    sionunpack all.sion out ./a//b/ twin -- -dash
    same "$(cd out && find . | sort | xargs)" \
        ". ./-dash ./a ./a/b ./a/b/c ./a/b/c/small ./a/b/twin ./twin"
    cmp in/twin out/twin
    [[ out/twin -ef out/a/b/twin ]] || fail "the hard link is lost"
    for name in a/none /a ''; do
        refused "'$name' is not in all.sion" sionunpack all.sion none twin "$name"
    done
    absent none
    unlock
}

an_empty_folder_and_a_long_path_are_kept() {
    mkdir in
    sionpack in empty.sion
    sionunpack empty.sion empty
    same_trees in empty
    perl -e 'chdir "in"; for (1 .. 30) { mkdir "d" x 200 and chdir "d" x 200 or die }
        open F, ">end" or die; print F "deep"'
    sionpack in long.sion
    sionunpack long.sion out
    same "$(find out -name end -printf '%d %s')" "31 4"
}

no_rights_are_handed_on() {
    mkdir -p in/shared out
    echo >in/program
    chmod 6755 in/program
    chmod 2775 in/shared
    chmod 777 in
    chmod 700 out
    sionpack in all.sion
    sionunpack all.sion out
    same "$(stat -c %a out out/program out/shared | xargs)" "700 755 2775"
}

other_kinds_and_the_output_are_left_out() {
    mkdir -p in/sub
    mkfifo in/pipe
    echo >in/all.sion
    sionpack in in/sub/all.sion 2>said
    grep -q 'in/pipe is a named pipe' said
    ln in/sub/all.sion in/backup
    echo >in/sub/all.sion.sion-new
    sionpack in/ in/sub/../sub/all.sion 2>said
    grep -q 'sub/all.sion belongs to the output' said
    same "$(sionunpack --list in/sub/all.sion | xargs)" "all.sion backup sub/"
}

memory_does_not_grow_with_a_file() {
    mkdir in
    truncate -s 48M in/large
    stays_small sionpack in all.sion
    stays_small sionunpack all.sion out
    cmp in/large out/large
}

version_1_is_read_and_written() {
    local sample=$top_srcdir/tests/samples/pack-1.sion
    TZ=UTC sionunpack -l "$sample" | diff - <(
        cat <<'END'
-rw-r-----         1092 2001-02-03 04:05:06 again
drwxr-x---            0 2001-02-03 04:05:06 logs/
-rw-r--r--            0 2001-02-03 04:05:06 logs/empty
-rw-r-----         1092 2001-02-03 04:05:06 logs/numbers link to again
lrwxrwxrwx           12 2001-02-03 04:05:06 newest -> logs/numbers
-rwxr-xr-x            4 2001-02-03 04:05:06 odd\x0a\xff
END
    )
    sionunpack "$sample" out
    seq 300 | cmp - out/newest
    same "$(stat -c %.9Y out/again)" 981173106.123456789
    sionpack out new.sion
    cmp <(sioncat "$sample") <(sioncat new.sion)
}

command_lines_are_checked() {
    for tool in sionpack sionunpack; do
        same "$("$tool" --help | grep -c "^Usage: $tool ")" 1
        same "$("$tool" --version | grep -c "utility $tool ")" 1
        refused 'too few file names' "$tool" a
        refused 'unknown option -z' "$tool" -z a b
    done
    refused 'too many file names' sionpack a b c
    refused 'too few file names' sionunpack -t
}

run_tests everything_is_kept single_names_are_extracted an_empty_folder_and_a_long_path_are_kept \
    no_rights_are_handed_on other_kinds_and_the_output_are_left_out \
    memory_does_not_grow_with_a_file version_1_is_read_and_written command_lines_are_checked
