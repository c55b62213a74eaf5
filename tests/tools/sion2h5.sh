#!/usr/bin/env bash
# sion2h5 exports all the data, as h5dump sees it, or leaves nothing.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

require hdf5
command -v h5dump >/dev/null || skip "h5dump is not installed"

# bytes DATASET, declaration DATASET, and datasets: of out.h5.
bytes() {
    h5dump -b NATIVE -d "$1" -o "$scratch/bytes" out.h5 >/dev/null
    cat "$scratch/bytes"
}

declaration() {
    h5dump -H -d "$1" out.h5 | sed '1,2d; s/\([0-9]\)[LB]E/\1/; s/ \/ (.*//' | tr -d '";{}' | xargs
}

datasets() {
    h5dump -n out.h5 | sed -n 's/^ *dataset *//p' | sort | xargs
}

# holds_pattern DATASET BYTES: what pack-arrays writes.
holds_pattern() {
    bytes "$1" | cmp - <(perl -e 'print substr pack("C*", 0 .. 250) x ($ARGV[0] / 251 + 1), 0, $ARGV[0]' "$2")
}

plain_streams_become_byte_datasets() {
    data 700000 >long
    pack p.sion bw,continuous 2 512 5000 0=long 1=/dev/null 2=long
    sion2h5 p.sion out.h5
    same "$(datasets)" '/streams/00000 /streams/00001 /streams/00002'
    same "$(declaration /streams/00001)" 'DATATYPE H5T_STD_U8 DATASPACE SIMPLE ( 0 )'
    bytes /streams/00000 | cmp - long
    bytes /streams/00002 | cmp - long
}

every_type_keeps_its_meaning_and_bytes() {
    local -A types=(
        [0x101]=H5T_STD_I8 [0x102]=H5T_STD_I16 [0x104]=H5T_STD_I32 [0x108]=H5T_STD_I64
        [0x201]=H5T_STD_U8 [0x202]=H5T_STD_U16 [0x204]=H5T_STD_U32 [0x208]=H5T_STD_U64
        [0x304]=H5T_IEEE_F32 [0x308]=H5T_IEEE_F64
        [0x408]='H5T_COMPOUND H5T_IEEE_F32 r H5T_IEEE_F32 i'
        [0x410]='H5T_COMPOUND H5T_IEEE_F64 r H5T_IEEE_F64 i'
        [0x601]='H5T_ENUM H5T_STD_I8 FALSE 0 TRUE 1'
        [-7]='H5T_OPAQUE OPAQUE_TAG sion record'
    )
    local words=()
    for type in "${!types[@]}"; do words+=(array "$type" 4x5 "fields/$type"); done
    pack-arrays a.sion "${words[@]}" list 0x104 10 atoms array 0x308 3x0x2 nothing
    sion2h5 a.sion out.h5
    for type in "${!types[@]}"; do
        same "$(declaration "/fields/$type")" "DATATYPE ${types[$type]} DATASPACE SIMPLE ( 4, 5 )"
        holds_pattern "/fields/$type" $((20 * (type < 0 ? -type : type % 256)))
    done
    holds_pattern /atoms 40
    same "$(declaration /nothing)" 'DATATYPE H5T_IEEE_F64 DATASPACE SIMPLE ( 3, 0, 2 )'
    [[ $(datasets) != *streams* ]] || fail "the arrays' records were exported as well"
}

compressed_arrays_are_expanded_also_after_defragmenting() {
    built blosc || return 0
    for codec in lz4 zstd; do
        SION_OPTIONS=compress=$codec pack-arrays a.sion array 0x308 400x300 u list -7 9000 atoms
        same "$(siondump a.sion | grep -c compressed:)" 2
        siondefrag a.sion $codec.sion >/dev/null
        for container in a.sion $codec.sion; do
            sion2h5 "$container" out.h5
            same "$(datasets)" '/atoms /u'
            holds_pattern /u 960000
            holds_pattern /atoms 63000
        done
    done
}

every_name_finds_a_place() {
    local words=() length=0
    for name in a a/b /a/b a~1 . c//./d/ .. streams; do
        words+=(array 0x201 $((++length)) "$name")
    done
    pack-arrays a.sion "${words[@]}" record 1 0 value
    sion2h5 a.sion out.h5 2>notes
    length=0
    for path in /a~2 /a/b /a/b~1 /a~1 /unnamed /c/d /.. /streams; do
        holds_pattern $path $((++length))
    done
    same "$(bytes /streams~1/00002)" value
    same "$(wc -l <notes)" 4
    grep -q 'array c//./d/ is stored as /c/d$' notes
    h5dump -a /c/d/sion_name out.h5 | grep -F '"c//./d/"'
}

