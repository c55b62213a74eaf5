#!/bin/bash
# The tools open what the release closed, and repair what it left when it was killed.

# shellcheck source=tests/released/common.sh
. "$(dirname "$0")/common.sh"

# is_repaired SAMPLE ORDER COVERED WRITES...: the release's repair had checksums for COVERED bytes.
is_repaired() {
    local covered
    use "$1" "$2"
    ! sioncat state.sion >/dev/null || fail "$1 opens without a repair"
    sionrepair state.sion || fail "$1 is not repaired"
    holds state.sion 1 "${@:4}"
    covered=$(sionverify state.sion 2>&1 | sed -n 's/.*checksums cover \([0-9]*\) of.*/\1/p')
    ((covered >= $3)) || fail "$1 has checksums for only $covered bytes"
}

# No outcome may depend on the files' times.
for order in rising falling; do
    use buddy-2 "$order"
    for name in state.sion state.sion_BUDDY_00 state.sion_BUDDY_01; do
        holds $name 1 2 2 2
    done

    use buddy-1 "$order"
    sionverify state.sion || fail "the original does not verify"
    sionverify state.sion_BUDDY_00 || fail "the copy does not verify"

    is_repaired unclosed "$order" 2430 3 3 3
    is_repaired patched "$order" 470 3 3
    is_repaired appending "$order" 1140 3 2

    use renaming "$order"
    holds state.sion 2 2 2
    sionrepair state.sion || fail "an interrupted commit is not repaired"
    holds state.sion 2 2 2

    for nodes in "0 1" "1 0"; do
        use staged "$order"
        holds state.sion 1 2 2
        ! sionrepair --stage "node-${nodes% *}" state.sion || fail "half of the data was enough"
        holds state.sion 1 2 2
        sionrepair --stage "node-${nodes#* }" state.sion || fail "the staged copy is not finished"
        holds state.sion 2 2 2
        [[ $(echo state.sion*) == "state.sion state.sion.000001" ]] ||
            fail "the commit has left files behind: $(ls)"
    done
done
