#!/usr/bin/env bash
# siondump keeps the labels, order, spacing and units of SIONlib's report.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "$0")/helpers.sh"

rule() {
    printf "%$1s\n" '' | tr ' ' -
}

# What the options add to the end of the report.
listings() {
    siondump "$@" | sed '1,/^siondump: checksums:/d; /^siondump: physical file:/d'
}

summary_is_sionlibs() {
    data 40000 >stream
    pack a.sion bw,nochecksum 1 65536 65536 {0..3}=stream
    siondump a.sion >report
    grep -qx "siondump: filename:                  a.sion {24}" -E report
    diff - <(sed 's/ *$//; /current endianness/d' report) <<END
siondump: sid:                       0
siondump: filename:                  a.sion
siondump: prefix:                    a.sion
siondump: number of tasks:           4
siondump: file endianness:           $(field a.sion 'current endianness')
siondump: filesystem blocksize:      65536 bytes (  0.06 MB)
siondump: file set:                  No
siondump: file number:               1
siondump: number of files:           1
siondump: flag1:                     214748364800 (50+0)
siondump: flag2:                     0
siondump: keyval:                    50 (SION_KEYVAL_NONE)
siondump: file format version:       5
siondump: file SIONlib version:      1.7p6 (current 1.7p6)
siondump: number of blocks:           1
siondump: size of chunks:                              262144 bytes  (    0.25 MB)
siondump: datasize in file (aggr.):                    160000 bytes  (    0.15 MB)
siondump: size of full chunks:                              0 bytes  (    0.00 MB) #      0
siondump: size of partly filled chunks:                160000 bytes  (    0.15 MB) #      4
siondump: size of empty chunks:                             0 bytes  (    0.00 MB) #      0
siondump: overhead compared to task-local file:        102144 bytes  (    0.10 MB)
siondump: file usage (user data/chunk size):        61.035156%
siondump: fsblocks, size of used blocks:               262144 bytes  (    0.25 MB, 4 blocks)
siondump: fsblocks, size of fully used blocks:              0 bytes  (    0.00 MB, 0 blocks)
siondump: fsblocks, size of partly used blocks:        160000 bytes of       262144 bytes (  0.15 MB of   0.25 MB, 4 blocks)
siondump: fsblocks, used fsblocks/chunk size:       100.000000%
siondump: fsblocks, user data/used blocks:           61.035156%
siondump: checksums:                 cover 0 of 160000 bytes (none stored)
siondump: physical file:             a.sion; checksums cover 0 of 160000 bytes (none stored)
END
    siondump -v a.sion | cmp - report
    siondump -a a.sion | grep -x 'Task 00: size=    0.04 MB glblrnk=   0 #blks= 1 lsz=    0.06 MB:     0.04 MB'
    siondump -S a.sion | sed -n '/number of blocks/{n;p}' |
        grep -Ex 'siondump: sizeof internal struct:    [0-9]+ bytes [0-9]+ file descriptors'
}

# Capacities 256, 256, 512 and 1024; fills 256 1, 256 256 256, 300 512, and 1024 1.
chunks_are_counted_by_fullness() {
    diff - <(siondump "$corpus/uneven.sion" | sed -n '/size of chunks/,/used blocks: .*%/p' | tr -s ' ') <<END
siondump: size of chunks: 4352 bytes ( 0.00 MB)
siondump: datasize in file (aggr.): 2862 bytes ( 0.00 MB)
siondump: size of full chunks: 2560 bytes ( 0.00 MB) # 6
siondump: size of partly filled chunks: 302 bytes ( 0.00 MB) # 3
siondump: size of empty chunks: 1792 bytes ( 0.00 MB) # 3
siondump: overhead compared to task-local file: 1490 bytes ( 0.00 MB)
siondump: file usage (user data/chunk size): 65.762868%
siondump: fsblocks, size of used blocks: 3584 bytes ( 0.00 MB, 14 blocks)
siondump: fsblocks, size of fully used blocks: 2816 bytes ( 0.00 MB, 11 blocks)
siondump: fsblocks, size of partly used blocks: 46 bytes of 768 bytes ( 0.00 MB of 0.00 MB, 3 blocks)
siondump: fsblocks, used fsblocks/chunk size: 82.352941%
siondump: fsblocks, user data/used blocks: 79.854911%
END
}

