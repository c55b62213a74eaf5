# shellcheck shell=bash
# What the tests of sionls, sioncp, sionmv and sionrm share.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tools/helpers.sh"

stream=$scratch/stream
{ data 3000 && echo victim; } >"$stream"

# make_container NAME FILES [WORDS]: it has four tasks.
make_container() {
    pack "$1" "bw,continuous${3:+,$3}" "$2" 512 1024 {0..3}="$stream"
}

# contents NAME: the sums of all files that start with NAME, each with the rest of its name.
contents() {
    cksum "$1"* | sed "s| $1| |"
}

# names: all files below the working folder, on one line.
names() {
    find . ! -type d -printf '%P\n' | sort | xargs
}
