#!/bin/bash
# Every test type honours the options, alone and together, and reads back what it wrote.

# shellcheck source=tests/partest/common.sh
. "$(dirname "$0")/common.sh"

"$program" --help | grep -- --hintsparseaccess >/dev/null

for type in "${types[@]}"; do
    # Uneven shares, so that some tasks run out of data before the last collective call.
    succeeds 4 -T "$type" -n 0 -F 0.9 -O 100 -M -m -j -2 -Z 1 -v --sync -R 0
    says 0 'TASK READ'
    succeeds 4 -T "$type" -n 0 -F 0.9 -b 1000 -m -j 1 -Z -1 -v -W 0 -L -X 1
    says 0 'TASK WRITE'
    says 4 'T_STAT +TASK READ'
    leaves_no_files
done

succeeds 3 --testtype=3 --totalsize 1kB --bufsize=100 --byteoffset 10 --verbose=1 --posix 0 \
    -P -p 4 -Y 1 -w -Q 64 -x --hintsparseacess=1 -j 2
says 6 'T_STAT +TASK.* #chunks=5 '
cat x.00000[012] | cmp - <(letters a 334 b 333 c 333)

succeeds 2 -T 3 -s 1Kib -F 0.5
for size in $(stat -c %s x.00000[01]); do
    ((size > 1024 && size <= 1536)) || fail "-F 0.5 made a share of 1024 into $size"
done

succeeds 4 -c -M -m -j -2 -Z 2 -r -1 -q -1
succeeds 4 -c -T 1 --mode collsize=2
succeeds 2 -j -2 --fileptr -b 64k --mode continuous --compute 0.001
succeeds 2 -s 0
