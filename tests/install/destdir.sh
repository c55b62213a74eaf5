#!/usr/bin/env bash
# Installed tools run as they are; DESTDIR stages the same files, and uninstall removes them.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

for tool in "$prefix"/bin/sion*; do
    env -i PATH=/usr/bin:/bin "$tool" --help >/dev/null || fail "$tool does not run"
    [[ -f $prefix/share/man/man1/${tool##*/}.1 ]] || fail "$tool has no manual page"
done

files() {
    (cd "$1" && find . ! -type d | sort)
}

stage() {
    MAKEFLAGS='' flock "$top_builddir/tests/installed.lock" \
        make -C "$prefix/../build" "$1" DESTDIR="$scratch/stage"
}

stage install
diff <(files "$prefix") <(files "stage$prefix") || fail "DESTDIR stages other files"
expect "staged files that name DESTDIR" "" "$(grep -rlF "$scratch" stage)"

stage uninstall
expect "files left by uninstall" "" "$(files stage)"
