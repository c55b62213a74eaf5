#!/bin/bash
# The mode wins over SION_OPTIONS, and that over SION_CONFIG; wrong words fail all ranks.

# shellcheck source=tests/background/common.sh
. "$(dirname "$0")/common.sh"

# Where the kept copies land shows which setting has won.
staged_only_in() {
    [[ $(find file variable mode -type f -printf '%H\n' | sort -u) == "$1" ]] ||
        fail "not staged in $1: $(find . -type f)"
    rm "$1"/*
}

mkdir file variable mode
printf '%s\r\n' $'\xEF\xBB\xBF; saved on Windows' keepstaged '' '[ [a-c]* ]' \
    '  stage = file  # local' '[*.other]' 'stage = missing' >site.ini
export SION_CONFIG=site.ini
succeeds write w 1 1
staged_only_in file
SION_OPTIONS=stage=variable succeeds write w 1 1
staged_only_in variable
SION_OPTIONS=stage=variable succeeds write w,stage=mode 1 1
staged_only_in mode

printf 'async = plenty\r\n' >>site.ini
all_fail 'write: .*site.ini:8: .*plenty' write w 1 2
unset SION_CONFIG
SION_OPTIONS=asink all_fail 'write: .*SION_OPTIONS.*asink' write w 1 2

# The other ranks do not look at the file, and the refused opens have harmed nothing.
job=("$top_builddir/tests/background/job" read r 1)
mpi_run 1 "${job[@]}" : -n 2 env SION_CONFIG=missing.ini "${job[@]}" >out
[[ ! -s out ]] || fail "$(cat out)"
