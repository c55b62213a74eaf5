# shellcheck shell=bash
# Sourced by the scripts here, in place of ../common.sh. ../samples/README.md describes the samples.

# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
PATH=$top_builddir/tools:$top_builddir/tests/released:$PATH

# use SAMPLE rising|falling: moves to a fresh copy. Its files get old times, which rise or fall in
# the order of their names.
use() {
    local file seconds=1000000000 step=3600
    [[ $2 == rising ]] || step=-3600
    echo "$*"
    cd "$scratch" || exit
    rm -rf copy
    cp -R "$top_srcdir/tests/samples/47c59ca/$1" copy
    chmod -R u+w copy
    cd copy || exit
    while read -r file; do
        touch -d "@$((seconds += step))" "$file"
    done < <(find . -type f | LC_ALL=C sort)
}

# stream GENERATION TASK WRITES: prints what the task had written by then.
stream() {
    payload $((10 * $1 + $2)) $(($3 * (200 + 70 * $2)))
}

# holds NAME GENERATION WRITES...: the container is sound, and has so many writes of each task.
holds() {
    local task=0 writes
    sionverify "$1" || fail "$1 does not verify"
    for writes in "${@:3}"; do
        stream "$2" $((task++)) "$writes"
    done >"$scratch/expected"
    sioncat "$1" | cmp - "$scratch/expected" || fail "$1 does not hold generation $2"
}