other_records_are_kept_beside_arrays() {
    pack-arrays a.sion record 7 0 first array 0x102 9 T record 3 0 two record 7 0 third
    sion2h5 a.sion out.h5
    same "$(datasets)" '/T /streams/00002 /streams/00002_records'
    same "$(bytes /streams/00002)" firsttwothird
    same "$(bytes /streams/00002_records | od -v -An -tu8 | xargs)" '7 0 5 3 5 3 7 8 5'

    perl -e 'print pack "QqN", $_ % 3, 4, $_ for 1 .. 60000' >stream
    pack k.sion bw,keyval,continuous 1 512 5000 0=stream
    sion2h5 k.sion out.h5
    bytes /streams/00000 | cmp - <(perl -e 'print pack "N*", 1 .. 60000')
    bytes /streams/00000_records | cmp - <(perl -e 'print pack "Q3", $_ % 3, 4 * $_ - 4, 4 for 1 .. 60000')
}

defragmented_arrays_are_the_same() {
    pack-arrays a.sion array 0x308 300x200 T list 0x104 10 atoms
    siondefrag -q 1 a.sion dense.sion >/dev/null
    sion2h5 dense.sion out.h5
    holds_pattern /T 480000
    holds_pattern /atoms 40
}

# values OPTION...: those that h5dump selects.
values() {
    h5dump -y -w 0 -A 0 -o "$scratch/values" "$@" out.h5 >/dev/null
    tr -d , <"$scratch/values" | xargs
}

attribute() {
    h5dump -y -a "$1" out.h5 | sed 1,2d | tr -d '";{},' | xargs
}

attributes_are_kept_through_defragmenting() {
    pack-arrays a.sion attribute 0x501 kelvin /T:units array 0x101 3 /T attribute 0x102 0101 :step \
        attribute 0x201 010203 :several attribute 0x201 '' :none attribute 0x501 '' :blank \
        attribute 0x501 "$(printf %0100000d 7)" :long attribute 0x501 mine /T:sion_name
    siondefrag -q 1 a.sion dense.sion >/dev/null
    sion2h5 dense.sion out.h5
    same "$(datasets)" /T
    [[ $(attribute /T/units) == *UTF8*'SCALAR DATA kelvin' ]]
    [[ $(attribute /T/sion_name) == *'DATA mine' ]]
    [[ $(attribute /step) == *I16*'SCALAR DATA 257' ]]
    [[ $(attribute /several) == *'DATA 1 2 3' ]]
    [[ $(attribute /none) == *'SIMPLE ( 0 )'* ]]
    [[ $(attribute /long) == *00007 ]]
}

# A list of two bytes, a summary that points to them, and the footer that points to the summary.
a_summary_is_no_stream_and_outlasts_a_copy() {
    perl -e '
        sub record { pack "Qqa*", 0xFFFF5349 << 32 | 0x4F4E0000 | $_[0], length $_[1], $_[1] }
        $list = pack "V4(q3)<a", 1, 1, 0x201, 1, 0, 0, 2, "a";
        $all = record(1, $list) . record(2, "hi");
        $at = length $all;
        $all .= record(4, pack "VVq<V/a", 0, 0, $at - 2, $list);
        print $all, record(5, pack "(qq)<", length $all, $at)' >stream
    pack a.sion bw,keyval,continuous,nochecksum 1 16 48 0=stream
    siondefrag -q 1 a.sion dense.sion >/dev/null
    sioncat dense.sion | cmp - stream
    for container in a.sion dense.sion; do
        sion2h5 $container out.h5
        same "$(datasets) $(bytes /a)" '/a hi'
    done
}

members_make_a_compound_if_they_fit() {
    pack-arrays a.sion list -40 5 atoms member 0x304 3x4 atoms:x member 0x501 4x0 atoms:tag \
        member 0x408 1x16 atoms:z member 0x108 1x24 atoms:id member -8 1x32 atoms:rest \
        list -4 5 short member 0x108 1x0 short:id list 0x104 5 plain member 0x104 1x0 plain:id \
        list -4 5 union member 0x104 1x0 union:a member 0x102 1x2 union:b \
        patch -2 3,1,1 few member 0x102 1x0 few:n attribute -2 0202 few:_FillValue
    sion2h5 a.sion out.h5 2>said
    [[ $(declaration /atoms) == *COMPOUND*'STRSIZE 4'*'tag H5T_ARRAY [3] H5T_IEEE_F32 x '*' i z H5T_STD_I64 id '*rest* ]]
    holds_pattern /atoms 200
    same "$(values -d /few | tr -d '{}' | xargs)" '514 257 514'
    for name in short union; do
        [[ $(declaration /$name) == *OPAQUE* ]]
        holds_pattern /$name 20
    done
    same "$(grep -c 'warning: the members of array' said)" 3
}

