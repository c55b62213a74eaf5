#!/usr/bin/env bash
# Each installed C header compiles alone, as strict C99 and as C++.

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
