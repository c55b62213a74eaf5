#!/bin/bash
# A report says in which mode it was measured, and which options did nothing.

# shellcheck source=tests/partest/common.sh
. "$(dirname "$0")/common.sh"

# json PHASE: its mode.
json() {
    python3 -c 'import json, sys; print(json.load(open("out"))[sys.argv[1]]["mode"])' "$1"
}

mkdir 'a"\b'
SION_OPTIONS=nochecksum succeeds 2 --mode 'stage=a"\b' --repeat 2 --json -X
says 1 '^partest mode:   write w,.*nochecksum'
says 1 '^partest mode:   write w,.*stage=a"\\b'
says 1 '^partest mode:   read  r'
says 0 WARNING
[[ $(json write) == "$(sed -n 's/^partest mode:   write //p' log)" && $(json read) == r* ]] ||
    fail "other modes in the JSON: $(<out)"

succeeds 2 -T 3 --mode atomic --json -X
says 1 'WARNING: --mode is ignored'
says 0 '^partest mode'
[[ $(json write) == None ]] || fail "a mode without a container: $(<out)"

# Removal takes all that a mode has left, and waits for what is on its way.
mkdir local
for mode in buddy stage=local stage=local,keepstaged; do
    succeeds 2 -n 2 --mode $mode -R 0 -X
    [[ -z $(find . -name 'x*') ]] || fail "$mode has left $(find . -name 'x*')"
done

SION_OPTIONS=stage=local,keepstaged succeeds 2 -X
[[ -z $(ls local) ]] || fail "the site's stage has left $(ls local)"

if built ompi; then
    printf '[*]\natomic = yes\n' >site.ini
    program=$top_builddir/tools/partest/ompi_partest OMP_NUM_THREADS=2 SION_CONFIG=$PWD/site.ini \
        succeeds 2 -R 0
    says 1 '^partest mode:   write w,.*atomic'
fi

# The default is the tuned path, on which a writer never reads its data back. The shell's counter
# includes its finished children.
if [[ -r /proc/$$/io ]]; then
    # shellcheck disable=SC2016
    mpi_run 1 bash -c '"$0" "$@" && sed -n "s/^rchar: //p" /proc/$$/io' \
        "$program" -f x -s 32M -R 0 -X >bytes 2>log
    (($(<bytes) < 16 << 20)) || complain "writing 32 MiB read $(<bytes) bytes"
fi