only_the_written_part_is_stored() {
    local side=$((1 << 20))
    local shape=${side}x$side
    pack-arrays a.sion attribute 0x102 0707 level:_FillValue patch 0x102 "$shape,5x5,100x100" level \
        patch 0x102 "$shape,$((side - 2))x$((side - 1)),2x1" level \
        patch 0x102 "$shape,0x9999,1000x1" level \
        patch 0x101 "$shape,0x0,0x0" bare attribute 0x101 09 bare:_FillValue \
        array 0x101 3x0 empty attribute 0x101 09 empty:_FillValue \
        array 0x308 2x3x400000 full attribute 0x308 0000000000000000 full:_FillValue
    timeout 60 sion2h5 a.sion out.h5 2>said
    same "$(<said)" ''
    (($(wc -c <out.h5) < 19200000 * 12 / 10)) || fail "it takes $(wc -c <out.h5) bytes"
    same "$(values -d /level -s 104,103 -c 2,3)" '257 257 1799 1799 1799 1799'
    same "$(values -d /level -s $((side - 1)),$((side - 2)) -c 1,2)" '1799 257'
    same "$(values -d /level -s 500000,500000 -c 1,1)" 1799
    same "$(values -d /bare -s 7,7 -c 1,1)" 9
    holds_pattern /full 19200000
}

boxes_in_any_order_are_joined_only_where_they_touch() {
    local place patches=()
    for place in 1x6,1x2 0x3,1x2 1x0,1x5 0x0,1x1 1x1,1x1 0x4,2x2 0x1,1x1 0x3,1x2; do
        patches+=(patch 0x101 "2x9,$place" level)
    done
    pack-arrays a.sion attribute 0x101 07 level:_FillValue "${patches[@]}"
    sion2h5 a.sion out.h5
    same "$(values -d /level)" '1 1 7 1 1 1 7 7 7 1 1 1 1 1 1 1 1 7'
}

holes_stop_nothing() {
    pack-arrays a.sion array 0x101 4x6 fine holed 0x101 6 gappy \
        patch 0x101 4,0,2 hidden patch 0x101 4,1,2 hidden patch 0x101 $((1 << 40)),1,1 vast
    sion2h5 a.sion out.h5 2>said
    same "$(grep -c 'warning: .*no task wrote' said)" 3
    holds_pattern /fine 24
    same "$(values -d /gappy)" '0 1 0 0 4 5'
    same "$(values -d /hidden)" '1 1 1 0'
    same "$(values -d /vast -s 0 -c 3)" '0 1 0'
}

memory_does_not_depend_on_the_shape() {
    pack-arrays a.sion array 0x308 1x2x1700000 rows array 0x308 3x1100x1000 planes \
        array -9000000 2 records
    stays_small sion2h5 a.sion out.h5
    holds_pattern /rows $((2 * 1700000 * 8))
    holds_pattern /planes $((3 * 1100 * 1000 * 8))
    same "$(declaration /records)" 'DATATYPE H5T_OPAQUE OPAQUE_TAG sion record DATASPACE SIMPLE ( 2 )'
}

previous_output_survives_a_failure() {
    pack-arrays disputed.sion array 0x101 3 twice array 0x102 3 twice
    pack-arrays big.sion array 0x308 100000 T
    echo victim >stream
    pack bad.sion bw 1 512 512 0=stream
    spoil bad.sion
    echo previous >out.h5
    refused twice sion2h5 disputed.sion out.h5
    refused 'task 0' sion2h5 bad.sion out.h5
    refused 'missing.*No such file' sion2h5 missing out.h5
    (ulimit -f 100 && refused 'too large' sion2h5 big.sion out.h5)
    (ulimit -f 2 && refused 'too large' sion2h5 "$corpus/basic.sion" out.h5) # fails only in closing
    same "$(echo out*) $(<out.h5)" 'out.h5 previous'
}

unfit_outputs_are_refused() {
    fetch basic.sion
    cp basic.sion out.sion-new
    mkfifo pipe
    refused 'file of the input' sion2h5 basic.sion ./basic.sion
    refused 'file of the input' sion2h5 out.sion-new out
    refused 'not a regular file' sion2h5 basic.sion pipe
    refused 'no/out.*No such file' sion2h5 basic.sion no/out
    cmp basic.sion out.sion-new
}

bools_are_enums_everywhere() {
    pack-arrays a.sion attribute 0x601 01 :on list -2 1 r member 0x601 2x0 r:flags
    sion2h5 a.sion out.h5
    [[ $(attribute /on) == *ENUM*'DATA TRUE' ]]
    [[ $(declaration /r) == *'ARRAY [2] H5T_ENUM'* ]]
    same "$(values -d /r | tr -d '{}[]' | xargs)" 'FALSE TRUE'
}

