#!/usr/bin/env bash
# Each installed C header compiles alone, as strict C99 and as C++, and declares the close of
# each open that it declares.

# shellcheck source=tests/install/clients.sh
. "$(dirname "$0")/clients.sh"

languages=(c)
! built cxx || languages+=(c++)

for language in "${languages[@]}"; do
    standard='c99'
    [[ $language == c ]] || standard=c++11
    for header in "$prefix"/include/*.h; do
        name=${header##*/}
        case $name in
        sion_f77.h | sion_cxx.h) continue ;;
        *mpi.h) interface=mpi ;;
        *) interface=ser ;;
        esac
        [[ $interface == ser ]] || built mpi || continue
        # Open MPI's own C++ bindings are not clean under these warnings.
        printf '#include <%s>\n#include <%s>\nint not_empty;\n' "$name" "$name" |
            $(compiler "$interface" "$language") -std="$standard" -pedantic -Wall -Wextra -Werror \
                -DOMPI_SKIP_MPICXX -I"$prefix/include" -fsyntax-only -x "$language" - ||
            fail "$name does not compile alone as $standard"
    done
done

close_of() {
    case $1 in
    sion_open | sion_open_rank) echo sion_close ;;
    sion_paropen_any_mpi) echo sion_parclose ;;
    sion_paropen_multi_mpi | sion_paropen_comms_mpi) echo sion_parclose_mpi ;;
    sion_series_open_mpi) echo sion_series_close ;;
    *) echo "${1/open/close}" ;;
    esac
}

# check_closes INTERFACE HEADER...: for a program that includes these headers and no others.
check_closes() {
    local open close
    printf '#include <%s>\n' "${@:2}" | $(compiler "$1" c) -I"$prefix/include" -E -x c - >declared
    while read -r open; do
        close=$(close_of "$open")
        grep -q "\b$close(" declared || fail "${*:2}: $open is declared, but not $close"
        opens=$((opens + 1))
    done < <(grep -oP '\bsion_\w*open(_\w+)?(?=\()' declared)
}

opens=0
for header in "$prefix"/include/*.h; do
    name=${header##*/}
    [[ $name != sion_f77.h && $name != sion_cxx.h ]] || continue
    [[ $name == *mpi.h ]] || check_closes ser "$name"
    ! built mpi || check_closes mpi mpi.h "$name"
done
((opens)) || fail "no header declares an open"
