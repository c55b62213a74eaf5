# shellcheck shell=bash
# What the tests of sionpack and sionunpack share.

# shellcheck source=tests/tools/helpers.sh
. "$(dirname "${BASH_SOURCE[0]}")/../tools/helpers.sh"

trap 'cd / && chmod -R u+rwX "$scratch" && rm -rf "$scratch"' EXIT

# make_tree DIR: one of everything that is kept.
make_tree() {
    mkdir -p "$1"/{a/b/c,a.b,empty,locked}
    (
        cd "$1" || exit
        data 700000 >a/large
        data 3000 >a/b/c/small
        for name in $'new\nline' $'\xff\e[m' -dash '%s %n' ... a.b/x locked/file; do
            echo "$name" >"./$name"
        done
        : >a/nothing
        ln a/large a/b/twin
        ln a/large twin
        ln -s a/b link
        ln -s /no/such/file dangling
        ln -P dangling dangling-twin
        chmod 751 a/b/c/small
        chmod 400 locked/file
        chmod 1777 empty
        touch -h -d '1960-02-03 04:05:06.123456789 UTC' link a/nothing
        touch -d '2101-02-03 04:05:06.987654321 UTC' a/b a/large
        chmod 555 locked
    )
}

describe() {
    (
        cd "$1" || exit
        find . -type d -printf '%p %m %T@\n' -o -printf '%p %y %m %T@ %s %n %l\n' | sort
        find . -type f -exec cksum {} + | sort
    )
}

same_trees() {
    diff -a <(describe "$1") <(describe "$2") || fail "$2 differs from $1"
}

unlock() {
    chmod -R u+rwX .
}