percentages_of_nothing_are_left_out() {
    same "$(siondump "$corpus/all-empty.sion" | grep -c %)" 2
    pack none.sion bw 1 512 0 0=/dev/null
    same "$(siondump none.sion | grep -c %)" 0
}

header_is_the_files_own() {
    local file=$corpus/big-endian-format3.sion
    same "$(field "$file" prefix)" big-endian-format3.sion
    same "$(field "$file" 'file endianness')" big
    same "$(field "$file" 'file format version')" 3
    same "$(field "$file" 'file SIONlib version')" 1.2p2
    same "$(field "$file" 'file set')" Yes
    same "$(field "$corpus/multi-3.sion.000002" 'number of tasks')" 3
    same "$(field "$corpus/multi-3.sion.000002" 'file number')" 2
}

chunk_table_comes_in_groups_of_ten() {
    data 1150 >long
    data 7 >short
    pack c.sion bw,continuous 1 100 100 40=long 3=short
    diff - <(listings -a -l c.sion) <<END
$(rule 155)
                                                                      BLK000    BLK001    BLK002    BLK003    BLK004    BLK005    BLK006    BLK007    BLK008    BLK009
Task 00: size=      1150 B glblrnk=  40 #blks=12 lsz=       100 B:       100       100       100       100       100       100       100       100       100       100
Task 01: size=         7 B glblrnk=   3 #blks= 1 lsz=       100 B:         7
                                                                      BLK010    BLK011
Task 00: size=      1150 B glblrnk=  40 #blks=12 lsz=       100 B:       100        50
Task 01: size=         7 B glblrnk=   3 #blks= 1 lsz=       100 B:
$(rule 155)
END
}

files_and_mapping_end_the_report() {
    fetch split-comm.sion
    diff - <(listings -m -M split-comm.sion) <<END
$(rule 60)
siondump: number of files:           2
siondump: file   1:                    split-comm.sion
siondump: file   2:                    split-comm.sion.000001
$(rule 60)
  mapping: [00000 -> (f001,t002)] [00001 -> (f000,t000)] [00002 -> (f001,t001)] [00003 -> (f000,t001)] [00004 -> (f001,t000)]
$(rule 60)
  file[000]:  0:00001  1:00003
  file[001]:  0:00004  1:00002  2:00000
$(rule 60)
END
    same "$(listings -m -M -k -K "$corpus/basic.sion")" ""

    echo data >stream
    pack wide.sion bw 2 16 16 {0..33}=stream
    same "$(siondump -m wide.sion | awk '/mapping/ { printf "%d ", (NF - 1) / 3 }')" "16 16 2 "
    same "$(siondump -M wide.sion | awk '/file\[/ { printf "%d ", NF - 1 }')" "16 1 16 1 "
}

keys_and_records_are_listed() {
    { record 11 first && record 22 two && record 11 third; } >few
    for key in 1 2 1 2 1 2; do record $key ''; done >many
    pack k.sion bw,keyval,continuous 1 20 20 0=few 1=/dev/null 2=many
    diff - <(listings -k -K k.sion) <<END
Task 00: key[00]=      11: #blocks=     2 totalsize=        10
Task 00: key[01]=      22: #blocks=     1 totalsize=         3
Task 02: key[00]=       1: #blocks=     3 totalsize=         0
Task 02: key[01]=       2: #blocks=     3 totalsize=         0
Task 00: [00:k=<11>,size=5] [01:k=<22>,size=3] [02:k=<11>,size=5]
Task 02: [00:k=<1>,size=0] [01:k=<2>,size=0] [02:k=<1>,size=0] [03:k=<2>,size=0] [04:k=<1>,size=0]
Task 02: [05:k=<2>,size=0]
END
}

checksums_are_shown_for_each_file() {
    data 100 >stream
    pack c.sion bw 2 512 512 {0..3}=stream
    diff - <(SION_OPTIONS=nochecksum siondump c.sion | grep checksums) <<END
siondump: checksums:                 cover 400 of 400 bytes (100%)
siondump: physical file:             c.sion; checksums cover 200 of 200 bytes (100%)
siondump: physical file:             c.sion.000001; checksums cover 200 of 200 bytes (100%)
END
}

picture_shows_how_full_each_chunk_is() {
    for size in 300 190 150 10; do data $size >s$size; done
    pack c.sion bw,continuous 1 100 100 0=s300 1=s190 2=s150 3=s10 4=/dev/null
    diff - <(COLUMNS=80 LINES=24 siondump --picture c.sion) <<END
5 task(s) in 5 row(s),
3 block(s) in 3 column(s)
0 |############|
1 |####****    |
2 |####++++    |
3 |----        |
4 |....        |
# full  * from 2/3  + from 1/3
- less  . empty  blank: no chunk
END
    siondump -a --picture c.sion | cmp - <(siondump -a c.sion && siondump --picture c.sion)
}

