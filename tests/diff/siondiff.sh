#!/usr/bin/env bash
# siondiff finds every difference in the contents, and none in how they are stored.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/../tools/helpers.sh"
PATH=$top_builddir/tests/diff:$PATH

INT32=0x104 INT64=0x108 UINT64=0x208 DOUBLE=0x308 COMPLEX=0x410 TEXT=0x501 BOOL=0x601

# exits STATUS ARGUMENT...: the report goes to the file `out`, without the tool's name. The notes
# on stderr must be those in $notes.
exits() {
    local wanted=$1 status=0
    shift
    siondiff "$@" >out 2>err || status=$?
    sed -i 's/^siondiff: //' out
    [[ $status == "$wanted" ]] || fail "siondiff $* exited $status: $(cat out err)"
    [[ $status == 2 ]] || same "$(sed 's/^siondiff: //' err)" "${notes:-}"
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
        echo "box 0 T $DOUBLE 2 1201 1001 0 $column 1201 1 $one"
    done >columns
    compose a bw,keyval 1 1 <columns
    compose b bw,keyval 1 1 <<END
$(<columns)
box 0 T $DOUBLE 2 1201 1001 600 0 1 1 $(hex d 3)
box 0 T $DOUBLE 2 1201 1001 2 1000 1 1 $(hex d 2)
END
    exits 1 a b
    says 'array T: 2 of 1202201 elements differ' '  first at [2][1000]: 1 vs 2, off by 1' \
        '  largest at [600][0]: 1 vs 3, off by 2'
    if built hdf5 && command -v h5dump >/dev/null; then
        sion2h5 b b.h5
        h5dump -b NATIVE -d /T -o bytes b.h5 >/dev/null
        perl -e '@t = (1) x 1202201; @t[3002, 600600] = (2, 3); print pack "d*", @t' | cmp - bytes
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

bits_tell_zeros_and_nans_apart() {
    zeros() {
        compose "$1" bw,keyval 1 1 <<END
box 0 x $DOUBLE 1 2 0 2 $(hex d 1)$2
list 0 r -16 $(hex ll 1 "$3")$2
member 0 r n $INT32 1 0
member 0 r x $DOUBLE 1 8
attribute 0 - t $COMPLEX $(hex d 1)$2
END
    }
    zeros a "$(hex d 0)" 0
    zeros b "$(hex d 0)" 99 # in the padding
    exits 0 --bits a b
    zeros b "$(hex Q $((1 << 63)))" 0
    exits 0 a b
    exits 1 --bits a b
    same "$(grep first out)" "$(printf '  first at %s\n' '[0]: 1+0i vs 1-0i' '[0].x: 0 vs -0' '[1]: 0 vs -0')"
    zeros a "$(hex Q $((0x7ff8 << 48)))" 0
    zeros b "$(hex Q $((0x7ff8 << 48 | 1)))" 0
    exits 0 a b
    exits 0 --bits b b
    exits 1 --bits a b
    grep -F 'at [1]: nan vs nan, with the bits 7ff8000000000000 vs 7ff8000000000001' out
    exits 2 --bits --abs 0 a a
    exits 2 --rel 1e-9 --bits a a
}

bools_are_true_or_false() {
    flags() {
        compose "$1" bw,keyval 1 1 <<END
list 0 r -2 $2
member 0 r on $BOOL 2 0
box 0 x $BOOL 1 2 0 2 $2
attribute 0 - t $BOOL $2
END
    }
    flags a 0100
    flags b 0101
    exits 1 --abs 5 a b
    same "$(grep -c -E 'first at (\[0].on)?\[1]: false vs true$' out)" 3
    siondump a >out
    grep -F 't: 2 x bool = true, false' out
    grep -F 'on: 2 x bool at byte 0' out
    grep -F 'x: bool, 2' out
}

# list NAME TYPE TEMPLATE VALUE..., and column WIDTH with the same: lines for compose.
list() {
    echo "list 0 $1 $2 $(hex "$3*" "${@:4}")"
}

column() {
    list "${@:2}"
    mark "$2" width "$1"
}

mark() {
    echo "attribute 0 $1 $2 $INT64 $(hex q "$3")"
}

# cells ID...: a set in which each value follows from its id.
cells() {
    local id x=() lengths=() corners=()
    for id; do
        x+=("$id" "$id.5")
        lengths+=($((id & 3)))
        mapfile -t -O ${#corners[@]} corners < <(seq "$id" $((id + (id & 3) - 1)))
    done
    column 1 mesh/c/id "${id_type:-$INT64}" "${id_template:-q}" "$@"
    column 2 mesh/c/x $DOUBLE d "${x[@]}"
    column 0 mesh/c/corners $INT32 l "${corners[@]}"
    list mesh/c/corners/lengths $INT64 q "${lengths[@]}"
    column 1 mesh/c/tag -4 l "$@"
    echo "member 0 mesh/c/tag n $INT32 1 0"
}

save() {
    compose "$1" "bw,keyval${2:-}" 2 1
}

rows_are_matched_by_id() {
    cells 9 -3 4 6 7 | save a
    { cells 4 7 -3 | sed 's/ 0 / 1 /' && cells 9 6; } | save b ,endianness=big
    exits 0 --bits a b
    cells 7 11 9 6 12 | save b
    exits 1 a b
    says 'set mesh/c: 2 of 5 rows only in a; first at id -3' \
        'set mesh/c: 2 of 5 rows only in b; first at id 11'
    cells 7 6 4 -3 9 | sed "s/$(hex d 6.5)/$(hex d 6.75)/; /corners /s/$(hex l 8)/$(hex l 10)/" | save b
    exits 1 a b
    says 'array mesh/c/corners: 1 of 7 elements differ' '  first at [id 7][1]: 8 vs 10, off by 2' \
        '  largest at [id 7][1]: 8 vs 10, off by 2' 'array mesh/c/x: 1 of 10 elements differ' \
        '  first at [id 6][1]: 6.5 vs 6.75, off by 0.25' '  largest at [id 6][1]: 6.5 vs 6.75, off by 0.25'
    exits 0 --abs 2 a b
    id_type=$INT32 id_template=l cells 7 6 4 -3 9 | save b
    exits 1 a b
    says 'array mesh/c/id: int64, 5 vs int32, 5'
}

ragged_rows_may_have_any_length() {
    ragged() {
        column 1 s/id $UINT64 Q "$1" "$2"
        list s/r/lengths $INT64 q "$3" "$4"
        column 0 s/r $INT32 l "${@:5}"
    }
    ragged 18446744073709551615 2 1 20000 0 {1..20000} | save a
    ragged 2 18446744073709551615 20000 1 {1..19999} 5 0 | save b
    exits 1 a b
    grep -Fx 'array s/r: 1 of 20001 elements differ' out
    grep -F 'first at [id 2][19999]: 20000 vs 5' out
    ragged 2 18446744073709551615 20000 0 {1..20000} | save b
    exits 1 a b
    grep -Fx '  first at [id 18446744073709551615]: 1 vs 0, off by 1' out
    for lengths in '1 1' '-1 4' '9223372036854775807 1'; do
        # shellcheck disable=SC2086 # two words
        ragged 2 3 $lengths 1 2 3 | save b
        exits 2 a b
        grep 'lengths of array s/r in b do not add up' err
    done
}

records_are_matched_by_their_member_id() {
    atoms() {
        list "$1" -8 l "${@:2}"
        printf '%s\n' "member 0 $1 n $INT32 1 0" "member 0 $1 id $INT32 1 4"
    }
    atoms p 10 1 20 2 21 2 | save a
    atoms p 20 2 10 1 21 2 | save b
    local notes
    notes=$(printf 'array p: ids repeat in %s, first id 2; such rows are matched in their order\n' a b)
    exits 0 a b
    notes=
    { atoms s/p 10 1 20 2 && mark s/p width 1 && column 1 s/m $INT32 l 5 6; } | save a
    { atoms s/p 20 2 11 1 && mark s/p width 1 && column 1 s/m $INT32 l 6 5; } | save b
    exits 1 a b
    says 'array s/p: 1 of 2 elements differ' '  first at [id 1].n: 10 vs 11, off by 1' \
        '  largest at [id 1].n: 10 vs 11, off by 1'
    # In an array the place has a meaning.
    atoms p 10 1 20 2 | sed 's/^list 0 p -8/box 0 p -8 1 2 0 2/' | save a
    atoms p 20 2 10 1 | sed 's/^list 0 p -8/box 0 p -8 1 2 0 2/' | save b
    exits 1 a b
}

without_ids_the_order_counts() {
    { column 2 s/x $INT32 l 1 2 3 4 && column 1 s/y $INT32 l 5 6 && list z $INT32 l 1 2; } | save a
    { column 2 s/x $INT32 l 3 4 1 2 && column 1 s/y $INT32 l 6 5 && list z $INT32 l 2 1; } | save b
    exits 1 a b
    grep -F 'first at [row 0][0]: 1 vs 3' out
    grep '^set s: only the order differs' out
    grep '^array z: only the order differs' out
    { column 2 s/x $INT32 l 3 4 1 2 && column 1 s/y $INT32 l 5 6 && list z $INT32 l 2 3; } | save b
    exits 1 a b
    ! grep order out || fail "other rows are taken for another order"
}

plain_lists_are_a_set_only_if_all_fit() {
    { list X/id $INT32 l 1 2 && list X/v $INT32 l 1 1 2 2; } | tee lines-a | save a
    { list X/id $INT32 l 2 1 && list X/v $INT32 l 2 2 1 1; } | tee lines-b | save b
    exits 0 a b
    for side in a b; do
        { cat lines-$side && list X/history $INT32 l 7 8 9; } | save $side
    done
    exits 1 a b
    grep '^array X/id: only the order differs' out
    ! grep history out || fail "an unrelated list was reordered"
}

per_rank_entries_count_on_as_many_ranks() {
    seeds() {
        list seed $INT32 l "$@"
        mark seed ranks $#
    }
    seeds 1 2 | save a
    seeds 1 2 3 | save b
    notes='array seed is per rank, of 2 ranks vs 3, and is not compared' exits 0 --bits a b
    exits 0 -q a b
    seeds 1 3 | save b
    exits 1 a b
}

many_rows_are_sorted_on_disk() {
    particles one 400000 1
    particles two 400000 2
    particles three 400000 3 123456
    local step=step-0000000001.sion
    stays_small siondiff --bits one/$step two/$step
    exits 1 one/$step three/$step
    says 'array p/x: 1 of 1200000 elements differ' '  first at [id 123456][1]: 123456 vs 123457, off by 1' \
        '  largest at [id 123456][1]: 123456 vs 123457, off by 1'
    TMPDIR=absent exits 0 one/$step one/$step
    TMPDIR=absent exits 2 one/$step two/$step
}

rows_of_all_sizes_are_sorted_on_disk() {
    # rows STEP ID: in the order of the multiples of STEP. The row with the ID ends otherwise.
    rows() {
        perl -e '($step, $odd) = @ARGV;
            for $id (map { $_ * $step % 1009 } 0 .. 1008) {
                @row = ($id) x ($id * $id % 9001);
                $row[-1]++ if $id == $odd;
                printf "list 0 s/%s %s %s\n", $$_[0], $$_[1], unpack "H*", $$_[2]
                    for ["id", 0x108, pack "q", $id << 40], ["r/lengths", 0x108, pack "q", 0 + @row],
                        @row ? ["r", 0x104, pack "l*", @row] : ();
            }' "$@"
        mark s/id width 1
        mark s/r width 0
    }
    rows 5 2000 | save a
    rows 333 1 | save b
    exits 1 a b
    grep -x 'array s/r: 1 of [0-9]* elements differ' out
    grep -F "first at [id $((1 << 40))][0]: 1 vs 2" out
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
    slabs_of_columns_keep_the_order_of_elements bits_tell_zeros_and_nans_apart \
    bools_are_true_or_false rows_are_matched_by_id ragged_rows_may_have_any_length \
    records_are_matched_by_their_member_id without_ids_the_order_counts \
    plain_lists_are_a_set_only_if_all_fit per_rank_entries_count_on_as_many_ranks \
    many_rows_are_sorted_on_disk rows_of_all_sizes_are_sorted_on_disk
