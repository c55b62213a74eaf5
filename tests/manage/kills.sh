#!/usr/bin/env bash
# sionmv is killed before, or fails in, each system call that changes a file or a name. Between two
# of those the disk stays the same, so this covers a kill at any call.

# shellcheck source=tests/manage/helpers.sh
. "$(dirname "$0")/helpers.sh"

strace -o /dev/null true || skip "strace is missing, or not allowed"
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # the leak check cannot run under strace

far=$(mktemp -d /dev/shm/sion-test.XXXXXX) || far=$(mktemp -d "$scratch/far.XXXXXX")
trap 'cd / && rm -rf "$scratch" "$far"' EXIT

# Libtool's wrapper script would be traced too.
bin=$top_builddir/tools
if [[ -x $bin/.libs/sionmv ]]; then
    bin=$bin/.libs
    export LD_LIBRARY_PATH=$top_builddir/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
fi
PATH=$bin:$PATH

streams() {
    sioncat "$1" 2>/dev/null | cksum || true
}

# The source is `from/a`, and `to/b` has an older container.
reset() {
    rm -f from/* to/*
    cp new/* from
    cp old/* to
}

check_outcome() {
    local at_target
    at_target=$(streams to/b)
    [[ $at_target == "$new" || $at_target == "$old" || ($may_vanish && ! -e to/b) ]] ||
        fail "the target is neither container after $1"
    [[ $at_target != "$new" ]] || return 0
    same "$(contents from/a)" "$files"
    sionmv from/a to/b || fail "the move cannot be repeated after $1"
    same "$(contents to/b)" "$files"
}

# sweep FAULT: as strace's inject= takes it.
sweep() {
    local new old files count call n
    new=$(streams new/a) old=$(streams old/b) files=$(contents new/a)
    [[ $new != "$old" ]] || fail "the two containers cannot be told apart"
    reset
    strace -o calls -e trace='/^(link|unlink|rename|pwrite|ftruncate|fchmod|utimensat|f.*sync)' \
        sionmv from/a to/b
    same "$(contents to/b) $(ls from)" "$files "
    while read -r count call; do
        [[ $1 != signal* || $call != *sync ]] || continue
        for ((n = 1; n <= count; n++)); do
            reset
            if (strace -o /dev/null -e trace="$call" -e inject="$call:$1:when=$n" \
                sionmv from/a to/b || exit) 2>/dev/null; then
                [[ $1 != signal* ]] || fail "$call $n did not kill"
                same "$(streams to/b)" "$new"
            fi
            check_outcome "$1 in $call $n"
        done
    done < <(sed -n 's/(.*//p' calls | sort | uniq -c)
}

# sweep_both FAULT: within one file system and across two.
sweep_both() {
    mkdir -p from to
    sweep "$1"
    rm -r to
    ln -s "$far" to
    sweep "$1"
    rm to
}

prepare() {
    mkdir new old
    pack old/b bw,continuous 3 512 1024 {0..2}="$corpus/recipes.tsv"
}

our_files_survive() {
    local may_vanish=
    prepare
    make_container new/a 2
    sweep_both signal=KILL
    if [[ ${SION_TEST_FULL:-} ]]; then sweep_both error=EIO; fi
}

sionlibs_files_survive() {
    local may_vanish=yes
    prepare
    cp "$corpus/posix.sion" new/a
    cp "$corpus/posix.sion.000001" new/a.000001
    chmod u+w new/*
    sweep_both signal=KILL
    if [[ ${SION_TEST_FULL:-} ]]; then sweep_both error=EIO; fi
}

a_bad_copy_leaves_the_target() {
    local before
    make_container a 1
    make_container b 1
    before=$(contents b)
    refused 'the copy differs' strace -o /dev/null -e inject=pwrite64:retval=100:when=1 sioncp a b
    same "$(contents b)" "$before"
}

run_tests our_files_survive sionlibs_files_survive a_bad_copy_leaves_the_target
