#!/usr/bin/env bash
# siondiff finds every difference in the contents, and none in how they are stored.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/../tools/helpers.sh"
PATH=$top_builddir/tests/diff:$PATH

INT32=0x104 INT64=0x108 UINT64=0x208 DOUBLE=0x308 COMPLEX=0x410 TEXT=0x501

# exits STATUS ARGUMENT...: the report goes to the file `out`, without the tool's name.
exits() {
    local wanted=$1 status=0
    shift
    siondiff "$@" >out 2>err || status=$?
    sed -i 's/^siondiff: //' out
    [[ $status == "$wanted" ]] || fail "siondiff $* exited $status: $(cat out err)"
    [[ $status == 2 ]] || same "$(<err)" ""
    [[ $status != 2 || -s err ]] || fail "siondiff $* gave no reason"
    [[ $status != 0 ]] || same "$(<out)" ""
}

says() {
    same "$(<out)" "$(printf '%s\n' "$@")"
}

# hex TEMPLATE VALUE...: as Perl packs them.
hex() {
    perl -e '$template = shift; print unpack "H*", pack $template, @ARGV' -- "$@"
}

# vector CONTAINER TYPE COUNT VALUES
vector() {
    compose "$1" bw,keyval 1 1 <<<"box 0 x $2 1 $3 0 $3 $4"
}

storage_makes_no_difference() {
    local values task name mode=bw,keyval,endianness=big
    values=$(hex 'd*' 1.5 2.5 nan)
    if built blosc; then mode+=,compress=lz4; fi
    for task in 0 1 2; do echo "box $task T $DOUBLE 2 700 9 0 $((3 * task)) 700 3 $values"; done |
        compose a bw,keyval 3 1
    for task in {0..6}; do echo "box $task T $DOUBLE 2 700 9 $((100 * task)) 0 100 9 $values"; done |
        compose b $mode 7 3
    exits 0 a b
    for name in $(containers); do
        [[ $name != unclosed* ]] || continue
        siondefrag "$corpus/$name" copy >/dev/null
        exits 0 "$corpus/$name" copy
    done
}

random_boxes_match_the_model() {
    local seed
    for seed in $(seq "$([[ ${SION_TEST_FULL:-} ]] && echo 30 || echo 2)"); do
        model "$seed" | sed 's/^siondiff: //' >expected
        exits 1 a b
        awk '/^[^ ]/ { shown = $1 == "array" } shown' out | diff expected -
    done
}

slabs_of_columns_keep_the_order_of_elements() {
    local column one
    one=$(hex d 1)
    for column in {0..1000}; do
        echo "box 0 T $DOUBLE 2 601 1001 0 $column 601 1 $one"
    done >columns
    compose a bw,keyval 1 1 <columns
    compose b bw,keyval 1 1 <<END
$(<columns)
box 0 T $DOUBLE 2 601 1001 600 0 1 1 $(hex d 3)
box 0 T $DOUBLE 2 601 1001 2 1000 1 1 $(hex d 2)
END
    exits 1 a b
    says 'array T: 2 of 601601 elements differ' '  first at [2][1000]: 1 vs 2, off by 1' \
        '  largest at [600][0]: 1 vs 3, off by 2'
    if built hdf5 && command -v h5dump >/dev/null; then
        sion2h5 b b.h5
        h5dump -b NATIVE -d /T -o bytes b.h5 >/dev/null
        perl -e '@t = (1) x 601601; @t[3002, 600600] = (2, 3); print pack "d*", @t' | cmp - bytes
    fi
}

