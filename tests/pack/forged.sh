#!/usr/bin/env bash
# No container makes sionunpack write outside its folder. These are made from the layout in
# sionpack(1), with right checksums, and all that they aim at is in the scratch folder.

# shellcheck source=tests/pack/helpers.sh
. "$(dirname "$0")/helpers.sh"

# forge KIND:PATH[:TARGET or NUMBER]...: forged.sion, with these entries after the top folder. Each
# file holds "new". An @ stands for a NUL.
forge() {
    perl -e '
        print pack "a8 V Q<", "sionpack", $ENV{version} // 1, $ENV{count} // scalar @ARGV;
        for (@ARGV) {
            my ($kind, $path, $more) = split /:/, tr/@/\0/r;
            my $size = $kind eq "l" ? length $more : $more // ($kind eq "f" ? 3 : 0);
            print pack("a v q< V q< v/a*", $kind, 0755, 0, 0, $size, $path), $kind eq "l" && $more;
        }
        print "new" x grep /^f/, @ARGV' d: "$@" >stream
    pack forged.sion bw,continuous 1 64 64 0=stream
}

make_outside() {
    mkdir outside
    echo old >outside/file
    before=$(describe outside)
}

# is_refused PATTERN ENTRY...
is_refused() {
    forge "${@:2}"
    refused "$1" sionunpack forged.sion out
    absent out
}

a_sound_forgery_is_extracted() {
    forge d:a f:a/b h:c:2 l:d:a/b
    sionunpack forged.sion out
    same "$(cat out/a/b out/c out/d)" newnewnew
}

stored_names_stay_inside() {
    make_outside
    is_refused 'is absolute' "f:$PWD/outside/file"
    is_refused 'not a plain name' d:.. d:../outside f:../outside/file
    is_refused 'not in a stored folder' f:../outside/file
    is_refused 'not in a stored folder' d:a f:a/../../outside/file
    is_refused 'not in a stored folder' d:a f:a//b
    is_refused 'not in a stored folder' d:a f:b/c
    is_refused 'not a plain name' d:a d:a/.
    is_refused 'not a plain name' d:
    is_refused 'has a NUL' d:..@x
    is_refused 'not in a stored folder' l:a:../outside f:a/file
    is_refused 'there twice' l:a:../outside d:a f:a/file
    is_refused 'there twice' l:a:../outside/file f:b f:a
    is_refused 'not in a stored folder' l:a:../outside h:b:1 f:b/file
    same "$(describe outside)" "$before"
}

hard_links_stay_inside() {
    make_outside
    for number in 0 1 2 -1 99999999999; do
        is_refused 'entry 1 is not valid' "h:a:$number" f:b
    done
    forge l:a:../outside/file h:b:1
    sionunpack forged.sion out
    [[ -L out/b ]] || fail "the hard link has followed the symbolic one"
    same "$(describe outside)" "$before"
}

links_in_the_folder_are_not_followed() {
    make_outside
    mkdir out
    ln -s ../outside out/folder
    ln -s ../outside/file out/soft
    ln -s ../outside/none out/dangling
    ln outside/file out/hard
    forge f:dangling d:folder f:folder/file f:hard f:soft
    refused 'out/folder: it is a symbolic link' sionunpack forged.sion out
    refused 'out/folder: it is a symbolic link' sionunpack forged.sion out folder/file
    sionunpack forged.sion out hard soft
    same "$(cat out/dangling out/hard out/soft)" newnewnew
    same "$(describe outside)" "$before"
}

numbers_are_not_trusted() {
    is_refused 'ends within a' f:a:9223372036854775807
    is_refused 'goes on after' f:a:2
    is_refused 'not valid' f:a:-1
    is_refused 'not valid' l:a:
    is_refused 'not valid' c:a
    count=9223372036854775807 is_refused 'ends too early' d:a
    count=0 is_refused 'no entries'
    version=2 is_refused 'layout version 2'
}

run_tests a_sound_forgery_is_extracted stored_names_stay_inside hard_links_stay_inside \
    links_in_the_folder_are_not_followed numbers_are_not_trusted