picture_fits_the_terminal() {
    data 2000 >long
    data 1000 >short
    pack c.sion bw,continuous 1 10 10 {0..29}=long {30..59}=short
    env -u COLUMNS -u LINES script -qec 'stty cols 45 rows 8; siondump --picture c.sion' /dev/null \
        </dev/null | tr -d '\r' >screen
    diff - <(grep '|' screen) <<END
 0 |########################################|
20 |####################++++++++++++++++++++|
40 |####################                    |
END
    COLUMNS=45 LINES=8 siondump --picture c.sion | cmp - screen
    same "$(COLUMNS=1 LINES=1 siondump --picture c.sion | grep '|')" ' 0 |*|'
    same "$(COLUMNS=x LINES=-1 siondump --picture c.sion | awk '/\|/ { n++; w = length } END { print n, w }')" '19 80'
}

arrays_are_listed() {
    pack-arrays a.sion array 0x308 4x5 fields/T list -24 7 atoms array 0x408 0 $'two\nlines' \
        record 1 0 value array 0x202 1x2x3 cube
    diff - <(listings a.sion | grep array) <<'END'
siondump: array:                     atoms: record of 24 bytes, 7
siondump: array:                     cube: uint16, 1 x 2 x 3
siondump: array:                     fields/T: float64, 4 x 5
siondump: array:                     two\x0alines: complex64, 0
END
    pack-arrays b.sion array 0x101 3 disputed array 0x101 4 disputed array 0x101 3 fine
    refused disputed siondump b.sion >report
    same "$(sed -n 's/.*array: *//p' report | xargs)" 'disputed: unreadable fine: int8, 3'
}

attributes_members_and_boxes_are_listed() {
    pack-arrays a.sion attribute 0x501 $'a\nb' :title attribute 0x101 ff02030405060708 :many \
        attribute 0x501 "x$(printf 'é%.0s' {1..40})" :long attribute 0x202 '' :none \
        attribute 0x408 3f80803fc00000c0 :z attribute -2 abcd :raw \
        patch 0x208 9x9,2x3,4x4 level attribute 0x208 ffffffffffffffff level:_FillValue \
        list -32 7 atoms member 0x308 3x8 atoms:x member 0x501 8x0 atoms:tag
    diff - <(siondump a.sion | grep -E 'array|attribute|member|boxes' | sed 's/, big-endian//' |
        cut -c 11-) <<END
attribute:                 long: text of 81 bytes = "x$(printf 'é%.0s' {1..29})"...
attribute:                 many: 8 x int8 = -1, 2, 3, 4, 5, 6, ...
attribute:                 none: 0 x uint16
attribute:                 raw: record of 2 bytes = abcd
attribute:                 title: text of 3 bytes = "a\x0ab"
attribute:                 z: complex64 = 1.0039138-2.0000458i
array:                     atoms: record of 32 bytes, 7
  boxes:                   3
  member:                  tag: text of 8 bytes at byte 0
  member:                  x: 3 x float64 at byte 8
array:                     level: uint64, 9 x 9
  boxes:                   1, sparse
  attribute:               _FillValue: uint64 = 18446744073709551615
END
}

compressed_arrays_show_their_ratio() {
    diff - <(siondump "$top_srcdir/tests/samples/compressed-1.sion" | grep -E 'array:|compressed:' |
        cut -c 11-) <<END
array:                     lz4: int32, 300 x 300
  compressed:              360000 bytes to 3612, ratio 99.67
array:                     plain: int32, 4 x 4
array:                     zstd: int32, 300 x 300
  compressed:              360000 bytes to 1473, ratio 244.40
END
}

run_tests compressed_arrays_show_their_ratio \
    summary_is_sionlibs chunks_are_counted_by_fullness percentages_of_nothing_are_left_out \
    header_is_the_files_own chunk_table_comes_in_groups_of_ten files_and_mapping_end_the_report \
    keys_and_records_are_listed checksums_are_shown_for_each_file \
    picture_shows_how_full_each_chunk_is picture_fits_the_terminal arrays_are_listed \
    attributes_members_and_boxes_are_listed
