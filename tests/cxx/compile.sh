#!/usr/bin/env bash
# sion_state.hpp compiles without a warning, and refuses buffers that a restore cannot fill.

# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
require cxx

# compiles COMPILER STANDARD FILE
compiles() {
    local compiler
    read -ra compiler <<<"$1"
    "${compiler[@]}" -std="$2" -pedantic -Wall -Wextra -Werror -I"$top_srcdir/include" \
        -fsyntax-only "$3"
}

compilers=("$CXX")
standards=(c++11)
if [[ ${SION_TEST_FULL:-} ]]; then
    standards+=(c++14 c++17 c++2a)
    ! command -v clang++ >/dev/null || compilers+=(clang++)
fi
for compiler in "${compilers[@]}"; do
    for standard in "${standards[@]}"; do
        compiles "$compiler" "$standard" "$top_srcdir/tests/cxx/serial.cpp"
    done
done

cat >generic.cpp <<'END'
#include <sion_state.hpp>

int side(double x) noexcept
{
    return x > 0;
}

void use(sion::Series &run, std::vector<double> &u)
{
    run.restore([&](auto &io) {
        io.rows_by_owner("s", 0, "c", [](double x) noexcept { return x > 0; });
        io.rows_by_owner("t", 0, "c", side);
        io.column("t", "c", sion::span(u.data(), u.size()));
    });
}
END
compiles "$CXX" c++17 generic.cpp

cat >refused.cpp <<'END'
#include <sion_state.hpp>
void use(sion::State &io, std::vector<bool> &bits, std::vector<int *> &pointers, const int *fixed)
{
    io.value("bits", bits);
    io.value("pointers", pointers);
    io.value("fixed", sion::span(fixed, 1));
    io.field("temporary", sion_box(), std::vector<double>(1));
}
END
! compiles "$CXX" c++11 refused.cpp 2>log || fail "buffers of the wrong kinds are taken"
(($(grep -c 'error.*sion stores numbers' log) == 2)) || fail "$(<log)"
(($(grep -c 'error.*cannot fill a constant or a temporary' log) == 2)) || fail "$(<log)"
