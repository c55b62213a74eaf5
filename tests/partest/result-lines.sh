#!/bin/bash
# partest prints the lines that scripts parse, and stores what it says it does.

# shellcheck source=tests/partest/common.sh
. "$(dirname "$0")/common.sh"

for type in 0 1 3; do
    succeeds 2 -T $type -X
    prints_exactly <<'END'
timings[000000] T_STAT           TOTAL WRITE  b=      0.12 MiB t=  0.000000s #chunks=8 bw=    0.0000 MB/s (    0.0000 MiB/s) ion=0 nf=1
timings[000000] T_PHASE          TOTAL WRITE  create=0.00000s, create_cls=0.00000s, open=0.00000s, write=0.00000s, close=0.00000s, tlog=0.0000s
timings[000000] T_FILE_BARRIER   TOTAL WRITE  open=0.0000s, write=0.0000s, close=0.0000s
timings[000000] T_GLOBAL_BARRIER TOTAL WRITE  create=0.0000s, create_cls=0.0000s, open=0.0000s, write=0.0000s, close=0.0000s
timings[000000] T_STAT           TOTAL READ  b=      0.12 MiB t=  0.000000s #chunks=8 bw=    0.0000 MB/s (    0.0000 MiB/s) ion=0 nf=1
timings[000000] T_PHASE          TOTAL READ  open=0.00000s, read=0.00000s, close=0.00000s, tlog=0.0000s
timings[000000] T_FILE_BARRIER   TOTAL READ  open=0.0000s, read=0.0000s, close=0.0000s
timings[000000] T_GLOBAL_BARRIER TOTAL READ  open=0.0000s, read=0.0000s, close=0.0000s
partest result:  ultime=  0.000000s unlink x
END
    [[ ! -s out ]] || fail "something went to stdout"
    leaves_no_files
done
says 1 '^partest parameter:   \(-f\)    datafile                 = x$'
says 1 '^partest parameter:   \(-s/-S\) total data size / task   =           65536 bytes      0.062 MB$'

succeeds 4 -T 2 -n 2
prints_exactly <<'END'
partest result: wrote     0.1250 MB to x.000000
TOTAL result: open=  0.000000s close=  0.000000s wrote     0.2500 MB write+barrier=  0.000000s bw=    0.0000 MB/s to 2 files
partest result: read      0.1250 MB from x.000000
TOTAL result: open=  0.000000s close=  0.000000s read     0.2500 MB read+barrier=  0.000000s br=    0.0000 MB/s from 2 files
END
letters c 65536 d 65536 | cmp - x.000001

succeeds 5 -n 2 -d -D -W 2 -R 0
says 2 '^timings\[000000\] T_STAT +FILE WRITE  b= +0.12 MiB .* ion=0 nf=2$'
says 2 '^timings\[000002\] T_STAT +FILE WRITE  b= +0.19 MiB .* ion=1 nf=2$'
says 4 '^timings\[00000[04]\] T_STAT +TASK WRITE'
says 4 'T_STAT +TASK'
says 0 READ
"$top_builddir/tools/sioncat" -t 4 x | cmp - <(letters e 65536)

succeeds 2 --repeat 3 --json
says 3 'T_STAT +TOTAL READ'
says 2 '^partest median: (write|read ) runs=3 '
python3 - <<'END'
import json
report = json.load(open("out"))
for phase in report["write"], report["read"]:
    assert (phase["bytes"], phase["calls"]) == (131072, 8)
    assert phase["total"]["median"] == sorted(phase["total"]["runs"])[1] > 0
END