columns_have_rows_and_a_width() {
    local three wide
    three=$(perl -e 'print unpack "H*", pack "q", 3')
    wide=$(perl -e 'print unpack "H*", pack "q", 600000')
    pack-arrays a.sion list 0x104 12 s/x attribute 0x108 "$three" s/x:width \
        list 0x104 13 s/odd attribute 0x108 "$three" s/odd:width \
        list 0x104 12 alone attribute 0x108 "$three" alone:width \
        list 0x308 1800000 s/wide attribute 0x108 "$wide" s/wide:width
    sion2h5 a.sion out.h5
    [[ $(declaration /s/x) == *'SIMPLE ( 4, 3 )'* && $(declaration /s/odd) == *'SIMPLE ( 13 )'* ]]
    [[ $(declaration /alone) == *'SIMPLE ( 12 )'* ]]
    holds_pattern /s/x 48
    holds_pattern /s/wide 14400000
}

netcdf_sees_the_axes() {
    local words=() name shape axes
    while read -r name shape axes; do
        words+=(array 0x101 "$shape" "$name")
        [[ -z $axes ]] || words+=(attribute 0x501 "$axes" "$name:dimensions")
    done <<END
u 2x3 y x
v 3x3 x  x
x 3
w 4 x
t 5 t
none 0x2 zero y
plain 7
few 8x9 y
slash 10 a/b
g/a 2x3 y x
g/b 6 y
h/a 6 y
z 11x11
zz 11 z
END
    pack-arrays a.sion "${words[@]}" array 0x101 12 own attribute 0x501 q own:dimensions \
        attribute 0x501 IMAGE own:CLASS
    sion2h5 a.sion out.h5 2>said
    same "$(grep -c 'warning: the axes of array' said) $(grep -c 'name is taken' said)" '3 3'
    [[ $(attribute /u/DIMENSION_LIST) == *'/y'*'/x'* && $(attribute /x/CLASS) == *DIMENSION_SCALE ]]
    holds_pattern /x 3
    if ! command -v ncdump >/dev/null; then
        echo "skipped: ncdump is not installed"
        return
    fi
    same "$(ncdump out.h5 | sed -n 's/phony_dim_[0-9]*/?/g; s/ //g; s/^\s*byte\(.*\);/\1/p' | xargs)" \
        'few(?,?) none(zero,y) own(?) plain(?) slash(?) t(t) u(y,x) v(x,x) w(w_x) x(x) z(zz_z,?) zz(zz_z) a(y,x) b(b_y) a(y)'
}

many_names_share_a_place() {
    local words=() name=a
    for _ in {0..11}; do
        words+=(list 0x101 1 "$name")
        name=/$name
    done
    pack-arrays c.sion "${words[@]}"
    sion2h5 c.sion out.h5 2>said
    same "$(datasets)" "$(printf '%s\n' /a /a~{1..11} | sort | xargs)"
}

no_lock_is_needed() {
    pack-arrays c.sion list 0x101 5 atoms
    if ! strace -o calls true; then
        echo "skipped: strace is missing, or not allowed"
        return
    fi
    HDF5_USE_FILE_LOCKING=TRUE ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
        strace -f -o calls -e trace=flock -e inject=flock:error=ENOLCK sion2h5 c.sion out.h5
    same "$(datasets)" /atoms
}

groups_are_of_the_kind_that_scales() {
    crowd c.sion 100 1 1 0
    sion2h5 c.sion out.h5
    # The signatures of a fractal heap, and of the one block of names that it replaces.
    grep -q FRHP out.h5
    ! grep -q HEAP out.h5 || fail "a group keeps its names in one block"
}

run_tests plain_streams_become_byte_datasets unfit_outputs_are_refused \
    other_records_are_kept_beside_arrays every_type_keeps_its_meaning_and_bytes \
    every_name_finds_a_place defragmented_arrays_are_the_same memory_does_not_depend_on_the_shape \
    previous_output_survives_a_failure many_names_share_a_place no_lock_is_needed \
    groups_are_of_the_kind_that_scales attributes_are_kept_through_defragmenting \
    members_make_a_compound_if_they_fit only_the_written_part_is_stored holes_stop_nothing \
    boxes_in_any_order_are_joined_only_where_they_touch \
    a_summary_is_no_stream_and_outlasts_a_copy bools_are_enums_everywhere \
    columns_have_rows_and_a_width netcdf_sees_the_axes \
    compressed_arrays_are_expanded_also_after_defragmenting