tolerances_apply() {
    vector a $DOUBLE 5 "$(hex 'd*' 1 1000 nan inf 0)"
    vector b $DOUBLE 5 "$(hex 'd*' 1.25 1001 nan inf -0.0)"
    exits 1 a b
    says 'array x: 2 of 5 elements differ' '  first at [0]: 1 vs 1.25, off by 0.25' \
        '  largest at [1]: 1000 vs 1001, off by 1'
    exits 0 --abs 1 a b
    exits 1 --absolute=0.99 a b
    exits 1 --rel 1e-3 a b
    exits 0 --rtol 1e-3 --atol .25 --brief a b
    env LC_ALL=de_DE.UTF-8 siondiff --relative 1e-3 --abs .25 a b
    exits 1 -q a b
    says
    vector b $DOUBLE 5 "$(hex 'd*' 1.0000000000000002 1000 7 -inf 0)"
    exits 1 --abs 1e300 --rel 1e300 a b
    grep -Ex '  largest at \[2]: -?nan vs 7' out
    exits 1 a b
    grep -F '1 vs 1.0000000000000002' out

    vector a $COMPLEX 1 "$(hex 'd*' 1 1)"
    vector b $COMPLEX 1 "$(hex 'd*' 4 5)"
    exits 0 --abs 5 a b
    exits 1 --abs 4.9 a b
    grep -F '1+1i vs 4+5i, off by 5' out
}

long_integers_are_exact() {
    vector a $INT64 2 "$(hex 'q*' 9223372036854775807 -9223372036854775808)"
    vector b $INT64 2 "$(hex 'q*' 9223372036854775806 9223372036854775807)"
    exits 1 a b
    grep -F '[0]: 9223372036854775807 vs 9223372036854775806, off by 1' out
    grep -F 'largest at [1]' out
    vector a $UINT64 1 "$(hex Q 18446744073709551615)"
    vector b $UINT64 1 "$(hex Q 18446744073709551613)"
    exits 1 --abs 1 a b
    exits 0 --abs 2 a b
}

records_go_by_their_members() {
    atoms() {
        compose "$1" bw,keyval 1 1 <<END
box 0 atoms -32 1 1 0 1 $(hex lldd2 "${@:2:5}")
member 0 atoms id $INT32 1 0
member 0 atoms ${7:-position} $DOUBLE 2 8
END
    }
    atoms a 1 0 2 3 4
    atoms b 1 99 2 3 4 # in the padding
    exits 0 a b
    atoms b 1 0 2 3.5 4
    exits 1 a b
    grep -F 'first at [0].position[1]: 3 vs 3.5' out
    exits 0 --abs 0.5 a b
    atoms b 1 0 2 3 5 # in a member without a name
    exits 1 --abs 9 a b
    grep -F 'first at [0], byte ' out
    atoms b 1 0 2 3 4 speed
    exits 1 a b
    says 'member position of array atoms: only in a' 'member speed of array atoms: only in b'
}

names_types_and_attributes_count() {
    compose a bw,keyval 1 1 <<END
box 0 gone $INT32 1 1 0 1 00
box 0 x $INT32 1 2 0 2 00
attribute 0 x unit $TEXT 4b
attribute 0 - time $DOUBLE $(hex d 1)
END
    compose b bw,keyval 2 1 <<END
box 0 x $INT32 2 2 1 0 0 2 1 00
attribute 0 x unit $TEXT 43
attribute 1 - step $INT32 00000000
attribute 1 - time $DOUBLE $(hex d 1.5)
END
    exits 1 --abs 0.5 a b
    says 'attribute step: only in b' 'array gone: only in a' 'array x: int32, 2 vs int32, 2 x 1' \
        'attribute unit of array x: text of 1 bytes = "K" vs text of 1 bytes = "C"'
    exits 1 a b
    grep -Fx 'attribute time: 1 of 1 elements differ' out
}

sparse_levels_cost_what_was_written() {
    level() {
        awk -v fill="$2" -v n=$((1 << 20)) -v type=$INT32 'BEGIN {
            print "attribute 0 x _FillValue", type, fill
            for (i = 0; i < 20000; i++)
                print "box 0 x", type, 2, n, n, i * 50, i * 7919 % 20000 * 50, 4, 4, "05"
        }' | compose "$1" bw,keyval 1 1
    }
    level a 00000000
    level b 00000000
    timeout 60 siondiff a b
    level b "$(hex l 1)"
    exits 1 a b
    grep -Fx "array x: $(((1 << 40) - 20000 * 16)) of $((1 << 40)) elements differ" out
    grep -F 'first at [0][4]: 0 vs 1' out
}

