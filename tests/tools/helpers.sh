# shellcheck shell=bash
# What the tests of the file tools share. Each test is a function named after its promise.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

PATH=$top_builddir/tools:$top_builddir/tests/tools:$PATH
corpus=$top_srcdir/tests/corpus
export LC_ALL=C

# refused PATTERN COMMAND...: it must exit 1 and say PATTERN on stderr. Its stdout is passed on.
refused() {
    local pattern=$1 status=0
    shift
    "$@" 2>"$scratch/stderr" || status=$?
    [[ $status == 1 ]] || fail "'$*' exited $status: $(<"$scratch/stderr")"
    grep -q -e "$pattern" "$scratch/stderr" ||
        fail "'$*' did not say '$pattern' but: $(<"$scratch/stderr")"
}

# same GOT EXPECTED
same() {
    [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

absent() {
    local path
    for path; do
        [[ ! -e $path ]] || fail "$path exists"
    done
}

# page_has_options PAGE TOOL: that manual page and sion-tools(7) list the options of --help, in order.
page_has_options() {
    diff <("$2" --help | sed -n 's/^  \(-[-a-zA-Z]*\).*/\1/p') \
        <(sed -n '/^\.TP/{n;s/\\//g;s/^\.B[IR]* \(-[-a-zA-Z]*\).*/\1/p}' \
            "$top_srcdir/doc/man/"{"$1.1",sion-tools.7})
}

# stays_small TOOL ARGUMENT...: within 16 MiB of an idle tool, which leaves room for sanitizers.
stays_small() {
    local idle used
    # The address sanitizer holds on to freed memory, which would count as the tool's.
    local -x ASAN_OPTIONS=${ASAN_OPTIONS:-}:quarantine_size_mb=1
    idle=$(peak "$1" --version)
    used=$(peak "$@")
    ((used - idle < 16 << 10)) || fail "'$*' took $used KiB; idle it takes $idle"
}

# field CONTAINER LABEL: the first word after that label in siondump's report.
field() {
    siondump "$1" | sed -n "s/^siondump: $2: *\([^ ]*\).*/\1/p" | sed -n 1p
}

# fetch NAME: a private copy of a container of the corpus.
fetch() {
    cp "$corpus/$1"* .
    chmod u+w "$1"*
}

containers() {
    awk 'NR > 1 && !seen[$1]++ { print $1 }' "$corpus/manifest.tsv"
}

# matches_manifest NAME PREFIX: the files PREFIX* are what sionsplit should make of that container.
matches_manifest() {
    awk -v name="$1" -v prefix="$2" '
        $1 != name { next }
        $5 == "-" { streams = streams sprintf("%s  %s%05d\n", $4, prefix, $2); next }
        {
            padding = substr("000000000000", length($5) + 1)
            keys = keys sprintf("%s  %s%05d_%s%s\n", $4, prefix, $2, padding, $5)
        }
        END { printf "%s", keys ? keys : streams }' "$corpus/manifest.tsv" | sort >"$scratch/sums"
    sha256sum "$2"* | sort | diff "$scratch/sums" - || fail "wrong data from $1"
}

# data BYTES: text in which no stretch repeats.
data() {
    head -c "$1" < <(seq "$1")
}

# spoil FILE: changes one byte of each "victim" in it.
spoil() {
    perl -0777 -pi -e 's/victim/Victim/g or die' "$1"
}

# record KEY VALUE, and record_head KEY LENGTH: a key-value stream is made of these.
record_head() {
    perl -e 'print pack "Qq", @ARGV' -- "$1" "$2"
}

record() {
    record_head "$1" "${#2}"
    printf %s "$2"
}
