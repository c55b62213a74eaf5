#!/bin/bash
# Whatever goes wrong, on however few tasks, partest names it and ends with status 1.

# shellcheck source=tests/partest/common.sh
. "$(dirname "$0")/common.sh"

is_refused "bufsize.*'0'" 2 -b 0
says 1 ERROR
is_refused "localsize.*'1.5m'" 1 -s 1.5m
is_refused "localsize.*'99999999999T'" 1 -s 99999999999T
is_refused "factor.*'nan'" 1 -F nan
is_refused "testtype.*'9'" 1 -T 9
is_refused "-f needs a value" 1 -f
is_refused "'stray' is not an option" 1 stray
is_refused 'more files than there are ranks' 2 -n 3
is_refused 'cannot write 65536 bytes' 2 -b 64k
is_refused 'cannot write 65536 bytes' 2 -b 64k -M

for type in "${types[@]}"; do
    # Only the second of two files cannot be made.
    mkdir x.000001
    is_refused 'x\.000001' 3 -T "$type" -n 2
    rm -r x*

    is_refused 'reading x failed' 2 -T "$type" -W 0

    # Without its own checksums, the library leaves it to partest to notice the damage.
    succeeds 2 -T "$type" -R 0 --mode nochecksum
    file=$(grep -l bbbb x*)
    offset=$(grep -m1 -abo 'b\{64\}' "$file" | sed -n '1s/:.*//p')
    printf '?' | dd of="$file" bs=1 seek=$((offset + 20000)) conv=notrunc status=none
    is_refused "task 0.*byte 20000 of the data of task 1 is 0x3f" 2 -T "$type" -W 0 -Z 1 -m
    rm x*
done

succeeds 2 -T 2 -R 0
letters '?' 131072 >x.000000
succeeds 2 -T 2 -W 0 -C
truncate -s 100k x.000000
is_refused 'cannot read|file ends' 2 -T 2 -W 0 -C -m

ln -sf /dev/full x.000001
is_refused 'x.000001.*No space left' 2 -T 3 -s 100