streams_and_keys_are_compared() {
    printf abcdefgh >one
    printf abcXefYhi >two
    pack a bw,continuous 1 4 4 0=one 1=one
    pack b bw,continuous 2 512 512 0=one 1=two 2=one
    exits 1 a b
    says 'task 1: 8 bytes vs 9' 'task 1: 2 of 8 bytes differ; first at byte 3: 64 vs 58' \
        'task 2: 0 bytes vs 8'

    keyed() {
        local name=$1 item
        shift
        for item; do record "${item%=*}" "${item#*=}"; done >stream
        pack "$name" bw,keyval,continuous 1 16 16 0=stream
    }
    keyed a 1=ab 2=cd 1=ef 3=
    keyed b 1=ab 3= 1=ef 2=cd
    exits 0 a b
    keyed b 1=ab 2=cd 1=eg 3=
    exits 1 a b
    says 'task 0: 1 record differs; first at key 1, record 1: byte 1: 66 vs 67'
    keyed b 2=cde 1=ab 1=ef
    exits 1 a b
    says 'task 0: 2 records differ; first at key 2, record 0: 2 bytes vs 3'
    keyed b 1=ab 2=cd 1=ef 3= 2=
    exits 1 a b
    says 'task 0: 1 record differs; first at key 2, record 1: only in b'
    pack b bw,continuous 1 4 4 0=one
    exits 1 a b
}

memory_is_bounded() {
    vector a $DOUBLE 5000000 "$(hex 'd*' {1..10})"
    stays_small siondiff a a
    perl -e 'print pack "Qqa", $_, 1, "x" for 1 .. 1000000' >stream
    pack a bw,keyval,continuous 1 4096 1000000 0=stream
    stays_small siondiff a a
}

many_records_in_another_order_are_sorted_on_disk() {
    perl -e 'print pack "Qqa*", $_ % 3, $_ % 999 ? (0, "") : (6, 100000 + $_) for 0 .. 140000' >stream
    pack a bw,keyval,continuous 1 4096 1000000 0=stream
    pack b bw,keyval,continuous 1 4096 1000000 0=<(record 1 '' && cat stream)
    exits 1 a b
    says 'task 0: 1 record differs; first at key 1, record 46667: only in b'
    TMPDIR=absent exits 2 a b
}

trouble_is_2() {
    local value
    printf victim >one
    pack plain bw 1 512 512 0=one
    vector array $INT32 3 "$(hex a6 victim)"
    for value in '' 0,5 1e 1x ' 1' -1 nan inf 0x10 1e999 1e-999 1d-3 5%; do
        exits 2 --abs "$value" plain plain
        exits 2 --rel "$value" plain plain
    done
    exits 2 plain
    exits 2 -z plain plain
    exits 2 plain plain --abs
    exits 2 plain absent
    exits 2 one plain
    exits 2 plain "$corpus/unclosed.sion"
    for value in plain array; do
        cp $value spoiled
        spoil spoiled
        exits 2 $value spoiled
        exits 2 -q spoiled spoiled
    done
    pack-arrays parts list $INT32 6 x
    exits 2 parts.000001 parts.000001
    siondiff plain array >/dev/full || same $? 2
    siondiff --help | grep '^Usage: siondiff'
}

run_tests storage_makes_no_difference random_boxes_match_the_model tolerances_apply \
    long_integers_are_exact records_go_by_their_members names_types_and_attributes_count \
    sparse_levels_cost_what_was_written streams_and_keys_are_compared memory_is_bounded \
    many_records_in_another_order_are_sorted_on_disk trouble_is_2 \
    slabs_of_columns_keep_the_order_of_elements
