#!/bin/bash
# ompi_partest gives every thread a stream, and prints the short form.

# shellcheck source=tests/partest/common.sh
. "$(dirname "$0")/common.sh"
require ompi
program=$top_builddir/tools/partest/ompi_partest
export OMP_NUM_THREADS=3

succeeds 2 -n 2 -j 2 -Z 3
prints_exactly <<'END'
partest result: wrote     0.1875 MB to x
TOTAL result: open=  0.000000s close=  0.000000s wrote     0.3750 MB write=  0.000000s bw=    0.0000 MB/s to 2 files
partest result: read      0.1875 MB from x.000001
TOTAL result: open=  0.000000s close=  0.000000s read     0.3750 MB read=  0.000000s br=    0.0000 MB/s from 2 files
END
"$top_builddir/tools/sioncat" -t 4 x | cmp - <(letters e 65536)
rm x*

succeeds 2 -F 0.9 -M -m -Z 1 -v -X
says 6 'T_STAT +TASK READ'
succeeds 2 -T 3 -X
leaves_no_files

is_refused 'only partest has this test type' 1 -T 2
is_refused 'missing/x' 2 -f missing/x
is_refused 'cannot write 65536 bytes' 2 -b 64k
