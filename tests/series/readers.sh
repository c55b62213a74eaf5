# shellcheck shell=bash
# Sourced, in place of ../common.sh, by the tests that put a series' folder to its readers.

# shellcheck source=tests/python/python.sh
. "$(dirname "${BASH_SOURCE[0]}")/../python/python.sh"

PATH=$top_builddir/tools:$top_builddir/tests/series:$top_builddir/tests/released:$PATH
export LC_ALL=C

# shellcheck disable=SC2034 # the scripts use them
s10=run/step-0000000010.sion s20=run/step-0000000020.sion s30=run/step-0000000030.sion \
    s40=run/step-0000000040.sion record=run/.sion-run

# expect WHAT GOT EXPECTED
expect() {
    [[ $2 == "$3" ]] || fail "$1: expected '$3', got '$2'"
}

# unpack SAMPLE: puts a series of commit ae31f2a into the working folder. The times of its files
# fall in the order of their names, so that they tell nothing.
unpack() {
    local file seconds=1000000000
    tar -xzf "$top_srcdir/tests/samples/ae31f2a/$1.tar.gz"
    while read -r file; do
        touch -d "@$((seconds -= 3600))" "$file"
    done < <(find . -type f | sort)
}

# use SAMPLE: moves to a fresh copy.
use() {
    echo "$1"
    cd "$(mktemp -d "$scratch/$1.XXXXXX")" || exit
    unpack "$1"
}

# holds FOLDER STEP...: it has files of these steps, and of no others.
holds() {
    expect "the steps in $1" "$(find "$1" -maxdepth 1 -name 'step-*' -printf '%f\n' |
        sed 's/^step-0*\([0-9][0-9]*\).*/\1/' | sort -nu | xargs)" "${*:2}"
}

# snapshot: prints what tells whether anything below the working folder has changed.
snapshot() {
    find . -printf '%p %i %s %T@ %C@\n' | sort
}

# overwrite FILE OFFSET BYTES
overwrite() {
    printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# edit_record SED-SCRIPT: its checksum is made to fit.
edit_record() {
    sed -i -e '$d' "$record"
    sed -i -e "$1" "$record"
    perl -0777 -pi -e 'my $crc = 0xFFFFFFFF;
        for my $byte (unpack "C*") {
            $crc ^= $byte;
            $crc = $crc >> 1 ^ ($crc & 1) * 0x82F63B78 for 1 .. 8;
        }
        $_ .= sprintf "checksum %08x\n", $crc ^ 0xFFFFFFFF' "$record"
}

# Without these modules the other readers are tested all the same.
has_python() {
    (require_modules crc32c numpy)
}

# python_takes FOLDER...
python_takes() {
    as_user "$python" "$top_srcdir/tests/series/take.py" "$@"
}
